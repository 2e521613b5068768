//! One frame being drawn: the few shapes that every screen is made of, where clicks land, and when to draw again.

use std::time::Duration;

use ratatui::{
    buffer::Buffer,
    layout::{Constraint, Margin, Position, Rect},
    style::Style,
    widgets::{Block, BorderType, Clear, Widget},
};

use super::{
    keymap::{Command, Keymap},
    theme::{Part, Theme},
};
use crate::{
    layout,
    model::{Span, State, Text, Time, Tone},
    text,
};

/// In milliseconds. Ages past a minute move together on this beat, so that a screen of them costs one frame.
const AGE_BEAT: u64 = 15_000;

pub struct Canvas<'a> {
    pub buffer: &'a mut Buffer,
    pub theme: &'a Theme,
    pub keymap: &'a Keymap,
    pub now: Time,
    pub drawn: Drawn,
}

/// What a frame leaves behind.
#[derive(Default)]
pub struct Drawn {
    /// How soon something on it changes by the clock alone.
    pub expires_in: Option<Duration>,
    targets: Vec<(Rect, Click)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Click {
    Command(Command),
    Tab(usize),
    /// A line of the list or page in front.
    Line(usize),
    /// A place where the wheel scrolls a log.
    LogPane,
}

/// A command in a footer, with its label.
pub type Hint = (Command, Text);

pub fn hint(command: Command) -> Hint {
    hint_as(command, command.about().hint)
}

pub fn hint_as(command: Command, label: impl Into<String>) -> Hint {
    (command, Tone::Dim.on(label))
}

pub fn width_of(spans: &[Span]) -> u16 {
    // Far wider than any terminal, and yet safe to add to.
    layout::width_of(spans).min(4000) as u16
}

/// Takes a strip off a rectangle: as much of it as there is.
pub trait Cut {
    fn cut_top(&mut self, height: u16) -> Rect;
    fn cut_bottom(&mut self, height: u16) -> Rect;
    fn cut_left(&mut self, width: u16) -> Rect;
    fn cut_right(&mut self, width: u16) -> Rect;
    /// Less a cell at either side.
    fn padded(self) -> Rect;
}

impl Cut for Rect {
    fn cut_top(&mut self, height: u16) -> Rect {
        let strip = Rect { height: height.min(self.height), ..*self };
        (self.y, self.height) = (strip.bottom(), self.height - strip.height);
        strip
    }

    fn cut_bottom(&mut self, height: u16) -> Rect {
        let rest = self.cut_top(self.height.saturating_sub(height));
        std::mem::replace(self, rest)
    }

    fn cut_left(&mut self, width: u16) -> Rect {
        let strip = Rect { width: width.min(self.width), ..*self };
        (self.x, self.width) = (strip.right(), self.width - strip.width);
        strip
    }

    fn cut_right(&mut self, width: u16) -> Rect {
        let rest = self.cut_left(self.width.saturating_sub(width));
        std::mem::replace(self, rest)
    }

    fn padded(self) -> Rect {
        self.inner(Margin::new(1, 0))
    }
}

impl Drawn {
    pub fn target_at(&self, position: Position) -> Option<Click> {
        self.targets.iter().rev().find(|(area, _)| area.contains(position)).map(|&(_, click)| click)
    }
}

impl Canvas<'_> {
    /// Draws any text, safely, at the left of `line`, and returns the room that is left.
    pub fn write(&mut self, mut line: Rect, words: &str, tone: Tone) -> Rect {
        if line.is_empty() {
            return line;
        }
        let (words, room) = (text::safe(words), usize::from(line.width));
        let fitted = if words.len() <= room { words.as_ref().into() } else { text::clip(&words, room) };
        let (end, _) = self.buffer.set_stringn(line.x, line.y, fitted, room, self.theme.tone(tone));
        line.cut_left(end - line.x);
        line
    }

    pub fn put(&mut self, line: Rect, spans: &[Span]) -> Rect {
        spans.iter().fold(line, |rest, span| self.write(rest, &span.text, span.tone))
    }

    /// Like [`Self::put`], at the right.
    pub fn put_right(&mut self, mut line: Rect, text: &Text) -> Rect {
        self.put(line.cut_right(width_of(&text.0)), &text.0);
        line.cut_right(1);
        line
    }

    /// Draws wrapped text at the top of the area, as much as fits, and takes those lines off it.
    pub fn paragraph(&mut self, area: &mut Rect, text: &Text) {
        for line in layout::wrap(text, area.padded().width.into()) {
            self.put(area.cut_top(1).padded(), &line);
        }
    }

    /// Shows the cursor on a line that is drawn. Reversing takes all colour, so the cells around a symbol get theirs back.
    pub fn select(&mut self, line: Rect, symbol: Option<(Rect, State)>) {
        self.paint(line, Part::Selected);
        if let Some((cells, state)) = symbol.filter(|(_, state)| *state != State::Ok) {
            self.buffer.set_style(cells, self.theme.tone(state.tone()));
        }
    }

    pub fn paint(&mut self, area: Rect, part: Part) {
        self.buffer.set_style(area, self.theme.part(part));
    }

    /// A horizontal line, with words set into it at either end.
    pub fn rule(&mut self, line: Rect, left: Text, right: Text) {
        for position in line.positions() {
            self.buffer[position].set_symbol("─").set_style(self.theme.part(Part::Border));
        }
        self.label(line, left, right);
    }

