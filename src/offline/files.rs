//! Reads objects as `kubectl get -o yaml` or `-o json` prints them.

use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use super::CONTEXT;
use crate::{
    api::Object,
    model::{Str, Time, Type},
    text::yaml,
};

#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("it is not valid YAML: {0}")]
    Yaml(#[from] yaml::Error),
    #[error("it is not valid JSON: {0}")]
    Json(#[from] serde_json::Error),
    #[error("object {number} is not a Kubernetes object: {cause}")]
    NotAnObject { number: usize, cause: String },
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Head<'a> {
    api_version: Option<Str>,
    kind: Option<Str>,
    #[serde(borrow)]
    items: Option<Vec<&'a RawValue>>,
}

/// Each object of a file, with its `apiVersion`. Lists are opened, and empty documents skipped.
pub fn objects_in(text: &str) -> Result<Vec<(Str, Object)>, FileError> {
    let text = text.trim_start_matches('\u{feff}');
    let mut objects = Vec::new();
    // JSON is YAML too, but its own parser is many times faster.
    if text.trim_start().strip_prefix('{').is_some_and(|rest| rest.trim_start().starts_with('"')) {
        for document in serde_json::Deserializer::from_str(text).into_iter::<&RawValue>() {
            gather(document?.get(), None, &mut objects)?;
        }
    } else {
        for document in yaml::as_json(text) {
            gather(&document?, None, &mut objects)?;
        }
    }
    Ok(objects)
}

/// The items of a typed list, such as a `PodList`, may leave their type to it.
fn gather(json: &str, list: Option<&Head>, objects: &mut Vec<(Str, Object)>) -> Result<(), FileError> {
    let number = objects.len() + 1;
    let refuse = |cause: &str| FileError::NotAnObject { number, cause: cause.to_owned() };
    let head: Head =
        serde_json::from_str(json).map_err(|_| refuse("it is not a mapping with apiVersion, kind and metadata"))?;
    if list.is_none() && head.kind.as_ref().is_some_and(|kind| kind.ends_with("List")) {
        return head.items.iter().flatten().try_for_each(|item| gather(item.get(), Some(&head), objects));
    }
    let inherited = list.and_then(|list| list.kind.as_ref()?.strip_suffix("List")).filter(|kind| !kind.is_empty());
    let kind = head.kind.as_deref().or(inherited).ok_or_else(|| refuse("it has no kind"))?;
    let api_version =
        head.api_version.or_else(|| list?.api_version.clone()).ok_or_else(|| refuse("it has no apiVersion"))?;
    let json = if json.contains("null") { without_nulls(json)? } else { json.to_owned() };
    let object = Object::parse(CONTEXT, &Type::from_api_version(&api_version, kind), json);
    let object = object.map_err(|error| refuse(&format!("its metadata does not decode: {error}")))?;
    if object.meta.name.is_empty() {
        return Err(refuse("it has no metadata.name"));
    }
    objects.push((api_version, object));
    Ok(())
}

/// A server drops a field that was left empty, as in `annotations:`, unless it lies in a free-form part.
fn without_nulls(json: &str) -> serde_json::Result<String> {
    const FREE_FORM: [&str; 6] = ["elements", "parameters", "valuesObject", "properties", "config", "raw"];
    fn prune(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(prune),
            Value::Object(fields) => fields.retain(|key, field| {
                if !FREE_FORM.contains(&key.as_str()) {
                    prune(field);
                }
                !field.is_null()
            }),
            _ => {}
        }
    }

    let mut object = serde_json::from_str(json)?;
    prune(&mut object);
    Ok(object.to_string())
}

/// The newest creation, transition, start, finish, reconcile or Event time in an object.
pub fn newest_time(object: &Object) -> Option<Time> {
    static TIME: LazyLock<Regex> = LazyLock::new(|| {
        let keys = "creationTimestamp|lastTransitionTime|startedAt|startTime|finishedAt|completionTime|endTime|deployedAt\
                    |reconciledAt|firstTimestamp|lastTimestamp|eventTime|firstExecuteTime|lastExecuteTime";
        Regex::new(&format!(r#"(?-u)"(?:{keys})":\s*"[\w:. +-]+"#)).expect("the pattern is valid")
    });
    TIME.find_iter(object.json()).filter_map(|found| found.as_str().rsplit('"').next()?.parse().ok()).max()
}
