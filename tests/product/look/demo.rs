//! The demo's stories, as a new user meets them.

use serde_json::json;

use crate::support::{Program, syncdeck};

/// With nothing on its PATH, since the demo needs no other program.
pub fn demo() -> Program {
    syncdeck().args(["--demo"]).env("PATH", "")
}

#[test]
fn the_held_rollout_shows_its_log_and_ends_once_the_blocker_is_synced() {
    let mut terminal = demo().terminal("", 100, 30);
    terminal.wait_for("Held at step 2").press("l").wait_for("could not obtain lock on relation");
    terminal.press("\x1b").wait_for("Held at step 2").press("s").wait_for("n go on as it is").press("n");
    terminal.wait_for("Store each order's total").wait_for("checkout:2.14.0").wait_for("y confirm").press("y");
    terminal.wait_for("Rolled out: 7 apps").press("q");
    assert_eq!(terminal.exit_code(), 0);
}

#[test]
fn the_log_of_a_hook_that_was_deleted_is_kept_and_can_be_saved() {
    let program = demo();
    let mut terminal = program.terminal("open app/billing", 100, 30);
    terminal
        .wait_for("exited 1")
        .press("l")
        .wait_for("kept")
        .wait_for("already exists")
        .press("s")
        .wait_for("saved to");
    let saved = std::fs::read_dir(program.home())
        .unwrap()
        .map(|file| file.unwrap().path())
        .find(|path| path.extension() == Some("log".as_ref()));
    let saved = std::fs::read_to_string(saved.unwrap()).unwrap();
    assert!(saved.contains("postgres://billing:••••@billing-db/ledger\n"), "{saved}");
    assert!(saved.ends_with("\nERROR: column \"total\" of relation \"invoices\" already exists\n"), "{saved}");
}

#[test]
fn commands_work_on_it_too() {
    let demo = demo();
    assert_eq!(demo.json("rollout appset/checkout")["blockers"], json!(["checkout-staging-eu"]));
    assert_eq!(demo.json("prune app/inventory --plan")["deletes"].as_array().unwrap().len(), 3);
    demo.run("why app/storefront").exits(0).says("cannot pull");
    demo.run("diff app/search-prod").exits(1).says("search:5.1.0");
    demo.run("sync app/checkout-staging-eu --yes").exits(0).says("schema is up to date");
}

#[test]
fn its_sets_generate_exactly_the_apps_that_they_have() {
    for set in ["checkout", "addons"] {
        let generated = demo().json(&format!("generate appset/{set}"));
        let changes = generated["changes"].as_array().unwrap();
        assert!(changes.len() >= 4 && changes.iter().all(|change| change["action"] == "unchanged"), "{changes:?}");
    }
}
