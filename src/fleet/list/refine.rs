//! Makes a row of each version of an object, and makes it again when something that it depends on changes.

use std::{
    collections::{BTreeSet, HashSet},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tokio::{
    sync::Notify,
    time::{sleep, timeout},
};

use super::{List, held::Held, rows::row_of};
use crate::{
    api::Object,
    fleet::{
        Fleet,
        evaluation::{Purpose, Trace},
        signal::Listener,
        watches::{Name, name_of},
    },
    model::{Ref, Time},
    world::World,
};

/// Once a list is filled, changes to related objects are gathered for so long: the busier the fleet, the longer.
const SHORTEST_GATHER: Duration = Duration::from_millis(200);
const LONGEST_GATHER: Duration = Duration::from_secs(1);

pub(super) struct Tracked {
    held: Held,
    listener: Arc<dyn Listener>,
    trace: Trace,
}

/// The rows to make again: now, or at a time.
#[derive(Default)]
pub(super) struct Due {
    now: Mutex<HashSet<Name>>,
    later: Mutex<BTreeSet<(Time, Name)>>,
    added: Notify,
    closed: AtomicBool,
}

struct RowListener {
    due: Arc<Due>,
    name: Name,
}

impl Listener for RowListener {
    fn wake(&self) {
        self.due.now.lock().insert(self.name.clone());
        self.due.added.notify_one();
    }
}

impl Due {
    pub fn close(&self) {
        self.closed.store(true, Ordering::Relaxed);
    }

    pub fn is_closed(&self) -> bool {
        self.closed.load(Ordering::Relaxed)
    }

    fn reschedule(&self, name: &Name, from: Option<Time>, to: Option<Time>) {
        if from != to {
            let mut later = self.later.lock();
            from.map(|at| later.remove(&(at, name.clone())));
            later.extend(to.map(|at| (at, name.clone())));
            self.added.notify_one();
        }
    }

    async fn next(&self, fleet: &Fleet) -> HashSet<Name> {
        let first = self.later.lock().first().map(|(at, _)| (*at - fleet.now()).to_std().unwrap_or_default());
        let _due = timeout(first.unwrap_or(Duration::MAX), self.added.notified()).await;
        let (mut names, mut later, now) = (std::mem::take(&mut *self.now.lock()), self.later.lock(), fleet.now());
        while later.first().is_some_and(|(at, _)| *at <= now) {
            names.extend(later.pop_first().map(|(_, name)| name));
        }
        names
    }
}

impl List {
    pub(super) fn summarize_version(&self, fleet: &Fleet, scope: usize, object: &Arc<Object>) {
        let name = name_of(&object.key);
        let mut tracked = self.tracked.lock();
        let before = tracked.remove(&name);
        let fresh = || Arc::new(RowListener { due: self.due.clone(), name: name.clone() }) as Arc<dyn Listener>;
        let listener = before.as_ref().map_or_else(fresh, |before| before.listener.clone());
        if let Some(remember) = self.kind.remember {
            let (memory, _) = fleet.evaluate(&fleet.0.related, &listener, Purpose::Row, &object.key.context, |world| {
                remember(object, world)
            });
            if let Ok(Some(memory)) = memory {
                fleet.keep(&object.key, Some(memory));
            }
        }
        let trace = self.summarize(fleet, object, &listener, before.as_ref().map(|before| &before.trace), Some(scope));
        if let Some(trace) = trace {
            // A row that sums up others is made again far more often than its object changes.
            let held = if trace.reads_rows { Held::Whole(object.clone()) } else { Held::packed(object) };
            tracked.insert(name, Tracked { held, listener, trace });
        }
    }

    /// The latest version, if the list still has it.
    pub fn kept_object(&self, name: &Name) -> Option<Arc<Object>> {
        self.backlog.object(name).or_else(|| self.tracked.lock().get(name).map(|tracked| tracked.held.object()))
    }

    pub(super) fn forget(&self, fleet: &Fleet, key: &Ref) {
        let name = name_of(key);
        let mut tracked = self.tracked.lock();
        self.due.reschedule(&name, tracked.remove(&name).and_then(|entry| entry.trace.recheck_at), None);
        self.remove(fleet, &name);
        if self.kind.remember.is_some() {
            fleet.keep(key, None);
        }
    }

    pub(super) async fn refine(self: Arc<Self>, fleet: Fleet) {
        loop {
            let names = self.due.next(&fleet).await;
            let started = Instant::now();
            for name in &names {
                self.summarize_again(&fleet, name);
                tokio::task::yield_now().await;
            }
            if !names.is_empty() {
                let is_filled = self.table.lock().is_filled();
                sleep(if is_filled { rest_after(started.elapsed()) } else { started.elapsed() }).await;
            }
        }
    }

    fn summarize_again(&self, fleet: &Fleet, name: &Name) {
        let mut tracked = self.tracked.lock();
        let Some(Tracked { held, listener, trace }) = tracked.remove(name) else { return };
        if let Some(trace) = self.summarize(fleet, &held.object(), &listener, Some(&trace), None) {
            tracked.insert(name.clone(), Tracked { held, listener, trace });
        }
    }

    /// Returns what the row depends on, if anything.
    fn summarize(
        &self,
        fleet: &Fleet,
        object: &Arc<Object>,
        listener: &Arc<dyn Listener>,
        before: Option<&Trace>,
        seen_by: Option<usize>,
    ) -> Option<Trace> {
        let summarize = |world: &World| (self.kind.summarize)(object, world);
        let (summary, trace) = fleet.evaluate(&fleet.0.related, listener, Purpose::Row, &object.key.context, summarize);
        self.set(fleet, row_of(object, summary, trace.is_waiting), seen_by);
        self.due.reschedule(&name_of(&object.key), before.and_then(|before| before.recheck_at), trace.recheck_at);
        (trace.is_dependent || trace.recheck_at.is_some()).then_some(trace)
    }
}

/// Keeps the work to a 400th of a core while that delays no row much, and to a fifth whatever happens.
fn rest_after(work: Duration) -> Duration {
    (400 * work).clamp(SHORTEST_GATHER, LONGEST_GATHER).max(4 * work)
}
