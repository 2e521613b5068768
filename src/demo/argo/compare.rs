//! Compares an app with Git, writes its status, and starts an automatic sync.

use chrono::TimeDelta;
use itertools::Itertools;
use serde_json::{Value, json};

use super::{Managed, images, is_hook, request_sync, resource_id};
use crate::{
    api::argo::{Health, Phase, REFRESH_ANNOTATION},
    demo::{
        git::Git,
        stage::{Stage, body, covers, key_of, merged, word},
    },
    systems::argo::health::assess,
};

const PERIOD: TimeDelta = TimeDelta::minutes(2);

pub fn reconcile(stage: &Stage, git: &Git, managed: &Managed) {
    let Managed { app, live } = managed;
    let Some(commit) = app.spec.source.as_ref().and_then(|source| git.resolve(source, "")) else { return };
    let whole = body(&app.object);
    let (spec, last) = (&whole["spec"], &whole["status"]);
    let resources = resources(managed, &managed.manifests(commit));
    let sync = if resources.iter().any(|resource| resource["status"] == "OutOfSync") { "OutOfSync" } else { "Synced" };
    let health = health(managed);
    let is_asked = app.meta().annotation(REFRESH_ANNOTATION).is_some();
    let mut status = json!({
        "controllerNamespace": super::NAMESPACE, "resourceHealthSource": "appTree", "sourceType": "Kustomize",
        "sync": {"status": sync, "revision": commit.sha, "comparedTo": {"source": spec["source"], "destination": spec["destination"]}},
        "health": {"status": health}, "resources": resources,
        "summary": {"images": live.iter().flat_map(|object| images(&body(object)).cloned().collect_vec()).collect_vec()},
        "conditions": auto_sync(stage, managed, &commit.sha, &resources),
    });
    if is_asked || app.status.reconciled_at.is_none_or(|at| stage.now - at >= PERIOD) {
        status["reconciledAt"] = stage.stamp().into();
    }
    if last["health"]["status"] != health {
        status["health"]["lastTransitionTime"] = stage.stamp().into();
    }
    for (field, now) in [("sync", sync), ("health", health)] {
        if let Some(before) = last[field]["status"].as_str().filter(|&before| before != now) {
            stage.note(&app.object, "ResourceUpdated", format!("Updated {field} status: {before} -> {now}"));
        }
    }
    let metadata = if is_asked { json!({"annotations": {REFRESH_ANNOTATION: null}}) } else { json!({}) };
    stage.patch(&app.object, json!({"metadata": metadata, "status": status}));
}

/// `status.resources`: what Git holds, then what is only live.
fn resources(managed: &Managed, manifests: &[Value]) -> Vec<Value> {
    let wanted = manifests
        .iter()
        .filter(|manifest| !is_hook(manifest))
        .map(|manifest| (key_of(manifest), manifest))
        .collect_vec();
    let in_git = wanted.iter().map(|(key, manifest)| {
        let is_synced = managed.live.iter().any(|live| live.key == *key && covers(&body(live), manifest));
        merged(resource_id(manifest), &json!({"status": if is_synced { "Synced" } else { "OutOfSync" }}))
    });
    let only_live = managed.live.iter().filter(|live| wanted.iter().all(|(key, _)| live.key != *key)).map(|live| {
        let live = body(live);
        let marks = if is_hook(&live) { json!({"hook": true}) } else { json!({"status": "OutOfSync"}) };
        merged(merged(resource_id(&live), &marks), &json!({"requiresPruning": true}))
    });
    in_git.chain(only_live).collect()
}

fn health(Managed { live, .. }: &Managed) -> &'static str {
    let resources = live.iter().filter(|object| !is_hook(&body(object))).collect_vec();
    let any =
        |health: Health| resources.iter().filter_map(|object| assess(object)).any(|verdict| verdict.status == health);
    match () {
        () if resources.is_empty() => "Missing",
        () if any(Health::Degraded) => "Degraded",
        () if any(Health::Progressing) => "Progressing",
        () => "Healthy",
    }
}

/// Starts a sync if the policy wants one. Returns the app's conditions: a revision that failed is not tried again.
fn auto_sync(stage: &Stage, Managed { app, .. }: &Managed, revision: &str, resources: &[Value]) -> Value {
    let Some(policy) = app.spec.sync_policy.auto_sync() else { return Value::Null };
    let can_mend =
        |resource: &Value| resource["status"] == "OutOfSync" && (policy.prune || resource["requiresPruning"].is_null());
    if app.operation.is_some() || app.meta().deletion_timestamp.is_some() || !resources.iter().any(can_mend) {
        return Value::Null;
    }
    match app.status.operation_state.as_ref().filter(|last| last.sync_result.revisions.revision == revision) {
        Some(last) if last.phase != Phase::Succeeded => {
            let message = format!("Failed last sync attempt to [{revision}]: {}", last.message);
            let whole = body(&app.object);
            return json!([{"type": "SyncError", "message": message, "lastTransitionTime": word(&whole["status"]["operationState"]["finishedAt"])}]);
        }
        Some(_) if !policy.self_heal => {}
        _ => {
            request_sync(stage, &app.object, json!({"automated": true}), policy.prune);
            stage.note(&app.object, "OperationStarted", format!("Initiated automated sync to '{revision}'"));
        }
    }
    Value::Null
}
