//! `ignoreApplicationDifferences`: what its rules point at is removed from both sides before they are compared.

use serde_json::Value;

use super::jq::{Fault, PathExpression};
use crate::{
    api::argo::generators::{APPLICATION, IgnoreRule},
    model::{Read, Unread},
};

#[derive(Default)]
pub(super) struct Ignorer {
    /// Each with the name of the one Application to which it applies, or with none.
    rules: Vec<(String, Rule)>,
    pub broken: Option<String>,
}

enum Rule {
    Pointer(Vec<String>),
    Jq(PathExpression),
    Unsupported(String),
}

impl Ignorer {
    pub fn new(rules: &[IgnoreRule]) -> Self {
        let mut ignorer = Self::default();
        for IgnoreRule { name, json_pointers, jq_path_expressions } in rules {
            for pointer in json_pointers {
                let steps = pointer.split('/').skip(1).map(|step| step.replace("~1", "/").replace("~0", "~"));
                ignorer.rules.push((name.clone(), Rule::Pointer(steps.collect())));
            }
            for text in jq_path_expressions {
                let about = format!("the jq expression {text:?} in ignoreApplicationDifferences");
                match PathExpression::compile(text) {
                    Ok(expression) => ignorer.rules.push((name.clone(), Rule::Jq(expression))),
                    Err(Fault::Malformed) => ignorer.broken = Some(format!("{about} does not parse")),
                    Err(Fault::Unsupported(why)) => {
                        ignorer.rules.push((name.clone(), Rule::Unsupported(format!("{about} {why}"))))
                    }
                }
            }
        }
        ignorer
    }

    /// A rule that does not fit the Application is skipped.
    pub fn hide(&self, name: &str, app: &mut Value) -> Read<()> {
        for (_, rule) in self.rules.iter().filter(|(only, _)| only.is_empty() || only == name) {
            match rule {
                Rule::Pointer(steps) => remove(app, steps),
                Rule::Jq(expression) => expression.paths(app).iter().rev().for_each(|steps| remove(app, steps)),
                Rule::Unsupported(why) => return Err(Unread::failed(why)),
            }
        }
        APPLICATION.conform(app).map_err(Unread::failed)
    }
}

/// Unlike the jsonptr crate, the controller takes a negative index.
fn remove(value: &mut Value, steps: &[String]) {
    let Some((step, rest)) = steps.split_first() else { return };
    match value {
        Value::Object(fields) if rest.is_empty() => drop(fields.remove(step)),
        Value::Object(fields) => fields.get_mut(step).into_iter().for_each(|inner| remove(inner, rest)),
        Value::Array(items) => match index(step, items.len()) {
            Some(at) if rest.is_empty() => drop(items.remove(at)),
            Some(at) => remove(&mut items[at], rest),
            None => {}
        },
        _ => {}
    }
}

/// A negative index counts from the end.
pub(super) fn index(step: &str, length: usize) -> Option<usize> {
    let number: isize = step.parse().ok()?;
    (if number < 0 { length } else { 0 }).checked_add_signed(number).filter(|at| *at < length)
}
