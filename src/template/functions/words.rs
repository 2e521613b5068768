//! Abbreviating and wrapping. Sprig takes each byte for a character here, and so do we.

use super::{functions, strings::join};

const ELLIPSIS: &[u8] = b"...";

functions! { fn find;
    "abbrev"(width: i64, text: &[u8]) => if width < 4 { text.to_vec() } else { abbreviate(text, 0, width as usize) };
    "abbrevboth"(from: i64, width: i64, text: &[u8]) => match width < 4 || from > 0 && width < 7 {
        true => text.to_vec(),
        false => abbreviate(text, from.max(0) as usize, width as usize),
    };
    "nospace"(text: &[u8]) => match text.iter().any(is_space) {
        true => String::from_iter(text.iter().filter(|byte| !is_space(byte)).map(|byte| char::from(*byte))).into(),
        false => text.to_vec(),
    };
    "initials"(text: &[u8]) => {
        text.split(is_space).filter_map(|word| word.first().copied().map(char::from)).collect::<String>()
    };
    "wrap"(width: i64, text: &[u8]) => join(&lines(text, width, false), b"\n")?;
    "wrapWith"(width: i64, separator: &[u8], text: &[u8]) => {
        join(&lines(text, width, true), if separator.is_empty() { b"\n" } else { separator })?
    };
}

fn is_space(byte: &u8) -> bool {
    char::from(*byte).is_whitespace()
}

/// The width is at least 4, and at least 7 if the text is not kept from its start.
fn abbreviate(text: &[u8], from: usize, width: usize) -> Vec<u8> {
    if text.len() <= width {
        return text.to_vec();
    }
    let kept = width - ELLIPSIS.len();
    match from.min(text.len() - kept) {
        ..=4 => [&text[..kept], ELLIPSIS].concat(),
        from => [ELLIPSIS, &abbreviate(&text[from..], 0, kept)].concat(),
    }
}

fn lines(mut text: &[u8], width: i64, breaks_words: bool) -> Vec<&[u8]> {
    let (width, mut lines) = (width.max(1) as usize, Vec::new());
    while text.len() > width {
        if let Some(rest) = text.strip_prefix(b" ") {
            text = rest;
            continue;
        }
        let (end, next) = match memchr::memrchr(b' ', &text[..=width]) {
            Some(space) => (space, space + 1),
            None if breaks_words => (width, width),
            None => match memchr::memchr(b' ', text) {
                Some(space) => (space, space + 1),
                None => break,
            },
        };
        lines.push(&text[..end]);
        text = &text[next..];
    }
    lines.push(text);
    lines
}
