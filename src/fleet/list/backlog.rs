//! In a busy fleet, changes to rows that nobody is looking at wait, and are taken together.
//!
//! One change costs several times less among others than alone, when it finds the processor's caches cold.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use indexmap::IndexMap;
use parking_lot::Mutex;
use tokio::{sync::Notify, time::sleep};

use super::List;
use crate::{
    api::Object,
    cluster::Change,
    fleet::{
        Fleet,
        watches::{Name, name_of},
    },
};

/// A change waits only if the one before it came less than this long ago, and then for no longer than this.
const WAIT: Duration = Duration::from_millis(250);
const MOST_WAITING: usize = 64;
/// A shorter list is cheap enough as it is.
const FEWEST_ROWS: usize = 200;

#[derive(Default)]
pub(super) struct Backlog {
    /// Held while any change is taken, so that no version overtakes another.
    state: Mutex<State>,
    started: Notify,
}

#[derive(Default)]
struct State {
    /// Each with the scope that saw it.
    waiting: IndexMap<Name, (usize, Arc<Object>)>,
    last_change: Option<Instant>,
}

impl Backlog {
    pub fn object(&self, name: &Name) -> Option<Arc<Object>> {
        self.state.lock().waiting.get(name).map(|(_, object)| object.clone())
    }
}

impl List {
    pub(super) fn take_or_defer(&self, fleet: &Fleet, scope: usize, change: &Change) {
        let (mut state, name) = (self.backlog.state.lock(), name_of(&change.object().key));
        let is_busy = state.last_change.replace(Instant::now()).is_some_and(|last| last.elapsed() < WAIT);
        state.waiting.swap_remove(&name);
        match change {
            Change::Applied(object) if is_busy && self.may_wait(fleet, &name) => {
                state.waiting.insert(name, (scope, object.clone()));
                match state.waiting.len() {
                    1 => self.backlog.started.notify_one(),
                    MOST_WAITING => self.take_all(fleet, &mut state),
                    _ => {}
                }
            }
            Change::Applied(object) => self.summarize_version(fleet, scope, object),
            Change::Deleted(object) => self.forget(fleet, &object.key),
        }
    }

    pub(super) fn take_backlog(&self, fleet: &Fleet) {
        self.take_all(fleet, &mut self.backlog.state.lock());
    }

    pub(super) async fn keep_backlog_short(self: Arc<Self>, fleet: Fleet) {
        loop {
            self.backlog.started.notified().await;
            sleep(WAIT).await;
            self.take_backlog(&fleet);
        }
    }

    fn take_all(&self, fleet: &Fleet, state: &mut State) {
        state.waiting.drain(..).for_each(|(_, (scope, object))| self.summarize_version(fleet, scope, &object));
    }

    /// A kind that remembers must see every version.
    fn may_wait(&self, fleet: &Fleet, name: &Name) -> bool {
        self.kind.remember.is_none() && fleet.is_out_of_sight(&name.1) && {
            let table = self.table.lock();
            table.len() >= FEWEST_ROWS && table.loaded().is_ok() && table.get(name).is_some()
        }
    }
}
