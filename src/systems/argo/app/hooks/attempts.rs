//! The attempts of an app's operations: those that were kept, the one that the app shows, and its deletion.

use std::sync::Arc;

use super::{
    EndedAttempt, Journal, Step,
    steps::{self, Span},
};
use crate::{
    api::argo::{Initiator, OperationState, Phase, short_revisions},
    model::{Str, Time},
    systems::argo::app::Case,
};

#[derive(Debug)]
pub struct Attempt {
    pub course: Course,
    /// From 1.
    pub number: u32,
    /// How many there can be; `None` for no limit.
    pub of: Option<u32>,
    pub phase: Phase,
    pub message: String,
    pub revisions: Vec<Str>,
    pub initiator: Initiator,
    /// When its operation began.
    pub started: Option<Time>,
    pub ended: Option<Time>,
    /// In order of execution.
    pub steps: Vec<Step>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Course {
    Sync,
    DryRun,
    Deletion,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    LatestOperation,
    /// Earlier operations too, as far as they were kept.
    AllKept,
}

/// Oldest first. Delete hooks form one more.
pub fn attempts(case: &Case, scope: Scope) -> Vec<Attempt> {
    let journal: Arc<Journal> = case.world.kept(case.app.key()).unwrap_or_default();
    let current = case.app.status.operation_state.as_ref();
    let is_current = |state: &OperationState| current.is_some_and(|current| current.started_at == state.started_at);
    let kept = journal.attempts.iter().filter(|kept| scope == Scope::AllKept || is_current(&kept.state));
    let mut known: Vec<Known> =
        kept.map(|kept| Known { number: kept.number, state: &kept.state, stage: Stage::Ended }).collect();
    if let Some(state) = current {
        add_current(&mut known, state);
    }
    let mut attempts: Vec<Attempt> = Vec::new();
    for (at, each) in known.iter().enumerate() {
        let before = known[..at].last().filter(|before| before.state.started_at == each.state.started_at);
        let span = Span {
            operation_start: each.state.started_at.unwrap_or_default(),
            // A gap in the numbers hides where this attempt began.
            after: before.filter(|before| before.number + 1 == each.number).and_then(|before| before.state.finished_at),
            until: each.state.finished_at.filter(|_| at + 1 < known.len()).or(case.app.meta().deletion_timestamp),
            is_shown_by_app: at + 1 == known.len() && is_current(each.state),
        };
        attempts.push(each.join(case, &journal, &span));
    }
    attempts.extend(deletion(case, &journal));
    attempts
}

struct Known<'a> {
    number: u32,
    state: &'a OperationState,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// A retry whose entries are still the last attempt's.
    Starting,
    UnderWay,
    Ended,
}

fn add_current<'a>(known: &mut Vec<Known<'a>>, state: &'a OperationState) {
    let has = |number| known.iter().any(|each| (each.state.started_at, each.number) == (state.started_at, number));
    let next = state.retry_count.saturating_add(1);
    let (number, stage) = match EndedAttempt::of(state) {
        Some(ended) => (ended.number, Stage::Ended),
        None if !state.is_starting_retry() => (next, Stage::UnderWay),
        None if has(state.retry_count) => (next, Stage::Starting),
        None => (state.retry_count, Stage::Ended),
    };
    known.retain(|each| {
        each.state.started_at < state.started_at || each.state.started_at == state.started_at && each.number < number
    });
    known.push(Known { number, state, stage });
}

impl Known<'_> {
    fn join(&self, case: &Case, journal: &Journal, span: &Span) -> Attempt {
        let Self { number, state, stage } = *self;
        let results = if stage == Stage::Starting { &[][..] } else { &state.sync_result.resources };
        let (ran, asked) = (state.sync_result.revisions.all(), state.operation.sync.revisions.all());
        Attempt {
            course: if state.operation.sync.dry_run { Course::DryRun } else { Course::Sync },
            number,
            of: u32::try_from(state.operation.retry.limit.unwrap_or(0))
                .ok()
                .map(|limit| limit.saturating_add(1).max(number)),
            phase: if stage == Stage::Ended && !state.phase.is_final() { Phase::Failed } else { state.phase.clone() },
            message: state.message.clone(),
            revisions: if ran.is_empty() { asked } else { ran }.to_vec(),
            initiator: state.operation.initiated_by.clone(),
            started: state.started_at,
            ended: state.finished_at,
            steps: steps::of_sync(case, journal, state, results, span),
        }
    }
}

fn deletion(case: &Case, journal: &Journal) -> Option<Attempt> {
    let since = case.app.meta().deletion_timestamp?;
    let steps = steps::of_deletion(case, journal, since);
    (!steps.is_empty()).then(|| Attempt {
        course: Course::Deletion,
        number: 1,
        of: Some(1),
        phase: Phase::Running,
        message: String::new(),
        revisions: case.app.status.sync.revisions.all().to_vec(),
        initiator: Initiator::default(),
        started: Some(since),
        ended: None,
        steps,
    })
}

impl Attempt {
    /// "attempt 2 of 3".
    pub fn name(&self) -> String {
        match (self.course, self.of) {
            (Course::Deletion, _) => "deletion".to_owned(),
            (Course::DryRun, _) => "dry run".to_owned(),
            (Course::Sync, Some(1)) => "sync".to_owned(),
            (Course::Sync, Some(of)) => format!("attempt {} of {of}", self.number),
            (Course::Sync, None) => format!("attempt {}", self.number),
        }
    }

    /// Shortened, and joined by commas.
    pub fn revision(&self) -> String {
        short_revisions(&self.revisions)
    }

    /// The steps that failed, the cause first: a SyncFail hook only follows from another failure.
    pub fn failures(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(|step| step.result.is_failure())
    }

    pub fn running(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().filter(|step| step.result == Phase::Running)
    }
}
