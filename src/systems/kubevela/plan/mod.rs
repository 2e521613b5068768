//! What each action does to an app. KubeVela has no refresh, sync or prune of its own: the plans say what stands in.

mod removal;
mod workflow;

use std::sync::Arc;

use serde_json::json;

use super::App;
use crate::{
    api::{
        Object,
        kubevela::{Phase, USERNAME},
    },
    model::{Action, Offer, Plan, Read},
    systems::shared::{fitting, reconciler},
    world::World,
};

/// The likeliest comes first.
pub fn offers(object: &Arc<Object>, _: &World) -> Read<Vec<Offer>> {
    let app: App = object.typed()?;
    let run = app.status.workflow.as_ref().filter(|_| object.meta.deletion_timestamp.is_none());
    let is_open = run.is_some_and(|run| !run.finished && !run.terminated);
    let is_suspended = run.is_some_and(|run| run.suspend && !run.terminated);
    let offers = [
        (is_suspended, "Resume the workflow", Action::Resume),
        (is_open && !is_suspended, "Suspend the workflow", Action::Suspend),
        (is_open, "Terminate the workflow", Action::Terminate),
        (true, "Refresh: reconcile now", Action::REFRESH),
        (run.is_some(), "Sync: restart the workflow", Action::sync()),
        (run.is_some() && app.has_succeeded(), "Prune: delete outdated trackers", Action::PRUNE),
        (object.meta.deletion_timestamp.is_none(), "Delete the app", Action::Delete { cascade: true }),
    ];
    Ok(fitting(&object.key, offers))
}

pub fn plan(object: &Arc<Object>, action: &Action, world: &World) -> Read<Plan> {
    let app: App = object.typed()?;
    let begin =
        |title: &str| Plan::new(object.key.clone(), &object.meta.uid, action, format!("{title} {}", app.name()));
    let mut plan = match action {
        Action::Refresh { .. } => refresh(begin("Refresh"), &app, world)?,
        Action::Sync(choices) => workflow::restart(begin("Restart the workflow of"), &app, choices, world)?,
        Action::Suspend => workflow::suspend(begin("Suspend the workflow of"), &app, world)?,
        Action::Resume => workflow::resume(begin("Resume the workflow of"), &app, world)?,
        Action::Terminate => workflow::terminate(begin("Terminate the workflow of"), &app, world)?,
        Action::Prune { resources } => removal::prune(begin("Prune the outdated trackers of"), &app, resources, world)?,
        Action::Delete { cascade } => removal::delete(begin("Delete"), &app, *cascade, world)?,
        Action::Approve => {
            let instead = Some(Offer::new("Resume the workflow", object.key.clone(), Action::Resume));
            return Ok(Plan { instead, ..reconciler::unsupported(object, action, "Resume passes a suspend step.") });
        }
        _ => return Ok(reconciler::unsupported(object, action, "Edit its spec instead.")),
    };
    plan.refusals.extend(
        app.paused_by().map(|mark| format!("The controller ignores an app with {mark}, so nothing would happen.")),
    );
    Ok(plan)
}

fn refresh(mut plan: Plan, app: &App, world: &World) -> Read<Plan> {
    plan.effects.push("KubeVela reconciles the app now, as it does every five minutes. No step runs again.".to_owned());
    let is_halted = app.status.workflow.as_ref().is_some_and(|run| run.terminated);
    plan.warnings.push(if is_halted {
        "This does not retry a failed or terminated workflow. Sync does.".to_owned()
    } else {
        "This is not read-only: it collects garbage and applies the tracked objects again, undoing edits made by hand."
            .to_owned()
    });
    if app.status.phase == Phase::Rendering {
        plan.warnings.push("While the phase is `rendering`, the controller does not notice a refresh.".to_owned());
    }
    if let Some(user) = app.meta().annotation(USERNAME) {
        plan.warnings
            .push(format!("The app is reconciled as {user}. KubeVela's webhook may record you in their place."));
    }
    plan.basis = json!(app.meta().generation);
    // The annotation is taken off again, or the next update would copy it to every workload.
    plan.requests = vec![
        reconciler::annotate(&app.object, Some(world.now()), world)?,
        reconciler::annotate(&app.object, None, world)?,
    ];
    Ok(plan)
}
