//! The set as text to edit, and the spec that such a text holds.

use serde_json::{Map, Value, json};

use crate::{
    api::Object,
    generate::saved_spec,
    model::{Finding, Page, Read, State, Unread},
    text::{self, yaml},
};

/// What belongs in Git: no status, and none of the server's own metadata.
pub(super) fn editable(set: &Object) -> Read<String> {
    let meta = &set.meta;
    let mut metadata = json!({"name": meta.name, "namespace": meta.namespace});
    let labels: Map<_, _> = meta.labels.iter().map(|(key, value)| (key.to_owned(), value.into())).collect();
    let annotations = meta.annotations.iter().filter(|(key, _)| !key.ends_with("/last-applied-configuration"));
    let annotations: Map<_, _> = annotations.map(|(key, value)| (key.to_string(), value.as_str().into())).collect();
    for (key, entries) in
        [("labels", labels), ("annotations", annotations)].into_iter().filter(|(_, entries)| !entries.is_empty())
    {
        metadata[key] = entries.into();
    }
    if !meta.finalizers.is_empty() {
        metadata["finalizers"] = json!(meta.finalizers);
    }
    let mut whole = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": set.key.ty.kind, "metadata": metadata});
    whole["spec"] = saved_spec(set)?;
    text::mask_value(&mut whole);
    Ok(yaml::write(&whole))
}

pub(super) fn spec(draft: &str, set: &Object) -> Read<Value> {
    let mut whole = yaml::read(draft).map_err(Unread::failed)?;
    let mut spec = whole.get_mut("spec").map(Value::take).ok_or_else(|| Unread::failed("it has no spec"))?;
    if draft.contains(text::MASK) {
        unmask(&mut spec, &saved_spec(set)?);
    }
    Ok(spec)
}

pub(super) fn unreadable(why: &str) -> Page {
    let mut page = Page::default();
    page.findings([Finding::new("draft-invalid", State::Failed, "The draft is not an ApplicationSet").evidence(why)]);
    page
}

/// Puts back what was masked for the editor and left as it was, which would otherwise show as a change.
fn unmask(draft: &mut Value, saved: &Value) {
    match draft {
        Value::String(text)
            if text == text::MASK || saved.as_str().is_some_and(|saved| text::mask_urls(saved) == *text) =>
        {
            *draft = saved.clone();
        }
        Value::Array(items) => items.iter_mut().enumerate().for_each(|(at, item)| unmask(item, &saved[at])),
        Value::Object(fields) => fields.iter_mut().for_each(|(key, field)| unmask(field, &saved[key])),
        _ => {}
    }
}
