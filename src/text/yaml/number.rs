//! Go's spelling of numbers, which its YAML and its templates share.

use std::fmt::LowerExp;

/// An integer literal with an optional sign and a `0x`, `0o`, `0b` or `0` prefix. `_` may separate digits.
pub fn parse_int(text: &str) -> Option<i128> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        [b'1'..=b'9', ..] => (10, unsigned),
        _ => return None,
    };
    if digits.is_empty() || digits.ends_with('_') || digits.contains("__") {
        return None;
    }
    let size = digits
        .chars()
        .filter(|digit| *digit != '_')
        .try_fold(0_u64, |size, digit| size.checked_mul(radix.into())?.checked_add(digit.to_digit(radix)?.into()))?;
    Some(if text.starts_with('-') { -i128::from(size) } else { size.into() })
}

/// The fewest digits that identify a finite number, with an exponent from a million up and below 0.0001.
pub fn shortest(number: impl LowerExp + ToString) -> String {
    let scientific = format!("{number:e}");
    match split_exponent(&scientific) {
        (_, -4..6) => number.to_string(),
        (digits, exponent) => with_exponent(digits, exponent),
    }
}

/// Splits what Rust's `{:e}` printed.
pub fn split_exponent(scientific: &str) -> (&str, i32) {
    scientific.split_once('e').map_or((scientific, 0), |(digits, exponent)| (digits, exponent.parse().unwrap_or(0)))
}

pub fn with_exponent(digits: &str, exponent: i32) -> String {
    format!("{digits}e{exponent:+03}")
}

/// A finite number as JSON: one with no fraction is an integer, as it is once Go has written it.
pub fn to_json(number: f64) -> Option<serde_json::Number> {
    let whole = (number.fract() == 0.0).then(|| serde_json::Number::from_i128(number.to_string().parse().ok()?));
    whole.flatten().or_else(|| serde_json::Number::from_f64(number))
}
