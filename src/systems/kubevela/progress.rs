//! A workflow's steps: those that the status records, merged with those that are not reached yet.

use std::collections::HashMap;

use serde_json::json;

use super::App;
use crate::{
    api::kubevela::{Step, StepPhase, StepReason, StepSpec, WorkflowSpec},
    model::State,
    world::World,
};

pub struct Progress<'a> {
    pub stages: Vec<Stage<'a>>,
    /// False when steps may follow that we cannot name.
    pub is_complete: bool,
}

/// One step, as declared and as run.
pub struct Stage<'a> {
    pub spec: StepSpec,
    /// `None` until it is reached.
    pub record: Option<&'a Step>,
    pub children: Vec<Stage<'a>>,
}

impl<'a> Progress<'a> {
    pub fn of(app: &'a App, world: &World) -> Self {
        let Some(run) = &app.status.workflow else {
            return Self { stages: Vec::new(), is_complete: true };
        };
        let declared = declared(app, run.finished, world);
        let merged = declared.and_then(|declared| merge(declared, &run.steps, !run.finished));
        Self { is_complete: run.finished || merged.is_some(), stages: merged.unwrap_or_else(|| recorded(&run.steps)) }
    }

    /// The steps that do work: each group gives way to its sub-steps.
    pub fn leaves(&self) -> impl Iterator<Item = &Stage<'a>> {
        self.stages
            .iter()
            .flat_map(|stage| if stage.children.is_empty() { std::slice::from_ref(stage) } else { &stage.children })
    }

    /// `1/3`: how many steps have succeeded.
    pub fn fraction(&self) -> String {
        let done = self.stages.iter().filter(|stage| stage.is(&StepPhase::Succeeded)).count();
        if self.stages.is_empty() { String::new() } else { format!("{done}/{}", self.total()) }
    }

    pub fn total(&self) -> String {
        if self.is_complete { self.stages.len().to_string() } else { "?".to_owned() }
    }

    /// The number, from 1, of the first step that has started and not ended.
    pub fn current(&self) -> Option<usize> {
        self.stages.iter().position(|stage| stage.record.is_some_and(|step| !step.is_finished())).map(|index| index + 1)
    }
}

impl Stage<'_> {
    pub fn name(&self) -> &str {
        &self.spec.name
    }

    pub fn is(&self, phase: &StepPhase) -> bool {
        self.record.is_some_and(|step| step.phase == *phase)
    }

    pub fn component(&self) -> Option<&str> {
        self.spec.property("component")
    }

    /// `None` for a step that has not run: unreached, pending or skipped.
    pub fn state(&self) -> Option<State> {
        let step = self.record?;
        Some(match step.phase {
            StepPhase::Pending | StepPhase::Skipped => return None,
            StepPhase::Succeeded => State::Ok,
            StepPhase::Running => State::Progressing,
            StepPhase::Failed if step.is_retrying() => State::Progressing,
            StepPhase::Failed if step.reason != StepReason::Terminate => State::Failed,
            StepPhase::Failed | StepPhase::Suspending | StepPhase::Stopped => State::Attention,
            StepPhase::Absent | StepPhase::Other(_) => State::Unknown,
        })
    }

    /// Its phase, in a word that does not mislead.
    pub fn word(&self) -> &str {
        match self.record {
            None => "not reached",
            Some(step) if step.is_retrying() => "retrying",
            Some(step) if step.reason == StepReason::Terminate => "terminated",
            Some(step) if step.reason == StepReason::Timeout => "timed out",
            Some(step) if step.phase == StepPhase::Suspending => "suspended",
            Some(step) => step.phase.as_str(),
        }
    }
}

/// The steps of the present spec, if they can be known.
fn declared(app: &App, is_finished: bool, world: &World) -> Option<Vec<StepSpec>> {
    let deploys_by_policy =
        || app.spec.policies.iter().any(|policy| matches!(&*policy.kind, "topology" | "override" | "env-binding"));
    match &app.spec.workflow {
        Some(workflow) if !workflow.steps.is_empty() => Some(workflow.steps.clone()),
        Some(workflow) if !workflow.reference.is_empty() && is_finished => None,
        Some(workflow) if !workflow.reference.is_empty() => {
            let shared = world.get::<WorkflowSpec>(&app.meta().namespace, &workflow.reference).ok()??;
            Some(shared.steps.clone())
        }
        _ if deploys_by_policy() => None,
        _ => Some(app.spec.components.iter().map(|component| applying(&component.name)).collect()),
    }
}

fn applying(component: &str) -> StepSpec {
    let properties = json!({"component": component});
    StepSpec { name: component.into(), kind: "apply-component".into(), properties, sub_steps: Vec::new() }
}

/// `None` if the run has a step that the spec lacks: it then comes from another version of the spec.
fn merge(declared: Vec<StepSpec>, records: &[Step], with_unreached: bool) -> Option<Vec<Stage<'_>>> {
    let mut records: HashMap<_, _> = records.iter().map(|step| (&step.name, step)).collect();
    let mut stages = Vec::new();
    for mut spec in declared {
        let record = records.remove(&spec.name);
        let children =
            merge(std::mem::take(&mut spec.sub_steps), record.map_or(&[], |step| &step.sub_steps), with_unreached)?;
        if with_unreached || record.is_some() {
            stages.push(Stage { spec, record, children });
        }
    }
    records.is_empty().then_some(stages)
}

fn recorded(records: &[Step]) -> Vec<Stage<'_>> {
    let spec = |step: &Step| StepSpec { name: step.name.clone(), kind: step.kind.clone(), ..StepSpec::default() };
    records
        .iter()
        .map(|step| Stage { spec: spec(step), record: Some(step), children: recorded(&step.sub_steps) })
        .collect()
}
