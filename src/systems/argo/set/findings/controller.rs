//! What the ApplicationSet controller reports, and what it leaves undone.

use chrono::TimeDelta;

use super::{Diagnosis, agree, listing, names, quote, with_cause};
use crate::{
    api::{
        Condition,
        argo::{Health, Version},
    },
    model::{Finding, Link, Severity, State},
    systems::argo::set::{
        controllers::Controllers,
        hold::{Hold, last_activity},
        member::Member,
        patience::TO_ACT,
        rollout::{Order, Rollout, Set, stops_the_pass},
    },
    text,
    world::World,
};

pub const REFRESH_PENDING: &str = "refresh-pending";

/// The controller itself starts to log errors after this.
const TO_DELETE: TimeDelta = TimeDelta::minutes(2);

pub fn find(rollout: &Rollout, world: &World, found: &mut Diagnosis) {
    let set = &rollout.set;
    match &rollout.error {
        Some(condition) => reported(rollout, condition, found),
        None if set.status.conditions.is_empty() && set.status.entries.is_empty() => {
            let is_late = world.is_past_grace(set.meta().creation_timestamp, TO_ACT);
            match silence(set, "has never processed this set", is_late, world) {
                Some(silent) => found.stops.push(silent),
                None => found.waits.push(Finding::new(
                    "set-new",
                    State::Progressing,
                    "Waiting for the controller's first pass",
                )),
            }
        }
        None if rollout.is_refreshing() => {
            let is_late = world.is_past_grace(rollout.timeline.refresh_seen.or(Some(world.now())), TO_ACT);
            match silence(set, "has not answered a refresh", is_late, world) {
                Some(silent) => found.stops.push(silent),
                None => found.waits.push(Finding::new(REFRESH_PENDING, State::Progressing, "A refresh is pending")),
            }
        }
        None => {}
    }
    if found.stops.is_empty() {
        found.stops.extend(stall(rollout, world));
    }
    found.remarks.extend(spec_loop(rollout, world));
}

pub fn error(set: &Set, error: &Condition) -> Finding {
    let (code, claim) = match error.reason.as_str() {
        "ApplicationGenerationFromParamsError" => ("generator-error", "A generator fails"),
        "RenderTemplateParamsError" => ("template-error", "The template does not render"),
        "ApplicationValidationError" => ("invalid-app", "A generated app is invalid"),
        "CreateApplicationError" => ("write-error", "An app cannot be created"),
        "UpdateApplicationError" => ("write-error", "An app cannot be created or updated"),
        "DeleteApplicationError" => ("write-error", "An app cannot be deleted"),
        "RefreshApplicationError" => ("write-error", "The refresh cannot be completed"),
        "SyncApplicationError" => ("write-error", "A sync cannot be written"),
        _ => ("set-error", "The controller reports an error"),
    };
    let finding = Finding::new(code, State::Failed, with_cause(claim.to_owned(), &text::mask_urls(&error.message)))
        .evidence(format!("ErrorOccurred is True, with the reason {}.", error.reason))
        .link(Link::tab(set.key().clone(), "Generators"));
    if stops_the_pass(error) {
        finding
            .evidence("Until it is fixed no app is created, updated or synced, and the rollout's entries stand still.")
            .next("Fix the generator or the template. If the fix lies outside the set, refresh the set.")
    } else {
        finding.next("Fix what the message names. The Generators tab shows each app that the set would write.")
    }
}

fn reported(rollout: &Rollout, condition: &Condition, found: &mut Diagnosis) {
    let missing: Vec<&Member> = rollout.members().filter(|member| member.row.is_none()).collect();
    let mut finding = error(&rollout.set, condition);
    if !missing.is_empty() {
        finding = finding.evidence(format!("Never created: {}", text::some_of(missing.iter().map(|it| &it.name), 12)));
    }
    if let Some(unread) = &rollout.ungenerated {
        finding = finding.evidence(format!("Could not tell which apps are missing, or from which step: {unread}."));
    }
    let is_told = rollout.blockers().any(|it| matches!(it.hold, Some(Hold::NeverCreated | Hold::Unwritten)));
    let lets_steps_run = rollout.current.is_some() && !rollout.is_frozen();
    if is_told || lets_steps_run || condition.reason == "DeleteApplicationError" {
        found.remarks.push(finding);
    } else {
        found.stops.insert(0, finding);
    }
}

