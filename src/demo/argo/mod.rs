//! A pretend Argo CD 3.5: the application controller and the ApplicationSet controller.

mod compare;
mod operation;
mod set;
mod task;

use std::{collections::HashMap, sync::Arc};

pub use compare::cached;
use itertools::Itertools;
use operation::Run;
use serde_json::{Value, json};

use super::{
    git::{Commit, Git},
    stage::{Resync, Stage, body, items, key_of, merged, word},
};
use crate::{
    api::{
        Live, Object, Typed,
        argo::{Application, HOOK_ANNOTATION, RESOURCES_FINALIZER, TRACKING_ANNOTATION},
        core::{ConfigMap, DEPLOYMENT, JOB},
    },
    model::{Str, Type},
    systems::argo::APPLICATION_SET,
};

pub const NAMESPACE: &str = "argocd";

/// The kinds that the story's repositories hold.
const MANAGED: [Type; 6] = [
    ConfigMap::TYPE,
    Type::known("", "PersistentVolumeClaim"),
    Type::known("", "Service"),
    DEPLOYMENT,
    JOB,
    Application::TYPE,
];

#[derive(Default)]
pub struct Controllers {
    resync: Resync,
    /// By the app's uid.
    runs: HashMap<Str, Run>,
}

/// An app, and the live objects that carry its mark.
struct Managed {
    app: Live<Application>,
    live: Vec<Arc<Object>>,
}

impl Controllers {
    pub fn tick(&mut self, stage: &Stage, git: &Git) {
        for set in stage.list(APPLICATION_SET, NAMESPACE) {
            if self.resync.is_due(stage.now, &set, &stage.owned_by(&set, Application::TYPE)) {
                set::reconcile(stage, &set);
            }
        }
        for managed in Managed::all(stage) {
            self.reconcile(stage, git, &managed);
        }
    }

    fn reconcile(&mut self, stage: &Stage, git: &Git, managed: &Managed) {
        let Managed { app, live } = managed;
        if self.resync.is_due(stage.now, &app.object, live) {
            compare::reconcile(stage, git, managed);
        }
        let uid = &app.meta().uid;
        if app.operation.is_some() {
            let run = self.runs.remove(uid).or_else(|| Run::start(stage, git, managed));
            self.runs.extend(run.and_then(|run| run.advance(stage, app)).map(|run| (uid.clone(), run)));
        } else if app.meta().deletion_timestamp.is_some() {
            finalize(stage, managed);
        }
    }
}

impl Managed {
    fn all(stage: &Stage) -> impl Iterator<Item = Self> + use<> {
        let owner = |object: &Object| object.meta.annotation(TRACKING_ANNOTATION)?.split(':').next().map(Str::from);
        let objects = MANAGED.into_iter().flat_map(|ty| stage.list(ty, ""));
        let mut live = objects.into_group_map_by(|object| owner(object));
        let apps =
            stage.list(Application::TYPE, NAMESPACE).into_iter().filter_map(|app| app.typed::<Application>().ok());
        apps.map(move |app| Self { live: live.remove(&Some(app.name().into())).unwrap_or_default(), app })
    }

    fn head<'a>(&self, git: &'a Git) -> Option<&'a Commit> {
        git.resolve(self.app.spec.source.as_ref()?, "")
    }

    /// What the commit holds, placed in the app's namespace and marked as its own.
    fn manifests(&self, commit: &Commit) -> Vec<Value> {
        let place = |manifest: &Value| {
            let key = key_of(manifest);
            let namespace =
                if key.namespace.is_empty() { &self.app.spec.destination.namespace } else { &key.namespace };
            let mark = format!("{}:{}/{}:{namespace}/{}", self.app.name(), key.ty.group, key.ty.kind, key.name);
            merged(
                manifest.clone(),
                &json!({"metadata": {"namespace": namespace, "annotations": {TRACKING_ANNOTATION: mark}}}),
            )
        };
        commit.manifests.iter().map(place).collect()
    }
}

/// Asks for a sync of the tracked revision, with the app's own options.
pub fn request_sync(stage: &Stage, app: &Object, initiator: Value, prune: bool) {
    let policy = &body(app)["spec"]["syncPolicy"];
    let sync = json!({"prune": prune.then_some(true), "syncOptions": policy["syncOptions"]});
    let operation = json!({"initiatedBy": initiator, "retry": policy["retry"], "sync": sync});
    stage.patch(app, json!({"operation": operation, "status": {"operationState": null}}));
}

/// The cascade: the app goes once its resources have.
fn finalize(stage: &Stage, Managed { app, live }: &Managed) {
    let (ours, others): (Vec<_>, Vec<_>) =
        app.meta().finalizers.iter().partition(|finalizer| finalizer.starts_with(RESOURCES_FINALIZER));
    match (ours.is_empty(), live.is_empty()) {
        (true, _) => {}
        (false, true) => drop(stage.patch(&app.object, json!({"metadata": {"finalizers": others}}))),
        (false, false) => live.iter().for_each(|object| stage.store.delete(&object.key)),
    }
}

fn is_hook(manifest: &Value) -> bool {
    manifest["metadata"]["annotations"][HOOK_ANNOTATION].is_string()
}

/// How Argo CD names an object in a status.
fn resource_id(manifest: &Value) -> Value {
    let key = key_of(manifest);
    let version = word(&manifest["apiVersion"]).rsplit('/').next();
    json!({"group": key.ty.group, "version": version, "kind": key.ty.kind, "namespace": key.namespace, "name": key.name})
}

fn images(manifest: &Value) -> impl Iterator<Item = &Value> {
    items(&manifest["spec"]["template"]["spec"]["containers"]).iter().map(|container| &container["image"])
}
