//! A sync: as it is asked for, and as the controller records its run.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{ResourceId, Revisions, Source};
use crate::{
    api::words,
    model::{Str, Time},
};

/// In the message of an operation that a sync window holds. Nothing else tells.
pub const PARKED_BY_WINDOW: &str = "blocked by sync window";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Operation {
    pub initiated_by: Initiator,
    pub info: Vec<Info>,
    pub retry: Retry,
    pub sync: SyncOperation,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Initiator {
    pub username: Str,
    pub automated: bool,
}

impl Initiator {
    /// Who, to follow "started by".
    pub fn name(&self) -> &str {
        match self.username.as_str() {
            "" if self.automated => "auto-sync",
            "" => "an unnamed user",
            name => name,
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Info {
    pub name: String,
    pub value: String,
}

/// Leaves out `refresh`, which would discard pinned revisions if copied into an operation.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Retry {
    /// Negative means for ever.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub limit: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backoff: Option<Backoff>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Backoff {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub duration: Option<Str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub factor: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_duration: Option<Str>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SyncOperation {
    #[serde(flatten)]
    pub revisions: Revisions,
    pub prune: bool,
    pub dry_run: bool,
    pub resources: Vec<ResourceId>,
    pub sync_options: Vec<String>,
    pub sync_strategy: SyncStrategy,
    /// Never written out: they can hold Secrets.
    #[serde(skip_serializing)]
    pub manifests: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SyncStrategy {
    /// Present when hooks are skipped.
    pub apply: Option<Value>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct OperationState {
    pub operation: Operation,
    pub phase: Phase,
    pub message: String,
    pub started_at: Option<Time>,
    /// Also set while a running operation waits to retry.
    pub finished_at: Option<Time>,
    pub retry_count: u32,
    pub sync_result: SyncResult,
}

impl OperationState {
    /// An attempt has failed, and the next has not begun.
    pub fn awaits_retry(&self) -> bool {
        !self.phase.is_final() && self.finished_at.is_some()
    }

    /// A retry has begun, but the entries are still those of the attempt before it.
    pub fn is_starting_retry(&self) -> bool {
        let says_so = ["Retrying operation", "Retrying attempt"].iter().any(|words| self.message.contains(words));
        !self.phase.is_final() && self.finished_at.is_none() && self.retry_count > 0 && says_so
    }

    pub fn is_parked_by_window(&self) -> bool {
        self.message.contains(PARKED_BY_WINDOW)
    }

    /// Only the message tells that `Prune=confirm` holds it.
    pub fn awaits_prune_approval(&self) -> bool {
        self.phase == Phase::Running && self.message.contains("pruning confirmation of")
    }
}

words! { pub enum Phase { Running, Terminating, Succeeded, Failed, Error } }

impl Phase {
    pub fn is_final(&self) -> bool {
        matches!(self, Self::Succeeded | Self::Failed | Self::Error)
    }

    pub fn is_failure(&self) -> bool {
        matches!(self, Self::Failed | Self::Error)
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SyncResult {
    #[serde(flatten)]
    pub revisions: Revisions,
    pub source: Option<Source>,
    pub sources: Vec<Source>,
    pub resources: Vec<TaskResult>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TaskResult {
    #[serde(flatten)]
    pub id: ResourceId,
    /// Set only on hooks.
    pub hook_type: SyncPhase,
    pub sync_phase: SyncPhase,
    /// The outcome of the apply or delete; a failed hook can read `Synced`.
    pub status: Applied,
    /// Set on resources that are not hooks, too.
    pub hook_phase: Phase,
    pub message: String,
}

impl TaskResult {
    pub fn is_hook(&self) -> bool {
        self.hook_type != SyncPhase::Absent
    }

    /// Whether `Prune=false` spared it. A sync without prune skips it too, in other words.
    pub fn was_protected(&self) -> bool {
        self.status == Applied::PruneSkipped && self.message == "ignored (no prune)"
    }
}

words! { pub enum Applied { Synced, SyncFailed, Pruned, PruneSkipped } }
words! { pub enum SyncPhase { PreSync, Sync, PostSync, SyncFail, Skip, PreDelete, PostDelete } }

impl SyncPhase {
    pub fn is_deletion(&self) -> bool {
        matches!(self, Self::PreDelete | Self::PostDelete)
    }

    /// Its place in the order of execution.
    pub fn rank(&self) -> usize {
        const ORDER: [SyncPhase; 6] = [
            SyncPhase::PreSync,
            SyncPhase::Sync,
            SyncPhase::PostSync,
            SyncPhase::SyncFail,
            SyncPhase::PreDelete,
            SyncPhase::PostDelete,
        ];
        ORDER.iter().position(|phase| phase == self).unwrap_or(ORDER.len())
    }
}
