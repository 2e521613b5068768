//! Breaks, cuts and pads spans by the cells that they take.

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::{
    model::{Span, State, Text, Tone},
    text,
};

pub fn width_of(spans: &[Span]) -> usize {
    spans.iter().map(|span| span.text.width()).sum()
}

/// The text as one safe line.
pub(super) fn flatten(text: &Text) -> Vec<Span> {
    text.0.iter().map(|span| Span { text: text::safe(&span.text).into_owned(), tone: span.tone }).collect()
}

/// Exactly `width` cells: padded, or cut with `…`.
pub fn fit(spans: Vec<Span>, width: usize) -> Vec<Span> {
    let mut fitted = Vec::with_capacity(spans.len() + 1);
    let (mut room, overflows) = (width, width_of(&spans) > width);
    for mut span in spans {
        let is_last = overflows && span.text.width() >= room;
        if is_last {
            span.text = text::clip(&format!("{} ", span.text), room).into_owned();
        }
        room = room.saturating_sub(span.text.width());
        fitted.push(span);
        if is_last {
            break;
        }
    }
    fitted.extend((room > 0).then(|| Span { text: " ".repeat(room), tone: Tone::Plain }));
    fitted
}

/// Safe lines, broken between words where possible. A state's symbol, a bullet or an arrow keeps a margin to itself.
pub fn wrap(text: &Text, width: usize) -> Vec<Vec<Span>> {
    let signed = text.0.split_first().and_then(|(first, rest)| {
        let (sign, words) = first.text.split_once(' ')?;
        let is_sign = matches!(sign, "·" | "→") || State::marking(&text.0).is_some();
        is_sign.then(|| (first.tone.on(format!("{sign} ")), first.tone.on(words) + Text(rest.to_vec())))
    });
    match signed {
        Some((sign, words)) if width > 2 => indented(sign.0, break_up(&words, width - 2, true)),
        _ => break_up(text, width, true),
    }
}

/// The text beside a lead, with its further lines indented as far.
pub(super) fn hang(lead: Vec<Span>, text: &Text, width: usize) -> Vec<Vec<Span>> {
    let room = width.saturating_sub(width_of(&lead));
    indented(lead, wrap(text, room))
}

fn indented(lead: Vec<Span>, lines: Vec<Vec<Span>>) -> Vec<Vec<Span>> {
    let indent = width_of(&lead);
    let margins = std::iter::once(lead).chain(std::iter::repeat_with(|| blank(indent)));
    margins.zip(lines).map(|(margin, line)| [margin, line].concat()).collect()
}

pub(super) fn blank(width: usize) -> Vec<Span> {
    Text::from(" ".repeat(width)).0
}

/// Safe lines, broken only where the width ends.
pub(super) fn chop(text: &Text, width: usize) -> Vec<Vec<Span>> {
    break_up(text, width, false)
}

fn break_up(text: &Text, width: usize, at_words: bool) -> Vec<Vec<Span>> {
    let mut lines = Lines { done: Vec::new(), line: Vec::new(), used: 0, width: width.max(1) };
    for span in &text.0 {
        for (index, part) in span.text.split('\n').enumerate() {
            if index > 0 {
                lines.end();
            }
            let part = part.trim_end_matches('\r').replace('\t', "    ");
            let part = text::safe(&part);
            if at_words && part.width() > lines.room() {
                part.split_inclusive(' ').for_each(|word| lines.word(word, span.tone));
            } else {
                lines.run(&part, span.tone);
            }
        }
    }
    if !lines.line.is_empty() || lines.done.is_empty() {
        lines.end();
    }
    lines.done
}

struct Lines {
    done: Vec<Vec<Span>>,
    line: Vec<Span>,
    used: usize,
    width: usize,
}

impl Lines {
    fn room(&self) -> usize {
        self.width.saturating_sub(self.used)
    }

    fn end(&mut self) {
        self.done.push(std::mem::take(&mut self.line));
        self.used = 0;
    }

    fn word(&mut self, word: &str, tone: Tone) {
        let bare = word.trim_end_matches(' ');
        if bare.width() > self.room() && bare.width() <= self.width {
            self.end();
        }
        self.run(bare, tone);
        if self.room() > 0 {
            self.run(&word[bare.len()..], tone);
        }
    }

    fn run(&mut self, mut rest: &str, tone: Tone) {
        while !rest.is_empty() {
            let (mut head, mut tail) = text::split_at_width(rest, self.room());
            if head.is_empty() && self.used == 0 {
                // Wider than the whole line, but it must go somewhere.
                (head, tail) = rest.split_at(rest.graphemes(true).next().map_or(rest.len(), str::len));
            }
            self.used += head.width();
            match self.line.last_mut() {
                Some(last) if last.tone == tone => last.text.push_str(head),
                _ => self.line.push(Span { text: head.to_owned(), tone }),
            }
            if !tail.is_empty() {
                self.end();
            }
            rest = tail;
        }
    }
}
