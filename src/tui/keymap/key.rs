//! A key, as settings and hints spell it.

use std::{fmt, str::FromStr};

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key {
    code: KeyCode,
    /// Shift is in the code: `G`, `shift-tab`.
    modifiers: KeyModifiers,
}

const MODIFIERS: [(&str, KeyModifiers); 2] = [("ctrl-", KeyModifiers::CONTROL), ("alt-", KeyModifiers::ALT)];

const NAMES: [(&str, KeyCode); 16] = [
    ("enter", KeyCode::Enter),
    ("esc", KeyCode::Esc),
    ("space", KeyCode::Char(' ')),
    ("tab", KeyCode::Tab),
    ("shift-tab", KeyCode::BackTab),
    ("backspace", KeyCode::Backspace),
    ("delete", KeyCode::Delete),
    ("insert", KeyCode::Insert),
    ("up", KeyCode::Up),
    ("down", KeyCode::Down),
    ("left", KeyCode::Left),
    ("right", KeyCode::Right),
    ("pageup", KeyCode::PageUp),
    ("pagedown", KeyCode::PageDown),
    ("home", KeyCode::Home),
    ("end", KeyCode::End),
];

impl Key {
    /// Leaves from anywhere, however keys are bound.
    pub const INTERRUPT: Self = Self { code: KeyCode::Char('c'), modifiers: KeyModifiers::CONTROL };

    /// The place, from 0, that the keys 1 to 9 choose among tabs or a menu's lines.
    pub fn place(self) -> Option<usize> {
        match self.code {
            KeyCode::Char(digit @ '1'..='9') if self.modifiers.is_empty() => Some(digit as usize - '1' as usize),
            _ => None,
        }
    }
}

impl From<KeyEvent> for Key {
    fn from(event: KeyEvent) -> Self {
        Self { code: event.code, modifiers: event.modifiers & (KeyModifiers::CONTROL | KeyModifiers::ALT) }
    }
}

impl FromStr for Key {
    type Err = String;

    fn from_str(spelling: &str) -> Result<Self, String> {
        let (mut name, mut modifiers) = (spelling, KeyModifiers::NONE);
        for (prefix, modifier) in MODIFIERS {
            if let Some(rest) = name.strip_prefix(prefix) {
                (name, modifiers) = (rest, modifiers | modifier);
            }
        }
        let named = NAMES.iter().find(|(each, _)| *each == name).map(|&(_, code)| code);
        let function = || name.strip_prefix('f')?.parse().ok().filter(|number| (1..=12).contains(number));
        let code = named.or_else(|| name.parse().ok().map(KeyCode::Char)).or_else(|| function().map(KeyCode::F));
        code.map(|code| Self { code, modifiers }).ok_or_else(|| {
            let nearest = text::nearest(name, NAMES.map(|(name, _)| name)).unwrap_or_default();
            format!("`{spelling}` is not a key; did you mean `{nearest}`? Others are written `G`, `ctrl-d` or `f5`")
        })
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (prefix, _) in MODIFIERS.iter().filter(|(_, modifier)| self.modifiers.contains(*modifier)) {
            f.write_str(prefix)?;
        }
        match (NAMES.iter().find(|(_, code)| *code == self.code), self.code) {
            (Some((name, _)), _) => f.write_str(name),
            (None, KeyCode::F(number)) => write!(f, "f{number}"),
            (None, code) => write!(f, "{code}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_print_as_they_are_spelt() {
        for spelling in ["G", "f", "f5", "-", "ctrl--", "ctrl-alt-x", "shift-tab", "space", "é"] {
            assert_eq!(spelling.parse::<Key>().unwrap().to_string(), spelling);
        }
        assert!("entr".parse::<Key>().unwrap_err().contains("did you mean `enter`"));
        assert!("".parse::<Key>().is_err() && "f13".parse::<Key>().is_err());
    }
}
