//! KubeVela apps in a terminal.

use serde_json::json;

use super::samples::*;
use crate::support::{Server, Terminal, syncdeck};

/// The demo, with the cursor on this row.
pub fn demo_at(list: &str, name: &str) -> Terminal {
    let mut terminal = syncdeck().terminal("--demo", 80, 24);
    terminal.wait_for("● live").press(&format!(":{list} name={name}\r")).wait_for(&format!("── {name} ─"));
    terminal
}

#[test]
fn two_keys_show_each_fate_and_three_more_resume() {
    let mut terminal = demo_at("vela", "tills");
    terminal.press("\r").wait_for("awaits approval").press("\t");
    terminal
        .wait_for("deletes ConfigMap/receipt-layout")
        .wait_for("retention rule 1: never")
        .wait_for("retention rule 2: onAppDelete");
    terminal.press("x").wait_for("Resume the workflow").press("\r").wait_for("y confirm").press("y");
    terminal.wait_until("only what the rules protect", |screen| {
        screen.contains("receipt-archive") && !screen.contains("receipt-layout")
    });
}

#[test]
fn prune_removes_what_legacy_trackers_kept() {
    let mut terminal = demo_at("vela", "catalogue");
    terminal.press("\t").wait_for("ConfigMap/winter-sale").press("p").wait_for("y confirm").press("y");
    terminal.wait_until("only the present version", |screen| {
        screen.contains("Deployment/pages-v2") && !screen.contains("winter-sale")
    });
}

#[test]
fn a_step_opens_the_log_that_it_declares() {
    let scene = Server::shared().scene();
    let spec = json!({"nodeName": "node", "containers": [{"name": "main", "image": "builder"}]});
    let pod = scene.create(&json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "builder"}, "spec": spec}));
    scene.kubelet().write(&pod, "main", "compiling the shop\n");
    let config = json!({"prepare": {"source": {"resources": [{"name": "builder", "namespace": scene.namespace}]}}});
    scene.create(&json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "context"}, "data": {"logConfig": config.to_string()}}));
    let app = under_way(json!([step("prepare", "running", "")]), json!({"contextBackend": {"name": "context"}}));
    scene.create(&merged(app, json!({"metadata": {"namespace": null, "uid": null}})));
    let mut terminal = scene.syncdeck().terminal("open vela/shop", 100, 30);
    terminal
        .wait_for("Components")
        .press("3")
        .wait_for("not reached")
        .wait_for("l logs")
        .press("l")
        .wait_for("compiling the shop");
}
