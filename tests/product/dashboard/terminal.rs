//! The terminal itself: leaving it as it was, its mouse and clipboard, and keys of the user's own.

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::{Looks, click, degraded};
use crate::support::{Program, app};

fn files() -> Program {
    Program::from_objects(&[degraded("wiki"), app("cart", json!({}))])
}

#[test]
fn every_way_out_restores_the_terminal() {
    for (keys, signal) in
        [("q", None), ("/\x03", None), ("", Some(Signal::TERM)), ("", Some(Signal::HUP)), ("", Some(Signal::INT))]
    {
        let mut terminal = files().terminal("", 80, 24);
        terminal.wait_for("wiki").press(keys);
        assert!(!keys.is_empty() || !terminal.is_restored());
        if let Some(signal) = signal {
            kill_process(Pid::from_raw(terminal.pid().cast_signed()).unwrap(), signal).unwrap();
        }
        assert_eq!(terminal.exit_code(), 0);
        assert!(terminal.is_restored(), "{keys:?} {signal:?}");
    }
}

#[test]
fn the_mouse_selects_opens_and_switches_tabs() {
    let mut terminal = files().terminal("", 80, 24);
    terminal.wait_for_rows(&["wiki", "cart"]).press("\x1b[<65;5;5M").wait_for_cursor("cart");
    terminal.press(&click(5, 5)).wait_for_cursor("wiki").press(&click(5, 5)).wait_for("Apps › wiki").wait_for("YAML");
    let column = terminal.screen().lines().nth(2).unwrap().find("YAML").unwrap();
    terminal.press(&click(column + 1, 3)).wait_for("apiVersion");
    terminal.press("\x1b[<32;9;9M").wait_for("hold Shift or press M");
    terminal.press(&click(3, 2)).wait_for_rows(&["wiki", "cart"]);
}

#[test]
fn two_clicks_pick_a_theme_and_the_screen_behind_takes_none() {
    let program = files();
    let mut terminal = program.terminal("", 80, 24);
    terminal.wait_for_rows(&["wiki", "cart"]).press("T").wait_for("tokyo-night");
    let row = terminal.screen().lines().position(|line| line.contains("dracula")).unwrap() + 1;
    terminal.press(&click(75, 2)).press(&click(30, row)).press(&click(30, row)).wait_without("tokyo-night");
    terminal.wait_for_rows(&["wiki", "cart"]);
    assert!(
        std::fs::read_to_string(program.home().join(".local/state/syncdeck/state.toml")).unwrap().contains("dracula")
    );
}

#[test]
fn copying_goes_through_the_terminal() {
    let mut terminal = files().terminal("", 80, 24);
    terminal.wait_for_rows(&["wiki", "cart"]).press("c").wait_for("clipboard").press("?").wait_for("Looking");
    assert!(String::from_utf8_lossy(&terminal.output()).contains("\x1b]52;c;d2lraQ=="));
}

#[test]
fn a_rebound_key_works_and_shows_in_the_hints() {
    let program = files();
    program.write(".config/syncdeck/config.toml", "[keys]\nonly-problems = \"j\"\nhelp = [\"f1\"]\n");
    let mut terminal = program.terminal("", 100, 24);
    terminal
        .wait_for("j problems")
        .wait_for("f1 help")
        .wait_for_rows(&["wiki", "cart"])
        .press("j")
        .wait_for_rows(&["wiki"]);
}

#[test]
fn a_mistake_in_a_binding_names_its_line_and_the_nearest_word() {
    for (settings, message) in [
        ("[keys]\nsynk = \"S\"", "config.toml:2: unknown command `synk`; did you mean `sync`"),
        ("[keys]\n\nsync = \"entr\"", "config.toml:3: `entr` is not a key; did you mean `enter`"),
        ("[keys]\nprune = \"z\"\nsync = \"z\"", "`z` is bound twice"),
        ("[columns]\napp = [\"imge\"]", "config.toml:2: unknown column `imge`; did you mean `image`"),
    ] {
        let program = files();
        program.write(".config/syncdeck/config.toml", settings);
        let mut terminal = program.terminal("", 300, 24);
        assert_eq!(terminal.wait_for(message).exit_code(), 2);
    }
}
