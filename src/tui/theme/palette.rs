//! The colours that a theme file names.

use ratatui::style::Color;
use strum::EnumCount;

use super::depth;
use crate::settings::{Depth, Error, Word, document::Entry};

const COLOR_NAMES: [&str; 17] = [
    "default",
    "black",
    "red",
    "green",
    "yellow",
    "blue",
    "magenta",
    "cyan",
    "gray",
    "dark-gray",
    "light-red",
    "light-green",
    "light-yellow",
    "light-blue",
    "light-magenta",
    "light-cyan",
    "white",
];

/// A key under `[colors]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::VariantNames, EnumCount)]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    Background,
    Text,
    Dim,
    Accent,
    Heading,
    Literal,
    Good,
    Busy,
    Warning,
    Bad,
    Unknown,
    Selection,
    Bar,
    Border,
}

impl Role {
    /// The role that usually has this ANSI colour.
    pub fn nearest_to(color: Color) -> Option<Self> {
        Some(match color {
            Color::Red | Color::LightRed => Self::Bad,
            Color::Green | Color::LightGreen => Self::Good,
            Color::Yellow | Color::LightYellow => Self::Warning,
            Color::Blue | Color::LightBlue => Self::Busy,
            Color::Magenta | Color::LightMagenta => Self::Unknown,
            Color::Cyan | Color::LightCyan => Self::Accent,
            Color::Black | Color::Gray | Color::White => Self::Text,
            Color::DarkGray => Self::Dim,
            Color::Reset | Color::Rgb(..) | Color::Indexed(_) => return None,
        })
    }
}

/// By default every role has the terminal's own foreground or background.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Palette([Color; Role::COUNT]);

impl Palette {
    /// This palette with the colours that a `[colors]` table names.
    pub fn overridden(mut self, colors: &Entry) -> Result<Self, Error> {
        for entry in colors.table()? {
            self.0[entry.key.choice::<Role>("colour role")? as usize] = color(&entry.word()?)?;
        }
        Ok(self)
    }

    pub fn reduced(self, depth: Depth) -> Self {
        Self(self.0.map(|color| depth::reduce(color, depth)))
    }

    pub fn needs_more_than_16(&self) -> bool {
        self.0.iter().any(|&color| depth::rgb(color).is_some())
    }
}

impl std::ops::Index<Role> for Palette {
    type Output = Color;

    fn index(&self, role: Role) -> &Color {
        &self.0[role as usize]
    }
}

fn color(word: &Word) -> Result<Color, Error> {
    match word.text.parse() {
        Ok(color) => Ok(color),
        Err(_) if word.text == "default" => Ok(Color::Reset),
        Err(_) if word.text.contains(|c: char| c == '#' || c.is_ascii_digit()) => {
            Err(word.error(format!("`{}` is no colour: write \"#rrggbb\", a number up to 255, or a name", word.text)))
        }
        Err(_) => Err(word.unknown("colour", COLOR_NAMES)),
    }
}
