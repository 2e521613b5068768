//! A line of text being typed.

use crossterm::event::KeyEvent;
use ratatui::{layout::Rect, style::Style, widgets::Widget};
use ratatui_textarea::{CursorMove, TextArea};
use regex::{Regex, RegexBuilder};

use super::canvas::Canvas;
use crate::{model::Tone, text};

const LONGEST_PASTE: usize = 1000;

/// What a search in a page or a log looks for: the plain text, in any case unless it has a capital.
pub fn search_pattern(typed: &str) -> Option<Regex> {
    let pattern =
        RegexBuilder::new(&regex::escape(typed)).case_insensitive(!typed.contains(char::is_uppercase)).build();
    pattern.ok().filter(|_| !typed.is_empty())
}

pub struct Input(TextArea<'static>);

impl Input {
    pub fn new(text: &str) -> Self {
        let mut area = TextArea::from([text]);
        area.set_cursor_line_style(Style::default());
        area.move_cursor(CursorMove::End);
        Self(area)
    }

    pub fn text(&self) -> &str {
        self.0.lines().first().map_or("", String::as_str)
    }

    pub fn press(&mut self, key: KeyEvent) {
        if self.0.input(key) && self.0.lines().len() > 1 {
            self.0.undo();
        }
    }

    pub fn paste(&mut self, pasted: &str) {
        self.0.insert_str(text::split_at_width(&text::safe(pasted.trim()), LONGEST_PASTE).0);
    }

    pub fn draw(&self, canvas: &mut Canvas, line: Rect, label: &str) {
        let room = canvas.write(line, label, Tone::Accent);
        if !room.is_empty() {
            self.0.render(room, canvas.buffer);
        }
    }
}
