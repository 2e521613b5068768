//! Where a log comes from.

use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use regex::Regex;

use super::{Ref, Str, Time};

#[derive(Clone, Debug, PartialEq)]
pub struct LogSource {
    /// Names the log on screen and in a saved file's name.
    pub title: String,
    /// One per container, in order of execution.
    pub streams: Vec<LogStream>,
    /// The stream to open first: the one that failed.
    pub first: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct LogStream {
    pub label: String,
    pub origin: LogOrigin,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LogOrigin {
    /// Read from the API server when opened.
    Live { pod: Ref, container: Str, previous: bool },
    /// Captured while the container ran.
    Kept(KeptLog),
    /// There is no log to read; the text says why, and what remains.
    Gone(String),
}

/// A captured log, which grows while its container runs. Each line starts with the kubelet's timestamp.
#[derive(Clone, Debug, Default)]
pub struct KeptLog(Arc<Mutex<Capture>>);

#[derive(Debug, Default)]
struct Capture {
    head: Vec<u8>,
    tail: Vec<u8>,
    /// Bytes left out between the head and the tail.
    dropped: usize,
    finished: bool,
}

impl Capture {
    /// Cuts the tail to its limit, at the start of a line unless that would take the last one.
    fn trim(&mut self) {
        let excess = self.tail.len().saturating_sub(KeptLog::TAIL_BYTES);
        if excess > 0 {
            let line_start = memchr::memchr(b'\n', &self.tail[excess..]).map(|at| excess + at + 1);
            let cut = line_start.filter(|&start| start - excess < KeptLog::TAIL_BYTES / 2).unwrap_or(excess);
            self.tail.drain(..cut);
            self.dropped = self.dropped.saturating_add(cut);
        }
    }
}

impl KeptLog {
    const HEAD_BYTES: usize = 64 << 10;
    const TAIL_BYTES: usize = 192 << 10;

    pub fn append(&self, bytes: &[u8]) {
        let mut log = self.0.lock();
        let (head, tail) =
            bytes.split_at(if log.dropped > 0 { 0 } else { bytes.len().min(Self::HEAD_BYTES - log.head.len()) });
        log.head.extend_from_slice(head);
        log.tail.extend_from_slice(tail);
        // Trimming only at twice the limit keeps appending linear.
        if log.tail.len() > 2 * Self::TAIL_BYTES {
            log.trim();
        }
    }

    /// Notes that this many bytes came next and are lost. What the tail held is lost with them.
    pub fn skip(&self, bytes: usize) {
        let mut log = self.0.lock();
        if bytes > 0 {
            log.dropped = log.dropped.saturating_add(log.tail.len()).saturating_add(bytes);
            log.tail.clear();
        }
    }

    pub fn finish(&self) {
        let mut log = self.0.lock();
        log.trim();
        log.head.shrink_to_fit();
        log.tail.shrink_to_fit();
        log.finished = true;
    }

    /// The bytes that follow the first `*seen`, which it advances, after the number that were lost in between.
    /// One call never reads across the gap.
    fn read_on(&self, seen: &mut usize) -> (usize, Vec<u8>) {
        let log = self.0.lock();
        let tail_start = log.head.len().saturating_add(log.dropped);
        let (lost, bytes) = match log.head.get(*seen..) {
            Some(rest) if !rest.is_empty() => (0, rest),
            _ => {
                (tail_start.saturating_sub(*seen), log.tail.get(seen.saturating_sub(tail_start)..).unwrap_or_default())
            }
        };
        *seen += lost + bytes.len();
        (lost, bytes.to_vec())
    }

    /// The kubelet's timestamp, and the rest of the line.
    pub fn split_line(line: &str) -> (Option<Time>, &str) {
        let (stamp, rest) = line.split_once(' ').unwrap_or((line, ""));
        stamp.parse().map_or((None, line), |time| (Some(time), rest))
    }

    /// A line as it is printed: the last state of a progress bar, without timestamp, colours or passwords.
    pub fn plain_line(line: &str) -> String {
        static STYLE: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\x1b\[[0-9;?]*[A-Za-z]").expect("the pattern is valid"));
        let shown = Self::split_line(line).1.trim_end_matches('\r').rsplit('\r').next().unwrap_or_default();
        crate::text::mask_urls(&STYLE.replace_all(shown, "")).into_owned()
    }

    pub fn is_finished(&self) -> bool {
        self.0.lock().finished
    }

    /// How many bytes have arrived, kept or not. It changes whenever the log does.
    pub fn received(&self) -> usize {
        let log = self.0.lock();
        log.dropped.saturating_add(log.head.len() + log.tail.len())
    }

    /// How many bytes are held.
    pub fn held(&self) -> usize {
        let log = self.0.lock();
        log.head.len() + log.tail.len()
    }

    /// The head and the tail, with a line between them that says what is left out.
    pub fn bytes(&self) -> Vec<u8> {
        let log = self.0.lock();
        let gap = match log.dropped {
            0 => String::new(),
            dropped => format!("\n… {} bytes left out …\n", crate::text::count(dropped)),
        };
        [&log.head, gap.as_bytes(), &log.tail].concat()
    }
}

/// Reads a growing log in whole lines, so that none is printed or masked in halves.
#[derive(Debug, Default)]
pub struct LogCursor {
    seen: usize,
    unfinished_line: Vec<u8>,
}

impl LogCursor {
    /// How many bytes were lost, and the lines that follow them; `None` until there are more.
    pub fn next(&mut self, log: &KeptLog) -> Option<(usize, String)> {
        let mut lost = 0;
        loop {
            let is_finished = log.is_finished();
            let (gap, bytes) = log.read_on(&mut self.seen);
            if gap > 0 {
                lost += gap + std::mem::take(&mut self.unfinished_line).len();
            }
            self.unfinished_line.extend(&bytes);
            let held = &self.unfinished_line;
            let is_all = bytes.is_empty() && is_finished || held.len() > KeptLog::TAIL_BYTES;
            let whole = if is_all { held.len() } else { memchr::memrchr(b'\n', held).map_or(0, |at| at + 1) };
            if whole > 0 || bytes.is_empty() {
                let lines: Vec<u8> = self.unfinished_line.drain(..whole).collect();
                return (whole + lost > 0).then(|| (lost, String::from_utf8_lossy(&lines).into_owned()));
            }
        }
    }
}

impl PartialEq for KeptLog {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_keeps_its_head_and_its_tail_and_a_reader_can_copy_it() {
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..20 {
            let (log, copy, mut seen, mut all) = (KeptLog::default(), KeptLog::default(), 0, Vec::new());
            for _ in 0..random.usize(1..40) {
                let mut line = vec![random.alphabetic() as u8; 1 << random.usize(..20)];
                line.push(b'\n');
                log.append(&line);
                all.extend(line);
                assert!(log.held() <= KeptLog::HEAD_BYTES + 2 * KeptLog::TAIL_BYTES);
            }
            log.finish();
            while seen < log.received() {
                let (lost, bytes) = log.read_on(&mut seen);
                copy.skip(lost);
                copy.append(&bytes);
            }
            let (kept, ends) = (log.bytes(), all.len().min(KeptLog::HEAD_BYTES));
            assert!(log.held() <= KeptLog::HEAD_BYTES + KeptLog::TAIL_BYTES);
            assert!(kept.starts_with(&all[..ends]) && kept.ends_with(&all[all.len() - ends..]));
            assert_eq!(log.received(), all.len());
            assert!(copy.bytes() == kept);
        }
    }
}
