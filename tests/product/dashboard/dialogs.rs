//! Writes from the dashboard, and what must not count as consent.

use serde_json::json;

use super::{ESC, Looks, answer_refresh, click, drifted, open, operation};
use crate::support::{REVISION, Server, USER, eventually};

#[test]
fn a_sync_carries_its_choices_and_shows_in_the_journal() {
    let scene = Server::shared().scene();
    let cart = scene.create(&drifted("cart"));
    let mut terminal = open(&scene);
    terminal.wait_for("Problems 1").press("s");
    answer_refresh(&scene, &cart);
    terminal
        .wait_for("y confirm")
        .press("d")
        .wait_for("[x] dry run")
        .press("mjust checking\r")
        .wait_for("reason: just checking");
    terminal.wait_for("y confirm").press("e").wait_for("[ ] ConfigMap/cart");
    let row = terminal.screen().lines().position(|line| line.contains("[ ] ConfigMap/cart")).unwrap() + 1;
    terminal.press(&click(60, row)).wait_for("[x] ConfigMap/cart").press("\r").wait_for("resources: 1");
    terminal.wait_for("y confirm").press("y");
    let sent = eventually("the sync", || operation(&scene, &cart));
    assert_eq!((&sent["sync"]["dryRun"], &sent["sync"]["revision"]), (&json!(true), &json!(REVISION)));
    assert_eq!(
        (&sent["sync"]["resources"][0]["name"], &sent["initiatedBy"]["username"]),
        (&json!("cart"), &json!(USER))
    );
    assert!(sent["info"].to_string().contains("just checking"));
    terminal.wait_without("╭").press(":journal\r").wait_for("› Journal").wait_for("cart");
}

#[test]
fn neither_type_ahead_nor_a_paste_confirms() {
    let scene = Server::shared().scene();
    let cart = scene.create(&drifted("cart"));
    let mut terminal = open(&scene);
    terminal.wait_for("Problems 1").press("sy");
    answer_refresh(&scene, &cart);
    terminal.wait_for("y confirm").press("\x1b[200~y\r\x1b[201~").press("yy\rf");
    // The last key shows that those before it were taken.
    terminal.wait_for("[x] force").wait_for("y confirm").press(ESC).wait_without("╭");
    assert_eq!(operation(&scene, &cart), None);
}

#[test]
fn a_target_that_changed_is_asked_about_again() {
    let scene = Server::shared().scene();
    let (cart, newer) = (scene.create(&drifted("cart")), "b".repeat(40));
    let mut terminal = open(&scene);
    terminal.wait_for("Problems 1").press("s");
    answer_refresh(&scene, &cart);
    terminal.wait_for("y confirm");
    scene.patch(&cart, json!({"status": {"sync": {"revision": newer}}}));
    terminal.press("y").wait_for("Check it again").wait_for("bbbbbbb").wait_for("y confirm");
    assert_eq!(operation(&scene, &cart), None);
    terminal.press("y");
    assert_eq!(eventually("the sync", || operation(&scene, &cart))["sync"]["revision"], newer);
}

#[test]
fn deleting_takes_the_name_typed_and_not_pasted() {
    let scene = Server::shared().scene();
    let cart = scene.create(&drifted("cart"));
    let mut terminal = open(&scene);
    terminal
        .wait_for("Problems 1")
        .press("x")
        .wait_for("keep its resources")
        .press("G\r")
        .wait_for("Type cart to confirm");
    terminal.press("\x1b[200~cart\x1b[201~").press("y\r").wait_for("› y").press("\x7fcart").wait_for("enter confirm");
    assert!(scene.get(&cart).is_some());
    terminal.press("\r").wait_for("There are no Apps");
}

#[test]
fn a_guard_that_cannot_be_checked_needs_an_override() {
    let scene = Server::shared().scene();
    let cart = scene.create(&drifted("cart"));
    let rules = json!([{"apiGroups": ["argoproj.io"], "resources": ["applications"], "verbs": ["get", "list", "watch", "patch"]}]);
    let mut terminal = scene.syncdeck().terminal(&format!("--as {}", scene.user("no-projects", rules)), 120, 30);
    terminal.wait_for("OutOfSync").press("s");
    answer_refresh(&scene, &cart);
    terminal.wait_for("! override");
    assert!(!terminal.screen().contains("y confirm"));
    terminal.press("!").wait_for("y confirm").press("y");
    eventually("the sync", || operation(&scene, &cart));
}

#[test]
fn marked_rows_are_one_plan_with_a_result_each() {
    let scene = Server::shared().scene();
    let [cart, search, wiki] = ["cart", "search", "wiki"].map(|name| scene.create(&drifted(name)));
    let mut terminal = open(&scene);
    terminal.wait_for("Problems 3").press("  ").wait_for("s sync 2 marked").press("s");
    [&cart, &search].into_iter().for_each(|app| answer_refresh(&scene, app));
    terminal.wait_for("y confirm").press("y").wait_for("esc close");
    assert!(operation(&scene, &cart).is_some() && operation(&scene, &search).is_some());
    assert_eq!(operation(&scene, &wiki), None);
}

#[test]
fn a_refresh_needs_no_dialog_and_read_only_stops_it() {
    let scene = Server::shared().scene();
    let cart = scene.create(&drifted("cart"));
    let mut reader = scene.syncdeck().terminal("--readonly", 120, 30);
    reader.wait_for("read-only").wait_for("OutOfSync").press("r").wait_for("Refused").press(ESC).wait_without("╭");
    reader.press("x").wait_for("Sync · not allowed").wait_for("│ ! ");
    assert_eq!(scene.get(&cart).unwrap()["metadata"]["resourceVersion"], cart["metadata"]["resourceVersion"]);
    let mut writer = open(&scene);
    writer.wait_for("OutOfSync").press("r");
    answer_refresh(&scene, &cart);
}
