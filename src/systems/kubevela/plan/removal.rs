//! Prune and delete. Both only delete a record; the controller then disposes of the objects.

use serde_json::json;

use crate::{
    api::kubevela::ORPHAN_FINALIZER,
    model::{Block, Chosen, Consent, Deletion, Entry, Plan, Read, Request, Tone, Unread},
    systems::{
        kubevela::{
            App, Depth,
            garbage::{Held, Ledger, Outcome},
        },
        shared::danger_of_deleting,
    },
    text,
    world::World,
};

pub fn prune(mut plan: Plan, app: &App, chosen: &[Chosen], world: &World) -> Read<Plan> {
    // No override lifts this: with a tracker unread, anything in service could be deleted.
    let ledger = match Ledger::read(app, Depth::Full, world) {
        Err(Unread::Loading) => return Err(Unread::Loading),
        Err(unread) => return Ok(plan.refused(format!("What a prune would delete cannot be known: {unread}."))),
        Ok(ledger) => ledger,
    };
    if let Some(refusal) = bar_to_pruning(&ledger) {
        return Ok(plan.refused(refusal));
    }
    let is_pruned = |held: &Held| {
        held.is_prunable() && (chosen.is_empty() || chosen.iter().any(|choice| choice.names(held.tracker.key())))
    };
    let pruned: Vec<_> = ledger.trackers.0.iter().filter(|held| is_pruned(held)).collect();
    if let Some(stranger) = chosen.iter().find(|choice| !pruned.iter().any(|held| choice.names(held.tracker.key()))) {
        let refusal =
            format!("{stranger} is not an outdated ResourceTracker of this app, and only those can be pruned.");
        return Ok(plan.refused(refusal));
    }
    if pruned.is_empty() {
        return Ok(plan.refused("There is nothing to prune: the app has no outdated tracker."));
    }
    let count = text::plural(pruned.len(), "outdated ResourceTracker");
    plan.effects.push(format!("Deletes {count}. KubeVela then deletes the objects that no other tracker holds."));
    plan.warnings.push("The app can no longer be rolled back to those versions.".to_owned());
    list_fates(&mut plan, &ledger, is_pruned);
    for held in pruned {
        plan.deletes.push(Deletion { object: held.tracker.key().clone(), danger: None });
        plan.requests.push(Request::delete(world.locate(held.tracker.key())?, &held.tracker.meta().uid));
    }
    plan.basis = json!(app.meta().generation);
    Ok(plan.audited("ResourceDeleted", format!("pruned {count}")))
}

fn bar_to_pruning(ledger: &Ledger) -> Option<String> {
    let app = &ledger.app;
    if let Some(damage) = &ledger.damage {
        return Some(format!("What a prune would delete cannot be known: {damage}."));
    }
    let bars = [
        (app.meta().deletion_timestamp.is_some(), "The app is being deleted, and its trackers with it."),
        (!app.is_observed(), "The controller has not seen the present spec yet."),
        (
            !app.has_succeeded(),
            "The workflow has not succeeded, so outdated trackers still hold objects that are in service.",
        ),
        (ledger.trackers.foreign(app).is_some(), "A tracker belongs to an earlier app of the same name."),
        (
            ledger.trackers.current().is_none(),
            "The app has no current tracker, so a prune could delete everything. Sync first.",
        ),
    ];
    bars.into_iter().find(|(applies, _)| *applies).map(|(_, refusal)| refusal.to_owned())
}

pub fn delete(mut plan: Plan, app: &App, cascade: bool, world: &World) -> Read<Plan> {
    if app.meta().deletion_timestamp.is_some() {
        return Ok(plan.refused("The app is already being deleted."));
    }
    if !cascade {
        return Ok(plan.refused(format!(
            "KubeVela always cascades. To keep the objects, give the app the finalizer {ORPHAN_FINALIZER} first."
        )));
    }
    plan.effects
        .push("Deletes the app with its revisions and trackers. KubeVela then disposes of its objects.".to_owned());
    plan.deletes.push(Deletion { object: app.key().clone(), danger: None });
    match Ledger::read(app, Depth::Full, world) {
        Err(Unread::Loading) => return Err(Unread::Loading),
        Err(unread) => plan.unknowns.push(format!("What goes with the app is not known: {unread}.")),
        Ok(Ledger { damage: Some(damage), .. }) => {
            plan.unknowns.push(format!("What goes with the app is not known: {damage}."))
        }
        Ok(ledger) => list_fates(&mut plan, &ledger, |_| true),
    }
    plan.consent = Consent::TypeName(app.name().into());
    plan.basis = json!(app.meta().generation);
    plan.requests.push(Request::delete(world.locate(app.key())?, &app.meta().uid));
    Ok(plan.audited("ResourceDeleted", "deleted the app"))
}

/// Lists what goes, and what stays, when these trackers are deleted.
fn list_fates(plan: &mut Plan, ledger: &Ledger, is_deleted: impl Fn(&Held) -> bool) {
    let mut kept = Vec::new();
    for item in ledger.items.iter().filter(|item| !item.is_gone()) {
        let fate = ledger.fate(item, &is_deleted);
        match fate.outcome {
            Outcome::Deleted => plan.deletes.push(Deletion {
                object: item.key.clone(),
                danger: danger_of_deleting(&item.key.ty).map(String::from),
            }),
            Outcome::Unknown => {
                plan.unknowns.push(format!("The fate of {} is not known: {}.", item.resource(), fate.because))
            }
            Outcome::Kept if ledger.holder(item).is_some_and(&is_deleted) => {
                kept.push(Entry::field(&item.resource().to_string(), fate.because))
            }
            Outcome::Kept => {}
        }
    }
    if plan.deletes.iter().any(|deletion| deletion.danger.is_some()) {
        plan.consent = Consent::TypeName(ledger.app.name().into());
    }
    if !kept.is_empty() {
        plan.details
            .extend([Block::Heading(Tone::Heading.on("Kept")), Block::Table { header: Vec::new(), entries: kept }]);
    }
}
