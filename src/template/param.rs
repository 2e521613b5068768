//! The parameters that a template is rendered with.

use std::{collections::BTreeMap, fmt, sync::Arc};

use serde::{Serialize, Serializer, ser::Error as _};
use serde_json::Value as Json;

use super::{
    format,
    value::{ANY_LIST, ANY_MAP, Bytes, Dict, IntType, TEXT_LIST, TEXT_MAP, Value, converted},
};

/// One row of parameters.
pub type Params = BTreeMap<Arc<str>, Param>;

/// A value together with its Go type, which decides what a template may do with it. Cheap to clone.
/// It displays as Go's `%v` does and serializes as Go's JSON does.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Param {
    #[default]
    Null,
    Bool(bool),
    /// `float64`, as is every decoded number.
    Float(f64),
    /// `int64`.
    Int(i64),
    Text(Arc<str>),
    /// `[]any`.
    List(Arc<[Param]>),
    /// `[]string`; `None` is the nil slice, whose JSON is `null`.
    Texts(Option<Arc<[Param]>>),
    /// `map[string]any`.
    Map(Arc<Params>),
    /// `map[string]string`, which Sprig's dictionary functions reject.
    TextMap(Arc<Params>),
    /// A map of another Go type, with that type's name. An empty one is nil, and its JSON is `null`.
    NamedMap(&'static str, Arc<Params>),
    /// Prints as this text, as a UUID does, but is no string to the flat syntax.
    Opaque(Arc<str>),
    /// JSON that was never decoded. It prints as its bytes.
    Raw(Arc<str>),
}

impl Param {
    pub fn texts<T: Into<Arc<str>>>(items: impl IntoIterator<Item = T>) -> Self {
        Self::Texts(Some(items.into_iter().map(|item| Self::Text(item.into())).collect()))
    }

    pub fn text_map<K: Into<Arc<str>>, V: Into<Arc<str>>>(entries: impl IntoIterator<Item = (K, V)>) -> Self {
        Self::TextMap(Arc::new(entries.into_iter().map(|(key, text)| (key.into(), Self::Text(text.into()))).collect()))
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }
}

/// A JSON object as Go decodes it.
pub fn decode(object: &serde_json::Map<String, Json>) -> Params {
    object.iter().map(|(key, value)| (key.as_str().into(), value.into())).collect()
}

/// Turns `Map`s and `List`s into dotted keys (`a.list.0`) and every other value into its `%v` text.
pub fn flatten(row: &Params) -> Params {
    fn add(flat: &mut Params, path: &str, param: &Param) {
        match param {
            Param::Map(entries) => entries.iter().for_each(|(key, each)| add(flat, &format!("{path}.{key}"), each)),
            Param::List(items) => {
                items.iter().enumerate().for_each(|(at, each)| add(flat, &format!("{path}.{at}"), each))
            }
            Param::Text(_) => drop(flat.insert(path.into(), param.clone())),
            leaf => drop(flat.insert(path.into(), leaf.to_string().into())),
        }
    }

    let mut flat = Params::new();
    row.iter().for_each(|(key, param)| add(&mut flat, key, param));
    flat
}

impl From<&Json> for Param {
    fn from(json: &Json) -> Self {
        match json {
            Json::Null => Self::Null,
            Json::Bool(truth) => Self::Bool(*truth),
            Json::Number(number) => Self::Float(number.as_f64().unwrap_or_default()),
            Json::String(text) => text.as_str().into(),
            Json::Array(items) => Self::List(items.iter().map(Self::from).collect()),
            Json::Object(object) => decode(object).into(),
        }
    }
}

impl From<&str> for Param {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Param {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<Params> for Param {
    fn from(entries: Params) -> Self {
        Self::Map(Arc::new(entries))
    }
}

impl From<&Params> for Value {
    fn from(row: &Params) -> Self {
        Self::dict(ANY_MAP, converted(row))
    }
}

impl From<&Param> for Value {
    fn from(param: &Param) -> Self {
        match param {
            Param::Null => Self::Nil,
            Param::Bool(truth) => Self::Bool(*truth),
            Param::Float(number) => Self::Float(*number),
            Param::Int(number) => Self::Int(*number, IntType::Int64),
            Param::Text(text) | Param::Opaque(text) => Self::Text(text.clone().into()),
            Param::List(items) => Self::list(ANY_LIST, items.iter()),
            Param::Texts(Some(items)) => Self::list(TEXT_LIST, items.iter()),
            Param::Texts(None) => Self::nil_list(TEXT_LIST),
            Param::Map(entries) => Self::Dict(Dict::over(ANY_MAP, entries)),
            Param::TextMap(entries) => Self::Dict(Dict::over(TEXT_MAP, entries)),
            Param::NamedMap(type_name, entries) => Self::Dict(Dict::over(type_name, entries)),
            Param::Raw(json) => Self::Raw(json.clone()),
        }
    }
}

impl From<&Value> for Param {
    fn from(value: &Value) -> Self {
        match value {
            Value::Missing | Value::Nil => Self::Null,
            Value::Bool(truth) => Self::Bool(*truth),
            Value::Int(number, _) => Self::Int(*number),
            Value::Float(number) => Self::Float(*number),
            Value::Text(_) | Value::Time(_) | Value::Version { .. } => format::display(value).into(),
            Value::Raw(json) => Self::Raw(json.clone()),
            Value::List(list) => {
                let items = list.items.iter().map(Self::from).collect();
                if list.type_name == TEXT_LIST {
                    Self::Texts(Some(items).filter(|_| !list.is_nil))
                } else {
                    Self::List(items)
                }
            }
            Value::Dict(dict) => {
                let entry = |(key, each): (&Bytes, &Value)| (String::from_utf8_lossy(key).into(), each.into());
                let entries = Arc::new(dict.entries().iter().map(entry).collect());
                match dict.type_name {
                    ANY_MAP => Self::Map(entries),
                    TEXT_MAP => Self::TextMap(entries),
                    named => Self::NamedMap(named, entries),
                }
            }
        }
    }
}

impl fmt::Display for Param {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => f.write_str(text),
            other => f.write_str(&format::display(&Value::from(other))),
        }
    }
}

impl Serialize for Param {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        /// Below this a whole float is exact, and Go writes it without a fraction.
        const EXACT: f64 = 9_007_199_254_740_992.0;
        match self {
            Self::Null | Self::Texts(None) => to.serialize_unit(),
            Self::NamedMap(_, entries) if entries.is_empty() => to.serialize_unit(),
            Self::Bool(truth) => to.serialize_bool(*truth),
            Self::Float(number) if number.fract() == 0.0 && number.abs() <= EXACT => to.serialize_i64(*number as i64),
            Self::Float(number) => to.serialize_f64(*number),
            Self::Int(number) => to.serialize_i64(*number),
            Self::Text(text) | Self::Opaque(text) => to.serialize_str(text),
            Self::List(items) | Self::Texts(Some(items)) => items.serialize(to),
            Self::Map(entries) | Self::TextMap(entries) | Self::NamedMap(_, entries) => entries.serialize(to),
            Self::Raw(json) => serde_json::from_str::<Json>(json).map_err(S::Error::custom)?.serialize(to),
        }
    }
}
