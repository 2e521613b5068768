//! The answers to what pure functions asked for, held for as long as one of them needs it.

use std::{
    any::Any,
    collections::{BTreeMap, HashMap},
    hash::Hash,
    sync::{Arc, OnceLock, Weak},
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use super::{
    Fleet,
    signal::{Listener, Signal, Task},
    watches::{Name, Notice, name_of},
};
use crate::{
    api::{Object, Query},
    cluster::Change,
    model::{Read, Ref, Str, Unread},
    world::{AnyProbe, Objects, Shared},
};

/// How long a watch outlives its last reader, so that going back to a tab costs nothing.
const LINGER: Duration = Duration::from_secs(20);
const SWEEP: Duration = Duration::from_secs(5);
const RETRY: Duration = Duration::from_secs(5);
/// Forges limit the rate, and lock accounts.
const RETRY_OUTSIDE: Duration = Duration::from_secs(30);

pub(super) struct Related {
    /// Whether answers are kept current, or read once.
    is_live: bool,
    objects: Slots<(Str, Query), Gathered>,
    probes: Slots<(Str, Arc<dyn AnyProbe>), Read<Shared>>,
}

struct Slots<K, T>(Mutex<HashMap<K, Arc<Slot<T>>>>);

pub(super) struct Slot<T> {
    value: Mutex<T>,
    changed: Signal,
    /// Until when it stays though nobody holds it; `None` is for ever.
    stays_until: Mutex<Option<Instant>>,
    task: OnceLock<Task>,
}

pub(super) struct Gathered {
    objects: BTreeMap<Name, Arc<Object>>,
    outcome: Read<()>,
    /// Made once for each version, however many read it.
    flat: Option<Objects>,
}

/// Keeps an answer alive and current.
pub(super) type Hold = Arc<dyn Any + Send + Sync>;

impl Related {
    pub fn once() -> Self {
        Self { is_live: false, objects: Slots(Mutex::default()), probes: Slots(Mutex::default()) }
    }

    pub fn live() -> Arc<Self> {
        let related = Arc::new(Self { is_live: true, ..Self::once() });
        let weak = Arc::downgrade(&related);
        tokio::spawn(async move {
            while weak.upgrade().map(|related| related.sweep()).is_some() {
                tokio::time::sleep(SWEEP).await;
            }
        });
        related
    }

    pub fn gather(&self, fleet: &Fleet, context: &str, query: Query) -> Arc<Slot<Gathered>> {
        let empty = || Gathered { objects: BTreeMap::new(), outcome: Err(Unread::Loading), flat: None };
        let slot = self.objects.get_or_start((context.into(), query), empty, |(_, query), slot| {
            // In a watched context the header says that the data is stale; of any other, nothing would.
            let keeps_stale = fleet.is_watched(context);
            let tell = move |notice: Notice| {
                if let Some(slot) = slot.upgrade() {
                    slot.update(|gathered| gathered.take(notice, keeps_stale));
                }
            };
            if self.is_live {
                fleet.attach(context, query.clone(), tell)
            } else {
                read_once(fleet, context, query.clone(), tell)
            }
        });
        slot.stay_for(LINGER);
        slot
    }

    pub fn probe(&self, fleet: &Fleet, context: &str, probe: Arc<dyn AnyProbe>) -> Arc<Slot<Read<Shared>>> {
        let is_live = self.is_live;
        self.probes.get_or_start(
            (context.into(), probe),
            || Err(Unread::Loading),
            |(_, probe), slot| {
                let (probe, cluster) = (probe.clone(), fleet.cluster(context));
                Task::spawn(async move {
                    loop {
                        let answer = async { probe.answer(&cluster.clone()?).await }.await;
                        let retry = if probe.is_outside() { RETRY_OUTSIDE } else { RETRY };
                        let holds = if answer.is_ok() { probe.holds_for() } else { retry };
                        if let Some(slot) = slot.upgrade() {
                            slot.stay_for(holds.saturating_sub(2 * SWEEP));
                            slot.update(|value| {
                                *value = answer;
                                true
                            });
                        }
                        if !is_live {
                            return;
                        }
                        tokio::time::sleep(holds).await;
                    }
                })
            },
        )
    }

    /// The probe's slot, if someone else has started it.
    pub fn started(&self, context: &str, probe: Arc<dyn AnyProbe>) -> Option<Arc<Slot<Read<Shared>>>> {
        self.probes.0.lock().get(&(context.into(), probe)).cloned()
    }

    pub fn objects(&self) -> Vec<Arc<Object>> {
        let slots: Vec<_> = self.objects.0.lock().values().cloned().collect();
        let all = slots.iter().flat_map(|slot| slot.value.lock().objects.values().cloned().collect::<Vec<_>>());
        all.map(|object| (object.key.clone(), object)).collect::<BTreeMap<_, _>>().into_values().collect()
    }

    /// Drops whatever could hold this object.
    pub fn forget(&self, object: &Ref) {
        self.objects.0.lock().retain(|(context, query), _| {
            *context != object.context || query.ty != object.ty || query.name().is_some_and(|name| name != object.name)
        });
    }

    pub fn clear(&self) {
        let slots = std::mem::take(&mut *self.objects.0.lock());
        slots.values().for_each(|slot| slot.changed.raise());
    }

    fn sweep(&self) {
        self.objects.sweep();
        self.probes.sweep();
    }
}

fn read_once(fleet: &Fleet, context: &str, query: Query, tell: impl Fn(Notice) + Send + 'static) -> Task {
    let cluster = fleet.cluster(context);
    Task::spawn(async move {
        let read: Read<_> = async { Ok(cluster?.list(&query).await?) }.await;
        let outcome =
            read.map(|objects| objects.into_iter().for_each(|object| tell(Notice::Changed(&Change::Applied(object)))));
        tell(Notice::Outcome(&outcome));
    })
}

impl<K: Eq + Hash, T> Slots<K, T> {
    fn get_or_start(
        &self,
        key: K,
        empty: impl FnOnce() -> T,
        start: impl FnOnce(&K, Weak<Slot<T>>) -> Task,
    ) -> Arc<Slot<T>> {
        let make = |key: &K| {
            let stays_until = Mutex::new(Some(Instant::now() + SWEEP));
            let slot = Arc::new(Slot {
                value: Mutex::new(empty()),
                changed: Signal::default(),
                stays_until,
                task: OnceLock::new(),
            });
            slot.task.get_or_init(|| start(key, Arc::downgrade(&slot)));
            slot
        };
        self.0.lock().entry(key).or_insert_with_key(make).clone()
    }

    fn sweep(&self) {
        let now = Instant::now();
        self.0
            .lock()
            .retain(|_, slot| Arc::strong_count(slot) > 1 || slot.stays_until.lock().is_none_or(|until| now < until));
    }
}

impl<T> Slot<T> {
    pub fn listen(&self, listener: &Arc<dyn Listener>) {
        self.changed.listen(listener);
    }

    pub fn stay_for_ever(&self) {
        *self.stays_until.lock() = None;
    }

    fn stay_for(&self, span: Duration) {
        let mut until = self.stays_until.lock();
        *until = until.and_then(|_| Instant::now().checked_add(span));
    }

    /// `edit` says whether readers would see a difference.
    fn update(&self, edit: impl FnOnce(&mut T) -> bool) {
        let differs = edit(&mut self.value.lock());
        if differs {
            self.changed.raise();
        }
    }
}

impl Slot<Gathered> {
    pub fn read(&self) -> Read<Objects> {
        let Gathered { objects, outcome, flat } = &mut *self.value.lock();
        outcome.clone().map(|()| flat.get_or_insert_with(|| objects.values().cloned().collect()).clone())
    }
}

impl Slot<Read<Shared>> {
    pub fn read(&self) -> Read<Shared> {
        self.value.lock().clone()
    }
}

impl Gathered {
    fn take(&mut self, notice: Notice, keeps_stale: bool) -> bool {
        match notice {
            Notice::Changed(change) => {
                match change {
                    Change::Applied(object) => self.objects.insert(name_of(&object.key), object.clone()),
                    Change::Deleted(object) => self.objects.remove(&name_of(&object.key)),
                };
                self.flat = None;
                self.outcome.is_ok()
            }
            Notice::Outcome(Err(Unread::Failed(_) | Unread::Missing(_))) if keeps_stale && self.outcome.is_ok() => {
                false
            }
            Notice::Outcome(outcome) => std::mem::replace(&mut self.outcome, outcome.clone()) != *outcome,
        }
    }
}
