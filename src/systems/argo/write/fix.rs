//! Fixes to one live object of an app: delete it, or remove one of its finalizers.

use std::sync::Arc;

use itertools::Itertools;
use serde_json::json;

use super::{App, audit, doomed, keeper, patch_if_unchanged, selection};
use crate::{
    api::{
        Object, Typed,
        argo::{
            HOOK_FINALIZER, POST_DELETE_FINALIZER, PRE_DELETE_FINALIZER, ResourceId, is_delete_hook_finalizer,
            is_resources_finalizer,
        },
        core::{JOB, Pod, REPLICA_SET},
    },
    model::{Action, Chosen, Consent, Deletion, Offer, Plan, Read, Ref, Request, Type, Unread},
    systems::argo::app::tracking,
    world::{World, argo::destination},
};

/// The kinds that hang below an app's resources, which the app itself does not list.
const OFFSPRING: [Type; 4] = [Pod::TYPE, Type::known("", "PersistentVolumeClaim"), REPLICA_SET, JOB];
/// A Pod is three owners below a CronJob's operator; the limit also ends a cycle.
const MOST_OWNERS: usize = 6;

/// The object that a user means by a kind and a name, on the app's destination.
pub fn find_resource(app: &Arc<Object>, chosen: &Chosen, world: &World) -> Read<Ref> {
    let app: &App = &app.typed()?;
    let cluster = destination(app, world)?;
    let found = listed(app).filter(|id| selection::matches(chosen, id)).unique().collect_vec();
    // A result repeats a cluster-scoped resource with the destination's namespace.
    let is_repeat =
        |id: &ResourceId| found.first().is_some_and(|first| first.namespace.is_empty() && first.name == id.name);
    match found.as_slice() {
        [id, rest @ ..] if rest.iter().all(|id| is_repeat(id)) => Ok(cluster.refer(id.ty(), &id.namespace, &id.name)),
        [] => {
            let known = OFFSPRING.into_iter().find(|ty| ty.kind.eq_ignore_ascii_case(&chosen.kind));
            let ty = known.unwrap_or_else(|| Type::new(chosen.group.trim_matches('*'), &chosen.kind));
            Ok(cluster.refer(ty, chosen.namespace.as_ref().unwrap_or(&app.spec.destination.namespace), &chosen.name))
        }
        several => Err(Unread::Missing(selection::ambiguity(chosen, several))),
    }
}

/// The app's resources, then the hooks and resources of its last operation.
fn listed(app: &App) -> impl Iterator<Item = &ResourceId> {
    let results = app.status.operation_state.iter().flat_map(|state| &state.sync_result.resources);
    app.status.resources.iter().map(|each| &each.id).chain(results.map(|task| &task.id))
}

fn names(id: &ResourceId, object: &Ref) -> bool {
    id.name == object.name && id.ty() == object.ty && (object.namespace.is_empty() || id.namespace == object.namespace)
}

/// The live object, if it exists and is the app's. Otherwise the plan is refused.
pub fn own_object(plan: &mut Plan, app: &App, resource: &Ref, world: &World) -> Read<Option<Arc<Object>>> {
    let Some(live) = world.object(resource)? else {
        plan.refusals.push(format!("{resource} does not exist in {}.", resource.context));
        return Ok(None);
    };
    if destination(app, world)?.context() != resource.context || !belongs(app, &live, world)? {
        plan.refusals.push(format!("{resource} does not belong to {}.", app.name()));
        return Ok(None);
    }
    plan.basis = json!(live.meta.uid);
    Ok(Some(live))
}

fn belongs(app: &App, live: &Arc<Object>, world: &World) -> Read<bool> {
    let instance = tracking::instance_name(app);
    let mut object = live.clone();
    for _ in 0..MOST_OWNERS {
        // Generated hooks of earlier operations are listed nowhere, and carry only this mark.
        let is_marked = tracking::instance_of(&object.meta) == Some(&instance);
        if is_marked || listed(app).any(|id| names(id, &object.key)) {
            return Ok(true);
        }
        let Some(owner) = object.meta.controller().or(object.meta.owner_references.first()) else { break };
        let ty = Type::from_api_version(&owner.api_version, &owner.kind);
        let Some(owner) = world.object(&Ref { ty, name: owner.name.clone(), ..object.key.clone() })? else { break };
        object = owner;
    }
    Ok(false)
}

