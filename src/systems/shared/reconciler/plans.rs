//! The parts of a plan that do not depend on the system.

use serde_json::json;

use crate::{
    api::Object,
    model::{Action, Plan, Read, Request, SyncChoices, Time},
    world::World,
};

/// No controller reads it; that the object changed is what makes one look again.
const REFRESHED_AT: &str = "syncdeck/refreshed-at";

/// Asks for one reconcile by setting an annotation to the time, or with no time removes that annotation.
pub fn annotate(object: &Object, time: Option<Time>, world: &World) -> Read<Request> {
    let body = json!({"metadata": {"uid": object.meta.uid, "annotations": {REFRESHED_AT: time}}});
    Ok(Request::patch(world.locate(&object.key)?, body))
}

/// The plan for an action that a kind does not have.
pub fn unsupported(object: &Object, action: &Action, advice: &str) -> Plan {
    let (key, verb) = (&object.key, action.verb());
    let plan = Plan::new(key.clone(), &object.meta.uid, action, format!("Cannot {verb} {key}"));
    plan.refused(format!("There is no {verb} for this {}. {advice}", key.ty.kind))
}

/// Refuses the choices that only Argo CD has. Ignoring them would turn a dry run into a real one.
pub fn refuse_choices(plan: &mut Plan, choices: &SyncChoices) {
    let chosen = [
        ("--dry-run", choices.dry_run),
        ("--prune", choices.prune),
        ("--force", choices.force),
        ("--strategy", choices.apply_only),
        ("--resource", !choices.resources.is_empty() || !choices.excluded.is_empty()),
        ("--revision", !choices.revisions.is_empty()),
        ("A sync option", choices.options.is_some() || !choices.more_options.is_empty()),
    ];
    let refusal = |(flag, _)| format!("{flag} applies to Argo CD only. --plan previews this action.");
    plan.refusals.extend(chosen.into_iter().filter(|(_, is_chosen)| *is_chosen).map(refusal));
}
