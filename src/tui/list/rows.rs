//! A list's rows, kept sorted, filtered and grouped as they change, at a cost that follows the change.

use std::{
    borrow::Borrow,
    cmp::Ordering,
    collections::{BTreeMap, HashSet},
    hash::{Hash, Hasher},
    sync::Arc,
};

use itertools::Itertools;

use super::{
    field::{Field, is_problem},
    filter::Filter,
    tally::Tally,
};
use crate::model::{Ref, Row, Str, Time};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sort {
    pub by: Field,
    pub reversed: bool,
}

/// Which rows are shown, and under which headings.
#[derive(Default)]
pub struct Sieve {
    pub filter: Filter,
    pub only_problems: bool,
    pub group_by: Option<Field>,
}

#[derive(Default)]
pub struct Group {
    pub rows: Vec<Arc<Row>>,
    pub tally: Tally,
}

/// A new filter that is being tried on the rows, a few at a time. They must not change meanwhile.
pub struct Sifting {
    sieve: Sieve,
    tried: usize,
    groups: BTreeMap<Str, Group>,
}

pub struct Rows {
    by_key: HashSet<Keyed>,
    /// All of them, so that a new filter needs no sorting.
    sorted: Vec<Arc<Row>>,
    /// Those shown. Ungrouped, they form one group with no name.
    groups: BTreeMap<Str, Group>,
    tally: Tally,
    sort: Sort,
    sieve: Sieve,
    /// The time at which every row is judged. A row is found by its place, so this moves only with a new sorting.
    clock: Time,
}

impl Sort {
    pub const WORST_FIRST: Self = Self { by: Field::State, reversed: false };

    fn at(self, clock: Time) -> impl Fn(&Arc<Row>, &Arc<Row>) -> Ordering + Copy {
        move |a, b| {
            let order = self.by.compare(a, b, clock);
            (if self.reversed { order.reverse() } else { order })
                .then_with(|| a.key.name.cmp(&b.key.name))
                .then_with(|| a.key.cmp(&b.key))
        }
    }
}

impl Sieve {
    fn accepts(&self, row: &Row, now: Time) -> bool {
        (!self.only_problems || is_problem(row, now)) && self.filter.accepts(row, now)
    }

    /// Adds the rows that it accepts to their groups.
    fn sift(&self, rows: &[Arc<Row>], groups: &mut BTreeMap<Str, Group>, now: Time, clock: Time) {
        for row in rows.iter().filter(|row| self.accepts(row, now)) {
            let group = groups.entry(self.group_of(row, clock)).or_default();
            group.tally.add(row, clock);
            group.rows.push(row.clone());
        }
    }

    fn group_of(&self, row: &Row, now: Time) -> Str {
        self.group_by.map(|field| field.value(row, now).into()).unwrap_or_default()
    }
}

impl Rows {
    pub fn new(sieve: Sieve, clock: Time) -> Self {
        let (by_key, sorted, groups, tally) = Default::default();
        Self { by_key, sorted, groups, tally, sort: Sort::WORST_FIRST, sieve, clock }
    }

    pub fn get(&self, key: &Ref) -> Option<&Arc<Row>> {
        self.by_key.get(key).map(|keyed| &keyed.0)
    }

    pub fn all(&self) -> &[Arc<Row>] {
        &self.sorted
    }

    pub fn groups(&self) -> &BTreeMap<Str, Group> {
        &self.groups
    }

    pub fn shown(&self) -> impl Iterator<Item = &Arc<Row>> {
        self.groups.values().flat_map(|group| &group.rows)
    }

    pub fn tally(&self) -> Tally {
        self.tally
    }

    pub fn sort(&self) -> Sort {
        self.sort
    }

    pub fn sieve(&self) -> &Sieve {
        &self.sieve
    }

    pub fn clock(&self) -> Time {
        self.clock
    }

