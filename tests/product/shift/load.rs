//! What a large fleet asks of its server: no request and no connection for each row.

use std::{
    collections::HashSet,
    sync::atomic::{AtomicBool, Ordering},
};

use serde_json::{Value, json};

use crate::support::{Asked, Program, Proxy, Scene, Server, Treat, app, eventually};

/// Creates a set of one step in which these apps wait, and returns the reference that they must carry.
fn rolling_set(scene: &Scene, name: &str, apps: &[&str]) -> Value {
    let entries: Vec<_> =
        apps.iter().map(|app| json!({"application": app, "step": "1", "status": "Waiting"})).collect();
    let set = scene.create(&json!({
        "apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "metadata": {"name": name},
        "spec": {"strategy": {"type": "RollingSync", "rollingSync": {"steps": [{}]}}},
        "status": {"applicationStatus": entries},
    }));
    json!({"apiVersion": set["apiVersion"], "kind": set["kind"], "name": name, "uid": set["metadata"]["uid"], "controller": true})
}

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
fn changes_that_wait_off_screen_end_as_the_server_has_them() {
    // On the shared server, other tests' cluster-scoped objects would count as problems.
    let server = Server::start();
    let scene = server.scene();
    let mut apps: Vec<_> = (0..260).map(|number| scene.create(&app(&format!("app-{number:03}"), json!({})))).collect();
    let proxy = Proxy::start(&scene);
    let mut terminal = scene.syncdeck().with_kubeconfig(&proxy.kubeconfig(&scene)).terminal("", 160, 12);
    terminal.wait_for("Apps 260").wait_for("Problems 0");
    let (mut random, mut drifted) = (fastrand::Rng::with_seed(8), HashSet::new());
    for step in 0..300 {
        let place = apps.len() - 1 - random.usize(..12);
        let (name, is_drifted) = (apps[place]["metadata"]["name"].clone(), random.bool());
        scene.patch_status(&apps[place], json!({"sync": {"status": if is_drifted { "OutOfSync" } else { "Synced" }}}));
        drifted.remove(&name);
        if step % 20 == 0 {
            scene.delete(&apps.remove(place));
        } else if is_drifted {
            drifted.insert(name);
        }
        // Half way, a watch that is too old forces a new list.
        if step == 150 {
            let is_refused = AtomicBool::new(false);
            proxy.treat(move |asked| {
                match asked.is_watch() && asked.path.contains("argoproj.io") && asked.path.contains("/applications?") {
                    true if !is_refused.swap(true, Ordering::Relaxed) => Treat::Answer(410, "{}".to_owned()),
                    _ => Treat::Pass,
                }
            });
            proxy.close_connections();
        }
    }
    scene.patch_status(&apps[100], json!({"health": {"status": "Degraded"}}));
    let counts = [format!("Apps {} ", apps.len()), format!("Problems {}\n", drifted.len() + 1), "✗ 1".to_owned()];
    terminal.wait_until(&format!("{counts:?}"), |screen| counts.iter().all(|count| screen.contains(count)));
}

#[test]
fn apps_learn_their_turn_from_the_list_of_sets() {
    let scene = Server::shared().scene();
    for set in (0..20).map(|number| format!("set-{number:02}")) {
        let name = format!("{set}-app");
        let owner = rolling_set(&scene, &set, &[&name]);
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
fn a_command_on_one_set_reads_only_the_apps_that_share_its_labels() {
    let scene = Server::shared().scene();
    for (set, apps) in [("shop", [("cart", "shop"), ("till", "cash")]), ("site", [("blog", "web"), ("wiki", "shop")])] {
        let owner = rolling_set(&scene, set, &apps.map(|(name, _)| name));
        for (name, team) in apps {
            let labels = json!({"team": team, "blank": "", name: "own"});
            scene.create(&app(name, json!({"metadata": {"ownerReferences": [owner], "labels": labels}})));
        }
    }
    let proxy = Proxy::start(&scene);
    let program = scene.syncdeck().with_kubeconfig(&proxy.kubeconfig(&scene));

    let names = |apps: &Value| apps.as_array().unwrap().iter().map(|app| app["name"].clone()).collect::<Vec<_>>();
    eventually("both apps", || {
        (names(&program.json("rollout appset/shop")["steps"][0]["apps"]) == ["cart", "till"]).then_some(())
    });
    let is_whole = |asked: &Asked| asked.path.contains("/applications?") && asked.header("accept").is_none();
    let lists: Vec<_> = proxy.asked().into_iter().filter(is_whole).map(|asked| asked.path).collect();
    assert!(!lists.is_empty() && lists.iter().all(|path| path.contains("labelSelector=team")), "{lists:?}");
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
