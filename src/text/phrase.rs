//! Numbers, ages and lists in words.

use chrono::{DateTime, SecondsFormat, TimeDelta, Utc};
use itertools::Itertools;

/// `45s`, `12m`, `3h`, `9d`.
pub fn age(span: TimeDelta) -> String {
    match span.num_seconds().max(0) {
        seconds @ ..120 => format!("{seconds}s"),
        seconds @ ..7200 => format!("{}m", seconds / 60),
        seconds @ ..172_800 => format!("{}h", seconds / 3600),
        seconds => format!("{}d", seconds / 86_400),
    }
}

/// RFC 3339 in whole seconds, as Kubernetes writes it.
pub fn timestamp(time: DateTime<Utc>) -> String {
    time.to_rfc3339_opts(SecondsFormat::Secs, true)
}

/// `10,000`.
pub fn count(number: usize) -> String {
    number.to_string().as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
}

/// `1 app`, `2 apps`.
pub fn plural(number: usize, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// `a, b, c and 4 more`.
pub fn some_of<T: std::fmt::Display>(items: impl IntoIterator<Item = T>, most: usize) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(most).join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {} more", count(more)),
    }
}

/// A commit hash cut to seven characters; any other revision as it is.
pub fn short_revision(revision: &str) -> &str {
    let is_hash = revision.len() >= 40 && revision.bytes().all(|byte| byte.is_ascii_hexdigit());
    if is_hash { &revision[..7] } else { revision }
}

/// The valid word that a misspelt one is closest to.
pub fn nearest<'a>(word: &str, valid: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    valid.into_iter().min_by_key(|candidate| strsim::damerau_levenshtein(&word, &candidate.to_lowercase()))
}

/// A kind's plural where there is no discovery to ask, guessed as Kubernetes' own tools guess it.
pub fn plural_of_kind(kind: &str) -> String {
    let name = kind.to_lowercase();
    match name.strip_suffix('y') {
        _ if name == "endpoints" => name,
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if name.ends_with('s') => format!("{name}es"),
        _ => format!("{name}s"),
    }
}
