//! Writes a number of nanoseconds as Go and Sprig do: `1h30m0s`, or `2d`.

pub const SECOND: i64 = 1_000_000_000;
const MINUTE: i64 = 60 * SECOND;
const HOUR: i64 = 60 * MINUTE;
const DAY: i64 = 24 * HOUR;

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
