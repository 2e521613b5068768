//! What a list can show, sort, group and filter by.

use std::{borrow::Cow, cmp::Ordering};

use crate::{
    model::{Cell, Column, Fill, Row, State, Time, Tone},
    systems::Kind,
};

#[derive(Clone, Copy, Debug)]
pub enum Field {
    State,
    Context,
    Kind,
    Namespace,
    Name,
    /// One of the kind's own columns.
    Own(&'static Column),
    Age,
    Why,
    Cause,
}

/// A row's state, or `None` while only the server's table has been read and nothing is judged.
pub fn verdict(row: &Row, now: Time) -> Option<State> {
    (row.fill != Fill::Brief).then(|| row.state(now))
}

pub fn is_problem(row: &Row, now: Time) -> bool {
    verdict(row, now).is_some_and(State::is_problem)
}

impl Field {
    /// The fields of a list whose kind has these columns.
    pub fn all(columns: &'static [Column]) -> impl Iterator<Item = Self> + Clone {
        let common =
            [Self::State, Self::Name, Self::Namespace, Self::Context, Self::Kind, Self::Age, Self::Why, Self::Cause];
        columns.iter().map(Self::Own).chain(common)
    }

    pub fn named(id: &str, columns: &'static [Column]) -> Option<Self> {
        Self::all(columns).find(|field| field.id().eq_ignore_ascii_case(id))
    }

    pub fn id(self) -> &'static str {
        match self {
            Self::State => "state",
            Self::Context => "context",
            Self::Kind => "kind",
            Self::Namespace => "namespace",
            Self::Name => "name",
            Self::Own(column) => column.id,
            Self::Age => "age",
            Self::Why => "why",
            Self::Cause => "cause",
        }
    }

    pub fn title(self) -> String {
        match self {
            Self::Own(column) => column.title.into(),
            _ => self.id().to_uppercase(),
        }
    }

    pub fn cell(self, row: &Row, now: Time) -> Cell<'_> {
        match self {
            Self::State => {
                verdict(row, now).map_or(Cell::Empty, |state| Cell::Marked(<&str>::from(state).into(), state))
            }
            Self::Context => Cell::Toned(row.key.context.as_str().into(), Tone::Dim),
            Self::Kind => Cell::Toned(Kind::of(&row.key.ty).map_or("", |kind| kind.name).into(), Tone::Dim),
            Self::Namespace => Cell::Toned(row.key.namespace.as_str().into(), Tone::Dim),
            Self::Name => Cell::Text(row.key.name.as_str().into()),
            Self::Own(column) => row.cell(column.id),
            Self::Age => row.since().map_or(Cell::Empty, Cell::Time),
            Self::Why => Cell::Text(row.why(now)),
            Self::Cause => Cell::Text(row.cause(now).into()),
        }
    }

    pub fn value(self, row: &Row, now: Time) -> Cow<'_, str> {
        match self.cell(row, now) {
            Cell::Text(text) | Cell::Toned(text, _) | Cell::Marked(text, _) => text,
            other => other.value().into_owned().into(),
        }
    }

    /// Worst, newest or alphabetically first.
    pub fn compare(self, a: &Row, b: &Row, now: Time) -> Ordering {
        let rank = |row| verdict(row, now).unwrap_or(State::Ok);
        match self {
            Self::State => rank(a).cmp(&rank(b)),
            _ => sort_key(&self.cell(a, now)).cmp(&sort_key(&self.cell(b, now))),
        }
    }
}

/// Empty cells go last.
fn sort_key<'a>(cell: &'a Cell) -> (bool, std::cmp::Reverse<Option<Time>>, &'a str) {
    let (time, text) = match cell {
        Cell::Empty => (None, ""),
        Cell::Time(time) => (Some(*time), ""),
        Cell::Text(text) | Cell::Toned(text, _) | Cell::Marked(text, _) => (None, text.as_ref()),
    };
    (time.is_none() && text.is_empty(), std::cmp::Reverse(time), text)
}

impl PartialEq for Field {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}
