//! Whether the controller would update a live Application, and in which fields.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::ignore::Ignorer;
use crate::{
    api::{
        Object,
        argo::{REFRESH_ANNOTATION, generators::APPLICATION},
    },
    generate::{App, Evaluation, render::normalize},
    model::Read,
    text,
};

/// Annotations of Argo CD's own that an update keeps.
const ALWAYS_PRESERVED: [&str; 3] =
    ["notified.notifications.argoproj.io", REFRESH_ANNOTATION, "argocd.argoproj.io/hydrate"];
/// How the finalizers start that an update keeps, and the release since which it does.
const HOOK_FINALIZERS: [(&str, (u32, u32)); 2] =
    [("pre-delete-finalizer.argocd.argoproj.io", (3, 3)), ("post-delete-finalizer.argocd.argoproj.io", (2, 11))];

/// One field, with null where a side lacks it. Credentials are masked.
#[derive(Debug, PartialEq, Serialize)]
pub struct Difference {
    pub field: String,
    pub live: Value,
    pub generated: Value,
}

/// The part of a live Application that the controller writes, in the form of [`App::json`].
#[derive(Deserialize)]
#[serde(from = "Parts")]
struct Written(Box<str>);

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Parts {
    metadata: Metadata,
    spec: Value,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Metadata {
    name: Value,
    namespace: Value,
    labels: Value,
    annotations: Value,
    finalizers: Value,
}

impl From<Parts> for Written {
    fn from(parts: Parts) -> Self {
        let mut app = serde_json::to_value(parts).unwrap_or_default();
        // A field of the wrong type stays, and shows as a difference.
        drop(APPLICATION.conform(&mut app));
        Self(app.to_string().into())
    }
}

pub(super) struct Comparer<'a> {
    evaluation: &'a Evaluation,
    ignorer: Ignorer,
}

impl<'a> Comparer<'a> {
    pub fn new(evaluation: &'a Evaluation) -> Self {
        Self { evaluation, ignorer: Ignorer::new(&evaluation.set.spec.ignore_application_differences) }
    }

    /// What is wrong with an ignore rule that does not parse, which fails every update.
    pub fn broken_rule(&self) -> Option<&str> {
        self.ignorer.broken.as_deref()
    }

    pub fn differences(&self, live: &Object, app: &App) -> Read<Vec<Difference>> {
        let written = live.decode::<Written>()?;
        if written.0 == app.json {
            return Ok(Vec::new());
        }
        let (mut live, mut generated) = (serde_json::from_str(&written.0).unwrap_or_default(), app.value());
        normalize(&mut live, &self.evaluation.controller);
        self.preserve(&live["metadata"], &mut generated["metadata"]);
        if live != generated {
            self.ignorer.hide(&app.name, &mut live)?;
            self.ignorer.hide(&app.name, &mut generated)?;
        }
        let mut differences = Vec::new();
        collect(&live, &generated, "", &mut differences);
        Ok(differences)
    }

    /// Copies what an update keeps from the live metadata.
    fn preserve(&self, live: &Value, generated: &mut Value) {
        let (own, controller) = (&self.evaluation.set.spec.preserved_fields, &self.evaluation.controller);
        let annotations = own.annotations.iter().chain(&controller.preserved.annotations).map(String::as_str);
        let labels = own.labels.iter().chain(&controller.preserved.labels).map(|key| ("labels", key.as_str()));
        for (group, key) in annotations.chain(ALWAYS_PRESERVED).map(|key| ("annotations", key)).chain(labels) {
            if let Some(value) = live[group].get(key) {
                generated[group][key] = value.clone();
            }
        }
        let finalizers = |metadata: &Value| metadata["finalizers"].as_array().cloned().unwrap_or_default();
        let kept = HOOK_FINALIZERS.iter().filter(|(_, (major, minor))| controller.since(*major, *minor)).flat_map(
            |(start, _)| {
                finalizers(live)
                    .into_iter()
                    .filter(move |each| each.as_str().is_some_and(|each| each.starts_with(start)))
            },
        );
        let all = finalizers(generated).into_iter().chain(kept).collect_vec();
        if !all.is_empty() {
            generated["finalizers"] = all.into();
        }
    }
}

fn collect(live: &Value, generated: &Value, field: &str, found: &mut Vec<Difference>) {
    match (live, generated) {
        _ if live == generated => {}
        (Value::Object(one), Value::Object(other)) => {
            for key in one.keys().merge(other.keys()).dedup() {
                let field = if field.is_empty() { key.clone() } else { format!("{field}.{key}") };
                // In Helm's values a null differs from no entry.
                if live[key] == generated[key] && one.contains_key(key) != other.contains_key(key) {
                    found.push(Difference { field, live: Value::Null, generated: Value::Null });
                } else {
                    collect(&live[key], &generated[key], &field, found);
                }
            }
        }
        (Value::Array(one), Value::Array(other)) if one.len() == other.len() => {
            for (at, (one, other)) in one.iter().zip(other).enumerate() {
                collect(one, other, &format!("{field}[{at}]"), found);
            }
        }
        _ => found.push(Difference { field: field.to_owned(), live: masked(live), generated: masked(generated) }),
    }
}

fn masked(value: &Value) -> Value {
    let mut value = value.clone();
    text::mask_value(&mut value);
    // A template can copy a cluster's annotations, with the Secret that one of them holds, into any text.
    let text = value.to_string();
    let holds_secret = text.contains("Secret\\") && (text.contains("data\\") || text.contains("stringData\\"));
    if holds_secret { text::MASK.into() } else { value }
}
