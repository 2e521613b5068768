//! An app's place in its set's rollout, for the app's own row and plans.

use super::{patience::TO_ACT, rollout::Set};
use crate::{
    api::{
        Object,
        argo::set::{ApplicationSet, Turn, set_of},
    },
    model::{Finding, Link, Read, Severity, State},
    world::World,
};

/// The app's set, if its controller orders the syncs by steps.
pub fn rolling_set(app: &Object, world: &World) -> Read<Option<Set>> {
    let Some(name) = set_of(&app.meta) else { return Ok(None) };
    let set = world.get::<ApplicationSet>(&app.meta.namespace, name)?;
    Ok(set.filter(|set| !set.spec.strategy.steps().is_empty() && !set.status.entries.is_empty()))
}

/// For an OutOfSync app whose turn has not come: with auto-sync off, it would otherwise look forgotten.
pub fn awaits_turn(app: &Object, world: &World) -> Option<Finding> {
    let set = rolling_set(app, world).ok()??;
    let entry = set.status.entry(&app.meta.name).filter(|entry| match entry.status {
        Turn::Pending => !world.has_lasted(entry.last_transition_time, TO_ACT),
        ref turn => *turn == Turn::Waiting,
    })?;
    // Before 2.13 an app in no step claims step 1.
    let rule = |number: usize| set.spec.strategy.steps().get(number - 1).filter(|rule| rule.matches(&app.meta.labels));
    let name = set.name();
    let finding = match entry.step_number().and_then(|number| Some((number, rule(number)?))) {
        None => {
            Finding::new("in-no-step", State::Attention, format!("matches no step of {name}, so nothing will sync it"))
                .next("Fix its labels, or give the set a last step without expressions.")
        }
        Some((number, rule)) if rule.is_gate() => Finding::new(
            "behind-gate",
            State::Attention,
            format!("waits in step {number} of {name}, whose maxUpdate is 0"),
        )
        .severity(Severity::Info)
        .next("Sync the step by hand when its turn comes, or resume the set if it is suspended."),
        Some((number, _)) => {
            Finding::new("awaits-turn", State::Progressing, format!("waits for its turn in step {number} of {name}"))
                .next("Wait for the rollout. A sync by hand would bypass its order.")
        }
    };
    Some(finding.link(Link::tab(set.key().clone(), "Rollout")))
}
