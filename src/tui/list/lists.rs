//! Every kind's list and the list of all problems, kept current from the fleet's feed.

use std::{collections::VecDeque, sync::Arc};

use chrono::TimeDelta;
use itertools::Itertools;
use ratatui::layout::Rect;

use super::{
    Field, List, SIFT_SLICE, Standing,
    field::{is_problem, verdict},
    tally::Tally,
};
use crate::{
    fleet::RowChange,
    model::{Ref, Row, State, Text, Time, Tone},
    settings::{self, Settings},
    systems::{self, Kind},
    text,
    tui::{
        canvas::{Canvas, Click},
        keymap::Command,
    },
};

/// Changes taken in at a time: few enough for a key that arrives meanwhile to be answered within a frame.
const BITE: usize = 500;
/// Rows that change by the clock alone are looked for at most this often.
const REVIEW_GAP: TimeDelta = TimeDelta::seconds(5);

pub struct Lists {
    /// In the order of [`systems::kinds`], and then the problems.
    lists: Vec<List>,
    standings: Vec<Standing>,
    /// `None` until the user chooses: the first kind that is installed.
    chosen: Option<usize>,
    /// Batches from the feed, in each of which no row comes twice.
    backlog: VecDeque<std::vec::IntoIter<RowChange>>,
    /// The standings that hold once the backlog is taken in.
    awaited: Option<Vec<Standing>>,
    /// When a row may next turn overdue.
    review_at: Option<Time>,
    /// Marked rows that have just failed or finished.
    pub news: Vec<Arc<Row>>,
}

/// How soon a change should be drawn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Urgency {
    Unseen,
    /// Only counts have moved.
    Counts,
    Rows,
    /// A key is waiting for it.
    Answer,
}

impl Lists {
    pub fn new(settings: &Settings, now: Time) -> Result<Self, settings::Error> {
        let mut lists = systems::kinds().map(Some).chain([None]).map(|kind| List::new(kind, now)).collect_vec();
        for columns in &settings.columns {
            let list = Kind::named(&columns.kind.text).and_then(|kind| lists.iter_mut().find(|list| list.is_of(kind)));
            let list = list.ok_or_else(|| columns.kind.unknown("kind", systems::kinds().map(|kind| kind.name)))?;
            for id in &columns.ids {
                let field = list
                    .field(&id.text)
                    .map_err(|_| id.unknown("column", Field::all(list.columns()).map(Field::id)))?;
                list.flip_column(field);
            }
        }
        let standings = vec![Standing::default(); lists.len()];
        Ok(Self {
            lists,
            standings,
            chosen: None,
            backlog: VecDeque::new(),
            awaited: None,
            review_at: None,
            news: Vec::new(),
        })
    }

    fn problems(&self) -> usize {
        self.lists.len() - 1
    }

    fn place(&self) -> usize {
        self.chosen.or_else(|| self.standings.iter().position(|standing| !standing.is_absent())).unwrap_or(0)
    }

    pub fn current(&self) -> &List {
        &self.lists[self.place()]
    }

    pub fn current_mut(&mut self) -> &mut List {
        let place = self.place();
        &mut self.lists[place]
    }

    pub fn draw(&mut self, canvas: &mut Canvas, area: Rect) {
        let (place, is_final) = (self.place(), self.is_final());
        self.lists[place].draw(canvas, area, &self.standings[place], is_final);
    }

    /// Of every kind together.
    pub fn standing(&self) -> &Standing {
        &self.standings[self.problems()]
    }

    pub fn row(&self, key: &Ref) -> Option<&Arc<Row>> {
        self.lists.iter().find_map(|list| list.rows.get(key))
    }

    pub fn tally(&self) -> Tally {
        self.lists[..self.problems()].iter().map(|list| list.rows.tally()).sum()
    }

    /// Whether every row is there and judged.
    pub fn is_final(&self) -> bool {
        !self.standing().is_loading() && self.tally().unfilled == 0
    }

    /// With `None`, the problems.
    pub fn show(&mut self, kind: Option<&Kind>) {
        self.chosen = kind.map_or(Some(self.problems()), |kind| self.lists.iter().position(|list| list.is_of(kind)));
    }

    /// The lists that have a tab: the kinds that are installed, and the problems.
    fn tabbed(&self) -> Vec<usize> {
        (0..self.lists.len())
            .filter(|&place| self.standings[place].is_present() || place == self.place() || place == self.problems())
            .collect()
    }

    pub fn show_tab(&mut self, tab: usize) {
        self.chosen = self.tabbed().get(tab).copied().or(self.chosen);
    }

    pub fn step(&mut self, by: isize) {
        let (tabs, active) = self.tabs();
        self.show_tab((active + tabs.len()).wrapping_add_signed(by) % tabs.len());
    }

