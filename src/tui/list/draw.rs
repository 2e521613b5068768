//! Draws the visible part of a list.

use std::borrow::Cow;

use itertools::Itertools;
use ratatui::layout::Rect;

use super::{
    Field, List, Standing,
    field::verdict,
    outline::Line,
    rows::Sort,
    table::{Columns, Mixed, SYMBOL_ONLY, Slot},
    tally::Tally,
};
use crate::{
    fleet::ListStatus,
    model::{Cell, Fill, Row, Span, State, Text, Tone, Unread},
    systems::Kind,
    text,
    tui::{
        canvas::{Canvas, Click, Cut},
        keymap::Command,
        theme::Part,
    },
};

/// A mark, a state's symbol and a space.
const GUTTER: u16 = 3;

impl List {
    /// `is_final` says whether every row is judged.
    pub fn draw(&mut self, canvas: &mut Canvas, mut area: Rect, standing: &Standing, is_final: bool) {
        canvas.rule(area.cut_top(1), self.narrowing(), self.extent(standing));
        if self.outline.len() == 0 {
            self.drawn.clear();
            area.cut_top(1);
            let (why, next) = self.why_empty(canvas, standing, is_final);
            let next = (!next.is_empty()).then(|| Text::next_step(&next));
            for text in standing.warnings(canvas).into_iter().chain([why]).chain(next) {
                canvas.paragraph(&mut area, &text);
            }
            return;
        }
        let mut room = Rect { height: area.height / 5, ..area };
        standing.warnings(canvas).iter().for_each(|warning| canvas.paragraph(&mut room, warning));
        area.cut_top(room.y - area.y);
        let mixed =
            Mixed { kinds: self.kind.is_none(), contexts: !standing.0.iter().map(|(context, _)| context).all_equal() };
        let (own, room) = (self.columns(), area.width.saturating_sub(self.gutter() + 1));
        let columns = self.table.lay_out(own, mixed, room);
        self.draw_titles(canvas, area.cut_top(1), &columns);
        self.height = area.height.into();
        self.top = self.window().start;
        self.drawn = self.visible().collect();
        for ((line, place), index) in self.drawn.iter().zip(area.rows()).zip(self.top..) {
            match line {
                Line::Row(row) => self.draw_row(canvas, place, row, self.outline.is_headed(index), &columns),
                Line::Heading { name, size, tally, open } => {
                    self.draw_heading(canvas, place, name, *size, *tally, *open)
                }
            }
            if index == self.cursor {
                let state = if let Line::Row(row) = line { verdict(row, canvas.now) } else { None };
                let width = if self.outline.is_headed(index) { self.gutter() } else { GUTTER };
                canvas.select(place, state.map(|state| (Rect { width: width.min(place.width), ..place }, state)));
            }
            canvas.on_click(place, Click::Line(index));
        }
    }

    /// What is hiding or arranging rows.
    fn narrowing(&self) -> Text {
        let (sieve, sort) = (self.rows.sieve(), self.rows.sort());
        let parts = [
            (!self.filter_text.is_empty()).then(|| Tone::Accent.on(format!("/{}", self.filter_text))),
            sieve.only_problems.then(|| Tone::Warning.on("problems only")),
            sieve.group_by.map(|field| Tone::Dim.on(format!("by {}", field.id()))),
            (sort != Sort::WORST_FIRST).then(|| {
                Tone::Dim.on(format!("sorted by {}{}", sort.by.id(), if sort.reversed { ", reversed" } else { "" }))
            }),
            (!self.marks.is_empty()).then(|| Tone::Strong.on(format!("{} marked", text::count(self.marks.len())))),
        ];
        Text::join(parts.into_iter().flatten(), " · ")
    }

    fn extent(&self, standing: &Standing) -> Text {
        let (shown, all) = (self.rows.groups().values().map(|group| group.rows.len()).sum(), self.rows.all().len());
        match self.rows.tally().unfilled {
            _ if !standing.is_counted() && all > 0 => Tone::Busy.on("more rows are loading…"),
            unfilled @ 1.. => Tone::Busy.on(format!("details of {} are loading…", text::count(unfilled))),
            _ if shown < all => Tone::Dim.on(format!("{} of {}", text::count(shown), text::count(all))),
            _ => Text::default(),
        }
    }

    /// Why there is no row, and what to do about it.
    fn why_empty(&self, canvas: &Canvas, standing: &Standing, is_final: bool) -> (Text, String) {
        let (title, [back, context]) =
            (self.title(), [Command::Back, Command::Context].map(|key| canvas.keymap.spell(key)));
        let elsewhere = format!("{context} switches context, and `syncdeck --demo` needs no cluster.");
        let only_problems = self.kind.is_none() || (self.rows.sieve().only_problems && !self.rows.all().is_empty());
        let aside = |words: &str| (Tone::Dim.on(words), String::new());
        match self.kind {
            Some(kind) if standing.is_absent() => (format!("{} is not installed here.", kind.ty).into(), elsewhere),
            _ if !standing.is_counted() => aside(&format!("Loading {title}…")),
            _ if !is_final && (only_problems || !self.filter_text.is_empty()) => {
                aside("None so far; rows are still loading…")
            }
            _ if !self.filter_text.is_empty() => {
                (format!("Nothing matches /{}.", self.filter_text).into(), format!("{back} drops the filter."))
            }
            _ if standing.has_gaps() => {
                let is_forbidden =
                    standing.0.iter().any(|(_, each)| matches!(each, ListStatus::Unreadable(Unread::Forbidden(_))));
                let remedy = if is_forbidden {
                    "Ask for the rights to list and watch them, or name your own namespace with -n."
                } else {
                    "Check the network and your login; syncdeck keeps trying."
                };
                (
                    "What could not be read is unknown, not empty.".into(),
                    format!("{remedy} {context} switches context."),
                )
            }
            _ if standing.is_stale() => aside("There were none when the server last answered."),
            _ if only_problems => (State::Ok.mark("No problems."), format!("{back} shows the rest.")),
            _ => aside(&format!("There are no {title} in the watched namespaces. New ones will show up here.")),
        }
    }

