//! What the list keeps of an Application.

use std::num::NonZeroU32;

use compact_str::CompactStringExt;
use itertools::Itertools;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::value::RawValue;

use crate::{
    api::{
        Object,
        argo::{
            Contents, DEFAULT_PROJECT, Destination, Health, HealthStatus, HydratorStatus, Phase, REFRESH_ANNOTATION,
            Revisions, SyncPolicy, SyncState, set::set_of, skips_reconcile,
        },
    },
    model::{Cell, Column, Facts, Read, Shown, State, Str, Time, Tone},
};

pub const COLUMNS: &[Column] = &[
    Column::new("sync", "SYNC", 9, Shown::Always).served_as("Sync Status"),
    Column::new("health", "HEALTH", 11, Shown::Always).served_as("Health Status"),
    Column::new("operation", "OPERATION", 11, Shown::Always),
    Column::new("project", "PROJECT", 12, Shown::IfWide).served_as("Project"),
    Column::new("revision", "REVISION", 8, Shown::IfWide).served_as("Revision"),
    Column::new("set", "SET", 16, Shown::IfWide),
    Column::new("cluster", "CLUSTER", 24, Shown::OnRequest),
    Column::new("destination", "DESTINATION", 16, Shown::OnRequest),
    Column::new("repo", "REPOSITORY", 32, Shown::OnRequest),
    Column::new("image", "IMAGE", 32, Shown::OnRequest),
    Column::new("auto", "AUTO", 4, Shown::OnRequest),
    Column::new("synced", "SYNCED", 6, Shown::OnRequest),
];

#[derive(Clone, Debug, Default, PartialEq)]
pub struct AppFacts {
    pub sync: SyncState,
    pub health: Health,
    pub health_since: Option<Time>,
    /// The phase of the latest operation.
    pub phase: Phase,
    pub started_at: Option<Time>,
    pub finished_at: Option<Time>,
    /// Whether `operation` is set: a run is queued or under way.
    pub has_operation: bool,
    pub has_conditions: bool,
    pub is_refreshing: bool,
    pub is_deleting: bool,
    pub auto_sync: bool,
    /// Whether an annotation tells the controller to leave it alone.
    pub is_skipped: bool,
    pub hydration_failed: bool,
    pub reconciled_at: Option<Time>,
    /// The revisions last compared, joined by commas.
    pub revision: Str,
    /// Whether the latest operation ran at those revisions.
    pub ran_revision: bool,
    /// How many resources await pruning, if that is all that keeps it out of sync.
    pub only_prunes: Option<NonZeroU32>,
    pub controller_namespace: Str,
    pub project: Str,
    pub set: Str,
    /// The destination's name, or its server.
    pub cluster: Str,
    /// The destination's namespace.
    pub destination: Str,
    pub repo: Str,
    pub images: Str,
}

/// What a row needs of an Application. It skips the resources, results and history, which are nine tenths of one.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Lean<'a> {
    spec: LeanSpec,
    operation: Option<IgnoredAny>,
    #[serde(borrow)]
    status: LeanStatus<'a>,
}

