//! The checks that come before an operation. The controller repeats almost none of them.

use serde_json::Value;

use super::{App, windows};
use crate::{
    api::argo::{Phase, REFRESH_ANNOTATION, SKIP_RECONCILE_ANNOTATION, Source, SyncState, skips_reconcile},
    model::{Busy, Plan, Unread},
    text,
    world::{World, argo::Installation},
};

/// What holds for any sync, prune or rollback.
pub fn may_start(plan: &mut Plan, app: &App, world: &World) {
    not_deleting(plan, app);
    if let Some(message) = error(app, "InvalidSpecError") {
        plan.refusals.push(format!("The app's spec is invalid: {message}"));
    }
    match windows::blocking(app, true, world) {
        Ok(Some(closed)) => plan.refusals.push(format!("Blocked by a sync window: {closed}.")),
        Err(Unread::Missing(project)) => plan.refusals.push(format!("Argo CD cannot sync it: {project}.")),
        read => drop(plan.checked("the sync windows", read)),
    }
    reconciled(plan, app);
}

pub fn not_deleting(plan: &mut Plan, app: &App) {
    if app.meta().deletion_timestamp.is_some() {
        plan.refusals.push(format!("{} is being deleted.", app.name()));
    }
}

pub fn busy(app: &App) -> Option<Busy> {
    app.operation.as_ref()?;
    Some(Busy { since: app.running().and_then(|state| state.started_at), is_equivalent: false })
}

pub fn idle(plan: &mut Plan, app: &App, world: &World) {
    plan.busy = busy(app);
    let Some(busy) = &plan.busy else { return };
    let doing = match (busy.since, &app.status.operation_state) {
        (Some(_), Some(state)) if state.phase == Phase::Terminating => "it is being terminated".to_owned(),
        (Some(since), Some(state)) => format!("started {} ago, {}", text::age(world.now() - since), state.message),
        _ => "it is queued".to_owned(),
    };
    plan.refusals.push(format!("Another operation is in progress: {}.", doing.trim_end_matches(['.', ',', ' '])));
}

/// Whether the status describes the spec as it stands. If not, its revisions and resources cannot be previewed.
pub fn compared(plan: &mut Plan, app: &App) -> bool {
    let sync = &app.status.sync;
    let fault = match error(app, "ComparisonError") {
        Some(message) => format!("Argo CD could not render or compare the manifests: {message}"),
        None if sync.status == SyncState::Unknown => {
            "Argo CD could not compare the app: its sync status is Unknown.".into()
        }
        None if sync.status == SyncState::Absent || sync.revisions.all().len() != app.spec.synced_sources().len() => {
            "Argo CD has not compared the app's sources yet, so there is no revision to pin. Refresh it first.".into()
        }
        None if !comparison_is_current(app) => {
            "The spec has changed since Argo CD compared it. Refresh it first.".into()
        }
        None => {
            if app.meta().annotation(REFRESH_ANNOTATION).is_some() {
                plan.warnings.push("A refresh is pending, which may find a newer revision.".into());
            }
            // A status too large to store leaves the old one in place, with this condition.
            if let Some(message) = error(app, "UnknownError") {
                plan.unknowns.push(format!("Could not check that the comparison is current: {message}"));
            }
            return true;
        }
    };
    plan.refusals.push(fault);
    false
}

fn comparison_is_current(app: &App) -> bool {
    let (spec, seen) = (&app.spec, &app.status.sync.compared_to);

    let essence = |sources: &[Source]| sources.iter().map(|source| without_empties(&source.0)).collect::<Vec<_>>();
    let (wanted, used) = (&spec.destination, &seen.destination);
    // Older controllers fill in the server of a destination that is given by name.
    let same_cluster = if wanted.name.is_empty() { wanted.server == used.server } else { wanted.name == used.name };
    same_cluster
        && wanted.namespace == used.namespace
        && essence(app.compared_sources()) == essence(&spec.synced_sources())
}

/// The controller's copy of a source drops empty fields, and adds some.
fn without_empties(value: &Value) -> Value {
    let essence = match value {
        Value::Object(fields) => {
            let fields = fields.iter().map(|(key, field)| (key.clone(), without_empties(field)));
            Value::Object(fields.filter(|(_, field)| !field.is_null()).collect())
        }
        Value::Array(items) => items.iter().map(without_empties).collect(),
        scalar => scalar.clone(),
    };
    let is_empty = essence.as_object().is_some_and(|fields| fields.is_empty())
        || essence.as_array().is_some_and(Vec::is_empty)
        || essence == ""
        || essence == false;
    if is_empty { Value::Null } else { essence }
}

pub fn replace_allowed(plan: &mut Plan, app: &App, options: &[String], world: &World) {
    if !options.iter().any(|option| option == "Replace=true") {
        return;
    }
    let setting = Installation::of_app(app, world).and_then(|argo| argo.parameter("server.sync.replace.allowed"));
    if plan.checked("whether Replace=true is allowed", setting).flatten().is_some_and(|allowed| allowed == "false") {
        plan.refusals.push("Replace=true is disabled by server.sync.replace.allowed in argocd-cmd-params-cm.".into());
    }
}

pub fn reconciled(plan: &mut Plan, app: &App) {
    if skips_reconcile(app.meta()) {
        plan.warnings.push(format!("Argo CD will not act on this while {SKIP_RECONCILE_ANNOTATION} is set."));
    }
}

fn error<'a>(app: &'a App, kind: &str) -> Option<&'a str> {
    crate::api::condition(&app.status.conditions, kind).map(|condition| condition.message.as_str())
}
