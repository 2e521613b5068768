//! The health of a Pod.

use super::verdict;
use crate::{
    api::{
        Truth,
        argo::{Health, HealthStatus},
        condition,
        core::{Pod, PodPhase},
    },
    systems::shared::pods,
};

pub fn pod(pod: &Pod) -> HealthStatus {
    let health = health(pod);
    let trouble = pods::trouble(pod).filter(|_| health != Health::Healthy);
    verdict(health, trouble.map_or_else(|| pod.status.message.clone(), |trouble| trouble.ailment.to_string()))
}

fn health(pod: &Pod) -> Health {
    let containers = &pod.status.container_statuses;
    let is_error = |reason: &str| reason.starts_with("Err") || reason.ends_with("Error") || reason.ends_with("BackOff");
    let cannot_start = containers.iter().flat_map(|each| &each.state.waiting).any(|waiting| is_error(&waiting.reason));
    let is_ready = condition(&pod.status.conditions, "Ready").is_some_and(|ready| ready.status == Truth::True);
    let has_crashed = containers.iter().any(|each| each.last_state.terminated.is_some());
    match (&pod.status.phase, pod.spec.restart_policy.as_str()) {
        (_, "Always") if cannot_start => Health::Degraded,
        (PodPhase::Succeeded, _) => Health::Healthy,
        (PodPhase::Failed, _) => Health::Degraded,
        (PodPhase::Running, "Always") if is_ready => Health::Healthy,
        (PodPhase::Running, "Always") if has_crashed => Health::Degraded,
        (PodPhase::Pending, _) | (PodPhase::Running, "Always" | "OnFailure" | "Never") => Health::Progressing,
        _ => Health::Unknown,
    }
}
