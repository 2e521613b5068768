//! The roles that we ship are enough, and a missing right turns off only what needs it.

use serde_json::{Value, json};

use crate::support::{Program, Scene, Server, app};

fn rules_of(role: &str) -> Vec<Value> {
    syncdeck::text::yaml::read(role).unwrap()["rules"].as_array().unwrap().clone()
}

fn viewer() -> Vec<Value> {
    rules_of(include_str!("../../../deploy/viewer.yaml"))
}

fn operator() -> Vec<Value> {
    [rules_of(include_str!("../../../deploy/operator.yaml")), viewer()].concat()
}

fn without(resource: &str, mut rules: Vec<Value>) -> Vec<Value> {
    rules.iter_mut().for_each(|rule| rule["resources"].as_array_mut().unwrap().retain(|each| each != resource));
    rules.retain(|rule| rule["resources"] != json!([]));
    rules
}

fn as_user(scene: &Scene, name: &str, rules: Vec<Value>) -> Program {
    scene.syncdeck().args(["--as", &scene.user(name, rules.into())])
}

/// The app `cart` failed its hook, whose pod and log are still there; `wiki` is at rest.
fn failed_hook() -> Scene<'static> {
    let scene = Server::shared().scene();
    let started = syncdeck::text::timestamp(chrono::Utc::now());
    let ended = json!({"name": "main", "image": "migrate", "imageID": "", "ready": false, "restartCount": 0, "state": {"terminated": {"exitCode": 3}}});
    let pod = scene.create(&json!({
        "apiVersion": "v1", "kind": "Pod", "metadata": {"name": "migrate", "annotations": {"argocd.argoproj.io/hook": "PreSync"}},
        "spec": {"nodeName": "node", "restartPolicy": "Never", "containers": [{"name": "main", "image": "migrate"}]},
        "status": {"phase": "Failed", "containerStatuses": [ended]},
    }));
    scene.kubelet().write(&pod, "main", "column exists");
    scene.kubelet().finish(&pod, "main");
    let hook = json!({"version": "v1", "kind": "Pod", "namespace": scene.namespace, "name": "migrate", "hookType": "PreSync", "syncPhase": "PreSync", "hookPhase": "Failed"});
    let finished = syncdeck::text::timestamp(chrono::Utc::now());
    let run = json!({"operation": {"sync": {}}, "phase": "Failed", "startedAt": started, "finishedAt": finished, "syncResult": {"resources": [hook]}});
    let destination = json!({"namespace": scene.namespace});
    let sync = json!({"status": "OutOfSync", "comparedTo": {"destination": destination}});
    scene.create(&app(
        "cart",
        json!({"spec": {"destination": destination}, "status": {"sync": sync, "operationState": run}}),
    ));
    scene.create(&app("wiki", json!({})));
    scene
}

#[test]
fn the_viewer_sees_the_cause_and_its_log_and_writes_nothing() {
    let scene = failed_hook();
    let viewer = as_user(&scene, "viewer", viewer());
    viewer.run("why app/cart").exits(0).says("exited 3");
    viewer.run("hooks app/cart").exits(0).says("column exists");
    viewer.terminal("", 120, 30).wait_for("exited 3").press("l").wait_for("column exists");
    let plan = viewer.run("sync app/wiki --plan -o json").exits(3).json();
    assert!(plan["refusals"].to_string().contains("patch"), "{plan}");
}

#[test]
fn the_operator_passes_every_guard_and_is_audited() {
    let scene = failed_hook();
    let operator = as_user(&scene, "operator", operator());
    assert_eq!(operator.json("sync app/wiki --plan")["allowed"], true);
    operator.run("resume app/wiki --yes").exits(0);
    let events = scene.request("GET", &format!("/api/v1/namespaces/{}/events", scene.namespace), &Value::Null).unwrap();
    assert!(events["items"][0]["message"].as_str().unwrap().contains("operator-of-"), "{events}");
}

#[test]
fn each_missing_right_costs_only_what_needs_it() {
    let scene = failed_hook();
    let no_logs = as_user(&scene, "no-logs", without("pods/log", viewer()));
    no_logs.run("hooks app/cart").exits(0).says("exit 3").says("forbidden");
    let no_pods = as_user(&scene, "no-pods", without("pods", viewer()));
    no_pods.run("why app/cart").exits(0).says("migrate").says("forbidden");
    assert_eq!(no_pods.json("get app cart")[0]["state"], "failed");
    let no_sets = as_user(&scene, "no-sets", without("applicationsets", viewer()));
    no_sets.run("get all").exits(0).says("wiki").says("unknown: Sets");
    let no_projects = as_user(&scene, "no-projects", without("appprojects", operator()));
    no_projects.run("sync app/wiki --plan").exits(3).says("window");
    no_projects.run("sync app/wiki --plan --ignore-unknown").exits(0);
    as_user(&scene, "no-events", without("events", operator())).run("resume app/wiki --yes").exits(0);
}