/// A controller that owes something, once it is late or seen to be down.
fn silence(set: &Set, claim: &str, is_late: bool, world: &World) -> Option<Finding> {
    let summary = format!("The ApplicationSet controller {claim}");
    match Controllers::of(set, world).sets_down() {
        Some(down) => Some(
            Finding::new("set-controller-down", State::Attention, with_cause(summary, &down.why))
                .next("Start the controller. It then takes up where it left off.")
                .link(Link::open(down.workload)),
        ),
        None => is_late.then(|| {
            Finding::new("set-controller-silent", State::Unknown, summary).next(
                "Check its pod and logs, that it is not in dry run, and that applicationsetcontroller.namespaces covers this set.",
            )
        }),
    }
}

/// An open step in which nothing runs and nothing is at fault: the next move is the controller's.
fn stall(rollout: &Rollout, world: &World) -> Option<Finding> {
    let step = rollout.current_step()?;
    let strays = rollout.unmatched.iter().filter(|stray| step.number == 1 && stray.turn().takes_slot());
    let mut unfinished = step.members.iter().filter(|member| !member.is_finished).chain(strays);
    if unfinished.any(|member| member.facts().is_none_or(|app| app.is_syncing() || app.health == Health::Progressing)) {
        return None;
    }
    let since = rollout.members().filter_map(last_activity).max();
    if rollout.ungenerated.is_some() && rollout.write_error().is_some() && step.number > 1 {
        let summary =
            format!("Step {} stays closed, probably because an app of an earlier step was never created", step.number);
        let cause = rollout.write_error().map(|error| text::mask_urls(&error.message)).unwrap_or_default();
        let finding = Finding::new("step-closed", State::Failed, with_cause(summary, &cause))
            .next("Fix what the message names. The Generators tab runs the generators, to find the missing app.")
            .link(Link::tab(rollout.set.key().clone(), "Generators"));
        return world.is_past_grace(since, TO_ACT).then_some(finding);
    }
    silence(&rollout.set, &format!("is not moving step {} on", step.number), world.has_lasted(since, TO_ACT), world)
}

fn spec_loop(rollout: &Rollout, world: &World) -> Option<Finding> {
    let differs =
        |member: &&Member| member.entry.as_ref().is_some_and(|entry| entry.message.contains("(spec differs)"));
    let members: Vec<_> = rollout.members().filter(differs).collect();
    let version = members.first().and_then(|_| Controllers::of(&rollout.set, world).version())?;
    ((Version(3, 3, 7)..Version(3, 4, 7)).contains(&version) || version == Version(3, 5, 0)).then(|| {
        let summary = format!(
            "Argo CD {version} can see a spec change where there is none, and sync {} without end",
            names(&members)
        );
        Finding::new("spec-loop", State::Progressing, summary)
            .severity(Severity::Warning)
            .evidence(listing(&members))
            .next("If these entries keep returning to Waiting, upgrade to 3.4.7 or 3.5.1.")
    })
}

/// The status stands still during a deletion, so only the live apps tell how far it has come.
pub fn deletion(rollout: &Rollout, world: &World, found: &mut Diagnosis) {
    let set = &rollout.set;
    let going: Vec<_> = rollout.members().filter(|it| it.facts().is_some_and(|app| app.is_deleting)).collect();
    let in_reverse = set.spec.strategy.deletes_in_reverse() && rollout.order == Order::Steps;
    let (code, how) = if in_reverse {
        ("reverse-deletion", "Being deleted, last step first")
    } else {
        ("set-deleting", "Being deleted")
    };
    let is_late = world.is_past_grace(set.meta().deletion_timestamp, TO_DELETE);
    let stuck = going.iter().find(|member| member.state(world.now()).is_problem());
    let is_stuck =
        is_late && (stuck.is_some() || !going.is_empty() && world.is_snapshot() || rollout.members().next().is_none());
    let state = if is_stuck { State::Attention } else { State::Progressing };
    let left = format!("{} left.", text::plural(rollout.members().count(), "app"));
    let finding = match stuck.or(going.first()) {
        Some(first) => {
            let claim = format!("{how}: {} {} terminating", names(&going), agree(&going, "is still", "are still"));
            let finding = Finding::new(code, state, with_cause(claim, &first.why(world.now())))
                .evidence(listing(&going))
                .evidence(if in_reverse { "Earlier steps are not deleted until it is gone." } else { "" });
            quote(finding, first, rollout, world)
        }
        None => Finding::new(code, state, how).evidence(format!("Finalizers: {}", set.meta().finalizers.join(", "))),
    };
    if is_stuck { &mut found.stops } else { &mut found.waits }.push(finding.evidence(left));
}
