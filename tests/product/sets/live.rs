//! A rollout on a real API server, as it changes.

use serde_json::json;

use super::shop::{NEW, Shop, behind, codes, ran};
use crate::support::{Proxy, Server};

#[test]
fn wait_stops_at_a_blocker_but_not_at_an_app_in_no_step() {
    let scene = Server::shared().scene();
    Shop::failed().create(&scene);
    scene.syncdeck().run("wait appset/shop").exits(1).says("Held at step 2: stage-eu");

    let scene = Server::shared().scene();
    Shop::rolled_out().plus("lab", 0).waiting("lab").create(&scene);
    scene.syncdeck().run("wait appset/shop").exits(0).says("Rolled out: 4 apps in 3 steps");
}

#[test]
fn apps_that_may_not_be_listed_make_a_set_unknown_not_empty() {
    let scene = Server::shared().scene();
    Shop::rolled_out().create(&scene);
    let user = scene.user(
        "sets",
        json!([{"apiGroups": ["argoproj.io"], "resources": ["applicationsets"], "verbs": ["get", "list", "watch"]}]),
    );
    let program = scene.syncdeck().args(["--as", &user]);
    assert_eq!(program.json("get appsets")[0]["state"], "unknown");
    assert_eq!(codes(&program.json("why appset/shop")), ["apps-unreadable"]);
}

#[test]
fn one_key_shows_the_step_the_blocker_and_what_ran_early_and_one_more_opens_the_blocker() {
    let early = json!({"status": {"sync": {"status": "Synced"}, "operationState": ran("Succeeded", NEW)}});
    let shop = Shop::failed().app("prod", "Healthy", early).plus("lab", 0).waiting("lab");
    let mut terminal = shop.files().terminal("", 80, 24);
    terminal.wait_for("stage-eu").press("2").wait_for("Held at step 2").press("\r");
    terminal.wait_for("2 env In (staging)").wait_for("Step 3 ran ahead").wait_for("lab matches no step");
    terminal.press("\r").wait_for("shop › stage-eu");
}

#[test]
fn the_board_follows_the_rollout_and_keeps_its_transitions() {
    let scene = Server::shared().scene();
    let set = Shop::failed().create(&scene);
    let mut terminal = scene.syncdeck().terminal("", 120, 40);
    terminal.wait_for("stage-eu").press("2").wait_for("Held at step 2").press("\t").wait_for("waits for step 2");
    let done = Shop::rolled_out();
    for mut app in done.apps {
        app["metadata"]["namespace"] = json!(scene.namespace);
        scene.patch_status(&app, app["status"].clone());
    }
    scene.patch_status(&set, done.set["status"].clone());
    terminal.wait_for("Rolled out: 4 apps in 3 steps").wait_for("Transitions seen");
}

#[test]
fn a_set_that_was_just_created_waits_for_its_controller() {
    let scene = Server::shared().scene();
    scene.create(&Shop::rolled_out().set(json!({"status": null})).set);
    assert_eq!(codes(&scene.syncdeck().json("why appset/shop")), ["set-new"]);
}

#[test]
fn the_row_of_a_set_asks_for_no_single_app() {
    let scene = Server::shared().scene();
    let leftover = json!({"status": {"resources": [{"kind": "ConfigMap", "name": "old", "status": "OutOfSync", "requiresPruning": true}]}});
    let held = Shop::at_step_two("Progressing", behind(ran("Succeeded", NEW))).app("stage-eu", "Progressing", leftover);
    held.unaware("dev").create(&scene);
    let proxy = Proxy::start(&scene);
    let program = scene.syncdeck().with_kubeconfig(&proxy.kubeconfig(&scene));
    program.run("get appsets").exits(0).says("stays OutOfSync: nothing prunes 1 resource");
    let of_one_app = |path: &str| {
        path.contains("/applications/") || path.contains("/applications?") && path.contains("metadata.name")
    };
    assert!(!proxy.asked().iter().any(|asked| of_one_app(&asked.path)));
    program.run("why appset/shop").says("nothing prunes ConfigMap/old").says("ran ahead");
    assert!(proxy.asked().iter().any(|asked| of_one_app(&asked.path)));
}
