//! A list of rows, with its cursor, marks and filter.

mod draw;
mod field;
mod filter;
mod lists;
mod outline;
mod rows;
#[cfg(test)]
mod samples;
mod standing;
mod table;
mod tally;

use std::{
    collections::BTreeSet,
    ops::Range,
    sync::Arc,
    time::{Duration, Instant},
};

pub use draw::cell_text;
pub use field::Field;
use filter::Filter;
pub use lists::{Lists, Urgency};
use outline::{Line, Outline, Spot};
use rows::{Rows, Sieve, Sifting, Sort};
pub use standing::Standing;
use table::Table;

use super::motion::Motion;
use crate::{
    model::{Column, Ref, Row, Str, Time},
    systems::Kind,
    text,
};

/// A new filter is tried on so many rows between looks at the clock, and for so long between looks at the keyboard.
const SIFT_STEP: usize = 256;
const SIFT_SLICE: Duration = Duration::from_millis(3);

pub struct List {
    /// `None` for the problems of every kind.
    pub kind: Option<&'static Kind>,
    rows: Rows,
    outline: Outline,
    table: Table,
    filter_text: String,
    /// Until it ends, the rows shown are those of the last filter.
    sifting: Option<Sifting>,
    marks: BTreeSet<Ref>,
    /// `None` keeps the cursor at the top while the first rows arrive and sort themselves.
    anchor: Option<Spot>,
    /// Whether any key was pressed here. Until then the view stays at the top, where new trouble shows.
    is_attended: bool,
    cursor: usize,
    top: usize,
    height: usize,
    /// The lines on screen, to tell whether a change is worth a frame.
    drawn: Vec<Line>,
}

impl List {
    fn new(kind: Option<&'static Kind>, now: Time) -> Self {
        let sieve = Sieve { group_by: kind.is_none().then_some(Field::Cause), ..Sieve::default() };
        let (outline, table, filter_text, marks, drawn) = Default::default();
        Self {
            kind,
            rows: Rows::new(sieve, now),
            outline,
            table,
            filter_text,
            sifting: None,
            marks,
            anchor: None,
            is_attended: false,
            cursor: 0,
            top: 0,
            height: 0,
            drawn,
        }
    }

