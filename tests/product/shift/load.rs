//! What a large fleet asks of its server: no request and no connection for each row.

use serde_json::{Value, json};

use crate::support::{Asked, Program, Proxy, Server, app, eventually};

#[test]
fn a_large_list_is_read_once_and_nothing_is_asked_per_row() {
    let scene = Server::shared().scene();
    (0..120).for_each(|number| drop(scene.create(&app(&format!("app-{number:03}"), json!({})))));
    let proxy = Proxy::start(&scene);
    let mut terminal = scene.syncdeck().with_kubeconfig(&proxy.kubeconfig(&scene)).terminal("", 160, 45);
    terminal.wait_for("120").wait_for("live").press("G").wait_for("app-119");
    let of_apps = |asked: &&Asked| {
        asked.path.contains("argoproj.io")
            && asked.path.contains("/applications")
            && !asked.path.contains("sets")
            && !asked.is_watch()
    };
    let asked = proxy.asked();
    // A first page, the table, and the objects.
    assert_eq!(asked.iter().filter(of_apps).count(), 3, "{asked:#?}");
}

#[test]
fn apps_learn_their_turn_from_the_list_of_sets() {
    let scene = Server::shared().scene();
    for set in (0..20).map(|number| format!("set-{number:02}")) {
        let name = format!("{set}-app");
        let created = scene.create(&json!({
            "apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "metadata": {"name": set},
            "spec": {"strategy": {"type": "RollingSync", "rollingSync": {"steps": [{}]}}},
            "status": {"applicationStatus": [{"application": name, "step": "1", "status": "Waiting"}]},
        }));
        let owner = json!({
            "apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "name": set,
            "uid": created["metadata"]["uid"], "controller": true,
        });
        scene.create(&app(
            &name,
            json!({"metadata": {"ownerReferences": [owner]}, "status": {"sync": {"status": "OutOfSync"}}}),
        ));
    }
    let proxy = Proxy::start(&scene);
    let mut terminal = scene.syncdeck().with_kubeconfig(&proxy.kubeconfig(&scene)).terminal("", 160, 45);
    terminal.wait_until("every app's turn", |screen| screen.matches("waits for its turn").count() >= 20);

    let is_for_one = |asked: &Asked| asked.path.contains("set-0") || asked.path.contains("set-1");
    let paths: Vec<_> = proxy.asked().into_iter().filter(is_for_one).map(|asked| asked.path).collect();
    assert_eq!(paths, [""; 0]);
}

#[test]
fn one_wide_watch_takes_over_from_many_and_misses_nothing() {
    let scene = Server::shared().scene();
    let agents: Vec<Value> = (0..20)
        .map(|number| {
            let namespace = scene.scene().namespace;
            let (labels, name) = (json!({"app": "agent"}), format!("agent-{number:02}"));
            let template = json!({"metadata": {"labels": labels}, "spec": {"containers": [{"name": "main", "image": "agent"}]}});
            let listed = json!({"group": "apps", "version": "v1", "kind": "DaemonSet", "namespace": namespace, "name": name, "status": "Synced"});
            scene.create(&app(&name, json!({"status": {"health": {"status": "Progressing"}, "resources": [listed]}})));
            scene.create(&json!({
                "apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"namespace": namespace, "name": name},
                "spec": {"selector": {"matchLabels": labels}, "template": template},
            }))
        })
        .collect();
    let mut terminal = scene.syncdeck().terminal("", 200, 45);
    terminal.wait_until("every cause", |screen| screen.matches("DaemonSet/agent-").count() >= agents.len());
    let watches = |scope: &str| {
        let metrics = scene.request("GET", "/metrics", &Value::Null).unwrap();
        let wanted = ["apiserver_longrunning_requests", "resource=\"daemonsets\"", &format!("scope=\"{scope}\"")];
        let line = metrics.as_str().unwrap().lines().find(|line| wanted.iter().all(|part| line.contains(part)));
        line.unwrap().rsplit(' ').next().unwrap().parse::<usize>().unwrap()
    };
    eventually("the narrow watches to end", || (watches("namespace") == 0).then_some(()));
    agents.iter().for_each(|agent| scene.delete(agent));
    terminal.wait_until("no cause", |screen| screen.contains("agent-00") && !screen.contains("DaemonSet/agent-"));
}

#[test]
fn a_brief_list_finds_what_lies_outside_the_first_namespace() {
    let server = Server::start();
    let (first, second, program) = (server.scene(), server.scene(), Program::on(&server.kubeconfig()));
    let names = || {
        program.json("get apps --brief").as_array().unwrap().iter().map(|row| row["name"].clone()).collect::<Vec<_>>()
    };
    ["cart", "wiki"].iter().for_each(|name| drop(first.create(&app(name, json!({})))));
    eventually("the first namespace's apps", || (names() == ["cart", "wiki"]).then_some(()));
    second.create(&app("blog", json!({})));
    eventually("all apps", || (names() == ["cart", "wiki", "blog"]).then_some(()));
}
