//! When a state that controllers pass through on a good day has gone on for too long.

use chrono::TimeDelta;

use crate::{model::Time, world::World};

/// Where the answer is not yet, each of these has the caller run again when it changes.
impl World<'_> {
    /// For a state that is a fault unless it is new. It gets no grace in files, which cannot be waited on, nor if its
    /// start is not known.
    pub fn is_past_grace(&self, since: impl Into<Option<Time>>, grace: TimeDelta) -> bool {
        since.into().is_none_or(|since| since.checked_add_signed(grace).is_some_and(|end| self.has_passed(end)))
    }

    /// For a state whose only evidence of a fault is its age, so that in files too it must be known to be that old.
    pub fn has_lasted(&self, since: impl Into<Option<Time>>, span: TimeDelta) -> bool {
        since.into().is_some_and(|since| self.is_past_grace(since, span) && self.now() - since >= span)
    }
}
