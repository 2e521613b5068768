//! An app that is out of sync because its set's rollout has not come to it. A sync by hand would jump the order.

use std::{collections::HashMap, sync::Arc};

use serde::Deserialize;

use super::AppFacts;
use crate::{
    api::{
        Typed,
        argo::set::{AppEntry, ApplicationSet, Turn},
    },
    model::{Finding, Link, Ref, State, Str},
    world::World,
};

pub const CODES: [&str; 2] = [AWAITS_STEP, IN_NO_STEP];
const AWAITS_STEP: &str = "awaits-its-step";
const IN_NO_STEP: &str = "in-no-step";

/// A rolling set's entries by app, made once for each version of the set however many apps ask.
#[derive(Deserialize)]
#[serde(from = "ApplicationSet")]
struct Turns(HashMap<Str, Arc<AppEntry>>);

impl From<ApplicationSet> for Turns {
    fn from(set: ApplicationSet) -> Self {
        let is_rolling = !set.spec.strategy.steps().is_empty();
        Self(
            set.status
                .entries
                .into_iter()
                .filter(|_| is_rolling)
                .map(|entry| (entry.application.clone(), entry))
                .collect(),
        )
    }
}

pub fn finding(facts: &AppFacts, app: &Ref, world: &World) -> Option<Finding> {
    let set = (!facts.set.is_empty()).then(|| world.refer(ApplicationSet::TYPE, &app.namespace, &facts.set))?;
    let turns = world.object(&set).ok()??.decode::<Turns>().ok().filter(|turns| !turns.0.is_empty())?;
    let finding = match turns.0.get(&app.name).and_then(|entry| Some((entry.step_number()?, &entry.status))) {
        Some((step, Turn::Waiting)) => Finding::new(
            AWAITS_STEP,
            State::Progressing,
            format!("waits for step {step} of the rollout of {}", set.name),
        )
        .next("Follow the rollout. A sync by hand would jump its order."),
        Some(_) => return None,
        None => Finding::new(
            IN_NO_STEP,
            State::Attention,
            format!("out of sync, and in no step of the rollout of {}", set.name),
        )
        .next("Give it labels that a step matches, or sync it by hand."),
    };
    Some(finding.link(Link::tab(set, "Rollout")))
}
