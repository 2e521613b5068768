//! The health of the kinds that keep replicas.

use serde::Deserialize;

use super::{healthy, progressing, verdict};
use crate::{
    api::{
        Condition, Truth,
        argo::{Health, HealthStatus},
        condition,
    },
    model::Str,
};

const UNSEEN: &str = "its controller has not seen the latest spec";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Replicated {
    spec: Spec,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    paused: bool,
    replicas: Option<i32>,
    update_strategy: UpdateStrategy,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct UpdateStrategy {
    #[serde(rename = "type")]
    kind: Str,
    rolling_update: Option<RollingUpdate>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RollingUpdate {
    partition: Option<i32>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    observed_generation: i64,
    conditions: Vec<Condition>,
    replicas: i32,
    ready_replicas: i32,
    updated_replicas: i32,
    available_replicas: i32,
    current_revision: Str,
    update_revision: Str,
    desired_number_scheduled: i32,
    updated_number_scheduled: i32,
    number_available: i32,
}

/// Progressing while there are fewer than wanted.
fn short(have: i32, want: Option<i32>, what: &str) -> Option<HealthStatus> {
    want.filter(|&want| have < want).map(|want| progressing(format!("{have} of {want} {what}")))
}

pub fn deployment(Replicated { spec, status }: &Replicated, generation: i64) -> HealthStatus {
    if spec.paused {
        return verdict(Health::Suspended, "paused");
    }
    if generation > status.observed_generation {
        return progressing(UNSEEN);
    }
    if condition(&status.conditions, "Progressing").is_some_and(|it| it.reason == "ProgressDeadlineExceeded") {
        return verdict(Health::Degraded, "passed its progress deadline");
    }
    let old = status.replicas.saturating_sub(status.updated_replicas);
    short(status.updated_replicas, spec.replicas, "replicas updated")
        .or_else(|| (old > 0).then(|| progressing(format!("{old} of {} replicas still old", status.replicas))))
        .or_else(|| short(status.available_replicas, Some(status.updated_replicas), "updated replicas available"))
        .unwrap_or_else(healthy)
}

pub fn stateful_set(Replicated { spec, status }: &Replicated, generation: i64) -> HealthStatus {
    if status.observed_generation == 0 || generation > status.observed_generation {
        return progressing(UNSEEN);
    }
    short(status.ready_replicas, spec.replicas, "pods ready").unwrap_or_else(|| {
        match (spec.update_strategy.kind.as_str(), &spec.update_strategy.rolling_update) {
            ("RollingUpdate", Some(update)) => {
                let beyond_partition = spec.replicas.zip(update.partition).map(|(all, kept)| all.saturating_sub(kept));
                short(status.updated_replicas, beyond_partition, "pods updated").unwrap_or_else(healthy)
            }
            ("OnDelete", _) => healthy(),
            _ if status.update_revision == status.current_revision => healthy(),
            _ => progressing(format!("updating to revision {}", status.update_revision)),
        }
    })
}

pub fn daemon_set(Replicated { spec, status }: &Replicated, generation: i64) -> HealthStatus {
    if generation > status.observed_generation {
        return progressing(UNSEEN);
    }
    let wanted = Some(status.desired_number_scheduled).filter(|_| spec.update_strategy.kind != "OnDelete");
    short(status.updated_number_scheduled, wanted, "pods updated")
        .or_else(|| short(status.number_available, wanted, "pods available"))
        .unwrap_or_else(healthy)
}

pub fn replica_set(Replicated { spec, status }: &Replicated, generation: i64) -> HealthStatus {
    if generation > status.observed_generation {
        return progressing(UNSEEN);
    }
    match condition(&status.conditions, "ReplicaFailure").filter(|failure| failure.status == Truth::True) {
        Some(failure) => verdict(Health::Degraded, &failure.message),
        None => short(status.available_replicas, spec.replicas, "replicas available").unwrap_or_else(healthy),
    }
}
