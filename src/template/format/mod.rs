//! Values as text, the way Go's `fmt` and `encoding/json` write them.
//!
//! These functions recurse freely: the caller has already paid for the value with `Budget::walk`.

mod float;
pub mod json;
mod printf;
mod quote;
mod verb;

pub use self::{
    printf::printf,
    quote::{is_printable, quote},
};
use super::value::Value;

/// Appends `%v`.
pub fn plain(out: &mut Vec<u8>, value: &Value) {
    match value {
        Value::Text(text) => out.extend_from_slice(text),
        other => verb::Verb::new('v').write(out, other),
    }
}

pub fn to_bytes(value: &Value) -> Vec<u8> {
    let mut out = Vec::new();
    plain(&mut out, value);
    out
}

pub fn display(value: &Value) -> String {
    lossy(to_bytes(value))
}

/// The characters of a Go string; each byte that is not UTF-8 is an error of its own.
pub fn runes(bytes: &[u8]) -> impl Iterator<Item = Result<char, u8>> {
    bytes.utf8_chunks().flat_map(|chunk| chunk.valid().chars().map(Ok).chain(chunk.invalid().iter().copied().map(Err)))
}

/// The text that reaches the API server, once Go has encoded it as JSON.
pub fn lossy(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| {
        runes(error.as_bytes()).map(|rune| rune.unwrap_or(char::REPLACEMENT_CHARACTER)).collect()
    })
}
