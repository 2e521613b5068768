//! An operator's tasks on the demo, each in the fewest keys from its row.

use super::{ESC, Looks};
use crate::support::{Terminal, syncdeck};

/// With the cursor on this row.
fn demo_at(kind: &str, name: &str) -> Terminal {
    let mut terminal = syncdeck().terminal("--demo", 160, 45);
    terminal.wait_for("● live").press(&format!(":{kind} name={name}\r")).wait_for_cursor(name);
    terminal
}

#[test]
fn the_last_log_of_a_deleted_hook_is_one_key_away_and_each_earlier_one_another() {
    let mut terminal = demo_at("app", "billing");
    terminal.wait_for("retry 2 of 2").press("l").wait_for("‹ attempt 2 of 3").wait_for("already exists");
    terminal.press("[").wait_for("attempt 1 of 3 ›").wait_for("already exists").press("s").wait_for("saved");
}

#[test]
fn a_stuck_sync_is_terminated_and_replaced_in_three_keys() {
    let mut terminal = demo_at("app", "storefront");
    terminal
        .wait_for("cannot pull")
        .press("s")
        .wait_for("enter Terminate")
        .press("\r")
        .wait_for("y confirm")
        .press("y");
    terminal.wait_without("╭").wait_for("✓ storefront");
}

#[test]
fn a_sync_with_prune_takes_three_keys_and_a_name() {
    let mut terminal = demo_at("app", "inventory");
    terminal.press("sp").wait_for("Type inventory to confirm").wait_for("PersistentVolumeClaim/stock-cache-data");
    terminal.press("inventory").wait_for("enter confirm").press("\r").wait_for("✓ inventory");
}

#[test]
fn a_held_rollout_shows_in_one_key_and_its_blocker_in_another() {
    let mut terminal = demo_at("appset", "checkout");
    terminal.wait_for("Held").press("\r").wait_for("waits for step 2").wait_for("enter open");
    terminal.press("\r").wait_for("checkout › checkout-staging-eu").press(ESC).wait_for("waits for step 2");
    terminal.press("l").wait_for("› log").wait_for("could not obtain lock");
}

#[test]
fn the_selector_that_left_a_cluster_out_shows_in_two_keys_and_a_draft_changes_it() {
    let mut terminal = demo_at("appset", "addons");
    terminal.press("\r3").wait_for("lacks label").wait_for("e what if");
    terminal.press("e").wait_for("to the preview").press("[").wait_without("lacks label");
    terminal.press(ESC).wait_for("discard the draft").press(ESC).wait_for("lacks label");
}

#[test]
fn each_resources_fate_shows_in_one_key_and_three_more_resume_the_workflow() {
    let mut terminal = demo_at("vela", "tills");
    terminal.wait_for("suspended").press("\t").wait_for("IF DROPPED").wait_for("DECIDED BY");
    terminal.press("x").wait_for("1  Resume").press("1").wait_for("y confirm").press("y").wait_without("╭");
    terminal.wait_without("workflowSuspending");
}

#[test]
fn a_failed_upgrade_shows_its_chain_and_both_versions_in_one_key() {
    let mut terminal = demo_at("operator", "db-keeper");
    terminal.wait_for("cannot pull").press("\r").wait_for("BundleDeployment/db-keeper");
    terminal.wait_for("bundle:v1.5.0").wait_for("bundle:v1.4.0");
}

#[test]
fn a_short_list_shows_the_evidence_and_the_next_step_with_no_key() {
    demo_at("app", "checkout-staging-eu")
        .wait_for("could not obtain lock")
        .wait_for("→ Read its log")
        .wait_for("tab hooks");
}

#[test]
fn on_the_smallest_screen_the_demo_opens_on_its_whole_rollout_with_a_line_for_each_app() {
    syncdeck().terminal("--demo", 80, 24).wait_for("checkout-prod-us").wait_until("the blocker's line", |screen| {
        screen.lines().any(|line| line.contains("✗ checkout-staging-eu") && line.ends_with("db-migrate exited 1"))
    });
}

#[test]
fn an_upgrade_asks_for_its_version_and_refuses_nothing_before_it_has_one() {
    let mut terminal = demo_at("extension", "mesh");
    terminal.wait_for("x actions").press("x").wait_for("1  Upgrade").press("1").wait_for("The version is 2.5.0");
    assert!(!terminal.screen().contains("Refused"));
    terminal.press("\t").wait_for("C channel").press("V2.4.0\r").wait_for("from 2.5.0 to 2.4.0").wait_for("y confirm");
}
