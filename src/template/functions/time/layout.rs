//! Go's layouts, which show how `Mon Jan 2 15:04:05 MST 2006` would be written. chrono knows only strftime's.

use chrono::{Datelike, Timelike};

use super::Time;

pub const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/// Where one starts with another, the longer comes first.
const FIELDS: [&str; 33] = [
    "January",
    "Jan",
    "Monday",
    "Mon",
    "MST",
    "2006",
    "002",
    "01",
    "02",
    "03",
    "04",
    "05",
    "06",
    "15",
    "1",
    "2",
    "_2",
    "__2",
    "3",
    "4",
    "5",
    "PM",
    "pm",
    "-070000",
    "-07:00:00",
    "-0700",
    "-07:00",
    "-07",
    "Z070000",
    "Z07:00:00",
    "Z0700",
    "Z07:00",
    "Z07",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Piece<'a> {
    Literal(char),
    Field(&'static str),
    /// `.000` or `,999`: a fraction of a second, with or without its final zeros.
    Fraction(&'a str),
}

pub fn pieces(mut layout: &str) -> impl Iterator<Item = Piece<'_>> {
    std::iter::from_fn(move || {
        let first = layout.chars().next()?;
        let (piece, length) = match (fraction(layout), field(layout)) {
            (Some(fraction), _) => (Piece::Fraction(fraction), fraction.len()),
            (_, Some(field)) => (Piece::Field(field), field.len()),
            _ => (Piece::Literal(first), first.len_utf8()),
        };
        layout = &layout[length..];
        Some(piece)
    })
}

fn field(layout: &str) -> Option<&'static str> {
    let field = FIELDS.into_iter().find(|field| layout.starts_with(field))?;
    let is_part_of_word =
        matches!(field, "Jan" | "Mon") && layout[3..].starts_with(|next: char| next.is_ascii_lowercase());
    (!is_part_of_word && !layout.starts_with("_2006")).then_some(field)
}

fn fraction(layout: &str) -> Option<&str> {
    let digits = layout.strip_prefix(['.', ','])?;
    let rest = digits.trim_start_matches(digits.chars().next().filter(|digit| matches!(digit, '0' | '9'))?);
    (!rest.starts_with(|next: char| next.is_ascii_digit())).then(|| &layout[..layout.len() - rest.len()])
}

impl Time {
    pub fn format(&self, layout: &str) -> String {
        let written = |piece| match piece {
            Piece::Literal(letter) => letter.to_string(),
            Piece::Field(field) => self.field(field),
            Piece::Fraction(shape) => {
                let mut text = format!("{}{:09}", &shape[..1], self.at.nanosecond());
                text.truncate(shape.len());
                if shape.ends_with('9') {
                    text.trim_end_matches('0').trim_end_matches(['.', ',']).to_owned()
                } else {
                    text
                }
            }
        };
        pieces(layout).map(written).collect()
    }

    fn field(&self, field: &str) -> String {
        let at = self.at;
        let (month, weekday) = (MONTHS[at.month0() as usize], WEEKDAYS[at.weekday().num_days_from_sunday() as usize]);
        let number = match field {
            "January" => return month.to_owned(),
            "Jan" => return month[..3].to_owned(),
            "Monday" => return weekday.to_owned(),
            "Mon" => return weekday[..3].to_owned(),
            "PM" | "pm" if at.hour12().0 => return field.to_owned(),
            "PM" | "pm" => return field.replace('P', "A").replace('p', "a"),
            "MST" if self.zone.is_empty() => return self.offset("-0700"),
            "MST" => return self.zone.clone(),
            "2006" => return format!("{}{:04}", if at.year() < 0 { "-" } else { "" }, at.year().abs()),
            "06" => at.year().max(0) as u32 % 100,
            "1" | "01" => at.month(),
            "2" | "02" | "_2" => at.day(),
            "002" | "__2" => at.ordinal(),
            "15" => at.hour(),
            "3" | "03" => at.hour12().1,
            "4" | "04" => at.minute(),
            "5" | "05" => at.second(),
            _ => return self.offset(field),
        };
        let width = field.len();
        if field.starts_with('_') { format!("{number:width$}") } else { format!("{number:0width$}") }
    }

    fn offset(&self, shape: &str) -> String {
        let seconds = self.at.offset().local_minus_utc();
        if seconds == 0 && shape.starts_with('Z') {
            return "Z".to_owned();
        }
        let size = seconds.abs();
        let parts = [size / 3600, size / 60 % 60, size % 60].map(|part| format!("{part:02}"));
        let count = shape.bytes().filter(u8::is_ascii_digit).count() / 2;
        format!(
            "{}{}",
            if seconds < 0 { '-' } else { '+' },
            parts[..count].join(if shape.contains(':') { ":" } else { "" })
        )
    }
}