    /// The group of a row that is shown, and its place there.
    pub fn locate(&self, key: &Ref) -> Option<(Str, usize)> {
        let (row, order) = (self.get(key)?, self.sort.at(self.clock));
        let name = self.sieve.group_of(row, self.clock);
        let place = self.groups.get(&name)?.rows.binary_search_by(|each| order(each, row)).ok()?;
        Some((name, place))
    }

    /// Sets each key's row, or with `None` removes it. No key may come twice.
    pub fn apply<'a>(&mut self, changes: impl IntoIterator<Item = (&'a Ref, Option<&'a Arc<Row>>)>, now: Time) {
        let (mut all, mut by_group) = (Splice::default(), BTreeMap::<Str, Splice>::new());
        for (key, fresh) in changes {
            let old = match fresh {
                Some(row) => self.by_key.replace(Keyed(row.clone())),
                None => self.by_key.take(key),
            };
            if let Some(Keyed(old)) = old {
                by_group.entry(self.sieve.group_of(&old, self.clock)).or_default().gone.push(old.clone());
                all.gone.push(old);
            }
            if let Some(row) = fresh.filter(|row| self.sieve.accepts(row, now)) {
                by_group.entry(self.sieve.group_of(row, self.clock)).or_default().fresh.push(row.clone());
            }
            all.fresh.extend(fresh.cloned());
        }
        all.into_rows(&mut self.sorted, &mut self.tally, self.sort, self.clock);
        for (name, splice) in by_group {
            let group = self.groups.entry(name.clone()).or_default();
            splice.into_rows(&mut group.rows, &mut group.tally, self.sort, self.clock);
            if group.rows.is_empty() {
                self.groups.remove(&name);
            }
        }
    }

    /// Judges, sorts and counts every row anew.
    pub fn resort(&mut self, sort: Sort, now: Time) {
        (self.sort, self.clock) = (sort, now);
        self.sorted.sort_by(sort.at(now));
        self.tally = Tally::of(&self.sorted, now);
        self.resift(now, |_| ());
    }

    pub fn resift(&mut self, now: Time, change: impl FnOnce(&mut Sieve)) {
        change(&mut self.sieve);
        self.groups.clear();
        self.sieve.sift(&self.sorted, &mut self.groups, now, self.clock);
    }

    pub fn begin_sifting(&self, filter: Filter) -> Sifting {
        let sieve = Sieve { filter, only_problems: self.sieve.only_problems, group_by: self.sieve.group_by };
        Sifting { sieve, tried: 0, groups: BTreeMap::new() }
    }

    /// Tries so many more rows. After the last, the new filter is in force and nothing is returned.
    pub fn sift(&mut self, mut sifting: Sifting, count: usize, now: Time) -> Option<Sifting> {
        let rest = &self.sorted[sifting.tried..];
        sifting.sieve.sift(&rest[..count.min(rest.len())], &mut sifting.groups, now, self.clock);
        if count < rest.len() {
            return Some(Sifting { tried: sifting.tried + count, ..sifting });
        }
        (self.sieve, self.groups) = (sifting.sieve, sifting.groups);
        None
    }
}

/// Rows to take out of a sorted run, where they are in it, and rows to put in.
#[derive(Default)]
struct Splice {
    gone: Vec<Arc<Row>>,
    fresh: Vec<Arc<Row>>,
}