    fn label(&mut self, line: Rect, left: Text, right: Text) {
        let mut room = line.inner(Margin::new(2, 0));
        for (words, at_right) in [(right, true), (left, false)].into_iter().filter(|(words, _)| !words.is_empty()) {
            let words = Text::from(" ") + words + " ";
            let place = if at_right { room.cut_right(width_of(&words.0)) } else { room.cut_left(width_of(&words.0)) };
            Clear.render(place, self.buffer);
            self.put(place, &words.0);
        }
    }

    /// A row of tabs, scrolled so that the active one shows.
    pub fn tabs(&mut self, mut line: Rect, tabs: &[(Text, Click)], active: Option<usize>) {
        let wanted = active.unwrap_or(0);
        let spaced = |tabs: &[(Text, Click)], gap| tabs.iter().map(|(label, _)| width_of(&label.0) + gap).sum::<u16>();
        // Set closer, a count would run into the next tab's key.
        let has_counts = tabs.iter().any(|(label, _)| !label.to_string().ends_with(char::is_alphabetic));
        let gap = if !has_counts && spaced(tabs, 2) > line.width && spaced(tabs, 1) <= line.width { 1 } else { 2 };
        let width = |tabs| spaced(tabs, gap);
        let up_to_active = &tabs[..tabs.len().min(wanted + 2)];
        let first = (0..wanted)
            .find(|&first| width(&up_to_active[first..]) <= line.width.saturating_sub((first > 0).into()))
            .unwrap_or(wanted);
        if first > 0 {
            self.write(line.cut_left(1), "‹", Tone::Dim);
        }
        for (place, (label, click)) in tabs.iter().enumerate().skip(first) {
            if place > wanted && width_of(&label.0) + gap > line.width {
                self.write(line.cut_right(1), "›", Tone::Dim);
                break;
            }
            line.cut_left(1);
            let area = line.cut_left(width_of(&label.0));
            line.cut_left(gap - 1);
            if Some(place) == active {
                self.write(area, &label.to_string(), Tone::Plain);
                self.paint(area, Part::ActiveTab);
            } else {
                self.put(area, &label.0);
            }
            self.on_click(area, *click);
        }
    }

    pub fn hint_text(&self, (command, label): &Hint) -> Text {
        Tone::Accent.on(self.keymap.spell(*command)) + " " + label.clone()
    }

    /// The hints in lines of this width.
    pub fn flow<'h>(&self, hints: &'h [Hint], width: u16) -> Vec<Vec<&'h Hint>> {
        let (mut lines, mut room) = (Vec::<Vec<_>>::new(), 0);
        for hint in hints {
            let needed = width_of(&self.hint_text(hint).0);
            match lines.last_mut().filter(|_| needed <= room) {
                Some(line) => line.push(hint),
                None => {
                    lines.push(vec![hint]);
                    room = width;
                }
            }
            room = room.saturating_sub(needed + 2);
        }
        lines
    }

    /// As many hints as fit.
    pub fn hints(&mut self, area: Rect, hints: &[Hint]) {
        for (hints, mut line) in self.flow(hints, area.width).into_iter().zip(area.rows()) {
            for hint in hints {
                let words = self.hint_text(hint);
                let place = line.cut_left(width_of(&words.0) + 2);
                self.put(place, &words.0);
                self.on_click(place, Click::Command(hint.0));
            }
        }
    }

    /// The width of what a dialog holds, for one that wants `most`.
    pub fn dialog_width(&self, most: u16) -> u16 {
        most.min(self.buffer.area.width.saturating_sub(4))
    }

    /// Draws a centred frame for text of up to this size, and returns its inside, margins included.
    pub fn dialog(&mut self, title: Text, context: &str, width: u16, height: u16) -> Rect {
        let mut screen = self.buffer.area;
        // The header stays as it is: data can go stale while a dialog is open.
        screen.cut_top(1);
        self.buffer.set_style(screen, Style::reset().patch(self.theme.tone(Tone::Dim)));
        screen.cut_bottom(1);
        // Its top stays put as it grows, so that what the user is reading does not move.
        screen.cut_top(screen.height.saturating_sub(height + 2).min(screen.height / 7));
        let outer = screen.cut_top(height + 2).centered_horizontally(Constraint::Length(width + 4));
        self.frame(outer, title, Tone::Accent.on(context))
    }

    /// Draws an empty box, and returns its inside. Nothing that was drawn before it takes clicks.
    pub fn frame(&mut self, outer: Rect, title: Text, aside: Text) -> Rect {
        let block = Block::bordered().border_type(BorderType::Rounded).border_style(self.theme.tone(Tone::Accent));
        Clear.render(outer, self.buffer);
        block.render(outer, self.buffer);
        self.label(outer.padded().cut_top(1), title, aside);
        self.drawn.targets.clear();
        outer.inner(Margin::new(1, 1))
    }

    pub fn on_click(&mut self, area: Rect, click: Click) {
        self.drawn.targets.push((area, click));
    }

    pub fn redraw_in(&mut self, delay: Duration) {
        self.drawn.expires_in = Some(self.drawn.expires_in.map_or(delay, |sooner| sooner.min(delay)));
    }

    /// How long ago. Notes when that will read differently, so that an idle screen is drawn no more often than it changes.
    pub fn age(&mut self, time: Time) -> String {
        let age = text::age(self.now - time);
        let (unit, beat) = match age.chars().last() {
            Some('s') => (1_000, 1),
            Some('m') => (60_000, AGE_BEAT),
            _ => (3_600_000, AGE_BEAT),
        };
        let [now, elapsed] =
            [self.now.timestamp_millis(), (self.now - time).num_milliseconds()].map(|ms| ms.max(0).unsigned_abs());
        self.redraw_in(Duration::from_millis((now + unit - elapsed % unit).next_multiple_of(beat) - now));
        age
    }
}
