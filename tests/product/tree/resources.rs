//! `resources`.

use serde_json::{Value, json};

use super::cache::{app, gzip, id, object, with_redis};
use crate::support::{Program, Redis, Server};

fn synced(object: &Value) -> Value {
    id(object, json!({"status": "Synced"}))
}

fn owned(mut object: Value, owner: &Value) -> Value {
    let metadata = &owner["metadata"];
    let reference = json!({"apiVersion": owner["apiVersion"], "kind": owner["kind"], "name": metadata["name"], "uid": metadata["uid"]});
    object["metadata"]["ownerReferences"] = json!([reference]);
    object
}

/// A Deployment, its ReplicaSet, and a Pod that cannot pull its image.
fn workload() -> [Value; 3] {
    let deployment = object("apps/v1", "Deployment", "web", json!({"spec": {"replicas": 1}}));
    let replicas = owned(object("apps/v1", "ReplicaSet", "web-1", json!({"spec": {"replicas": 1}})), &deployment);
    let pod = json!({
        "spec": {"restartPolicy": "Always", "containers": [{"name": "web", "image": "web:9"}]},
        "status": {"phase": "Pending", "containerStatuses": [{"name": "web", "state": {"waiting": {"reason": "ImagePullBackOff"}}}]},
    });
    let pod = owned(object("v1", "Pod", "web-1-a", pod), &replicas);
    [deployment, replicas, pod]
}

/// `Kind/name health`, in the tree's order.
fn lines(program: &Program) -> Vec<String> {
    let word = |value: &Value| value.as_str().unwrap_or("-").to_owned();
    let line = |node: &Value| format!("{}/{} {}", word(&node["kind"]), word(&node["name"]), word(&node["health"]));
    program.json("resources app/web").as_array().unwrap().iter().map(line).collect()
}

fn node(object: &Value, health: &str, parents: &[&Value]) -> Value {
    let parents: Vec<_> = parents.iter().map(|parent| id(parent, json!({}))).collect();
    id(
        object,
        json!({"uid": object["metadata"]["uid"], "resourceVersion": "1", "health": {"status": health}, "parentRefs": parents}),
    )
}

#[test]
fn managed_resources_come_by_wave_with_what_they_own() {
    let [deployment, replicas, pod] = workload();
    let old = object(
        "v1",
        "ConfigMap",
        "old",
        json!({"metadata": {"annotations": {"argocd.argoproj.io/sync-options": "Prune=false"}}}),
    );
    let database = object(
        "apps/v1",
        "StatefulSet",
        "db",
        json!({"spec": {"volumeClaimTemplates": [{"metadata": {"name": "data"}}]}}),
    );
    let claim = |name| object("v1", "PersistentVolumeClaim", name, json!({"status": {"phase": "Bound"}}));
    let certificate = object("example.com/v1", "Certificate", "tls", json!({}));
    let managed = [
        synced(&deployment),
        id(&old, json!({"status": "OutOfSync", "requiresPruning": true})),
        id(&database, json!({"status": "Synced", "syncWave": -1})),
        id(&object("v1", "Service", "new", json!({})), json!({"status": "OutOfSync"})),
        synced(&object("v1", "Service", "unsaved", json!({}))),
        synced(&certificate),
    ];
    let objects = [
        app("web", &managed),
        deployment,
        replicas,
        pod,
        old,
        database,
        claim("data-db-0"),
        claim("data-db-x"),
        certificate,
    ];
    let program = Program::from_objects(&objects);
    #[rustfmt::skip]
    assert_eq!(lines(&program), [
        "StatefulSet/db Progressing", "PersistentVolumeClaim/data-db-0 Healthy",
        "Certificate/tls not evaluated", "ConfigMap/old -",
        "Deployment/web Progressing", "ReplicaSet/web-1 Progressing", "Pod/web-1-a Degraded",
        "Service/new Missing", "Service/unsaved not read",
    ]);
    program
        .run("resources app/web")
        .says("  └ Pod/web-1-a")
        .says("cannot pull its image web:9")
        .says("to prune  Prune=false");
}

#[test]
fn a_cycle_of_owners_ends() {
    let [deployment, replicas, pod] = workload();
    let objects = [app("web", &[synced(&deployment)]), owned(deployment, &pod), replicas, pod];
    assert_eq!(lines(&Program::from_objects(&objects)).len(), 3);
}

