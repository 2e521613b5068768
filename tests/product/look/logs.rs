//! The viewer on a pod's log, streamed through a real API server.

use serde_json::{Value, json};

use crate::support::{Scene, Server, Terminal, app};

/// An app that holds one running pod.
fn pod(scene: &Scene) -> Value {
    let spec = json!({"nodeName": "node", "containers": [{"name": "main", "image": "registry.example.com/shop:1"}]});
    let pod = scene.create(&json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "shop"}, "spec": spec}));
    let container = json!({"name": "main", "image": "shop", "imageID": "", "ready": true, "restartCount": 1, "state": {"running": {}}});
    scene.patch_status(&pod, json!({"phase": "Running", "containerStatuses": [container]}));
    let resource =
        json!({"version": "v1", "kind": "Pod", "namespace": scene.namespace, "name": "shop", "status": "Synced"});
    scene.create(&app("shop", json!({"status": {"resources": [resource]}})));
    pod
}

fn viewer(scene: &Scene) -> Terminal {
    let mut terminal = scene.syncdeck().terminal("open app/shop", 80, 24);
    terminal.wait_for("Resources").press("3").wait_for("Pod/shop").wait_for("l logs").press("l");
    terminal
}

#[test]
fn a_live_log_is_followed_searched_and_harmless() {
    let scene = Server::shared().scene();
    let (pod, kubelet) = (pod(&scene), scene.kubelet());
    kubelet.write(&pod, "main", "the run before");
    kubelet.finish(&pod, "main");
    kubelet.write(&pod, "main", b"needle \x1b]0;title\x07\x1b[2Jhttps://ci:hunter2@git.example.com");
    kubelet.write(&pod, "main", [&b"x".repeat(50_000)[..], b"\xff", &b"x".repeat(50_000)].concat());
    let mut terminal = viewer(&scene);
    terminal.wait_for("following");
    kubelet.write(&pod, "main", "1%\r99%\r\x1b[31mdone\x1b[0m");
    terminal.wait_for("\n done\n").press("/needle\r").wait_for("needle https://ci:••••@git.example.com");
    let output = String::from_utf8_lossy(&terminal.output()).into_owned();
    assert!(!output.contains("hunter2") && !output.contains("]0;title"));
    terminal.press("p").wait_for("previous run").wait_for("the run before");
}