    /// The tabs, and which is active. A total shows only once it is one.
    pub fn tabs(&self) -> (Vec<(Text, Click)>, usize) {
        let tabbed = self.tabbed();
        let tabs = tabbed.iter().enumerate().map(|(tab, &place)| {
            let (list, standing) = (&self.lists[place], &self.standings[place]);
            let count = text::count(list.rows.all().len());
            let count = match (standing.has_gaps(), list.rows.all().is_empty()) {
                _ if standing.is_absent() => String::new(),
                _ if !standing.is_counted() || (list.kind.is_none() && !self.is_final()) => " …".into(),
                (true, true) => " ?".into(),
                (true, false) => format!(" {count}+?"),
                (false, _) => format!(" {count}"),
            };
            let (key, click) =
                if list.kind.is_some() { (tab + 1, Click::Tab(tab)) } else { (0, Click::Command(Command::Problems)) };
            (Tone::Accent.on(format!("{key}:")) + list.title() + Tone::Dim.on(count), click)
        });
        (tabs.collect(), tabbed.iter().position(|&place| place == self.place()).unwrap_or(0))
    }

    /// Queues what the feed gave. The standings are one for each kind, and were read before the last of it.
    pub fn receive(&mut self, batches: Vec<Vec<RowChange>>, mut standings: Vec<Standing>) {
        self.backlog.extend(batches.into_iter().map(Vec::into_iter));
        standings.push(Standing(standings.iter().flat_map(|standing| standing.0.clone()).collect()));
        self.awaited = Some(standings);
    }

    pub fn is_behind(&self) -> bool {
        self.awaited.is_some() || self.lists.iter().any(|list| list.sifting.is_some())
    }

    /// Goes on with a new filter, or else takes in a part of the backlog. `in_front` says whether the list is on screen.
    pub fn catch_up(&mut self, now: Time, in_front: bool) -> Urgency {
        if let Some(list) = self.lists.iter_mut().find(|list| list.sifting.is_some()) {
            list.sift_for(SIFT_SLICE, now);
            return if list.sifting.is_some() { Urgency::Unseen } else { Urgency::Answer };
        }
        let counts = |lists: &Self| (lists.tally(), lists.lists.iter().map(|list| list.rows.all().len()).collect_vec());
        let (counts_before, was_final) = (counts(self), self.is_final());
        let changes = self.backlog.front_mut().into_iter().flatten().take(BITE).collect_vec();
        self.backlog.pop_front_if(|batch| batch.len() == 0);
        self.apply(&changes, now);
        let standing_before = self.standing().clone();
        if let Some(standings) = self.awaited.take_if(|_| self.backlog.is_empty()) {
            self.standings = standings;
        }
        let stands_otherwise = !self.standing().is_like(&standing_before);
        for (list, standing) in self.lists.iter_mut().zip(&self.standings) {
            if list.anchor.is_none() && !standing.is_loading() && list.rows.tally().unfilled == 0 {
                list.pin();
            }
        }
        match () {
            () if stands_otherwise
                || was_final != self.is_final()
                || (in_front && self.current().looks_different()) =>
            {
                Urgency::Rows
            }
            () if counts(self) != counts_before || *self.standing() != standing_before => Urgency::Counts,
            () => Urgency::Unseen,
        }
    }

    fn apply(&mut self, changes: &[RowChange], now: Time) {
        let changes = changes.iter().map(|change| (change.key(), change.row())).collect_vec();
        for row in changes.iter().filter_map(|&(_, row)| row) {
            self.review_at = self.review_at.into_iter().chain(self.overdue_at(row)).min();
            self.news.extend(self.is_news(row, now).then(|| row.clone()));
        }
        for list in &mut self.lists {
            let own = match list.kind {
                Some(kind) => changes.iter().copied().filter(|(key, _)| key.ty == kind.ty).collect_vec(),
                None => list.problems_among(changes.iter().copied(), now),
            };
            if !own.is_empty() {
                list.apply(&own, now);
            }
        }
    }

    fn is_news(&self, row: &Row, now: Time) -> bool {
        let before = || self.row(&row.key).and_then(|old| verdict(old, now));
        self.lists.iter().any(|list| list.marks.contains(&row.key))
            && before()
                .zip(verdict(row, now))
                .is_some_and(|(before, state)| before != state && state != State::Progressing)
    }

    fn overdue_at(&self, row: &Row) -> Option<Time> {
        row.summary.overdue.map(|overdue| overdue.at).filter(|&at| at > self.current().rows.clock())
    }

    /// When [`Self::review`] is next due: a row turns overdue, or a filter on ages lets others through.
    pub fn review_at(&self) -> Option<Time> {
        let earliest = self.current().rows.clock() + REVIEW_GAP;
        let is_timed = self.current().rows.sieve().filter.is_timed();
        if is_timed { Some(earliest) } else { self.review_at.map(|at| at.max(earliest)) }
    }

