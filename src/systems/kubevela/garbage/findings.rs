//! What the trackers show that the app's status hides.

use std::collections::HashSet;

use chrono::TimeDelta;

use super::{Item, Ledger, Outcome, Role, Trackers, rules};
use crate::{
    api::{
        Condition, Truth, condition,
        kubevela::{PUBLISH_VERSION, Phase},
    },
    model::{Action, Finding, Link, Severity, State, Time, Unread},
    systems::{
        kubevela::{App, Depth, steps, tabs},
        shared::reconciler::unreadable,
    },
    text,
    world::World,
};

/// How long finalizers may take before a deletion counts as stuck.
const PATIENCE: TimeDelta = TimeDelta::minutes(1);

/// For an app that is not being deleted.
pub fn findings(app: &App, depth: Depth, world: &World) -> Vec<Finding> {
    let (lost, notes) = match Trackers::read(app, depth, world) {
        Ok(trackers) => {
            let may_be_lost = is_settled(app) && (depth == Depth::Full || is_edited(app));
            (may_be_lost.then(|| lost(app, &trackers)).flatten(), notes(app, trackers, depth, world))
        }
        Err(unread) => (None, Vec::from_iter(unchecked(app, &unread, depth))),
    };
    let waiting = waits(app).map(|ready| removal(app, "an update", ready.last_transition_time, depth, world));
    let garbage = || Some(Link::tab(app.key().clone(), tabs::GARBAGE.name));
    let notes = notes.into_iter().map(|note| Finding { link: note.link.or_else(garbage), ..note });
    lost.into_iter().chain(waiting.into_iter().flatten()).chain(notes).collect()
}

pub fn deletion(app: &App, depth: Depth, world: &World) -> Vec<Finding> {
    removal(app, "the deletion", app.meta().deletion_timestamp, depth, world)
}

fn trackers_unreadable(unread: &Unread) -> Option<Finding> {
    unreadable("trackers-unreadable", "its ResourceTrackers", unread)
}

/// `Ready` says `Deleting` whenever garbage collection waits, on a live app too.
fn waits(app: &App) -> Option<&Condition> {
    condition(&app.status.conditions, "Ready")
        .filter(|ready| ready.status == Truth::False && ready.reason == "Deleting")
}

/// Trackers are cluster-scoped, so a user with rights in one namespace can never read them. That makes a row unknown
/// only where the app shows the sign of a lost tracker: an edit that made no revision.
fn unchecked(app: &App, unread: &Unread, depth: Depth) -> Option<Finding> {
    let has_sign = is_settled(app) && is_edited(app) && app.meta().generation != app.status.latest_revision.revision;
    let is_expected = depth == Depth::Row && matches!(unread, Unread::Forbidden(_)) && !has_sign;
    let finding = trackers_unreadable(unread)?;
    Some(if is_expected { Finding::caution(finding.code, "no right to read its ResourceTrackers") } else { finding })
}

/// Only an edit outdates a tracker, and none does while the tracker goes by a publish version.
fn is_edited(app: &App) -> bool {
    app.meta().generation != 1 && app.publish_version().is_none()
}

/// Whether the status says that the present spec has objects in service.
fn is_settled(app: &App) -> bool {
    matches!(app.status.phase, Phase::Running | Phase::Unhealthy)
        && app.is_observed()
        && !app.status.applied_resources.is_empty()
}

fn lost(app: &App, trackers: &Trackers) -> Option<Finding> {
    if trackers.current().is_some() || trackers.damage().next().is_some() {
        return None;
    }
    let unheld_by = |roles: &[Role]| {
        let holders = trackers.0.iter().filter(|held| roles.contains(&held.role) && !held.is_marked());
        let held: HashSet<_> = holders
            .flat_map(|held| held.tracker.managed().unwrap_or_default())
            .map(|entry| entry.resource.identity())
            .collect();
        app.status.applied_resources.iter().filter(|applied| !held.contains(&applied.identity())).collect::<Vec<_>>()
    };
    let finding = match (&unheld_by(&[Role::Root])[..], &unheld_by(&[Role::Root, Role::Outdated])[..]) {
        ([], _) => return None,
        (_, []) => Finding::new(
            "no-current-tracker",
            State::Attention,
            "only outdated trackers hold its objects, so drift is not repaired",
        ),
        (_, missing) => {
            let summary = format!(
                "says {}, but its tracker is gone, and with it {}",
                app.status.phase,
                text::some_of(missing, 3)
            );
            Finding::new("resources-lost", State::Failed, summary)
        }
    };
    let cause = format!(
        "No ResourceTracker is for generation {}. An edit that makes no new revision runs no step, yet outdates the tracker.",
        app.meta().generation
    );
    Some(
        finding
            .evidence(cause)
            .next("Sync to run the workflow again. A refresh does not mend this.")
            .link(steps::restart(app)),
    )
}

