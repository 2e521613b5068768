//! The dialog that tries each theme on the screen behind it.

use ratatui::{layout::Constraint, style::Style};
use strum::IntoEnumIterator;

use super::{Themes, palette::Role};
use crate::{
    model::{State, Tone},
    settings::Depth,
    tui::{
        canvas::{Canvas, Click, Cut},
        motion::Motion,
    },
};

const WIDTH: u16 = 42;
/// Each state's symbol, with a space before and after.
const SWATCH_WIDTH: u16 = 11;

#[derive(Clone, Copy, Debug)]
pub struct Picker {
    original: usize,
}

impl Picker {
    pub fn open(themes: &Themes) -> Self {
        Self { original: themes.current }
    }

    /// False if that leaves the same theme in use.
    pub fn go(self, themes: &mut Themes, motion: Motion) -> bool {
        let next = motion.from(themes.current, themes.all.len(), themes.all.len() - 1);
        std::mem::replace(&mut themes.current, next) != next
    }

    pub fn cancel(self, themes: &mut Themes) {
        themes.current = self.original;
    }

    /// Unlike other dialogs it does not dim the screen, which is the preview.
    pub fn draw(self, canvas: &mut Canvas, themes: &Themes) {
        let height = u16::try_from(themes.all.len() + 2).unwrap_or(u16::MAX);
        let outer = canvas.buffer.area.centered(Constraint::Length(WIDTH), Constraint::Length(height));
        let limit = match themes.current().depth {
            Depth::None => "colours are off",
            Depth::Basic => "16 colours: most look alike",
            _ => "",
        };
        let area = canvas.frame(outer, Tone::Heading.on("Theme"), Tone::Warning.on(limit));
        let shown = themes.all.iter().enumerate().skip((themes.current + 1).saturating_sub(area.height.into()));
        for ((place, theme), line) in shown.zip(area.rows()) {
            let mut name = line.padded();
            let mut swatch = name.cut_right(SWATCH_WIDTH);
            canvas.write(name, &theme.name, Tone::Plain);
            if place == themes.current {
                canvas.select(name, None);
            }
            canvas.buffer.set_style(swatch, Style::new().bg(theme.palette[Role::Background]));
            for state in State::iter() {
                let cell = swatch.cut_left(2).cut_right(1);
                canvas.write(cell, state.symbol(), Tone::Plain);
                canvas.buffer.set_style(cell, theme.tone(state.tone()));
            }
            canvas.on_click(line, Click::Line(place));
        }
    }
}
