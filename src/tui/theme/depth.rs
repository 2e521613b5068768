//! The nearest colour that a terminal can show.

use anstyle::{Ansi256Color, RgbColor};
use anstyle_lossy::{palette::VGA, rgb_to_ansi, rgb_to_xterm, xterm_to_rgb};
use ratatui::style::Color;

use crate::settings::Depth;

/// Settles `auto` from the environment. `NO_COLOR` overrides any setting.
pub fn detect(wanted: Depth) -> Depth {
    match (wanted, crossterm::style::available_color_count()) {
        _ if crossterm::style::Colored::ansi_color_disabled() => Depth::None,
        (Depth::Auto, ..256) => Depth::Basic,
        (Depth::Auto, 256) => Depth::Indexed,
        (Depth::Auto, _) => Depth::TrueColor,
        (wanted, _) => wanted,
    }
}

pub fn reduce(color: Color, depth: Depth) -> Color {
    match (depth, color, rgb(color)) {
        (Depth::None, ..) => Color::Reset,
        (Depth::Indexed, Color::Rgb(..), Some(wanted)) => Color::Indexed(rgb_to_xterm(wanted).index()),
        // The first 16 indices are the terminal's own colours.
        (Depth::Basic, _, Some(wanted)) => Color::Indexed(Ansi256Color::from_ansi(rgb_to_ansi(wanted, VGA)).index()),
        _ => color,
    }
}

/// `None` for the colours that the terminal defines by name.
pub fn rgb(color: Color) -> Option<RgbColor> {
    match color {
        Color::Rgb(red, green, blue) => Some(RgbColor(red, green, blue)),
        Color::Indexed(index) => Some(xterm_to_rgb(index.into(), VGA)),
        _ => None,
    }
}
