//! Go's own functions, and Sprig's questions about a value.

use std::fmt::Write;

use super::{
    call::{Whole, wrong_type},
    functions,
    url::{self, Part},
};
use crate::template::{
    budget::Budget,
    error::{Error, Result},
    format,
    value::{Dict, IntType, List, Value},
};

functions! { fn find;
    "not"(value: &Value) => !value.is_true();
    "len"(value: &Value) => Value::int(length(value)?);
    "index"(container: &Value, keys: &[Value]) => index(container, keys)?;
    "call"(callee: &Value, _arguments: &[Value]) => Err::<Value, _>(wrong_type("a function", callee))?;
    "print"(values: Vec<Whole>) => print(&values);
    "println"(values: Vec<Whole>) => {
        [values.iter().map(|each| format::to_bytes(each)).collect::<Vec<_>>().join(&b' '), vec![b'\n']].concat()
    };
    "printf"(budget: &Budget, format: &[u8], values: &[Value]) => {
        values.iter().try_for_each(|value| budget.walk(value))?;
        format::printf(format, values)?
    };
    "html"(values: Vec<Whole>) => html(&to_escape(&values));
    "js"(values: Vec<Whole>) => js(str::from_utf8(&to_escape(&values)).map_err(Error::unsupported)?);
    "urlquery"(values: Vec<Whole>) => url::escape(&to_escape(&values), Part::Query);

    "hello"() => "Hello!";
    "fail"(message: &[u8]) => Err::<Value, _>(Error::failed(String::from_utf8_lossy(message)))?;
    "default"(fallback: &Value, given: &[Value]) => given.first().filter(|given| given.is_true()).unwrap_or(fallback);
    "empty"(value: &Value) => !value.is_true();
    "coalesce"(values: &[Value]) => values.iter().find(|value| value.is_true()).unwrap_or(&Value::Nil);
    "all"(values: &[Value]) => values.iter().all(Value::is_true);
    "any"(values: &[Value]) => values.iter().any(Value::is_true);
    "ternary"(yes: &Value, no: &Value, truth: bool) => if truth { yes } else { no };
    "typeOf"(value: &Value) => value.type_name();
    "typeIs"(name: &str, value: &Value) => name == value.type_name();
    "typeIsLike"(name: &str, value: &Value) => {
        name == value.type_name() || Some(name) == value.type_name().strip_prefix('*')
    };
    "kindOf"(value: &Value) => value.kind();
    "kindIs"(name: &str, value: &Value) => name == value.kind();
    "deepEqual"(one: Whole, other: Whole) => *one == *other;
    "deepCopy" | "mustDeepCopy"(value: Whole) => match *value {
        Value::Missing | Value::Nil => return Err(Error::failed("cannot copy nil")),
        _ => deep_copy(&value)?,
    };
}

fn length(value: &Value) -> Result<usize> {
    match value {
        Value::Text(text) => Ok(text.len()),
        Value::List(list) => Ok(list.items.len()),
        Value::Dict(dict) => Ok(dict.entries().len()),
        other => Err(wrong_type("a string, list or map", other)),
    }
}

fn index(container: &Value, keys: &[Value]) -> Result<Value> {
    if container.is_null() {
        return Err(Error::failed("index of untyped nil"));
    }
    keys.iter().try_fold(container.clone(), |container, key| {
        let position = |at: i64| usize::try_from(at).unwrap_or(usize::MAX);
        let out_of_range = |at: &i64| Error::failed(format!("index out of range: {at}"));
        match (&container, key) {
            (Value::Dict(dict), Value::Text(key)) => Ok(dict.get(key).unwrap_or_else(|| dict.zero())),
            (Value::List(list), Value::Int(at, _)) => {
                list.items.get(position(*at)).cloned().ok_or_else(|| out_of_range(at))
            }
            (Value::Text(text), Value::Int(at, _)) => text
                .get(position(*at))
                .map(|byte| Value::Int((*byte).into(), IntType::Uint8))
                .ok_or_else(|| out_of_range(at)),
            _ => Err(Error::failed(format!("cannot index {} with {}", container.type_name(), key.type_name()))),
        }
    })
}

/// A space goes between two values if neither is a string.
fn print(values: &[Whole]) -> Vec<u8> {
    let (mut out, mut follows_text) = (Vec::new(), true);
    for value in values {
        let is_text = matches!(**value, Value::Text(_));
        out.extend((!is_text && !follows_text).then_some(b' '));
        format::plain(&mut out, value);
        follows_text = is_text;
    }
    out
}

fn to_escape(values: &[Whole]) -> Vec<u8> {
    let missing = Value::from("<no value>");
    print(&values.iter().map(|value| if value.is_null() { Whole(&missing) } else { *value }).collect::<Vec<_>>())
}

fn html(text: &[u8]) -> Vec<u8> {
    let escaped = text.iter().flat_map(|byte| match byte {
        0 => "\u{fffd}".as_bytes(),
        b'"' => b"&#34;",
        b'\'' => b"&#39;",
        b'&' => b"&amp;",
        b'<' => b"&lt;",
        b'>' => b"&gt;",
        _ => std::slice::from_ref(byte),
    });
    escaped.copied().collect()
}

fn js(text: &str) -> String {
    let mut out = String::new();
    for letter in text.chars() {
        let _ = match letter {
            '\\' | '\'' | '"' => write!(out, "\\{letter}"),
            _ if "<>&=".contains(letter) || letter != '\x7f' && !format::is_printable(letter) => {
                write!(out, "\\u{:04X}", u32::from(letter))
            }
            _ => out.write_char(letter),
        };
    }
    out
}

fn deep_copy(value: &Value) -> Result<Value> {
    Ok(match value {
        Value::List(list) => {
            let items = list.items.iter().map(deep_copy).collect::<Result<_>>()?;
            Value::List(List { items, ..**list }.into())
        }
        Value::Dict(dict) => {
            let entries = dict
                .entries()
                .iter()
                .map(|(key, each)| Ok((key.clone(), deep_copy(each)?)))
                .collect::<Result<Vec<_>>>()?;
            Dict::new(dict.type_name, entries).into()
        }
        Value::Version { .. } => return Err(Error::unsupported("copying a version is not implemented")),
        other => other.clone(),
    })
}
