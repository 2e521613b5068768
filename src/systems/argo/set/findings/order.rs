//! Steps that are out of order.
//!
//! Each app learns of a commit by itself, and until it does its entry is still Healthy for the last one. So a late
//! step that hears first finds every gate open.

use std::{cmp::Reverse, collections::BTreeMap};

use itertools::Itertools;

use super::{Diagnosis, agree, listing, names, open};
use crate::{
    api::argo::{Phase, SyncState},
    model::{Finding, Link, Severity, State},
    systems::argo::{
        app::AppFacts,
        set::{
            member::Member,
            plans::restart_offer,
            rollout::{Order, Rollout},
        },
    },
};

#[derive(Clone, Copy)]
struct Placed<'a> {
    step: usize,
    member: &'a Member,
    app: &'a AppFacts,
}

/// An app, and one of an earlier step to hold it against.
type Pair<'a> = (Placed<'a>, Placed<'a>);

pub fn find(rollout: &Rollout, found: &mut Diagnosis) {
    if rollout.order != Order::Steps {
        return;
    }
    if !rollout.stepped().filter_map(Member::facts).map(|app| &app.revision).all_equal() {
        let same_refs = |app: &AppFacts| app.tracked_refs;
        let oldest_comparison = |earlier: Placed| earlier.app.reconciled_at;
        let unseen =
            pairs(rollout, same_refs, oldest_comparison, |later, earlier| deploys_unseen(later.app, earlier.app));
        if let Some(&pair) = unseen.first() {
            return found.waits.push(ran_first(rollout, pair, &unseen));
        }
        if rollout.current.is_none() {
            let newest_sync = |earlier: Placed| Reverse(earlier.app.started_at);
            let behind =
                pairs(rollout, same_refs, newest_sync, |later, earlier| deploys_unseen(earlier.app, later.app));
            found.waits.extend(behind.first().map(|&pair| not_reached(rollout, pair)));
        }
    }
    if rollout.current.is_some() {
        let unfinished_first = |earlier: Placed| earlier.member.is_finished || has_deployed(earlier.app);
        let early = pairs(rollout, |app| &app.revision, unfinished_first, overtook);
        found.remarks.extend(early.first().map(|&pair| ran_early(pair, &early)));
    }
}

/// The apps that pass the test against one witness: of the earlier steps' apps in their `group`, the least by `rank`.
fn pairs<'a, G: Ord, K: Ord>(
    rollout: &'a Rollout,
    group: impl Fn(&'a AppFacts) -> G,
    rank: impl Fn(Placed<'a>) -> K,
    test: impl Fn(Placed<'a>, Placed<'a>) -> bool,
) -> Vec<Pair<'a>> {
    let mut witnesses: BTreeMap<G, Placed> = BTreeMap::new();
    let mut pairs = Vec::new();
    for step in &rollout.steps {
        let placed = || {
            let all = step
                .members
                .iter()
                .filter_map(|member| Some(Placed { step: step.number, member, app: member.facts()? }));
            all.filter(|each| matches!(each.app.sync, SyncState::Synced | SyncState::OutOfSync))
        };
        let witnessed = placed().filter_map(|later| Some((later, *witnesses.get(&group(later.app))?)));
        pairs.extend(witnessed.filter(|&(later, earlier)| test(later, earlier)));
        for each in placed().take_while(|_| step.number < rollout.steps.len()) {
            let witness = witnesses.entry(group(each.app)).or_insert(each);
            if rank(each) < rank(*witness) {
                *witness = each;
            }
        }
    }
    pairs
}

fn has_deployed(app: &AppFacts) -> bool {
    app.ran_revision && app.phase == Phase::Succeeded
}

/// Whether `one` began to deploy a revision that `other` lacks after `other` last looked.
fn deploys_unseen(one: &AppFacts, other: &AppFacts) -> bool {
    (one.ran_revision || one.is_syncing()) && one.revision != other.revision && one.started_at >= other.reconciled_at
}

fn overtook(later: Placed, earlier: Placed) -> bool {
    let existed = earlier.member.row.as_ref().is_some_and(|row| row.created <= later.app.started_at);
    !earlier.member.is_finished
        && !has_deployed(earlier.app)
        && existed
        && (has_deployed(later.app) && later.app.sync == SyncState::Synced
            || later.app.ran_revision && later.app.is_syncing())
}

/// The later apps that are at the same revision as this one.
fn with_revision_of<'a>(later: Placed, pairs: &[Pair<'a>]) -> Vec<&'a Member> {
    pairs.iter().filter(|(each, _)| each.app.revision == later.app.revision).map(|(each, _)| each.member).collect()
}

fn ran_first(rollout: &Rollout, (later, earlier): Pair, pairs: &[Pair]) -> Finding {
    let ahead = with_revision_of(later, pairs);
    let (step, new, behind) = (later.step, later.member.revision(), earlier.step);
    let summary =
        format!("Step {step} ran ahead: {} took revision {new}, which step {behind} has not seen", names(&ahead));
    Finding::new("step-ran-ahead", State::Attention, summary)
        .evidence(format!(
            "{}, of step {behind}, was last compared at {}.",
            earlier.member.name,
            earlier.member.revision()
        ))
        .evidence(listing(&ahead))
        .next("Refresh the set and its apps, so that the earlier steps run the revision too.")
        .link(Link::Act(restart_offer(&rollout.set)))
}

fn ran_early((later, earlier): Pair, pairs: &[Pair]) -> Finding {
    let ahead = with_revision_of(later, pairs);
    let (step, new, behind) = (later.step, later.member.revision(), earlier.step);
    let has = agree(&ahead, "has", "have");
    let summary =
        format!("Step {step} ran ahead: {} {has} revision {new}, which step {behind} has not finished", names(&ahead));
    Finding::new("step-ran-ahead", State::Progressing, summary)
        .severity(Severity::Warning)
        .evidence(format!("{}, of step {behind}, has not deployed it.", earlier.member.name))
        .evidence(listing(&ahead))
        .next("Check that app: it took the revision untested. The earlier steps still run in order.")
        .link(open(later.member))
}

fn not_reached(rollout: &Rollout, (later, earlier): Pair) -> Finding {
    let summary = format!(
        "Step {} has not seen revision {} yet, which step {} has deployed",
        later.step,
        earlier.member.revision(),
        earlier.step
    );
    Finding::new("step-behind", State::Progressing, summary)
        .evidence(format!("{} was last compared at {}.", later.member.name, later.member.revision()))
        .next("Wait for its next comparison, or refresh the set and its apps.")
        .link(Link::Act(restart_offer(&rollout.set)))
}
