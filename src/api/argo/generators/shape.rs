//! Go's view of a JSON document. The controller decodes into structs and encodes again, which drops unknown fields
//! and most empty ones; a [`Shape`] says enough about those structs to do the same.

use serde_json::{Map, Value};

pub enum Shape {
    Text,
    Bool,
    Int,
    IntOrText,
    /// The user's own JSON.
    Free,
    List(&'static Shape),
    Map(&'static Shape),
    /// In Go's order, which is the order of rendering.
    Struct(&'static [Field]),
}

pub struct Field {
    pub name: &'static str,
    pub shape: Shape,
    written: Written,
}

#[derive(PartialEq)]
enum Written {
    Always,
    UnlessEmpty,
    /// A pointer: `false`, `0` and `{}` differ from absence.
    IfSet,
}

pub(super) const fn always(name: &'static str, shape: Shape) -> Field {
    Field { name, shape, written: Written::Always }
}

pub(super) const fn field(name: &'static str, shape: Shape) -> Field {
    Field { name, shape, written: Written::UnlessEmpty }
}

pub(super) const fn pointer(name: &'static str, shape: Shape) -> Field {
    Field { name, shape, written: Written::IfSet }
}

/// A value of the wrong type.
#[derive(Debug, thiserror::Error)]
#[error("{} must be {expected}, not {found}", if path.is_empty() { "it" } else { path.trim_start_matches('.') })]
pub struct Mismatch {
    path: String,
    expected: &'static str,
    found: String,
}

impl Mismatch {
    fn under(mut self, step: impl std::fmt::Display) -> Self {
        self.path = format!("{step}{}", self.path);
        self
    }
}

impl Shape {
    /// The shape of what an object of this shape holds under the key.
    pub fn at(&self, key: &str) -> Option<&Self> {
        match self {
            Self::Struct(fields) => fields.iter().find(|field| field.name == key).map(|field| &field.shape),
            Self::Map(each) => Some(each),
            _ => None,
        }
    }

    /// Leaves the value as Go would after decoding and encoding it. Values that Go finds equal end up equal.
    pub fn conform(&self, value: &mut Value) -> Result<(), Mismatch> {
        if value.is_null() {
            *value = self.zero();
        }
        match (self, &mut *value) {
            (Self::Text | Self::IntOrText, Value::String(_)) | (Self::Bool, Value::Bool(_)) => Ok(()),
            (Self::Int | Self::IntOrText, Value::Number(number)) if number.is_i64() => Ok(()),
            (Self::Free, free) => {
                round_numbers(free);
                Ok(())
            }
            (Self::List(each), Value::Array(items)) => (items.iter_mut().enumerate())
                .try_for_each(|(at, item)| each.conform(item).map_err(|error| error.under(format_args!("[{at}]")))),
            (Self::Map(each), Value::Object(entries)) => (entries.iter_mut())
                .try_for_each(|(key, item)| each.conform(item).map_err(|error| error.under(format_args!(".{key}")))),
            (Self::Struct(fields), Value::Object(entries)) => conform_struct(fields, entries),
            (_, found) => {
                let found = crate::text::clip(&found.to_string(), 40).into_owned();
                Err(Mismatch { path: String::new(), expected: self.noun(), found })
            }
        }
    }

    /// Go matches a JSON key to a field in any case; the API server does not.
    pub fn fold_case(&self, value: &mut Value) {
        match (self, value) {
            (Self::List(each), Value::Array(items)) => items.iter_mut().for_each(|item| each.fold_case(item)),
            (Self::Struct(fields), Value::Object(entries)) => {
                for (key, mut item) in std::mem::take(entries) {
                    if let Some(field) = fields.iter().find(|field| field.name.eq_ignore_ascii_case(&key)) {
                        field.shape.fold_case(&mut item);
                        entries.insert(field.name.to_owned(), item);
                    }
                }
            }
            _ => {}
        }
    }

    /// The paths of the fields that [`Self::conform`] would drop as unknown.
    pub fn unknown_fields(&self, value: &Value, path: &str) -> Vec<String> {
        match (self, value) {
            (Self::List(each), Value::Array(items)) => (items.iter().enumerate())
                .flat_map(|(at, item)| each.unknown_fields(item, &format!("{path}[{at}]")))
                .collect(),
            (Self::Struct(_), Value::Object(entries)) => (entries.iter())
                .flat_map(|(key, item)| match (self.at(key), format!("{path}.{key}")) {
                    (Some(shape), path) => shape.unknown_fields(item, &path),
                    (None, path) => vec![path],
                })
                .collect(),
            _ => Vec::new(),
        }
    }

    /// Fills whatever `value` leaves empty from `base`. Both must conform.
    pub fn fill(&self, value: &mut Value, base: &Value) {
        match (self, value, base) {
            (Self::Struct(_) | Self::Map(_), Value::Object(entries), Value::Object(base)) => {
                for (key, fallback) in base {
                    match (entries.get_mut(key), self.at(key)) {
                        (Some(own), Some(shape)) => shape.fill(own, fallback),
                        _ => drop(entries.insert(key.clone(), fallback.clone())),
                    }
                }
            }
            (Self::Free, ..) => {}
            (_, own, _) if is_empty(own) => *own = base.clone(),
            _ => {}
        }
    }

    fn zero(&self) -> Value {
        match self {
            Self::Text => "".into(),
            Self::Bool => false.into(),
            Self::Int | Self::IntOrText => 0.into(),
            Self::Free => Value::Null,
            Self::List(_) => Value::Array(Vec::new()),
            Self::Map(_) | Self::Struct(_) => Value::Object(Map::new()),
        }
    }

    fn noun(&self) -> &'static str {
        match self {
            Self::Text => "a string",
            Self::Bool => "true or false",
            Self::Int => "a whole number",
            Self::IntOrText => "a whole number or a string",
            Self::List(_) => "a list",
            Self::Free | Self::Map(_) | Self::Struct(_) => "a map",
        }
    }
}

fn conform_struct(fields: &[Field], entries: &mut Map<String, Value>) -> Result<(), Mismatch> {
    for field in fields.iter().filter(|field| field.written == Written::Always) {
        if !entries.contains_key(field.name) {
            entries.insert(field.name.to_owned(), Value::Null);
        }
    }
    let mut outcome = Ok(());
    entries.retain(|key, item| {
        let Some(field) = fields.iter().find(|field| field.name == key) else { return false };
        if item.is_null() && field.written != Written::Always {
            return false;
        }
        if let Err(error) = field.shape.conform(item) {
            outcome = Err(error.under(format_args!(".{key}")));
        }
        field.written != Written::UnlessEmpty || !is_empty(item)
    });
    outcome
}

fn is_empty(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(truth) => !truth,
        Value::Number(number) => number.as_f64() == Some(0.0),
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(entries) => entries.is_empty(),
    }
}

/// `2.0` is written as `2`.
fn round_numbers(value: &mut Value) {
    match value {
        Value::Number(number) if number.is_f64() => {
            if let Some(whole) = number.as_f64().filter(|float| float.fract() == 0.0 && float.abs() < 9e18) {
                *value = (whole as i64).into();
            }
        }
        Value::Array(items) => items.iter_mut().for_each(round_numbers),
        Value::Object(entries) => entries.values_mut().for_each(round_numbers),
        _ => {}
    }
}
