//! How an operation that we started is getting on.

use std::sync::Arc;

use super::{App, operation::MARK};
use crate::{
    api::{
        Object,
        argo::{Applied, Operation, OperationState, Phase},
    },
    model::Read,
    text,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Progress {
    Queued,
    Running(String),
    Succeeded(String),
    Failed(String),
    /// The app records another operation, or none.
    Replaced,
}

/// The progress of the operation with this mark, or with none of the latest.
pub fn progress(object: &Arc<Object>, mark: Option<&str>) -> Read<Progress> {
    let app: App = object.typed()?;
    let is_ours = |operation: &Operation| {
        mark.is_none_or(|mark| operation.info.iter().any(|info| info.name == MARK && info.value == mark))
    };
    let is_pending = app.operation.as_ref().is_some_and(is_ours);
    Ok(match app.status.operation_state.as_ref().filter(|state| is_ours(&state.operation)) {
        Some(state) if !state.phase.is_final() && state.message.is_empty() => Progress::Running("started".into()),
        Some(state) if !state.phase.is_final() => Progress::Running(state.message.clone()),
        _ if is_pending => Progress::Queued,
        Some(state) if state.phase == Phase::Succeeded => Progress::Succeeded(success(state)),
        Some(state) => Progress::Failed(failure(state)),
        None => Progress::Replaced,
    })
}

/// A prune that matched nothing succeeds too, so say what went.
fn success(state: &OperationState) -> String {
    let sync = &state.operation.sync;
    let pruned = state.sync_result.resources.iter().filter(|task| task.status == Applied::Pruned);
    match text::some_of(pruned.map(|task| &task.id), 10) {
        _ if !sync.prune => state.message.clone(),
        none if none.is_empty() => format!("{}; nothing was pruned", state.message),
        names => format!("{}; {} {names}", state.message, if sync.dry_run { "would prune" } else { "pruned" }),
    }
}

/// The operation's own message does not name a failed hook.
fn failure(state: &OperationState) -> String {
    let mut tasks = state.sync_result.resources.iter();
    match tasks.find(|task| task.hook_phase.is_failure() && !state.message.contains(&task.message)) {
        Some(task) => format!("{}; {}: {}", state.message, task.id, task.message),
        None => state.message.clone(),
    }
}
