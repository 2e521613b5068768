//! Go's spelling of numbers and durations, which its YAML, its templates and Argo CD's settings share.

use std::{
    fmt::{Display, LowerExp},
    str::FromStr,
};

use chrono::TimeDelta;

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
pub fn shortest_float<F: Copy + Display + LowerExp + FromStr + PartialEq>(number: F) -> String {
    match split_exponent(&scientific(number)) {
        (_, -4..6) => positional(number),
        (digits, exponent) => with_exponent(digits, exponent),
    }
}

/// Rust's `{:e}`, with Go's last digit.
pub fn scientific<F: Copy + LowerExp + FromStr + PartialEq>(number: F) -> String {
    tie_to_even(number, format!("{number:e}"), |places| format!("{number:.places$e}"))
}

/// Rust's `{}`, with Go's last digit.
pub fn positional<F: Copy + Display + FromStr + PartialEq>(number: F) -> String {
    tie_to_even(number, number.to_string(), |places| format!("{number:.places$}"))
}

/// Of two shortest spellings that are equally near, Rust takes the larger, unless it is given the number of places.
fn tie_to_even<F: FromStr + PartialEq>(number: F, shortest: String, to_places: impl Fn(usize) -> String) -> String {
    let even = split_exponent(&shortest).0.split_once('.').map(|(_, fraction)| to_places(fraction.len()));
    even.filter(|even| even.parse().ok() == Some(number)).unwrap_or(shortest)
}

/// Splits what Rust's `{:e}` printed.
pub fn split_exponent(scientific: &str) -> (&str, i32) {
    scientific.split_once('e').map_or((scientific, 0), |(digits, exponent)| (digits, exponent.parse().unwrap_or(0)))
}

pub fn with_exponent(digits: &str, exponent: i32) -> String {
    format!("{digits}e{exponent:+03}")
}

/// A finite number as JSON: one with no fraction is an integer, as it is once Go has written it.
pub fn json_number(number: f64) -> Option<serde_json::Number> {
    let whole = (number.fract() == 0.0).then(|| serde_json::Number::from_i128(number.to_string().parse().ok()?));
    whole.flatten().or_else(|| serde_json::Number::from_f64(number))
}

/// `1h30m` or `1.5s`. humantime takes more than Go does, such as `1d` and `1h 30m`.
pub fn parse_duration(text: &str) -> Option<TimeDelta> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(TimeDelta::zero());
    }
    let is_numeric = |letter: char| letter.is_ascii_digit() || letter == '.';
    let mut total = 0_i64;
    loop {
        let (number, after) = rest.split_at(rest.find(|letter| !is_numeric(letter))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        total = total.checked_add(nanoseconds(number, unit)?)?;
        if after.is_empty() {
            return Some(TimeDelta::nanoseconds(if text.starts_with('-') { -total } else { total }));
        }
        rest = after;
    }
}

fn nanoseconds(number: &str, unit: &str) -> Option<i64> {
    let unit = match unit {
        "ns" => 1,
        "us" | "µs" | "μs" => 1_000,
        "ms" => 1_000_000,
        "s" => 1_000_000_000,
        "m" => 60_000_000_000,
        "h" => 3_600_000_000_000,
        _ => return None,
    };
    number.parse::<f64>().ok()?;
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let fraction = &fraction[..fraction.len().min(18)];
    let value = |digits: &str| if digits.is_empty() { Some(0) } else { digits.parse::<i64>().ok() };
    let part = value(fraction)? as f64 * (unit as f64 / 10_f64.powi(fraction.len() as i32));
    value(whole)?.checked_mul(unit)?.checked_add(part as i64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_are_gos() {
        for (text, seconds) in [("1h30m", 5400), ("90s", 90), ("1.5h", 5400), ("-2m", -120), ("0", 0), ("2000ms", 2)] {
            assert_eq!(parse_duration(text), Some(TimeDelta::seconds(seconds)), "{text}");
        }
        for bad in ["", "1", "1d", "h", "1h 30m", "1h30", "1.2.3s", "9999999h"] {
            assert_eq!(parse_duration(bad), None, "{bad}");
        }
    }
}