/// What a removal of objects is waiting for. `Ready` names the first tracked object, which need not be the stuck one.
fn removal(app: &App, what: &str, since: Option<Time>, depth: Depth, world: &World) -> Vec<Finding> {
    let reported = waits(app).map(|ready| ready.message.as_str()).unwrap_or_default();
    let moving = Finding::new("removing-resources", State::Progressing, format!("{what} is removing resources"))
        .evidence(reported);
    if !world.is_past_grace(since, PATIENCE) {
        return vec![moving];
    }
    let ledger = match Ledger::read(app, depth, world) {
        Ok(ledger) => ledger,
        Err(unread) => return trackers_unreadable(&unread).into_iter().chain([moving]).collect(),
    };
    let held_up: Vec<_> = ledger.items.iter().filter_map(|item| held_by_finalizer(item, what)).collect();
    let is_released = |item: &&Item| !item.is_gone() && ledger.fate(item, |_| false).outcome != Outcome::Kept;
    let left: Vec<_> = ledger.items.iter().filter(is_released).map(Item::resource).collect();
    match (&ledger.damage, app.meta().deletion_timestamp) {
        _ if !held_up.is_empty() => held_up,
        (Some(damage), _) => {
            vec![Finding::new("tracker-damaged", State::Attention, format!("{what} cannot finish: {damage}"))]
        }
        _ if !left.is_empty() => {
            let summary = format!("{what} has yet to remove {}", text::some_of(left, 3));
            vec![
                Finding::new("removal-stuck", State::Attention, summary)
                    .evidence(reported)
                    .next("Look for FailedGC in the Events."),
            ]
        }
        (None, Some(_)) => vec![moving.evidence(format!("The app's finalizers: {}", app.meta().finalizers.join(", ")))],
        // The condition can outlive the object that it names.
        (None, None) => Vec::new(),
    }
}

fn held_by_finalizer(item: &Item, what: &str) -> Option<Finding> {
    let live = item.live().filter(|live| live.meta.deletion_timestamp.is_some() && !live.meta.finalizers.is_empty())?;
    let summary = format!("{what} waits for {}, held by the finalizer {}", live.key, live.meta.finalizers.join(", "));
    let finding = Finding::new("held-by-finalizer", State::Attention, summary).link(Link::open(live.key.clone()));
    Some(
        finding
            .next("Mend the controller that owns the finalizer. Removing it by hand skips that controller's cleanup."),
    )
}

/// A row goes by the trackers alone: live objects would take a request each.
fn notes(app: &App, trackers: Trackers, depth: Depth, world: &World) -> Vec<Finding> {
    let mut notes = faulty_trackers(app, &trackers);
    let ledger = match depth {
        Depth::Row => Ledger::as_recorded(app, trackers, world),
        Depth::Full => Ledger::read(app, depth, world),
    };
    match ledger {
        Ok(ledger) => {
            notes.extend(rules::findings(&ledger, world));
            notes.extend([collected_after_failure(&ledger), unpublished(&ledger)].into_iter().flatten());
            if depth == Depth::Full {
                notes.extend([doomed(&ledger), left_over(&ledger)].into_iter().flatten());
            }
        }
        Err(unread) => notes.extend(unreadable("trackers-unreadable", "its garbage-collect policy", &unread)),
    }
    notes
}

fn faulty_trackers(app: &App, trackers: &Trackers) -> Vec<Finding> {
    let damaged = trackers.damage().map(|damage| {
        Finding::new("tracker-damaged", State::Unknown, damage).next("No object's fate can be known, and prune is off.")
    });
    let foreign = trackers.foreign(app).map(|held| {
        let summary = format!("{} belongs to an earlier app of the same name", held.tracker.key());
        Finding::new("foreign-tracker", State::Failed, summary)
            .next("The controller does nothing for this app while it exists.")
    });
    foreign.into_iter().chain(damaged).collect()
}

fn collected_after_failure(ledger: &Ledger) -> Option<Finding> {
    let policy = &ledger.policy;
    let applies =
        policy.continue_on_failure && !policy.keep_legacy_resource && ledger.app.status.phase == Phase::WorkflowFailed;
    applies.then(|| {
        Finding::caution(
            "collected-after-failure",
            "under continueOnFailure, earlier objects that this run did not reach are deleted",
        )
        .next("A run that succeeds makes them again, but not their data.")
    })
}

fn unpublished(ledger: &Ledger) -> Option<Finding> {
    let version = ledger.app.publish_version()?;
    (ledger.trackers.current()?.tracker.spec.application_generation < ledger.app.meta().generation).then(|| {
        Finding::caution(
            "edits-not-published",
            format!("the spec has been edited since version {version} was published"),
        )
        .evidence("The app renders from the published version, and a sync replays that.")
        .next(format!("To release the edits, set {PUBLISH_VERSION} to a value never used before."))
    })
}

fn doomed(ledger: &Ledger) -> Option<Finding> {
    let names = text::some_of(ledger.doomed().map(Item::resource), 4);
    (!names.is_empty() && !ledger.app.has_succeeded()).then(|| {
        Finding::new("update-drops-resources", State::Ok, format!("when the workflow succeeds, it deletes {names}"))
            .next("The Garbage tab has the fate of every object.")
    })
}

fn left_over(ledger: &Ledger) -> Option<Finding> {
    let is_waiting = |item: &&Item| !item.is_gone() && ledger.holder(item).is_some_and(|held| held.is_prunable());
    let names = text::some_of(ledger.items.iter().filter(is_waiting).map(Item::resource), 4);
    let is_settled = ledger.app.has_succeeded() && ledger.trackers.current().is_some() && ledger.damage.is_none();
    (ledger.policy.keep_legacy_resource && is_settled && !names.is_empty()).then(|| {
        Finding::new(
            "legacy-resources-kept",
            State::Ok,
            format!("keepLegacyResource has left {names} from earlier versions"),
        )
        .severity(Severity::Info)
        .next("Prune to delete the outdated trackers, and these with them.")
        .link(Link::act("Prune", ledger.app.key().clone(), Action::PRUNE))
    })
}
