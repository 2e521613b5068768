//! Objects as Argo CD and the Job controller leave them. Times are seconds into one sync.

use serde_json::{Value, json};

pub use crate::support::merged;
use crate::support::{REVISION, app};

pub fn at(second: u32) -> String {
    format!("2027-01-04T10:{:02}:{:02}Z", 10 + second / 60, second % 60)
}

/// The app `shop`, deployed to the namespace `shop`.
pub fn shop(changes: Value) -> Value {
    merged(app("shop", json!({"metadata": {"namespace": "argocd"}, "status": {"reconciledAt": at(30)}})), changes)
}

/// The app with an operation that began at second 10.
pub fn syncing(phase: &str, message: &str, results: Value) -> Value {
    let is_running = phase == "Running";
    shop(json!({
        "operation": is_running.then(|| json!({"sync": {}})),
        "status": {"sync": {"status": "OutOfSync"}, "operationState": {
            "operation": {"initiatedBy": {"username": "oncall"}, "sync": {}}, "phase": phase, "message": message,
            "startedAt": at(10), "finishedAt": (!is_running).then(|| at(30)),
            "syncResult": {"revision": REVISION, "resources": results},
        }},
    }))
}

pub fn hook_result(name: &str, sync_phase: &str, result: &str, message: &str) -> Value {
    json!({
        "group": "batch", "kind": "Job", "namespace": "shop", "name": name, "status": "Synced",
        "hookType": sync_phase, "syncPhase": sync_phase, "hookPhase": result, "message": message,
    })
}

/// The app after its PreSync hook `migrate` failed.
pub fn failed_in_hook() -> Value {
    let result = hook_result("migrate", "PreSync", "Failed", "Job has reached the specified backoff limit");
    syncing("Failed", "one or more synchronization tasks completed unsuccessfully", json!([result]))
}

pub fn waiting_for_hook() -> Value {
    let result = hook_result("migrate", "PreSync", "Running", "job.batch/migrate created");
    syncing("Running", "waiting for completion of hook batch/Job/migrate", json!([result]))
}

fn metadata(name: &str) -> Value {
    json!({"name": name, "namespace": "shop", "uid": format!("uid-of-{name}"), "creationTimestamp": at(12)})
}

/// A PreSync hook. `end` is its condition, or empty while it runs.
pub fn job(name: &str, end: &str) -> Value {
    let conditions =
        Vec::from_iter((!end.is_empty()).then(|| json!({"type": end, "status": "True", "lastTransitionTime": at(20)})));
    let metadata = merged(metadata(name), json!({"annotations": {"argocd.argoproj.io/hook": "PreSync"}}));
    json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "status": {"conditions": conditions}})
}

pub fn exited(code: i32) -> Value {
    json!({"terminated": {"exitCode": code, "reason": if code == 137 { "OOMKilled" } else { "Error" }, "finishedAt": at(19)}})
}

pub fn waiting(reason: &str) -> Value {
    json!({"waiting": {"reason": reason}})
}

pub fn pod_status(state: Value) -> Value {
    let phase = match state["terminated"]["exitCode"].as_i64() {
        Some(0) => "Succeeded",
        Some(_) => "Failed",
        None => "Running",
    };
    let container =
        json!({"name": "main", "image": "", "imageID": "", "ready": false, "restartCount": 0, "state": state});
    json!({"phase": phase, "containerStatuses": [container]})
}

/// The pod of the Job, or the workload, of this name.
pub fn pod(owner: &str, state: Value) -> Value {
    let owned = json!([{"apiVersion": "batch/v1", "kind": "Job", "name": owner, "uid": format!("uid-of-{owner}")}]);
    json!({
        "apiVersion": "v1", "kind": "Pod",
        "metadata": merged(metadata(&format!("{owner}-x7k2p")), json!({"ownerReferences": owned, "labels": {"app": owner}})),
        "spec": {"containers": [{"name": "main", "image": "images.example.com/shop:2"}]},
        "status": pod_status(state),
    })
}

/// A Deployment with no replica available, and its entry among an app's resources.
pub fn deployment(name: &str) -> (Value, Value) {
    let spec = json!({"replicas": 1, "selector": {"matchLabels": {"app": name}}});
    let status = json!({"replicas": 1, "updatedReplicas": 1});
    let listed = json!({"group": "apps", "kind": "Deployment", "namespace": "shop", "name": name, "status": "Synced"});
    (
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata(name), "spec": spec, "status": status}),
        listed,
    )
}

pub fn warning(kind: &str, name: &str, second: u32, reason: &str, message: &str) -> Value {
    json!({
        "apiVersion": "v1", "kind": "Event", "metadata": metadata(&format!("{name}.{second}")),
        "type": "Warning", "reason": reason, "message": message, "lastTimestamp": at(second),
        "involvedObject": {"kind": kind, "namespace": "shop", "name": name, "uid": format!("uid-of-{name}")},
    })
}
