//! The file: a line that names the format and its version, then gzip-compressed JSON, one entry to a line.
//!
//! Files outlive releases. A change to these types needs a new version, and the old ones must still open.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    model::{Ref, Str, Time},
    systems::argo::app::hooks::{ContainerRun, EndedAttempt},
};

pub const MAGIC: &str = "syncdeck-recording ";
pub const VERSION: &str = "1";

/// Whether a file that starts with these bytes is a recording.
pub fn is_recording(start: &[u8]) -> bool {
    start.starts_with(MAGIC.as_bytes())
}

#[derive(Serialize, Deserialize)]
pub struct Line(pub Time, pub Entry);

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Entry {
    /// The first entry.
    Start {
        context: Str,
    },
    /// Nothing happened, and the recording was still running.
    Alive,
    Put(Value),
    /// A new version of an object in which only these fields differ, as a merge patch.
    Touch(Ref, Value),
    Delete(Ref),
    /// An addition to an app's journal.
    Kept(Ref, Kept),
}

/// `run` is the uid of a hook.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Kept {
    Attempt(Box<EndedAttempt>),
    /// `context` is the destination's.
    Hook {
        context: Str,
        object: Value,
        gone: bool,
    },
    Pod {
        context: Str,
        run: Str,
        object: Value,
        gone: bool,
    },
    Event {
        context: Str,
        run: Str,
        object: Value,
    },
    /// A log opens, or with a fault could not be read.
    Log {
        run: Str,
        of: ContainerRun,
        fault: Option<String>,
    },
    /// Lines of a log, after so many bytes that were lost.
    Output {
        run: Str,
        of: ContainerRun,
        lost: usize,
        text: String,
    },
}
