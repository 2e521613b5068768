//! The digits of a finite float that is not negative.

use crate::text::go::{shortest_float, split_exponent, with_exponent};

/// `keeps_zeros` is the `#` flag, which also keeps the decimal point.
pub fn digits(size: f64, verb: char, precision: Option<usize>, keeps_zeros: bool) -> String {
    let text = match (verb.to_ascii_lowercase(), precision) {
        ('f', _) => format!("{size:.*}", precision.unwrap_or(6)),
        ('e', _) => {
            let scientific = format!("{size:.*e}", precision.unwrap_or(6));
            let (digits, exponent) = split_exponent(&scientific);
            with_exponent(digits, exponent)
        }
        (_, None) => shortest_float(size),
        (_, Some(precision)) => significant(size, precision.max(1)),
    };
    let wanted = if matches!(verb, 'g' | 'G' | 'v') { precision.unwrap_or(6) } else { 0 };
    let text = if keeps_zeros { with_zeros(&text, wanted) } else { text };
    if verb.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text }
}

fn significant(size: f64, count: usize) -> String {
    let trimmed = |digits: &str| {
        if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.') } else { digits }.to_owned()
    };
    let scientific = format!("{size:.*e}", count - 1);
    let (digits, exponent) = split_exponent(&scientific);
    match usize::try_from(count as i64 - 1 - i64::from(exponent)) {
        Ok(decimals) if exponent >= -4 => trimmed(&format!("{size:.decimals$}")),
        _ => with_exponent(&trimmed(digits), exponent),
    }
}

fn with_zeros(text: &str, wanted: usize) -> String {
    let (digits, exponent) = text.split_at(text.find('e').unwrap_or(text.len()));
    let present = digits
        .trim_start_matches(['0', '.'])
        .bytes()
        .filter(u8::is_ascii_digit)
        .count()
        .max(usize::from(digits == "0"));
    let point = if digits.contains('.') { "" } else { "." };
    format!("{digits}{point}{}{exponent}", "0".repeat(wanted.saturating_sub(present)))
}
