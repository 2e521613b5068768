//! Lists, which no function changes in place.

use super::{
    call::{Whole, wrong_type},
    functions,
    numbers::to_int,
    strings::texts,
};
use crate::template::{
    budget::Budget,
    error::{Error, Result},
    format,
    value::{ANY_LIST, TEXT_LIST, Value},
};

functions! { fn find;
    "list" | "tuple"(values: &[Value]) => values.to_vec();
    "append" | "push" | "mustAppend" | "mustPush"(list: &Value, item: &Value) => {
        Value::list(ANY_LIST, items(list)?.iter().chain([item]))
    };
    "prepend" | "mustPrepend"(list: &Value, item: &Value) => {
        Value::list(ANY_LIST, [item].into_iter().chain(items(list)?))
    };
    "first" | "mustFirst"(list: &Value) => items(list)?.first().unwrap_or(&Value::Nil);
    "last" | "mustLast"(list: &Value) => items(list)?.last().unwrap_or(&Value::Nil);
    "rest" | "mustRest"(list: &Value) => remainder(items(list)?.split_first());
    "initial" | "mustInitial"(list: &Value) => remainder(items(list)?.split_last());
    "reverse" | "mustReverse"(list: &Value) => Value::list(ANY_LIST, items(list)?.iter().rev());
    "compact" | "mustCompact"(list: Whole) => Value::list(ANY_LIST, items(&list)?.iter().filter(|item| item.is_true()));
    "uniq" | "mustUniq"(budget: &Budget, list: Whole) => unique(items(&list)?, budget)?;
    "without" | "mustWithout"(budget: &Budget, list: Whole, unwanted: &[Value]) => {
        unwanted.iter().try_for_each(|_| budget.walk(&list))?;
        Value::list(ANY_LIST, items(&list)?.iter().filter(|item| !unwanted.contains(item)))
    };
    "has" | "mustHas"(item: &Value, list: Whole) => !list.is_null() && items(&list)?.contains(item);
    "slice" | "mustSlice"(list: &Value, bounds: &[Value]) => slice(list, bounds)?;
    "concat"(budget: &Budget, lists: &[Value]) => {
        let parts = lists.iter().map(items).collect::<Result<Vec<_>>>()?;
        let length = parts.iter().map(|part| part.len()).sum();
        budget.steps(length)?;
        if length == 0 { Value::nil_list(ANY_LIST) } else { parts.concat().into() }
    };
    "chunk" | "mustChunk"(size: i64, list: Whole) => match usize::try_from(size) {
        Ok(size @ 1..) => Value::list("[][]interface {}", items(&list)?.chunks(size).map(<[_]>::to_vec)),
        _ if size < 0 => return Err(Error::unsupported("a negative size is not implemented")),
        _ => return Err(Error::failed("the size is zero")),
    };
    "sortAlpha"(value: Whole) => sorted(&value);
}

fn items(value: &Value) -> Result<&[Value]> {
    match value {
        Value::List(list) => Ok(&list.items),
        other => Err(wrong_type("a list", other)),
    }
}

fn remainder(split: Option<(&Value, &[Value])>) -> Value {
    split.map_or_else(|| Value::nil_list(ANY_LIST), |(_, remainder)| remainder.to_vec().into())
}

fn unique(items: &[Value], budget: &Budget) -> Result<Vec<Value>> {
    let mut kept = Vec::new();
    for item in items {
        kept.iter().try_for_each(|_| budget.walk(item))?;
        if !kept.contains(item) {
            kept.push(item.clone());
        }
    }
    Ok(kept)
}

fn slice(list: &Value, bounds: &[Value]) -> Result<Value> {
    let items = items(list)?;
    if items.is_empty() {
        return Ok(Value::Nil);
    }
    let bound =
        |at: usize, otherwise| bounds.get(at).map_or(otherwise, |bound| to_int(bound).try_into().unwrap_or(usize::MAX));
    let (start, end) = (bound(0, 0), bound(1, items.len()));
    if end > items.len() && end <= items.len().next_power_of_two() {
        return Err(Error::unsupported("just past a list's end, Go's answer depends on how the list was allocated"));
    }
    let part = items.get(start..end).ok_or_else(|| Error::failed("slice index out of bounds"))?;
    Ok(Value::list(list.type_name(), part))
}

fn sorted(value: &Value) -> Value {
    let mut texts = match value {
        Value::List(list) if list.is_nil && list.type_name == TEXT_LIST => return value.clone(),
        Value::List(_) => texts(value),
        other => vec![format::to_bytes(other)],
    };
    texts.sort();
    Value::list(TEXT_LIST, texts)
}
