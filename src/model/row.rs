//! The few hundred bytes that a list keeps about each object.

use std::{any::Any, borrow::Cow, fmt::Debug};

use super::{Labels, Ref, State, Str, Text, Time, Tone};
use crate::text;

#[derive(Debug)]
pub struct Row {
    pub key: Ref,
    pub created: Option<Time>,
    pub labels: Labels,
    /// The name of the object's controlling owner.
    pub owner: Option<Str>,
    pub fill: Fill,
    pub summary: Summary,
}

/// How much of a row is known yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fill {
    /// Only the columns of the server's own table.
    Brief,
    /// The object is read, and the related objects that explain it are on their way.
    Partial,
    Whole,
}

/// A system's verdict on one object.
#[derive(Debug, Default)]
pub struct Summary {
    pub state: State,
    pub why: Str,
    /// The cause without this object's particulars ("repository unreachable"); equal causes are grouped.
    pub cause: Str,
    /// When the present state began, for the AGE column. The object's creation if `None`.
    pub since: Option<Time>,
    pub overdue: Option<Overdue>,
    /// `None` for an object that did not decode.
    pub facts: Option<Box<dyn Facts>>,
}

/// Turns a row `unknown` once its controller has been silent too long, without the object being kept.
#[derive(Clone, Copy, Debug)]
pub struct Overdue {
    pub at: Time,
    pub silent_since: Time,
    /// Completed with the age: "not reconciled" becomes "not reconciled for 2h".
    pub what: &'static str,
}

/// What a system keeps of an object: its columns, and whatever other objects' verdicts need.
pub trait Facts: Any + Debug + Send + Sync {
    /// The value under the [`Column`] with this id.
    fn cell(&self, column: &str) -> Cell<'_>;
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Cell<'a> {
    #[default]
    Empty,
    Text(Cow<'a, str>),
    Toned(Cow<'a, str>, Tone),
    /// Drawn behind the state's symbol.
    Marked(Cow<'a, str>, State),
    /// Drawn as an age.
    Time(Time),
}

impl Cell<'_> {
    /// The bare value, as filters match it and JSON prints it.
    pub fn value(&self) -> Cow<'_, str> {
        match self {
            Self::Empty => "".into(),
            Self::Text(text) | Self::Toned(text, _) | Self::Marked(text, _) => text.as_ref().into(),
            Self::Time(time) => text::timestamp(*time).into(),
        }
    }

    /// As a list draws it, with commit hashes shortened.
    pub fn text(&self, now: Time) -> Text {
        let short = |value: &str| value.split(',').map(text::short_revision).collect::<Vec<_>>().join(",");
        match self {
            Self::Empty => Text::default(),
            Self::Text(value) => short(value).into(),
            Self::Toned(value, tone) => tone.on(short(value)),
            Self::Marked(value, state) => state.mark(value),
            Self::Time(time) => Tone::Dim.on(text::age(now - *time)),
        }
    }
}

/// A column of a kind's list, beside the name, namespace, age and why that every kind has.
#[derive(Clone, Copy, Debug)]
pub struct Column {
    /// Its key in `get -o json` and its field in filters.
    pub id: &'static str,
    pub title: &'static str,
    pub width: u16,
    pub shown: Shown,
    /// The column of the server's table that holds the same value, if any.
    pub server_title: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shown {
    Always,
    /// As width allows, in the order listed.
    IfWide,
    /// Only when the user asks; filters can always use it.
    OnRequest,
}

impl Column {
    pub const fn new(id: &'static str, title: &'static str, width: u16, shown: Shown) -> Self {
        Self { id, title, width, shown, server_title: None }
    }

    pub const fn served_as(self, title: &'static str) -> Self {
        Self { server_title: Some(title), ..self }
    }
}

impl Row {
    fn overdue(&self, now: Time) -> Option<Overdue> {
        self.summary.overdue.filter(|overdue| overdue.at <= now)
    }

    pub fn state(&self, now: Time) -> State {
        self.overdue(now).map_or(self.summary.state, |_| State::Unknown)
    }

    pub fn why(&self, now: Time) -> Cow<'_, str> {
        match self.overdue(now) {
            Some(overdue) => format!("{} for {}", overdue.what, text::age(now - overdue.silent_since)).into(),
            None => self.summary.why.as_str().into(),
        }
    }

    /// What this row shares with others that are wrong for the same reason.
    pub fn cause(&self, now: Time) -> &str {
        match self.overdue(now) {
            Some(overdue) => overdue.what,
            None if self.summary.cause.is_empty() => &self.summary.why,
            None => &self.summary.cause,
        }
    }

    pub fn since(&self) -> Option<Time> {
        self.summary.since.or(self.created)
    }

    pub fn cell(&self, column: &str) -> Cell<'_> {
        self.summary.facts.as_ref().map_or(Cell::Empty, |facts| facts.cell(column))
    }

    /// The system's own facts; `None` while the row is brief, or if the object did not decode.
    pub fn facts<F: Facts>(&self) -> Option<&F> {
        (self.summary.facts.as_deref()? as &dyn Any).downcast_ref()
    }
}
