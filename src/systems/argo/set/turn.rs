//! An app's place in its set's rollout, for the app's own row and plans.

use super::rollout::Set;
use crate::{
    api::{
        Object, Typed,
        argo::set::{ApplicationSet, Turn},
    },
    model::{Finding, Link, Read, State},
    world::World,
};

/// The app's set, if its controller orders the syncs by steps.
pub fn rolling_set(app: &Object, world: &World) -> Read<Option<Set>> {
    let Some(owner) = app.meta.controller().filter(|owner| owner.kind == ApplicationSet::TYPE.kind) else {
        return Ok(None);
    };
    let set = world.get::<ApplicationSet>(&app.meta.namespace, &owner.name)?;
    Ok(set.filter(|set| !set.spec.strategy.steps().is_empty() && !set.status.entries.is_empty()))
}

/// For an OutOfSync app that its set's rollout will sync: with auto-sync off, it would otherwise look forgotten.
pub fn awaits_turn(app: &Object, world: &World) -> Option<Finding> {
    let set = rolling_set(app, world).ok()??;
    let entry =
        set.status.entry(&app.meta.name).filter(|entry| matches!(entry.status, Turn::Waiting | Turn::Pending))?;
    let number = entry.step_number()?;
    // Before 2.13 an app in no step claims step 1.
    let step = set.spec.strategy.steps().get(number - 1).filter(|step| step.matches(&app.meta.labels))?;
    let finding = Finding::new(
        "awaits-turn",
        State::Progressing,
        format!("waits for its turn in step {number} of {}", set.name()),
    )
    .next("Wait for the rollout. A sync by hand would bypass its order.")
    .link(Link::tab(set.key().clone(), "Rollout"));
    (!step.is_gate()).then_some(finding)
}
