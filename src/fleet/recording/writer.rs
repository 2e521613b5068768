//! Writes a recording. It remembers only what exists now, so its memory does not grow with time.

use std::{
    collections::HashMap,
    hash::{BuildHasher, RandomState},
    io::{self, BufWriter, Write},
    sync::{Arc, mpsc::Receiver},
};

use chrono::{SubsecRound, TimeDelta, Utc};
use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};

use super::{
    format::{Entry, Kept, Line, MAGIC, VERSION},
    redact::{mask, redacted},
};
use crate::{
    api::Object,
    model::{KeptLog, LogCursor, Ref, Str, Time},
    systems::argo::app::hooks::{ContainerRun, Journal, Note},
    text,
};

/// The end of a quiet recording is known to within this.
const HEARTBEAT: TimeDelta = TimeDelta::seconds(60);
/// What changes in an app each time the controller looks at it and finds nothing new.
const VOLATILE: [(&str, &str); 3] =
    [("metadata", "resourceVersion"), ("metadata", "generation"), ("status", "reconciledAt")];

pub enum Order {
    Put(Arc<Object>),
    Delete(Ref),
    /// Every journal as it stands. What has been written so far then goes to the disk.
    Tick(Vec<(Ref, Arc<Journal>)>),
}

pub struct Writer<W: Write> {
    out: BufWriter<GzEncoder<W>>,
    last_written: Time,
    is_flushed: bool,
    hasher: RandomState,
    /// Of each object, less its volatile fields.
    digests: HashMap<Ref, u64>,
    journals: HashMap<Ref, Arc<Journal>>,
    logs: Vec<OpenLog>,
}

struct OpenLog {
    app: Ref,
    run: Str,
    of: ContainerRun,
    log: KeptLog,
    cursor: LogCursor,
}

impl<W: Write> Writer<W> {
    pub fn new(mut file: W, context: &str) -> io::Result<Self> {
        file.write_all(format!("{MAGIC}{VERSION}\n").as_bytes())?;
        let mut writer = Self {
            out: BufWriter::with_capacity(64 << 10, GzEncoder::new(file, Compression::new(3))),
            last_written: Time::default(),
            is_flushed: true,
            hasher: RandomState::new(),
            digests: HashMap::new(),
            journals: HashMap::new(),
            logs: Vec::new(),
        };
        writer.write(Entry::Start { context: context.into() })?;
        writer.out.flush()?;
        Ok(writer)
    }

    /// Until the sender is dropped.
    pub fn run(mut self, orders: Receiver<Order>) -> io::Result<()> {
        for order in orders {
            match order {
                Order::Put(object) => self.put(&object)?,
                Order::Delete(key) if self.digests.remove(&key).is_some() => self.write(Entry::Delete(key))?,
                Order::Delete(_) => {}
                Order::Tick(journals) => self.tick(journals)?,
            }
        }
        self.write(Entry::Alive)?;
        self.out.into_inner()?.finish()?.flush()
    }

    fn put(&mut self, object: &Object) -> io::Result<()> {
        let Some(mut value) = redacted(object) else { return Ok(()) };
        let mut volatile = json!({});
        for (parent, key) in VOLATILE {
            if let Some(field) = value.get_mut(parent).and_then(|parent| parent.get_mut(key)) {
                volatile[parent][key] = field.take();
            }
        }
        let digest = self.hasher.hash_one(&value);
        if self.digests.insert(object.key.clone(), digest) == Some(digest) {
            return self.write(Entry::Touch(object.key.clone(), volatile));
        }
        json_patch::merge(&mut value, &volatile);
        self.write(Entry::Put(value))
    }

