//! The Event that records who did what. No controller posts one for a write that it did not make.

use serde_json::{Map, Value, json};

use crate::{
    api::{Typed, core::Event},
    fleet::{Fleet, Reader},
    model::{Audit, Plan, Read, Ref, Request, Str},
    text,
    world::World,
};

/// Leaves room for the suffix within the 253 characters of a name.
const MAX_NAME: usize = 230;

/// The write stands even if this fails; the error is a remark for the user.
pub async fn post(fleet: &Fleet, reader: &Reader, plan: &Plan) -> Result<(), String> {
    let Some(audit) = plan.audit.clone() else { return Ok(()) };
    let (target, uid) = (plan.target.clone(), plan.uid.clone());
    let posted = async {
        let request = reader.ask(&plan.target.context, move |world| event(&target, &uid, &audit, world)).await?;
        Read::Ok(fleet.cluster(&plan.target.context)?.write(&request).await?)
    };
    posted.await.map(drop).map_err(|unread| format!("its audit Event could not be posted: {unread}"))
}

fn event(target: &Ref, uid: &Str, audit: &Audit, world: &World) -> Read<Request> {
    let namespace = if target.namespace.is_empty() { "default" } else { &target.namespace };
    let (user, events) = (world.user(), world.locate(&world.refer(Event::TYPE, namespace, "")));
    let (about, user) = (world.locate(target)?, user.unwrap_or_else(|_| "Unknown user".into()));
    let annotations = audit.annotations.iter().cloned().chain([("user", user.clone())]);
    let annotations: Map<_, _> = annotations.map(|(key, value)| (key.to_owned(), Value::from(value))).collect();
    let stem: String = target.name.chars().take(MAX_NAME).collect();
    let now = world.now();
    let name = format!("{}.{:x}", stem.trim_end_matches(['-', '.']), now.timestamp_nanos_opt().unwrap_or_default());
    let body = json!({
        "apiVersion": "v1",
        "kind": "Event",
        "metadata": {"name": name, "namespace": namespace, "annotations": annotations},
        "involvedObject": {
            "apiVersion": target.ty.api_version(&about.version),
            "kind": target.ty.kind,
            "namespace": target.namespace,
            "name": target.name,
            "uid": uid,
        },
        "type": "Normal",
        "reason": audit.reason,
        "message": format!("{user} {}", audit.deed),
        "source": {"component": "syncdeck"},
        "count": 1,
        "firstTimestamp": text::timestamp(now),
        "lastTimestamp": text::timestamp(now),
    });
    Ok(Request::post(events?, body))
}
