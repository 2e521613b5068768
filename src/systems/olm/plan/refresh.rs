//! Refresh asks for one reconcile, which is not read-only here. Sync sends that along the chain.

use std::sync::Arc;

use serde_json::json;

use super::Target;
use crate::{
    api::{
        Object,
        olm::{Source, SourceType, is_exact_version},
    },
    model::{Plan, Read, SyncChoices},
    systems::{
        olm::{
            links::{self, Bundles},
            resolution,
        },
        shared::reconciler,
    },
    world::World,
};

pub fn one(mut plan: Plan, object: &Arc<Object>, world: &World) -> Read<Plan> {
    add(&mut plan, object, world)?;
    plan.effects.push("Nothing acknowledges it: the status changes only if the outcome does.".to_owned());
    Ok(plan)
}

pub fn chain(mut plan: Plan, object: &Arc<Object>, choices: &SyncChoices, world: &World) -> Read<Plan> {
    reconciler::refuse_choices(&mut plan, choices);
    plan.effects.push(
        "There is no sync here, as nothing waits for one. This refreshes each link of the chain instead.".to_owned(),
    );
    add(&mut plan, object, world)?;
    let deployment = match Target::of(object)? {
        Target::Operator(operator) => {
            let found = links::deployment_of(&operator, world)?;
            if let Some(found) = &found {
                add(&mut plan, &found.object, world)?;
            }
            found
        }
        Target::Deployment(deployment) => Some(deployment),
        _ => None,
    };
    if let Some(deployment) = deployment
        && let Some(wanted) = Bundles::of(&deployment, world)?.wanted()
    {
        add(&mut plan, &wanted.object, world)?;
    }
    Ok(plan)
}

fn add(plan: &mut Plan, object: &Arc<Object>, world: &World) -> Read<()> {
    let (effect, risk) = consequences(&Target::of(object)?, plan, world);
    plan.effects.push(format!("{} {effect}.", object.key));
    plan.warnings.extend(risk.map(|risk| format!("This is not read-only: {risk}.")));
    plan.requests.push(reconciler::annotate(object, Some(world.now()), world)?);
    plan.basis = json!([plan.basis.take(), object.meta.uid, object.meta.generation]);
    Ok(())
}

/// What a reconcile does, and what of that may surprise.
fn consequences(target: &Target, plan: &mut Plan, world: &World) -> (&'static str, Option<String>) {
    match target {
        Target::Operator(operator) => {
            plan.warnings
                .extend(resolution::threat(operator, world).map(|threat| format!("Beware: {}.", threat.summary)));
            ("is resolved again", upgrade_risk(&operator.spec.version))
        }
        Target::Extension(extension) => {
            ("is resolved and applied again, even if it was blocked", upgrade_risk(&extension.package().version))
        }
        Target::Catalog => ("retries a failed pull; one that is healthy does nothing until its next poll", None),
        Target::Bundle(bundle) if bundle.spec.source.kind == SourceType::Image => {
            ("reads its unpack pod again, with no new pull", None)
        }
        Target::Bundle(bundle) => ("fetches its source again", fetch_risk(&bundle.spec.source)),
        Target::Deployment(deployment) if deployment.spec.template.is_some() => (
            "is applied again from its stored Bundle, and fetches nothing",
            Some("it undoes changes made by hand".to_owned()),
        ),
        Target::Deployment(deployment) => {
            ("fetches its source and is applied again", fetch_risk(deployment.spec.source()))
        }
    }
}

fn upgrade_risk(version: &str) -> Option<String> {
    match version {
        "" => Some("no version is pinned, so it upgrades to the newest that the catalog allows".to_owned()),
        range => (!is_exact_version(range)).then(|| format!("it upgrades to the newest version within {range}")),
    }
}

fn fetch_risk(source: &Source) -> Option<String> {
    let can_move = match source.kind {
        SourceType::Git => source.git.reference.commit.is_empty(),
        SourceType::Image => !source.image.reference.contains('@'),
        _ => true,
    };
    can_move.then(|| format!("if {source} has changed, the new content is deployed, removals included"))
}
