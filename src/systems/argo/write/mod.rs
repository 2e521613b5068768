//! Every write to an Application. We write to it directly, so each guard that argocd-server applies is ours.

mod auto_sync;
mod delete;
mod doomed;
mod fix;
mod guards;
mod history;
mod keeper;
mod offers;
mod operation;
mod progress;
mod prune;
mod restart;
mod rollback;
mod running;
mod selection;
mod sync;
pub mod windows;

use std::sync::Arc;

pub use fix::find_resource;
pub use history::{HISTORY, outlook};
pub use offers::{offers, resource_offers};
pub use progress::{Progress, progress};
use serde_json::{Value, json};

use crate::{
    api::{
        Live, Object,
        argo::{Application, HYDRATE_ANNOTATION, REFRESH_ANNOTATION},
    },
    model::{Action, Audit, Consent, Plan, Read, Request},
    world::World,
};

type App = Live<Application>;

pub fn plan(object: &Arc<Object>, action: &Action, world: &World) -> Read<Plan> {
    let app: &App = &object.typed()?;
    let mut plan = Plan::new(app.key().clone(), &app.meta().uid, action, "");
    match action {
        Action::Refresh { hard, .. } => refresh(&mut plan, app, *hard, world),
        Action::Sync(choices) => sync::sync(&mut plan, app, choices, world),
        Action::Prune { resources } => prune::prune(&mut plan, app, resources, world),
        Action::Rollback { id, prune, dry_run } => rollback::rollback(&mut plan, app, *id, *prune, *dry_run, world),
        Action::Terminate => running::terminate(&mut plan, app, world),
        Action::Approve => running::approve(&mut plan, app, world),
        Action::Suspend => auto_sync::suspend(&mut plan, app, world),
        Action::Resume => auto_sync::resume(&mut plan, app, world),
        Action::Delete { cascade } => delete::delete_app(&mut plan, app, *cascade, world),
        Action::DeleteResource(resource) => fix::delete(&mut plan, app, resource, world),
        Action::Restart(resource) => restart::restart(&mut plan, app, resource, world),
        Action::RemoveFinalizer { from, finalizer } => {
            fix::remove_finalizer(&mut plan, app, from.as_ref(), finalizer, world)
        }
        Action::Upgrade { .. } => {
            plan.title = format!("Upgrade {}", app.name());
            plan.refusals.push("An app has no version to upgrade: change its targetRevision in Git, then sync.".into());
            Ok(())
        }
    }?;
    Ok(plan)
}

fn refresh(plan: &mut Plan, app: &App, hard: bool, world: &World) -> Read<()> {
    let (title, depth, effect) = match hard {
        true => {
            ("Hard refresh", "hard", "Argo CD resolves the revision, renders it without its cache and compares again.")
        }
        false => ("Refresh", "normal", "Argo CD resolves the revision and compares again."),
    };
    // A normal refresh must not replace a hard one that is still pending.
    let depth = app.meta().annotation(REFRESH_ANNOTATION).filter(|&pending| pending == "hard").unwrap_or(depth);
    let mut annotations = json!({REFRESH_ANNOTATION: depth});
    // Without a hydrator nothing would ever remove this one.
    if app.spec.source_hydrator.is_some() {
        annotations[HYDRATE_ANNOTATION] = depth.into();
    }
    plan.title = format!("{title} {}", app.name());
    plan.effects.push(effect.into());
    plan.consent = Consent::Implied;
    guards::reconciled(plan, app);
    plan.requests.push(Request::patch(world.locate(app.key())?, json!({"metadata": {"annotations": annotations}})));
    Ok(())
}

/// A merge patch that the server refuses unless the object is still the version that the guards saw.
fn patch_if_unchanged(object: &Object, mut body: Value, world: &World) -> Read<Request> {
    body["metadata"]["resourceVersion"] = object.meta.resource_version.as_str().into();
    Ok(Request::patch(world.locate(&object.key)?, body))
}

/// The Event that argocd-server would post.
fn audit(app: &App, reason: &'static str, deed: impl Into<String>) -> Option<Audit> {
    let destination = &app.spec.destination;
    let annotations =
        vec![("dest-server", destination.server.to_string()), ("dest-namespace", destination.namespace.to_string())];
    Some(Audit { reason, deed: deed.into(), annotations })
}

/// The whole spec, with the fields that our types leave out.
fn raw_spec(object: &Object) -> Read<Value> {
    #[derive(serde::Deserialize)]
    struct WithSpec {
        #[serde(default)]
        spec: Value,
    }

    Ok(object.parse_as::<WithSpec>()?.spec)
}

/// The value of `KEY=VALUE` among sync options; the first one counts.
fn option_value<'a>(options: impl IntoIterator<Item = &'a str>, key: &str) -> Option<&'a str> {
    options.into_iter().find_map(|option| option.strip_prefix(key)?.strip_prefix('='))
}
