//! Moving through lines, which lists, pages and logs all do by the same keys.

use super::keymap::Command;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Lines(isize),
    Pages(isize),
    To(usize),
}

impl Motion {
    pub fn of(command: Command) -> Option<Self> {
        Some(match command {
            Command::Up => Self::Lines(-1),
            Command::Down => Self::Lines(1),
            Command::PageUp => Self::Pages(-1),
            Command::PageDown => Self::Pages(1),
            Command::Top => Self::To(0),
            Command::Bottom => Self::To(usize::MAX),
            _ => return None,
        })
    }

    /// The lines that a page moves by, on a screen of this height.
    pub fn page(height: usize) -> isize {
        height.saturating_sub(1).max(1).cast_signed()
    }

    /// Where it leads, on a screen of this height.
    pub fn from(self, place: usize, height: usize, last: usize) -> usize {
        last.min(match self {
            Self::Lines(lines) => place.saturating_add_signed(lines),
            Self::Pages(pages) => place.saturating_add_signed(pages * Self::page(height)),
            Self::To(line) => line,
        })
    }
}
