//! Finding the app: filters, order, groups, marks, contexts.

use serde_json::json;

use super::{ESC, Looks, degraded, drifted, open};
use crate::support::{CONTEXT, Program, Scene, Server, app};

fn shop() -> Scene<'static> {
    let scene = Server::shared().scene();
    scene.create(&app("accounts", json!({"metadata": {"labels": {"team": "core"}}, "spec": {"project": "bank"}})));
    scene.create(&app("cart", json!({})));
    scene.create(&drifted("search"));
    scene.create(&degraded("wiki"));
    scene
}

#[test]
fn filters_narrow_the_list_and_escape_widens_it() {
    let mut terminal = open(&shop());
    terminal.wait_for_rows(&["wiki", "search", "accounts", "cart"]).wait_for("Apps 4");
    terminal.press("!").wait_for_rows(&["wiki", "search"]).wait_for("2 of 4");
    terminal.press("/!wiki\r").wait_for_rows(&["search"]).press(ESC).wait_for_rows(&["wiki", "search"]);
    terminal
        .press(ESC)
        .wait_without("problems only")
        .press("/health=healthy team!=core\r")
        .wait_for_rows(&["search", "cart"]);
    terminal.press("/ nothing\r").wait_for("Nothing matches /health=healthy team!=core nothing");
    terminal.press(ESC).wait_for("accounts").press("/age>soon").wait_for("`soon` is not an age");
}

#[test]
fn the_cursor_stays_on_its_app_as_rows_move_and_go() {
    let scene = shop();
    let mut terminal = open(&scene);
    terminal.wait_for_rows(&["wiki", "search", "accounts", "cart"]).press("G").wait_for_cursor("cart");
    let newcomer = scene.create(&degraded("billing"));
    terminal.wait_for_rows(&["billing", "wiki", "search", "accounts", "cart"]).wait_for_cursor("cart");
    terminal.press("Sname\r").wait_for_rows(&["accounts", "billing", "cart", "search", "wiki"]).wait_for_cursor("cart");
    terminal.press("k ").wait_for("1 marked");
    scene.delete(&newcomer);
    terminal.wait_for_rows(&["accounts", "cart", "search", "wiki"]).wait_without("marked").wait_for_cursor("cart");
}

#[test]
fn groups_count_by_state_and_fold() {
    let mut terminal = open(&shop());
    terminal.wait_for_rows(&["wiki", "search", "accounts", "cart"]);
    terminal
        .press("=proj\r")
        .wait_for_rows(&["bank", "accounts", "default", "wiki", "search", "cart"])
        .wait_for("✗ 1  ! 1  ✓ 1");
    terminal.press("jj\r").wait_for_rows(&["bank", "accounts", "default"]).wait_for("▸ default  3 apps");
    terminal.press(" ").wait_for("3 marked");
}

#[test]
fn problems_that_share_a_cause_are_one_group() {
    let scene = shop();
    scene.create(&drifted("search-eu"));
    let mut terminal = open(&scene);
    terminal.wait_for("Problems 3").press("0").wait_for("▾ 2 apps: out of sync").wait_without("accounts");
    terminal.press(ESC).wait_for("accounts");
}

#[test]
fn a_saved_filter_and_chosen_columns_are_there_next_time() {
    let program = shop().syncdeck();
    program.write(".config/syncdeck/config.toml", "[columns]\napp = [\"repo\"]\n");
    let mut first = program.terminal("", 160, 30);
    first.wait_for("git.example.com").press("/project=bank\r:save-filter money\r").wait_for("Saved");
    let mut second = program.terminal("", 160, 30);
    second.wait_for("wiki").press("Fm\r").wait_for_rows(&["accounts"]).press("+repo\r").wait_without("REPOSITORY");
}

#[test]
fn the_owner_of_a_resource_is_a_key_away() {
    let scene = shop();
    scene.create(&drifted("ledger-of-owners"));
    let mut terminal = open(&scene);
    terminal.press(":owner configmap/ledger-of-owners\r").wait_for(&format!("app  {}", scene.namespace)).press("\r");
    terminal
        .wait_for("› ledger-of-owners")
        .press("y")
        .wait_for("apiVersion")
        .press("/repourl\r")
        .wait_for("match on line");
}

#[test]
fn forbidden_and_empty_are_told_apart() {
    let scene = Server::shared().scene();
    let user = scene.user(
        "sets",
        json!([{"apiGroups": ["argoproj.io"], "resources": ["applicationsets"], "verbs": ["list", "watch"]}]),
    );
    let mut terminal = scene.syncdeck().terminal(&format!("--as {user}"), 120, 30);
    terminal.wait_for("could not be read").wait_for("Apps ?").wait_for("unknown, not empty");
    terminal.press("2").wait_for("There are no Sets").press("0").wait_for("by cause").wait_for("unknown, not empty");
}

#[test]
fn several_contexts_share_a_list_and_a_dialog_names_its_own() {
    let scene = Server::shared().scene();
    scene.create(&app("cart", json!({})));
    let mut kubeconfig = scene.kubeconfig();
    let mut twin = kubeconfig["contexts"][0].clone();
    twin["name"] = json!("twin");
    kubeconfig["contexts"].as_array_mut().unwrap().push(twin);
    let mut terminal = Program::on(&kubeconfig).terminal(&format!("-n {}", scene.namespace), 120, 30);
    terminal.wait_for("Apps 1").press(&format!("@{CONTEXT} tw\r")).wait_for_rows(&[CONTEXT, "twin"]);
    terminal.press("Gp").wait_for("Context twin").press(ESC).wait_without("Context twin");
    terminal.press("@twin\r").wait_for_rows(&["cart"]).wait_for("syncdeck  twin ● live");
    terminal.press("@twim\r").wait_for("did you mean `twin`");
}

#[test]
fn a_marked_app_rings_when_it_recovers() {
    let scene = Server::shared().scene();
    let wiki = scene.create(&degraded("wiki"));
    let mut terminal = open(&scene);
    terminal.wait_for("Problems 1").press(" :bell\r").wait_for("The bell rings");
    scene.patch(&wiki, json!({"status": {"health": {"status": "Healthy"}}}));
    terminal.wait_for("wiki: ok").press("?").wait_for("Looking");
    assert!(terminal.output().contains(&7));
}