#[test]
fn the_controllers_verdict_wins_unless_it_is_of_an_older_version() {
    let redis = Redis::start("");
    let [deployment, replicas, mut pod] = workload();
    let status = json!({"phase": "Paused", "currentStepIndex": 1, "pauseConditions": [{"reason": "CanaryPauseStep"}]});
    let rollout = object(
        "argoproj.io/v1alpha1",
        "Rollout",
        "api",
        json!({"spec": {"strategy": {"canary": {"steps": [{}, {}, {}]}}}, "status": status}),
    );
    let nodes =
        [node(&deployment, "Suspended", &[]), node(&rollout, "Suspended", &[]), node(&pod, "Healthy", &[&replicas])];
    redis.set("app|resources-tree|web|1.8.3.gz", &gzip(&json!({"nodes": nodes})));
    pod["metadata"]["resourceVersion"] = "2".into();
    let program =
        with_redis(&[app("web", &[synced(&deployment), synced(&rollout)]), deployment, replicas, pod, rollout], &redis);
    assert_eq!(
        lines(&program),
        ["Deployment/web Suspended", "ReplicaSet/web-1 Progressing", "Pod/web-1-a Degraded", "Rollout/api Suspended"]
    );
    program.run("resources app/web").says("Paused, step 2 of 3, CanaryPauseStep");
}

#[test]
fn with_no_context_for_the_destination_the_cached_tree_is_drawn_and_labelled() {
    let redis = Redis::start("");
    let [deployment, replicas, pod] = workload();
    let first = [node(&pod, "Degraded", &[&replicas]), node(&deployment, "Progressing", &[])];
    redis.set("app|resources-tree|web|1.8.3.gz", &gzip(&json!({"nodes": first, "shardsCount": 2})));
    redis.set(
        "app|resources-tree|web|1|1.8.3.gz",
        &gzip(&json!({"nodes": [node(&replicas, "Healthy", &[&deployment])]})),
    );
    let mut remote = app("web", &[synced(&deployment)]);
    remote["spec"]["destination"]["server"] = "https://eu.example.com".into();
    let program = with_redis(&[remote.clone()], &redis);
    assert_eq!(lines(&program), ["Deployment/web Progressing", "ReplicaSet/web-1 Healthy", "Pod/web-1-a Degraded"]);
    program.run("resources app/web").says("cached tree stands in");
    assert_eq!(lines(&Program::from_objects(&[remote])), ["Deployment/web not read"]);
}

#[test]
fn a_kind_that_may_not_be_listed_is_not_called_missing() {
    let scene = Server::shared().scene();
    let here = |kind, name| {
        id(
            &object("v1", kind, name, json!({"metadata": {"namespace": scene.namespace}})),
            json!({"status": "OutOfSync"}),
        )
    };
    let mut app = app("web", &[here("ConfigMap", "absent"), here("Secret", "hidden")]);
    app["metadata"]["namespace"] = Value::Null;
    scene.create(&app);
    let user = scene.user("viewer", json!([{"apiGroups": ["argoproj.io", ""], "resources": ["applications", "configmaps"], "verbs": ["get", "list", "watch"]}]));
    let program = scene.syncdeck().args(["--as", &user]);
    assert_eq!(lines(&program), ["ConfigMap/absent Missing", "Secret/hidden not read"]);
    program.run("resources app/web").says("Could not read Secret");
}

#[test]
fn two_thousand_resources_are_all_there() {
    let mut objects: Vec<_> =
        (0..2000).map(|number| object("v1", "Service", &format!("s-{number}"), json!({}))).collect();
    objects.push(app("web", &objects.iter().map(synced).collect::<Vec<_>>()));
    assert_eq!(lines(&Program::from_objects(&objects)).iter().filter(|line| line.ends_with("Healthy")).count(), 2000);
}

#[test]
fn a_user_who_may_not_list_all_apps_finds_an_owner_in_the_namespace_that_they_name() {
    let scene = Server::shared().scene();
    let mut app = app("web", &[synced(&object("v1", "ConfigMap", "tariffs", json!({})))]);
    app["metadata"]["namespace"] = Value::Null;
    scene.create(&app);
    let user = scene.user(
        "viewer",
        json!([{"apiGroups": ["argoproj.io"], "resources": ["applications"], "verbs": ["get", "list", "watch"]}]),
    );
    Program::on(&scene.kubeconfig())
        .args(["--as", &user, "-n", &scene.namespace])
        .run("owner cm/tariffs")
        .exits(0)
        .says("web");
}
