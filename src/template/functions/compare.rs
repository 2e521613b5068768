//! Comparisons. Integers of any size compare with one another, but not with floats.

use std::rc::Rc;

use super::functions;
use crate::template::{
    error::{Error, Result},
    value::Value,
};

functions! { fn find;
    "eq"(value: &Value, first: &Value, others: &[Value]) => {
        others.iter().try_fold(equal(value, first)?, |found, other| Ok::<_, Error>(found || equal(value, other)?))?
    };
    "ne"(one: &Value, other: &Value) => !equal(one, other)?;
    "lt"(one: &Value, other: &Value) => less(one, other)?;
    "le"(one: &Value, other: &Value) => less(one, other)? || equal(one, other)?;
    "gt"(one: &Value, other: &Value) => !(less(one, other)? || equal(one, other)?);
    "ge"(one: &Value, other: &Value) => !less(one, other)?;
}

fn equal(one: &Value, other: &Value) -> Result<bool> {
    let is_nil = |value: &Value| value.is_null() || matches!(value, Value::List(list) if list.is_nil);
    match (one, other) {
        _ if one.is_null() || other.is_null() => Ok(is_nil(one) && is_nil(other)),
        (Value::Int(one, _), Value::Int(other, _)) => Ok(one == other),
        _ if one.kind() != other.kind() => Err(incomparable(one, other)),
        _ if is_nil(one) || is_nil(other) => Ok(is_nil(one) && is_nil(other)),
        (Value::List(_) | Value::Dict(_) | Value::Raw(_), _) => Err(incomparable(one, other)),
        (Value::Version { version: one, is_pointer: true }, Value::Version { version: other, .. }) => {
            Ok(Rc::ptr_eq(one, other))
        }
        _ => Ok(one == other),
    }
}

fn less(one: &Value, other: &Value) -> Result<bool> {
    match (one, other) {
        (Value::Int(one, _), Value::Int(other, _)) => Ok(one < other),
        (Value::Float(one), Value::Float(other)) => Ok(one < other),
        (Value::Text(one), Value::Text(other)) => Ok(one < other),
        _ => Err(incomparable(one, other)),
    }
}

fn incomparable(one: &Value, other: &Value) -> Error {
    Error::failed(format!("incompatible types for comparison: {} and {}", one.type_name(), other.type_name()))
}
