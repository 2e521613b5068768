//! Go's values as a running template sees them: typed, with maps shared by reference and strings made of bytes.

use std::{
    cell::{Cell, OnceCell, Ref, RefCell},
    collections::BTreeMap,
    rc::Rc,
    sync::Arc,
};

use super::{Params, functions::time::Time, semver::Version};

pub type Bytes = Arc<[u8]>;
pub type Entries = BTreeMap<Bytes, Value>;

pub const ANY_LIST: &str = "[]interface {}";
pub const TEXT_LIST: &str = "[]string";
pub const ANY_MAP: &str = "map[string]interface {}";
pub const TEXT_MAP: &str = "map[string]string";

#[derive(Clone)]
pub enum Value {
    /// No value at all, as from a missing key. Its fields are missing too.
    Missing,
    /// A null that a map or list holds. Asking for a field of it fails.
    Nil,
    Bool(bool),
    Int(i64, IntType),
    Float(f64),
    Text(Bytes),
    List(Rc<List>),
    Dict(Rc<Dict>),
    Time(Rc<Time>),
    Version {
        version: Rc<Version>,
        is_pointer: bool,
    },
    Raw(Arc<str>),
}

#[derive(Clone, Copy, PartialEq)]
pub enum IntType {
    Int,
    Int64,
    Uint8,
    Uint64,
    Month,
    Weekday,
}

pub struct List {
    pub type_name: &'static str,
    pub items: Vec<Value>,
    pub is_nil: bool,
    /// It came from a map, so Go has these items in a different order each time.
    pub is_shuffled: bool,
}

pub struct Dict {
    pub type_name: &'static str,
    pub was_changed: Cell<bool>,
    /// Parameters are converted one level at a time, as far as a template looks.
    pub source: Option<Arc<Params>>,
    entries: OnceCell<RefCell<Entries>>,
}

impl Value {
    pub fn list(type_name: &'static str, items: impl IntoIterator<Item = impl Into<Value>>) -> Self {
        let items = items.into_iter().map(Into::into).collect();
        Self::List(Rc::new(List { type_name, items, is_nil: false, is_shuffled: false }))
    }

    pub fn nil_list(type_name: &'static str) -> Self {
        Self::List(Rc::new(List { type_name, items: Vec::new(), is_nil: true, is_shuffled: false }))
    }

    pub fn dict(type_name: &'static str, entries: impl IntoIterator<Item = (Bytes, Value)>) -> Self {
        Self::Dict(Dict::new(type_name, entries))
    }

    pub fn int(number: impl TryInto<i64>) -> Self {
        Self::Int(number.try_into().unwrap_or(i64::MAX), IntType::Int)
    }

    /// Marks a list of several items as being in no fixed order.
    pub fn shuffled(mut self) -> Self {
        if let Self::List(list) = &mut self
            && let Some(list) = Rc::get_mut(list)
        {
            list.is_shuffled = list.items.len() > 1;
        }
        self
    }

    pub fn is_shuffled(&self) -> bool {
        matches!(self, Self::List(list) if list.is_shuffled)
    }

    /// As it reads when taken out of a list or map.
    pub fn held(&self) -> Self {
        if self.is_null() { Self::Nil } else { self.clone() }
    }

    pub fn is_null(&self) -> bool {
        matches!(self, Self::Missing | Self::Nil)
    }

    /// What `if` asks, and the opposite of Sprig's `empty`.
    pub fn is_true(&self) -> bool {
        match self {
            Self::Missing | Self::Nil => false,
            Self::Bool(truth) => *truth,
            Self::Int(number, _) => *number != 0,
            Self::Float(number) => *number != 0.0,
            Self::Text(text) => !text.is_empty(),
            Self::List(list) => !list.items.is_empty(),
            Self::Dict(dict) => !dict.entries().is_empty(),
            Self::Time(_) | Self::Version { .. } | Self::Raw(_) => true,
        }
    }

    /// As `%T` prints it.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Missing | Self::Nil => "<nil>",
            Self::Int(_, IntType::Month) => "time.Month",
            Self::Int(_, IntType::Weekday) => "time.Weekday",
            Self::List(list) => list.type_name,
            Self::Dict(dict) => dict.type_name,
            Self::Time(_) => "time.Time",
            Self::Version { is_pointer: true, .. } => "*semver.Version",
            Self::Version { is_pointer: false, .. } => "semver.Version",
            Self::Raw(_) => "v1.JSON",
            basic => basic.kind(),
        }
    }

    /// As Go's reflection names it.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Missing | Self::Nil => "invalid",
            Self::Bool(_) => "bool",
            Self::Int(_, IntType::Int | IntType::Month | IntType::Weekday) => "int",
            Self::Int(_, IntType::Int64) => "int64",
            Self::Int(_, IntType::Uint8) => "uint8",
            Self::Int(_, IntType::Uint64) => "uint64",
            Self::Float(_) => "float64",
            Self::Text(_) => "string",
            Self::List(_) => "slice",
            Self::Dict(_) => "map",
            Self::Version { is_pointer: true, .. } => "ptr",
            Self::Time(_) | Self::Version { .. } | Self::Raw(_) => "struct",
        }
    }
}

