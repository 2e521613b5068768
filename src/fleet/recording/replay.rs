//! Plays a recording up to a moment, holding only what existed then.

use std::{
    cell::Cell,
    collections::HashMap,
    io::{self, BufRead, BufReader, ErrorKind, Read},
    sync::Arc,
};

use flate2::read::GzDecoder;
use serde_json::Value;

use super::format::{Entry, Kept, Line, MAGIC, VERSION};
use crate::{
    api::Object,
    fleet::recorder::Shelf,
    model::{KeptLog, Ref, Str, Time},
    systems::argo::app::hooks::{ContainerLog, Journal, Note, RunPod},
    text,
    world::Shared,
};

/// Twice the largest object that an API server stores, with room for escapes.
const LONGEST_ENTRY: u64 = 8 << 20;
const MOST_OBJECT_BYTES: usize = 1 << 30;
const MOST_JOURNAL_BYTES: usize = 256 << 20;
/// A recording may be of any length, but real ones unpack to some ten times their size.
const MOST_EXPANSION: u64 = 200;
const FREE_EXPANSION: u64 = 16 << 20;
const TRIM_EVERY: usize = 32 << 20;

pub struct Replay {
    /// Decoded one at a time, as a fleet's worth would not fit in memory.
    pub objects: Box<dyn Iterator<Item = Value>>,
    pub kept: Vec<(Ref, Shared)>,
    pub now: Time,
}

/// The state at `at`, or at the end. A file that was cut off ends at its last whole entry.
pub fn open(input: impl Read, at: Option<Time>) -> io::Result<Replay> {
    let packed = Cell::new(0);
    let mut input = BufReader::new(Counted(input, &packed));
    check_version(&mut input)?;
    let (mut lines, mut text, mut unpacked) = (BufReader::new(GzDecoder::new(input)), Vec::new(), 0);
    let (mut state, mut now) = (State::new(), None);
    while next_line(&mut lines, &mut text).map_err(|error| damaged(error, now))? {
        unpacked += text.len() as u64;
        if unpacked > FREE_EXPANSION + MOST_EXPANSION * packed.get() {
            return Err(invalid(format!(
                "it unpacks to more than {MOST_EXPANSION} times its size, which no recording does"
            )));
        }
        let Line(time, entry) = serde_json::from_slice(&text).map_err(|error| damaged(error, now))?;
        match at.filter(|&at| time > at) {
            Some(_) if now.is_none() => {
                return Err(invalid(format!("it begins at {}, after --at", text::timestamp(time))));
            }
            Some(at) => return Ok(state.finish(at)),
            None => state.take(entry, text.len()).map_err(|error| damaged(error, now))?,
        }
        if state.object_bytes > MOST_OBJECT_BYTES {
            return Err(invalid("it holds more than 1 GiB of objects at once"));
        }
        now = Some(time);
    }
    Ok(state.finish(now.ok_or_else(|| invalid("it was cut off before its first entry"))?))
}

fn check_version(input: &mut impl BufRead) -> io::Result<()> {
    let mut first = Vec::new();
    input.take(64).read_until(b'\n', &mut first)?;
    match String::from_utf8_lossy(&first).strip_prefix(MAGIC).map(str::trim_end) {
        Some(VERSION) => Ok(()),
        Some(other) => Err(invalid(format!(
            "it is a recording of version {other:?}, and this syncdeck reads version {VERSION}: upgrade it"
        ))),
        None => Err(invalid("it is not a recording")),
    }
}

/// False at the end of the file, or at a cut.
fn next_line(lines: &mut impl BufRead, text: &mut Vec<u8>) -> io::Result<bool> {
    text.clear();
    match lines.take(LONGEST_ENTRY).read_until(b'\n', text) {
        Ok(read) if read as u64 == LONGEST_ENTRY => Err(invalid("an entry is longer than 8 MiB")),
        Err(error) if error.kind() != ErrorKind::UnexpectedEof => Err(error),
        _ => Ok(text.ends_with(b"\n")),
    }
}

fn invalid(why: impl Into<String>) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, why.into())
}

fn damaged(cause: impl std::fmt::Display, last_good: Option<Time>) -> io::Error {
    let cause = text::clip(&cause.to_string(), 200).into_owned();
    invalid(match last_good {
        Some(time) => format!(
            "the recording is damaged after {} ({cause}); open it with an --at before that",
            text::timestamp(time)
        ),
        None => format!("the recording is damaged ({cause})"),
    })
}

struct Counted<'a, R>(R, &'a Cell<u64>);

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&read| self.1.set(self.1.get() + read as u64))
    }
}

struct State {
    context: Str,
    objects: HashMap<Ref, Saved>,
    object_bytes: usize,
    shelf: Shelf,
    /// What the journals have grown by since they were last trimmed.
    untrimmed: usize,
}

