//! Dates that do not come from the clock. The controller's own zone is taken to be UTC, as in its image.

mod duration;
mod layout;
mod parse;

use std::fmt;

use chrono::{DateTime, Datelike, FixedOffset, Months, TimeDelta, Timelike};

pub use self::layout::{MONTHS, WEEKDAYS};
use super::{encoding::or_else, functions, numbers::parse_saturating};
use crate::{
    template::{
        error::{Error, Result},
        value::{IntType, Value},
    },
    text::Zone,
    text::go::parse_duration,
};

/// Go's zero time, the start of the year 1, in Unix seconds.
const ZERO: i64 = -62_135_596_800;
const HTML_DATE: &str = "2006-01-02";

#[derive(Clone, PartialEq)]
pub struct Time {
    at: DateTime<FixedOffset>,
    /// The zone's abbreviation, if it has one.
    zone: String,
}

functions! { fn find;
    "date"(layout: &str, time: &Value) => in_zone(time, "UTC")?.format(layout);
    "dateInZone" | "date_in_zone"(layout: &str, time: &Value, zone: &str) => in_zone(time, zone)?.format(layout);
    "htmlDate"(time: &Value) => in_zone(time, "UTC")?.format(HTML_DATE);
    "htmlDateInZone"(time: &Value, zone: &str) => in_zone(time, zone)?.format(HTML_DATE);
    "toDate"(layout: &str, text: &str) => parse::time(layout, text).map_or_else(|| Time::from_unix(ZERO), Ok)?;
    "mustToDate"(layout: &str, text: &str) => {
        parse::time(layout, text).ok_or_else(|| Error::failed(format!("cannot parse {text:?} as {layout:?}")))?
    };
    "dateModify" | "date_modify"(change: &str, time: &Time) => or_else(time.moved(change), time.clone())?;
    "mustDateModify" | "must_date_modify"(change: &str, time: &Time) => time.moved(change)?;
    "unixEpoch"(time: &Time) => time.at.timestamp().to_string();
    "duration"(seconds: &Value) => duration::format(match seconds {
        Value::Text(text) => parse_saturating(&String::from_utf8_lossy(text)),
        Value::Int(seconds, IntType::Int64) => *seconds,
        _ => 0,
    }.wrapping_mul(duration::SECOND));
    "durationRound"(length: &Value) => duration::largest_unit(match length {
        Value::Text(text) => {
            parse_duration(&String::from_utf8_lossy(text)).and_then(|span| span.num_nanoseconds()).unwrap_or(0)
        }
        Value::Int(nanoseconds, IntType::Int64) => *nanoseconds,
        Value::Time(_) => return Err(reads_the_clock()),
        _ => 0,
    });
}

functions! { fn method;
    "Year"(time: &Time) => Value::int(time.at.year());
    "Month"(time: &Time) => Value::Int(time.at.month().into(), IntType::Month);
    "Day"(time: &Time) => Value::int(time.at.day());
    "YearDay"(time: &Time) => Value::int(time.at.ordinal());
    "Weekday"(time: &Time) => Value::Int(time.at.weekday().num_days_from_sunday().into(), IntType::Weekday);
    "Hour"(time: &Time) => Value::int(time.at.hour());
    "Minute"(time: &Time) => Value::int(time.at.minute());
    "Second"(time: &Time) => Value::int(time.at.second());
    "Nanosecond"(time: &Time) => Value::int(time.at.nanosecond());
    "Unix"(time: &Time) => time.at.timestamp();
    "UnixMilli"(time: &Time) => time.at.timestamp_millis();
    "IsZero"(time: &Time) => time.at.timestamp() == ZERO && time.at.nanosecond() == 0;
    "UTC" | "Local"(time: &Time) => Time::utc(time.at.to_utc());
    "String"(time: &Time) => time.to_string();
    "Format"(layout: &str, time: &Time) => time.format(layout);
    "Before"(other: &Time, time: &Time) => time.at < other.at;
    "After"(other: &Time, time: &Time) => time.at > other.at;
    "Equal"(other: &Time, time: &Time) => time.at == other.at;
    "AddDate"(years: i64, months: i64, days: i64, time: &Time) => time.with(add_date(time.at, years, months, days))?;
}

pub fn reads_the_clock() -> Error {
    Error::unsupported("it reads the clock, so its result cannot be reproduced")
}

fn out_of_range() -> Error {
    Error::unsupported("the date is too far from ours")
}

impl Time {
    fn utc(at: DateTime<chrono::Utc>) -> Self {
        Self { at: at.fixed_offset(), zone: "UTC".to_owned() }
    }

    fn from_unix(seconds: i64) -> Result<Self> {
        DateTime::from_timestamp(seconds, 0).map(Self::utc).ok_or_else(out_of_range)
    }

    fn with(&self, at: Option<DateTime<FixedOffset>>) -> Result<Self> {
        Ok(Self { at: at.ok_or_else(out_of_range)?, zone: self.zone.clone() })
    }

    fn moved(&self, change: &str) -> Result<Self> {
        let change = parse_duration(change).ok_or_else(|| Error::failed(format!("invalid duration {change:?}")))?;
        self.with(self.at.checked_add_signed(change))
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.format("2006-01-02 15:04:05.999999999 -0700 MST"))
    }
}

/// Sprig takes anything but a time or an integer, a parameter's number included, to mean now. An unknown zone is UTC.
fn in_zone(time: &Value, zone: &str) -> Result<Time> {
    let at = match time {
        Value::Time(time) => time.at,
        Value::Int(seconds, IntType::Int | IntType::Int64) => Time::from_unix(*seconds)?.at,
        _ => return Err(reads_the_clock()),
    };
    let zone = Zone::named(zone).unwrap_or_default();
    Ok(Time { at: zone.local(at.to_utc()), zone: zone.abbreviation(at.to_utc()) })
}

/// Days beyond the end of a month run on into the next.
fn add_date(at: DateTime<FixedOffset>, years: i64, months: i64, days: i64) -> Option<DateTime<FixedOffset>> {
    let months = years.checked_mul(12)?.checked_add(months)?;
    let (first, distance) = (at.with_day(1)?, Months::new(months.unsigned_abs().try_into().ok()?));
    let moved = if months < 0 { first.checked_sub_months(distance) } else { first.checked_add_months(distance) };
    moved?.checked_add_signed(TimeDelta::try_days(days.checked_add(at.day0().into())?)?)
}
