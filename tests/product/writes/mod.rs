//! Every write to an Argo CD Application: its plan, its guards, and what reaches a real API server.

mod bulk;
mod commands;
mod fixes;
mod guards;
mod races;
mod traps;

use serde_json::{Value, json};
use syncdeck::{
    cluster::Access,
    fleet::{
        Fleet, Launch, Origin,
        write::{Approval, Preview, Writer},
    },
    model::{Ref, Type},
    world::Options,
};

use crate::support::{CONTEXT, Program, REVISION, Scene, Server, app, eventually, merged};

const OLDER: &str = "1111111d3e8f6a7b0c4d2e1f9a8b7c6d5e4f3a20";
const NEWER: &str = "2222222d3e8f6a7b0c4d2e1f9a8b7c6d5e4f3a20";
const REFRESH: &str = "argocd.argoproj.io/refresh";
const STARTED: &str = "2027-01-04T03:00:00Z";

fn object(api_version: &str, kind: &str, namespace: &str, name: &str, changes: Value) -> Value {
    merged(
        json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": namespace}}),
        changes,
    )
}

fn config_map(namespace: &str, name: &str, annotations: Value) -> Value {
    object("v1", "ConfigMap", namespace, name, json!({"metadata": {"annotations": annotations}}))
}

/// An entry of `status.resources` for the object.
fn listed(object: &Value, state: Value) -> Value {
    let group = object["apiVersion"].as_str().unwrap().rsplit_once('/').map_or("", |(group, _)| group);
    let (kind, meta) = (&object["kind"], &object["metadata"]);
    let namespace = meta["namespace"].as_str().unwrap_or_default();
    merged(
        json!({"group": group, "kind": kind, "namespace": namespace, "name": meta["name"], "status": "Synced"}),
        state,
    )
}

fn left_git(object: &Value) -> Value {
    listed(object, json!({"status": "OutOfSync", "requiresPruning": true}))
}

/// The changes that give an app a running operation.
fn running(message: &str, sync: Value) -> Value {
    let operation = json!({"sync": merged(json!({"revision": REVISION}), sync)});
    let state = json!({"operation": operation, "phase": "Running", "message": message, "startedAt": STARTED});
    json!({"operation": operation, "status": {"operationState": state}})
}

fn history() -> Value {
    let source = json!({"repoURL": "https://git.example.com/shop.git", "path": "old", "targetRevision": "main"});
    json!({"status": {"history": [{"id": 4, "revision": OLDER, "source": source}, {"id": 5, "revision": REVISION, "source": source}]}})
}

/// The app `cart`, which deploys to the scene's own namespace.
fn cart(scene: &Scene, changes: Value) -> Value {
    let destination = json!({"destination": {"namespace": scene.namespace}});
    scene.create(&merged(
        app("cart", json!({"spec": destination, "status": {"sync": {"comparedTo": destination}}})),
        changes,
    ))
}

/// Plays the controller: waits until the app is `ready`, then patches it.
fn react(scene: &Scene, app: &Value, ready: impl Fn(&Value) -> bool, patch: impl FnOnce(&Value) -> Value) -> Value {
    let seen = eventually("the app to be written to", || scene.get(app).filter(&ready));
    scene.patch(app, patch(&seen));
    seen
}

fn answer_refresh(scene: &Scene, app: &Value, revision: &str) {
    let answer = json!({"metadata": {"annotations": {REFRESH: null}}, "status": {"sync": {"revision": revision}}});
    react(scene, app, |app| app["metadata"]["annotations"][REFRESH].is_string(), |_| answer);
}

fn ended(app: &Value, phase: &str, message: &str) -> Value {
    json!({"operation": null, "status": {"operationState": {"operation": app["operation"], "phase": phase, "message": message}}})
}

/// Returns the app as it was when the operation was asked for.
fn finish_operation(scene: &Scene, app: &Value, phase: &str, message: &str) -> Value {
    react(scene, app, |app| app["operation"]["info"].is_array(), |app| ended(app, phase, message))
}

fn events(scene: &Scene) -> Vec<Value> {
    let list = scene.request("GET", &format!("/api/v1/namespaces/{}/events", scene.namespace), &Value::Null).unwrap();
    list["items"].as_array().unwrap().clone()
}

/// The library on a scene's namespace, for what the command line is too slow or too quick to show.
fn fleet_of(namespace: &str) -> Fleet {
    fleet_on(&Server::shared().kubeconfig(), namespace)
}

fn fleet_on(kubeconfig: &Value, namespace: &str) -> Fleet {
    let home = Program::on(kubeconfig);
    let access = Access {
        kubeconfig: Some(home.home().join(".kube/config")),
        impersonate: None,
        read_only: false,
        read_only_contexts: Vec::new(),
    };
    let options = Options { argocd_namespace: Some(namespace.into()), ..Options::default() };
    Fleet::open(Launch { origin: Origin::Kubeconfig(Vec::new()), access, namespaces: vec![namespace.into()], options })
        .unwrap()
}

fn app_ref(scene: &Scene, name: &str) -> Ref {
    let ty = Type::new("argoproj.io", "Application");
    Ref { context: CONTEXT.into(), ty, namespace: scene.namespace.as_str().into(), name: name.into() }
}
