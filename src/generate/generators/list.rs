//! The list generator.

use serde_json::{Map, Value};

use super::{Inputs, Output};
use crate::{
    generate::{Cause, Problem},
    template::{self, Params},
    text::yaml,
};

pub(super) fn generate(spec: &Value, inputs: &Inputs) -> Result<Output, Problem> {
    let mut rows = Vec::new();
    for (at, element) in items(&spec["elements"]).map_err(|cause| cause.at("elements"))?.iter().enumerate() {
        let row = match element {
            Value::Object(fields) if !inputs.is_go() => flat(fields),
            _ => object(element),
        };
        rows.push(row.map_err(|cause| cause.at(format!("elements[{at}]")))?.into());
    }
    // These are taken as they are in both modes.
    let more = || {
        let text = spec["elementsYaml"].as_str().unwrap_or_default();
        let document = yaml::read(text).map_err(|error| Cause::of_yaml("it", &error))?;
        items(&document)?.iter().map(object).collect::<Result<Vec<_>, _>>()
    };
    rows.extend(more().map_err(|cause| cause.at("elementsYaml"))?.into_iter().map(Into::into));
    Ok(Output { rows, ..Output::default() })
}

fn items(list: &Value) -> Result<&[Value], Cause> {
    match list {
        Value::Null => Ok(&[]),
        Value::Array(items) => Ok(items),
        _ => Err(Cause::fails("it must be a list of maps")),
    }
}

/// A row from a map. Null is an empty one.
pub(super) fn object(element: &Value) -> Result<Params, Cause> {
    match element {
        Value::Null => Ok(Params::new()),
        Value::Object(fields) => Ok(template::decode(fields)),
        _ => Err(Cause::fails("each item must be a map")),
    }
}

fn flat(fields: &Map<String, Value>) -> Result<Params, Cause> {
    let mut row = Params::new();
    let mut add = |key: &str, value: &Value| {
        let not_text = || Cause::Fails(format!("{key} must be a string unless goTemplate is true; quote it"));
        row.insert(key.into(), value.as_str().ok_or_else(not_text)?.into());
        Ok::<_, Cause>(())
    };
    for (key, value) in fields {
        match (key.as_str(), value) {
            ("values", Value::Object(values)) => {
                values.iter().try_for_each(|(key, value)| add(&format!("values.{key}"), value))?;
            }
            ("values", _) => return Err(Cause::fails("values must be a map unless goTemplate is true")),
            _ => add(key, value)?,
        }
    }
    Ok(row)
}