/// A [`Spec`](crate::api::argo::Spec) whose sources are only their repositories: the rest can be pages of values.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LeanSpec {
    project: Str,
    destination: Destination,
    source: Option<LeanSource>,
    sources: Vec<LeanSource>,
    source_hydrator: Option<LeanHydrator>,
    sync_policy: SyncPolicy,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LeanSource {
    #[serde(rename = "repoURL")]
    repo: Str,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LeanHydrator {
    dry_source: LeanSource,
    sync_source: LeanSource,
}

impl LeanSpec {
    /// Those of the sources that a sync deploys, joined by commas.
    fn repos(&self) -> Str {
        match &self.source_hydrator {
            Some(hydrator) if hydrator.sync_source.repo.is_empty() => hydrator.dry_source.repo.clone(),
            Some(hydrator) => hydrator.sync_source.repo.clone(),
            None if self.sources.is_empty() => self.source.as_ref().map(|only| only.repo.clone()).unwrap_or_default(),
            None => self.sources.iter().map(|source| &source.repo).unique().join_compact(","),
        }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LeanStatus<'a> {
    /// Decoded only for an app that is out of sync.
    #[serde(borrow)]
    resources: Option<&'a RawValue>,
    sync: LeanSync,
    health: HealthStatus,
    conditions: Vec<IgnoredAny>,
    operation_state: LeanOperation,
    reconciled_at: Option<Time>,
    summary: Contents,
    controller_namespace: Str,
    source_hydrator: HydratorStatus,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct LeanSync {
    status: SyncState,
    revision: Str,
    revisions: Vec<Str>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LeanOperation {
    phase: Phase,
    started_at: Option<Time>,
    finished_at: Option<Time>,
    sync_result: Revisions,
}

impl AppFacts {
    pub fn read(object: &Object) -> Read<Self> {
        let Lean { spec, operation, status } = object.parse_as()?;
        let LeanSync { status: sync, revision, revisions } = status.sync;
        let compared = Revisions { revision, revisions };

        Ok(Self {
            only_prunes: status.resources.filter(|_| sync == SyncState::OutOfSync).and_then(only_prunes),
            sync,
            health: status.health.status,
            health_since: status.health.last_transition_time,
            phase: status.operation_state.phase,
            started_at: status.operation_state.started_at,
            finished_at: status.operation_state.finished_at,
            has_operation: operation.is_some(),
            has_conditions: !status.conditions.is_empty(),
            is_refreshing: object.meta.annotation(REFRESH_ANNOTATION).is_some(),
            is_deleting: object.meta.deletion_timestamp.is_some(),
            auto_sync: spec.sync_policy.auto_sync().is_some(),
            is_skipped: skips_reconcile(&object.meta),
            hydration_failed: status.source_hydrator.failure().is_some(),
            reconciled_at: status.reconciled_at,
            revision: compared.all().join_compact(","),
            ran_revision: !compared.all().is_empty() && compared.all() == status.operation_state.sync_result.all(),
            controller_namespace: status.controller_namespace,
            set: set_of(&object.meta).cloned().unwrap_or_default(),
            repo: spec.repos(),
            project: if spec.project.is_empty() { DEFAULT_PROJECT.into() } else { spec.project },
            images: status.summary.images.join_compact(","),
            cluster: if spec.destination.name.is_empty() { spec.destination.server } else { spec.destination.name },
            destination: spec.destination.namespace,
        })
    }

    /// Whether, health aside, these facts are all there is to know: the app is at rest, or has merely drifted.
    pub(super) fn is_quiet(&self) -> bool {
        let is_busy = self.has_operation || self.is_deleting || !matches!(self.phase, Phase::Succeeded | Phase::Absent);
        let is_up_to_auto_sync = self.auto_sync && self.sync == SyncState::OutOfSync;
        !(is_busy || self.has_conditions || self.hydration_failed || is_up_to_auto_sync)
    }

    pub fn is_syncing(&self) -> bool {
        self.has_operation || matches!(self.phase, Phase::Running | Phase::Terminating)
    }

    pub fn is_synced_and_healthy(&self) -> bool {
        self.sync == SyncState::Synced && self.health == Health::Healthy
    }

    pub fn cannot_be_compared(&self) -> bool {
        self.sync == SyncState::Unknown && self.has_conditions
    }

    /// When its operation or its health last changed.
    pub(super) fn last_change(&self) -> Option<Time> {
        if self.has_operation { self.started_at } else { self.finished_at.max(self.health_since) }
    }
}

fn only_prunes(resources: &RawValue) -> Option<NonZeroU32> {
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Listed {
        status: SyncState,
        requires_pruning: bool,
    }

    let resources = serde_json::from_str::<Vec<Listed>>(resources.get()).ok()?;
    let mut differing = resources.iter().filter(|each| each.status == SyncState::OutOfSync);
    NonZeroU32::new(differing.try_fold(0, |count, each| each.requires_pruning.then_some(count + 1))?)
}

impl Facts for AppFacts {
    fn cell(&self, column: &str) -> Cell<'_> {
        match column {
            "sync" => Cell::Toned(self.sync.as_str().into(), sync_tone(&self.sync)),
            "health" => Cell::Toned(self.health.as_str().into(), health_tone(&self.health)),
            "operation" if self.phase == Phase::Absent => Cell::Empty,
            "operation" => Cell::Marked(self.phase.as_str().into(), phase_state(&self.phase)),
            "project" => Cell::Text(self.project.as_str().into()),
            "revision" => Cell::Text(self.revision.as_str().into()),
            "set" => Cell::Text(self.set.as_str().into()),
            "cluster" => Cell::Text(self.cluster.as_str().into()),
            "destination" => Cell::Text(self.destination.as_str().into()),
            "repo" => Cell::Text(self.repo.as_str().into()),
            "image" => Cell::Text(self.images.as_str().into()),
            "auto" => Cell::Text(if self.auto_sync { "on" } else { "off" }.into()),
            "synced" => self.finished_at.map_or(Cell::Empty, Cell::Time),
            _ => Cell::Empty,
        }
    }
}

pub fn sync_tone(sync: &SyncState) -> Tone {
    match sync {
        SyncState::Synced => Tone::Good,
        SyncState::OutOfSync => Tone::Warning,
        _ => Tone::Unknown,
    }
}

pub fn health_tone(health: &Health) -> Tone {
    match health {
        Health::Healthy => Tone::Good,
        Health::Progressing => Tone::Busy,
        Health::Suspended | Health::Missing => Tone::Warning,
        Health::Degraded => Tone::Bad,
        _ => Tone::Unknown,
    }
}

pub fn phase_state(phase: &Phase) -> State {
    match phase {
        Phase::Succeeded => State::Ok,
        Phase::Running | Phase::Terminating => State::Progressing,
        Phase::Failed | Phase::Error => State::Failed,
        _ => State::Unknown,
    }
}
