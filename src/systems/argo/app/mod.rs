//! An Application: its row, its diagnosis, and the tabs that explain it.

mod case;
mod facts;
mod findings;
pub mod hooks;
mod tabs;
mod timeline;
pub mod tracking;

use std::sync::Arc;

pub use case::conditions_of;
use case::{Case, Depth};
pub use facts::*;
pub use tabs::{CONDITIONS, HOOKS, OVERVIEW};
pub use timeline::timeline;

use crate::{
    api::Object,
    model::{Finding, Read, Summary},
    systems::shared::summary_of,
    world::World,
};

pub fn summarize(object: &Arc<Object>, world: &World) -> Read<Summary> {
    let facts = AppFacts::read(object)?;
    let findings = if facts.tell_all() {
        findings::from_facts(&facts, object, world)
    } else {
        findings::all(&Case::new(object, world, Depth::Row)?, &facts)
    };
    let summary = summary_of(&findings);
    Ok(Summary {
        cause: findings.first().map(|finding| finding.code.replace('-', " ").into()).unwrap_or_default(),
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
