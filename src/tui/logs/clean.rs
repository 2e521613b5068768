//! Turns a log's bytes into records that are safe to draw: colours stay, and every other control goes.

use std::{borrow::Cow, sync::LazyLock};

use regex::Regex;

use crate::text;

/// A longer line is stored as several records, so that drawing never handles more than this at once.
const RECORD_BYTES: usize = 4 << 10;
/// A line that has not ended by now is ended for it.
const LINE_BYTES: usize = 4 << 20;
/// Colour codes beyond this, with no reset among them, are taken as a fresh start.
const COLOR_BYTES: usize = 128;
/// Stands where the time would be in a record that continues the one before.
const CONTINUED: &str = "+";

/// Any escape sequence; the first group matches if it sets colours.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\x1b(?:(\[[0-9;]{0,64}m)|\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b]*(?:\x07|\x1b\\)|[ -/]*[0-~])?")
        .expect("the pattern is valid")
});

/// One stored line: `TIME \t TEXT`. The text opens with the colours that earlier lines left on.
#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    stamp: &'a str,
    pub colored: &'a str,
}

impl<'a> Record<'a> {
    pub fn parse(stored: &'a str) -> Self {
        let (stamp, colored) = stored.split_once('\t').unwrap_or(("", stored));
        Self { stamp, colored }
    }

    pub fn is_continuation(&self) -> bool {
        self.stamp == CONTINUED
    }

    /// The kubelet's timestamp, in UTC.
    pub fn time(&self) -> Option<&'a str> {
        Some(self.stamp).filter(|stamp| stamp.len() > CONTINUED.len())
    }

    pub fn plain(&self) -> Cow<'a, str> {
        uncolored(self.colored)
    }
}

fn uncolored(text: &str) -> Cow<'_, str> {
    if text.contains('\x1b') { ESCAPE.replace_all(text, "") } else { text.into() }
}

/// Takes bytes as they arrive, and gives records, each ending in a line break.
#[derive(Debug, Default)]
pub struct Cleaner {
    unfinished: Vec<u8>,
    /// The colour codes in force.
    colors: String,
}

impl Cleaner {
    pub fn feed(&mut self, bytes: &[u8]) -> String {
        let mut records = String::new();
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.unfinished.extend_from_slice(piece);
            if piece.ends_with(b"\n") || self.unfinished.len() >= LINE_BYTES {
                self.end_line(&mut records);
            }
        }
        records
    }

    /// The last line, if the log ended without a line break.
    pub fn finish(&mut self) -> String {
        let mut records = String::new();
        if !self.unfinished.is_empty() {
            self.end_line(&mut records);
        }
        records
    }

    fn end_line(&mut self, records: &mut String) {
        let mut bytes = std::mem::take(&mut self.unfinished);
        let line = String::from_utf8_lossy(&bytes);
        let (stamp, line) = split_stamp(line.trim_end_matches(['\n', '\r']));
        // A progress bar redraws itself after each carriage return; its last state is the one that counts.
        let line = line.rsplit('\r').find(|state| !uncolored(state).is_empty()).unwrap_or(line);
        let mut writer = Writer { records, room: RECORD_BYTES, colors: &mut self.colors };
        writer.start(stamp);
        // A colour code could split a URL, so the mask is tried without them. A masked line loses its colours.
        match line.contains('@').then(|| uncolored(line)).as_deref().map(text::mask_urls) {
            Some(Cow::Owned(masked)) => {
                writer.text(&masked);
                writer.colors.clear();
            }
            _ => writer.line(line),
        }
        records.push('\n');
        bytes.clear();
        self.unfinished = bytes;
    }
}

fn split_stamp(line: &str) -> (&str, &str) {
    let (first, rest) = line.split_once(' ').unwrap_or((line, ""));
    if first.len() <= 35 && chrono::DateTime::parse_from_rfc3339(first).is_ok() { (first, rest) } else { ("", line) }
}

struct Writer<'a> {
    records: &'a mut String,
    /// What the open record may still take.
    room: usize,
    colors: &'a mut String,
}

