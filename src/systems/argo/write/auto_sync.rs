//! Turning auto-sync off and on.

use serde_json::{Value, json};

use super::{App, audit, doomed::Doomed, guards, keeper, operation, patch_if_unchanged, prune::tell_pruning, raw_spec};
use crate::{
    api::argo::{Automated, SyncState, Version},
    model::{Plan, Read, Request},
    world::World,
};

/// Keeps `automated` while it is removed, so that anyone's `resume` restores its flags.
const SAVED_ANNOTATION: &str = "syncdeck/suspended-auto-sync";

pub fn suspend(plan: &mut Plan, app: &App, world: &World) -> Read<()> {
    plan.title = format!("Turn auto-sync off for {}", app.name());
    let Some(automated) = app.spec.sync_policy.auto_sync() else {
        plan.effects.push("Auto-sync is already off, so nothing is written.".into());
        return Ok(());
    };
    plan.effects.push("New commits and drift are no longer synced by themselves.".into());
    let disable = set_automated(json!({"enabled": false}));
    let can_disable = keeps_enabled(app, &disable, world)?;
    let body = if can_disable {
        disable
    } else {
        plan.effects.push(
            "Removes syncPolicy.automated, since only Argo CD 3.1 and later can disable it. `resume` restores it."
                .into(),
        );
        let saved = raw_spec(&app.object)?["syncPolicy"]["automated"].to_string();
        let mut body = set_automated(Value::Null);
        body["metadata"] = json!({"annotations": {SAVED_ANNOTATION: saved}});
        body
    };
    if app.operation.is_some() {
        plan.warnings.push("The operation in progress goes on: terminate it to stop it.".into());
    }
    plan.warnings.extend(keeper::reverts_auto_sync(app, can_disable && automated.enabled.is_none(), world));
    update_spec(plan, app, body, world)
}

/// An older CRD drops `enabled`, and an older controller ignores it; either leaves auto-sync on.
fn keeps_enabled(app: &App, disable: &Value, world: &World) -> Read<bool> {
    let is_recent = operation::version(app, world).map(|version| version >= Version(3, 1, 0));
    Ok(match world.dry_run(&Request::patch(world.locate(app.key())?, disable.clone())) {
        Ok(Some(Ok(stored))) => {
            stored["spec"]["syncPolicy"]["automated"]["enabled"] == false && is_recent != Some(false)
        }
        Ok(None) => is_recent == Some(true),
        // Removing the policy works on every version.
        Ok(Some(Err(_))) | Err(_) => false,
    })
}

pub fn resume(plan: &mut Plan, app: &App, world: &World) -> Read<()> {
    plan.title = format!("Turn auto-sync on for {}", app.name());
    if app.spec.sync_policy.auto_sync().is_some() {
        plan.refusals.push("Auto-sync is already on: there is nothing to resume.".into());
        return Ok(());
    }
    guards::not_deleting(plan, app);
    let saved = app.meta().annotation(SAVED_ANNOTATION);
    let (automated, mut body) = match &app.spec.sync_policy.automated {
        Some(disabled) => (disabled.clone(), set_automated(json!({"enabled": true}))),
        None => {
            let automated = saved.and_then(|saved| serde_json::from_str(saved).ok()).unwrap_or_default();
            let body = set_automated(flags(&automated).map(|flag| (flag, true)).collect());
            (automated, body)
        }
    };
    if saved.is_some() {
        body["metadata"] = json!({"annotations": {SAVED_ANNOTATION: null}});
    }
    plan.effects.push(match flags(&automated).collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => "New commits are synced by themselves, without prune or self-heal.".into(),
        flags => format!("New commits are synced by themselves, with {flags}."),
    });
    if app.status.sync.status == SyncState::OutOfSync {
        plan.warnings.push(format!(
            "The app is OutOfSync, so a sync to {} may start at once.",
            app.status.sync.revisions.short()
        ));
        if automated.prune {
            tell_pruning(plan, app, Doomed::by_prune(app, &[], &app.spec.sync_policy.sync_options, world));
        }
    }
    plan.warnings.extend(keeper::reverts_auto_sync(app, false, world));
    plan.basis = json!(app.status.sync.revisions.all());
    update_spec(plan, app, body, world)
}

fn flags(automated: &Automated) -> impl Iterator<Item = &'static str> + use<> {
    let flags = [("prune", automated.prune), ("selfHeal", automated.self_heal), ("allowEmpty", automated.allow_empty)];
    flags.into_iter().filter(|(_, is_set)| *is_set).map(|(name, _)| name)
}

fn set_automated(automated: Value) -> Value {
    json!({"spec": {"syncPolicy": {"automated": automated}}})
}

fn update_spec(plan: &mut Plan, app: &App, body: Value, world: &World) -> Read<()> {
    plan.basis = json!([plan.basis, raw_spec(&app.object)?, body]);
    plan.requests.push(patch_if_unchanged(&app.object, body, world)?);
    plan.audit = audit(app, "ResourceUpdated", "updated application spec");
    Ok(())
}
