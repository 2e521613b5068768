//! The Operator of operator-controller up to 0.8.

use serde::Deserialize;

use crate::{
    api::{Condition, Typed},
    model::{Str, Type},
};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Operator {
    pub spec: OperatorSpec,
    pub status: OperatorStatus,
}

impl Typed for Operator {
    const TYPE: Type = Type::known("operators.operatorframework.io", "Operator");
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct OperatorSpec {
    pub package_name: Str,
    /// Empty for the newest.
    pub version: Str,
    pub channel: Str,
    pub upgrade_constraint_policy: Str,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct OperatorStatus {
    pub conditions: Vec<Condition>,
    /// An image, not a version.
    pub resolved_bundle_resource: String,
    /// Names the new image as soon as an upgrade starts, whether or not it ever runs.
    pub installed_bundle_resource: String,
}

/// Whether a `version` names one release, and not a range or the newest.
pub fn is_exact_version(version: &str) -> bool {
    let release = version.split(['-', '+']).next().unwrap_or_default().trim_start_matches(['=', 'v']);
    release.split('.').map(|part| part.parse::<u64>().is_ok()).eq([true; 3]) && !version.contains([' ', ',', '|'])
}
