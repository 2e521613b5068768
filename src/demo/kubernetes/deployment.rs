//! A Deployment starts a ReplicaSet for each template, and keeps the old pods until the new ones are ready.

use chrono::TimeDelta;
use serde_json::{Value, json};

use crate::{
    api::{
        Object, Typed,
        core::{Pod, REPLICA_SET},
    },
    demo::stage::{Stage, body, digest, items, merged, owners, word},
    model::Time,
};

const PROGRESS_DEADLINE: TimeDelta = TimeDelta::minutes(10);

#[derive(Clone, Copy, Default)]
struct Pods {
    all: usize,
    ready: usize,
}

pub fn reconcile(stage: &Stage, deployment: &Object) {
    let spec = &body(deployment)["spec"];
    let wanted = spec["replicas"].as_u64().unwrap_or(1) as usize;
    let name = ensure_replica_set(stage, deployment, spec);
    let (current, old): (Vec<_>, Vec<_>) =
        stage.owned_by(deployment, REPLICA_SET).into_iter().partition(|set| set.meta.name == name);
    let Some(current) = current.first() else { return };
    let new = scale(stage, current, wanted);
    let is_done = new.ready == wanted;
    let kept = |set: &Object| if is_done { 0 } else { body(set)["spec"]["replicas"].as_u64().unwrap_or(0) as usize };
    let total = old
        .iter()
        .map(|set| scale(stage, set, kept(set)))
        .fold(new, |sum, pods| Pods { all: sum.all + pods.all, ready: sum.ready + pods.ready });
    let status = json!({
        "observedGeneration": deployment.meta.generation, "replicas": total.all, "updatedReplicas": new.all,
        "readyReplicas": total.ready, "availableReplicas": total.ready, "conditions": [progress(stage, deployment, &name, is_done)],
    });
    stage.patch(deployment, json!({"status": status}));
}

/// Returns the name of the ReplicaSet for the present template.
fn ensure_replica_set(stage: &Stage, deployment: &Object, spec: &Value) -> String {
    let hash = super::suffix(digest(spec["template"].to_string()), 9);
    let (name, label) = (format!("{}-{hash}", deployment.meta.name), json!({"pod-template-hash": hash}));
    let template = merged(spec["template"].clone(), &json!({"metadata": {"labels": label}}));
    let (namespace, labels) = (&deployment.meta.namespace, &template["metadata"]["labels"]);
    let outcome = stage.apply(json!({
        "apiVersion": "apps/v1", "kind": "ReplicaSet",
        "metadata": {"name": name, "namespace": namespace, "labels": labels, "ownerReferences": owners(deployment)},
        "spec": {"replicas": spec["replicas"], "selector": {"matchLabels": labels}, "template": template},
    }));
    if outcome != "unchanged" {
        stage.note(deployment, "ScalingReplicaSet", format!("Scaled up replica set {name} to {}", spec["replicas"]));
    }
    name
}

fn scale(stage: &Stage, set: &Object, wanted: usize) -> Pods {
    let pods = stage.owned_by(set, Pod::TYPE);
    pods.iter().skip(wanted).for_each(|pod| stage.store.delete(&pod.key));
    (pods.len()..wanted).for_each(|index| super::create_pod(stage, set, &body(set)["spec"]["template"], index));
    let is_ready = |pod: &Object| pod.decode::<Pod>().is_ok_and(|pod| pod.statuses().any(|status| status.ready));
    let ready = pods.iter().take(wanted).filter(|pod| is_ready(pod)).count();
    let status = json!({"observedGeneration": set.meta.generation, "replicas": wanted, "readyReplicas": ready, "availableReplicas": ready});
    stage.patch(set, json!({"spec": {"replicas": wanted}, "status": status}));
    Pods { all: wanted, ready }
}

/// The `Progressing` condition.
fn progress(stage: &Stage, deployment: &Object, set: &str, is_done: bool) -> Value {
    let last = items(&body(deployment)["status"]["conditions"]).first().cloned().unwrap_or_default();
    let is_same_attempt = word(&last["message"]).contains(set) && last["reason"] != "NewReplicaSetAvailable";
    let is_late =
        word(&last["lastTransitionTime"]).parse().is_ok_and(|since: Time| stage.now - since > PROGRESS_DEADLINE);
    let (status, reason, outcome) = match is_done {
        true => ("True", "NewReplicaSetAvailable", "has successfully progressed"),
        false if is_same_attempt && (is_late || last["status"] == "False") => {
            ("False", "ProgressDeadlineExceeded", "has timed out progressing")
        }
        false => ("True", "ReplicaSetUpdated", "is progressing"),
    };
    match format!("ReplicaSet \"{set}\" {outcome}.") {
        message if last["message"] == message => last,
        message => {
            json!({"type": "Progressing", "status": status, "reason": reason, "message": message, "lastTransitionTime": stage.stamp()})
        }
    }
}
