//! An app's findings, the root cause first.

use super::{App, Depth, garbage, health, progress::Progress, steps, tabs};
use crate::{
    api::{
        Condition, Truth, condition,
        kubevela::{Phase, REQUIRED_CONTROLLER},
    },
    model::{Finding, Link, Severity, State},
    systems::shared::reconciler,
    world::World,
};

/// The stages before the first step, each with the condition that reports it.
const PREPARATIONS: [(&str, &str, &str); 5] = [
    ("Parsed", "cannot-parse-spec", "the spec cannot be parsed"),
    ("Revision", "cannot-make-revision", "no revision can be made"),
    ("Policy", "cannot-apply-policies", "the policies cannot be applied"),
    ("Render", "cannot-render", "the components cannot be rendered"),
    ("Workflow", "cannot-run-workflow", "the workflow cannot run"),
];

pub fn findings(app: &App, depth: Depth, world: &World) -> Vec<Finding> {
    let mut findings = Vec::from_iter(ignored(app, world));
    if app.meta().deletion_timestamp.is_some() {
        findings.extend(startup_error(app));
        findings.extend(garbage::deletion(app, depth, world));
        return findings;
    }
    let error = startup_error(app).or_else(|| preparation_error(app));
    let is_explained = error.is_some();
    findings.extend(error);
    if let Some(run) = &app.status.workflow {
        let progress = Progress::of(app, world);
        let halts = steps::halts(app, run, &progress);
        findings.extend(halts.into_iter().filter(|halt| !(is_explained && halt.code == "workflow-failed")));
        let (faults, hiccups) = health::findings(app, &progress, depth, world)
            .into_iter()
            .partition::<Vec<_>, _>(|each| each.state.is_problem());
        findings.extend(faults.into_iter().chain(steps::activity(app, run, &progress, world)).chain(hiccups));
    }
    if findings.is_empty() {
        findings.extend(bare_phase(app));
    }
    findings.extend(garbage::findings(app, depth, world));
    if depth == Depth::Full {
        findings.extend(["StateKeep", "Synced"].into_iter().filter_map(|kind| old_error(app, kind)));
    }
    // A fault in the trackers comes last, but says more than that the workflow is running.
    findings.sort_by_key(|finding| !finding.state.is_problem());
    findings
}

/// Whether the controller is looking at the app at all.
fn ignored(app: &App, world: &World) -> Option<Finding> {
    let lag = reconciler::lag(&app.object, app.status.observed_generation, world);
    if let Some(mark) = app.paused_by() {
        let waits = if lag.is_some() { "its newer spec is not applied" } else { "its status is frozen" };
        let finding = Finding::new("app-paused", State::Attention, format!("paused, so {waits}"))
            .evidence(format!("The controller ignores an app with {mark}."))
            .evidence(lag.map(|lag| lag.summary).unwrap_or_default());
        return Some(finding.next(format!("Remove {mark}.")));
    }
    let required = app.meta().annotation(REQUIRED_CONTROLLER);
    let hint =
        required.map(|version| format!("Only a controller of version {version} takes it: see {REQUIRED_CONTROLLER}."));
    Some(lag?.evidence(hint.unwrap_or_default()))
}

fn error_in<'a>(app: &'a App, kind: &str) -> Option<&'a Condition> {
    condition(&app.status.conditions, kind).filter(|condition| condition.status == Truth::False)
}

/// `Synced` is never set back to True, so it counts only while the phase agrees.
fn startup_error(app: &App) -> Option<Finding> {
    let error = error_in(app, "Synced").filter(|_| app.status.phase == Phase::Starting)?;
    let finding = Finding::new(
        "cannot-reconcile",
        State::Failed,
        format!("the controller cannot start on it: {}", error.message),
    );
    Some(
        finding
            .next("Its ResourceTrackers or policies do not load. Nothing happens until they do.")
            .link(Link::tab(app.key().clone(), tabs::GARBAGE.name)),
    )
}

fn preparation_error(app: &App) -> Option<Finding> {
    let (error, code, what) =
        PREPARATIONS.iter().find_map(|(kind, code, what)| Some((error_in(app, kind)?, *code, *what)))?;
    let is_unknown = |kind: &str| error.message.contains(&format!("\"{kind}\" not found"));
    let finding = match app.spec.components.iter().find(|component| is_unknown(&component.kind)) {
        Some(component) => {
            let summary = format!("component {} has the type {}, which is not defined", component.name, component.kind);
            Finding::new("unknown-component-type", State::Failed, summary).evidence(&error.message)
        }
        None => Finding::new(code, State::Failed, format!("{what}: {}", error.message)),
    };
    Some(
        finding.next("Correct the spec, or install the definition that it needs. No part of it is applied until then."),
    )
}

/// For a phase that nothing else in the status explains.
fn bare_phase(app: &App) -> Option<Finding> {
    let phase = &app.status.phase;
    let (code, state) = match phase {
        Phase::Running => return None,
        Phase::Rendering | Phase::RunningWorkflow | Phase::WorkflowFinished | Phase::Deleting => {
            ("workflow-running", State::Progressing)
        }
        Phase::Unhealthy | Phase::WorkflowSuspending | Phase::WorkflowTerminated => {
            ("app-not-running", State::Attention)
        }
        Phase::Starting | Phase::GeneratingPolicy | Phase::WorkflowFailed => ("app-not-running", State::Failed),
        Phase::Absent | Phase::Other(_) => ("unknown-phase", State::Unknown),
    };
    Some(Finding::new(code, state, format!("KubeVela reports the phase `{phase}` and no more")))
}

/// These two conditions are only ever written False, and stay until the next run.
fn old_error(app: &App, kind: &str) -> Option<Finding> {
    let error = error_in(app, kind).filter(|_| app.status.phase != Phase::Starting)?;
    let finding = Finding::new(
        "earlier-error",
        State::Ok,
        format!("{kind} failed at some time since the last run began: {}", error.message),
    );
    Some(
        finding
            .severity(Severity::Info)
            .next("The condition is never cleared. The Events say whether it still happens."),
    )
}

/// What a condition means, for the Conditions tab.
pub fn condition_state(app: &App, condition: &Condition) -> State {
    match (&*condition.kind, &condition.status) {
        (_, Truth::True) => State::Ok,
        ("Ready", Truth::False) if condition.reason == "Deleting" => State::Progressing,
        ("Synced", _) if app.status.phase == Phase::Starting => State::Failed,
        ("Synced" | "StateKeep", _) => State::Unknown,
        (_, Truth::False) => State::Failed,
        _ => State::Unknown,
    }
}
