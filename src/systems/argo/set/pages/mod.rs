//! A set's tabs.

mod board;
mod members;
mod overview;
mod report;

use std::sync::Arc;

use super::{
    Standing,
    findings::Diagnosis,
    rollout::{Rollout, Set},
};
use crate::{
    api::{Condition, Object, Truth},
    model::{Page, Read, State, Text, View},
    systems::{
        Tab,
        shared::{Depth, conditions_page},
    },
    text,
    world::World,
};

pub const OVERVIEW: Tab = Tab::new("Overview", overview::show);
pub const ROLLOUT: Tab = Tab::new("Rollout", board::show).printed_by("rollout", report::json);
pub const APPS: Tab = Tab::new("Apps", apps);
pub const CONDITIONS: Tab = Tab::new("Conditions", conditions);

fn apps(set: &Arc<Object>, _: &View, world: &World) -> Read<Page> {
    let rollout = Rollout::read(set, Depth::Full, world)?;
    if rollout.members().next().is_none() {
        return Ok(Page::note("The set has no apps. Its Generators tab shows what it would generate."));
    }
    Ok(members::apps_page(&rollout, world))
}

fn conditions(set: &Arc<Object>, _: &View, world: &World) -> Read<Page> {
    let set: Set = set.typed()?;
    let has_error = set.status.error().is_some();
    let judge = |condition: &Condition| match (condition.kind.as_str(), &condition.status) {
        ("ErrorOccurred", Truth::True) => State::Failed,
        ("RolloutProgressing", Truth::True) => State::Progressing,
        ("ErrorOccurred" | "RolloutProgressing", Truth::False)
        | ("ParametersGenerated" | "ResourcesUpToDate", Truth::True) => State::Ok,
        ("ParametersGenerated" | "ResourcesUpToDate", Truth::False) if has_error => State::Failed,
        // What 2.8 says on every pass of a rollout.
        ("ParametersGenerated", Truth::False) => State::Progressing,
        _ => State::Unknown,
    };
    Ok(conditions_page(&set.status.conditions, world, judge))
}

/// Where the rollout stands and what it waits for, in one sentence.
fn headline(diagnosis: &Diagnosis, world: &World) -> Text {
    let progress = diagnosis.progress();
    let state = diagnosis.lead().map_or(State::Ok, |lead| lead.state);
    let age = diagnosis.since.map(|since| text::age(world.now() - since));
    match (age, progress.line.split_once(": ")) {
        (Some(age), _) if progress.standing == Standing::Done => state.mark(format!("{}, {age} ago", progress.line)),
        (Some(age), Some((place, cause))) if place.contains(" at step ") => {
            state.mark(format!("{place} for {age}: {cause}"))
        }
        _ => state.mark(progress.line),
    }
}