pub fn delete(plan: &mut Plan, app: &App, resource: &Ref, world: &World) -> Read<()> {
    plan.title = format!("Delete {resource} of {}", app.name());
    let Some(live) = own_object(plan, app, resource, world)? else { return Ok(()) };
    if live.meta.deletion_timestamp.is_some()
        && let Some(finalizer) = live.meta.finalizers.first()
    {
        plan.refusals
            .push(format!("{resource} is already being deleted, and is held by {}.", live.meta.finalizers.join(", ")));
        let action = Action::RemoveFinalizer { from: Some(resource.clone()), finalizer: finalizer.clone() };
        plan.instead = Some(Offer::new(format!("Remove finalizer {finalizer}"), app.key().clone(), action));
    } else if app.running().is_some() && live.meta.finalizers.iter().any(|finalizer| finalizer == HOOK_FINALIZER) {
        plan.warnings.push("The running sync holds this hook with a finalizer, and will go on waiting for it.".into());
        plan.instead = Some(Offer::new("Terminate the sync", app.key().clone(), Action::Terminate));
    }
    plan.effects.push(format!("Deletes {resource} and whatever it owns, logs included."));
    plan.effects.push(
        match (live.meta.controller(), app.status.resources.iter().find(|each| names(&each.id, resource))) {
            (Some(owner), _) => format!("{}/{} controls it, and may replace it.", owner.kind, owner.name),
            (_, Some(listed)) if !listed.hook && listed.requires_pruning => {
                "It has left Git, so it will not come back.".into()
            }
            (_, Some(listed)) if !listed.hook => {
                format!("It is in Git, so the app creates it again {}.", keeper::next_applied(app))
            }
            _ => "If Git still has this hook, the next full sync runs it afresh.".into(),
        },
    );
    doomed::add_deletion(
        plan,
        app,
        Deletion { object: live.key.clone(), danger: doomed::danger(resource, Some(&live)) },
    );
    plan.requests.push(Request::delete(world.locate(resource)?, &live.meta.uid));
    plan.audit = audit(
        app,
        "ResourceDeleted",
        format!("deleted resource {}/{} '{}'", resource.ty.group, resource.ty.kind, resource.name),
    );
    Ok(())
}

pub fn remove_finalizer(plan: &mut Plan, app: &App, from: Option<&Ref>, finalizer: &str, world: &World) -> Read<()> {
    let from = from.unwrap_or(app.key());
    plan.title = format!("Remove finalizer {finalizer} from {from}");
    let live = if from == app.key() { Some(app.object.clone()) } else { own_object(plan, app, from, world)? };
    let Some(live) = live else { return Ok(()) };
    let (removed, left): (Vec<_>, Vec<_>) = live.meta.finalizers.iter().partition(|each| *each == finalizer);
    if removed.is_empty() {
        let has = if left.is_empty() { "none".to_owned() } else { left.iter().join(", ") };
        plan.refusals.push(format!("{from} has no finalizer {finalizer}: it has {has}."));
        return Ok(());
    }
    plan.warnings.push(skipped_without(finalizer));
    plan.effects.push(match live.meta.deletion_timestamp {
        None => "It is not being deleted, so it stays, and a controller may put the finalizer back.".into(),
        Some(_) if left.is_empty() => {
            plan.deletes.push(Deletion {
                object: live.key.clone(),
                danger: doomed::danger(from, None).filter(|_| from != app.key()),
            });
            "Nothing else holds it, so it goes at once.".into()
        }
        Some(_) => format!("It is still held by {}.", left.iter().join(", ")),
    });
    plan.consent = Consent::TypeName(app.name().into());
    plan.requests.push(patch_if_unchanged(&live, json!({"metadata": {"finalizers": left}}), world)?);
    plan.audit = audit(app, "ResourceUpdated", format!("removed finalizer {finalizer} from {from}"));
    Ok(())
}

fn skipped_without(finalizer: &str) -> String {
    let skipped = match finalizer {
        HOOK_FINALIZER => "recording the hook's result: a sync that waits for it fails once it is gone",
        "kubernetes.io/pvc-protection" | "kubernetes.io/pv-protection" => "waiting until nothing uses the volume",
        "foregroundDeletion" => "waiting for the objects that it owns to go",
        _ if is_resources_finalizer(finalizer) => "deleting the app's resources, which stay in the cluster",
        _ if is_delete_hook_finalizer(finalizer) && finalizer.ends_with("/cleanup") => {
            "removing the delete hooks that have run"
        }
        PRE_DELETE_FINALIZER => "the app's PreDelete hooks",
        POST_DELETE_FINALIZER => "the app's PostDelete hooks",
        _ => {
            return format!(
                "This skips whatever the owner of {finalizer} cleans up, which may lie outside the cluster."
            );
        }
    };
    format!("This skips {skipped}.")
}
