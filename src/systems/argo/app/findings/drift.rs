//! An app that differs from Git, and whether anything will mend that.

use std::collections::HashSet;

use super::{AppFacts, Case, Depth};
use crate::{
    api::{
        Object,
        argo::{Application, Phase, ResourceStatus, SyncState},
    },
    model::{Action, Finding, Link, Ref, Severity, State},
    systems::argo::{set, write::windows},
    text,
    world::World,
};

/// An app that its set's rollout has not come to yet.
pub fn awaits_turn(facts: &AppFacts, app: &Object, world: &World) -> Option<Finding> {
    let may_be_waiting = facts.sync == SyncState::OutOfSync && !facts.auto_sync && !facts.set.is_empty();
    may_be_waiting.then(|| set::awaits_turn(app, world))?
}

pub fn awaits_person(facts: &AppFacts, app: &Ref) -> Finding {
    if let Some(count) = facts.only_prunes {
        return awaits_prune(format!("{} to prune", text::plural(count.get() as usize, "resource")), app);
    }
    Finding::new("out-of-sync", State::Attention, "out of sync, and auto-sync is off")
        .severity(Severity::Info)
        .next("Read the diff, then sync.")
        .link(Link::act("Sync", app.clone(), Action::sync()))
}

fn awaits_prune(summary: String, app: &Ref) -> Finding {
    Finding::new("awaits-prune", State::Attention, summary)
        .severity(Severity::Info)
        .next("Prune, or put them back in Git.")
        .link(Link::act("Prune", app.clone(), Action::PRUNE))
}

pub fn finding(case: &Case, facts: &AppFacts) -> Option<Finding> {
    if facts.sync != SyncState::OutOfSync {
        return None;
    }
    let differing = || case.app.status.resources.iter().filter(|each| each.status == SyncState::OutOfSync);
    let finding = match case.app.spec.sync_policy.auto_sync() {
        _ if facts.only_prunes.is_some() && are_protected(&case.app, differing()) => {
            protected(case, names(differing()))
        }
        None => awaits_person(facts, case.app.key()),
        Some(automated) if facts.only_prunes.is_some() && (!automated.prune || has_run(&case.app, facts)) => {
            awaits_prune(format!("auto-sync does not prune {}", names(differing())), case.app.key())
        }
        Some(automated) if has_run(&case.app, facts) && !automated.self_heal => {
            Finding::new("drifted", State::Attention, format!("{} drifted, and self-heal is off", names(differing())))
                .next("Read the diff, then sync to undo the change, or commit it.")
                .link(case.sync_again())
        }
        Some(_) if has_run(&case.app, facts) && facts.phase != Phase::Succeeded => return None,
        Some(_) => awaits_auto_sync(case),
    };
    let listed = (case.depth == Depth::Full && differing().next().is_some())
        .then(|| format!("Out of sync: {}", text::some_of(differing().map(|each| &each.id), 10)));
    Some(finding.evidence(listed.unwrap_or_default()))
}

/// Whether the last operation set out to prune each of these, and found it protected.
fn are_protected<'a>(app: &Application, mut resources: impl Iterator<Item = &'a ResourceStatus>) -> bool {
    let results = app.status.operation_state.iter().flat_map(|state| &state.sync_result.resources);
    let spared = results.filter(|result| result.was_protected()).map(|result| (&result.id.kind, &result.id.name));
    let spared: HashSet<_> = spared.collect();
    resources.all(|each| spared.contains(&(&each.id.kind, &each.id.name)))
}

fn protected(case: &Case, names: String) -> Finding {
    Finding::new("awaits-prune", State::Attention, format!("Prune=false keeps {names}, no longer in Git"))
.severity(Severity::Info)
.next("Delete by hand, put back in Git, or set the compare option IgnoreExtraneous to have the app count as Synced.")
.link(case.tab("Resources"))
}

/// Whether auto-sync counts the present revisions and sources as tried.
pub fn has_run(app: &Application, facts: &AppFacts) -> bool {
    let Some(result) = app.status.operation_state.as_ref().map(|state| &state.sync_result) else { return false };
    // The controller wrote both, so unlike the spec they cannot differ in spelling alone.
    let compared = &app.status.sync.compared_to;
    let is_same_source =
        if app.spec.is_multi_source() { result.sources == compared.sources } else { result.source == compared.source };
    result.revisions.all().is_empty() || facts.ran_revision && is_same_source
}

fn awaits_auto_sync(case: &Case) -> Finding {
    let due = Finding::new("auto-sync-due", State::Progressing, "out of sync; auto-sync will act")
        .next("Wait for auto-sync.");
    match windows::blocking(&case.app, false, &case.world) {
        Ok(None) => due,
        Ok(Some(closed)) => {
            Finding::new("window-closed", State::Attention, "out of sync, and a sync window holds auto-sync back")
                .severity(Severity::Info)
                .evidence(closed.to_string())
                .next("Wait for the window, or sync by hand if it allows that.")
                .link(case.sync_again())
        }
        Err(unread) => due.evidence(format!("Could not tell whether a sync window is closed: {unread}")),
    }
}

fn names<'a>(resources: impl Iterator<Item = &'a ResourceStatus>) -> String {
    Some(text::some_of(resources.map(|each| &each.id), 2))
        .filter(|names| !names.is_empty())
        .unwrap_or_else(|| "the app".to_owned())
}
