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
        shared::reconciler::{unreadable, warning},
    },
    text,
    world::World,
};

/// How long finalizers may take before a deletion counts as stuck.
const PATIENCE: TimeDelta = TimeDelta::minutes(1);

/// For an app that is not being deleted.
pub fn findings(app: &App, depth: Depth, world: &World) -> Vec<Finding> {
    let mut findings = Vec::new();
    if could_have_lost_its_tracker(app, depth) {
        match Trackers::read(app, depth, world) {
            Ok(trackers) => findings.extend(lost(app, &trackers)),
            // The fault takes an edit that makes no revision. With no sign of one, a user who may not read trackers is not alarmed.
            Err(unread) if depth == Depth::Row && app.meta().generation != app.status.latest_revision.revision => {
                findings.extend(trackers_unreadable(&unread))
            }
            Err(_) => {}
        }
    }
    if let Some(waiting) = waits(app) {
        findings.extend(removal(app, "an update", waiting.last_transition_time, depth, world));
    }
    if depth == Depth::Full {
        let notes = match Ledger::read(app, depth, world) {
            Ok(ledger) => notes(&ledger, world),
            Err(unread) => Vec::from_iter(trackers_unreadable(&unread)),
        };
        let garbage = || Some(Link::tab(app.key().clone(), tabs::GARBAGE.name));
        findings.extend(notes.into_iter().map(|note| Finding { link: note.link.or_else(garbage), ..note }));
    }
    findings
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

/// A row rules it out for an app that was never edited, or whose tracker goes by its publish version.
fn could_have_lost_its_tracker(app: &App, depth: Depth) -> bool {
    let is_ruled_out = app.publish_version().is_some() || app.meta().generation == 1;
    let is_settled = matches!(app.status.phase, Phase::Running | Phase::Unhealthy) && app.is_observed();
    is_settled && !app.status.applied_resources.is_empty() && (depth == Depth::Full || !is_ruled_out)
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
    if since.is_some_and(|since| !world.has_passed(since + PATIENCE)) {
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

fn notes(ledger: &Ledger, world: &World) -> Vec<Finding> {
    let damaged = ledger.trackers.damage().map(|damage| {
        Finding::new("tracker-damaged", State::Unknown, damage).next("No object's fate can be known, and prune is off.")
    });
    let foreign = ledger.trackers.foreign(&ledger.app).map(|held| {
        let summary = format!("{} belongs to an earlier app of the same name", held.tracker.key());
        Finding::new("foreign-tracker", State::Failed, summary)
            .next("The controller does nothing for this app while it exists.")
    });
    (foreign.into_iter().chain(damaged))
        .chain(rules::disagreements(ledger))
        .chain(rules::useless(ledger))
        .chain(rules::ignored_policies(ledger, world))
        .chain(
            [collected_after_failure(ledger), unpublished(ledger), doomed(ledger), left_over(ledger)]
                .into_iter()
                .flatten(),
        )
        .collect()
}

fn collected_after_failure(ledger: &Ledger) -> Option<Finding> {
    let policy = &ledger.policy;
    let applies =
        policy.continue_on_failure && !policy.keep_legacy_resource && ledger.app.status.phase == Phase::WorkflowFailed;
    applies.then(|| {
        warning(
            "collected-after-failure",
            "under continueOnFailure, earlier objects that this run did not reach are deleted",
        )
        .next("A run that succeeds makes them again, but not their data.")
    })
}

fn unpublished(ledger: &Ledger) -> Option<Finding> {
    let version = ledger.app.publish_version()?;
    (ledger.trackers.current()?.tracker.spec.application_generation < ledger.app.meta().generation).then(|| {
        warning("edits-not-published", format!("the spec has been edited since version {version} was published"))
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
