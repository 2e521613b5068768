//! Why a hook failed, or why it does not end.

use chrono::TimeDelta;

use super::{Case, Depth, message, pods, refusal};
use crate::{
    api::{
        Live,
        argo::{Applied, HOOK_FINALIZER, Health},
        core::Event,
    },
    model::{Action, Finding, Severity, State},
    systems::{
        argo::app::hooks::{Attempt, Origin, Policy, Run, Step, log_of},
        shared::{events_of, pods::Ailment},
    },
    text,
};

/// The Application can name a hook a moment before the destination's watch shows it.
const APPEARANCE_GRACE: TimeDelta = TimeDelta::seconds(10);
const MOST_EVENTS: usize = 8;

pub fn failed(case: &Case, step: &Step, attempts: &[Attempt]) -> Finding {
    let finding = match &step.run {
        Some(run) if step.origin == Origin::EarlierOperation => leftover(case, step, run),
        _ if step.applied == Applied::SyncFailed => return refusal::finding(case, step),
        Some(run) => failed_run(case, step, run, attempts),
        None => {
            let fate = if step.unread.is_none() && step.id.runs_pods() { ", and its log is gone" } else { "" };
            let told =
                Some(message::cause(&step.message)).filter(|said| !said.is_empty() && !said.contains("backoff limit"));
            let summary =
                format!("{} failed{}", step.subject(), told.map_or(fate.to_owned(), |said| format!(": {said}")));
            Finding::new("hook-failed", State::Failed, summary)
                .evidence(message::quoted("Result", &step.message))
                .next("Sync again while syncdeck runs, and it will keep the log.")
                .link(case.sync_again())
        }
    };
    with_log(finding, case, step, attempts)
}

fn leftover(case: &Case, step: &Step, run: &Run) -> Finding {
    let kind = &step.id.kind;
    Finding::new(
        "leftover-hook",
        State::Failed,
        format!("{} did not run: a {kind} left over from an earlier sync is in its way", step.subject()),
    )
    .evidence(format!("{} was created at {}, before this sync began.", step.id, text::timestamp(run.created())))
    .evidence(format!("Its delete policy lacks BeforeHookCreation, so the new hook was applied over the old {kind}."))
    .evidence(message::quoted("Result", &step.message))
    .next(format!(
        "Delete the {kind}, then sync. Add BeforeHookCreation to its delete policy so that this does not recur."
    ))
    .link(case.act(format!("Delete {}", step.id), Action::DeleteResource(run.hook.key.clone())))
}

fn failed_run(case: &Case, step: &Step, run: &Run, attempts: &[Attempt]) -> Finding {
    let subject = step.subject();
    let finding = match (run.missed_deadline(), run.trouble()) {
        (Some(seconds), _) => Finding::new(
            "hook-deadline-exceeded",
            State::Failed,
            format!("{subject} exceeded its deadline of {seconds}s"),
        )
        .next("Find out why it is slow, or raise activeDeadlineSeconds, then sync."),
        (None, Some(trouble)) => {
            let (code, next) = advice(&trouble.ailment);
            let finding = Finding::new(code, State::Failed, format!("{subject} {}", trouble.ailment)).next(next);
            run.main_pod().into_iter().fold(finding, |finding, pod| finding.evidence(pods::pod_evidence(pod, &trouble)))
        }
        (None, None) => {
            Finding::new("hook-failed", State::Failed, format!("{subject} failed: {}", message::cause(&step.message)))
                .next("Mend the cause, then sync.")
        }
    };
    let is_retried = attempts.last().is_some_and(|attempt| attempt.number > 1);
    let is_never_deleted = !run.spec().has(Policy::BeforeHookCreation) && !run.spec().has(Policy::HookFailed);
    let takes_over = step.origin == Origin::EarlierAttempt || is_retried && is_never_deleted;
    let removed = run.remover(&step.result).filter(|_| run.gone).map(|remover| {
        format!("{} was deleted by {remover}{}.", step.id, if run.has_kept_log() { "; its log is kept" } else { "" })
    });
    let has_new_revision = case.app.status.operation_state.as_ref().is_some_and(|state| {
        state.sync_result.revisions.all() != case.app.status.sync.revisions.all() && !step.phase.is_deletion()
    });
    finding
        .evidence(if run.pods.len() > 1 { format!("It ran {} pods.", run.pods.len()) } else { String::new() })
        .evidence(if takes_over { "The last retry did not run it: it took over this result." } else { "" })
        .evidence(removed.unwrap_or_default())
        .link(if has_new_revision { case.sync_again() } else { case.tab("Hooks") })
}

fn advice(ailment: &Ailment) -> (&'static str, &'static str) {
    match ailment {
        Ailment::Exited { .. } | Ailment::CrashLoop { .. } | Ailment::NotReady => {
            ("hook-exited", "Read its log, mend the cause, then sync.")
        }
        Ailment::OutOfMemory => ("hook-oom-killed", "Raise its memory limit or make it use less, then sync."),
        Ailment::CannotPull { .. } => {
            ("hook-cannot-pull", "Correct the image or its pull secret. If the fix is in Git, terminate and sync.")
        }
        Ailment::Unschedulable => (
            "hook-unschedulable",
            "Give it a node, or correct its requests and selectors in Git, then terminate and sync.",
        ),
        Ailment::CannotStart { .. } => {
            ("hook-cannot-start", "Create what it refers to. If the fix is in Git, terminate and sync.")
        }
        Ailment::Stopped { .. } => ("hook-stopped", "Find out why its pod was stopped, then sync."),
    }
}