    /// Where the cursor is, in a list that scrolls.
    pub fn position(&self) -> Text {
        let (at, all) = (self.cursor + 1, self.outline.len());
        let scrolls = all > self.height && at > 1;
        Tone::Dim.on(if scrolls { format!("{}/{}", text::count(at), text::count(all)) } else { String::new() })
    }

    /// In groups it also holds the line that ties a row to its heading.
    fn gutter(&self) -> u16 {
        if self.rows.sieve().group_by.is_some() { GUTTER + 2 } else { GUTTER }
    }

    fn draw_titles(&self, canvas: &mut Canvas, mut line: Rect, columns: &Columns) {
        line.cut_left(self.gutter());
        for slot in &columns.slots {
            let tone = if self.rows.sort().by == slot.field { Tone::Accent } else { Tone::Dim };
            let title = slot.field.title();
            canvas.put_cell(
                line.cut_left(slot.width),
                slot,
                tone.on(text::split_at_width(&title, slot.width.into()).0),
            );
            line.cut_left(columns.gap);
        }
    }

    fn draw_row(&self, canvas: &mut Canvas, line: Rect, row: &Row, is_member: bool, columns: &Columns) {
        let (mut rest, state, is_marked) = (line, verdict(row, canvas.now), self.marks.contains(&row.key));
        let mut gutter = rest.cut_left(self.gutter());
        canvas.write(gutter.cut_left(1), if is_marked { "•" } else { "" }, Tone::Accent);
        let gutter = canvas.write(gutter, if is_member { "│ " } else { "" }, Tone::Dim);
        canvas.write(gutter, state.map_or("·", State::symbol), state.map_or(Tone::Dim, State::tone));
        for slot in &columns.slots {
            let cell = cell_text(slot.field, row, canvas);
            canvas.put_cell(rest.cut_left(slot.width), slot, cell);
            rest.cut_left(columns.gap);
        }
        if is_marked {
            canvas.paint(line, Part::Marked);
        }
    }

    fn draw_heading(&self, canvas: &mut Canvas, line: Rect, name: &str, size: usize, tally: Tally, open: bool) {
        let group = self.rows.groups().get(name).map_or(&[][..], |group| &group.rows);
        let kind = self.kind.or_else(|| group.iter().map(|row| &row.key.ty).all_equal_value().ok().and_then(Kind::of));
        let size = text::plural(size, kind.map_or("object", |kind| kind.name));
        let field = self.rows.sieve().group_by.unwrap_or(Field::Name);
        let name = match name {
            "" if tally.unfilled > 0 => "still loading".into(),
            "" => format!("no {}", field.id()),
            name => text::short_revision(name).into(),
        };
        let words = if field == Field::Cause {
            Tone::Strong.on(format!("{size}: {name}"))
        } else {
            Tone::Strong.on(name) + Tone::Dim.on(format!("  {size}"))
        };
        let room = canvas.put_right(line.padded(), &tally.text(State::Ok));
        canvas.put(room, &(Tone::Dim.on(if open { "▾ " } else { "▸ " }) + words).0);
    }
}

/// What is well gets no colour, so that what is not stands out.
pub fn cell_text(field: Field, row: &Row, canvas: &mut Canvas) -> Text {
    match (field, field.cell(row, canvas.now)) {
        (_, Cell::Time(time)) => Tone::Dim.on(canvas.age(time)),
        (Field::Why, Cell::Text(why)) if why.is_empty() && row.fill != Fill::Whole => Tone::Dim.on("…"),
        // These may look like commits, and must not be shortened.
        (Field::Name | Field::Why | Field::Cause, Cell::Text(words)) => Tone::Plain.on(words),
        (Field::Namespace | Field::Context, Cell::Toned(words, tone)) => tone.on(words),
        (_, cell) => cell.text(canvas.now).calm(),
    }
}

impl Canvas<'_> {
    fn put_cell(&mut self, place: Rect, slot: &Slot, cell: Text) {
        let (Some(Span { text: words, tone }), width) = (cell.0.first(), usize::from(slot.width)) else { return };
        match slot.field {
            Field::Age => self.put_right(place, &cell),
            Field::Name | Field::Namespace | Field::Context => self.write(place, &clip_middle(words, width), *tone),
            _ if slot.width == SYMBOL_ONLY => self.write(place, text::split_at_width(words, width).0, *tone),
            _ => self.put(place, &cell.0),
        };
    }
}

/// Names tend to differ at their ends: `checkout-…ging-eu`.
fn clip_middle(name: &str, width: usize) -> Cow<'_, str> {
    if name.len() <= width || !name.is_ascii() || width < 3 {
        return name.into();
    }
    let tail = width / 2;
    format!("{}…{}", &name[..width - tail - 1], &name[name.len() - tail..]).into()
}
