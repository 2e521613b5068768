//! Restart, suspend, resume and terminate. Each is one patch of the status, locked by the app's resourceVersion.

use serde_json::{Value, json};

use crate::{
    api::kubevela::{PUBLISH_VERSION, Run, Step, StepPhase, StepReason},
    model::{Action, Offer, Plan, Read, Request, SyncChoices, Unread},
    systems::{
        kubevela::{
            App, Depth,
            garbage::{Item, Ledger},
            progress::{Progress, Stage},
        },
        shared::reconciler,
    },
    text,
    world::World,
};

const NO_RUN: &str = "The workflow has not started.";

pub fn restart(mut plan: Plan, app: &App, choices: &SyncChoices, world: &World) -> Read<Plan> {
    let Some(run) = &app.status.workflow else {
        return Ok(plan.refused(format!("{NO_RUN} It starts by itself once the spec can be rendered.")));
    };
    reconciler::refuse_choices(&mut plan, choices);
    plan.effects.push("KubeVela has no sync. This runs the workflow again from its first step.".to_owned());
    plan.effects.push("Every step runs again, notifications, jobs and approvals among them.".to_owned());
    if !run.finished && !run.terminated {
        plan.warnings.push("The run under way is abandoned.".to_owned());
    }
    if let Some(version) = app.publish_version() {
        plan.warnings
            .push(format!("It replays the published version {version}. Later edits wait for a new {PUBLISH_VERSION}."));
    }
    warn_of_deletions(&mut plan, app, world)?;
    patched(plan.audited("OperationStarted", "restarted the workflow"), app, Value::Null, world)
}

pub fn suspend(mut plan: Plan, app: &App, world: &World) -> Read<Plan> {
    let run = match open_run(app) {
        Ok(run) if run.suspend => return Ok(plan.refused("The workflow is already suspended.")),
        Ok(run) => run,
        Err(refusal) => return Ok(plan.refused(refusal)),
    };
    plan.effects.push("No step goes on until the workflow is resumed. What it has applied keeps running.".to_owned());
    warn_of_rollouts(&mut plan, app);
    let steps = moved(&run.steps, &StepPhase::Running, &StepPhase::Suspending);
    patched(
        plan.audited("ResourceUpdated", "suspended the workflow"),
        app,
        json!({"suspend": true, "steps": steps}),
        world,
    )
}

pub fn resume(mut plan: Plan, app: &App, world: &World) -> Read<Plan> {
    let run = match &app.status.workflow {
        None => return Ok(plan.refused(NO_RUN)),
        Some(run) if run.terminated => {
            plan.instead = Some(Offer::new("Restart the workflow", app.key().clone(), Action::sync()));
            return Ok(plan.refused("The workflow has been terminated or has failed. Only a sync starts it again."));
        }
        Some(run) if !run.suspend => return Ok(plan.refused("The workflow is not suspended.")),
        Some(run) => run,
    };
    let progress = Progress::of(app, world);
    let names =
        |wanted: fn(&Stage) -> bool| text::some_of(progress.leaves().filter(|stage| wanted(stage)).map(Stage::name), 6);
    plan.effects.push(match names(|stage| stage.record.is_some_and(|step| !step.is_finished())).as_str() {
        "" => "The workflow goes on.".to_owned(),
        held => format!("The workflow goes on from {held}."),
    });
    let ahead = names(|stage| stage.record.is_none());
    plan.effects.extend((!ahead.is_empty()).then(|| format!("Then it runs {ahead}.")));
    warn_of_deletions(&mut plan, app, world)?;
    warn_of_rollouts(&mut plan, app);
    patched(
        plan.audited("ResourceUpdated", "resumed the workflow"),
        app,
        json!({"suspend": false, "steps": resumed(run)}),
        world,
    )
}

