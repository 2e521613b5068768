//! `templatePatch`: a strategic merge patch on an Application, whose spec declares no merge keys.

use itertools::Itertools;
use serde_json::{Map, Value};

use crate::{
    api::argo::generators::{APPLICATION, PATCH, Shape},
    generate::Cause,
    text::yaml,
};

type Fields = Map<String, Value>;

const DIRECTIVE: &str = "$patch";

/// Applies the rendered text of the patch. The project stays what it was.
pub fn apply(app: &mut Value, text: &str) -> Result<(), Cause> {
    let patch: Value = if text.trim_start().starts_with('{') {
        serde_json::from_str(text)
            .map_err(|error| Cause::Fails(format!("the rendered patch starts with {{, so it must be JSON: {error}")))?
    } else {
        yaml::read(text).map_err(|error| Cause::of_yaml("the rendered patch", &error))?
    };
    let invalid = |mismatch| Cause::Fails(format!("the rendered patch is not an Application: {mismatch}"));
    let mut decoded = patch.clone();
    PATCH.fold_case(&mut decoded);
    PATCH.conform(&mut decoded).map_err(invalid)?;

    let project = app["spec"]["project"].clone();
    if let (Value::Object(fields), Value::Object(patch)) = (&mut *app, patch) {
        merge(fields, patch, &APPLICATION)?;
    }
    APPLICATION.fold_case(app);
    APPLICATION.conform(app).map_err(invalid)?;
    app["spec"]["project"] = project;
    Ok(())
}

fn merge(original: &mut Fields, mut patch: Fields, shape: &Shape) -> Result<(), Cause> {
    if let Some(directive) = patch.remove(DIRECTIVE) {
        *original = match directive.as_str() {
            Some("replace") => patch,
            Some("delete") => Fields::new(),
            _ => return Err(Cause::Fails(format!("{DIRECTIVE} must be replace or delete, not {directive}"))),
        };
        return Ok(());
    }
    if let Some(Value::Array(kept)) = patch.remove("$retainKeys") {
        if let Some((key, _)) = patch
            .iter()
            .find(|(key, item)| !item.is_null() && !key.starts_with('$') && !kept.contains(&key.as_str().into()))
        {
            return Err(Cause::Fails(format!("the patch sets {key}, which its $retainKeys lacks")));
        }
        original.retain(|key, _| kept.contains(&key.as_str().into()));
    }
    if let (Some(Value::Array(unwanted)), Some(Value::Array(finalizers))) =
        (patch.remove("$deleteFromPrimitiveList/finalizers"), original.get_mut("finalizers"))
    {
        finalizers.retain(|each| !unwanted.contains(each));
    }
    for (key, change) in patch {
        match (original.get_mut(&key), change) {
            _ if key.starts_with("$setElementOrder") || key.starts_with("$deleteFrom") => {
                return Err(Cause::unknown(format!("the patch directive {key} is not supported")));
            }
            (Some(Value::Object(inner)), Value::Object(change)) => merge(inner, change, known(shape, &key)?)?,
            (Some(Value::Array(items)), Value::Array(change)) => {
                known(shape, &key)?;
                *items = if key == "finalizers" { union(items, change) } else { change };
            }
            (_, change) => match cleaned(change).filter(|change| !change.is_null()) {
                Some(change) => drop(original.insert(key, change)),
                None => drop(original.remove(&key)),
            },
        }
    }
    Ok(())
}

/// Merging needs the field's Go type, and inside `valuesObject` there is none.
fn known<'a>(shape: &'a Shape, key: &str) -> Result<&'a Shape, Cause> {
    shape.at(key).ok_or_else(|| {
        Cause::Fails(format!(
            "the template and the patch both hold a map or list at {key} in valuesObject, which the controller cannot merge"
        ))
    })
}

/// A value that is new to the original loses its null entries, and any map that holds a directive.
fn cleaned(value: Value) -> Option<Value> {
    match value {
        Value::Object(fields) if fields.contains_key(DIRECTIVE) => None,
        Value::Object(fields) => {
            let set = fields.into_iter().filter(|(_, item)| !item.is_null());
            Some(set.filter_map(|(key, item)| Some((key, cleaned(item)?))).collect())
        }
        Value::Array(items) => Some(items.into_iter().filter_map(cleaned).collect()),
        scalar => Some(scalar),
    }
}

/// The patch's items first, except that one which the original also has stays behind those that preceded it there.
fn union(original: &[Value], patch: Vec<Value>) -> Vec<Value> {
    let place = |item: &Value| original.iter().position(|each| each == item);
    let only_original = original.iter().filter(|item| !patch.contains(item)).unique().cloned().collect_vec();
    only_original.into_iter().merge_by(patch.into_iter().unique(), |left, right| place(left) < place(right)).collect()
}