    pub fn title(&self) -> &'static str {
        self.kind.map_or("Problems", |kind| kind.title)
    }

    pub fn columns(&self) -> &'static [Column] {
        self.kind.map_or(&[], |kind| kind.columns)
    }

    /// Its rows and headings.
    pub fn line_count(&self) -> usize {
        self.outline.len()
    }

    pub fn mark_count(&self) -> usize {
        self.marks.len()
    }

    pub fn filter_text(&self) -> &str {
        &self.filter_text
    }

    pub fn field(&self, id: &str) -> Result<Field, String> {
        Field::named(id, self.columns()).ok_or_else(|| {
            let nearest = text::nearest(id, Field::all(self.columns()).map(Field::id)).unwrap_or_default();
            format!("{} have no field `{id}`; did you mean `{nearest}`?", self.title())
        })
    }

    fn apply(&mut self, changes: &[(&Ref, Option<&Arc<Row>>)], now: Time) {
        let columns = self.columns();
        for (key, row) in changes {
            match row {
                Some(row) => self.table.fit(row, columns),
                None => _ = self.marks.remove(key),
            }
        }
        self.rows.apply(changes.iter().copied(), now);
        self.follow(self.cursor);
    }

    /// Puts the cursor back on its object, at the same height on screen; if that has left the list, on this line.
    fn follow(&mut self, otherwise: usize) {
        self.outline.rebuild(&self.rows);
        let found = self.anchor.as_ref().map_or(Some(0), |spot| self.outline.find(spot, &self.rows));
        let found = found.filter(|&index| self.is_attended || index < self.height.max(1));
        let index = found.unwrap_or(otherwise).min(self.outline.len().saturating_sub(1));
        if self.top > 0 || index >= self.height {
            self.top = index.saturating_sub(self.cursor.saturating_sub(self.top));
        }
        self.cursor = index;
        if found.is_none() {
            self.anchor = self.line().map(|line| line.spot());
        }
    }

    pub fn attend(&mut self, pin: bool) {
        self.is_attended = true;
        if pin {
            self.pin();
        }
    }

    /// From now on the cursor follows the object that it is on.
    fn pin(&mut self) {
        self.anchor = self.line().map(|line| line.spot());
        if self.anchor.is_some() {
            self.outline.settle(&self.rows);
        }
    }

    fn line(&self) -> Option<Line> {
        self.outline.line(self.cursor, &self.rows)
    }

    fn window(&self) -> Range<usize> {
        let top = self.top.min(self.outline.len().saturating_sub(self.height)).min(self.cursor);
        let top = top.max((self.cursor + 1).saturating_sub(self.height.max(1)));
        top..self.outline.len().min(top + self.height)
    }

    fn visible(&self) -> impl Iterator<Item = Line> {
        self.window().filter_map(|index| self.outline.line(index, &self.rows))
    }

    pub fn names_on_screen(&self) -> Vec<Str> {
        let name = |line: &Line| if let Line::Row(row) = line { Some(row.key.name.clone()) } else { None };
        self.drawn.iter().filter_map(name).collect()
    }

    fn looks_different(&self) -> bool {
        !self.visible().eq(self.drawn.iter().cloned())
    }

    pub fn go(&mut self, motion: Motion) {
        self.cursor = motion.from(self.cursor, self.height, self.outline.len().saturating_sub(1));
        (self.top, self.is_attended) = (self.window().start, true);
        self.pin();
    }

    /// Selects this line; true if it already was.
    pub fn click(&mut self, line: usize) -> bool {
        let was_selected = self.cursor == line;
        self.go(Motion::To(line));
        was_selected
    }

    pub fn selected(&self) -> Option<Arc<Row>> {
        match self.line()? {
            Line::Row(row) => Some(row),
            Line::Heading { .. } => None,
        }
    }

    /// The row under the cursor, or a heading's rows.
    fn under_cursor(&self) -> Vec<Ref> {
        match self.line() {
            Some(Line::Row(row)) => vec![row.key.clone()],
            Some(Line::Heading { name, .. }) => self
                .rows
                .groups()
                .get(&name)
                .into_iter()
                .flat_map(|group| &group.rows)
                .map(|row| row.key.clone())
                .collect(),
            None => Vec::new(),
        }
    }

    /// What an action is for: the marked rows, or else what is under the cursor.
    pub fn targets(&self) -> Vec<Ref> {
        if self.marks.is_empty() { self.under_cursor() } else { self.marks.iter().cloned().collect() }
    }

    pub fn flip_group(&mut self) {
        if let Some(Line::Heading { name, .. }) = self.line() {
            self.outline.flip(&name);
            self.follow(self.cursor);
        }
    }

    pub fn mark(&mut self) {
        self.flip_marks(self.under_cursor());
        self.go(Motion::Lines(1));
    }

    pub fn mark_all(&mut self) {
        self.flip_marks(self.rows.shown().map(|row| row.key.clone()).collect());
    }

    fn flip_marks(&mut self, keys: Vec<Ref>) {
        if keys.iter().all(|key| self.marks.contains(key)) {
            keys.iter().for_each(|key| _ = self.marks.remove(key));
        } else {
            self.marks.extend(keys);
        }
    }

    /// A filter that does not parse leaves the last one in force.
    pub fn set_filter(&mut self, text: &str, now: Time) -> Result<(), String> {
        let filter = Filter::parse(text, self.columns())?;
        if text.trim() != self.filter_text {
            text.trim().clone_into(&mut self.filter_text);
            self.sifting = Some(self.rows.begin_sifting(filter));
            self.sift_for(SIFT_SLICE, now);
        }
        Ok(())
    }

    fn sift_for(&mut self, longest: Duration, now: Time) {
        let started = Instant::now();
        while let Some(sifting) = self.sifting.take_if(|_| started.elapsed() < longest) {
            self.sifting = self.rows.sift(sifting, SIFT_STEP, now);
            if self.sifting.is_none() {
                self.outline_anew();
            }
        }
    }

    /// Whatever reads or changes the rows must come after the filter that was typed before it.
    pub fn finish_sifting(&mut self, now: Time) {
        self.sift_for(Duration::MAX, now);
    }

    pub fn flip_only_problems(&mut self, now: Time) {
        self.resift(now, |sieve| sieve.only_problems ^= true);
    }

    /// The same field again ends the grouping.
    pub fn group_by(&mut self, field: Field, now: Time) {
        self.anchor = None;
        self.resift(now, |sieve| sieve.group_by = Some(field).filter(|_| sieve.group_by != Some(field)));
        self.pin();
    }

    /// The same field again reverses the order.
    pub fn sort_by(&mut self, by: Field) {
        let reversed = self.rows.sort() == Sort { by, reversed: false };
        self.rows.resort(Sort { by, reversed }, self.rows.clock());
        self.follow(0);
    }

    pub fn flip_column(&mut self, field: Field) {
        self.table.flip(field);
    }

    /// Drops the filter, or else the marks, or else problems-only; false if there was none of them.
    pub fn widen(&mut self, now: Time) -> bool {
        if !self.filter_text.is_empty() {
            self.filter_text.clear();
            self.resift(now, |sieve| sieve.filter = Filter::default());
        } else if !self.marks.is_empty() {
            self.marks.clear();
        } else if self.rows.sieve().only_problems {
            self.flip_only_problems(now);
        } else {
            return false;
        }
        true
    }

    fn resift(&mut self, now: Time, change: impl FnOnce(&mut Sieve)) {
        self.rows.resift(now, change);
        self.outline_anew();
    }

    fn outline_anew(&mut self) {
        self.outline = Outline::default();
        self.follow(0);
        if self.anchor.is_some() {
            self.pin();
        }
    }
}
