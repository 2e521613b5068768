//! The health of the kinds that are judged by a phase, a condition or an address.

use serde::{Deserialize, de::IgnoredAny};

use super::{healthy, progressing, verdict};
use crate::{
    api::{
        Condition, Meta, Truth,
        argo::{Health, HealthStatus},
        condition,
    },
    model::Str,
};

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Reported {
    spec: Spec,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    #[serde(rename = "type")]
    kind: Str,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    phase: Str,
    message: String,
    conditions: Vec<Condition>,
    load_balancer: LoadBalancer,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LoadBalancer {
    ingress: Vec<IgnoredAny>,
}

/// Any of the three conditions counts as an end, so a resumed Job reads Healthy while it runs.
pub fn job(job: &Reported) -> HealthStatus {
    match ["Failed", "Suspended", "Complete"].map(|kind| condition(&job.status.conditions, kind)) {
        [None, None, None] => progressing("not finished"),
        [Some(failed), ..] => verdict(Health::Degraded, &failed.message),
        [_, Some(suspended), _] if suspended.status == Truth::True => verdict(Health::Suspended, "suspended"),
        _ => healthy(),
    }
}

pub fn claim(claim: &Reported) -> HealthStatus {
    match claim.status.phase.as_str() {
        "Bound" => healthy(),
        "Pending" => progressing("not bound to a volume"),
        "Lost" => verdict(Health::Degraded, "its volume is lost"),
        _ => verdict(Health::Unknown, "no phase reported"),
    }
}

pub fn service(service: &Reported) -> HealthStatus {
    if service.spec.kind == "LoadBalancer" { ingress(service) } else { healthy() }
}

pub fn ingress(ingress: &Reported) -> HealthStatus {
    if ingress.status.load_balancer.ingress.is_empty() { progressing("no load balancer address") } else { healthy() }
}

pub fn autoscaler(autoscaler: &Reported, meta: &Meta) -> HealthStatus {
    // Version 1 of the API has no field for conditions.
    match meta.annotation("autoscaling.alpha.kubernetes.io/conditions").map(serde_json::from_str::<Vec<Condition>>) {
        None => scaling(&autoscaler.status.conditions),
        Some(Ok(conditions)) => scaling(&conditions),
        Some(Err(error)) => verdict(Health::Unknown, format!("its conditions do not decode: {error}")),
    }
}

fn scaling(conditions: &[Condition]) -> HealthStatus {
    let is_failure = |it: &&Condition| match it.kind.as_str() {
        "AbleToScale" => matches!(it.reason.as_str(), "FailedGetScale" | "FailedUpdateScale"),
        "ScalingActive" => matches!(
            it.reason.as_str(),
            "FailedGetResourceMetric"
                | "FailedGetObjectMetric"
                | "FailedGetPodsMetric"
                | "FailedGetExternalMetric"
                | "FailedComputeMetricsReplicas"
                | "InvalidSelector"
        ),
        _ => false,
    };
    let works =
        |it: &Condition| matches!(it.kind.as_str(), "AbleToScale" | "ScalingLimited") && it.status == Truth::True;
    match conditions.iter().find(is_failure) {
        Some(failure) => verdict(Health::Degraded, &failure.message),
        None if conditions.iter().any(works) => healthy(),
        None => progressing("not scaling yet"),
    }
}

pub fn api_service(service: &Reported) -> HealthStatus {
    match condition(&service.status.conditions, "Available") {
        Some(available) if available.status == Truth::True => healthy(),
        Some(unavailable) => progressing(&unavailable.message),
        None => progressing("not checked yet"),
    }
}

pub fn workflow(workflow: &Reported) -> HealthStatus {
    let health = match workflow.status.phase.as_str() {
        "" | "Pending" | "Running" => Health::Progressing,
        "Succeeded" => Health::Healthy,
        "Failed" | "Error" => Health::Degraded,
        _ => Health::Unknown,
    };
    verdict(health, &workflow.status.message)
}
