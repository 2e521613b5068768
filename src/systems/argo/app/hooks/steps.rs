//! Joins an attempt's result entries with the runs that they stand for.
//!
//! Retries reuse a hook's name, so a run belongs to the attempt during which it was created.

use std::collections::{HashMap, HashSet};

use chrono::TimeDelta;
use itertools::Itertools;

use super::{Journal, Policy, Run, RunPod};
use crate::{
    api::argo::{Applied, OperationState, Phase, ResourceId, ResourceStatus, SyncPhase, SyncState, TaskResult},
    model::{Read, Time, Unread},
    systems::argo::app::{Case, Depth},
};

/// How far the destination's clock may lag behind the controller's.
const SKEW: TimeDelta = TimeDelta::seconds(10);

/// A hook or another resource, in its place in an attempt.
#[derive(Debug, Default)]
pub struct Step {
    pub id: ResourceId,
    pub phase: SyncPhase,
    pub wave: Option<i64>,
    pub is_hook: bool,
    /// Absent for what did not run: not reached, skipped, or only tried in a dry run.
    pub result: Phase,
    pub applied: Applied,
    pub message: String,
    pub run: Option<Run>,
    pub origin: Origin,
    /// Why the live hook could not be read.
    pub unread: Option<Unread>,
}

/// Where a hook's result comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Own,
    /// The retry ran nothing, and took over an earlier attempt's result.
    EarlierAttempt,
    /// The hook was applied over an object from an earlier operation.
    EarlierOperation,
}

/// When an attempt ran.
pub struct Span {
    pub operation_start: Time,
    /// When the attempt before it ended, if that is known.
    pub after: Option<Time>,
    pub until: Option<Time>,
    /// Whether the app's `status.resources` describe the same moment.
    pub is_shown_by_app: bool,
}

impl Span {
    fn origin(&self, run: &Run) -> Option<Origin> {
        let (created, start) = (run.created(), self.operation_start);
        if self.until.is_some_and(|until| created > until) {
            None
        } else if created < start && (start - created > SKEW || run.ended().is_some_and(|ended| ended <= start)) {
            (!run.gone).then_some(Origin::EarlierOperation)
        } else if self.after.is_some_and(|after| created <= after) {
            Some(Origin::EarlierAttempt)
        } else {
            Some(Origin::Own)
        }
    }
}

pub fn of_sync(
    case: &Case,
    journal: &Journal,
    state: &OperationState,
    results: &[TaskResult],
    span: &Span,
) -> Vec<Step> {
    let listed: HashMap<&ResourceId, &ResourceStatus> =
        case.app.status.resources.iter().map(|each| (&each.id, each)).collect();
    let mut taken = HashSet::new();
    let mut steps = Vec::new();
    // A hook with several phases runs once in each, so the last entry gets the last run.
    for result in results.iter().rev() {
        let mut step = Step::recorded(result, state);
        if !step.is_hook {
            let unscoped = ResourceId { namespace: "".into(), ..result.id.clone() };
            let in_git = listed.get(&result.id).or(listed.get(&unscoped)).filter(|listed| !listed.requires_pruning);
            step.wave = in_git.map(|listed| listed.sync_wave);
        } else if !state.operation.sync.dry_run {
            let (runs, unread) = runs_of(case, journal, &result.id);
            let free = runs.into_iter().rev().filter(|run| !taken.contains(run.uid()));
            let found = free.filter_map(|run| Some((span.origin(&run)?, run))).next();
            taken.extend(found.iter().map(|(_, run)| run.uid().clone()));
            step.unread = unread;
            step.wave = listed.get(&result.id).map(|listed| listed.sync_wave).filter(|&wave| wave != 0);
            step.stand_for(found);
        }
        steps.push(step);
    }
    steps.reverse();
    if span.is_shown_by_app {
        steps.extend(not_yet_named(case, journal, state, span, &steps));
        steps.extend(never_applied(case, state, &steps));
    }
    in_order(steps)
}

/// The app names a hook up to two seconds after creating it.
fn not_yet_named(case: &Case, journal: &Journal, state: &OperationState, span: &Span, named: &[Step]) -> Vec<Step> {
    let is_new = |run: &Run| run.created() >= span.operation_start && span.origin(run) == Some(Origin::Own);
    let unnamed = journal.runs.iter().filter(|run| !state.phase.is_final() && is_new(run)).map(|run| run.id());
    let unnamed = unnamed.unique().filter(|id| named.iter().all(|step| step.id != *id));
    let step = |run: Run| Some(Step::seen(run.spec().phases().into_iter().find(|phase| !phase.is_deletion())?, run));
    unnamed.filter_map(|id| step(runs_of(case, journal, &id).0.pop()?)).collect()
}

/// `Skip` hooks, which the app lists without a status, and what the attempt has not reached.
fn never_applied(case: &Case, state: &OperationState, recorded: &[Step]) -> Vec<Step> {
    let recorded: HashSet<_> = recorded.iter().map(|step| (&step.id.kind, &step.id.name)).collect();
    let stopped_short = state.phase != Phase::Succeeded && state.operation.sync.resources.is_empty();
    let others = case
        .app
        .status
        .resources
        .iter()
        .filter(|each| !each.hook && !recorded.contains(&(&each.id.kind, &each.id.name)));
    let step = |listed: &ResourceStatus| {
        let (phase, message) = match listed.status {
            _ if listed.requires_pruning => return None,
            SyncState::Absent => (SyncPhase::Skip, "never applied"),
            _ if stopped_short => (SyncPhase::Sync, "not reached"),
            _ => return None,
        };
        let is_hook = phase == SyncPhase::Skip;
        Some(Step {
            id: listed.id.clone(),
            phase,
            is_hook,
            wave: Some(listed.sync_wave),
            message: message.into(),
            ..Step::default()
        })
    };
    others.filter_map(step).collect()
}

