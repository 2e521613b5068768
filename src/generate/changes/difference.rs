//! The fields in which two Applications differ.

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, value::Index};

use crate::text;

/// One field, with null where a side lacks it. Credentials are masked.
#[derive(Debug, PartialEq, Serialize)]
pub struct Difference {
    pub field: String,
    pub live: Value,
    pub generated: Value,
}

impl Difference {
    pub(super) fn between(live: &Value, generated: &Value) -> Vec<Self> {
        let mut found = Vec::new();
        if live != generated {
            let [masked_live, masked_generated] = [live, generated].map(|app| {
                let mut masked = app.clone();
                text::mask_value(&mut masked);
                masked
            });
            let live = Side { actual: live, masked: &masked_live };
            collect(live, Side { actual: generated, masked: &masked_generated }, "", &mut found);
        }
        found
    }
}

/// A part of an Application, beside the same part of its masked copy: only the whole shows what lies in a Secret.
#[derive(Clone, Copy)]
struct Side<'a> {
    actual: &'a Value,
    masked: &'a Value,
}

impl Side<'_> {
    fn at(self, step: impl Index) -> Self {
        Self { actual: &self.actual[&step], masked: self.masked.get(&step).unwrap_or(self.masked) }
    }

    fn shown(self) -> Value {
        if self.actual.is_null() {
            return Value::Null;
        }
        // A template can copy a cluster's annotations, with the Secret that one of them holds, into any text.
        let json = self.masked.to_string();
        let quotes_secret = json.contains("Secret\\") && (json.contains("data\\") || json.contains("stringData\\"));
        if quotes_secret { text::MASK.into() } else { self.masked.clone() }
    }
}

fn collect(live: Side, generated: Side, field: &str, found: &mut Vec<Difference>) {
    match (live.actual, generated.actual) {
        (one, other) if one == other => {}
        (Value::Object(one), Value::Object(other)) => {
            for key in one.keys().merge(other.keys()).dedup() {
                let field = if field.is_empty() { key.clone() } else { format!("{field}.{key}") };
                // In Helm's values a null differs from no entry.
                if let (Some(Value::Null), None) | (None, Some(Value::Null)) = (one.get(key), other.get(key)) {
                    found.push(Difference { field, live: Value::Null, generated: Value::Null });
                } else {
                    collect(live.at(key), generated.at(key), &field, found);
                }
            }
        }
        (Value::Array(one), Value::Array(other)) if one.len() == other.len() => {
            (0..one.len()).for_each(|at| collect(live.at(at), generated.at(at), &format!("{field}[{at}]"), found));
        }
        _ => found.push(Difference { field: field.to_owned(), live: live.shown(), generated: generated.shown() }),
    }
}
