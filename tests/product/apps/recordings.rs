//! Opening recordings: old ones, cut ones and bad ones.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use serde_json::json;
use syncdeck::fleet::recording;

use crate::support::syncdeck;

/// Three attempts of a failing hook, as version 1 wrote them. It is never made again: later releases must open it.
const VERSION_1: &[u8] = include_bytes!("version-1.rec");

fn packed(version: &str, entries: &[u8]) -> Vec<u8> {
    let mut file = GzEncoder::new(format!("syncdeck-recording {version}\n").into_bytes(), Compression::default());
    file.write_all(entries).unwrap();
    file.finish().unwrap()
}

#[test]
fn a_version_1_recording_opens_with_every_attempt() {
    let program = syncdeck();
    program.write("night.rec", VERSION_1);
    let attempts = program.json("--from night.rec hooks app/billing")["attempts"].take();
    assert_eq!([0, 1, 2].map(|at| &attempts[at]["hooks"][0]["exitCode"]), [&json!(11), &json!(12), &json!(13)]);
    let report = program.run("--from night.rec report app/billing").exits(0).says("# Application billing: failed");
    report
        .says("### PreSync hook migrate exited 13")
        .says("| PreSync hook migrate exited 11 |")
        .says("ERROR in run 1")
        .says("ERROR in run 3");
    program.run("--from night.rec --at 2020-01-01T00:00:00Z get apps").exits(2).says("it begins at");
}

#[test]
fn a_recording_that_is_cut_anywhere_opens_up_to_the_cut() {
    let mut reached = None;
    for length in (0..VERSION_1.len()).step_by(23) {
        let now = recording::open(&VERSION_1[..length], None).ok().map(|replay| replay.now);
        assert!(now >= reached && (now.is_some() || length < 200), "cut at {length}");
        reached = now;
    }
}

#[test]
fn damage_never_panics() {
    let mut entries = Vec::new();
    let _cut =
        std::io::copy(&mut flate2::read::GzDecoder::new(&VERSION_1["syncdeck-recording 1\n".len()..]), &mut entries);
    let (mut random, mut refused) = (fastrand::Rng::with_seed(3), 0);
    for round in 0..100 {
        let mut bytes = if round % 2 == 0 { VERSION_1.to_vec() } else { entries.clone() };
        let at = random.usize(..bytes.len());
        bytes[at] = random.u8(..);
        let file = if round % 2 == 0 { bytes } else { packed("1", &bytes) };
        refused += usize::from(recording::open(&file[..], None).is_err());
    }
    assert!(refused > 25, "only {refused} were noticed");
}

#[test]
fn a_file_past_a_limit_or_from_a_later_version_is_refused_with_the_cause() {
    let program = syncdeck();
    let padded = format!("[\"2027-01-01T00:00:00Z\",\"alive\"]{}\n", " ".repeat(1 << 20));
    for (file, cause) in [
        (packed("2", b""), "upgrade"),
        (packed("1", &vec![b' '; 9 << 20]), "longer than 8 MiB"),
        (packed("1", padded.repeat(24).as_bytes()), "times its size"),
        (packed("1", b"[]\n"), "damaged"),
    ] {
        program.write("bad.rec", file);
        program.run("--from bad.rec get apps").exits(2).says("bad.rec").says(cause);
    }
}

#[test]
fn the_last_log_is_one_key_from_the_list_and_each_earlier_one_a_key_more() {
    let program = syncdeck();
    program.write("night.rec", VERSION_1);
    let mut terminal = program.terminal("--from night.rec", 120, 30);
    terminal.wait_for("PreSync hook migrate exited 13").press("l").wait_for("ERROR in run 3");
    terminal.wait_for("[ attempt 2").press("[").wait_for("ERROR in run 2");
    terminal.wait_for("[ attempt 1").press("[").wait_for("ERROR in run 1");
}
