//! Row changes on their way to the dashboard.

use std::{
    collections::HashMap,
    sync::{Arc, Weak},
};

use parking_lot::Mutex;
use tokio::sync::Notify;

use super::Fleet;
use crate::model::{Ref, Row};

#[derive(Clone, Debug)]
pub enum RowChange {
    Set(Arc<Row>),
    Gone(Ref),
}

/// Holds only each row's latest change, so a reader that falls behind costs no more than the fleet.
pub struct Feed(Arc<Pending>);

#[derive(Default)]
struct Pending {
    changes: Mutex<HashMap<Ref, RowChange>>,
    arrived: Notify,
}

#[derive(Default)]
pub(super) struct Feeds(Mutex<Vec<Weak<Pending>>>);

impl Feed {
    /// Every row at first, then what changed. An empty batch means that only a list's status did. Safe to cancel.
    pub async fn next(&mut self) -> Vec<RowChange> {
        self.0.arrived.notified().await;
        std::mem::take(&mut *self.0.changes.lock()).into_values().collect()
    }
}

impl Fleet {
    pub fn feed(&self) -> Feed {
        let pending = Arc::<Pending>::default();
        self.0.feeds.0.lock().push(Arc::downgrade(&pending));
        let lists: Vec<_> = self.0.lists.lock().values().filter(|list| list.is_shown).cloned().collect();
        for row in lists.iter().flat_map(|list| list.all_rows()) {
            pending.changes.lock().entry(row.key.clone()).or_insert(RowChange::Set(row));
        }
        pending.arrived.notify_one();
        Feed(pending)
    }
}

impl Feeds {
    pub fn publish(&self, change: &RowChange) {
        let key = match change {
            RowChange::Set(row) => &row.key,
            RowChange::Gone(key) => key,
        };
        for pending in self.0.lock().iter().filter_map(Weak::upgrade) {
            pending.changes.lock().insert(key.clone(), change.clone());
            pending.arrived.notify_one();
        }
    }

    pub fn nudge(&self) {
        self.0.lock().iter().filter_map(Weak::upgrade).for_each(|pending| pending.arrived.notify_one());
    }
}
