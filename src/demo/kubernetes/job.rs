//! A Job runs one pod, and ends as that pod does.

use serde_json::json;

use crate::{
    api::{
        Object, Typed,
        core::{Pod, PodPhase},
    },
    demo::stage::{Stage, body, items},
};

pub fn reconcile(stage: &Stage, job: &Object) {
    if !items(&body(job)["status"]["conditions"]).is_empty() {
        return;
    }
    let Some(pod) = stage.owned_by(job, Pod::TYPE).pop() else { return start(stage, job) };
    let (count, kind, reason, message) = match pod.decode::<Pod>().unwrap_or_default().status.phase {
        PodPhase::Succeeded => {
            ("succeeded", "Complete", "CompletionsReached", "Reached expected number of succeeded pods")
        }
        PodPhase::Failed => ("failed", "Failed", "BackoffLimitExceeded", "Job has reached the specified backoff limit"),
        _ => return,
    };
    let condition = json!({"type": kind, "status": "True", "reason": reason, "message": message, "lastTransitionTime": stage.stamp()});
    let completed = (kind == "Complete").then(|| stage.stamp());
    stage.patch(
        job,
        json!({"status": {count: 1, "active": null, "completionTime": completed, "conditions": [condition]}}),
    );
    match completed {
        Some(_) => stage.note(job, "Completed", "Job completed"),
        None => stage.warn(job, reason, message),
    }
}

fn start(stage: &Stage, job: &Object) {
    let (uid, name) = (&job.meta.uid, &job.meta.name);
    let labels =
        json!({"batch.kubernetes.io/controller-uid": uid, "batch.kubernetes.io/job-name": name, "job-name": name});
    let mut template = body(job)["spec"]["template"].clone();
    template["metadata"]["labels"] = labels;
    let spec = json!({"selector": {"matchLabels": {"batch.kubernetes.io/controller-uid": uid}}, "template": template});
    stage.patch(job, json!({"spec": spec, "status": {"active": 1, "startTime": stage.stamp()}}));
    super::create_pod(stage, job, &template, 0);
}
