//! What the list keeps of an Application.

use std::{mem::take, num::NonZeroU32};

use compact_str::CompactStringExt;

use super::lean::Lean;
use crate::{
    api::{
        Object,
        argo::{
            DEFAULT_PROJECT, Health, PARKED_BY_WINDOW, Phase, REFRESH_ANNOTATION, Revisions, SyncState, set::set_of,
            skips_reconcile,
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
    /// Whether it is out of sync though its last two syncs both deployed what is wanted now. Known only in a set.
    pub synced_in_vain: bool,
    /// Whether a sync window holds its running operation.
    pub is_parked: bool,
    /// Equal for apps that follow the same branches, so that different revisions mean that one is behind.
    pub tracked_refs: u64,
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

impl AppFacts {
    pub fn read(object: &Object) -> Read<Self> {
        let Lean { spec, operation, mut status } = object.parse_as()?;

        let compared =
            Revisions { revision: take(&mut status.sync.revision), revisions: take(&mut status.sync.revisions) };
        let (operation_state, set) = (&status.operation_state, set_of(&object.meta));
        let ran_revision = !compared.all().is_empty() && compared.all() == operation_state.sync_result.all();
        let is_out_of_sync = status.sync.status == SyncState::OutOfSync;
        Ok(Self {
            only_prunes: is_out_of_sync.then(|| status.only_prunes()).flatten(),
            synced_in_vain: is_out_of_sync && ran_revision && set.is_some() && status.deployed_twice(&compared),
            is_parked: operation.is_some() && operation_state.message.contains(PARKED_BY_WINDOW),
            tracked_refs: spec.tracked_refs(),
            ran_revision,
            sync: status.sync.status,
            health: status.health.status,
            health_since: status.health.last_transition_time,
            phase: operation_state.phase.clone(),
            started_at: operation_state.started_at,
            finished_at: operation_state.finished_at,
            has_operation: operation.is_some(),
            has_conditions: !status.conditions.is_empty(),
            is_refreshing: object.meta.annotation(REFRESH_ANNOTATION).is_some(),
            is_deleting: object.meta.deletion_timestamp.is_some(),
            auto_sync: spec.sync_policy.auto_sync().is_some(),
            is_skipped: skips_reconcile(&object.meta),
            hydration_failed: status.source_hydrator.failure().is_some(),
            reconciled_at: status.reconciled_at,
            revision: compared.all().join_compact(","),

            controller_namespace: status.controller_namespace,
            set: set.cloned().unwrap_or_default(),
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
