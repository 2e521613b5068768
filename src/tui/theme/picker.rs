//! The dialog that tries each theme on the screen behind it.

use ratatui::{
    buffer::Buffer,
    layout::{Constraint, Rect},
    text::{Line, Span},
    widgets::{Block, BorderType, Clear, List, ListState, Padding, StatefulWidget, Widget},
};
use strum::IntoEnumIterator;

use super::{Part, Theme, Themes, palette::Role};
use crate::{
    model::{State, Tone},
    settings::Depth,
    text,
};

const NAME_WIDTH: usize = 20;
const WIDTH: u16 = 36;

#[derive(Clone, Copy, Debug)]
pub struct Picker {
    original: usize,
}

impl Picker {
    pub fn open(themes: &Themes) -> Self {
        Self { original: themes.current }
    }

    pub fn step(&self, themes: &mut Themes, delta: isize) {
        themes.current = themes.current.saturating_add_signed(delta).min(themes.all.len() - 1);
    }

    pub fn cancel(&self, themes: &mut Themes) {
        themes.current = self.original;
    }

    /// Draws itself in the middle of `screen`.
    pub fn draw(&self, themes: &Themes, screen: Rect, buffer: &mut Buffer) {
        let theme = themes.current();
        let height = u16::try_from(themes.all.len() + 2).unwrap_or(u16::MAX);
        let area = screen.centered(Constraint::Length(WIDTH), Constraint::Length(height));
        let limit = match theme.depth {
            Depth::None => " colours are off ",
            Depth::Basic => " 16 colours: most look alike ",
            _ => "",
        };
        let frame = Block::bordered()
            .border_type(BorderType::Rounded)
            .border_style(theme.tone(Tone::Accent))
            .padding(Padding::horizontal(1))
            .title(Span::styled(" Theme ", theme.tone(Tone::Heading)))
            .title_bottom(Span::styled(limit, theme.tone(Tone::Warning)));
        let list = List::new(themes.all.iter().map(sample)).block(frame).highlight_style(theme.part(Part::Selected));
        Clear.render(area, buffer);
        StatefulWidget::render(list, area, buffer, &mut ListState::default().with_selected(Some(themes.current)));
    }
}

/// A theme's name, and each state's symbol as that theme draws it.
fn sample(theme: &Theme) -> Line<'static> {
    let name = format!("{:NAME_WIDTH$} ", text::clip(&text::safe(&theme.name), NAME_WIDTH));
    let swatch = |text: String, tone| Span::styled(text, theme.tone(tone).bg(theme.palette[Role::Background]));
    let symbols = State::iter().map(|state| swatch(format!(" {}", state.symbol()), state.tone()));
    [Span::raw(name)].into_iter().chain(symbols).chain([swatch(" ".into(), Tone::Plain)]).collect()
}
