//! Which columns a list shows, and how wide.

use super::field::Field;
use crate::model::{Cell, Column, Row, Shown, Str};

/// The why is what the list is for, so optional columns leave it this much.
const ROOM_FOR_WHY: u16 = 56;
/// Short of this, the other columns give up what they can without losing a word.
const ENOUGH_FOR_WHY: u16 = 30;
const LEAST_FOR_WHY: u16 = 20;
const LEAST_FOR_NAME: u16 = 20;
/// The width at which a column of states shows only their symbols.
pub const SYMBOL_ONLY: u16 = 2;

#[derive(Default)]
pub struct Table {
    name: Spread,
    namespace: Spread,
    context: Spread,
    kind: Spread,
    /// What each of the kind's own columns has held.
    own: Vec<Seen>,
    /// Columns that the user asked for, and those dismissed.
    wanted: Vec<(Field, bool)>,
    /// What the last frame showed.
    shown: Vec<Field>,
}

/// What the values seen in a column need.
#[derive(Default)]
struct Spread {
    first: Option<Str>,
    varies: bool,
    widest: u16,
}

#[derive(Clone, Copy, Default)]
struct Seen {
    held: Held,
    /// No more than the column's own width.
    widest: u16,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Held {
    #[default]
    Nothing,
    States,
    Words,
}

/// What the rows of a list may differ in.
#[derive(Clone, Copy)]
pub struct Mixed {
    pub kinds: bool,
    pub contexts: bool,
}

pub struct Columns {
    pub slots: Vec<Slot>,
    pub gap: u16,
}

pub struct Slot {
    pub field: Field,
    pub width: u16,
    shown: Shown,
    held: Held,
}

impl Spread {
    fn fit(&mut self, value: &Str) {
        self.varies |= self.first.get_or_insert_with(|| value.clone()) != value;
        self.widest = self.widest.max(value.len().min(253) as u16);
    }
}

impl Table {
    pub fn fit(&mut self, row: &Row, columns: &[Column]) {
        self.name.fit(&row.key.name);
        self.namespace.fit(&row.key.namespace);
        self.context.fit(&row.key.context);
        self.kind.fit(&row.key.ty.kind);
        self.own.resize(columns.len(), Seen::default());
        for (seen, column) in self.own.iter_mut().zip(columns) {
            // This runs for every change, so only the columns that a narrow screen must hold are measured.
            if seen.held != Held::Nothing && seen.widest == column.width {
                continue;
            }
            let (held, width) = match row.cell(column.id) {
                Cell::Marked(words, _) => (Held::States, words.len() + usize::from(SYMBOL_ONLY)),
                cell => (Held::Words, cell.value().len()),
            };
            if width > 0 {
                let width =
                    if column.shown == Shown::Always { width.min(column.width.into()) as u16 } else { column.width };
                *seen = Seen { held, widest: seen.widest.max(width) };
            }
        }
    }

    pub fn flip(&mut self, field: Field) {
        self.wanted.retain(|(each, _)| *each != field);
        self.wanted.push((field, !self.shown.contains(&field)));
    }

    fn wish(&self, field: Field) -> Option<bool> {
        self.wanted.iter().find(|(each, _)| *each == field).map(|&(_, wanted)| wanted)
    }

    fn slot(&self, field: Field, Seen { held, widest }: Seen, mixed: Mixed, room: u16) -> Slot {
        let when = |needed| if needed { Shown::Always } else { Shown::OnRequest };
        let (shown, width) = match field {
            Field::Context => (when(mixed.contexts), self.context.widest.min(room / 7)),
            Field::Kind => (when(mixed.kinds), self.kind.widest.min(room / 8)),
            Field::Namespace => (when(self.namespace.varies), self.namespace.widest.min(room / 8)),
            Field::Name => (Shown::Always, self.name.widest.min(room / 3)),
            Field::State => (Shown::OnRequest, 13),
            Field::Own(column) if column.shown == Shown::IfWide && held == Held::Nothing => {
                (Shown::OnRequest, column.width)
            }
            Field::Own(column) => (column.shown, widest.min(room / 4)),
            Field::Age | Field::Why => (Shown::Always, 4),
            Field::Cause => (Shown::OnRequest, room / 4),
        };
        Slot { field, width: width.max(field.title().len() as u16), shown: self.wish(field).map_or(shown, when), held }
    }

    /// Shares out the width: the why gets what is left, and at least enough to be of use.
    pub fn lay_out(&mut self, own: &'static [Column], mixed: Mixed, room: u16) -> Columns {
        let common = |field| self.slot(field, Seen::default(), mixed, room);
        let own = own.iter().zip(&self.own).map(|(column, &seen)| self.slot(Field::Own(column), seen, mixed, room));
        let leading = [Field::Context, Field::Kind, Field::Namespace, Field::Name, Field::State].map(common);
        let slots = leading.into_iter().chain(own).chain([Field::Age, Field::Cause].map(common)).collect();
        let mut columns = Columns { slots, gap: 2 };
        let leaving = |for_why| room.saturating_sub(if self.wish(Field::Why) == Some(false) { 0 } else { for_why });
        let is_unasked = |slot: &Slot| self.wish(slot.field).is_none();
        columns.widen(leaving(ROOM_FOR_WHY));
        columns.squeeze(leaving(ENOUGH_FOR_WHY), |slot, _| match slot.field {
            _ if slot.held == Held::States => slot.width = SYMBOL_ONLY,
            // Among kinds it tells little, and the pane below the list has it.
            Field::Namespace if mixed.kinds && is_unasked(slot) => slot.shown = Shown::OnRequest,
            _ => {}
        });
        if columns.used() > leaving(ENOUGH_FOR_WHY) {
            columns.gap = 1;
        }
        columns.squeeze(leaving(LEAST_FOR_WHY), |slot, lack| {
            if slot.field == Field::Name {
                slot.width = slot.width.saturating_sub(lack).max(LEAST_FOR_NAME.min(slot.width));
            }
        });
        columns.squeeze(leaving(LEAST_FOR_WHY), |slot, _| {
            if matches!(slot.field, Field::Own(_)) && is_unasked(slot) {
                slot.shown = Shown::OnRequest;
            }
        });
        let why = Slot { width: room.saturating_sub(columns.used()), ..common(Field::Why) };
        columns.slots.push(why);
        columns.slots.retain(|slot| slot.shown == Shown::Always);
        self.shown = columns.slots.iter().map(|slot| slot.field).collect();
        columns
    }
}

impl Columns {
    fn used(&self) -> u16 {
        self.slots.iter().filter(|slot| slot.shown == Shown::Always).map(|slot| slot.width + self.gap).sum()
    }

    /// Adds the optional columns that fit.
    fn widen(&mut self, room: u16) {
        let mut spare = room.saturating_sub(self.used());
        for slot in self.slots.iter_mut().filter(|slot| slot.shown == Shown::IfWide) {
            if let Some(left) = spare.checked_sub(slot.width + self.gap) {
                (slot.shown, spare) = (Shown::Always, left);
            }
        }
    }

    /// From the right and until they fit, lets `narrow` at each column, with the number of cells that are lacking.
    fn squeeze(&mut self, room: u16, narrow: impl Fn(&mut Slot, u16)) {
        for place in (0..self.slots.len()).rev() {
            if let lack @ 1.. = self.used().saturating_sub(room) {
                narrow(&mut self.slots[place], lack);
            }
        }
    }
}
