//! Where a log comes from.

use std::sync::Arc;

use parking_lot::Mutex;

use super::{Ref, Str};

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

impl KeptLog {
    pub const HEAD_BYTES: usize = 64 << 10;
    pub const TAIL_BYTES: usize = 192 << 10;

    pub fn append(&self, bytes: &[u8]) {
        let mut log = self.0.lock();
        let (head, tail) = bytes.split_at(bytes.len().min(Self::HEAD_BYTES - log.head.len()));
        log.head.extend_from_slice(head);
        log.tail.extend_from_slice(tail);
        // Trimming only at twice the limit keeps appending linear.
        if log.tail.len() > 2 * Self::TAIL_BYTES {
            let excess = log.tail.len() - Self::TAIL_BYTES;
            let cut = memchr::memchr(b'\n', &log.tail[excess..]).map_or(excess, |at| excess + at + 1);
            log.tail.drain(..cut);
            log.dropped += cut;
        }
    }

    pub fn finish(&self) {
        self.0.lock().finished = true;
    }

    pub fn is_finished(&self) -> bool {
        self.0.lock().finished
    }

    /// How many bytes have arrived, kept or not. It changes whenever the log does.
    pub fn received(&self) -> usize {
        let log = self.0.lock();
        log.head.len() + log.dropped + log.tail.len()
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

impl PartialEq for KeptLog {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
