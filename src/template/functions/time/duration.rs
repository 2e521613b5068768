//! Go's durations, such as `1h30m`, counted in nanoseconds.

pub const SECOND: i64 = 1_000_000_000;
const MINUTE: i64 = 60 * SECOND;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;

pub fn parse(text: &str) -> Option<i64> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let is_numeric = |letter: char| letter.is_ascii_digit() || letter == '.';
    let mut total = 0_i64;
    loop {
        let (number, after) = rest.split_at(rest.find(|letter| !is_numeric(letter))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        total = total.checked_add(term(number, unit)?)?;
        if after.is_empty() {
            return Some(if text.starts_with('-') { -total } else { total });
        }
        rest = after;
    }
}

fn term(number: &str, unit: &str) -> Option<i64> {
    let unit = match unit {
        "ns" => 1,
        "us" | "µs" | "μs" => 1_000,
        "ms" => 1_000_000,
        "s" => SECOND,
        "m" => MINUTE,
        "h" => HOUR,
        _ => return None,
    };
    number.parse::<f64>().ok()?;
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let fraction = &fraction[..fraction.len().min(18)];
    let value = |digits: &str| if digits.is_empty() { Some(0) } else { digits.parse::<i64>().ok() };
    let part = value(fraction)? as f64 * (unit as f64 / 10_f64.powi(fraction.len() as i32));
    value(whole)?.checked_mul(unit)?.checked_add(part as i64)
}

pub fn format(length: i64) -> String {
    let (sign, size) = (if length < 0 { "-" } else { "" }, length.unsigned_abs());
    let decimal = |size: u64, places: u32| {
        let unit = 10_u64.pow(places);
        let text = format!("{}.{:02$}", size / unit, size % unit, places as usize);
        text.trim_end_matches('0').trim_end_matches('.').to_owned()
    };
    let (hours, minutes, seconds) = (size / HOUR as u64, size / MINUTE as u64 % 60, decimal(size % MINUTE as u64, 9));
    match size {
        1..1_000 => format!("{sign}{size}ns"),
        1_000..1_000_000 => format!("{sign}{}µs", decimal(size, 3)),
        1_000_000..1_000_000_000 => format!("{sign}{}ms", decimal(size, 6)),
        _ if hours > 0 => format!("{sign}{hours}h{minutes}m{seconds}s"),
        _ if minutes > 0 => format!("{sign}{minutes}m{seconds}s"),
        _ => format!("{sign}{seconds}s"),
    }
}

/// Counts in the largest unit that the length exceeds.
pub fn largest_unit(length: i64) -> String {
    let units = [(365 * DAY, "y"), (30 * DAY, "mo"), (DAY, "d"), (HOUR, "h"), (MINUTE, "m"), (SECOND, "s")];
    let size = length.saturating_abs();
    units.iter().find(|(unit, _)| size > *unit).map_or("0s".to_owned(), |(unit, name)| format!("{}{name}", size / unit))
}
