//! What the list keeps of an app.

use std::sync::Arc;

use super::{App, Depth, diagnosis, progress::Progress};
use crate::{
    api::{Object, kubevela::Phase},
    model::{Column, Read, Shown, Summary, Tone},
    systems::shared::reconciler::{self, Cells},
    world::World,
};

pub const COLUMNS: &[Column] = &[
    Column::new("phase", "PHASE", 18, Shown::Always),
    Column::new("steps", "STEPS", 5, Shown::Always),
    Column::new("healthy", "HEALTHY", 7, Shown::IfWide),
    Column::new("revision", "REVISION", 8, Shown::IfWide),
];

pub fn summarize(object: &Arc<Object>, world: &World) -> Read<Summary> {
    let app: App = object.typed()?;
    let status = &app.status;
    let healthy = status.services.iter().filter(|service| service.is_healthy()).count();
    let revision = status.latest_revision.revision;
    let facts = Cells::default()
        .toned("phase", &status.phase, phase_tone(&status.phase))
        .text("steps", Progress::of(&app, world).fraction())
        .text(
            "healthy",
            if status.services.is_empty() { String::new() } else { format!("{healthy}/{}", status.services.len()) },
        )
        .text("revision", if revision == 0 { String::new() } else { format!("v{revision}") });
    let run_changed = status.workflow.as_ref().and_then(|run| run.end_time.or(run.start_time));
    let since = object.meta.deletion_timestamp.or(run_changed);
    Ok(reconciler::summary(&diagnosis::findings(&app, Depth::Row, world), since, facts))
}

pub fn phase_tone(phase: &Phase) -> Tone {
    match phase {
        Phase::Running => Tone::Good,
        Phase::Rendering | Phase::RunningWorkflow | Phase::WorkflowFinished | Phase::Deleting => Tone::Busy,
        Phase::WorkflowSuspending | Phase::WorkflowTerminated => Tone::Warning,
        Phase::Starting | Phase::GeneratingPolicy | Phase::WorkflowFailed | Phase::Unhealthy => Tone::Bad,
        Phase::Absent | Phase::Other(_) => Tone::Unknown,
    }
}
