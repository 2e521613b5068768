//! Reads a time by a layout.

use chrono::{Datelike, FixedOffset, NaiveDate};

use super::{
    Time,
    layout::{MONTHS, Piece, WEEKDAYS, pieces},
};

pub fn time(layout: &str, text: &str) -> Option<Time> {
    let mut reading = Reading { rest: text, ..Reading::default() };
    let pieces: Vec<Piece> = pieces(layout).collect();
    for (at, piece) in pieces.iter().enumerate() {
        match *piece {
            Piece::Literal(' ') if at > 0 && pieces[at - 1] == *piece => {}
            Piece::Literal(' ') => reading.spaces()?,
            Piece::Literal(letter) => reading.rest = reading.rest.strip_prefix(letter)?,
            Piece::Fraction(shape) if shape.ends_with('0') => {
                (reading.fraction(shape.len() - 1) == shape.len() - 1).then_some(())?
            }
            Piece::Fraction(_) => drop(reading.fraction(usize::MAX)),
            Piece::Field(field) => reading.field(field)?,
        }
        // Seconds may have a fraction that the layout does not show.
        let next = || pieces[at + 1..].iter().find(|piece| !matches!(piece, Piece::Literal(_)));
        if matches!(piece, Piece::Field("5" | "05")) && !matches!(next(), Some(Piece::Fraction(_))) {
            reading.fraction(usize::MAX);
        }
    }
    reading.finish()
}

#[derive(Default)]
struct Reading<'a> {
    rest: &'a str,
    year: u32,
    month: Option<u32>,
    day: Option<u32>,
    day_of_year: Option<u32>,
    hour: u32,
    minute: u32,
    second: u32,
    nanosecond: u32,
    is_afternoon: Option<bool>,
    offset: Option<i32>,
    zone: &'a str,
}

impl<'a> Reading<'a> {
    fn advance(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        taken
    }

