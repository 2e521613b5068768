//! Which columns a list shows, and how wide.

use super::field::Field;
use crate::model::{Column, Row, Shown, Str};

/// The why is what the list is for, so optional columns leave it this much.
const ROOM_FOR_WHY: u16 = 56;
const LEAST_FOR_WHY: u16 = 20;
const LEAST_FOR_NAME: u16 = 18;

#[derive(Default)]
pub struct Table {
    name: Spread,
    namespace: Spread,
    context: Spread,
    kind: Spread,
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

/// What the rows of a list may differ in.
#[derive(Clone, Copy)]
pub struct Mixed {
    pub kinds: bool,
    pub contexts: bool,
}

pub struct Columns {
    pub widths: Vec<(Field, u16)>,
    pub gap: u16,
}

impl Spread {
    fn fit(&mut self, value: &Str) {
        self.varies |= self.first.get_or_insert_with(|| value.clone()) != value;
        self.widest = self.widest.max(value.len().min(253) as u16);
    }
}

impl Table {
    pub fn fit(&mut self, row: &Row) {
        self.name.fit(&row.key.name);
        self.namespace.fit(&row.key.namespace);
        self.context.fit(&row.key.context);
        self.kind.fit(&row.key.ty.kind);
    }

    pub fn flip(&mut self, field: Field) {
        self.wanted.retain(|(each, _)| *each != field);
        self.wanted.push((field, !self.shown.contains(&field)));
    }

    fn wish(&self, field: Field) -> Option<bool> {
        self.wanted.iter().find(|(each, _)| *each == field).map(|&(_, wanted)| wanted)
    }

    fn rule(&self, field: Field, mixed: Mixed) -> Shown {
        let when = |needed| if needed { Shown::Always } else { Shown::OnRequest };
        self.wish(field).map(when).unwrap_or(match field {
            Field::Context => when(mixed.contexts),
            Field::Namespace => when(self.namespace.varies),
            Field::Kind => when(mixed.kinds),
            Field::Own(column) => column.shown,
            Field::Name | Field::Age | Field::Why => Shown::Always,
            Field::State | Field::Cause => Shown::OnRequest,
        })
    }

    fn width_of(&self, field: Field, room: u16) -> u16 {
        let content = match field {
            Field::Name => self.name.widest.min(room / 3),
            Field::Namespace => self.namespace.widest.min(room / 8),
            Field::Context => self.context.widest.min(room / 7),
            Field::Kind => self.kind.widest.min(room / 7),
            Field::Own(column) => column.width.min(room / 4),
            Field::State => 11,
            Field::Cause => room / 4,
            Field::Age | Field::Why => 4,
        };
        content.max(field.title().len() as u16)
    }

    /// Shares out the width: the why gets what is left, and at least enough to be of use.
    pub fn lay_out(&mut self, own: &'static [Column], mixed: Mixed, room: u16) -> Columns {
        let gap = if room < 100 { 1 } else { 2 };
        let leading = [Field::Context, Field::Kind, Field::Namespace, Field::Name, Field::State];
        let fields = leading.into_iter().chain(own.iter().map(Field::Own)).chain([Field::Age, Field::Cause]);
        let mut columns: Vec<_> =
            fields.map(|field| (field, self.width_of(field, room), self.rule(field, mixed))).collect();
        let used = |columns: &[(Field, u16, Shown)]| -> u16 {
            columns.iter().filter(|(.., rule)| *rule == Shown::Always).map(|(_, width, _)| width + gap).sum()
        };
        let for_why = |wanted| if self.wish(Field::Why) == Some(false) { 0 } else { wanted };
        for place in 0..columns.len() {
            if columns[place].2 == Shown::IfWide
                && used(&columns) + columns[place].1 + gap + for_why(ROOM_FOR_WHY) <= room
            {
                columns[place].2 = Shown::Always;
            }
        }
        let lack = |columns: &[_]| (used(columns) + for_why(LEAST_FOR_WHY)).saturating_sub(room);
        let missing = lack(&columns);
        if let Some((_, width, _)) = columns.iter_mut().find(|(field, ..)| *field == Field::Name) {
            *width = width.saturating_sub(missing).max(LEAST_FOR_NAME.min(*width));
        }
        // Still too narrow: the kind's last columns give way, unless the user asked for them.
        for place in (0..columns.len()).rev() {
            if lack(&columns) > 0 && matches!(columns[place].0, Field::Own(_)) && self.wish(columns[place].0).is_none()
            {
                columns[place].2 = Shown::OnRequest;
            }
        }
        let why = (self.wish(Field::Why) != Some(false)).then(|| (Field::Why, room.saturating_sub(used(&columns))));
        let chosen =
            columns.into_iter().filter(|(.., rule)| *rule == Shown::Always).map(|(field, width, _)| (field, width));
        let widths: Vec<_> = chosen.chain(why).collect();
        self.shown = widths.iter().map(|&(field, _)| field).collect();
        Columns { widths, gap }
    }
}
