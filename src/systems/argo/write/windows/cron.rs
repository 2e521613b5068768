//! The five-field cron dialect of sync windows, which no crate speaks: weekday 7 is an error, `5/15` is not.

use std::str::FromStr;

use chrono::{Datelike, Months, NaiveDate, NaiveDateTime, NaiveTime, TimeDelta, Timelike};
use itertools::Itertools;

use crate::{model::Time, text::Zone};

const MONTHS: &[&str] = &["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];
const WEEKDAYS: &[&str] = &["sun", "mon", "tue", "wed", "thu", "fri", "sat"];
/// Argo CD looks this many years ahead for a firing.
const YEARS_SEARCHED: i32 = 5;

#[derive(Debug)]
pub struct Schedule {
    zone: Zone,
    minutes: Field,
    hours: Field,
    days: Field,
    months: Field,
    weekdays: Field,
}

#[derive(Debug, Default)]
struct Field {
    bits: u64,
    is_star: bool,
}

impl FromStr for Schedule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (zone, text) = match text.strip_prefix("TZ=").or_else(|| text.strip_prefix("CRON_TZ=")) {
            Some(zoned) => zoned.split_once(' ').unwrap_or((zoned, "")),
            None => ("UTC", text),
        };
        let (minutes, hours, days, months, weekdays) =
            text.split_whitespace().collect_tuple().ok_or("a schedule has exactly five fields")?;
        Ok(Self {
            zone: Zone::named(zone).ok_or_else(|| format!("{zone} is not a time zone"))?,
            minutes: Field::read(minutes, 0, 59, &[])?,
            hours: Field::read(hours, 0, 23, &[])?,
            days: Field::read(days, 1, 31, &[])?,
            months: Field::read(months, 1, 12, MONTHS)?,
            weekdays: Field::read(weekdays, 0, 6, WEEKDAYS)?,
        })
    }
}

impl Field {
    fn read(text: &str, min: u32, max: u32, names: &[&str]) -> Result<Self, String> {
        let number = |word: &str| match (min..).zip(names).find(|(_, name)| name.eq_ignore_ascii_case(word)) {
            Some((value, _)) => Ok(value),
            None => word.parse::<u32>().map_err(|_| format!("{word:?} is not a number")),
        };
        let mut field = Self::default();
        for part in text.split(',').filter(|part| !part.is_empty()) {
            let (range, step) = part.split_once('/').map_or((part, None), |(range, step)| (range, Some(step)));
            let (low, high) = range.split_once('-').map_or((range, None), |(low, high)| (low, Some(high)));
            let is_star = matches!(low, "*" | "?");
            let (first, last) = match (high, step) {
                _ if is_star => (min, max),
                (Some(high), _) => (number(low)?, number(high)?),
                (None, Some(_)) => (number(low)?, max),
                (None, None) => (number(low)?, number(low)?),
            };
            let step = step.map_or(Some(1), |step| step.parse::<usize>().ok().filter(|&step| step > 0));
            let step = step.ok_or_else(|| format!("the step of {part} is not a positive number"))?;
            if first < min || last > max || first > last {
                return Err(format!("{part} is not a range within {min}-{max}"));
            }
            field.bits |= (first..=last).step_by(step).map(|value| 1 << value).sum::<u64>();
            field.is_star |= is_star && step == 1;
        }
        Ok(field)
    }

    fn has(&self, value: u32) -> bool {
        self.bits >> value & 1 == 1
    }

    fn first_from(&self, value: u32) -> Option<u32> {
        Some(self.bits >> value).filter(|&later| later != 0).map(|later| value + later.trailing_zeros())
    }
}

impl Schedule {
    /// The first firing later than `time`; `None` for a schedule that never fires.
    pub fn next_after(&self, time: Time) -> Option<Time> {
        let mut local = self.zone.local(time).naive_local();
        loop {
            local = self.next_on_the_clock(local)?;
            if let Some(found) = self.zone.instants(local).find(|at| *at > time) {
                return Some(found);
            }
        }
    }

