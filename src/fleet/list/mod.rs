//! One kind in one context, followed and turned into rows.

mod backlog;
mod held;
mod refine;
mod rows;
mod scope;

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
pub(super) use rows::brief_row;
use tokio::sync::Notify;

use super::{
    Fleet, ListStatus, RowChange,
    signal::{Listener, Signal, Signals, Task},
    table::{Table, family_of},
    watches::{Name, name_of},
};
use crate::{
    api::Query,
    cluster::{Cluster, Following},
    model::{Read, Row, Str, Unread},
    systems::Kind,
    world::Rows,
};

pub(super) struct List {
    kind: &'static Kind,
    cluster: Cluster,
    query: Query,
    /// Whether its rows and objects reach the feeds and taps. A command's own filtered list does not.
    pub is_shown: bool,
    table: Mutex<Table>,
    /// The objects whose rows depend on something else. All others are dropped once they are rows.
    tracked: Mutex<HashMap<Name, refine::Tracked>>,
    due: Arc<refine::Due>,
    backlog: backlog::Backlog,
    any_changed: Signal,
    status_changed: Signal,
    family_changed: Signals<Name>,
    /// They hold the list, so it runs until it is ended.
    tasks: Mutex<Vec<Task>>,
}

impl List {
    /// With no namespace in the query, it covers those that the fleet was limited to.
    pub fn start(
        fleet: &Fleet,
        kind: &'static Kind,
        cluster: Cluster,
        query: Query,
        following: Following,
    ) -> Arc<Self> {
        let namespaces = match &fleet.0.namespaces {
            limits if query.namespace.is_empty() && !limits.is_empty() => limits.clone(),
            _ => vec![query.namespace.clone()],
        };
        let scopes = 0..namespaces.len();
        let list = Arc::new(Self {
            is_shown: !query.is_filtered() && fleet.is_watched(&cluster.context().name),
            kind,
            cluster,
            query,
            table: Mutex::new(Table::new(namespaces)),
            tracked: Mutex::default(),
            due: Arc::default(),
            backlog: Default::default(),
            any_changed: Signal::default(),
            status_changed: Signal::default(),
            family_changed: Signals::default(),
            tasks: Mutex::default(),
        });
        let follow = |scope| Task::spawn(list.clone().follow(fleet.clone(), scope, following));
        let upkeep = [
            Task::spawn(list.clone().refine(fleet.clone())),
            Task::spawn(list.clone().keep_backlog_short(fleet.clone())),
        ];
        *list.tasks.lock() = scopes.map(follow).chain(upkeep).collect();
        list
    }

    pub fn end(&self, fleet: &Fleet) {
        self.tasks.lock().clear();
        // Holding this waits out a row that is being made, and makes it the last.
        let _no_more_rows = self.tracked.lock();
        self.due.close();
        self.all_rows().iter().for_each(|row| self.remove(fleet, &name_of(&row.key)));
    }

    pub fn status(&self) -> ListStatus {
        self.table.lock().status()
    }

    pub fn namespaces(&self) -> Vec<Str> {
        self.table.lock().scopes.iter().map(|scope| scope.namespace.clone()).collect()
    }

    /// Whether it sees every change to the objects of this namespace.
    pub fn covers(&self, namespace: &str) -> bool {
        let table = self.table.lock();
        !namespace.is_empty()
            && !matches!(table.status(), ListStatus::Unreadable(_) | ListStatus::Discovering)
            && table.scopes.iter().any(|scope| scope.namespace.is_empty() || scope.namespace == namespace)
    }

    pub fn all_rows(&self) -> Vec<Arc<Row>> {
        self.table.lock().select(&Rows::All)
    }

    pub fn rows(&self, which: &Rows, listener: &Arc<dyn Listener>) -> Read<Vec<Arc<Row>>> {
        self.status_changed.listen(listener);
        self.table.lock().loaded()?;
        match which {
            Rows::All => self.any_changed.listen(listener),
            Rows::OwnedBy { namespace, .. } if !self.covers(namespace) => {
                return Err(Unread::Failed(format!("the namespace {namespace} is not among those in view")));
            }
            Rows::OwnedBy { namespace, owner } => {
                self.family_changed.listen((namespace.clone(), owner.clone()), listener)
            }
        }
        Ok(self.table.lock().select(which))
    }

    /// Returns once every row is there, or they cannot be read.
    pub async fn until_loaded(&self) {
        let _either = self.when(Table::loaded).await;
    }

    /// Every row, once each has all that explains it.
    pub async fn whole_rows(&self) -> Read<Vec<Arc<Row>>> {
        self.when(|table| {
            table.loaded()?;
            if table.is_filled() { Ok(table.select(&Rows::All)) } else { Err(Unread::Loading) }
        })
        .await
    }

    /// The first answer that is not "loading".
    async fn when<T>(&self, read: impl Fn(&Table) -> Read<T>) -> Read<T> {
        let changed = Arc::new(Notify::new());
        let listener: Arc<dyn Listener> = changed.clone();
        loop {
            self.status_changed.listen(&listener);
            let is_loaded = self.table.lock().loaded().is_ok();
            // Until then, each of thousands of rows would wake it for nothing.
            if is_loaded {
                self.any_changed.listen(&listener);
            }
            let answer = read(&self.table.lock());
            if !matches!(answer, Err(Unread::Loading)) {
                return answer;
            }
            changed.notified().await;
        }
    }

    fn set(&self, fleet: &Fleet, row: Row, seen_by: Option<usize>) {
        if self.due.is_closed() {
            return;
        }
        let row = Arc::new(row);
        let before = self.table.lock().set(row.clone(), seen_by);
        self.announce(fleet, before.iter().chain([&row]), &RowChange::Set(row.clone()));
    }

    fn remove(&self, fleet: &Fleet, name: &Name) {
        let removed = self.table.lock().remove(name);
        if let Some(row) = removed {
            self.announce(fleet, [&row], &RowChange::Gone(row.clone()));
        }
    }

    fn announce<'a>(&self, fleet: &Fleet, versions: impl IntoIterator<Item = &'a Arc<Row>>, change: &RowChange) {
        if self.is_shown {
            fleet.0.feeds.publish(change);
        }
        versions.into_iter().filter_map(|row| family_of(row)).for_each(|family| self.family_changed.raise(&family));
        self.any_changed.raise();
    }
}
