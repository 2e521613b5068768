//! Row changes on their way to the dashboard.

use std::{
    hash::{Hash, Hasher},
    sync::{Arc, Weak},
};

use indexmap::IndexSet;
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::Fleet;
use crate::model::{Ref, Row};

/// Changes to one object are equal, so that in a set the latest replaces the others.
#[derive(Clone, Debug)]
pub enum RowChange {
    Set(Arc<Row>),
    /// With its last version.
    Gone(Arc<Row>),
}

/// Holds only each row's latest change, so a reader that falls behind costs no more than the fleet.
pub struct Feed(Arc<Pending>);

#[derive(Default)]
struct Pending {
    /// In the server's order, which is close to the list's and so quick to sort in.
    changes: Mutex<IndexSet<RowChange>>,
    arrived: Notify,
}

#[derive(Default)]
pub(super) struct Feeds(Mutex<Vec<Weak<Pending>>>);

impl Feed {
    /// Every row at first, then what changed. An empty batch means that only a list's status did. Safe to cancel.
    pub async fn next(&mut self) -> Vec<RowChange> {
        self.0.arrived.notified().await;
        std::mem::take(&mut *self.0.changes.lock()).into_iter().collect()
    }
}

impl Fleet {
    pub fn feed(&self) -> Feed {
        let pending = Arc::<Pending>::default();
        self.0.feeds.0.lock().push(Arc::downgrade(&pending));
        let lists: Vec<_> = self.0.lists.lock().values().filter(|list| list.is_shown).cloned().collect();
        for row in lists.iter().flat_map(|list| list.all_rows()) {
            // A change that is there already is the newer, and stays.
            pending.changes.lock().insert(RowChange::Set(row));
        }
        pending.arrived.notify_one();
        Feed(pending)
    }
}

impl Feeds {
    pub fn publish(&self, change: &RowChange) {
        for pending in self.0.lock().iter().filter_map(Weak::upgrade) {
            pending.changes.lock().replace(change.clone());
            pending.arrived.notify_one();
        }
    }

    pub fn nudge(&self) {
        self.0.lock().iter().filter_map(Weak::upgrade).for_each(|pending| pending.arrived.notify_one());
    }
}

impl RowChange {
    pub fn key(&self) -> &Ref {
        let (Self::Set(row) | Self::Gone(row)) = self;
        &row.key
    }

    /// The row as it now is.
    pub fn row(&self) -> Option<&Arc<Row>> {
        match self {
            Self::Set(row) => Some(row),
            Self::Gone(_) => None,
        }
    }
}

impl PartialEq for RowChange {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for RowChange {}

impl Hash for RowChange {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}