    fn next_on_the_clock(&self, after: NaiveDateTime) -> Option<NaiveDateTime> {
        let start = after.checked_add_signed(TimeDelta::minutes(1))?;
        let (mut day, mut from) = (start.date(), start.time());
        while day.year() <= after.year() + YEARS_SEARCHED {
            if !self.months.has(day.month()) {
                day = day.with_day(1)?.checked_add_months(Months::new(1))?;
            } else if self.fires_on(day)
                && let Some(time) = self.first_time_from(from)
            {
                return Some(day.and_time(time));
            } else {
                day = day.succ_opt()?;
            }
            from = NaiveTime::MIN;
        }
        None
    }

    fn fires_on(&self, day: NaiveDate) -> bool {
        let (by_date, by_weekday) = (self.days.has(day.day()), self.weekdays.has(day.weekday().num_days_from_sunday()));
        if self.days.is_star || self.weekdays.is_star { by_date && by_weekday } else { by_date || by_weekday }
    }

    fn first_time_from(&self, from: NaiveTime) -> Option<NaiveTime> {
        let (hour, minute) = match self.minutes.first_from(from.minute()) {
            Some(minute) if self.hours.has(from.hour()) => (from.hour(), minute),
            _ => (self.hours.first_from(from.hour() + 1)?, self.minutes.first_from(0)?),
        };
        NaiveTime::from_hms_opt(hour, minute, 0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn next(schedule: &str, after: &str) -> Option<String> {
        schedule.parse::<Schedule>().unwrap().next_after(after.parse().unwrap()).map(crate::text::timestamp)
    }

    #[test]
    fn firings_follow_argo_cds_dialect() {
        let monday = "2027-01-04T10:05:00Z";
        for (schedule, firing) in [
            ("* * * * *", "2027-01-04T10:06:00Z"),
            ("5/15 * * * *", "2027-01-04T10:20:00Z"),
            ("0 22 ? FEB mon-fri", "2027-02-01T22:00:00Z"),
            ("0 0 15 * 3", "2027-01-06T00:00:00Z"),
            ("0 0 */2 * 3", "2027-01-05T00:00:00Z"),
            ("0 0 */1 * 3", "2027-01-06T00:00:00Z"),
            ("0 0 29 2 *", "2028-02-29T00:00:00Z"),
            ("CRON_TZ=Asia/Kolkata 0 16 * * *", "2027-01-04T10:30:00Z"),
        ] {
            assert_eq!(next(schedule, monday).as_deref(), Some(firing), "{schedule}");
        }
        assert_eq!(next("0 0 30 2 *", monday), None);
    }

    #[test]
    fn other_dialects_are_errors() {
        for schedule in
            ["", "@daily", "* * * * 7", "* * * * * *", "0 0 L * *", "0 22-6 * * *", "*/0 * * * *", "TZ=Mars * * * * *"]
        {
            assert!(schedule.parse::<Schedule>().is_err(), "{schedule}");
        }
    }

    #[test]
    fn the_next_firing_is_the_first_minute_that_matches() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..200 {
            let mut field = |max: u32| match random.u8(..4) {
                0 => "*".to_owned(),
                1 => format!("*/{}", random.u32(1..=max)),
                2 => format!("{}-{max}", random.u32(..=max)),
                _ => format!("{},{}", random.u32(..=max), random.u32(..=max)),
            };
            let text = format!("{} {} * * {}", field(59), field(23), field(6));
            let schedule: Schedule = text.parse().unwrap();
            let start = Time::from_timestamp(random.i64(29_000_000..31_000_000) * 60, 0).unwrap();
            let scanned = (1..).map(|minutes| start + TimeDelta::minutes(minutes)).find(|time| {
                schedule.minutes.has(time.minute())
                    && schedule.hours.has(time.hour())
                    && schedule.weekdays.has(time.weekday().num_days_from_sunday())
            });
            assert_eq!(schedule.next_after(start + TimeDelta::seconds(random.i64(0..60))), scanned, "{text}");
        }
    }
}
