//! The actions that fit an app, or one of its resources, as it stands.

use std::sync::Arc;

use super::{App, restart::is_restartable, running};
use crate::{
    api::{Object, argo::Phase},
    model::{Action, Offer, Read, Ref, SyncChoices},
    systems::shared::fitting,
    world::World,
};

pub fn offers(object: &Arc<Object>, _: &World) -> Read<Vec<Offer>> {
    let app: &App = &object.typed()?;
    let is_alive = app.meta().deletion_timestamp.is_none();
    let can_start = is_alive && app.operation.is_none();
    let running = app.running();
    let is_automated = app.spec.sync_policy.auto_sync().is_some();
    let sync_again = Action::Sync(SyncChoices { terminate_first: true, ..SyncChoices::default() });
    let all = [
        (running::waiting(app).is_some(), "Approve the deletions", Action::Approve),
        (is_alive && running.is_some(), "Terminate, then sync", sync_again),
        (running.is_some_and(|state| state.phase == Phase::Running), "Terminate", Action::Terminate),
        (can_start, "Sync", Action::sync()),
        (can_start && app.status.resources.iter().any(|each| each.awaits_pruning()), "Prune", Action::PRUNE),
        (true, "Refresh", Action::REFRESH),
        (true, "Hard refresh", Action::HARD_REFRESH),
        (is_alive && is_automated, "Turn auto-sync off", Action::Suspend),
        (is_alive && !is_automated, "Turn auto-sync on", Action::Resume),
        (is_alive, "Delete the app and its resources", Action::Delete { cascade: true }),
        (is_alive, "Delete the app, keep its resources", Action::Delete { cascade: false }),
    ];
    let previous = app.status.history.iter().nth_back(1).filter(|_| can_start).map(|entry| {
        let action = Action::Rollback { id: entry.id, prune: false, dry_run: false };
        Offer::new(format!("Roll back to {}", entry.revisions.short()), app.key().clone(), action)
    });
    Ok(fitting(app.key(), all).into_iter().chain(previous).chain(finalizer_offers(app.key(), object, None)).collect())
}

/// The fixes for one live object of the app.
pub fn resource_offers(app: &Ref, live: &Object) -> Vec<Offer> {
    let key = &live.key;
    if live.meta.deletion_timestamp.is_some() {
        return finalizer_offers(app, live, Some(key));
    }
    let restart = is_restartable(&key.ty)
        .then(|| Offer::new(format!("Restart {key}"), app.clone(), Action::Restart(key.clone())));
    restart
        .into_iter()
        .chain([Offer::new(format!("Delete {key}"), app.clone(), Action::DeleteResource(key.clone()))])
        .collect()
}

/// A finalizer is in the way only once its object is being deleted.
fn finalizer_offers(app: &Ref, object: &Object, from: Option<&Ref>) -> Vec<Offer> {
    let holding = object.meta.finalizers.iter().filter(|_| object.meta.deletion_timestamp.is_some());
    let offer = |finalizer: &String| {
        let action = Action::RemoveFinalizer { from: from.cloned(), finalizer: finalizer.clone() };
        Offer::new(format!("Remove finalizer {finalizer}"), app.clone(), action)
    };
    holding.map(offer).collect()
}
