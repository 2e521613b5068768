//! Why an operation waits, or why it failed.

use super::{AppFacts, Case, conditions, controller, drift, health, hook, message, refusal, retry};
use crate::{
    api::{
        argo::{Applied, OperationState, Phase, SyncState},
        condition,
    },
    model::{Action, Finding, Severity, State},
    systems::argo::{
        app::hooks::{Attempt, Course, Scope, Step, attempts},
        write::windows,
    },
    text,
};

/// A wave can hold hundreds of resources that fail alike.
const MOST_TOLD: usize = 5;

pub fn under_way(case: &Case, facts: &AppFacts) -> Vec<Finding> {
    let Some(state) = case.app.running() else {
        return vec![controller::queued(case, facts)];
    };
    if state.is_parked_by_window() {
        return vec![parked(case, state)];
    }
    if state.phase == Phase::Terminating {
        return vec![
            Finding::new("terminating", State::Progressing, "the sync is being terminated")
                .next("Wait for the controller to end it."),
        ];
    }
    if state.awaits_prune_approval() {
        return vec![awaits_approval(case, state)];
    }
    let attempts = sync_attempts(case);
    if state.awaits_retry() {
        let backoff = retry::backoff(case, state);
        let causes = causes(case, state, &attempts).into_iter();
        let mut findings: Vec<_> = causes.map(|cause| to_be_retried(cause, retry::state_of(state))).collect();
        if let Some(first) = findings.first_mut() {
            first.summary = format!("{}; {}", first.summary, backoff.summary);
        }
        findings.push(backoff);
        return findings;
    }
    in_attempt(case, state, &attempts)
}

fn sync_attempts(case: &Case) -> Vec<Attempt> {
    let mut attempts = attempts(case, Scope::LatestOperation);
    attempts.retain(|attempt| attempt.course != Course::Deletion);
    attempts
}

/// What the present attempt has failed at or waits for; until it has anything to say, what the one before failed at.
fn in_attempt(case: &Case, state: &OperationState, attempts: &[Attempt]) -> Vec<Finding> {
    let Some(attempt) = attempts.last() else { return Vec::new() };
    let failed = attempt.failures().take(MOST_TOLD).map(|step| failure(case, step, attempts));
    // Even with no retry left, the operation is still on its way: its SyncFail hooks may be running.
    let mut findings: Vec<_> = failed.map(|cause| to_be_retried(cause, retry::state_of(state))).collect();
    findings.extend(awaited(case, state, attempt, attempts));
    if findings.is_empty() {
        let doing = match state.message.as_str() {
            _ if state.is_starting_retry() => format!("starting retry {}", state.retry_count),
            "" => "syncing".to_owned(),
            said => message::cause(said),
        };
        findings.push(Finding::new("syncing", State::Progressing, doing).next("Wait.").link(case.tab("Hooks")));
    }
    if let [.., before, _] = attempts
        && attempt.failures().next().is_none()
    {
        findings.extend(before.failures().take(1).map(|step| {
            let cause = to_be_retried(failure(case, step, attempts), retry::state_of(state));
            Finding { summary: format!("in {}, {}", before.name(), cause.summary), ..cause }
        }));
    }
    findings
}

fn awaited(case: &Case, state: &OperationState, attempt: &Attempt, attempts: &[Attempt]) -> Vec<Finding> {
    let is_named = |step: &Step| state.message.contains(&format!("{}/{}", step.id.kind, step.id.name));
    let mut running: Vec<&Step> = attempt.running().collect();
    running.sort_by_key(|step| !is_named(step));
    let waits_for = |step: &&Step| match step.applied {
        _ if step.is_hook => Some(hook::running(case, step, attempts)),
        Applied::Pruned => super::deletion::held(case, &step.id, "the sync"),
        _ => health::awaited(case, step, is_named(step)),
    };
    let mut findings: Vec<_> = running.iter().filter_map(waits_for).collect();
    findings.extend(awaited_deletion(case, state));
    findings.sort_by_key(|finding| finding.state);
    findings.truncate(MOST_TOLD);
    findings
}

/// An old hook that must go before the new one is created has no entry yet.
fn awaited_deletion(case: &Case, state: &OperationState) -> Option<Finding> {
    let named = state.message.strip_prefix("waiting for deletion of hook ")?.split(' ').next()?;
    let listed = case.app.status.resources.iter().find(|each| named == format!("{}/{}", each.id.group, each.id))?;
    super::deletion::held(case, &listed.id, "the sync")
}

fn to_be_retried(cause: Finding, state: State) -> Finding {
    Finding { state, severity: Severity::Warning, ..cause }
}

fn parked(case: &Case, state: &OperationState) -> Finding {
    let what = if state.phase == Phase::Terminating {
        "the terminate waits for a closed sync window"
    } else {
        "the sync is parked by a closed sync window"
    };
    let window = match windows::blocking(&case.app, !state.operation.initiated_by.automated, &case.world) {
        Ok(Some(closed)) => closed.to_string(),
        Ok(None) => "No window blocks it now; it goes on at the next refresh.".to_owned(),
        Err(unread) => format!("Could not read the windows: {unread}"),
    };
    Finding::new("parked-by-window", State::Attention, what)
        .severity(Severity::Info)
        .evidence(window)
        .next("It goes on at the first refresh after the window opens. Until then even a terminate waits.")
        .link(case.act("Refresh", Action::REFRESH))
}

