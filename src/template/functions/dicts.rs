//! Dictionaries. `set`, `unset` and the merges change theirs in place, for everyone who holds it.

use std::rc::Rc;

use super::{call::wrong_type, functions};
use crate::template::{
    budget::{Budget, check_depth},
    error::{Error, Result},
    format,
    value::{ANY_LIST, ANY_MAP, Dict, TEXT_LIST, Value},
};

functions! { fn find;
    "dict"(budget: &Budget, pairs: &[Value]) => {
        pairs.iter().step_by(2).try_for_each(|key| budget.walk(key))?;
        let blank = Value::from("");
        let entry = |pair: &[Value]| (format::to_bytes(&pair[0]).into(), pair.get(1).unwrap_or(&blank).clone());
        Value::dict(ANY_MAP, pairs.chunks(2).map(entry))
    };
    "get"(dict: Rc<Dict>, key: &[u8]) => dict.get(key).unwrap_or_else(|| "".into());
    "hasKey"(dict: Rc<Dict>, key: &[u8]) => dict.get(key).is_some();
    "set"(budget: &Budget, dict: Option<Rc<Dict>>, key: &[u8], value: &Value) => {
        let dict = dict.ok_or_else(|| Error::failed("assignment to entry in nil map"))?;
        budget.change(&dict).insert(key.into(), value.clone());
        dict
    };
    "unset"(budget: &Budget, dict: Rc<Dict>, key: &[u8]) => {
        budget.change(&dict).remove(key);
        dict
    };
    "pluck"(key: &[u8], dicts: Vec<Rc<Dict>>) => Value::list(ANY_LIST, dicts.iter().filter_map(|dict| dict.get(key)));
    "pick"(dict: Rc<Dict>, keys: Vec<&[u8]>) => {
        Value::dict(ANY_MAP, keys.into_iter().filter_map(|key| Some((key.into(), dict.get(key)?))))
    };
    "omit"(dict: Rc<Dict>, keys: Vec<&[u8]>) => {
        let mut entries = dict.entries().clone();
        entries.retain(|key, _| !keys.contains(&&**key));
        Value::dict(ANY_MAP, entries)
    };
    "keys"(budget: &Budget, dicts: Vec<Rc<Dict>>) => keys(&dicts, budget)?;
    "values"(dict: Rc<Dict>) => {
        let values = Value::list(ANY_LIST, dict.entries().values());
        values.shuffled()
    };
    "dig"(arguments: &[Value]) => dig(arguments)?;
    "merge" | "mustMerge"(budget: &Budget, target: Rc<Dict>, sources: Vec<Rc<Dict>>) => {
        Merge { budget, overwrites: false }.all(target, &sources)?
    };
    "mergeOverwrite" | "mustMergeOverwrite"(budget: &Budget, target: Rc<Dict>, sources: Vec<Rc<Dict>>) => {
        Merge { budget, overwrites: true }.all(target, &sources)?
    };
}

fn keys(dicts: &[Rc<Dict>], budget: &Budget) -> Result<Value> {
    let mut keys = Vec::new();
    for dict in dicts {
        budget.steps(dict.entries().len())?;
        keys.extend(dict.entries().keys().cloned().map(Value::Text));
    }
    let list = Value::list(TEXT_LIST, keys);
    Ok(if dicts.iter().any(|dict| dict.entries().len() > 1) { list.shuffled() } else { list })
}

fn dig(arguments: &[Value]) -> Result<Value> {
    let [keys @ .., fallback, root] = arguments else { return Err(Error::failed("too few arguments")) };
    let keys = keys.iter().map(|key| if let Value::Text(key) = key { Ok(key) } else { Err(wrong_type("string", key)) });
    let mut reached = None;
    for key in keys.collect::<Result<Vec<_>>>()? {
        reached = match reached.as_ref().unwrap_or(root) {
            Value::Dict(dict) if dict.type_name == ANY_MAP => dict.get(key),
            other => return Err(wrong_type(ANY_MAP, other)),
        };
        if reached.is_none() {
            return Ok(fallback.clone());
        }
    }
    reached.ok_or_else(|| Error::failed("too few arguments"))
}

/// The mergo library's deep merge. Without `overwrites` it fills only what is absent or empty.
struct Merge<'a> {
    budget: &'a Budget,
    overwrites: bool,
}

impl Merge<'_> {
    fn all(&self, target: Rc<Dict>, sources: &[Rc<Dict>]) -> Result<Rc<Dict>> {
        sources.iter().try_for_each(|source| self.one(&target, source, 0)).map(|()| target)
    }

    fn one(&self, target: &Rc<Dict>, source: &Dict, depth: usize) -> Result<()> {
        check_depth(depth)?;
        let entries = source.entries().clone();
        self.budget.steps(2 * entries.len())?;
        for (key, incoming) in entries {
            let present = target.get(&key);
            if let (Some(Value::Dict(inner)), Value::Dict(incoming)) = (&present, &incoming) {
                self.one(inner, incoming, depth + 1)?;
                if !inner.entries().is_empty() {
                    continue;
                }
            }
            if self.overwrites || !incoming.is_null() && !present.is_some_and(|present| present.is_true()) {
                if target.type_name != ANY_MAP && source.type_name != target.type_name {
                    return Err(Error::failed(format!(
                        "cannot merge a {} into a {}",
                        source.type_name, target.type_name
                    )));
                }
                self.budget.change(target).insert(key, incoming);
            }
        }
        Ok(())
    }
}
