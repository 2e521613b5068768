//! A row's columns, for kinds whose rows no other object's verdict needs.

use crate::model::{Cell, Facts, Str, Tone};

#[derive(Debug, Default)]
pub struct Cells(Vec<(&'static str, Str, Tone)>);

impl Cells {
    pub fn text(self, column: &'static str, value: impl std::fmt::Display) -> Self {
        self.toned(column, value, Tone::Plain)
    }

    pub fn toned(mut self, column: &'static str, value: impl std::fmt::Display, tone: Tone) -> Self {
        self.0.push((column, compact_str::format_compact!("{value}"), tone));
        self
    }
}

impl Facts for Cells {
    fn cell(&self, column: &str) -> Cell<'_> {
        let found = self.0.iter().find(|(id, value, _)| *id == column && !value.is_empty());
        found.map_or(Cell::Empty, |(_, value, tone)| Cell::Toned(value.as_str().into(), *tone))
    }
}
