//! Argo CD's built-in health checks. The verdicts are Argo CD's; the reasons are in our own words.

mod others;
mod pod;
#[cfg(test)]
mod tests;
mod workloads;

use serde::de::DeserializeOwned;

use crate::api::{
    Object,
    argo::{HOOK_FINALIZER, Health, HealthStatus},
};

/// Argo CD's built-in verdict on a live object; `None` for a kind that has no built-in check.
pub fn assess(object: &Object) -> Option<HealthStatus> {
    if object.meta.deletion_timestamp.is_some() && !object.meta.finalizers.iter().any(|each| each == HOOK_FINALIZER) {
        return Some(verdict(Health::Progressing, "being deleted"));
    }
    let generation = object.meta.generation;
    Some(match (object.key.ty.group.as_str(), object.key.ty.kind.as_str()) {
        ("apps", "Deployment") => judge(object, |it| workloads::deployment(it, generation)),
        ("apps", "StatefulSet") => judge(object, |it| workloads::stateful_set(it, generation)),
        ("apps", "DaemonSet") => judge(object, |it| workloads::daemon_set(it, generation)),
        ("apps", "ReplicaSet") => judge(object, |it| workloads::replica_set(it, generation)),
        ("batch", "Job") => judge(object, others::job),
        ("", "Pod") => judge(object, pod::pod),
        ("", "PersistentVolumeClaim") => judge(object, others::claim),
        ("", "Service") => judge(object, others::service),
        ("networking.k8s.io" | "extensions", "Ingress") => judge(object, others::ingress),
        ("autoscaling", "HorizontalPodAutoscaler") => judge(object, |it| others::autoscaler(it, &object.meta)),
        ("apiregistration.k8s.io", "APIService") => judge(object, others::api_service),
        ("argoproj.io", "Workflow") => judge(object, others::workflow),
        _ => return None,
    })
}

fn judge<T: DeserializeOwned + Send + Sync + 'static>(
    object: &Object,
    check: impl FnOnce(&T) -> HealthStatus,
) -> HealthStatus {
    object.decode().map_or_else(|unread| verdict(Health::Unknown, unread.to_string()), |decoded| check(&decoded))
}

fn verdict(status: Health, message: impl Into<String>) -> HealthStatus {
    HealthStatus { status, message: message.into(), ..HealthStatus::default() }
}

fn healthy() -> HealthStatus {
    verdict(Health::Healthy, "")
}

fn progressing(message: impl Into<String>) -> HealthStatus {
    verdict(Health::Progressing, message)
}