pub fn running(case: &Case, step: &Step, attempts: &[Attempt]) -> Finding {
    let subject = step.subject();
    let started = attempts.last().and_then(|attempt| attempt.started);
    let stuck = match &step.run {
        Some(run) if !run.gone => stuck(case, step, run),
        _ if step.unread.is_none() && case.world.is_past_grace(started, APPEARANCE_GRACE) => Some(
            Finding::new(
                "hook-missing",
                State::Attention,
                format!("the sync waits for {subject}, which no longer exists"),
            )
            .next("Terminate and sync again: the controller may wait for it for ever."),
        ),
        _ => None,
    };
    let finding = match stuck {
        Some(stuck) if stuck.link.is_some() => stuck,
        Some(stuck) if step.phase.is_deletion() => stuck.link(case.tab("Hooks")),
        Some(stuck) => stuck.link(case.sync_again()),
        None => Finding::new("hook-running", State::Progressing, format!("{subject} is running"))
            .next("Wait, or follow its log.")
            .link(case.tab("Hooks")),
    };
    with_log(finding, case, step, attempts)
}

fn stuck(case: &Case, step: &Step, run: &Run) -> Option<Finding> {
    let subject = step.subject();
    if run.hook.meta.deletion_timestamp.is_some() && run.hook.meta.finalizers.iter().any(|each| each == HOOK_FINALIZER)
    {
        let release =
            Action::RemoveFinalizer { from: Some(run.hook.key.clone()), finalizer: HOOK_FINALIZER.to_owned() };
        return Some(
            Finding::new(
                "hook-being-deleted",
                State::Attention,
                format!("{subject} was deleted while it ran, and its finalizer holds it"),
            )
            .evidence(format!("{HOOK_FINALIZER} keeps it until it ends, and the sync waits as long."))
            .next("Remove the finalizer, which fails the sync, or terminate the sync.")
            .link(case.act("Remove the finalizer", release)),
        );
    }
    if run.health() == Health::Suspended {
        return Some(
            Finding::new("hook-suspended", State::Attention, format!("{subject} is suspended"))
                .next("Resume it, or terminate the sync."),
        );
    }
    let Some(pod) = run.main_pod() else {
        let refused = pods::cannot_create_pods(case, &run.hook).filter(|_| step.unread.is_none())?;
        return Some(
            Finding::new(
                "hook-cannot-create-pods",
                State::Attention,
                format!("{subject} cannot create pods: {}", message::cause(&refused)),
            )
            .evidence(message::quoted("Event", &refused))
            .next("Mend what refuses its pods. If the fix is in Git, terminate and sync."),
        );
    };
    let trouble = pods::trouble(case, pod)?;
    let (code, next) = advice(&trouble.ailment);
    // A container that has failed is started again, or fails the hook: either way the sync moves on by itself.
    let has_run = matches!(trouble.ailment, Ailment::Exited { .. } | Ailment::OutOfMemory | Ailment::Stopped { .. });
    let state = if has_run { State::Progressing } else { pods::state_of(case, pod, &trouble) };
    let finding = Finding::new(code, state, format!("{subject} {}", trouble.ailment)).severity(Severity::Warning);
    Some(finding.evidence(pods::pod_evidence(pod, &trouble)).next(next).link(has_run.then(|| case.tab("Hooks"))))
}

/// Adds the hook's log and its last lines or, where there is none, the reason and the Events that remain.
pub fn with_log(mut finding: Finding, case: &Case, step: &Step, attempts: &[Attempt]) -> Finding {
    if case.depth == Depth::Row {
        return finding;
    }
    finding.evidence.extend(step.run.iter().flat_map(|run| run.spec().misspellings()));
    finding.log = log_of(step, attempts);
    if step.run.as_ref().is_none_or(|run| run.pods.is_empty()) {
        finding.evidence.extend(step.why_no_log());
        finding.evidence.extend(attempts.last().into_iter().flat_map(|attempt| remaining_events(case, step, attempt)));
    } else if let Some(log) =
        finding.log.as_ref().filter(|_| step.run.as_ref().is_some_and(|run| run.exit_code().is_some()))
    {
        finding.evidence.extend(pods::last_lines(case, log));
    }
    finding
}

/// Events outlive their object; those of an earlier operation share its name.
pub fn remaining_events(case: &Case, step: &Step, attempt: &Attempt) -> Vec<String> {
    let mut events = match &step.run {
        Some(run) if run.gone && !run.events.is_empty() => run.events.iter().rev().cloned().collect(),
        _ => match case.refer(&step.id).and_then(|hook| events_of(&hook, &case.world)) {
            Ok(events) => events,
            Err(_) if step.unread.is_some() => Vec::new(),
            Err(unread) => return vec![format!("Could not read its Events: {unread}")],
        },
    };
    events.retain(|event| event.last_seen() >= attempt.started && event.reason != "FailedCreate");
    let line = |event: &Live<Event>| {
        let at = event.last_seen().map(|time| time.format(" at %H:%M:%S").to_string()).unwrap_or_default();
        message::quoted(&format!("Event {}{at}", event.reason), &event.message)
    };
    events.iter().take(MOST_EVENTS).rev().map(line).collect()
}
