//! Cutting, joining and searching text. Positions count bytes.

use memchr::memmem;

use super::{call::Whole, functions};
use crate::template::{
    budget::{Budget, check_text},
    error::{Error, Result},
    format,
    value::{TEXT_LIST, TEXT_MAP, Value},
};

functions! { fn find;
    "toString"(value: Whole) => format::to_bytes(&value);
    "toStrings"(value: Whole) => match &*value {
        Value::List(list) if list.type_name == TEXT_LIST => value.0.clone(),
        other => Value::list(TEXT_LIST, texts(other)),
    };
    "trunc"(count: i64, text: &[u8]) => match usize::try_from(count) {
        Ok(count) => &text[..count.min(text.len())],
        Err(_) => &text[text.len().saturating_sub(count.unsigned_abs() as usize)..],
    };
    "substr"(start: i64, end: i64, text: &[u8]) => substring(start, end, text)?;
    "trim"(text: &[u8]) => trim_by(text, char::is_whitespace);
    "trimAll" | "trimall"(cut: &str, text: &[u8]) => {
        let cut: std::collections::BTreeSet<char> = cut.chars().collect();
        trim_by(text, |letter| cut.contains(&letter))
    };
    "trimPrefix"(prefix: &[u8], text: &[u8]) => text.strip_prefix(prefix).unwrap_or(text);
    "trimSuffix"(suffix: &[u8], text: &[u8]) => text.strip_suffix(suffix).unwrap_or(text);
    "contains"(part: &[u8], text: &[u8]) => memmem::find(text, part).is_some();
    "hasPrefix"(prefix: &[u8], text: &[u8]) => text.starts_with(prefix);
    "hasSuffix"(suffix: &[u8], text: &[u8]) => text.ends_with(suffix);
    "repeat"(count: i64, text: &[u8]) => repeat(count, text)?;
    "indent"(width: i64, text: &[u8]) => indent(width, text)?;
    "nindent"(width: i64, text: &[u8]) => [b"\n", &*indent(width, text)?].concat();
    "replace"(old: &[u8], new: &[u8], text: &[u8]) => replace(old, new, text)?;
    "plural"(one: &[u8], many: &[u8], count: i64) => if count == 1 { one } else { many };
    "quote"(values: Vec<Whole>) => spaced(&values, |text| format::quote(&text, '"', false).into());
    "squote"(values: Vec<Whole>) => spaced(&values, |text| [b"'", &*text, b"'"].concat());
    "cat"(values: Vec<Whole>) => spaced(&values, |text| text);
    "join"(separator: &[u8], list: Whole) => join(&texts(&list), separator)?;
    "splitList"(budget: &Budget, separator: &[u8], text: &[u8]) => {
        Value::list(TEXT_LIST, paid(split(separator, -1, text), budget)?)
    };
    "split"(budget: &Budget, separator: &[u8], text: &[u8]) => numbered(paid(split(separator, -1, text), budget)?);
    "splitn"(budget: &Budget, separator: &[u8], most: i64, text: &[u8]) => {
        numbered(paid(split(separator, most, text), budget)?)
    };
}

/// The `%v` of each item of a list, leaving out nulls. Anything else is a list of one.
pub fn texts(value: &Value) -> Vec<Vec<u8>> {
    let items = if let Value::List(list) = value { &list.items } else { std::slice::from_ref(value) };
    items.iter().filter(|item| !item.is_null()).map(format::to_bytes).collect()
}

pub fn join(parts: &[impl std::borrow::Borrow<[u8]>], separator: &[u8]) -> Result<Vec<u8>> {
    check_text(parts.len().saturating_sub(1).saturating_mul(separator.len()))?;
    Ok(parts.join(separator))
}

fn spaced(values: &[Whole], dress: impl Fn(Vec<u8>) -> Vec<u8>) -> Vec<u8> {
    let present = values.iter().filter(|value| !value.is_null());
    present.map(|value| dress(format::to_bytes(value))).collect::<Vec<_>>().join(&b' ')
}

fn substring(start: i64, end: i64, text: &[u8]) -> Result<&[u8]> {
    let range = match (usize::try_from(start), usize::try_from(end)) {
        (Err(_), end) => 0..end.unwrap_or(usize::MAX),
        (Ok(start), end) => start..end.unwrap_or(usize::MAX).min(text.len()),
    };
    text.get(range)
        .ok_or_else(|| Error::failed(format!("slice bounds out of range [{start}:{end}] with length {}", text.len())))
}

/// Works on text that `trunc` cut in the middle of a character, too.
fn trim_by(text: &[u8], is_cut: impl Fn(char) -> bool) -> &[u8] {
    let head = text.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let text = &text[head.len() - head.trim_start_matches(&is_cut).len()..];
    let tail = text.utf8_chunks().last().filter(|chunk| chunk.invalid().is_empty()).map_or("", |chunk| chunk.valid());
    &text[..text.len() - (tail.len() - tail.trim_end_matches(&is_cut).len())]
}

fn repeat(count: i64, text: &[u8]) -> Result<Vec<u8>> {
    let count = usize::try_from(count).map_err(|_| Error::failed("negative repeat count"))?;
    check_text(count.saturating_mul(text.len()))?;
    Ok(text.repeat(count))
}

fn indent(width: i64, text: &[u8]) -> Result<Vec<u8>> {
    let padding = repeat(width, b" ")?;
    let indented = replace(b"\n", &[b"\n", &*padding].concat(), text)?;
    Ok([padding, indented].concat())
}

fn replace(old: &[u8], new: &[u8], text: &[u8]) -> Result<Vec<u8>> {
    let mut parts = split(old, -1, text);
    if old.is_empty() {
        parts.insert(0, b"");
        parts.push(b"");
    }
    join(&parts, new)
}

/// At most `most` parts, unless that is negative. An empty separator splits into characters.
fn split<'a>(separator: &[u8], most: i64, text: &'a [u8]) -> Vec<&'a [u8]> {
    let Some(cuts) = usize::try_from(most).unwrap_or(usize::MAX).checked_sub(1) else { return Vec::new() };

    let places: Vec<usize> = match separator {
        [] if text.is_empty() => return Vec::new(),
        [] => {
            let sizes = format::runes(text).map(|rune| rune.map_or(1, char::len_utf8));
            sizes.scan(0, |at, size| Some(std::mem::replace(at, *at + size))).skip(1).take(cuts).collect()
        }
        _ => memmem::find_iter(text, separator).take(cuts).collect(),
    };
    let starts = std::iter::once(0).chain(places.iter().map(|at| at + separator.len()));
    starts.zip(places.iter().copied().chain([text.len()])).map(|(start, end)| &text[start..end]).collect()
}

/// Each part is about to become a value of its own.
pub fn paid<T>(parts: Vec<T>, budget: &Budget) -> Result<Vec<T>> {
    budget.steps(2 * parts.len()).map(|()| parts)
}

fn numbered(parts: Vec<&[u8]>) -> Value {
    Value::dict(
        TEXT_MAP,
        parts.into_iter().enumerate().map(|(at, part)| (format!("_{at}").as_bytes().into(), part.into())),
    )
}
