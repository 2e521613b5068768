//! Each rule of each check, on the smallest object that reaches it.

use serde_json::{Value, json};

use super::{Health::*, *};
use crate::model::Type;

fn health(ty: &str, metadata: Value, spec: Value, status: Value) -> Option<Health> {
    let (kind, group) = ty.split_once('.').unwrap_or((ty, ""));
    let json = json!({"metadata": metadata, "spec": spec, "status": status}).to_string();
    assess(&Object::parse("test", &Type::new(group, kind), json).unwrap()).map(|verdict| verdict.status)
}

/// Each case is a spec, a status and the verdict. The status has observed the spec unless it says otherwise.
fn check<const N: usize>(ty: &str, cases: [(Value, Value, Health); N]) {
    for (spec, mut status, expected) in cases {
        status.as_object_mut().unwrap().entry("observedGeneration").or_insert(2.into());
        let case = format!("{ty} {spec} {status}");
        assert_eq!(health(ty, json!({"generation": 2}), spec, status), Some(expected), "{case}");
    }
}

fn with(kind: &str, status: &str, reason: &str) -> Value {
    json!({"conditions": [{"type": kind, "status": status, "reason": reason}]})
}

#[test]
fn deployments_and_replica_sets() {
    let two = || json!({"replicas": 2});
    let counts = |all, updated, up| json!({"replicas": all, "updatedReplicas": updated, "availableReplicas": up});
    check(
        "Deployment.apps",
        [
            (json!({"paused": true}), json!({"observedGeneration": 1}), Suspended),
            (json!({}), json!({"observedGeneration": 1}), Progressing),
            (two(), with("Progressing", "False", "ProgressDeadlineExceeded"), Degraded),
            (two(), counts(1, 1, 1), Progressing),
            (two(), counts(3, 2, 2), Progressing),
            (two(), counts(2, 2, 1), Progressing),
            (two(), counts(2, 2, 2), Healthy),
        ],
    );
    check(
        "ReplicaSet.apps",
        [
            (two(), with("ReplicaFailure", "True", ""), Degraded),
            (two(), counts(2, 0, 1), Progressing),
            (two(), counts(2, 0, 2), Healthy),
        ],
    );
}

#[test]
fn stateful_and_daemon_sets() {
    let strategy = |strategy: Value| json!({"replicas": 3, "updateStrategy": strategy});
    let partition = |at| strategy(json!({"type": "RollingUpdate", "rollingUpdate": {"partition": at}}));
    let on_delete = || strategy(json!({"type": "OnDelete"}));
    let updating = || json!({"readyReplicas": 3, "updatedReplicas": 1, "currentRevision": "a", "updateRevision": "b"});
    check(
        "StatefulSet.apps",
        [
            (on_delete(), json!({"readyReplicas": 2}), Progressing),
            (partition(1), updating(), Progressing),
            (partition(2), updating(), Healthy),
            (on_delete(), updating(), Healthy),
            (strategy(json!({"type": "RollingUpdate"})), updating(), Progressing),
        ],
    );
    let counts = |new, up| json!({"desiredNumberScheduled": 2, "updatedNumberScheduled": new, "numberAvailable": up});
    check(
        "DaemonSet.apps",
        [
            (on_delete(), counts(0, 0), Healthy),
            (json!({}), counts(1, 2), Progressing),
            (json!({}), counts(2, 1), Progressing),
            (json!({}), counts(2, 2), Healthy),
        ],
    );
}

#[test]
fn pods() {
    let policy = |policy| json!({"restartPolicy": policy});
    let pulling =
        || json!({"phase": "Pending", "containerStatuses": [{"state": {"waiting": {"reason": "ImagePullBackOff"}}}]});
    let restarted = json!({"phase": "Running", "containerStatuses": [{"lastState": {"terminated": {"exitCode": 1}}}]});
    let ready = || json!({"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]});
    check(
        "Pod",
        [
            (policy("Always"), pulling(), Degraded),
            (policy("Never"), pulling(), Progressing),
            (policy("Always"), restarted, Degraded),
            (policy("Always"), ready(), Healthy),
            (policy("Never"), ready(), Progressing),
            (policy("Never"), json!({"phase": "Failed"}), Degraded),
            (policy("Never"), json!({"phase": "Succeeded"}), Healthy),
            (policy("Always"), json!({}), Unknown),
        ],
    );
}

#[test]
fn kinds_judged_by_a_condition_or_phase() {
    let none = || json!({});
    check(
        "Job.batch",
        [
            (none(), none(), Progressing),
            (none(), with("Failed", "True", ""), Degraded),
            (none(), with("Suspended", "True", ""), Suspended),
            (none(), with("Suspended", "False", ""), Healthy),
        ],
    );
    check(
        "HorizontalPodAutoscaler.autoscaling",
        [
            (none(), with("ScalingActive", "False", "InvalidSelector"), Degraded),
            (none(), with("AbleToScale", "True", ""), Healthy),
            (none(), none(), Progressing),
        ],
    );
    check("Service", [(none(), none(), Healthy), (json!({"type": "LoadBalancer"}), none(), Progressing)]);
    check("Ingress.networking.k8s.io", [(none(), json!({"loadBalancer": {"ingress": [{}]}}), Healthy)]);
    check("PersistentVolumeClaim", [(none(), json!({"phase": "Lost"}), Degraded), (none(), none(), Unknown)]);
    check("APIService.apiregistration.k8s.io", [(none(), with("Available", "False", ""), Progressing)]);
    check("Workflow.argoproj.io", [(none(), json!({"phase": "Error"}), Degraded), (none(), none(), Progressing)]);
}

#[test]
fn deletion_outranks_all_but_a_held_hook_and_other_kinds_have_no_health() {
    let deleted = |finalizers| json!({"deletionTimestamp": "2026-01-01T00:00:00Z", "finalizers": finalizers});
    let failed = || with("Failed", "True", "");
    assert_eq!(health("Job.batch", deleted(json!([])), json!({}), failed()), Some(Progressing));
    assert_eq!(health("Job.batch", deleted(json!([HOOK_FINALIZER])), json!({}), failed()), Some(Degraded));
    assert_eq!(health("ConfigMap", json!({}), json!({}), json!({})), None);
}