    fn take(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn spaces(&mut self) -> Option<()> {
        (self.rest.is_empty() || self.take(" ")).then(|| self.rest = self.rest.trim_start_matches(' '))
    }

    fn number(&mut self, least: usize, most: usize) -> Option<u32> {
        let length = self.rest.bytes().take(most).take_while(u8::is_ascii_digit).count();
        self.advance(length).parse().ok().filter(|_| length >= least)
    }

    /// Its position from 1, in any case.
    fn name(&mut self, names: &[&str], is_short: bool) -> Option<u32> {
        let names = names.iter().map(|name| if is_short { &name[..3] } else { name });
        let (at, name) = (1..)
            .zip(names)
            .find(|(_, name)| self.rest.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name)))?;
        self.advance(name.len());
        Some(at)
    }

    /// How many digits it had.
    fn fraction(&mut self, most: usize) -> usize {
        let digits = self
            .rest
            .strip_prefix(['.', ','])
            .unwrap_or_default()
            .bytes()
            .take(most)
            .take_while(u8::is_ascii_digit)
            .count();
        if digits > 0 {
            self.nanosecond = format!("{:0<9.9}", &self.advance(digits + 1)[1..]).parse().unwrap_or(0);
        }
        digits
    }

    fn field(&mut self, field: &str) -> Option<()> {
        let least = if field.starts_with('0') { field.len() } else { 1 };
        for _ in field.matches('_') {
            self.take(" ");
        }
        match field {
            "2006" => self.year = self.number(4, 4)?,
            "06" => self.year = self.number(2, 2).map(|year| year + if year >= 69 { 1900 } else { 2000 })?,
            "January" | "Jan" => self.month = Some(self.name(&MONTHS, field == "Jan")?),
            "Monday" | "Mon" => drop(self.name(&WEEKDAYS, field == "Mon")?),
            "1" | "01" => self.month = Some(self.number(least, 2).filter(|month| (1..=12).contains(month))?),
            "2" | "02" | "_2" => self.day = Some(self.number(least, 2)?),
            "002" | "__2" => self.day_of_year = Some(self.number(least, 3)?),
            "15" => self.hour = self.number(1, 2).filter(|hour| *hour < 24)?,
            "3" | "03" => self.hour = self.number(least, 2).filter(|hour| *hour <= 12)?,
            "4" | "04" => self.minute = self.number(least, 2).filter(|minute| *minute < 60)?,
            "5" | "05" => self.second = self.number(least, 2).filter(|second| *second < 60)?,
            "PM" | "pm" if self.take(field) => self.is_afternoon = Some(true),
            "PM" | "pm" => {
                self.is_afternoon = Some(self.take(if field == "PM" { "AM" } else { "am" }).then_some(false)?)
            }
            "MST" => self.zone = self.zone_name()?,
            _ if field.starts_with('Z') && self.take("Z") => self.zone = "UTC",
            _ => self.offset = Some(self.signed_offset(field)?),
        }
        Some(())
    }

    fn zone_name(&mut self) -> Option<&'a str> {
        let capitals = self.rest.bytes().take_while(u8::is_ascii_uppercase).count();
        let hours = |text: &str| {
            let digits = text.strip_prefix(['+', '-'])?;
            let length = digits.bytes().take_while(u8::is_ascii_digit).count();
            digits[..length].parse().is_ok_and(|hours: u8| hours < 24).then_some(length + 1)
        };
        let length = match self.rest.get(..3)? {
            "UTC" => 3,
            "GMT" => 3 + hours(&self.rest[3..]).unwrap_or(0),
            _ if ["ChST", "MeST"].iter().any(|name| self.rest.starts_with(name))
                || capitals == 4 && self.rest.starts_with("WITA") =>
            {
                4
            }
            _ if capitals == 3 || matches!(capitals, 4 | 5) && self.rest[..capitals].ends_with('T') => capitals,
            _ => hours(self.rest)?,
        };
        Some(self.advance(length))
    }

    fn signed_offset(&mut self, shape: &str) -> Option<i32> {
        let sign = if self.take("-") { -1 } else { self.take("+").then_some(1)? };
        let count = shape.bytes().filter(u8::is_ascii_digit).count() / 2;
        let mut seconds = 0;
        for (unit, most) in [(3600, 24), (60, 60), (1, 60)].into_iter().take(count) {
            if unit < 3600 && shape.contains(':') && !self.take(":") {
                return None;
            }
            seconds += unit * self.number(2, 2).filter(|part| *part <= most)? as i32;
        }
        Some(sign * seconds)
    }

    fn finish(self) -> Option<Time> {
        let date = match self.day_of_year {
            Some(day) => NaiveDate::from_yo_opt(self.year as i32, day).filter(|date| {
                self.month.is_none_or(|month| month == date.month()) && self.day.is_none_or(|day| day == date.day())
            }),
            None => NaiveDate::from_ymd_opt(self.year as i32, self.month.unwrap_or(1), self.day.unwrap_or(1)),
        };
        let hour = match (self.is_afternoon, self.hour) {
            (Some(true), hour @ ..12) => hour + 12,
            (Some(false), 12) => 0,
            (_, hour) => hour,
        };
        let clock =
            date.filter(|_| self.rest.is_empty())?.and_hms_nano_opt(hour, self.minute, self.second, self.nanosecond)?;
        let at = match self.offset.filter(|_| self.zone != "UTC") {
            Some(offset) => clock.and_local_timezone(FixedOffset::east_opt(offset)?).single()?,
            // A zone known only by name is read as UTC, though `GMT+2` is then shown two hours on.
            None => {
                let hours = self.zone.strip_prefix("GMT").and_then(|hours| hours.parse().ok()).unwrap_or(0);
                clock.and_utc().with_timezone(&FixedOffset::east_opt(3600 * hours)?)
            }
        };
        let zone = if self.zone.is_empty() && self.offset.unwrap_or(0) == 0 { "UTC" } else { self.zone };
        Some(Time { at, zone: zone.to_owned() })
    }
}
