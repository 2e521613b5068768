//! Whether the controller would update a live Application, and in which fields.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Difference, ignore::Ignorer};
use crate::{
    api::{
        Object,
        argo::{
            HYDRATE_ANNOTATION, POST_DELETE_FINALIZER, PRE_DELETE_FINALIZER, REFRESH_ANNOTATION,
            generators::APPLICATION,
        },
    },
    generate::{App, Evaluation, render::normalize},
    model::Read,
};

/// Annotations of Argo CD's own that an update keeps.
const ALWAYS_PRESERVED: [&str; 3] = ["notified.notifications.argoproj.io", REFRESH_ANNOTATION, HYDRATE_ANNOTATION];
/// How the finalizers start that an update keeps, and the release since which it does.
const HOOK_FINALIZERS: [(&str, (u32, u32)); 2] = [(PRE_DELETE_FINALIZER, (3, 3)), (POST_DELETE_FINALIZER, (2, 11))];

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
        Ok(Difference::between(&live, &generated))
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
