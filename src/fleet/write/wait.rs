//! Waits for a controller's answer to a write, by watching the object.

use std::time::Duration;

use serde_json::Value;
use tokio::time::{Instant, timeout_at};

use super::guard;
use crate::{
    api::Object,
    fleet::Fleet,
    model::{Action, Plan, Read, Ref, Request, Unread},
    systems::argo::write::{Progress, progress},
    world::World,
};

const PICKUP_PATIENCE: Duration = Duration::from_secs(300);

/// A request for a refresh, which its controller answers by removing the annotation.
#[derive(Clone)]
pub struct Refresh {
    object: Ref,
    annotation: String,
    version: u64,
}

impl Refresh {
    pub fn asked_by(request: &Request, stored: &Value) -> Option<Self> {
        let annotation =
            request.body["metadata"]["annotations"].as_object()?.keys().find(|key| key.ends_with("refresh"))?;
        let stored = Object::from_value(&request.location.context, stored).ok()?;
        Some(Self { version: version(&stored), object: stored.key, annotation: annotation.clone() })
    }

    /// A shared watch can still be showing a version from before the request.
    fn is_answered(&self, world: &World) -> Read<bool> {
        let live = world.existing(&self.object)?;
        Ok(version(&live) >= self.version && live.meta.annotation(&self.annotation).is_none())
    }
}

fn version(object: &Object) -> u64 {
    object.meta.resource_version.parse().unwrap_or_default()
}

pub async fn for_refreshes(fleet: &Fleet, asked: &[Refresh], deadline: Instant) -> Result<(), String> {
    for refresh in asked {
        let question = {
            let refresh = refresh.clone();
            move |world: &World| refresh.is_answered(world)
        };
        // In a bulk most are answered before their turn comes, and one read is cheaper than a watch.
        if fleet.ask(&refresh.object.context, question.clone()).await == Ok(true) {
            continue;
        }
        let mut answers = fleet.live(&refresh.object.context, question);
        let answered = async { while !matches!(answers.next().await.value, Ok(true) | Err(Unread::Missing(_))) {} };
        timeout_at(deadline, answered)
            .await
            .map_err(|_| format!("no controller answered the refresh of {}", refresh.object))?;
    }
    Ok(())
}

/// Returns once the operation that the plan terminated is over. The controller's own patch has no precondition
/// and can undo the request, which is then made again.
pub async fn for_termination(fleet: &Fleet, terminated: &Plan) {
    let (target, since) = (terminated.target.clone(), terminated.busy.as_ref().map(|busy| busy.since));
    let mut answers =
        fleet.live(&terminated.target.context, move |world| guard::unguarded(&target, &Action::Terminate, world));
    loop {
        match answers.next().await.value {
            Err(Unread::Missing(_)) => return,
            Err(_) => {}
            Ok(plan) if plan.uid != terminated.uid || plan.busy.as_ref().map(|busy| busy.since) != since => return,
            Ok(plan) => {
                if let (Ok(cluster), Some(request)) = (fleet.cluster(&plan.target.context), plan.requests.first()) {
                    // If this was planned from an old version, the server refuses it, and a newer one follows.
                    let _refused = cluster.write(request).await;
                }
            }
        }
    }
}

/// Tells of each step of the operation with this mark, and returns how it ended, or that it never began.
pub async fn for_operation(fleet: &Fleet, app: &Ref, mark: Option<String>, tell: impl Fn(String)) -> Read<Progress> {
    let question = {
        let app = app.clone();
        move |world: &World| {
            world.existing(&app).and_then(|live| Ok((version(&live), progress(&live, mark.as_deref())?)))
        }
    };
    let (written, mut latest) = fleet.ask(&app.context, question.clone()).await?;
    let (mut answers, deadline) = (None, Instant::now() + PICKUP_PATIENCE);
    loop {
        match &latest {
            Progress::Queued => tell("waiting for Argo CD to start the operation".into()),
            Progress::Running(message) => tell(message.clone()),
            _ => return Ok(latest),
        }
        let next = answers.get_or_insert_with(|| fleet.live(&app.context, question.clone())).next();
        let answer = if latest == Progress::Queued { timeout_at(deadline, next).await } else { Ok(next.await) };
        match answer.map(|answer| answer.value) {
            Ok(Ok((version, progress))) if version >= written => latest = progress,
            Ok(Err(unread @ (Unread::Missing(_) | Unread::Forbidden(_)))) => return Err(unread),
            Ok(_) => {}
            Err(_) => return Ok(latest),
        }
    }
}
