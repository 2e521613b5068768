//! Which part of a log is on screen, and how its records become rows.

use ansi_to_tui::IntoText;
use ratatui::{
    layout::Size,
    text::{Line, Span},
};
use regex::Regex;
use unicode_width::UnicodeWidthStr;

use super::{
    clean::Record,
    lines::{Lines, Window},
};
use crate::{
    model::Tone,
    text,
    tui::theme::{Part, Theme},
};

const TAB: &str = "    ";
/// `2027-01-04T10:00:00` and a space. Fractions of a second are left to the saved file.
const STAMP_WIDTH: usize = 20;

/// A row on screen: a record, and a row within it when it wraps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Position {
    pub record: usize,
    row: usize,
}

/// The user's choices, which carry over from one log to the next.
#[derive(Debug)]
pub struct Look {
    pub wrap: bool,
    pub timestamps: bool,
    pub pattern: Option<Regex>,
}

#[derive(Debug, Default)]
pub struct Viewport {
    /// `None` follows the end.
    pub top: Option<Position>,
    /// Columns hidden on the left when lines do not wrap.
    pub pan: usize,
}

/// A log laid out at one size, for one frame or one command.
pub struct Layout<'a> {
    lines: &'a Lines,
    look: &'a Look,
    size: Size,
    window: Window,
}

impl<'a> Layout<'a> {
    pub fn new(lines: &'a Lines, look: &'a Look, size: Size) -> Self {
        Self { lines, look, size, window: Window::default() }
    }

    /// The first row on screen.
    pub fn top(&mut self, viewport: &Viewport) -> Position {
        let first = Position { record: self.lines.numbers().start, row: 0 };
        let bottom = self.bottom();
        let top = viewport.top.map_or(bottom, |top| top.max(first).min(bottom));
        Position { row: top.row.min(self.height_of(top.record) - 1), ..top }
    }

    /// Scrolling down to the end follows it.
    pub fn scroll(&mut self, viewport: &mut Viewport, rows: isize) {
        let from = self.top(viewport);
        let to = if rows < 0 { self.above(from, rows.unsigned_abs()) } else { self.below(from, rows.unsigned_abs()) };
        viewport.top = Some(to).filter(|&to| to < self.bottom());
    }

    /// Brings a record's first match into view, with some of what led up to it.
    pub fn reveal(&mut self, viewport: &mut Viewport, record: usize) {
        let (plain, width) = (self.plain(record), self.text_width());
        let found =
            self.look.pattern.as_ref().and_then(|pattern| pattern.find(&plain)).map_or(0..0, |found| found.range());
        let (before, through) = (&plain[..found.start], &plain[..found.end]);
        let row = if self.look.wrap { wrap(vec![Span::raw(before)], width).len() - 1 } else { 0 };
        viewport.pan =
            if self.look.wrap || through.width() <= width { 0 } else { before.width().saturating_sub(width / 4) };
        viewport.top = Some(self.above(Position { record, row }, usize::from(self.size.height / 3)));
    }

    /// The rows on screen, and the number of the record after the last of them.
    pub fn visible(&mut self, viewport: &Viewport, theme: &Theme) -> (Vec<Line<'static>>, usize) {
        let (top, height) = (self.top(viewport), usize::from(self.size.height));
        let (mut rows, mut next) = (Vec::new(), top.record);
        while rows.len() < top.row + height && next < self.lines.numbers().end {
            rows.extend(self.rows(next, viewport.pan, theme));
            next += 1;
        }
        (rows.into_iter().skip(top.row).take(height).collect(), next)
    }

    fn bottom(&mut self) -> Position {
        self.above(Position { record: self.lines.numbers().end, row: 0 }, self.size.height.into())
    }

    fn above(&mut self, mut at: Position, mut rows: usize) -> Position {
        while rows > at.row && at.record > self.lines.numbers().start {
            rows -= at.row;
            at = Position { record: at.record - 1, row: self.height_of(at.record - 1) };
        }
        Position { row: at.row.saturating_sub(rows), ..at }
    }

