//! Random keys, clicks, pastes and sizes over a random fleet.

use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::{Server, app, eventually};

/// Every key but those that leave, save, or start another program, which the settings below unbind.
const KEYS: &str = "jkgG[]nN!0123456789S=+F *lyEvecrRspxdfatombVCwM?T:/\r\r\r\t\x7f";
const SEQUENCES: [&str; 9] =
    ["\x1b\x1b", "\x1b\x1b", "\x1b\x1b", "\x1b[A", "\x1b[C", "\x1b[5~", "\x1b[6~", "\x1b[Z", "\x1b[200~y\r界\x1b[201~"];
const SIZES: [(u16, u16); 10] =
    [(1, 1), (2, 2), (400, 1), (1, 120), (7, 5), (20, 8), (40, 13), (80, 24), (160, 45), (400, 120)];

fn random_app(number: usize, random: &mut fastrand::Rng) -> Value {
    let mut any = |words: &[&str]| words[random.usize(..words.len())].to_owned();
    let message = any(&["\u{1b}]0;title\u{7}\u{1b}[31m", "界🙂\u{202e}e\u{301}", "word "]).repeat(800);
    let resources =
        json!([{"version": "v1", "kind": "ConfigMap", "name": "old", "status": "OutOfSync", "requiresPruning": true}]);
    let status = json!({
        "sync": {"status": any(&["Synced", "OutOfSync", "界\u{1b}[2J"])},
        "health": {"status": any(&["Healthy", "Degraded", "Progressing"])},
        "conditions": [{"type": any(&["ComparisonError", "OrphanedResourceWarning"]), "message": message}],
        "resources": resources,
    });
    app(
        &format!("app-{number}{}", any(&["", "-with-a-name-that-is-far-too-long-for-its-column"])),
        json!({"status": status}),
    )
}

fn random_input(random: &mut fastrand::Rng) -> String {
    match random.u8(..10) {
        0 => format!("\x1b[<{};{};{}M", [0, 64, 65][random.usize(..3)], random.u8(1..100), random.u8(1..30)),
        1 | 2 => SEQUENCES[random.usize(..SEQUENCES.len())].into(),
        _ => char::from(KEYS.as_bytes()[random.usize(..KEYS.len())]).into(),
    }
}

#[test]
fn nothing_panics_and_nothing_but_a_refresh_is_written() {
    let (scene, mut random) = (Server::shared().scene(), fastrand::Rng::with_seed(13));
    let apps = (0..12).map(|number| scene.create(&random_app(number, &mut random))).collect_vec();
    let program = scene.syncdeck().env("PATH", "");
    program.write(".config/syncdeck/config.toml", "[keys]\nquit = []\npalette = []\nsave = []\n");
    let mut terminal = program.terminal("", 81, 25);
    terminal.wait_for("Apps 12");
    let sizes = (0..200).map(|_| SIZES[random.usize(..SIZES.len())]).chain([(81, 25)]).dedup().collect_vec();
    for (columns, rows) in sizes {
        // No key comes alone, so none is consent.
        let keys: String = (0..random.usize(2..12)).map(|_| random_input(&mut random)).collect();
        let written = terminal.output().len();
        terminal.resize(columns, rows);
        eventually("a frame", || (terminal.output().len() > written).then_some(()));
        terminal.press(&keys);
    }
    terminal.press("j\x03\x03");
    assert_eq!(terminal.exit_code(), 0, "{}", terminal.screen());
    assert!(!String::from_utf8_lossy(&terminal.output()).contains("\x1b]0;title"));
    for app in apps {
        let now = scene.get(&app).unwrap();
        assert_eq!((&now["spec"], &now["status"], now.get("operation")), (&app["spec"], &app["status"], None));
    }
}
