//! What an unquoted scalar means.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::go;

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Null,
    Bool(bool),
    Int(i128),
    Float(f64),
    Text,
}

pub fn resolve(plain: &str) -> Meaning {
    match plain {
        "" | "~" | "null" | "Null" | "NULL" => Meaning::Null,
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => Meaning::Bool(true),
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => Meaning::Bool(false),
        ".nan" | ".NaN" | ".NAN" => Meaning::Float(f64::NAN),
        ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => Meaning::Float(f64::INFINITY),
        "-.inf" | "-.Inf" | "-.INF" => Meaning::Float(f64::NEG_INFINITY),
        _ if !plain.starts_with(|first| matches!(first, '0'..='9' | '+' | '-' | '.')) => Meaning::Text,
        _ if plain.contains('_') && !plain.starts_with('.') => numeric(&plain.replace('_', "")),
        _ => numeric(plain),
    }
}

fn numeric(text: &str) -> Meaning {
    let fits = |int: &i128| *int >= i64::MIN.into() && (*int <= i64::MAX.into() || !text.starts_with('+'));
    match go::parse_int(text).filter(fits) {
        Some(int) => Meaning::Int(int),
        // A commit hash such as 123e4567 overflows, and so stays text.
        None => text.parse().ok().filter(|float: &f64| float.is_finite()).map_or(Meaning::Text, Meaning::Float),
    }
}

/// Whether some YAML 1.1 reader would take this for something other than text, were it not quoted.
pub fn is_ambiguous(text: &str) -> bool {
    resolve(text) != Meaning::Text || text.starts_with(|first| matches!(first, '0'..='9' | '+' | '-')) && is_time(text)
}

/// A date, a timestamp, or a number in base 60 such as `1:30`.
fn is_time(text: &str) -> bool {
    static TIME: LazyLock<Regex> = LazyLock::new(|| {
        let clock = r"([01]?\d|2[0-3])(:[0-5]?\d){2}([.,]\d+)?";
        let stamp = format!(r"\d{{4}}-\d\d?-\d\d?([Tt]{clock}(Z|[-+]\d\d:\d\d)| +{clock})?");
        Regex::new(&format!(r"(?-u)^({stamp}|[-+]?\d[\d_]*(:[0-5]?\d)+(\.[\d_]*)?)$")).expect("the pattern is valid")
    });
    let is_date = text.as_bytes().get(4) == Some(&b'-');
    (is_date || text.contains(':'))
        && TIME.is_match(text)
        && (!is_date || chrono::NaiveDate::parse_and_remainder(text, "%Y-%m-%d").is_ok())
}
