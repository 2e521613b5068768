//! ApplicationSets: where a rollout stands, what holds it, and how to move or stop it.
//!
//! `rollout` joins the set's entries with its live apps, `hold` judges each app of the open step, and `findings`
//! puts that into words. The row, the pages and the plans all start from those three.

mod controllers;
mod findings;
mod hold;
mod member;
mod pages;
mod patience;
mod plans;
mod rollout;
mod row;
mod timeline;
mod turn;

use std::sync::Arc;

use findings::Diagnosis;
pub use pages::{APPS, CONDITIONS, OVERVIEW, ROLLOUT};
pub use plans::{Advice, manual_sync_advice, offers, plan};
use rollout::Rollout;
pub use row::{COLUMNS, summarize};
pub use timeline::remember;
pub use turn::awaits_turn;

use crate::{
    api::Object,
    model::{Finding, Read, Ref, Unread},
    systems::shared::Depth,
    text,
    world::World,
};

pub fn diagnose(set: &Arc<Object>, world: &World) -> Read<Vec<Finding>> {
    match Rollout::read(set, Depth::Full, world) {
        Ok(rollout) => Ok(Diagnosis::of(&rollout, world).into_findings()),
        Err(Unread::Loading) => Err(Unread::Loading),
        Err(unread) => Ok(findings::without_apps(&set.typed()?, &unread, world)),
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Done,
    Moving,
    /// It will not go on without a person.
    Stopped,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Progress {
    pub standing: Standing,
    /// Where the rollout stands and what it waits for.
    pub line: String,
}

/// Unlike the set's state, this leaves out what does not keep the rollout from its end, such as an app in no step.
pub fn progress(set: &Arc<Object>, world: &World) -> Read<Progress> {
    Ok(Diagnosis::of(&Rollout::read(set, Depth::Row, world)?, world).progress())
}

/// The live apps of a step, numbered from 1.
pub fn step_apps(set: &Arc<Object>, step: usize, world: &World) -> Read<Vec<Ref>> {
    let rollout = Rollout::read(set, Depth::Row, world)?;
    let found = rollout.steps.iter().find(|each| each.number == step).ok_or_else(|| {
        Unread::Missing(format!("{} has no step {step}: it has {}", set.key, text::plural(rollout.steps.len(), "step")))
    })?;
    Ok(member::keys(&found.members))
}

/// Every live app of the set.
pub fn all_apps(set: &Arc<Object>, world: &World) -> Read<Vec<Ref>> {
    Ok(member::keys(Rollout::read(set, Depth::Row, world)?.members()))
}