impl Writer<'_> {
    fn start(&mut self, stamp: &str) {
        self.records.extend([stamp, "\t", self.colors]);
        self.room = RECORD_BYTES;
    }

    fn line(&mut self, line: &str) {
        let mut done = 0;
        if line.contains('\x1b') {
            for escape in ESCAPE.captures_iter(line) {
                let whole = escape.get_match();
                self.text(&line[done..whole.start()]);
                if escape.get(1).is_some() {
                    self.color(whole.as_str());
                }
                done = whole.end();
            }
        }
        self.text(&line[done..]);
    }

    fn color(&mut self, code: &str) {
        let is_reset = matches!(code, "\x1b[m" | "\x1b[0m" | "\x1b[00m");
        if is_reset || self.colors.len() > COLOR_BYTES {
            self.colors.clear();
        }
        if !is_reset {
            self.colors.push_str(code);
        }
        self.push(code);
    }

    fn text(&mut self, text: &str) {
        let is_harmful = |c| c != '\t' && text::is_control(c);
        let harmless =
            if text.contains(is_harmful) { Cow::Owned(text.replace(is_harmful, "\u{fffd}")) } else { text.into() };
        let mut rest = &*harmless;
        while !rest.is_empty() {
            let (piece, more) = rest.split_at(rest.ceil_char_boundary(self.room.max(1)));
            self.push(piece);
            rest = more;
        }
    }

    fn push(&mut self, piece: &str) {
        if self.room == 0 {
            self.records.push('\n');
            self.start(CONTINUED);
        }
        self.records.push_str(piece);
        self.room = self.room.saturating_sub(piece.len());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn clean(bytes: &[u8]) -> String {
        let mut cleaner = Cleaner::default();
        cleaner.feed(bytes) + &cleaner.finish()
    }

    #[test]
    fn colours_stay_and_the_rest_is_harmless() {
        let cases: [(&[u8], &str); 8] = [
            (b"2027-01-04T10:00:00.5Z done\r\n", "2027-01-04T10:00:00.5Z\tdone\n"),
            (b"\x1b[31mone\ntwo\x1b[0m\nthree", "\t\x1b[31mone\n\t\x1b[31mtwo\x1b[0m\n\tthree\n"),
            (b"a\x1b[2J\x1b]52;c;aGk=\x07b\x1b[?1049h\x1b", "\tab\n"),
            (b"10%\r50%\r100%\r\x1b[K\n", "\t100%\n"),
            (b"\xff\x07\xe2\x80\xae\tx", "\t\u{fffd}\u{fffd}\u{fffd}\tx\n"),
            (b"at postgres:\x1b[1m//app:hunter2@db/x", "\tat postgres://app:\u{2022}\u{2022}\u{2022}\u{2022}@db/x\n"),
            (b"\x1b]0;never closed, still text", "\t0;never closed, still text\n"),
            (b"\n", "\t\n"),
        ];
        for (bytes, expected) in cases {
            assert_eq!(clean(bytes), expected);
        }
    }

    #[test]
    fn a_long_line_is_cut_into_records_and_loses_nothing() {
        let line = "界x".repeat(250_000);
        let records = clean(line.as_bytes());
        assert!(records.lines().all(|record| record.len() < RECORD_BYTES + 8));
        assert!(records.lines().skip(1).all(|record| Record::parse(record).is_continuation()));
        assert!(records.lines().map(|record| Record::parse(record).plain()).collect::<String>() == line);
    }

    #[test]
    fn any_bytes_in_any_chunks_give_the_same_safe_records() {
        let parts: Vec<&[u8]> = b"\x1b|[|]|31|m|\x07|\r|\n|\xff|\xc2\x9b|\xe7\x95\x8c|a| |http://|:|@"
            .split(|&byte| byte == b'|')
            .collect();
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..2000 {
            let bytes: Vec<u8> =
                (0..random.usize(..30)).flat_map(|_| parts[random.usize(..parts.len())]).copied().collect();
            let mut cleaner = Cleaner::default();
            let records = bytes.chunks(random.usize(1..9)).map(|chunk| cleaner.feed(chunk)).collect::<String>()
                + &cleaner.finish();
            assert_eq!(records, clean(&bytes));
            assert!(
                records.lines().all(|record| !Record::parse(record).plain().contains(text::is_control)),
                "{bytes:?}"
            );
        }
    }
}
