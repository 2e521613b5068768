//! Hands a function its arguments, as strictly typed as in Go: an `int64` or a parameter's number is no `int`.

use std::{ops::Deref, rc::Rc};

use super::{Body, time::Time};
use crate::template::{
    budget::{self, Budget},
    error::{Error, Result},
    semver::Version,
    syntax::{Operand, Term},
    value::{ANY_MAP, Dict, IntType, Value},
};

/// These give the same answer whatever the order of a list, except for the order of a list that they return.
const BLIND_TO_ORDER: &str = "sortAlpha len has mustHas empty not all any default coalesce ternary kindOf kindIs \
    typeOf uniq mustUniq without mustWithout compact mustCompact concat toStrings";

pub fn random_order() -> Error {
    Error::unsupported("keys and values give their items in a random order; pass them through sortAlpha")
}

pub struct Call<'a> {
    written: &'a [Operand],
    values: &'a [Value],
    taken: usize,
    budget: &'a Budget,
}

impl<'a> Call<'a> {
    pub fn new(written: &'a [Operand], values: &'a [Value], budget: &'a Budget) -> Self {
        Self { written, values, taken: 0, budget }
    }

    pub fn run(mut self, name: &str, body: &Body) -> Result<Value> {
        self.budget
            .bytes(self.values.iter().map(|value| if let Value::Text(text) = value { text.len() } else { 0 }).sum())?;
        let shuffled = self.values.iter().any(Value::is_shuffled);
        let is_blind = || BLIND_TO_ORDER.split(' ').any(|each| each == name);
        let result = if shuffled && !is_blind() { Err(random_order()) } else { body(&mut self) };
        match result.and_then(|value| self.pay_for(value)) {
            Ok(value) if shuffled && name != "sortAlpha" => Ok(value.shuffled()),
            Ok(value) => Ok(value),
            Err(error) => Err(Error { message: format!("{name}: {}", error.message), ..error }),
        }
    }

    /// What a function merely passes on is shared, and free.
    fn pay_for(&self, result: Value) -> Result<Value> {
        match &result {
            Value::Text(text) => budget::check_text(text.len()).and_then(|()| self.budget.bytes(text.len())),
            Value::List(list) if Rc::strong_count(list) == 1 => self.budget.steps(list.items.len() + 2),
            Value::Dict(dict) if Rc::strong_count(dict) == 1 => self.budget.steps(2 * dict.entries().len() + 16),
            _ => Ok(()),
        }
        .map(|()| result)
    }

    pub fn take<T: Parameter<'a>>(&mut self) -> Result<T> {
        T::take(self)
    }

    pub fn finish(&self) -> Result<()> {
        if self.taken < self.values.len() { Err(Error::failed("too many arguments")) } else { Ok(()) }
    }

    fn next(&mut self) -> Result<&'a Value> {
        self.taken += 1;
        self.values.get(self.taken - 1).ok_or_else(|| Error::failed("too few arguments"))
    }

    /// A constant written in place adapts to its parameter: `2.0` is an `int`, and `2` a `float64`.
    fn took_a_constant(&self) -> bool {
        self.written.get(self.taken - 1).is_some_and(|operand| matches!(operand.term, Term::Literal(_)))
    }
}

pub fn wrong_type(expected: &str, found: &Value) -> Error {
    match found {
        Value::Missing => Error::failed(format!("invalid value; expected {expected}")),
        _ => Error::failed(format!("wrong type for value; expected {expected}; got {}", found.type_name())),
    }
}

pub trait Parameter<'a>: Sized {
    fn take(call: &mut Call<'a>) -> Result<Self>;
}

/// Any value, for a function that reads all of it.
#[derive(Clone, Copy)]
pub struct Whole<'a>(pub &'a Value);

impl Deref for Whole<'_> {
    type Target = Value;

    fn deref(&self) -> &Value {
        self.0
    }
}

/// Go's `uint32`, which only a constant can be.
pub struct Counter(pub u32);

macro_rules! parameters {
    ($lifetime:lifetime, $call:ident; $($type:ty => $take:expr;)*) => {
        $(impl<$lifetime> Parameter<$lifetime> for $type {
            fn take($call: &mut Call<$lifetime>) -> Result<Self> {
                $take
            }
        })*
    };
}

parameters! { 'a, call;
    &'a Budget => Ok(call.budget);
    &'a Value => call.next();
    &'a [Value] => Ok(&call.values[std::mem::replace(&mut call.taken, call.values.len())..]);
    Whole<'a> => call.next().and_then(|value| call.budget.walk(value).map(|()| Whole(value)));
    &'a [u8] => match call.next()? {
        Value::Text(text) => Ok(text),
        other => Err(wrong_type("string", other)),
    };
    &'a str => str::from_utf8(call.take()?).map_err(|_| Error::unsupported("its argument is not UTF-8"));
    bool => match call.next()? {
        Value::Bool(truth) => Ok(*truth),
        other => Err(wrong_type("bool", other)),
    };
    i64 => match call.next()? {
        Value::Int(number, IntType::Int) => Ok(*number),
        Value::Float(number) if call.took_a_constant() && (*number as i64) as f64 == *number => Ok(*number as i64),
        other => Err(wrong_type("int", other)),
    };
    f64 => match call.next()? {
        Value::Float(number) => Ok(*number),
        Value::Int(number, _) if call.took_a_constant() => Ok(*number as f64),
        other => Err(wrong_type("float64", other)),
    };
    Counter => match call.next()? {
        Value::Int(number @ 0.., _) if call.took_a_constant() => Ok(Counter(*number as u32)),
        other => Err(wrong_type("uint32", other)),
    };
    Option<Rc<Dict>> => match call.next()? {
        Value::Dict(dict) if dict.type_name == ANY_MAP => Ok(Some(dict.clone())),
        Value::Missing => Ok(None),
        other => Err(wrong_type(ANY_MAP, other)),
    };
    Rc<Dict> => Ok(call.take::<Option<_>>()?.unwrap_or_else(|| Dict::new(ANY_MAP, [])));
    &'a Time => match call.next()? {
        Value::Time(time) => Ok(time),
        other => Err(wrong_type("time.Time", other)),
    };
    &'a Version => match call.next()? {
        Value::Version { version, .. } => Ok(version),
        other => Err(wrong_type("*semver.Version", other)),
    };
}

/// All the remaining arguments.
impl<'a, T: Parameter<'a>> Parameter<'a> for Vec<T> {
    fn take(call: &mut Call<'a>) -> Result<Self> {
        (call.taken..call.values.len()).map(|_| call.take()).collect()
    }
}
