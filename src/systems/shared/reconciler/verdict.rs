//! Findings that any reconciled object can have, and the row that follows from them.

use chrono::TimeDelta;

use super::Cells;
use crate::{
    api::Object,
    model::{Finding, State, Summary, Time, Unread},
    systems::shared::{cause_of, summary_of, written_at},
    world::World,
};

/// How long a working controller may take to notice an edit.
const PATIENCE: TimeDelta = TimeDelta::minutes(2);

pub fn summary(findings: &[Finding], since: Option<Time>, facts: Cells) -> Summary {
    Summary { cause: cause_of(findings), since, facts: Some(Box::new(facts)), ..summary_of(findings) }
}

/// Says that a verdict lacks something. Nothing is said while it is still on its way.
pub fn unreadable(code: &'static str, what: &str, unread: &Unread) -> Option<Finding> {
    (*unread != Unread::Loading).then(|| {
        Finding::new(code, State::Unknown, format!("cannot read {what}: {unread}"))
            .next("Until that can be read, a fault there would not show here.")
    })
}

/// Marks a status that is older than its spec, or missing.
pub fn lag(object: &Object, observed: Option<i64>, world: &World) -> Option<Finding> {
    let generation = object.meta.generation;
    let (code, summary) = match observed {
        Some(observed) if observed >= generation => return None,
        Some(observed) => {
            ("status-is-stale", format!("the status describes generation {observed}, and the spec is at {generation}"))
        }
        None => ("not-reconciled", "no controller has written a status yet".to_owned()),
    };
    let edited = written_at(object, "spec").or(object.meta.creation_timestamp);
    let is_late = edited.is_some_and(|edited| world.is_past_grace(edited, PATIENCE));
    let state = if is_late { State::Unknown } else { State::Progressing };
    Some(Finding::new(code, state, summary).next("If this lasts, check that the controller is running."))
}
