//! One list's rows, and how far they can be trusted.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use super::watches::{Name, name_of};
use crate::{
    cluster::Fault,
    model::{Fill, Read, Row, Str, Time, Unread},
    world::Rows,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ListStatus {
    /// Not yet known to be installed.
    Discovering,
    NotInstalled,
    /// `counted` once every row is there, though some are brief.
    Loading {
        so_far: usize,
        counted: bool,
    },
    Live,
    /// The rows are as they were at `since`.
    Stale {
        since: Time,
        cause: String,
    },
    /// Never loaded: there may be any number of rows.
    Unreadable(Unread),
}

/// One of the watches that fill a table: the whole cluster, or a namespace.
#[derive(Debug, Default)]
pub(super) struct Scope {
    pub namespace: Str,
    pub stage: Stage,
    pub fault: Option<Fault>,
    pub last_heard: Time,
    /// Counts its lists, to tell which rows the latest one did not bring.
    pub listing: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Stage {
    #[default]
    Discovering,
    Listing,
    Counted,
    Listed,
}

#[derive(Default)]
pub(super) struct Table {
    pub scopes: Vec<Scope>,
    rows: BTreeMap<Name, Placed>,
    /// The names of the rows that each owner controls.
    families: HashMap<Name, BTreeSet<Str>>,
    partial: usize,
}

struct Placed {
    row: Arc<Row>,
    scope: usize,
    listing: u32,
}

/// The namespace and name of a row's owner.
pub(super) fn family_of(row: &Row) -> Option<Name> {
    Some((row.key.namespace.clone(), row.owner.clone()?))
}

impl Table {
    pub fn new(namespaces: impl IntoIterator<Item = Str>) -> Self {
        Self {
            scopes: namespaces.into_iter().map(|namespace| Scope { namespace, ..Scope::default() }).collect(),
            ..Self::default()
        }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn get(&self, name: &Name) -> Option<&Arc<Row>> {
        self.rows.get(name).map(|placed| &placed.row)
    }

    /// Returns the row that it replaces. `seen_by` is the scope that the server sent it to, if it did.
    pub fn set(&mut self, row: Arc<Row>, seen_by: Option<usize>) -> Option<Arc<Row>> {
        let name = name_of(&row.key);
        let seen = seen_by.map(|scope| (scope, self.scopes[scope].listing));
        let (scope, listing) = seen.or_else(|| self.rows.get(&name).map(|placed| (placed.scope, placed.listing)))?;
        let before = self.remove(&name);
        if let Some(family) = family_of(&row) {
            self.families.entry(family).or_default().insert(row.key.name.clone());
        }
        self.partial += usize::from(row.fill == Fill::Partial);
        self.rows.insert(name, Placed { row, scope, listing });
        before
    }

    pub fn remove(&mut self, name: &Name) -> Option<Arc<Row>> {
        let Placed { row, .. } = self.rows.remove(name)?;
        self.partial -= usize::from(row.fill == Fill::Partial);
        if let Some(family) = family_of(&row)
            && let Some(members) = self.families.get_mut(&family)
            && members.remove(&name.1)
            && members.is_empty()
        {
            self.families.remove(&family);
        }
        Some(row)
    }

    /// The scope's rows that its latest list did not bring.
    pub fn unseen(&self, scope: usize) -> Vec<Arc<Row>> {
        let missed = |placed: &&Placed| placed.scope == scope && placed.listing != self.scopes[scope].listing;
        self.rows.values().filter(missed).map(|placed| placed.row.clone()).collect()
    }

    pub fn select(&self, which: &Rows) -> Vec<Arc<Row>> {
        match which {
            Rows::All => self.rows.values().map(|placed| placed.row.clone()).collect(),
            Rows::OwnedBy { namespace, owner } => {
                let members = self.families.get(&(namespace.clone(), owner.clone())).into_iter().flatten();
                members.filter_map(|name| self.get(&(namespace.clone(), name.clone()))).cloned().collect()
            }
        }
    }

    pub fn is_filled(&self) -> bool {
        self.partial == 0
    }

    /// Whether the rows are all there.
    pub fn loaded(&self) -> Read<()> {
        match self.status() {
            ListStatus::Live | ListStatus::Stale { .. } | ListStatus::NotInstalled => Ok(()),
            ListStatus::Discovering | ListStatus::Loading { .. } => Err(Unread::Loading),
            ListStatus::Unreadable(unread) => Err(unread),
        }
    }

    /// That of the scope that is worst off.
    pub fn status(&self) -> ListStatus {
        let broken = self
            .scopes
            .iter()
            .filter_map(|scope| Some((scope, scope.fault.as_ref()?)))
            .min_by_key(|(scope, _)| scope.stage);
        match (broken, self.scopes.iter().map(|scope| scope.stage).min().unwrap_or_default()) {
            (Some((_, Fault::NotInstalled(_))), _) => ListStatus::NotInstalled,
            (Some((scope, fault)), _) if scope.stage < Stage::Listed => ListStatus::Unreadable(fault.clone().into()),
            (_, Stage::Discovering) => ListStatus::Discovering,
            (Some((scope, fault)), Stage::Listed) => {
                ListStatus::Stale { since: scope.last_heard, cause: fault.to_string() }
            }
            (None, Stage::Listed) => ListStatus::Live,
            (_, stage) => ListStatus::Loading { so_far: self.rows.len(), counted: stage == Stage::Counted },
        }
    }
}