    fn tick(&mut self, journals: Vec<(Ref, Arc<Journal>)>) -> io::Result<()> {
        let mut written = std::mem::take(&mut self.journals);
        for (app, journal) in journals {
            let before = written.remove(&app).unwrap_or_default();
            if !Arc::ptr_eq(&before, &journal) {
                journal.notes_since(&before).into_iter().try_for_each(|note| self.note(&app, note))?;
            }
            self.journals.insert(app, journal);
        }
        for mut open in std::mem::take(&mut self.logs) {
            let is_finished = open.log.is_finished();
            while let Some((lost, text)) = open.cursor.next(&open.log) {
                let output = Kept::Output {
                    run: open.run.clone(),
                    of: open.of.clone(),
                    lost,
                    text: text::mask_urls(&text).into_owned(),
                };
                self.write(Entry::Kept(open.app.clone(), output))?;
            }
            self.logs.extend((!is_finished).then_some(open));
        }
        if Utc::now() - self.last_written >= HEARTBEAT {
            self.write(Entry::Alive)?;
        }
        // A flush ends a compressed block, so a file that is cut later still opens up to here.
        if std::mem::replace(&mut self.is_flushed, true) { Ok(()) } else { self.out.flush() }
    }

    fn note(&mut self, app: &Ref, note: Note) -> io::Result<()> {
        let saved = |object: &Object| (object.key.context.clone(), redacted(object).unwrap_or_default());
        let kept = match note {
            Note::Attempt(attempt) => {
                let mut value: Value = serde_json::to_value(attempt)?;
                mask(&mut value);
                Kept::Attempt(serde_json::from_value(value)?)
            }
            Note::Hook { hook, gone } => {
                let (context, object) = saved(&hook);
                Kept::Hook { context, object, gone }
            }
            Note::Pod { run, pod } => {
                let (context, object) = saved(&pod.pod.object);
                Kept::Pod { context, run, object, gone: pod.gone }
            }
            Note::Event { run, event } => {
                let (context, object) = saved(&event.object);
                Kept::Event { context, run, object }
            }
            Note::Log { run, log: kept } => {
                let open = |log| OpenLog {
                    app: app.clone(),
                    run: run.clone(),
                    of: kept.of.clone(),
                    log,
                    cursor: LogCursor::default(),
                };
                self.logs.extend(kept.log.clone().map(open));
                Kept::Log { run, of: kept.of, fault: kept.log.err().map(|fault| text::mask_urls(&fault).into_owned()) }
            }
        };
        self.write(Entry::Kept(app.clone(), kept))
    }

    fn write(&mut self, entry: Entry) -> io::Result<()> {
        // Times never go back, even if the clock does, so that a replay can stop at the first later one.
        self.last_written = self.last_written.max(Utc::now().trunc_subsecs(3));
        self.is_flushed = false;
        serde_json::to_writer(&mut self.out, &Line(self.last_written, entry))?;
        self.out.write_all(b"\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fleet::recording::open;

    fn version(number: usize, health: &str) -> Value {
        let metadata = json!({"name": "shop", "resourceVersion": number.to_string()});
        let status = json!({"reconciledAt": format!("minute {number}"), "health": health, "padding": "x".repeat(1000)});
        json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": metadata, "status": status})
    }

    fn write(disk: impl Write, versions: &[Value]) -> io::Result<()> {
        let (orders, inbox) = std::sync::mpsc::channel();
        for value in versions {
            orders.send(Order::Put(Object::from_value("test", value)?.into())).unwrap();
            orders.send(Order::Tick(Vec::new())).unwrap();
        }
        drop(orders);
        Writer::new(disk, "test")?.run(inbox)
    }

    #[test]
    fn a_reconcile_that_finds_nothing_is_written_as_a_patch_and_read_back_whole() {
        let (versions, mut file) =
            ([version(1, "Healthy"), version(2, "Degraded"), version(3, "Degraded")], Vec::new());
        write(&mut file, &versions).unwrap();
        let entries =
            io::read_to_string(flate2::read::GzDecoder::new(&file[MAGIC.len() + VERSION.len() + 1..])).unwrap();
        assert_eq!((entries.matches("padding").count(), entries.matches("touch").count()), (2, 1));
        assert_eq!(open(&file[..], None).unwrap().objects.collect::<Vec<_>>(), versions[2..]);
    }

    #[test]
    fn a_full_disk_is_an_error_and_leaves_a_file_that_opens() {
        let (versions, mut disk): (Vec<_>, _) =
            ((0..200).map(|number| version(number, "Healthy")).collect(), [0; 1000]);
        assert!(write(&mut disk[..], &versions).is_err());
        let last = open(&disk[..], None).unwrap().objects.next().unwrap();
        assert!(versions[5..199].contains(&last), "{last}");
    }
}
