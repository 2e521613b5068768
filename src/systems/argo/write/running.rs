//! Writes to an operation or a deletion that is under way: terminate and approve.

use serde_json::json;

use super::{App, audit, doomed::Doomed, guards, operation, patch_if_unchanged, windows};
use crate::{
    api::argo::{DELETION_APPROVED_ANNOTATION, OperationState, Phase, approves_deletions},
    model::{Action, FollowUp, Plan, Read, Time},
    text,
    world::World,
};

pub fn terminate(plan: &mut Plan, app: &App, world: &World) -> Read<()> {
    plan.title = format!("Terminate the operation of {}", app.name());
    if app.running().is_some_and(|state| state.phase == Phase::Terminating) {
        plan.refusals.push("The operation is already being terminated.".into());
    }
    if let Ok(Some(closed)) =
        windows::blocking(app, app.operation.as_ref().is_none_or(|op| !op.initiated_by.automated), world)
    {
        plan.warnings.push(format!("It stays Terminating while syncs are blocked: {closed}."));
    }
    plan.basis = json!(app.running().map(|state| state.started_at));
    end_operation(plan, app, world)
}

/// Turns the plan of a sync into one that ends the running operation, with the sync to follow.
pub fn terminate_first(plan: &mut Plan, app: &App, sync: Action, world: &World) -> Read<()> {
    let follow_up = FollowUp { action: sync, basis: plan.basis.take(), requests: std::mem::take(&mut plan.requests) };
    if let Some(initial) = plan.title.get_mut(..1) {
        initial.make_ascii_lowercase();
    }
    plan.title.insert_str(0, "Terminate, then ");
    plan.basis = json!([app.running().map(|state| state.started_at), follow_up.basis]);
    plan.then = Some(follow_up);
    plan.mark = None;
    end_operation(plan, app, world)
}

fn end_operation(plan: &mut Plan, app: &App, world: &World) -> Read<()> {
    plan.busy = guards::busy(app);
    plan.audit = None;
    let Some(state) = app.running() else {
        plan.refusals.push(match app.operation {
            Some(_) => "The operation is queued: it can be terminated once Argo CD has started it.".into(),
            None => "No operation is running.".into(),
        });
        return Ok(());
    };
    let age =
        state.started_at.map(|time| format!(", started {} ago", text::age(world.now() - time))).unwrap_or_default();
    let to = operation::to_revision(&state.operation.sync.revisions.short());
    plan.effects
        .insert(0, format!("Ends the sync{to}{age}. Nothing is undone, and no SyncFail hook or retry follows."));
    let hooks = state.sync_result.resources.iter().filter(|task| task.is_hook() && task.hook_phase == Phase::Running);
    let hooks = text::some_of(hooks.map(|task| &task.id), 3);
    if !hooks.is_empty() {
        plan.warnings.push(format!("Argo CD deletes the running hook {hooks}, and its log with it."));
    }
    if state.phase != Phase::Terminating {
        let body = json!({"status": {"operationState": {"phase": Phase::Terminating}}});
        plan.requests.push(patch_if_unchanged(&app.object, body, world)?);
        plan.audit = audit(app, "ResourceUpdated", "terminated running operation");
    }
    Ok(())
}

/// What waits for an approval, and the time that the approval must not precede.
pub enum Waiting<'a> {
    Prune(&'a OperationState, Time),
    Cascade(Time),
}

pub fn waiting(app: &App) -> Option<Waiting<'_>> {
    let unapproved = |since: Option<Time>| since.filter(|&since| !approves_deletions(app.meta(), since));
    match app.running() {
        Some(state) if state.awaits_prune_approval() => Some(Waiting::Prune(state, unapproved(state.started_at)?)),
        _ if app.status.resources.iter().any(|each| each.requires_deletion_confirmation) => {
            unapproved(app.meta().deletion_timestamp).map(Waiting::Cascade)
        }
        _ => None,
    }
}

pub fn approve(plan: &mut Plan, app: &App, world: &World) -> Read<()> {
    plan.title = format!("Approve the deletions of {}", app.name());
    let (doomed, since, does_delete) = match waiting(app) {
        Some(Waiting::Prune(state, since)) => {
            let sync = &state.operation.sync;
            if !sync.revisions.all().is_empty() && sync.revisions.all() != app.status.sync.revisions.all() {
                let (runs, compared) = (sync.revisions.short(), app.status.sync.revisions.short());
                plan.unknowns.push(format!("Could not check what {runs} prunes: the comparison is of {compared}."));
            }
            (Doomed::by_prune(app, &sync.resources, &sync.sync_options, world), since, sync.prune && !sync.dry_run)
        }
        Some(Waiting::Cascade(since)) => (Doomed::by_cascade(app, world), since, true),
        None => {
            plan.refusals.push("Nothing waits for an approval.".into());
            return Ok(());
        }
    };
    plan.effects.push(match text::some_of(&doomed.confirming, 5) {
        names if names.is_empty() => "Lets Argo CD go on.".into(),
        names => format!("Lets Argo CD go on: it waits on {names}."),
    });
    if does_delete {
        doomed.tell(plan, app);
    } else {
        plan.effects.push("This operation deletes nothing.".into());
    }
    // The clock's own time could be too early to count, or late enough to approve the next sync too.
    let body = json!({"metadata": {"annotations": {DELETION_APPROVED_ANNOTATION: text::timestamp(since)}}});
    plan.requests.push(patch_if_unchanged(&app.object, body, world)?);
    plan.basis = json!(since);
    plan.audit = audit(app, "ResourceUpdated", "approved deletions");
    Ok(())
}
