//! JSON, base 64 and base 32. Most of Sprig's functions here swallow errors, or return them as their text.

use data_encoding::{BASE32, BASE64, Encoding};

use super::{call::Whole, functions};
use crate::template::{
    error::Result,
    format::json::{self, Style},
    value::Value,
};

functions! { fn find;
    "toJson"(value: Whole) => or_else(json::encode(&value, Style::Compact), String::new())?;
    "toPrettyJson"(value: Whole) => or_else(json::encode(&value, Style::Indented), String::new())?;
    "fromJson"(text: &[u8]) => or_else(json::decode(text), Value::Nil)?;
    "mustToJson"(value: Whole) => json::encode(&value, Style::Compact)?;
    "mustToPrettyJson"(value: Whole) => json::encode(&value, Style::Indented)?;
    "toRawJson" | "mustToRawJson"(value: Whole) => json::encode(&value, Style::Raw)?;
    "mustFromJson"(text: &[u8]) => json::decode(text)?;
    "b64enc"(text: &[u8]) => BASE64.encode(text);
    "b32enc"(text: &[u8]) => BASE32.encode(text);
    "b64dec"(text: &[u8]) => base64(text).unwrap_or_else(String::into_bytes);
    "b32dec"(text: &[u8]) => base32(text).unwrap_or_else(String::into_bytes);
}

/// Swallows only what Go would: our own limits still count.
pub fn or_else<T>(result: Result<T>, fallback: T) -> Result<T> {
    result.or_else(|error| if error.go_fails_too() { Ok(fallback) } else { Err(error) })
}

fn is_line_end(byte: &u8) -> bool {
    matches!(byte, b'\r' | b'\n')
}

/// The error is Go's, down to its position, since `b64dec` prints it.
pub fn base64(text: &[u8]) -> std::result::Result<Vec<u8>, String> {
    let is_digit = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');
    let mut marks = text.iter().enumerate().filter(|(_, byte)| !is_line_end(byte)).peekable();
    let digits: Vec<u8> =
        std::iter::from_fn(|| marks.next_if(|(_, byte)| is_digit(byte))).map(|(_, byte)| *byte).collect();
    let fault = match (digits.len() % 4, marks.next(), marks.next()) {
        (0, None, _) => None,
        (partial, None, _) => Some(text.len() - partial),
        (2, Some((_, b'=')), None) => Some(text.len()),
        (2, Some((_, b'=')), Some((_, b'='))) => marks.next().map(|(at, _)| at),
        (2, Some((_, b'=')), Some((at, _))) => Some(at - 1),
        (3, Some((_, b'=')), extra) => extra.map(|(at, _)| at),
        (_, Some((at, _)), _) => Some(at),
    };
    fault.map_or_else(|| Ok(unpadded(&BASE64, &digits)), |at| Err(format!("illegal base64 data at input byte {at}")))
}

fn base32(text: &[u8]) -> std::result::Result<Vec<u8>, String> {
    let text: Vec<u8> = text.iter().copied().filter(|byte| !is_line_end(byte)).collect();
    let (digits, rest) =
        text.split_at(text.iter().take_while(|byte| matches!(byte, b'A'..=b'Z' | b'2'..=b'7')).count());
    let partial = digits.len() % 8;
    let fault = match rest {
        [] => (partial > 0).then(|| text.len() - partial),
        [b'=', ..] if partial >= 2 && rest.len() <= 8 => match rest.get(..8 - partial) {
            None => Some(text.len()),
            Some(padding) => {
                let stray = padding.iter().position(|byte| *byte != b'=');
                stray.map(|at| digits.len() + at - 1).or(matches!(partial, 3 | 6).then_some(digits.len()))
            }
        },
        _ => Some(digits.len()),
    };
    fault.map_or_else(|| Ok(unpadded(&BASE32, digits)), |at| Err(format!("illegal base32 data at input byte {at}")))
}

/// Decodes digits known to be valid. Go ignores the bits left over at the end.
fn unpadded(encoding: &Encoding, digits: &[u8]) -> Vec<u8> {
    let mut rules = encoding.specification();
    (rules.padding, rules.check_trailing_bits) = (None, false);
    rules.encoding().ok().and_then(|lenient| lenient.decode(digits).ok()).unwrap_or_default()
}
