//! Durations as Argo CD takes them.

use chrono::TimeDelta;

/// Reads Go's notation, such as `1h30m` or `1.5s`, in which Argo CD takes durations. It has no unit for days.
pub fn go_duration(text: &str) -> Option<TimeDelta> {
    let (sign, mut rest) =
        text.strip_prefix('-').map_or((1.0, text.strip_prefix('+').unwrap_or(text)), |rest| (-1.0, rest));
    if rest == "0" {
        return Some(TimeDelta::zero());
    }
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut nanoseconds = 0.0;
    loop {
        let (number, after) = rest.split_at(rest.find(|c| !is_numeric(c))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let scale = match unit {
            "ns" => 1.0,
            "us" | "µs" | "μs" => 1e3,
            "ms" => 1e6,
            "s" => 1e9,
            "m" => 60e9,
            "h" => 3600e9,
            _ => return None,
        };
        nanoseconds += number.parse::<f64>().ok()? * scale;
        rest = after;
        if rest.is_empty() {
            return (nanoseconds < i64::MAX as f64).then(|| TimeDelta::nanoseconds((sign * nanoseconds) as i64));
        }
    }
}

/// `1h30m`, or a bare number of seconds.
pub fn duration_or_seconds(text: &str) -> Option<TimeDelta> {
    text.parse().map_or_else(|_| go_duration(text), TimeDelta::try_seconds)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_are_gos() {
        for (text, seconds) in [("1h30m", 5400), ("90s", 90), ("1.5h", 5400), ("-2m", -120), ("0", 0), ("2000ms", 2)] {
            assert_eq!(go_duration(text), Some(TimeDelta::seconds(seconds)), "{text}");
        }
        for bad in ["", "1", "1d", "h", "1h 30m", "1h30", "1.2.3s", "9999999h"] {
            assert_eq!(go_duration(bad), None, "{bad}");
        }
    }
}
