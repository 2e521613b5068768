//! What is wrong with apps that do not hold the open step.

use itertools::Itertools;

use super::{Diagnosis, UNDER_WAY, agree, listing, names, open, quote, shared_why, with_cause};
use crate::{
    api::argo::{SyncState, set::Turn},
    model::{Finding, Link, State},
    systems::argo::set::{
        hold::{has_new_revision, last_activity},
        member::Member,
        patience::TO_SETTLE,
        plans::sync_offer,
        rollout::{Machine, Order, Rollout},
    },
    world::World,
};

const MOST_CAUSES: usize = 5;

pub fn find(rollout: &Rollout, world: &World, found: &mut Diagnosis) {
    let (mut unsynced, mut restarting, mut troubled) = (Vec::new(), Vec::new(), Vec::new());
    let now = world.now();
    for member in rollout.stepped().filter(|member| member.hold.is_none()) {
        let Some(row) = &member.row else { continue };
        let app = member.facts();
        let had_its_turn = member.turn() == &Turn::Healthy;
        if let Some(app) = app.filter(|app| had_its_turn && app.sync == SyncState::OutOfSync && !app.is_syncing()) {
            let gets_another = rollout.machine == Machine::ByDrift
                || has_new_revision(member, app)
                || !world.is_past_grace(last_activity(member), TO_SETTLE);
            if gets_another { &mut restarting } else { &mut unsynced }.push(member);
        } else if row.state(now).is_problem() {
            // Until its turn an app is meant to be behind, and the rollout may well mend what is wrong with it.
            let is_meant =
                rollout.order == Order::Steps && !had_its_turn && app.is_some_and(|app| !app.cannot_be_compared());
            troubled.extend((!is_meant).then_some(member));
        }
    }
    // A row turns unknown by the clock alone, with no change to run this again.
    if let Some(at) =
        rollout.members().filter_map(|it| Some(it.row.as_ref()?.summary.overdue?.at)).filter(|&at| at > now).min()
    {
        world.recheck_at(at);
    }

    let is_at_rest = rollout.current.is_none();
    if is_at_rest { &mut found.stops } else { &mut found.remarks }.extend(never_synced(&unsynced, is_at_rest));
    found.waits.extend(about_to_start(rollout, &restarting));
    let holds_up_the_rest = rollout.order != Order::Steps;
    if holds_up_the_rest { &mut found.stops } else { &mut found.remarks }.extend(troubles(rollout, troubled, world));
    if !found.stops.is_empty() {
        found.waits.retain(|finding| finding.code != UNDER_WAY);
    }
    found.remarks.extend(strays(rollout));
}

/// From 3.3 only a new revision starts a turn: drift and a change of the spec alone are never synced.
fn never_synced(members: &[&Member], is_at_rest: bool) -> Option<Finding> {
    let first_step = members.first()?.step?;
    let claim = format!("{} {} OutOfSync", names(members), agree(members, "is", "are"));
    let summary = if is_at_rest {
        format!("The rollout counts as completed, but {claim} and nothing will sync {}", agree(members, "it", "them"))
    } else {
        format!("{claim}, but counted as done")
    };
    let earliest = members.iter().copied().take_while(|member| member.step == Some(first_step));
    let finding = Finding::new("completed-out-of-sync", State::Attention, summary)
        .evidence("Only a new revision starts a rollout, and RollingSync turns auto-sync and self-heal off.")
        .evidence(listing(members))
        .next(format!("Sync by hand, in step order, from step {first_step}."));
    Some(finding.link(sync_offer(format!("Sync what is OutOfSync in step {first_step}"), earliest).map(Link::Act)))
}

fn about_to_start(rollout: &Rollout, restarting: &[&Member]) -> Option<Finding> {
    let refreshing = rollout.members().filter(|member| member.facts().is_some_and(|app| app.is_refreshing));
    let members: Vec<_> = restarting.iter().copied().chain(refreshing).unique_by(|it| &it.name).collect();
    let summary = format!("Waiting for the controllers to take in a change or a refresh of {}", names(&members));
    (rollout.current.is_none() && !members.is_empty())
        .then(|| Finding::new("rollout-starting", State::Progressing, summary))
}

fn troubles(rollout: &Rollout, troubled: Vec<&Member>, world: &World) -> Vec<Finding> {
    let now = world.now();
    let groups =
        troubled.into_iter().into_group_map_by(|it| (it.state(now), it.row.as_ref().map(|row| row.cause(now))));
    let mut groups = groups
        .into_iter()
        .sorted_by_key(|&((state, cause), ref members)| (state, std::cmp::Reverse(members.len()), cause));
    let tell = |((state, _), members): (_, Vec<&Member>)| {
        let first = members.first()?;
        let mut finding = Finding::new("app-problem", state, with_cause(names(&members), &shared_why(&members, world)));
        if rollout.order == Order::Steps && first.is_finished {
            finding = finding.evidence("The rollout counted it as done, so this held no later step.");
        }
        Some(quote(finding.evidence(listing(&members)), first, rollout, world))
    };
    let mut findings: Vec<_> = groups.by_ref().take(MOST_CAUSES).filter_map(tell).collect();
    let rest: Vec<_> = groups.flat_map(|(_, members)| members).collect();
    findings.extend(rest.first().map(|worst| {
        let summary = format!("{} {} other problems", names(&rest), agree(&rest, "has", "have"));
        Finding::new("app-problem", worst.state(now), summary).link(Link::tab(rollout.set.key().clone(), "Apps"))
    }));
    findings
}

fn strays(rollout: &Rollout) -> impl Iterator<Item = Finding> {
    let (dropped, unmatched): (Vec<_>, Vec<_>) = rollout.unmatched.iter().partition(|member| member.is_dropped);
    let tell = |members: &[&Member], code, [one, several]: [&str; 2], next: &str| {
        let summary = format!(
            "{} {}: the rollout will never sync {}",
            names(members),
            agree(members, one, several),
            agree(members, "it", "them")
        );
        let finding = Finding::new(code, State::Attention, summary).link(open(members.first()?));
        Some(finding.evidence(listing(members)).next(next))
    };
    let findings = [
        tell(
            &unmatched,
            "unmatched-app",
            ["matches no step", "match no step"],
            "Fix the labels, or add a last step without expressions. Auto-sync is off for every app of the set.",
        ),
        tell(
            &dropped,
            "app-not-generated",
            ["is no longer generated and in no step", "are no longer generated and in no step"],
            "Prune the set, or have it generate the app again.",
        ),
    ];
    findings.into_iter().flatten()
}
