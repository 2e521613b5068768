//! Stepping out to other programs, and recording.

use std::{fs, os::unix::fs::PermissionsExt};

use serde_json::json;

use super::{Looks, degraded};
use crate::support::{CONTEXT, Program, Scene, Server, app, eventually, syncdeck};

/// With a `k9s` that prints its arguments and waits for a line.
fn with_k9s(scene: &Scene) -> Program {
    let program = scene.syncdeck();
    let script = program.write("bin/k9s", "#!/bin/sh\nprintf '<%s>' \"$@\"\nread -r line\n");
    fs::set_permissions(&script, fs::Permissions::from_mode(0o700)).unwrap();
    program.write(
        ".config/syncdeck/config.toml",
        "[[commands]]\nname = 'peek'\nkey = 'Z'\nrun = ['k9s', '{kind}', '{name}', '$HOME']",
    );
    program.env("PATH", script.parent().unwrap())
}

#[test]
fn another_program_gets_the_object_and_the_dashboard_comes_back_as_it_was() {
    let scene = Server::shared().scene();
    scene.create(&app("cart", json!({})));
    let mut terminal = with_k9s(&scene).terminal("", 160, 30);
    terminal.wait_for("Synced").press("/cart\rK");
    terminal.wait_for(&format!(
        "<--context={CONTEXT}><--command=applications.argoproj.io /cart><--namespace={}>",
        scene.namespace
    ));
    assert!(terminal.is_restored());
    scene.create(&degraded("cart-eu"));
    terminal.press("\r").wait_for_rows(&["cart-eu", "cart"]).wait_for("/cart").wait_for_cursor("cart");
    terminal.press("Z").wait_for("<Application><cart><$HOME>").press("\r").wait_for_cursor("cart");
}

#[test]
fn other_programs_are_off_under_read_only() {
    let scene = Server::shared().scene();
    scene.create(&app("cart", json!({})));
    let mut terminal = with_k9s(&scene).terminal("--readonly", 160, 30);
    terminal.wait_for("Synced").press("K").wait_for("Other programs are off").press("j").wait_without("are off");
    terminal.press("Z").wait_for("Other programs are off");
}

#[test]
fn a_recording_started_by_a_key_opens_afterwards() {
    let scene = Server::shared().scene();
    scene.create(&degraded("wiki"));
    let program = scene.syncdeck();
    let mut terminal = program.terminal("", 120, 30);
    terminal.wait_for("Degraded").press("\x12").wait_for("● recording");
    let mut files = fs::read_dir(program.home()).unwrap().map(|entry| entry.unwrap().path());
    let file = files.find(|path| path.extension().is_some_and(|extension| extension == "rec")).unwrap();
    let replay = syncdeck().args(["--from".as_ref(), file.as_os_str()]);
    eventually("the app to be recorded", || replay.run("get apps").stdout.contains("wiki").then_some(()));
    terminal.press("\x12").wait_for("Recorded").wait_without("● recording");
}
