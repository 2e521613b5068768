//! Pretend Kubernetes controllers: Deployments, Jobs and the kubelet.

mod deployment;
mod job;
mod kubelet;

use serde_json::{Value, json};

use super::stage::{Resync, Stage, digest, merged, owners};
use crate::api::{
    Object, Typed,
    core::{DEPLOYMENT, JOB, Pod},
};

pub struct Controllers {
    resync: Resync,
    kubelet: kubelet::Kubelet,
}

impl Controllers {
    pub fn new() -> Self {
        Self { resync: Resync::default(), kubelet: kubelet::Kubelet::new() }
    }

    pub fn tick(&mut self, stage: &Stage) {
        for workload in [DEPLOYMENT, JOB].into_iter().flat_map(|ty| stage.list(ty, "")) {
            if self.resync.is_due(stage.now, &workload, &stage.list(Pod::TYPE, &workload.meta.namespace)) {
                let reconcile = if workload.key.ty == JOB { job::reconcile } else { deployment::reconcile };
                reconcile(stage, &workload);
            }
        }
        self.kubelet.tick(stage);
    }

    /// Whether a container is on its way to its first exit.
    pub fn is_busy(&self) -> bool {
        self.kubelet.is_busy()
    }
}

/// `count` of the characters that Kubernetes puts in generated names.
fn suffix(seed: u64, count: usize) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    std::iter::repeat_with(|| random.choice(b"bcdfghjklmnpqrstvwxz2456789"))
        .flatten()
        .take(count)
        .map(|&byte| char::from(byte))
        .collect()
}

/// `index` tells apart the pods that an owner creates at one moment.
fn create_pod(stage: &Stage, owner: &Object, template: &Value, index: usize) {
    let meta = &owner.meta;
    let name = format!("{}-{}", meta.name, suffix(digest((&meta.uid, &meta.resource_version, index)), 5));
    let pod = json!({
        "apiVersion": "v1", "kind": "Pod",
        "metadata": {"name": name, "namespace": meta.namespace, "ownerReferences": owners(owner)},
        "spec": {"nodeName": "node-1"}, "status": {"phase": "Pending"},
    });
    stage.apply(merged(pod, template));
    stage.note(owner, "SuccessfulCreate", format!("Created pod: {name}"));
}
