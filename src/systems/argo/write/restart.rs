//! Restarting one workload of an app.

use serde::Deserialize;
use serde_json::json;

use super::{App, audit, fix::own_object, patch_if_unchanged};
use crate::{
    api::{
        argo::rollout::ROLLOUT,
        core::{DAEMON_SET, DEPLOYMENT, STATEFUL_SET},
    },
    model::{Plan, Read, Ref, Str, Type},
    text,
    world::World,
};

/// What decides how a workload replaces its pods.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Restartable {
    spec: Replacement,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Replacement {
    paused: bool,
    strategy: Strategy,
    update_strategy: Strategy,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Strategy {
    #[serde(rename = "type")]
    kind: Str,
}

pub fn is_restartable(ty: &Type) -> bool {
    [DEPLOYMENT, STATEFUL_SET, DAEMON_SET, ROLLOUT].contains(ty)
}

pub fn restart(plan: &mut Plan, app: &App, resource: &Ref, world: &World) -> Read<()> {
    plan.title = format!("Restart {resource} of {}", app.name());
    if !is_restartable(&resource.ty) {
        plan.refusals.push(
            "Only a Deployment, StatefulSet, DaemonSet or Rollout can be restarted. Delete a Pod instead.".into(),
        );
        return Ok(());
    }
    let Some(live) = own_object(plan, app, resource, world)? else { return Ok(()) };
    let Restartable { spec } = live.parse_as()?;
    if resource.ty == DEPLOYMENT && spec.paused {
        plan.refusals.push(format!("{resource} is paused, so it would not replace its pods."));
    }
    if spec.update_strategy.kind == "OnDelete" {
        plan.warnings.push("Its update strategy is OnDelete: no pod is replaced until you delete it.".into());
    }
    if spec.strategy.kind == "Recreate" {
        plan.warnings.push("Its strategy is Recreate: every pod stops before a new one starts.".into());
    }
    plan.effects.push("Replaces its pods, as its update strategy allows. Nothing in Git changes.".into());
    let now = text::timestamp(world.now());
    let change = match resource.ty == ROLLOUT {
        true => json!({"restartAt": now}),
        false => json!({"template": {"metadata": {"annotations": {"kubectl.kubernetes.io/restartedAt": now}}}}),
    };
    plan.requests.push(patch_if_unchanged(&live, json!({"spec": change}), world)?);
    plan.audit =
        audit(app, "ResourceActionRan", format!("ran action restart on resource {}/{resource}", resource.ty.group));
    Ok(())
}
