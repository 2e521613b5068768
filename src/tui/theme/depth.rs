//! The nearest colour that a terminal can show.

use ratatui::style::Color;

use crate::settings::Depth;

pub type Rgb = [u8; 3];

/// The levels of the 6×6×6 cube that starts at index 16.
const LEVELS: [u8; 6] = [0, 95, 135, 175, 215, 255];
const FIRST_GREY: u8 = 232;

const BASIC: [(Color, Rgb); 16] = [
    (Color::Black, [0, 0, 0]),
    (Color::Red, [205, 0, 0]),
    (Color::Green, [0, 205, 0]),
    (Color::Yellow, [205, 205, 0]),
    (Color::Blue, [0, 0, 238]),
    (Color::Magenta, [205, 0, 205]),
    (Color::Cyan, [0, 205, 205]),
    (Color::Gray, [229, 229, 229]),
    (Color::DarkGray, [127, 127, 127]),
    (Color::LightRed, [255, 0, 0]),
    (Color::LightGreen, [0, 255, 0]),
    (Color::LightYellow, [255, 255, 0]),
    (Color::LightBlue, [92, 92, 255]),
    (Color::LightMagenta, [255, 0, 255]),
    (Color::LightCyan, [0, 255, 255]),
    (Color::White, [255, 255, 255]),
];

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
        (Depth::Indexed, Color::Rgb(..), Some(wanted)) => Color::Indexed(nearest_indexed(wanted)),
        (Depth::Basic, _, Some(wanted)) => {
            BASIC.iter().min_by_key(|(_, each)| distance(wanted, *each)).map_or(color, |(basic, _)| *basic)
        }
        _ => color,
    }
}

/// `None` for the colours that the terminal defines by name.
pub fn rgb(color: Color) -> Option<Rgb> {
    match color {
        Color::Rgb(red, green, blue) => Some([red, green, blue]),
        Color::Indexed(index) => Some(indexed(index)),
        _ => None,
    }
}

fn indexed(index: u8) -> Rgb {
    match index {
        ..16 => BASIC[usize::from(index)].1,
        16..FIRST_GREY => [36, 6, 1].map(|step| LEVELS[usize::from((index - 16) / step % 6)]),
        FIRST_GREY.. => [8 + 10 * (index - FIRST_GREY); 3],
    }
}

fn nearest_indexed(wanted: Rgb) -> u8 {
    let [red, green, blue] = wanted.map(|part| match part {
        ..48 => 0,
        48..115 => 1,
        _ => (part - 35) / 40,
    });
    let cube = 16 + 36 * red + 6 * green + blue;
    let brightness: u8 = wanted.iter().map(|part| part / 3).sum();
    let grey = FIRST_GREY + (brightness.saturating_sub(3) / 10).min(23);
    std::cmp::min_by_key(cube, grey, |&index| distance(wanted, indexed(index)))
}

fn distance(one: Rgb, other: Rgb) -> u32 {
    one.iter().zip(other).map(|(one, other)| u32::from(one.abs_diff(other)).pow(2)).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_indexed_colour_is_its_own_nearest() {
        for index in 16..=255 {
            assert_eq!(nearest_indexed(indexed(index)), index);
        }
        assert_eq!(reduce(Color::Rgb(250, 10, 20), Depth::Basic), Color::LightRed);
        assert_eq!(reduce(Color::Indexed(34), Depth::Basic), Color::Green);
    }
}
