//! Each screen at the least size and a wide one. `INSTA_UPDATE=always` rewrites the snapshots.

use serde_json::{Value, json};

use super::{ESC, Looks};
use crate::support::{Program, Terminal, app, eventually};

/// The last words to arrive of the selected row's Overview, below the list.
const OVERVIEW: &str = "context files";

fn settled(name: &str, project: &str, status: Value) -> Value {
    let mut object = app(
        name,
        json!({
            "metadata": {"namespace": "argocd", "uid": name, "creationTimestamp": "2026-03-01T09:00:00Z"},
            "spec": {"project": project},
            "status": {"reconciledAt": "2026-03-09T12:00:00Z"},
        }),
    );
    json_patch::merge(&mut object["status"], &status);
    object
}

fn fleet() -> Program {
    let operation =
        |phase| json!({"phase": phase, "startedAt": "2026-03-09T11:40:00Z", "finishedAt": "2026-03-09T11:41:00Z"});
    let stale =
        json!({"version": "v1", "kind": "ConfigMap", "namespace": "shop", "name": "flags", "status": "OutOfSync"});
    let drifted = json!({"sync": {"status": "OutOfSync"}, "resources": [stale]});
    let project = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "AppProject", "metadata": {"name": "shop", "namespace": "argocd"}, "spec": {}});
    Program::from_objects(&[
        settled("accounts", "bank", json!({"operationState": operation("Succeeded")})),
        settled("checkout-production-europe-west", "shop", json!({"operationState": operation("Succeeded")})),
        settled("search-eu", "shop", drifted.clone()),
        settled("search-us", "shop", drifted),
        settled("wiki", "bank", json!({"health": {"status": "Degraded"}})),
        project,
    ])
}

#[track_caller]
fn snapshot(terminal: &mut Terminal, name: String, shows: &[&str]) {
    terminal.wait_until(&name, |screen| shows.iter().all(|text| screen.contains(text)) && !screen.contains("oading"));
    // A frame can arrive in pieces, and ends by hiding the cursor.
    eventually("the end of the frame", || terminal.output().ends_with(b"\x1b[?25l").then_some(()));
    insta::assert_snapshot!(name, terminal.screen());
}

#[test]
fn screens_look_as_they_did() {
    for (columns, rows) in [(80, 24), (160, 45)] {
        // With no Git, the dialog does not quote its words, which differ between versions.
        let mut terminal = fleet().env("PATH", "").terminal("", columns, rows);
        let name = |screen: &str| format!("{screen}-{columns}x{rows}");
        snapshot(&mut terminal, name("list"), &["Problems 3", "? help", OVERVIEW]);
        snapshot(terminal.press("0"), name("problems"), &["by cause", "2 apps", OVERVIEW]);
        snapshot(terminal.press("1jy"), name("yaml"), &["apiVersion", "esc back"]);
        terminal.press(ESC).wait_without("apiVersion").wait_for(OVERVIEW);
        snapshot(terminal.press("s"), name("sync"), &["What differs", "esc cancel"]);
        terminal.press(ESC).wait_without("╭");
        let last_in_sight = if rows > 24 { OVERVIEW } else { "Deployed" };
        snapshot(terminal.press("=project\r :so"), name("palette"), &["\n :so", "→ Look through", last_in_sight]);
        terminal.press(ESC).wait_without("tab completes");
        snapshot(terminal.press("?"), name("help"), &["Looking", "esc back"]);
    }
}
