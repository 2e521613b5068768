//! The order in which Go writes a map's keys: `a2` before `a10`, and letters after everything else.

use serde_json::{Map, Value};

/// Go's order is not quite transitive, which the standard sort would answer with a panic.
pub fn sorted(map: &Map<String, Value>) -> Vec<(&str, &Value)> {
    let mut entries: Vec<(&str, &Value)> = Vec::with_capacity(map.len());
    for (key, value) in map {
        match entries.last() {
            Some((last, _)) if precedes(key, last) => {
                entries.insert(entries.partition_point(|(other, _)| precedes(other, key)), (key, value));
            }
            _ => entries.push((key, value)),
        }
    }
    entries
}

fn precedes(one: &str, other: &str) -> bool {
    let Some(((at, mine), theirs)) = one.char_indices().zip(other.chars()).find(|((_, mine), theirs)| mine != theirs)
    else {
        return one.len() < other.len();
    };
    match (mine.is_alphabetic(), theirs.is_alphabetic()) {
        (true, true) => mine < theirs,
        (false, false) => {
            // A zero that continues a number is not a leading one.
            let continues = (mine == '0' || theirs == '0')
                && one[..at].bytes().rev().take_while(u8::is_ascii_digit).any(|digit| digit != b'0');
            let run = |key: &str| {
                key[at..]
                    .bytes()
                    .take_while(u8::is_ascii_digit)
                    .fold((i64::from(continues), 0), |(number, length), digit| {
                        (number.wrapping_mul(10).wrapping_add((digit - b'0').into()), length + 1)
                    })
            };
            (run(one), mine) < (run(other), theirs)
        }
        (_, is_letter) => is_letter,
    }
}
