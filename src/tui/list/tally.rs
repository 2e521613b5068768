//! Counts of rows by state.

use std::sync::Arc;

use strum::IntoEnumIterator;

use super::field::verdict;
use crate::{
    model::{Fill, Row, State, Text, Time},
    text,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    by_state: [usize; 5],
    /// Rows whose verdict is missing or may still change.
    pub unfilled: usize,
}

impl Tally {
    pub fn of(rows: &[Arc<Row>], now: Time) -> Self {
        let mut tally = Self::default();
        rows.iter().for_each(|row| tally.add(row, now));
        tally
    }

    pub fn add(&mut self, row: &Row, now: Time) {
        self.adjust(row, now, |count| *count += 1);
    }

    pub fn remove(&mut self, row: &Row, now: Time) {
        self.adjust(row, now, |count| *count -= 1);
    }

    fn adjust(&mut self, row: &Row, now: Time, change: impl Fn(&mut usize)) {
        if let Some(state) = verdict(row, now) {
            change(&mut self.by_state[state as usize]);
        }
        if row.fill != Fill::Whole {
            change(&mut self.unfilled);
        }
    }

    /// The states that occur, worst first, with their counts.
    pub fn states(self) -> impl Iterator<Item = (State, usize)> {
        State::iter().zip(self.by_state).filter(|&(_, count)| count > 0)
    }

    pub fn worst(self) -> State {
        self.states().next().map_or(State::Ok, |(state, _)| state)
    }

    /// `✗ 12  ◐ 31`, for the states up to this one.
    pub fn text(self, up_to: State) -> Text {
        let counts =
            self.states().filter(|&(state, _)| state <= up_to).map(|(state, count)| state.mark(text::count(count)));
        counts.reduce(|all, next| all + "  " + next).unwrap_or_default()
    }
}

impl std::iter::Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |sum, each| Self {
            by_state: std::array::from_fn(|state| sum.by_state[state] + each.by_state[state]),
            unfilled: sum.unfilled + each.unfilled,
        })
    }
}
