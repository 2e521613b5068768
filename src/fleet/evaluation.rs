//! One run of a pure function: answers its questions, and notes what it depends on.

use std::sync::Arc;

use parking_lot::Mutex;

use super::{
    Fleet,
    related::{Hold, Related},
    signal::Listener,
};
use crate::{
    api::Query,
    cluster::{Context, Following},
    model::{Fill, Read, Ref, Row, Time, Type, Unread},
    systems::Kind,
    world::{AnyProbe, Objects, Options, Rows, Shared, Source, World},
};

/// For whom a function runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// A list's row, which nobody asked for in particular, so it may not reach outside the cluster.
    Row,
    Request,
}

/// What a run depended on. The listener is woken when any of it changes, for as long as this is kept.
#[derive(Default)]
pub(super) struct Trace {
    holds: Vec<Hold>,
    /// Whether anything that it read can change.
    pub is_dependent: bool,
    /// Whether something that it asked for has not come yet.
    pub is_waiting: bool,
    pub reads_rows: bool,
    pub recheck_at: Option<Time>,
}

struct Evaluation<'a> {
    fleet: &'a Fleet,
    related: &'a Related,
    listener: &'a Arc<dyn Listener>,
    purpose: Purpose,
    now: Time,
    trace: Mutex<Trace>,
}

impl Fleet {
    pub(super) fn evaluate<T>(
        &self,
        related: &Related,
        listener: &Arc<dyn Listener>,
        purpose: Purpose,
        context: &str,
        function: impl FnOnce(&World) -> T,
    ) -> (T, Trace) {
        let evaluation =
            Evaluation { fleet: self, related, listener, purpose, now: self.now(), trace: Mutex::default() };
        let value = function(&World::new(&evaluation, context));
        (value, evaluation.trace.into_inner())
    }
}

impl Evaluation<'_> {
    fn note<T>(&self, hold: Option<Hold>, read: Read<T>) -> Read<T> {
        let mut trace = self.trace.lock();
        trace.holds.extend(hold);
        trace.is_dependent = true;
        trace.is_waiting |= matches!(read, Err(Unread::Loading));
        read
    }
}

impl Source for Evaluation<'_> {
    fn now(&self) -> Time {
        self.now
    }

    fn recheck_at(&self, time: Time) {
        if !self.is_snapshot() && time > self.now {
            let mut trace = self.trace.lock();
            trace.recheck_at = Some(trace.recheck_at.map_or(time, |earlier| earlier.min(time)));
        }
    }

    fn is_snapshot(&self) -> bool {
        self.fleet.is_snapshot()
    }

    fn options(&self) -> Arc<Options> {
        if self.purpose == Purpose::Request {
            self.fleet.0.options_changed.listen(self.listener);
        }
        self.fleet.0.options.read().clone()
    }

    fn contexts(&self) -> &[Context] {
        self.fleet.contexts()
    }

    fn objects(&self, context: &str, query: Query, aside: bool) -> Read<Objects> {
        let slot = self.related.gather(self.fleet, context, query);
        if aside {
            slot.stay_for_ever();
            match slot.read() {
                Err(Unread::Loading) => {}
                known => return known,
            }
        }
        // Listening comes first, so that no change falls between the two.
        slot.listen(self.listener);
        self.note(Some(slot.clone()), slot.read())
    }

    fn rows(&self, context: &str, ty: &Type, which: Rows) -> Read<Vec<Arc<Row>>> {
        let kind = Kind::of(ty).ok_or_else(|| Unread::Failed(format!("{ty} has no list")))?;
        let rows = self.fleet.list(context, kind, Following::Plainly)?.rows(&which, self.listener);
        let mut trace = self.trace.lock();
        trace.reads_rows = true;
        trace.is_waiting |= which != Rows::All && rows.iter().flatten().any(|row| row.fill == Fill::Partial);
        drop(trace);
        self.note(None, rows)
    }

    fn probe(&self, context: &str, probe: Arc<dyn AnyProbe>) -> Read<Shared> {
        // What lies outside is slow and rationed, so even a fresh reader shares it.
        let shared = &self.fleet.0.related;
        let slot = match (probe.is_outside(), self.purpose) {
            (true, Purpose::Row) => shared.started(context, probe).ok_or(Unread::NotAsked)?,
            (true, Purpose::Request) => shared.probe(self.fleet, context, probe),
            (false, _) => self.related.probe(self.fleet, context, probe),
        };
        slot.listen(self.listener);
        self.note(Some(slot.clone()), slot.read())
    }

    fn kept(&self, about: &Ref) -> Option<Shared> {
        self.fleet.0.kept_changed.listen(about.clone(), self.listener);
        self.trace.lock().is_dependent = true;
        self.fleet.0.kept.lock().get(about).cloned()
    }
}
