//! Turns meanings into colours, and fits a drawn frame to what the terminal can show.

mod ascii;
mod catalog;
mod depth;
mod palette;
mod picker;
#[cfg(test)]
mod tests;

pub use catalog::Themes;
use palette::{Palette, Role};
pub use picker::Picker;
use ratatui::{
    buffer::Buffer,
    style::{Color, Modifier, Style},
};

use crate::{model::Tone, settings::Depth, text};

#[derive(Clone, Debug)]
pub struct Theme {
    pub name: String,
    palette: Palette,
    depth: Depth,
    ascii: bool,
}

/// A piece of the screen's furniture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// Laid over the row under the cursor, once that is drawn.
    Selected,
    Marked,
    /// The header and the hints.
    Bar,
    ActiveTab,
    Border,
    /// What a search found.
    Match,
}

impl Theme {
    pub fn tone(&self, tone: Tone) -> Style {
        match tone {
            Tone::Plain => Style::new(),
            Tone::Dim => self.faint(Role::Dim),
            Tone::Strong => Style::new().bold(),
            Tone::Heading => self.ink(Role::Heading).bold(),
            Tone::Accent => self.ink(Role::Accent),
            Tone::Literal => self.ink(Role::Literal),
            Tone::Good | Tone::Added => self.ink(Role::Good),
            Tone::Busy => self.ink(Role::Busy),
            Tone::Warning => self.ink(Role::Warning),
            Tone::Bad | Tone::Removed => self.ink(Role::Bad),
            Tone::Unknown => self.ink(Role::Unknown),
            Tone::AddedWord => self.ink(Role::Good).bold().underlined(),
            Tone::RemovedWord => self.ink(Role::Bad).bold().underlined(),
        }
    }

    pub fn part(&self, part: Part) -> Style {
        match part {
            Part::Selected => match self.palette[Role::Selection] {
                // The terminal's background is unknown, so only reversing is sure to be readable.
                Color::Reset => Style::new().fg(Color::Reset).not_dim().reversed(),
                color => Style::new().bg(color),
            },
            Part::Marked => self.ink(Role::Accent).bold(),
            Part::Bar => Style::new().bg(self.palette[Role::Bar]),
            Part::ActiveTab => self.ink(Role::Accent).bold().underlined(),
            Part::Border => self.faint(Role::Border),
            Part::Match => self.ink(Role::Warning).not_dim().reversed(),
        }
    }

    /// A style that a log asked for, in this theme's colours so that it is readable on its background.
    pub fn adopt(&self, style: Style) -> Style {
        let distracting = Modifier::HIDDEN | Modifier::SLOW_BLINK | Modifier::RAPID_BLINK;
        let style = Style { add_modifier: style.add_modifier - distracting, ..style };
        match style.fg.and_then(Role::nearest_to) {
            Some(role) if style.bg.is_none() => {
                style.patch(if role == Role::Dim { self.faint(role) } else { self.ink(role) })
            }
            _ => style,
        }
    }

    /// The last step of every frame.
    pub fn finish(&self, buffer: &mut Buffer) {
        // The palette is reduced already, so only a log's own colours can need it.
        let shown =
            |color, role| if color == Color::Reset { self.palette[role] } else { depth::reduce(color, self.depth) };
        for cell in &mut buffer.content {
            (cell.fg, cell.bg) = (shown(cell.fg, Role::Text), shown(cell.bg, Role::Background));
            if matches!(cell.symbol().as_bytes(), [b' '..=b'~']) {
                continue;
            }
            if cell.symbol().contains(text::is_control) {
                cell.set_char(char::REPLACEMENT_CHARACTER);
            }
            if self.ascii
                && let Some(plain) = ascii::stand_in(cell.symbol())
            {
                cell.set_char(plain);
            }
        }
    }

    fn ink(&self, role: Role) -> Style {
        Style::new().fg(self.palette[role])
    }

    /// No ANSI grey is readable on every background, so without a colour the terminal dims its own text.
    fn faint(&self, role: Role) -> Style {
        if self.palette[role] == Color::Reset { self.ink(role).dim() } else { self.ink(role) }
    }
}
