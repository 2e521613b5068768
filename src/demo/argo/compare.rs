//! Compares an app with Git, writes its status, and starts an automatic sync.

use std::{collections::BTreeMap, sync::Arc};

use chrono::TimeDelta;
use itertools::Itertools;
use serde_json::{Value, json};

use super::{Managed, images, is_hook, request_sync, resource_id};
use crate::{
    api::argo::{Health, Phase, REFRESH_ANNOTATION},
    demo::{
        git::{Commit, Git},
        stage::{Stage, body, covers, key_of, merged, word},
    },
    systems::argo::health::assess,
};

const PERIOD: TimeDelta = TimeDelta::minutes(2);

pub fn reconcile(stage: &Stage, git: &Git, managed: &Managed) {
    let Managed { app, live } = managed;
    let Some(commit) = managed.head(git) else { return };
    let whole = body(&app.object);
    let (spec, last) = (&whole["spec"], &whole["status"]);
    let resources = pairs(managed, commit).iter().map(Pair::resource).collect_vec();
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

/// An object as Git has it and as it is live. One of the two may be missing.
struct Pair {
    wanted: Option<Value>,
    live: Option<Arc<Value>>,
}

/// What Git holds, hooks apart, then what is only live.
fn pairs(managed: &Managed, commit: &Commit) -> Vec<Pair> {
    let mut live: BTreeMap<_, _> = managed.live.iter().map(|object| (object.key.clone(), body(object))).collect();
    let manifests = managed.manifests(commit).into_iter().filter(|manifest| !is_hook(manifest));
    let mut pairs =
        manifests.map(|manifest| Pair { live: live.remove(&key_of(&manifest)), wanted: Some(manifest) }).collect_vec();
    pairs.extend(live.into_values().map(|live| Pair { wanted: None, live: Some(live) }));
    pairs
}

impl Pair {
    fn either(&self) -> &Value {
        self.wanted.as_ref().or(self.live.as_deref()).unwrap_or(&Value::Null)
    }

    /// Its entry in `status.resources`.
    fn resource(&self) -> Value {
        let marks = match (&self.wanted, &self.live) {
            (Some(wanted), Some(live)) if covers(live, wanted) => json!({"status": "Synced"}),
            (Some(_), _) => json!({"status": "OutOfSync"}),
            (None, _) if is_hook(self.either()) => json!({"hook": true, "requiresPruning": true}),
            (None, _) => json!({"status": "OutOfSync", "requiresPruning": true}),
        };
        merged(resource_id(self.either()), &marks)
    }

    /// Its entry in the cache.
    fn states(&self) -> Value {
        let live = self.live.as_deref().cloned().unwrap_or_default();
        let predicted = self.wanted.as_ref().map_or(Value::Null, |wanted| merged(live.clone(), wanted));
        let states = json!({
            "hook": is_hook(self.either()), "modified": predicted != live, "targetState": json!(self.wanted).to_string(),
            "normalizedLiveState": live.to_string(), "predictedLiveState": predicted.to_string(),
        });
        merged(resource_id(self.either()), &states)
    }
}

/// The app's comparison, as the controller keeps it in Redis.
pub fn cached(stage: &Stage, git: &Git, app: &str) -> Option<Value> {
    let managed = Managed::all(stage).find(|managed| managed.app.name() == app)?;
    Some(pairs(&managed, managed.head(git)?).iter().map(Pair::states).collect())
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
