//! How far rows can be trusted, in words. Each way of not knowing has its own.

use std::mem::discriminant;

use itertools::Itertools;

use crate::{
    fleet::ListStatus,
    model::{State, Str, Text, Tone},
    text,
    tui::canvas::Canvas,
};

/// The statuses of some lists, each with its context.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Standing(pub Vec<(Str, ListStatus)>);

impl Standing {
    fn any(&self, test: impl Fn(&ListStatus) -> bool) -> bool {
        self.0.iter().any(|(_, status)| test(status))
    }

    /// Equal, but for how far loading has got.
    pub fn is_like(&self, other: &Self) -> bool {
        let is_same = |(one, other): (&(Str, ListStatus), &(Str, ListStatus))| match (&one.1, &other.1) {
            (ListStatus::Loading { counted, .. }, ListStatus::Loading { counted: theirs, .. }) => counted == theirs,
            _ => one == other,
        };
        self.0.len() == other.0.len() && self.0.iter().zip(&other.0).all(is_same)
    }

    pub fn in_context(&self, context: &str) -> Self {
        Self(self.0.iter().filter(|(each, _)| each == context).cloned().collect())
    }

    pub fn is_absent(&self) -> bool {
        !self.0.is_empty() && !self.any(|status| *status != ListStatus::NotInstalled)
    }

    /// Whether the kind is known to be served, or could not be found out about.
    pub fn is_present(&self) -> bool {
        self.any(|status| !matches!(status, ListStatus::NotInstalled | ListStatus::Discovering))
    }

    pub fn is_loading(&self) -> bool {
        self.0.is_empty() || self.any(|status| matches!(status, ListStatus::Discovering | ListStatus::Loading { .. }))
    }

    /// Whether every row is there, if only in brief.
    pub fn is_counted(&self) -> bool {
        !self.0.is_empty()
            && !self
                .any(|status| matches!(status, ListStatus::Discovering | ListStatus::Loading { counted: false, .. }))
    }

    pub fn is_stale(&self) -> bool {
        self.any(|status| matches!(status, ListStatus::Stale { .. }))
    }

    pub fn has_gaps(&self) -> bool {
        self.any(|status| matches!(status, ListStatus::Unreadable(_)))
    }

    /// For the header: the least trustworthy status, and with `cause` its cause.
    pub fn headline(&self, canvas: &mut Canvas, cause: bool) -> Text {
        let statuses = || self.0.iter().map(|(_, status)| status);
        let because = |why: &dyn std::fmt::Display| if cause { format!(": {why}") } else { String::new() };
        let loaded = statuses().filter_map(|status| match status {
            ListStatus::Loading { so_far, .. } => Some(*so_far),
            _ => None,
        });
        if let Some(ListStatus::Stale { since, cause }) =
            statuses().find(|status| matches!(status, ListStatus::Stale { .. }))
        {
            State::Attention.mark(format!("stale for {}{}", canvas.age(*since), because(cause)))
        } else if let Some(so_far) = loaded.max() {
            State::Progressing.mark(format!("loading {}…", text::count(so_far)))
        } else if self.is_loading() {
            State::Progressing.mark("connecting…")
        } else if self.any(|status| *status == ListStatus::Live) {
            Tone::Good.on("● live")
        } else if let Some(ListStatus::Unreadable(why)) =
            statuses().find(|status| matches!(status, ListStatus::Unreadable(_)))
        {
            State::Unknown.mark(format!("unreadable{}", because(why)))
        } else {
            Tone::Dim.on("nothing to watch")
        }
    }

    /// Above a list: why it may be wrong or short.
    pub fn warnings(&self, canvas: &mut Canvas) -> Vec<Text> {
        let warning = |(context, status): &(Str, ListStatus)| match status {
            ListStatus::Stale { since, cause } => Some(
                State::Attention
                    .mark(format!("Rows of {context} are as of {} ago; retrying: {cause}", canvas.age(*since))),
            ),
            ListStatus::Unreadable(why) => {
                Some(State::Unknown.mark(format!("Rows of {context} could not be read: {why}")))
            }
            _ => None,
        };
        // Every kind of a context goes stale for the same reason.
        let once = |(context, status): &&(Str, ListStatus)| match status {
            ListStatus::Unreadable(why) => (context.clone(), discriminant(status), why.to_string()),
            _ => (context.clone(), discriminant(status), String::new()),
        };
        self.0.iter().unique_by(once).filter_map(warning).collect()
    }
}
