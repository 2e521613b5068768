//! What the application controller reports of an Application.

use serde::Deserialize;

use super::{Destination, Initiator, OperationState, ResourceId, Revisions, Source};
use crate::{
    api::{Condition, words},
    model::{Str, Time},
};

words! { pub enum SyncState { Synced, OutOfSync, Unknown } }
words! { pub enum Health { Healthy, Suspended, Progressing, Missing, Degraded, Unknown } }

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    pub sync: SyncStatus,
    pub health: HealthStatus,
    pub resources: Vec<ResourceStatus>,

    pub conditions: Vec<Condition>,
    pub operation_state: Option<OperationState>,
    pub history: Vec<Deployed>,
    pub reconciled_at: Option<Time>,
    pub summary: Contents,
    pub controller_namespace: Str,
    pub source_hydrator: HydratorStatus,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SyncStatus {
    pub status: SyncState,
    /// Last compared, not last deployed.
    #[serde(flatten)]
    pub revisions: Revisions,
    pub compared_to: ComparedTo,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct ComparedTo {
    pub source: Option<Source>,
    pub sources: Vec<Source>,
    pub destination: Destination,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HealthStatus {
    pub status: Health,
    pub message: String,
    pub last_transition_time: Option<Time>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ResourceStatus {
    #[serde(flatten)]
    pub id: ResourceId,
    pub status: SyncState,
    pub health: Option<HealthStatus>,
    pub hook: bool,
    pub requires_pruning: bool,
    pub requires_deletion_confirmation: bool,
    pub sync_wave: i64,
}

impl ResourceStatus {
    /// Live hooks carry `requiresPruning` too, as does everything after a failed render.
    pub fn awaits_pruning(&self) -> bool {
        self.requires_pruning && !self.hook && self.status == SyncState::OutOfSync
    }
}

/// An entry of the history.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Deployed {
    pub id: i64,
    #[serde(flatten)]
    pub revisions: Revisions,
    pub source: Option<Source>,
    pub sources: Vec<Source>,

    pub deployed_at: Option<Time>,
    pub initiated_by: Initiator,
}

impl Deployed {
    /// An entry with several sources also carries an empty single one.
    pub fn all_sources(&self) -> &[Source] {
        match &self.source {
            Some(source) if self.sources.is_empty() && !source.repo_url().is_empty() => std::slice::from_ref(source),
            _ => &self.sources,
        }
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Contents {
    pub images: Vec<String>,
    #[serde(rename = "externalURLs")]
    pub external_urls: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct HydratorStatus {
    current_operation: Option<Hydration>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Hydration {
    phase: Str,
    message: String,
}

impl HydratorStatus {
    /// The hydrator's message, if its latest run failed.
    pub fn failure(&self) -> Option<&str> {
        self.current_operation.as_ref().filter(|run| run.phase == "Failed").map(|run| run.message.as_str())
    }
}
