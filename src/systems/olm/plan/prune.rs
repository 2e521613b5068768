//! Prune deletes leftover records. An upgrade already removes the objects that a new bundle drops.

use std::sync::Arc;

use super::Target;
use crate::{
    api::{
        Live, Object, condition,
        olm::{BundleDeployment, ObjectSet, TEARDOWN_FINALIZER},
    },
    model::{Chosen, Deletion, Plan, Read, Request, Unread},
    systems::olm::{
        bundle,
        links::{self, Bundles},
    },
    text,
    world::World,
};

pub fn plan(mut plan: Plan, target: &Target, chosen: &[Chosen], world: &World) -> Read<Plan> {
    let mut found = match leftovers(target, world) {
        Err(Unread::Loading) => return Err(Unread::Loading),
        Err(unread) => return Ok(plan.refused(format!("What is left over cannot be known: {unread}."))),
        Ok(found) => found,
    };
    if let Some(stranger) = chosen.iter().find(|choice| !found.iter().any(|object| choice.names(&object.key))) {
        return Ok(plan.refused(format!("{stranger} is not one of its leftover records.")));
    }
    found.retain(|object| chosen.is_empty() || chosen.iter().any(|choice| choice.names(&object.key)));
    let Some(first) = found.first() else {
        return Ok(plan.refused(
            "There is nothing to prune. Only superseded or orphaned Bundles and archived object sets can be.",
        ));
    };
    let count = text::plural(found.len(), &first.key.ty.kind);
    plan.effects.push(format!("Deletes {count} that nothing runs or wants. No installed object goes with them."));
    if matches!(target, Target::Operator(_) | Target::Deployment(_)) {
        plan.effects.push(
            "If the limit on Bundles has stopped the deployment, it goes on to install its present source.".to_owned(),
        );
    }
    for object in found {
        plan.requests.push(Request::delete(world.locate(&object.key)?, &object.meta.uid));
        plan.deletes.push(Deletion { object: object.key.clone(), danger: None });
    }
    Ok(plan.audited("ResourceDeleted", format!("pruned {count}")))
}

pub fn leftovers(target: &Target, world: &World) -> Read<Vec<Arc<Object>>> {
    let superseded = |deployment: &Live<BundleDeployment>| {
        Ok(Bundles::of(deployment, world)?.superseded().map(|each| each.object.clone()).collect())
    };
    match target {
        Target::Operator(operator) => {
            links::deployment_of(operator, world)?.as_ref().map_or(Ok(Vec::new()), superseded)
        }
        Target::Deployment(deployment) => superseded(deployment),
        Target::Bundle(one) => Ok(Vec::from_iter(bundle::why_unwanted(one, world)?.map(|_| one.object.clone()))),
        Target::Extension(extension) => {
            Ok(links::object_sets(extension, world)?.into_iter().filter(is_torn_down).map(|set| set.object).collect())
        }
        Target::Catalog => Ok(Vec::new()),
    }
}

/// Deleting any other object set would uninstall what it holds.
fn is_torn_down(set: &Live<ObjectSet>) -> bool {
    set.spec.is_archived()
        && condition(&set.status.conditions, "Progressing").is_some_and(|progressing| progressing.reason == "Archived")
        && !set.meta().finalizers.iter().any(|finalizer| finalizer == TEARDOWN_FINALIZER)
}
