//! A sync to an entry of the history.

use itertools::Itertools;

use super::{
    App, audit, guards,
    operation::{self, Force, Pinned, Strategy, Sync},
    prune::unseen_prune,
};
use crate::{
    api::argo::Deployed,
    model::{Action, Offer, Plan, Read},
    text,
    world::World,
};

pub fn rollback(plan: &mut Plan, app: &App, id: i64, prune: bool, dry_run: bool, world: &World) -> Read<()> {
    plan.title = format!("Roll {} back to entry {id}", app.name());
    guards::idle(plan, app, world);
    guards::may_start(plan, app, world);
    if app.spec.sync_policy.auto_sync().is_some() {
        plan.refusals.push("Auto-sync is on and would undo a rollback within seconds. Suspend it first.".into());
        plan.instead = Some(Offer::new("Turn auto-sync off", app.key().clone(), Action::Suspend));
    }
    let Some(entry) = app.status.history.iter().find(|entry| entry.id == id) else {
        let ids = app.status.history.iter().map(|entry| entry.id).join(", ");
        let known = if ids.is_empty() { "it is empty".to_owned() } else { format!("it has {ids}") };
        plan.refusals.push(format!("The history has no entry with id {id}: {known}."));
        return Ok(());
    };
    let (revisions, sources) = (entry.revisions.all(), entry.all_sources());
    if sources.is_empty() || sources.len() != revisions.len() {
        plan.refusals.push(format!("History entry {id} does not record its sources. Sync to its revision instead."));
        return Ok(());
    }
    let sync = Sync {
        pinned: Pinned::new(!entry.sources.is_empty(), revisions.into(), sources.into()),
        prune,
        dry_run,
        resources: Vec::new(),
        sync_options: app.spec.sync_policy.sync_options.clone(),
        sync_strategy: Strategy::Apply(Force::default()),
    };
    if sync.pinned.is_ignored(app, world) {
        plan.refusals.push("Argo CD before 2.12 cannot roll back an app with several sources.".into());
    }
    describe(plan, entry, &sync, world);
    unseen_prune(plan, app, &sync);
    plan.audit = audit(app, "OperationStarted", format!("initiated rollback to {id}"));
    operation::start(plan, app, &sync, None, "", world)
}

fn describe(plan: &mut Plan, entry: &Deployed, sync: &Sync, world: &World) {
    let when = entry.deployed_at.map(|time| format!(" {} ago", text::age(world.now() - time))).unwrap_or_default();
    let verb = if sync.dry_run { "Validates" } else { "Applies" };
    plan.effects
        .push(format!("{verb} {}, with the source settings that it was deployed with{when}.", sync.pinned.short()));
    plan.effects.push("The spec stays as it is, so the next sync deploys the tracked revision again.".into());
    if !sync.prune {
        plan.effects.push("Resources added since then are left in place.".into());
    }
    plan.warnings.push("No hook runs in a rollback, and it is not retried.".into());
}