/// Go's `reflect.DeepEqual`, for which values of different types differ.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.type_name() == other.type_name()
            && match (self, other) {
                (Self::Bool(one), Self::Bool(other)) => one == other,
                (Self::Int(one, _), Self::Int(other, _)) => one == other,
                (Self::Float(one), Self::Float(other)) => one == other,
                (Self::Text(one), Self::Text(other)) => one == other,
                (Self::List(one), Self::List(other)) => one.is_nil == other.is_nil && one.items == other.items,
                (Self::Dict(one), Self::Dict(other)) => *one.entries() == *other.entries(),
                (Self::Time(one), Self::Time(other)) => one == other,
                (Self::Version { version: one, .. }, Self::Version { version: other, .. }) => {
                    one.original == other.original
                }
                (Self::Raw(one), Self::Raw(other)) => one == other,
                _ => self.is_null(),
            }
    }
}

impl Dict {
    pub fn new(type_name: &'static str, entries: impl IntoIterator<Item = (Bytes, Value)>) -> Rc<Self> {
        let entries = RefCell::new(entries.into_iter().collect()).into();
        Rc::new(Self { type_name, was_changed: Cell::default(), source: None, entries })
    }

    pub fn over(type_name: &'static str, source: &Arc<Params>) -> Rc<Self> {
        Rc::new(Self {
            type_name,
            was_changed: Cell::default(),
            source: Some(source.clone()),
            entries: OnceCell::new(),
        })
    }

    pub fn cell(&self) -> &RefCell<Entries> {
        self.entries.get_or_init(|| RefCell::new(self.source.iter().flat_map(|source| converted(source)).collect()))
    }

    pub fn entries(&self) -> Ref<'_, Entries> {
        self.cell().borrow()
    }

    pub fn get(&self, key: &[u8]) -> Option<Value> {
        self.entries().get(key).map(Value::held)
    }

    pub fn is_nil(&self) -> bool {
        ![ANY_MAP, TEXT_MAP].contains(&self.type_name) && self.entries().is_empty()
    }

    /// What Go's own lookup gives for a missing key.
    pub fn zero(&self) -> Value {
        if self.type_name == TEXT_MAP { "".into() } else { Value::Nil }
    }

    fn take_values(&mut self) -> impl Iterator<Item = Value> + use<> {
        self.entries.take().unwrap_or_default().into_inner().into_values()
    }
}

pub fn converted(params: &Params) -> impl Iterator<Item = (Bytes, Value)> {
    params.iter().map(|(key, param)| (key.clone().into(), param.into()))
}

/// A loop can nest values deeper than the stack allows, so they are freed without recursion.
fn dismantle(values: impl IntoIterator<Item = Value>) {
    let mut pending: Vec<_> =
        values.into_iter().filter(|each| matches!(each, Value::List(_) | Value::Dict(_))).collect();
    while let Some(value) = pending.pop() {
        match value {
            Value::List(list) => {
                pending.extend(Rc::into_inner(list).into_iter().flat_map(|mut list| list.take_values()))
            }
            Value::Dict(dict) => {
                pending.extend(Rc::into_inner(dict).into_iter().flat_map(|mut dict| dict.take_values()))
            }
            _ => {}
        }
    }
}

impl List {
    fn take_values(&mut self) -> Vec<Value> {
        std::mem::take(&mut self.items)
    }
}

impl Drop for List {
    fn drop(&mut self) {
        dismantle(self.take_values());
    }
}

impl Drop for Dict {
    fn drop(&mut self) {
        dismantle(self.take_values());
    }
}

macro_rules! value_from {
    ($($from:ident: $type:ty => $value:expr,)*) => {
        $(impl From<$type> for Value {
            fn from($from: $type) -> Self {
                $value
            }
        })*
    };
}

value_from! {
    value: &Value => value.clone(),
    truth: bool => Self::Bool(truth),
    number: i64 => Self::Int(number, IntType::Int64),
    number: f64 => Self::Float(number),
    text: &[u8] => Self::Text(text.into()),
    text: Vec<u8> => Self::Text(text.into()),
    text: &str => text.as_bytes().into(),
    text: String => text.as_bytes().into(),
    items: Vec<Value> => Self::list(ANY_LIST, items),
    dict: Rc<Dict> => Self::Dict(dict),
    time: Time => Self::Time(time.into()),
}
