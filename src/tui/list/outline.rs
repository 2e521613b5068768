//! A list's lines: each group's heading, and its rows if it is open.

use std::{cmp::Reverse, collections::HashSet, sync::Arc};

use super::{field::Field, rows::Rows, tally::Tally};
use crate::model::{Ref, Row, Str};

/// Groups start open in a list of up to this many rows, and folded in a longer one.
const OPEN_UP_TO: usize = 30;

#[derive(Clone, Debug)]
pub enum Line {
    Heading { name: Str, size: usize, tally: Tally, open: bool },
    Row(Arc<Row>),
}

/// What the cursor is on, which outlives any one version of a line.
#[derive(Clone, Debug, PartialEq)]
pub enum Spot {
    Heading(Str),
    Row(Ref),
}

#[derive(Default)]
pub struct Outline {
    sections: Vec<Section>,
    length: usize,
    /// Whether groups start open. It is settled once, so that they do not fold under the cursor as the list grows.
    start_open: Option<bool>,
    /// The groups that the user has opened or folded.
    flipped: HashSet<Str>,
}

struct Section {
    name: Str,
    start: usize,
    headed: bool,
    open: bool,
}

impl Line {
    pub fn spot(&self) -> Spot {
        match self {
            Self::Heading { name, .. } => Spot::Heading(name.clone()),
            Self::Row(row) => Spot::Row(row.key.clone()),
        }
    }
}

impl PartialEq for Line {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Row(a), Self::Row(b)) => Arc::ptr_eq(a, b),
            (Self::Heading { name, tally, .. }, Self::Heading { name: other, tally: theirs, .. }) => {
                name == other && tally == theirs
            }
            _ => false,
        }
    }
}

impl Outline {
    pub fn len(&self) -> usize {
        self.length
    }

    pub fn flip(&mut self, group: &Str) {
        if !self.flipped.remove(group) {
            self.flipped.insert(group.clone());
        }
    }

    pub fn settle(&mut self, rows: &Rows) {
        self.start_open = Some(self.starts_open(rows));
    }

    fn starts_open(&self, rows: &Rows) -> bool {
        self.start_open
            .unwrap_or_else(|| rows.groups().values().map(|group| group.rows.len()).sum::<usize>() <= OPEN_UP_TO)
    }

    /// Causes go worst first and then largest first, and a cause with one row needs no heading.
    pub fn rebuild(&mut self, rows: &Rows) {
        let (group_by, start_open) = (rows.sieve().group_by, self.starts_open(rows));
        let by_cause = group_by == Some(Field::Cause);
        let mut groups: Vec<_> = rows.groups().iter().collect();
        if by_cause {
            groups.sort_by_cached_key(|(_, group)| (group.tally.worst(), Reverse(group.rows.len())));
        }
        self.sections.clear();
        self.length = 0;
        for (name, group) in groups {
            let headed = group_by.is_some() && !(by_cause && group.rows.len() == 1);
            let open = !headed || start_open != self.flipped.contains(name);
            self.sections.push(Section { name: name.clone(), start: self.length, headed, open });
            self.length += usize::from(headed) + if open { group.rows.len() } else { 0 };
        }
    }

    fn section_at(&self, index: usize) -> Option<&Section> {
        self.sections[..self.sections.partition_point(|section| section.start <= index)].last()
    }

    pub fn is_headed(&self, index: usize) -> bool {
        self.section_at(index).is_some_and(|section| section.headed)
    }

    pub fn line(&self, index: usize, rows: &Rows) -> Option<Line> {
        let section = self.section_at(index)?;
        let group = rows.groups().get(&section.name).filter(|_| index < self.length)?;
        match (index - section.start).checked_sub(usize::from(section.headed)) {
            Some(place) => group.rows.get(place).cloned().map(Line::Row),
            None => Some(Line::Heading {
                name: section.name.clone(),
                size: group.rows.len(),
                tally: group.tally,
                open: section.open,
            }),
        }
    }

    /// A row in a folded group is found at its heading.
    pub fn find(&self, spot: &Spot, rows: &Rows) -> Option<usize> {
        let (name, place) = match spot {
            Spot::Heading(name) => (name.clone(), None),
            Spot::Row(key) => rows.locate(key).map(|(name, place)| (name, Some(place)))?,
        };
        let section = self.sections.iter().find(|section| section.name == name)?;
        Some(section.start + place.filter(|_| section.open).map_or(0, |place| place + usize::from(section.headed)))
    }
}
