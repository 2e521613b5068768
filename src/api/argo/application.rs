//! An Argo CD Application, from 2.8 to 3.5.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    api::{
        Condition, Typed,
        core::{JOB, Pod},
        words,
    },
    model::{Ref, Str, Time, Type},
};

pub const REFRESH_ANNOTATION: &str = "argocd.argoproj.io/refresh";
pub const SYNC_OPTIONS_ANNOTATION: &str = "argocd.argoproj.io/sync-options";
pub const DELETION_APPROVED_ANNOTATION: &str = "argocd.argoproj.io/deletion-approved";
pub const SKIP_RECONCILE_ANNOTATION: &str = "argocd.argoproj.io/skip-reconcile";
/// Keeps a hook until its result is recorded.
pub const HOOK_FINALIZER: &str = "argocd.argoproj.io/hook-finalizer";
/// Makes a deletion cascade. It may end in `/foreground` or `/background`.
pub const RESOURCES_FINALIZER: &str = "resources-finalizer.argocd.argoproj.io";

pub const WORKFLOW: Type = Type::known("argoproj.io", "Workflow");
/// The kinds of hook that run containers.
pub static POD_RUNNERS: [Type; 3] = [JOB, Pod::TYPE, WORKFLOW];

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Application {
    pub spec: Spec,
    /// The operation asked for. The controller removes it when the run ends.
    pub operation: Option<Operation>,
    pub status: Status,
}

impl Typed for Application {
    const TYPE: Type = Type::known("argoproj.io", "Application");
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    pub project: Str,
    pub destination: Destination,
    pub source: Option<Source>,
    pub sources: Vec<Source>,
    pub source_hydrator: Option<Hydrator>,
    pub sync_policy: SyncPolicy,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Destination {
    pub server: Str,
    pub name: Str,
    pub namespace: Str,
}

/// Kept whole, since an operation must carry a source's every field.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Source(pub Value);

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Hydrator {
    pub dry_source: Source,
    pub sync_source: Source,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SyncPolicy {
    pub automated: Option<Automated>,
    pub sync_options: Vec<String>,
    pub retry: Option<Retry>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Automated {
    /// Exists from 3.1; absent means on.
    pub enabled: Option<bool>,
    pub prune: bool,
    pub self_heal: bool,
    pub allow_empty: bool,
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

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Info {
    pub name: String,
    pub value: String,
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

/// `revision` for an app with one source, `revisions` for one with several.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Revisions {
    pub revision: Str,
    pub revisions: Vec<Str>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct ResourceId {
    pub group: Str,
    pub kind: Str,
    pub namespace: Str,
    pub name: Str,
}

words! { pub enum SyncState { Synced, OutOfSync, Unknown } }
words! { pub enum Health { Healthy, Suspended, Progressing, Missing, Degraded, Unknown } }
words! { pub enum Phase { Running, Terminating, Succeeded, Failed, Error } }
words! { pub enum SyncPhase { PreSync, Sync, PostSync, SyncFail, Skip, PreDelete, PostDelete } }
words! { pub enum Applied { Synced, SyncFailed, Pruned, PruneSkipped } }

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    pub sync: SyncStatus,
    pub health: HealthStatus,
    pub resources: Vec<ResourceStatus>,
    /// `appTree` when the resources' health is only in Redis.
    pub resource_health_source: Str,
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

/// An entry of the history.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Deployed {
    pub id: i64,
    #[serde(flatten)]
    pub revisions: Revisions,
    pub source: Option<Source>,
    pub sources: Vec<Source>,
    pub deploy_started_at: Option<Time>,
    pub deployed_at: Option<Time>,
    pub initiated_by: Initiator,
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
    pub current_operation: Option<Hydration>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Hydration {
    pub phase: Str,
    pub message: String,
}

impl Application {
    /// The hooks that its status names: those that are live, and those of the latest operation.
    pub fn hook_ids(&self) -> impl Iterator<Item = &ResourceId> {
        let results = self.status.operation_state.iter().flat_map(|state| &state.sync_result.resources);
        let live = self.status.resources.iter().filter(|listed| listed.hook).map(|listed| &listed.id);
        live.chain(results.filter(|result| result.is_hook()).map(|result| &result.id))
    }
}

impl Spec {
    pub fn project(&self) -> &str {
        if self.project.is_empty() { "default" } else { &self.project }
    }

    pub fn is_multi_source(&self) -> bool {
        self.source_hydrator.is_none() && !self.sources.is_empty()
    }

    /// The sources that a sync deploys: with a hydrator, the hydrated branch.
    pub fn synced_sources(&self) -> Vec<Source> {
        match &self.source_hydrator {
            Some(Hydrator { dry_source: dry, sync_source: synced }) => vec![Source(serde_json::json!({
                "repoURL": if synced.repo_url().is_empty() { dry.repo_url() } else { synced.repo_url() },
                "path": synced.path(),
                "targetRevision": synced.field("targetBranch"),
            }))],
            None if self.is_multi_source() => self.sources.clone(),
            None => self.source.iter().cloned().collect(),
        }
    }
}

impl SyncPolicy {
    /// The automation in force, if auto-sync is on.
    pub fn auto_sync(&self) -> Option<&Automated> {
        self.automated.as_ref().filter(|automated| automated.enabled != Some(false))
    }
}

impl Source {
    pub fn field(&self, key: &str) -> &str {
        self.0[key].as_str().unwrap_or_default()
    }

    pub fn repo_url(&self) -> &str {
        self.field("repoURL")
    }

    pub fn path(&self) -> &str {
        self.field("path")
    }

    pub fn chart(&self) -> &str {
        self.field("chart")
    }

    pub fn target_revision(&self) -> &str {
        Some(self.field("targetRevision")).filter(|revision| !revision.is_empty()).unwrap_or("HEAD")
    }
}

impl Revisions {
    /// One for each source.
    pub fn all(&self) -> &[Str] {
        if self.revisions.is_empty() && !self.revision.is_empty() {
            std::slice::from_ref(&self.revision)
        } else {
            &self.revisions
        }
    }

    pub fn short(&self) -> String {
        self.all().iter().map(|revision| crate::text::short_revision(revision)).collect::<Vec<_>>().join(",")
    }
}

impl ResourceStatus {
    /// Live hooks carry `requiresPruning` too, as does everything after a failed render.
    pub fn awaits_pruning(&self) -> bool {
        self.requires_pruning && !self.hook && self.status == SyncState::OutOfSync
    }
}

impl ResourceId {
    pub fn ty(&self) -> Type {
        Type::new(&self.group, &self.kind)
    }

    pub fn runs_pods(&self) -> bool {
        POD_RUNNERS.contains(&self.ty())
    }
}

impl From<&Ref> for ResourceId {
    fn from(object: &Ref) -> Self {
        let Ref { ty, namespace, name, .. } = object.clone();
        Self { group: ty.group, kind: ty.kind, namespace, name }
    }
}

impl std::fmt::Display for ResourceId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.kind, self.name)
    }
}

impl Phase {
    pub fn is_final(&self) -> bool {
        matches!(self, Self::Succeeded | Self::Failed | Self::Error)
    }

    pub fn is_failure(&self) -> bool {
        matches!(self, Self::Failed | Self::Error)
    }
}

impl TaskResult {
    pub fn is_hook(&self) -> bool {
        self.hook_type != SyncPhase::Absent
    }
}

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
