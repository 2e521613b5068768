//! Deleting an Application, with or without what it deployed.

use serde_json::json;

use super::{
    App, audit,
    doomed::{self, Doomed},
    keeper, patch_if_unchanged, raw_spec,
};
use crate::{
    api::argo::{RESOURCES_FINALIZER, cascades, is_delete_hook_finalizer, is_resources_finalizer},
    model::{Consent, Deletion, Plan, Read, Request},
    text,
    world::World,
};

pub fn delete_app(plan: &mut Plan, app: &App, cascade: bool, world: &World) -> Read<()> {
    plan.title = format!("Delete {} {} its resources", app.name(), if cascade { "and" } else { "but keep" });
    if app.meta().deletion_timestamp.is_some() {
        let held = app.meta().finalizers.join(", ");
        plan.refusals.push(format!("{} is already being deleted, and is held by {held}.", app.name()));
    }
    plan.deletes.push(Deletion { object: app.key().clone(), danger: None });
    if cascade {
        let doomed = Doomed::by_cascade(app, world);
        plan.effects.push(format!("Argo CD deletes {}, then the app.", text::plural(doomed.going.len(), "resource")));
        doomed::check_app_default(plan, app, &app.spec.sync_policy.sync_options, "Delete", world);
        doomed.warn_of_approval(plan, "Delete=confirm");
        doomed.tell(plan, app);
    } else {
        plan.effects.push("Its resources stay in the cluster, managed by nothing.".into());
    }
    if app.meta().finalizers.iter().any(|finalizer| is_delete_hook_finalizer(finalizer)) {
        plan.effects.push("Its delete hooks run.".into());
    }
    if app.operation.is_some() {
        plan.warnings.push("An operation is in progress, which Argo CD finishes before it deletes resources.".into());
    }
    plan.warnings.extend(keeper::brings_back(app, world));
    plan.consent = Consent::TypeName(app.name().into());
    plan.basis = raw_spec(&app.object)?;
    plan.audit = audit(app, "ResourceDeleted", "deleted application");
    plan.requests = requests(app, cascade, world)?;
    Ok(())
}

/// The resources finalizer is what makes a deletion cascade.
fn requests(app: &App, cascade: bool, world: &World) -> Read<Vec<Request>> {
    let meta = app.meta();
    let mut delete = Request::delete(world.locate(app.key())?, &meta.uid);
    if cascades(meta) == cascade {
        delete.body["preconditions"]["resourceVersion"] = meta.resource_version.as_str().into();
        return Ok(vec![delete]);
    }
    let others = meta.finalizers.iter().map(String::as_str).filter(|finalizer| !is_resources_finalizer(finalizer));
    let finalizers: Vec<_> = others.chain(cascade.then_some(RESOURCES_FINALIZER)).collect();
    Ok(vec![patch_if_unchanged(&app.object, json!({"metadata": {"finalizers": finalizers}}), world)?, delete])
}