    fn below(&mut self, mut at: Position, rows: usize) -> Position {
        at.row = at.row.saturating_add(rows);
        while at.record < self.lines.numbers().end && at.row >= self.height_of(at.record) {
            at = Position { record: at.record + 1, row: at.row - self.height_of(at.record) };
        }
        at
    }

    fn record(&mut self, number: usize) -> Record<'_> {
        if !self.window.numbers().contains(&number) {
            self.window = self.lines.window(number);
        }
        self.window.get(number).unwrap_or(Record::parse(""))
    }

    fn plain(&mut self, number: usize) -> String {
        self.record(number).plain().replace('\t', TAB)
    }

    fn text_width(&self) -> usize {
        usize::from(self.size.width).saturating_sub(if self.look.timestamps { STAMP_WIDTH } else { 0 }).max(2)
    }

    fn height_of(&mut self, number: usize) -> usize {
        if self.look.wrap { wrap(vec![Span::raw(self.plain(number))], self.text_width()).len() } else { 1 }
    }

    fn rows(&mut self, number: usize, pan: usize, theme: &Theme) -> Vec<Line<'static>> {
        let (look, width) = (self.look, self.text_width());
        let record = self.record(number);
        let spans = highlight(spans(record, theme), look.pattern.as_ref(), theme);
        let mut rows = if look.wrap { wrap(spans, width) } else { vec![without_left(spans, pan)] };
        if look.timestamps {
            let mut time = record.time().and_then(|time| time.get(..STAMP_WIDTH - 1));
            for row in &mut rows {
                let stamp = format!("{:STAMP_WIDTH$}", time.take().unwrap_or_default());
                row.spans.insert(0, Span::styled(stamp, theme.tone(Tone::Dim)));
            }
        }
        rows
    }
}

fn spans(record: Record, theme: &Theme) -> Vec<Span<'static>> {
    let parsed = record.colored.replace('\t', TAB).into_text().unwrap_or_default();
    parsed.lines.into_iter().flatten().map(|span| Span::styled(span.content, theme.adopt(span.style))).collect()
}

/// Cuts spans where matches start and end, since a match may cross colours.
fn highlight(spans: Vec<Span<'static>>, pattern: Option<&Regex>, theme: &Theme) -> Vec<Span<'static>> {
    let Some(pattern) = pattern else { return spans };
    let plain: String = spans.iter().map(|span| &*span.content).collect();
    let mut edges = pattern.find_iter(&plain).flat_map(|found| [found.start(), found.end()]).peekable();
    let (mut pieces, mut at, mut inside) = (Vec::new(), 0, false);
    for span in &spans {
        let end = at + span.content.len();
        while at < end {
            let edge = edges.next_if(|&edge| edge < end);
            let style = if inside { span.style.patch(theme.part(Part::Match)) } else { span.style };
            pieces.push(Span::styled(plain[at..edge.unwrap_or(end)].to_owned(), style));
            (at, inside) = (edge.unwrap_or(end), inside ^ edge.is_some());
        }
    }
    pieces
}

/// Always gives at least one row.
fn wrap(spans: Vec<Span>, width: usize) -> Vec<Line<'static>> {
    let (mut rows, mut row, mut room) = (Vec::new(), Line::default(), width);
    for span in &spans {
        let mut rest = &*span.content;
        loop {
            let (fits, more) = match text::split_at_width(rest, room) {
                // A cluster of characters wider than a whole row is clipped, not waited for.
                ("", _) if room == width => (rest, ""),
                split => split,
            };
            row.push_span(Span::styled(fits.to_owned(), span.style));
            (room, rest) = (room.saturating_sub(fits.width()), more);
            if rest.is_empty() {
                break;
            }
            rows.push(std::mem::take(&mut row));
            room = width;
        }
    }
    rows.push(row);
    rows
}

fn without_left(spans: Vec<Span>, mut columns: usize) -> Line<'static> {
    let cut = |span: Span| {
        let (hidden, shown) = text::split_at_width(&span.content, columns);
        columns = if shown.is_empty() { columns.saturating_sub(hidden.width()) } else { 0 };
        Span::styled(shown.to_owned(), span.style)
    };
    spans.into_iter().map(cut).collect()
}