/// Delete hooks never appear in the operation's state, only among the resources while they live.
pub fn of_deletion(case: &Case, journal: &Journal, since: Time) -> Vec<Step> {
    let listed = case.app.status.resources.iter().filter(|each| each.hook).map(|each| each.id.clone());
    let ids = journal.runs.iter().map(|run| run.id()).chain(listed).unique();
    let runs = ids.flat_map(|id| runs_of(case, journal, &id).0).filter(|run| since - run.created() <= SKEW);
    let step = |run: Run| Some(Step::seen(run.spec().phases().into_iter().find(SyncPhase::is_deletion)?, run));
    runs.sorted_by_key(Run::created).filter_map(step).collect()
}

/// Every known run of one hook, oldest first, and why the live one could not be read.
fn runs_of(case: &Case, journal: &Journal, id: &ResourceId) -> (Vec<Run>, Option<Unread>) {
    let mut runs: Vec<Run> = journal.runs.iter().filter(|run| run.id() == *id).map(|run| Run::clone(run)).collect();
    let read =
        if id.runs_pods() || case.depth == Depth::Full { add_live(case, id, &mut runs) } else { Err(Unread::NotAsked) };
    runs.sort_by_key(Run::created);
    (runs, read.err())
}

fn add_live(case: &Case, id: &ResourceId, runs: &mut Vec<Run>) -> Read<()> {
    let live = case.find(id)?;
    let is_live = |run: &Run| live.as_ref().is_some_and(|live| live.meta.uid == *run.uid());
    for run in runs.iter_mut().filter(|run| !is_live(run)) {
        run.gone = true;
        run.pods.iter_mut().for_each(|pod| pod.gone = true);
    }
    let kept = runs.iter().position(is_live).map(|at| runs.remove(at));
    let Some(hook) = live else { return Ok(()) };
    let pods = case.pods_of(&hook);
    let mut run = Run { hook: hook.clone(), gone: false, ..kept.unwrap_or_else(|| Run::new(hook)) };
    if let Ok(pods) = &pods {
        run.pods.iter_mut().for_each(|pod| pod.gone = true);
        pods.iter().for_each(|pod| run.put_pod(RunPod { pod: pod.clone(), gone: false }));
    }
    runs.push(run);
    pods.map(drop)
}

/// By phase and wave. A step whose wave is unknown stays behind the one recorded before it.
fn in_order(steps: Vec<Step>) -> Vec<Step> {
    let mut last = (0, i64::MIN);
    let placed = steps.into_iter().map(|step| {
        let rank = step.phase.rank();
        last = (rank, step.wave.unwrap_or(if last.0 == rank { last.1 } else { i64::MIN }));
        (last, step)
    });
    placed.sorted_by_key(|(place, _)| *place).map(|(_, step)| step).collect()
}

impl Step {
    fn recorded(entry: &TaskResult, state: &OperationState) -> Self {
        // Up to 3.3 a hook that a terminate deleted reads as a success.
        let cut_short = entry.is_hook() && entry.message == "Deleted" && state.phase != Phase::Succeeded;
        let result = match &entry.hook_phase {
            phase if phase.is_failure() => phase.clone(),
            _ if cut_short || entry.status == Applied::SyncFailed => Phase::Failed,
            _ if state.operation.sync.dry_run => Phase::Absent,
            // The wave in which an attempt ends is not awaited.
            Phase::Running if !entry.is_hook() && state.finished_at.is_some() => Phase::Succeeded,
            phase => phase.clone(),
        };
        Self {
            id: entry.id.clone(),
            phase: entry.sync_phase.clone(),
            is_hook: entry.is_hook(),
            result,
            applied: entry.status.clone(),
            message: entry.message.clone(),
            ..Self::default()
        }
    }

    fn seen(phase: SyncPhase, run: Run) -> Self {
        let mut step = Self { id: run.id(), phase, is_hook: true, result: Phase::Running, ..Self::default() };
        step.stand_for(Some((Origin::Own, run)));
        step
    }

    fn stand_for(&mut self, found: Option<(Origin, Run)>) {
        let Some((origin, run)) = found else { return };
        // A hook that is deleted before it is created again cannot be a leftover: this one is on its way out.
        if origin == Origin::EarlierOperation && run.spec().has(Policy::BeforeHookCreation) {
            return;
        }
        // The entry lags behind the hook, and a closed sync window freezes it.
        if self.result == Phase::Running {
            self.result = run.phase();
        }
        self.wave = Some(run.spec().wave());
        self.origin = origin;
        self.run = Some(run);
    }

    /// Its run, if this attempt started it.
    pub fn own_run(&self) -> Option<&Run> {
        self.run.as_ref().filter(|_| self.origin == Origin::Own)
    }

    /// Whether a terminate ended it.
    pub fn was_terminated(&self) -> bool {
        self.is_hook && self.result.is_failure() && matches!(self.message.as_str(), "Deleted" | "Terminated")
    }

    /// "PreSync hook db-migrate", or "Deployment/web".
    pub fn subject(&self) -> String {
        if self.is_hook { format!("{} hook {}", self.phase, self.id.name) } else { self.id.to_string() }
    }
}
