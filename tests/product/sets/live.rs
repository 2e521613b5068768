//! A rollout on a real API server, as it changes.

use serde_json::json;

use super::shop::{Shop, codes};
use crate::support::Server;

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
