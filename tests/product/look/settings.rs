//! The user's files, from the disk to the screen.

use super::demo::demo;
use crate::support::eventually;

const CONFIG: &str = ".config/syncdeck/config.toml";
/// The code that sets the background of Nord's header, which the picker's swatches do not use.
const NORD_BAR: &str = "48;2;39;44;54";

fn wrote(output: &[u8], text: &str) -> bool {
    String::from_utf8_lossy(output).contains(text)
}

#[test]
fn a_mistake_stops_the_program_and_names_its_file_line_and_nearest_word() {
    let theme = ".config/syncdeck/themes/mine.toml";
    let cases = [
        (CONFIG, "\u{feff}# mine\r\nasci = true\r\n", "config.toml:2: unknown setting `asci`; did you mean `ascii`?"),
        (CONFIG, "\ntheme = 'drakula'", "config.toml:2: unknown theme `drakula`; did you mean `dracula`?"),
        (CONFIG, "[keys]\nsynk = 'S'", "config.toml:2: unknown command `synk`; did you mean `sync`?"),
        (theme, "[colors]\nwarnin = 'red'", "mine.toml:2: unknown colour role `warnin`; did you mean `warning`?"),
        (theme, "[colors]\n\nbad = 'magneta'", "mine.toml:3: unknown colour `magneta`; did you mean `magenta`?"),
    ];
    for (file, text, message) in cases {
        let program = demo();
        program.write(file, text);
        let mut terminal = program.terminal("", 200, 24);
        assert_eq!(terminal.exit_code(), 2);
        assert!(terminal.screen().contains(message) && terminal.is_restored(), "{}", terminal.screen());
    }
}

#[test]
fn the_manuals_example_is_accepted_by_the_dashboard() {
    let program = demo();
    program.write(
        CONFIG,
        include_str!("../../../docs/settings.md").split("```").nth(1).unwrap().trim_start_matches("toml"),
    );
    program.terminal("open app/inventory", 100, 30).wait_for("S sync");
}

#[test]
fn a_picked_theme_is_previewed_and_remembered_without_touching_the_settings() {
    let program = demo().env("COLORTERM", "truecolor");
    let config = program.write(CONFIG, "theme = 'gruvbox' # mine\n");
    let mut terminal = program.terminal("", 80, 24);
    terminal.wait_for("Held at step 2").press("T").wait_for("tokyo-night").press("j");
    eventually("the preview", || wrote(&terminal.output(), NORD_BAR).then_some(()));
    terminal.press("\r").wait_until("the picker to close", |screen| !screen.contains("tokyo-night")).press("q");
    assert_eq!(terminal.exit_code(), 0);
    assert!(wrote(&program.terminal("", 80, 24).wait_for("Held at step 2").output(), NORD_BAR));
    assert_eq!(std::fs::read_to_string(config).unwrap(), "theme = 'gruvbox' # mine\n");
}

#[test]
fn a_plain_terminal_gets_no_colour_and_only_ascii() {
    let program = demo().env("NO_COLOR", "1");
    program.write(CONFIG, "theme = 'nord'\nascii = true");
    let mut terminal = program.terminal("", 80, 24);
    let output = terminal.wait_for("x Held at step 2").press("?").wait_for("Keys").output();
    assert!(
        output.is_ascii()
            && !wrote(&output, "38;5;")
            && !wrote(&output, "38;2;")
            && !wrote(&output, "48;5;")
            && !wrote(&output, "48;2;")
    );
}