pub fn terminate(mut plan: Plan, app: &App, world: &World) -> Read<Plan> {
    let run = match open_run(app) {
        Ok(run) => run,
        Err(refusal) => return Ok(plan.refused(refusal)),
    };
    plan.effects
        .push("The steps under way fail and the rest are skipped. What has been applied stays as it is.".to_owned());
    plan.warnings
        .push("It cannot be resumed, and drift is not repaired until a sync or a new spec succeeds.".to_owned());
    let mut steps = run.steps.clone();
    each_step(&mut steps, &|step| match (&step.phase, &step.reason) {
        (StepPhase::Failed, StepReason::FailedAfterRetries | StepReason::Timeout) => {}
        (StepPhase::Running | StepPhase::Suspending | StepPhase::Failed, _) => {
            (step.phase, step.reason) = (StepPhase::Failed, StepReason::Terminate)
        }
        _ => {}
    });
    let workflow = json!({"terminated": true, "suspend": false, "steps": steps});
    patched(plan.audited("ResourceUpdated", "terminated the workflow"), app, workflow, world)
}

/// KubeVela's own command lacks this guard, and terminating a finished run marks the app as failed.
fn open_run(app: &App) -> Result<&Run, &'static str> {
    match &app.status.workflow {
        None => Err(NO_RUN),
        Some(run) if run.finished || run.terminated => Err("The workflow has already ended."),
        Some(run) => Ok(run),
    }
}

fn each_step(steps: &mut [Step], change: &impl Fn(&mut Step)) {
    for step in steps {
        change(step);
        each_step(&mut step.sub_steps, change);
    }
}

/// The steps, with those in one phase moved to another. A group takes its unfinished sub-steps along.
fn moved(steps: &[Step], from: &StepPhase, to: &StepPhase) -> Vec<Step> {
    let mut steps = steps.to_vec();
    each_step(&mut steps, &|step| {
        if step.phase == *from {
            step.phase = to.clone();
            step.sub_steps.iter_mut().filter(|child| !child.is_finished()).for_each(|child| child.phase = to.clone());
        }
    });
    steps
}

/// Clearing the flag alone would let a suspend step suspend again.
fn resumed(run: &Run) -> Vec<Step> {
    if run.all_steps().any(|step| step.phase == StepPhase::Suspending) {
        return moved(&run.steps, &StepPhase::Suspending, &StepPhase::Running);
    }
    // Before 1.8 the step says `running`, and ends only when it is marked as succeeded.
    let mut steps = run.steps.clone();
    each_step(&mut steps, &|step| {
        if step.kind == "suspend" && step.phase == StepPhase::Running {
            step.phase = StepPhase::Succeeded;
        }
    });
    steps
}

fn warn_of_deletions(plan: &mut Plan, app: &App, world: &World) -> Read<()> {
    let unknown = |cause: String| format!("What the workflow deletes when it succeeds is not known: {cause}.");
    plan.warnings.extend(match Ledger::read(app, Depth::Full, world) {
        Err(Unread::Loading) => return Err(Unread::Loading),
        Err(unread) => Some(unknown(unread.to_string())),
        Ok(Ledger { damage: Some(damage), .. }) => Some(unknown(damage)),
        Ok(ledger) => {
            let doomed = text::some_of(ledger.doomed().map(Item::resource), 12);
            (!doomed.is_empty())
                .then(|| format!("When it succeeds, KubeVela deletes what this version drops: {doomed}."))
        }
    });
    Ok(())
}

fn warn_of_rollouts(plan: &mut Plan, app: &App) {
    let rollouts = app
        .status
        .applied_resources
        .iter()
        .filter(|each| each.ty().group == "rollouts.kruise.io" && each.kind == "Rollout");
    plan.warnings.extend(
        rollouts.map(|rollout| format!("The Kruise {rollout} is left as it is; `vela workflow` would change it too.")),
    );
}

fn patched(mut plan: Plan, app: &App, workflow: Value, world: &World) -> Read<Plan> {
    let meta = app.meta();
    if meta.deletion_timestamp.is_some() {
        return Ok(plan.refused("The app is being deleted."));
    }
    // Approval is for one gate of one run, so reaching the next gate asks again.
    let run = app.status.workflow.as_ref().map(|run| {
        let open: Vec<_> = run.all_steps().filter(|step| !step.is_finished()).map(|step| &step.name).collect();
        json!([run.app_revision, run.start_time, run.suspend, run.finished, open])
    });
    plan.basis = json!({"generation": meta.generation, "run": run});
    let body = json!({"metadata": {"resourceVersion": meta.resource_version}, "status": {"workflow": workflow}});
    plan.requests.push(Request::patch(world.locate(app.key())?.status(), body));
    Ok(plan)
}
