//! Go's quoted strings and characters.

use std::{fmt::Write, sync::LazyLock};

use regex::Regex;

use super::runes;

pub fn is_printable(letter: char) -> bool {
    static VISIBLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"[\pL\pM\pN\pP\pS]").expect("the pattern is valid"));
    matches!(letter, ' '..='~') || !letter.is_ascii() && VISIBLE.is_match(letter.encode_utf8(&mut [0; 4]))
}

pub fn quote(text: &[u8], mark: char, ascii_only: bool) -> String {
    let mut out = String::with_capacity(text.len() + 2);
    out.push(mark);
    for rune in runes(text) {
        let _ = match rune {
            Ok(letter) if letter == mark || letter == '\\' => write!(out, "\\{letter}"),
            Ok(letter) if is_printable(letter) && (letter.is_ascii() || !ascii_only) => out.write_char(letter),
            Ok(letter @ '\x07'..='\r') => write!(out, "\\{}", char::from(b"abtnvfr"[letter as usize - 7])),
            Ok(letter @ ..='\x7f') => write!(out, "\\x{:02x}", u32::from(letter)),
            Ok(letter @ ..='\u{ffff}') => write!(out, "\\u{:04x}", u32::from(letter)),
            Ok(letter) => write!(out, "\\U{:08x}", u32::from(letter)),
            Err(byte) => write!(out, "\\x{byte:02x}"),
        };
    }
    out.push(mark);
    out
}

pub fn can_backquote(text: &[u8]) -> bool {
    runes(text).all(|rune| {
        rune.is_ok_and(|letter| letter == '\t' || !letter.is_ascii_control() && !"`\u{feff}".contains(letter))
    })
}
