//! An Application: its row, its diagnosis, and the tabs that explain it.

mod case;
mod facts;
mod findings;
pub mod hooks;
mod lean;
mod tabs;
mod timeline;
pub mod tracking;

use std::sync::Arc;

use case::Case;
pub use facts::*;
pub use tabs::{CONDITIONS, HOOKS, OVERVIEW};
pub use timeline::timeline;

use crate::{
    api::Object,
    model::{Finding, Read, Summary},
    systems::shared::{Depth, cause_of, summary_of},
    world::World,
};

pub fn summarize(object: &Arc<Object>, world: &World) -> Read<Summary> {
    let facts = AppFacts::read(object)?;
    let findings = match findings::from_facts(&facts, object, world) {
        Some(findings) => findings,
        None => findings::all(&Case::new(object, world, Depth::Row)?, &facts),
    };
    let summary = summary_of(&findings);
    Ok(Summary {
        cause: cause_of(&findings),
        since: facts.last_change(),
        overdue: findings::overdue(&facts, &object.meta, world)
            .filter(|_| !findings::outranks_silence(summary.state, &facts)),
        facts: Some(Box::new(facts)),
        ..summary
    })
}

pub fn diagnose(object: &Arc<Object>, world: &World) -> Read<Vec<Finding>> {
    Ok(findings::all(&Case::new(object, world, Depth::Full)?, &AppFacts::read(object)?))
}
