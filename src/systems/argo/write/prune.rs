//! A prune, and what any operation that prunes must tell first.

use super::{
    App,
    doomed::Doomed,
    guards,
    operation::Sync,
    selection,
    sync::{comparison_age, pin, start, warn_of_auto_sync},
};
use crate::{
    model::{Chosen, Consent, Plan, Read},
    text,
    world::World,
};

/// There is no verb for it: a prune is a sync of exactly the resources to delete.
pub fn prune(plan: &mut Plan, app: &App, chosen: &[Chosen], world: &World) -> Read<()> {
    let mut sync = Sync {
        pinned: pin(plan, app, &[]),
        prune: true,
        sync_options: app.spec.sync_policy.sync_options.clone(),
        ..Sync::default()
    };
    plan.title = format!("Prune {}", app.name());
    if guards::compared(plan, app) {
        match selection::resolve(app, chosen, &[]) {
            Ok(scope) => sync.resources = scope,
            Err(why) => plan.refusals.push(why),
        }
        let doomed = Doomed::by_prune(app, &sync.resources, &sync.sync_options, world);
        sync.resources = doomed.going.iter().map(|(id, _)| id.clone()).collect();
        match (sync.resources.len(), doomed.spared_count()) {
            (0, 0) if chosen.is_empty() => plan.refusals.push("Nothing awaits pruning.".into()),
            (0, 0) => plan.refusals.push("Nothing that was chosen awaits pruning.".into()),
            (0, _) => plan.refusals.push("Nothing can be pruned: all that has left Git is protected.".into()),
            (count, _) => plan.effects.push(format!(
                "Deletes {} no longer in Git at {}. Nothing is applied and no hook runs.",
                text::plural(count, "resource"),
                sync.pinned.short()
            )),
        }
        tell_pruning(plan, app, doomed);
        plan.effects.extend(comparison_age(app, world));
        plan.choices.resources =
            app.status.resources.iter().filter(|each| each.awaits_pruning()).map(selection::choice).collect();
    }
    warn_of_auto_sync(plan, app, "A prune");
    guards::idle(plan, app, world);
    start(plan, app, &sync, "", world)?;
    if sync.resources.is_empty() {
        // An empty list would be a full sync.
        plan.requests.clear();
    }
    Ok(())
}

/// Only a comparison tells what a revision lacks.
pub fn unseen_prune(plan: &mut Plan, app: &App, sync: &Sync) {
    if sync.prune && !sync.dry_run {
        let revision = sync.pinned.short();
        plan.unknowns.push(format!("Could not check what will be pruned: it is whatever {revision} lacks."));
        plan.consent = Consent::TypeName(app.name().into());
    }
}

pub fn tell_pruning(plan: &mut Plan, app: &App, doomed: Doomed) {
    let is_left_in_git = app.status.resources.iter().any(|each| !each.hook && !each.requires_pruning);
    if !is_left_in_git && !doomed.going.is_empty() {
        plan.warnings.push("The app renders empty: every one of its resources has left Git.".into());
        plan.consent = Consent::TypeName(app.name().into());
    }
    if app.status.operation_state.as_ref().is_some_and(|state| !state.operation.sync.manifests.is_empty()) {
        plan.unknowns.push("Could not check what has left Git: Argo CD is comparing with local manifests.".into());
    }
    doomed.warn_of_approval(plan, "Prune=confirm");
    doomed.tell(plan, app);
}