impl Splice {
    /// Compares only to find each row's place; the others are moved in blocks, and only those between the changes.
    fn into_rows(mut self, rows: &mut Vec<Arc<Row>>, tally: &mut Tally, sort: Sort, clock: Time) {
        let order = sort.at(clock);
        let place_of = |row| rows.binary_search_by(|each| order(each, row));
        self.fresh.sort_by(order);
        let arrivals = self.fresh.iter().map(|row| (place_of(row).unwrap_or_else(|place| place), Some(row)));
        let departures = self.gone.iter().filter_map(|row| Some((place_of(row).ok()?, None)));
        // At one place, the sort being stable, arrivals keep their order and come before the departure.
        let edits = arrivals.chain(departures).sorted_by_key(|(place, _)| *place).collect_vec();
        let (Some(&(first, _)), Some(&(last, _))) = (edits.first(), edits.last()) else { return };
        let mut edited = Vec::with_capacity(last + 1 - first + self.fresh.len());
        let mut old = rows.drain(first..rows.len().min(last + 1)).collect_vec().into_iter();
        let mut reached = first;
        for (place, arrival) in edits {
            edited.extend(old.by_ref().take(place - reached));
            reached = place;
            match arrival {
                Some(row) => {
                    tally.add(row, clock);
                    edited.push(row.clone());
                }
                None => {
                    old.next().into_iter().for_each(|row| tally.remove(&row, clock));
                    reached += 1;
                }
            }
        }
        edited.extend(old);
        rows.splice(first..first, edited);
    }
}

/// A row that is looked up by its own key, which saves a copy of that.
struct Keyed(Arc<Row>);

impl Borrow<Ref> for Keyed {
    fn borrow(&self) -> &Ref {
        &self.0.key
    }
}

impl Hash for Keyed {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.key.hash(state);
    }
}

impl PartialEq for Keyed {
    fn eq(&self, other: &Self) -> bool {
        self.0.key == other.0.key
    }
}

impl Eq for Keyed {}

#[cfg(test)]
mod tests {
    use strum::IntoEnumIterator;

    use super::*;
    use crate::{
        model::State,
        tui::list::samples::{COLUMNS, NOW, row},
    };

    type GroupOutline = (Str, Tally, Vec<*const Row>);

    fn outline(rows: &Rows) -> (Tally, Vec<GroupOutline>) {
        let groups = rows
            .groups
            .iter()
            .map(|(name, group)| (name.clone(), group.tally, group.rows.iter().map(Arc::as_ptr).collect()));
        (rows.tally, groups.collect())
    }

    #[test]
    fn any_run_of_changes_gives_what_sorting_afresh_gives() {
        let mut random = fastrand::Rng::with_seed(4);
        let (states, fields) = (State::iter().collect_vec(), Field::all(COLUMNS).collect_vec());
        for _ in 0..60 {
            let text = ["", "1", "project!=a"][random.usize(..3)];
            let filter = Filter::parse(text, COLUMNS).unwrap();
            let group_by = random.choice(fields.clone()).filter(|_| random.bool());
            let mut rows = Rows::new(Sieve { filter, only_problems: random.bool(), group_by }, NOW);
            let sort = Sort { by: random.choice(fields.clone()).unwrap(), reversed: random.bool() };
            rows.resort(sort, NOW);
            let mut present = HashSet::new();
            for _ in 0..20 {
                let names = (0..random.usize(..30)).map(|_| random.u8(..60).to_string()).unique().collect_vec();
                let changes = names.iter().map(|name| {
                    let state = states[random.usize(..states.len())];
                    (row(name, state, ["a", "b", ""][random.usize(..3)], random.i64(0..5)), random.u8(..4) > 0)
                });
                let changes = changes.collect_vec();
                rows.apply(changes.iter().map(|(row, stays)| (&row.key, stays.then_some(row))), NOW);
                for (row, stays) in changes {
                    _ = if stays { present.insert(row.key.clone()) } else { present.remove(&row.key) };
                }
                assert_eq!(rows.all().len(), present.len());
                assert!(rows.shown().all(|row| rows.locate(&row.key).is_some()));
                let kept = outline(&rows);
                rows.resort(sort, NOW);
                assert_eq!(kept, outline(&rows));
                rows.resift(NOW, |sieve| sieve.filter = Filter::parse("none", COLUMNS).unwrap());
                let mut sifting = Some(rows.begin_sifting(Filter::parse(text, COLUMNS).unwrap()));
                while let Some(rest) = sifting {
                    assert_eq!(rows.shown().count(), 0);
                    sifting = rows.sift(rest, random.usize(1..20), NOW);
                }
                assert_eq!(kept, outline(&rows));
            }
        }
    }
}