    /// Judges every row at the present time.
    pub fn review(&mut self, now: Time) {
        for list in &mut self.lists {
            list.finish_sifting(now);
            list.rows.resort(list.rows.sort(), now);
            list.follow(list.cursor);
        }
        let Some((problems, kinds)) = self.lists.split_last_mut() else { return };
        let rows = || kinds.iter().flat_map(|list| list.rows.all());
        let turned = rows().filter(|row| is_problem(row, now) && problems.rows.get(&row.key).is_none());
        problems.apply(&turned.map(|row| (&row.key, Some(row))).collect_vec(), now);
        self.review_at = rows().filter_map(|row| Some(row.summary.overdue?.at)).filter(|&at| at > now).min();
    }

    /// After a change of contexts, no mark may stay on a row that is no longer seen.
    pub fn drop_marks(&mut self) {
        self.lists.iter_mut().for_each(|list| list.marks.clear());
    }
}

type Change<'a> = (&'a Ref, Option<&'a Arc<Row>>);

impl List {
    fn is_of(&self, kind: &Kind) -> bool {
        self.kind.is_some_and(|own| own.ty == kind.ty)
    }

    /// The changes as the list of problems sees them: a row that is well again is gone.
    fn problems_among<'a>(&self, changes: impl Iterator<Item = Change<'a>>, now: Time) -> Vec<Change<'a>> {
        let changes = changes.map(|(key, row)| (key, row.filter(|row| is_problem(row, now))));
        changes.filter(|(key, row)| row.is_some() || self.rows.get(key).is_some()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        fleet::ListStatus,
        model::{Fill, Overdue, Summary},
        tui::list::samples::NOW,
    };

    fn app(number: usize, fill: Fill, summary: Summary) -> RowChange {
        let ty = systems::kinds().next().unwrap().ty.clone();
        let key = Ref { ty, name: format!("app-{number:05}").into(), ..Ref::default() };
        RowChange::Set(Arc::new(Row { key, created: None, labels: Default::default(), owner: None, fill, summary }))
    }

    fn send(lists: &mut Lists, changes: Vec<RowChange>, status: ListStatus) {
        let statuses = [status].into_iter().chain(std::iter::repeat(ListStatus::NotInstalled));
        let standings = statuses.take(systems::kinds().count()).map(|status| Standing(vec![("test".into(), status)]));
        lists.receive(vec![changes], standings.collect());
    }

    fn tabs(lists: &Lists) -> String {
        lists.tabs().0.iter().map(|(label, _)| label).join(", ")
    }

    #[test]
    fn a_total_shows_once_its_rows_are_in_and_problems_once_they_are_judged() {
        let (mut lists, count) = (Lists::new(&Settings::default(), NOW).unwrap(), 3 * BITE / 2);
        let brief = (0..count).map(|number| app(number, Fill::Brief, Summary::default())).collect();
        send(&mut lists, brief, ListStatus::Loading { so_far: count, counted: true });
        lists.catch_up(NOW, true);
        assert_eq!(tabs(&lists), "1:Apps …, 0:Problems …");
        lists.catch_up(NOW, true);
        assert_eq!((tabs(&lists).as_str(), lists.tally().states().count()), ("1:Apps 750, 0:Problems …", 0));

        let state = |number| if number < 12 { State::Failed } else { State::Ok };
        let whole =
            (0..count).map(|number| app(number, Fill::Whole, Summary { state: state(number), ..Summary::default() }));
        send(&mut lists, whole.collect(), ListStatus::Live);
        while lists.is_behind() {
            lists.catch_up(NOW, true);
        }
        assert_eq!(tabs(&lists), "1:Apps 750, 0:Problems 12");
    }

    #[test]
    fn a_row_turns_into_a_problem_by_the_clock_alone() {
        let (mut lists, at) = (Lists::new(&Settings::default(), NOW).unwrap(), NOW + TimeDelta::hours(1));
        let overdue = Some(Overdue { at, silent_since: NOW, what: "not reconciled" });
        send(
            &mut lists,
            vec![app(1, Fill::Whole, Summary { state: State::Ok, overdue, ..Summary::default() })],
            ListStatus::Live,
        );
        lists.catch_up(NOW, true);
        assert_eq!((tabs(&lists).as_str(), lists.review_at()), ("1:Apps 1, 0:Problems 0", Some(at)));
        lists.review(at);
        assert_eq!((tabs(&lists).as_str(), lists.review_at()), ("1:Apps 1, 0:Problems 1", None));
        assert_eq!(lists.tally().worst(), State::Unknown);
    }
}
