//! What happened to an app and when, for a report.

use std::sync::Arc;

use super::{
    Case, Depth,
    hooks::{Attempt, Course, Scope, Step, attempts},
};
use crate::{
    api::Object,
    model::{Read, Time},
    world::World,
};

/// Its deployments, attempts and hook runs, as far as they are known; in order where their times are equal.
pub fn timeline(object: &Arc<Object>, world: &World) -> Read<Vec<(Time, String)>> {
    let case = Case::new(object, world, Depth::Full)?;
    let attempts = attempts(&case, Scope::AllKept);
    let mut moments = Vec::new();
    for operation in attempts.chunk_by(|one, other| one.started == other.started) {
        let start = operation.first().filter(|first| first.course != Course::Deletion);
        moments.extend(start.map(|first| {
            (first.started, format!("Sync to {} started by {}", first.revision(), first.initiator.name()))
        }));
        moments.extend(operation.iter().flat_map(of_attempt));
    }
    let history = case.app.status.history.iter();
    moments.extend(
        history.map(|each| (each.deployed_at, format!("Deployed {} (history id {})", each.revisions.short(), each.id))),
    );
    Ok(moments.into_iter().filter_map(|(at, what)| Some((at?, what))).collect())
}

fn of_attempt(attempt: &Attempt) -> Vec<(Option<Time>, String)> {
    let of_hook = |step: &Step| {
        let run = step.own_run()?;
        let end = run.exit_code().map_or_else(|| format!("ended: {}", step.result), |code| format!("exited {code}"));
        Some([
            (Some(run.created()), format!("{} started", step.subject())),
            (run.ended(), format!("{} {end}", step.subject())),
        ])
    };
    let end = (attempt.ended, format!("{}: {} ({})", attempt.phase, attempt.name(), attempt.message));
    attempt.steps.iter().filter_map(of_hook).flatten().chain([end]).collect()
}