/// An object as JSON, and the merge patch that brings it up to date.
struct Saved {
    json: Box<str>,
    touch: Box<str>,
}

impl State {
    fn new() -> Self {
        Self {
            context: Str::default(),
            objects: HashMap::new(),
            object_bytes: 0,
            shelf: Shelf::new(MOST_JOURNAL_BYTES),
            untrimmed: 0,
        }
    }

    fn take(&mut self, entry: Entry, bytes: usize) -> io::Result<()> {
        match entry {
            Entry::Start { context } => self.context = context,
            Entry::Alive => {}
            Entry::Put(value) => {
                let object = Object::from_value(&self.context, &value)?;
                self.set(object.key.clone(), Some(Saved::of(&object)));
            }
            Entry::Touch(key, patch) => {
                let touched =
                    self.set(key.clone(), None).map(|saved| Saved { touch: patch.to_string().into(), ..saved });
                self.set(key, touched);
            }
            Entry::Delete(key) => drop(self.set(key, None)),
            Entry::Kept(app, kept) => {
                self.keep(&app, kept)?;
                self.untrimmed += bytes;
                if self.untrimmed > TRIM_EVERY {
                    self.shelf.trim();
                    self.untrimmed = 0;
                }
            }
        }
        Ok(())
    }

    /// Returns what was there before.
    fn set(&mut self, key: Ref, saved: Option<Saved>) -> Option<Saved> {
        let bytes = |saved: &Saved| size_of::<(Ref, Saved)>() + saved.json.len() + saved.touch.len();
        self.object_bytes += saved.as_ref().map_or(0, bytes);
        let before = match saved {
            Some(saved) => self.objects.insert(key, saved),
            None => self.objects.remove(&key),
        };
        self.object_bytes -= before.as_ref().map_or(0, bytes);
        before
    }

    fn keep(&mut self, app: &Ref, kept: Kept) -> io::Result<()> {
        let parse = |context: &str, value: &Value| Object::from_value(context, value).map(Arc::new);
        let note = match kept {
            Kept::Attempt(attempt) => Note::Attempt(attempt.into()),
            Kept::Hook { context, object, gone } => Note::Hook { hook: parse(&context, &object)?, gone },
            Kept::Pod { context, run, object, gone } => Note::Pod {
                run,
                pod: RunPod { pod: parse(&context, &object)?.typed().map_err(io::Error::other)?, gone },
            },
            Kept::Event { context, run, object } => {
                Note::Event { run, event: parse(&context, &object)?.typed().map_err(io::Error::other)? }
            }
            Kept::Log { run, of, fault } => {
                Note::Log { run, log: ContainerLog { of, log: fault.map_or_else(|| Ok(KeptLog::default()), Err) } }
            }
            Kept::Output { run, of, lost, text } => {
                let logs =
                    self.shelf.journal(app).and_then(|journal| journal.run(&run)).into_iter().flat_map(|run| &run.logs);
                for log in logs.filter(|each| each.of == of).flat_map(|each| &each.log) {
                    log.skip(lost);
                    log.append(text.as_bytes());
                }
                return Ok(());
            }
        };
        self.shelf.add(app, note);
        Ok(())
    }

    fn finish(mut self, now: Time) -> Replay {
        self.shelf.trim();
        let journals: Vec<_> = self.shelf.take_changes().filter_map(|(app, journal)| Some((app, journal?))).collect();
        for (_, journal) in &journals {
            journal.runs.iter().flat_map(|run| &run.logs).flat_map(|each| &each.log).for_each(KeptLog::finish);
            self.restore_hooks(journal);
        }
        Replay {
            objects: Box::new(self.objects.into_values().filter_map(Saved::decode)),
            kept: journals.into_iter().map(|(app, journal)| (app, journal as Shared)).collect(),
            now,
        }
    }

    /// A hook that no row needed is in a journal only. Left out of the objects, it would look deleted.
    fn restore_hooks(&mut self, journal: &Journal) {
        for run in journal.runs.iter().rev().filter(|run| !run.gone && run.hook.key.context == self.context) {
            for object in run.pods.iter().filter(|each| !each.gone).map(|each| &each.pod.object).chain([&run.hook]) {
                self.objects.entry(object.key.clone()).or_insert_with(|| Saved::of(object));
            }
        }
    }
}

impl Saved {
    fn of(object: &Object) -> Self {
        Self { json: object.json().into(), touch: "{}".into() }
    }

    fn decode(self) -> Option<Value> {
        let mut value = serde_json::from_str(&self.json).ok()?;
        json_patch::merge(&mut value, &serde_json::from_str(&self.touch).ok()?);
        Some(value)
    }
}
