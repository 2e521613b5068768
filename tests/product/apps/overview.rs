//! The Overview tab.

use serde_json::json;

use super::objects::{merged, shop};
use crate::support::Program;

#[test]
fn an_app_shows_its_set_its_parent_and_its_children() {
    let listed = |name| json!([{"group": "argoproj.io", "kind": "Application", "namespace": "argocd", "name": name, "status": "Synced"}]);
    let metadata = json!({
        "annotations": {"argocd.argoproj.io/tracking-id": "platform:argoproj.io/Application:argocd/shop"},
        "ownerReferences": [{"kind": "ApplicationSet", "name": "storefronts", "controller": true}],
    });
    let app = shop(json!({"metadata": metadata, "status": {"resources": listed("basket")}}));
    let parent =
        merged(shop(json!({"status": {"resources": listed("shop")}})), json!({"metadata": {"name": "platform"}}));
    let program = Program::from_objects(&[app, parent]);
    let mut terminal = program.terminal("open app/shop", 120, 40);
    for field in
        [["Set", "storefronts"], ["Parent", "platform"], ["Application/basket", "Synced"], ["Auto-sync", "off"]]
    {
        terminal.wait_until(field[0], |screen| screen.lines().any(|line| field.iter().all(|word| line.contains(word))));
    }
}
