//! What a workflow's steps say is wrong. A failed step sets no condition, so they are the only witness.

use chrono::TimeDelta;

use super::{
    App,
    progress::{Progress, Stage},
    tabs,
};
use crate::{
    api::kubevela::{Phase, Run, Step, StepPhase, StepReason},
    model::{Action, Finding, Link, Severity, State},
    text,
    world::World,
};

/// A step that runs for longer is taken to be stuck. KubeVela itself would wait for ever.
const LONGEST_WAIT: TimeDelta = TimeDelta::minutes(15);

/// Why the workflow is not moving, if it has stopped.
pub fn halts(app: &App, run: &Run, progress: &Progress) -> Vec<Finding> {
    let mut findings: Vec<_> = progress.leaves().filter_map(|stage| failure(app, stage)).collect();
    if run.terminated || app.status.phase == Phase::WorkflowFailed {
        if findings.is_empty() {
            findings.push(ended(app, run, progress));
        }
    } else if run.suspend {
        findings.push(suspended(app, run, progress));
    }
    findings
}

/// What a workflow that has not stopped is doing.
pub fn activity(app: &App, run: &Run, progress: &Progress, world: &World) -> Vec<Finding> {
    if run.finished || run.terminated || run.suspend {
        return Vec::new();
    }
    let started = || progress.leaves().filter_map(|stage| Some((stage, stage.record?)));
    let mut findings: Vec<_> =
        started().filter(|(_, step)| step.is_retrying()).map(|(_, step)| retrying(step)).collect();
    let first = |phase| started().find(|(_, step)| step.phase == phase);
    let running = first(StepPhase::Running).or_else(|| first(StepPhase::Pending));
    findings.extend(running.map(|(stage, step)| waiting(app, stage, step, progress, world)));
    if findings.is_empty() {
        findings.push(Finding::new("workflow-running", State::Progressing, "the workflow is starting its next step"));
    }
    findings.into_iter().map(|finding| finding.link(Link::tab(app.key().clone(), tabs::WORKFLOW.name))).collect()
}

fn failure(app: &App, stage: &Stage) -> Option<Finding> {
    let step = stage.record.filter(|_| stage.state() == Some(State::Failed))?;
    let finding = match (&step.reason, gist(&step.message)) {
        (StepReason::Timeout, _) => {
            Finding::new("step-timed-out", State::Failed, format!("step {} timed out", step.name))
        }
        (_, "") => Finding::new("step-failed", State::Failed, format!("step {} failed", step.name)),
        (_, cause) => Finding::new("step-failed", State::Failed, format!("step {} failed: {cause}", step.name)),
    };
    let finding = finding.evidence(format!("reason: {}", step.reason)).evidence(&step.message);
    Some(
        finding
            .next("Remove the cause, then sync to run the workflow again. A refresh does not retry it.")
            .link(restart(app)),
    )
}

fn ended(app: &App, run: &Run, progress: &Progress) -> Finding {
    let finding = if run.terminated {
        let at = progress.leaves().find(|stage| stage.record.is_some_and(|step| step.reason == StepReason::Terminate));
        let at = at.map(|stage| format!(" at step {}", stage.name())).unwrap_or_default();
        Finding::new("workflow-terminated", State::Attention, format!("the workflow was terminated{at}"))
    } else {
        Finding::new("workflow-failed", State::Failed, "the workflow failed")
    };
    let finding =
        finding.evidence(&run.message).evidence("What it had applied stays, and drift is no longer repaired.");
    finding.next("Sync to run it again from the first step.").link(restart(app))
}

fn suspended(app: &App, run: &Run, progress: &Progress) -> Finding {
    // Before 1.8 a step that holds the workflow says `running`.
    let held = progress.leaves().find(|stage| stage.is(&StepPhase::Suspending));
    let held = held.or_else(|| progress.leaves().find(|stage| stage.is(&StepPhase::Running)));
    let finding = match (held, held.and_then(|stage| stage.spec.property("duration"))) {
        (Some(stage), Some(duration)) if stage.spec.kind == "suspend" => {
            let summary = format!("suspended for {duration} at step {}; it goes on by itself", stage.name());
            Finding::new("timed-pause", State::Progressing, summary)
        }
        (Some(stage), _) if stage.spec.kind == "suspend" => {
            let summary = format!("suspended at step {}, which awaits approval", stage.name());
            Finding::new("awaits-approval", State::Attention, summary)
                .evidence(stage.spec.property("message").unwrap_or_default())
        }
        (Some(stage), _) => {
            Finding::new("workflow-suspended", State::Attention, format!("suspended during step {}", stage.name()))
        }
        (None, _) => Finding::new("workflow-suspended", State::Attention, "the workflow is suspended"),
    };
    let finding = finding.severity(Severity::Info).evidence(&run.message);
    finding.next("Resume to go on, or terminate to stop here.").link(Link::act(
        "Resume",
        app.key().clone(),
        Action::Resume,
    ))
}

fn retrying(step: &Step) -> Finding {
    Finding::new(
        "step-retrying",
        State::Progressing,
        format!("step {} is being retried: {}", step.name, gist(&step.message)),
    )
    .evidence(&step.message)
    .next("The workflow fails if the step runs out of tries: ten by default, in about a minute.")
}

fn waiting(app: &App, stage: &Stage, step: &Step, progress: &Progress, world: &World) -> Finding {
    let service = app
        .status
        .services
        .iter()
        .find(|service| !service.is_healthy() && stage.component().is_none_or(|name| service.name == name));
    let doing = match service {
        Some(service) if service.message.is_empty() => format!("waits for {} to be healthy", service.name),
        Some(service) => format!("waits for {} ({})", service.name, service.message),
        None if step.message.is_empty() => format!("is {}", step.phase),
        None => format!("is {}: {}", step.phase, gist(&step.message)),
    };
    let summary = format!("step {} of {}, {}, {doing}", progress.current().unwrap_or(1), progress.total(), step.name);
    let started = step.first_execute_time.unwrap_or(world.now());
    if !world.has_lasted(started, LONGEST_WAIT) {
        return Finding::new("workflow-running", State::Progressing, summary);
    }
    Finding::new("step-stuck", State::Attention, summary)
        .evidence(format!("It started at {}.", text::timestamp(started)))
        .next("A step with no timeout waits for ever. Mend what it waits for, or terminate.")
}

pub fn restart(app: &App) -> Link {
    Link::act("Restart the workflow", app.key().clone(), Action::sync())
}

/// A step's error without the layers that the workflow engine wraps it in.
pub fn gist(message: &str) -> &str {
    let inner =
        message.split_once("[(").and_then(|(_, rest)| rest.rsplit_once(")]")).map_or(message, |(inner, _)| inner);
    let inner = inner.split(" (value: ").next().unwrap_or(inner);
    inner.trim_start_matches("function call error for : ").trim_start_matches("cannot apply ApplyOption: ").trim()
}
