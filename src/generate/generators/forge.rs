//! The generators that ask a service over HTTP.

use serde::Deserialize;
use serde_json::Value;

use super::{Call, Inputs, Output, node};
use crate::{
    api::argo::generators::{GeneratorKind, Values},
    generate::{
        Problem, decode,
        forge::{self, Kind},
        pace,
    },
    text,
};

#[derive(Default, Deserialize)]
#[serde(default)]
struct WithValues {
    values: Values,
}

pub(super) fn generate(call: Call, inputs: &Inputs) -> Result<Output, Problem> {
    inputs.wait_for_typing(request_texts(call.spec))?;
    let lifetime = pace::lifetime(node::requeue(call.kind, call.spec, inputs.controller));
    let fetched = match call.kind {
        GeneratorKind::ScmProvider => forge::list(Kind::ScmProvider, call.spec, lifetime, inputs),
        GeneratorKind::PullRequest => forge::list(Kind::PullRequest, call.spec, lifetime, inputs),
        _ => forge::execute(&decode(call.spec)?, lifetime, inputs),
    }?;
    let has_values = call.kind != GeneratorKind::PullRequest || inputs.controller.since(3, 0);
    let WithValues { values } = if has_values { decode(call.spec)? } else { WithValues::default() };
    let rows = fetched.rows.into_iter().map(|row| Ok(inputs.with_rendered_values(row, &values)?.into()));
    Ok(Output {
        rows: rows.collect::<Result<_, Problem>>()?,
        left_out: fetched.left_out,
        notes: vec![format!("Fetched at {}.", text::timestamp(fetched.at))],
        warnings: fetched.warnings,
    })
}

/// Every text of the generator that has a say in what is asked.
fn request_texts(spec: &Value) -> Vec<&str> {
    match spec {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(request_texts).collect(),
        Value::Object(fields) => (fields.iter().filter(|(key, _)| !matches!(key.as_str(), "template" | "values")))
            .flat_map(|(_, field)| request_texts(field))
            .collect(),
        _ => Vec::new(),
    }
}
