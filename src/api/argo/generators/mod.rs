//! The parts of an ApplicationSet that decide which Applications exist, and the shape of those Applications.

mod application_shape;
mod generator;
pub mod names;
mod shape;

pub use application_shape::{APPLICATION, PATCH, TEMPLATE};
pub use generator::*;
use serde::Deserialize;
use serde_json::Value;
pub use shape::{Field, Mismatch, Shape};

use super::set::ROLLING_SYNC;

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SetSpec {
    pub go_template: bool,
    pub go_template_options: Vec<String>,
    /// Each is decoded as an [`Entry`] on its own, so that one bad entry leaves the others to be shown.
    pub generators: Vec<Value>,
    pub template: Value,
    pub template_patch: Option<String>,
    pub apply_nested_selectors: bool,
    pub sync_policy: SetPolicy,
    pub preserved_fields: PreservedFields,
    pub ignore_application_differences: Vec<IgnoreRule>,
    strategy: Strategy,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SetPolicy {
    pub preserve_resources_on_deletion: bool,
    pub applications_sync: Option<Policy>,
}

/// Which writes the controller may make. It may always create.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, strum::EnumString, strum::Display, strum::IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Policy {
    #[default]
    Sync,
    CreateUpdate,
    CreateDelete,
    CreateOnly,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct PreservedFields {
    pub annotations: Vec<String>,
    pub labels: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct IgnoreRule {
    /// Empty for every Application.
    pub name: String,
    pub json_pointers: Vec<String>,
    pub jq_path_expressions: Vec<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Strategy {
    r#type: String,
    rolling_sync: RollingSync,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct RollingSync {
    steps: Vec<serde::de::IgnoredAny>,
}

impl SetSpec {
    /// Reads a `spec` as the API server would store it. The error names the field.
    pub fn decode(mut spec: Value) -> Result<Self, String> {
        drop_nulls(&mut spec);
        serde_path_to_error::deserialize(spec).map_err(|error| match error.path().iter().next() {
            Some(_) => format!("spec.{error}"),
            None => format!("spec: {error}"),
        })
    }

    pub fn asks_for_rolling_sync(&self) -> bool {
        self.strategy.r#type == ROLLING_SYNC && !self.strategy.rolling_sync.steps.is_empty()
    }
}

/// The API server takes a null field for an absent one, except where the content is the user's own.
fn drop_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        Value::Object(fields) => fields.retain(|key, field| {
            if !matches!(key.as_str(), "elements" | "valuesObject" | "input") {
                drop_nulls(field);
            }
            !field.is_null()
        }),
        _ => {}
    }
}

impl Policy {
    pub fn updates(self) -> bool {
        matches!(self, Self::Sync | Self::CreateUpdate)
    }

    pub fn deletes(self) -> bool {
        matches!(self, Self::Sync | Self::CreateDelete)
    }
}