fn awaits_approval(case: &Case, state: &OperationState) -> Finding {
    let gated =
        case.app.status.resources.iter().filter(|each| each.awaits_pruning() && each.requires_deletion_confirmation);
    let names = match text::some_of(gated.map(|each| &each.id), 3) {
        none if none.is_empty() => {
            state.message.rsplit("confirmation of ").next().unwrap_or_default().trim_start_matches('/').to_owned()
        }
        names => names,
    };
    Finding::new("awaits-prune-approval", State::Attention, format!("waits for approval to prune {names}"))
        .severity(Severity::Info)
        .evidence("Prune=confirm holds the whole wave: nothing in it has been applied.")
        .next("Approve the prune, or terminate the sync.")
        .link(case.act("Approve", Action::Approve))
}

/// The causes of the last operation's failure, less those that `known` already tells.
pub fn last_failure(case: &Case, facts: &AppFacts, known: &[Finding]) -> Vec<Finding> {
    let Some(state) = case.app.status.operation_state.as_ref().filter(|state| state.phase.is_failure()) else {
        return Vec::new();
    };
    let mut findings = causes(case, state, &sync_attempts(case));
    findings.retain(|finding| known.iter().all(|told| told.summary != finding.summary));
    let has_given_up =
        condition(&case.app.status.conditions, "SyncError").is_some() || drift::has_run(&case.app, facts);
    let is_superseded = facts.auto_sync && facts.sync == SyncState::OutOfSync && !has_given_up;
    let compared = case.app.status.sync.revisions.short();
    for finding in &mut findings {
        if state.operation.sync.dry_run {
            (finding.state, finding.severity) = (State::Attention, Severity::Warning);
            finding.summary.insert_str(0, "dry run: ");
        } else if is_superseded {
            (finding.state, finding.severity) = (State::Progressing, Severity::Warning);
            finding.next = format!("Wait: auto-sync has yet to try {compared}.");
        }
    }
    findings
}

fn causes(case: &Case, state: &OperationState, attempts: &[Attempt]) -> Vec<Finding> {
    let Some(attempt) = attempts.last() else { return Vec::new() };
    if state.message.starts_with("Operation terminat") {
        return vec![terminated(case, state, attempt, attempts)];
    }
    let mut findings: Vec<_> = attempt.failures().take(MOST_TOLD).map(|step| failure(case, step, attempts)).collect();
    let untold = attempt.failures().skip(MOST_TOLD).map(Step::subject);
    match findings.first_mut() {
        Some(first) => first.evidence.extend(
            Some(text::some_of(untold, 10)).filter(|more| !more.is_empty()).map(|more| format!("Also failed: {more}")),
        ),
        None => findings.push(without_entries(case, state)),
    }
    findings
}

fn failure(case: &Case, step: &Step, attempts: &[Attempt]) -> Finding {
    match step.applied {
        _ if step.is_hook => hook::failed(case, step, attempts),
        Applied::SyncFailed => refusal::finding(case, step),
        _ => health::failed_wave(case, step),
    }
}

fn terminated(case: &Case, state: &OperationState, attempt: &Attempt, attempts: &[Attempt]) -> Finding {
    let cut_short = attempt.steps.iter().find(|step| step.was_terminated());
    let during = cut_short.map(|step| format!(" during {}", step.subject())).unwrap_or_default();
    let how = if state.message.contains("timeout") { " by the controller's timeout" } else { "" };
    let finding = Finding::new("terminated", State::Attention, format!("the sync was terminated{how}{during}"))
        .evidence(message::quoted("Operation", &state.message))
        .evidence("What had been applied stays; no SyncFail hook ran and no retry follows.")
        .next("Sync again when it is safe to.")
        .link(case.sync_again());
    match cut_short.or(attempt.failures().find(|step| step.is_hook)) {
        Some(step) => hook::with_log(finding, case, step, attempts),
        None => finding,
    }
}

/// A failure before any task ran.
fn without_entries(case: &Case, state: &OperationState) -> Finding {
    let said = &state.message;
    if let Some((kind @ ("ComparisonError" | "InvalidSpecError"), rest)) = said.split_once(": ") {
        let rest = rest.rsplit_once(" (retried ").map_or(rest, |(rest, _)| rest);
        return conditions::error(case, kind, rest);
    }
    let (code, next) = if said.starts_with("Shared resource found") {
        ("shared-resource", "Remove the resource from one of the apps: FailOnSharedResource refuses to take it over.")
    } else {
        ("sync-failed", "Mend what the message names, then sync.")
    };
    let cause =
        Some(message::cause(said)).filter(|cause| !cause.is_empty()).unwrap_or_else(|| "no reason given".to_owned());
    Finding::new(code, State::Failed, format!("the sync failed: {cause}"))
        .evidence(message::quoted("Operation", said))
        .next(next)
        .link(case.sync_again())
}
