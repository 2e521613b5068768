//! Boxes in front of the screen that take every key.

mod choices;
mod gate;
mod menu;
mod question;
mod write;

use crossterm::event::KeyEvent;
pub use menu::Menu;
pub use question::Question;
use ratatui::layout::Rect;
pub use write::Write;

use super::{
    canvas::{Canvas, Cut, Hint},
    keymap::Command,
    page::LivePage,
    services::Services,
    theme::Picker,
};
use crate::{
    model::{Offer, Text, Tone},
    text,
};

pub enum Dialog {
    Write(Box<Write>),
    Menu(Box<Menu>),
    Question(Box<Question>),
    Themes(Picker),
}

/// A key in a dialog, or a click on one of its hints.
#[derive(Clone, Copy)]
pub struct Press {
    pub key: Option<KeyEvent>,
    pub command: Option<Command>,
    /// False if it came in one piece with others, as text does that is pasted into a terminal that does not say so.
    pub alone: bool,
}

pub enum Reply {
    Stay,
    Close,
    /// Close, and plan this.
    Act(Offer),
}

/// What every dialog looks like: a page, and below it room for `extra` lines and the hints.
struct Frame<'a> {
    title: Text,
    context: &'a str,
    width: u16,
    extra: u16,
    hints: &'a [Vec<Hint>],
}

impl Frame<'_> {
    /// Returns the extra lines.
    fn draw(self, canvas: &mut Canvas, body: &mut LivePage, selectable: bool, services: &Services) -> Rect {
        let width = canvas.dialog_width(self.width);
        body.update(services, width + 2);
        let heights: Vec<_> = self.hints.iter().map(|hints| canvas.flow(hints, width).len() as u16).collect();
        let below = 1 + self.extra + heights.iter().sum::<u16>();
        let lines = body.pager.line_count().min(1000) as u16;
        let mut area = canvas.dialog(self.title, self.context, width, lines + below);
        for (hints, height) in self.hints.iter().zip(heights).rev() {
            canvas.hints(area.cut_bottom(height).padded(), hints);
        }
        let extra = area.cut_bottom(self.extra).padded();
        let rule = area.cut_bottom(1);
        body.pager.draw(canvas, area, selectable);
        let more = match body.pager.lines_below() {
            0 => Text::default(),
            below => Tone::Accent.on(format!("↓ {}", text::plural(below, "more line"))),
        };
        canvas.rule(rule, Text::default(), more);
        extra
    }
}
