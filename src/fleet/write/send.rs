//! Sends a plan's requests in order, and finds out what became of one whose reply was lost.

use std::time::Duration;

use serde_json::Value;
use tokio::time::sleep;

use super::{Outcome, refresh_deadline, wait, wait::Refresh};
use crate::{
    api::Object,
    cluster::{Cluster, Fault},
    fleet::Fleet,
    model::{Method, Plan, Request},
};

/// Kept short, since the guards were checked before the wait.
const LONGEST_THROTTLE: Duration = Duration::from_secs(5);
const MAX_THROTTLES: usize = 3;

pub enum Unsent {
    /// The object changed after it was read, and the plan can be made again.
    Conflict,
    Failed(String),
    Unknown(String),
}

impl Unsent {
    pub fn into_outcome(self) -> Outcome {
        match self {
            Self::Conflict => Outcome::Failed("the object kept changing between reading and writing it".into()),
            Self::Failed(why) => Outcome::Failed(why),
            Self::Unknown(why) => Outcome::Unknown(why),
        }
    }

    fn after(self, sent: usize, total: usize) -> Self {
        let partial = |why: &str| format!("{sent} of {total} requests went through, then: {why}");
        match self {
            _ if sent == 0 => self,
            Self::Conflict => Self::Failed(partial("the next one's object had changed")),
            Self::Failed(why) => Self::Failed(partial(&why)),
            Self::Unknown(why) => Self::Unknown(partial(&why)),
        }
    }
}

/// Returns the refreshes that were asked for and not yet waited for.
pub async fn all(fleet: &Fleet, plan: &Plan) -> Result<Vec<Refresh>, Unsent> {
    let (mut pending, mut stored) = (Vec::new(), Value::Null);
    for (index, request) in plan.requests.iter().enumerate() {
        let chained = chained(plan, index, &stored);
        let step = async {
            if plan.pauses.contains(&index) {
                let asked = std::mem::take(&mut pending);
                wait::for_refreshes(fleet, &asked, refresh_deadline(asked.len())).await.map_err(Unsent::Unknown)?;
            }
            let cluster = fleet.cluster(&request.location.context);
            one(
                &cluster.map_err(|unread| Unsent::Unknown(unread.to_string()))?,
                plan,
                chained.as_ref().unwrap_or(request),
            )
            .await
        };
        stored = step.await.map_err(|unsent| match unsent {
            Unsent::Conflict if chained.is_some() && index == 1 => Unsent::Conflict,
            unsent => unsent.after(index, plan.requests.len()),
        })?;
        pending.extend(Refresh::asked_by(request, &stored));
    }
    Ok(pending)
}

/// A delete that follows a patch of the same object, held to the version that the patch stored. The patch sets the
/// finalizers that decide what the deletion takes with it, and a controller may put the old ones back at once.
fn chained(plan: &Plan, index: usize, stored: &Value) -> Option<Request> {
    let [before, delete] = plan.requests.get(index.checked_sub(1)?..=index)? else { return None };
    (delete.method == Method::Delete && delete.location == before.location).then(|| {
        let mut delete = delete.clone();
        delete.body["preconditions"]["resourceVersion"] = stored["metadata"]["resourceVersion"].clone();
        delete
    })
}

/// A server that asks us to slow down has done nothing with the request.
async fn write_when_admitted(cluster: &Cluster, request: &Request) -> Result<Value, Fault> {
    for _ in 0..MAX_THROTTLES {
        match cluster.write(request).await {
            Err(Fault::Api { code: 429, retry_after: Some(wait), .. }) if wait <= LONGEST_THROTTLE => sleep(wait).await,
            answer => return answer,
        }
    }
    cluster.write(request).await
}

/// Returns what the server stored.
async fn one(cluster: &Cluster, plan: &Plan, request: &Request) -> Result<Value, Unsent> {
    match write_when_admitted(cluster, request).await {
        Ok(stored) => Ok(stored),
        Err(Fault::Api { code: 404, .. }) if request.method == Method::Delete => Ok(Value::Null),
        Err(Fault::Api { code: 409, .. }) if request.method != Method::Post => Err(Unsent::Conflict),
        // A gateway or a server that timed out may have passed the write on all the same.
        Err(fault @ (Fault::Unreachable(_) | Fault::Api { code: 500.., .. })) => {
            let lost = |finding: &str| {
                Unsent::Unknown(format!("the reply was lost ({fault}), and {finding}. It was not sent again"))
            };
            match look_up(cluster, plan, request).await {
                Ok(Some(stored)) => Ok(stored),
                Ok(None) => Err(lost("the write does not show on the object")),
                Err(unread) => Err(lost(&format!("it could not be looked up ({unread})"))),
            }
        }
        Err(fault @ (Fault::Api { code: 401 | 403, .. } | Fault::Login(_))) => Err(Unsent::Unknown(fault.to_string())),
        Err(fault) => Err(Unsent::Failed(fault.to_string())),
    }
}

/// The object, if it shows that the request took effect.
async fn look_up(cluster: &Cluster, plan: &Plan, request: &Request) -> Result<Option<Value>, String> {
    let place = &request.location;
    let deleted = plan.deletes.iter().map(|deletion| &deletion.object);
    let mut known = plan.action.resource().into_iter().chain([&plan.target]).chain(deleted);
    let object = known
        .find(|each| each.ty.group == place.group && each.name == place.name)
        .ok_or("it is not about the target")?;
    let live = cluster.get(object).await.map_err(|fault| fault.to_string())?;
    let stored = |live: &Object| live.parse_as::<Value>().unwrap_or_default();
    Ok(match (request.method, live) {
        (Method::Post, _) => None,
        // Removing the last finalizer ends an object too.
        (_, None) => Some(Value::Null),
        (Method::Delete, Some(live)) => {
            let is_another = request.body["preconditions"]["uid"] != live.meta.uid.as_str();
            (is_another || live.meta.deletion_timestamp.is_some()).then_some(Value::Null)
        }
        (Method::Patch, Some(live)) => match &plan.mark {
            Some(mark) => live.json().contains(&format!("\"{mark}\"")).then(|| stored(&live)),
            None => Some(stored(&live)).filter(|stored| shows(stored, &request.body)),
        },
    })
}

/// Whether applying the merge patch again would change nothing.
fn shows(stored: &Value, patch: &Value) -> bool {
    match patch {
        Value::Object(fields) => {
            fields.iter().all(|(key, field)| key == "resourceVersion" || shows(&stored[key], field))
        }
        Value::Array(items) if items.is_empty() => stored.is_null() || stored == patch,
        _ => stored == patch,
    }
}
