//! One app of a set, as its entry and its row tell of it.

use std::sync::Arc;

use super::hold::Hold;
use crate::{
    api::argo::{
        set::{AppEntry, Turn},
        short_revisions,
    },
    model::{Ref, Row, State, Str, Time},
    systems::argo::app::AppFacts,
};

pub struct Member {
    pub name: Str,
    pub entry: Option<Arc<AppEntry>>,
    /// `None` if the app does not exist.
    pub row: Option<Arc<Row>>,
    /// The number of its step.
    pub step: Option<usize>,
    /// A later step whose expressions match it too.
    pub also_in: Option<usize>,
    /// It is live but known to be generated no more.
    pub is_dropped: bool,
    /// Whether the next step may open as far as this app goes.
    pub is_finished: bool,
    /// Judged only in the step under way.
    pub hold: Option<Hold>,
}

impl Member {
    pub fn new(name: &str, entry: Option<Arc<AppEntry>>, row: Option<Arc<Row>>) -> Self {
        Self {
            name: name.into(),
            entry,
            row,
            step: None,
            also_in: None,
            is_dropped: false,
            is_finished: false,
            hold: None,
        }
    }

    pub fn turn(&self) -> &Turn {
        self.entry.as_ref().map_or(&Turn::Absent, |entry| &entry.status)
    }

    /// When its entry last changed.
    pub fn since(&self) -> Option<Time> {
        self.entry.as_ref()?.last_transition_time
    }

    pub fn key(&self) -> Option<&Ref> {
        self.row.as_ref().map(|row| &row.key)
    }

    pub fn facts(&self) -> Option<&AppFacts> {
        self.row.as_ref()?.facts()
    }

    /// The revisions last compared, shortened.
    pub fn revision(&self) -> String {
        short_revisions(self.facts().iter().flat_map(|app| app.revision.split(',')))
    }

    /// The app's own state.
    pub fn state(&self, now: Time) -> State {
        self.row.as_ref().map_or(State::Failed, |row| row.state(now))
    }

    /// The app's own line of why.
    pub fn why(&self, now: Time) -> String {
        self.row.as_ref().map(|row| row.why(now).into_owned()).unwrap_or_default()
    }
}

pub fn keys<'a>(members: impl IntoIterator<Item = &'a Member>) -> Vec<Ref> {
    members.into_iter().filter_map(Member::key).cloned().collect()
}
