//! RukPak's Bundle, and its BundleDeployment in both API versions.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Source;
use crate::{
    api::{Condition, Live, Meta, Typed, words},
    model::{Labels, Str, Type},
};

const GROUP: &str = "core.rukpak.io";

pub const OWNER_KIND: &str = "core.rukpak.io/owner-kind";
pub const OWNER_NAME: &str = "core.rukpak.io/owner-name";
pub const SHIPPED_PROVISIONERS: [&str; 3] = ["core-rukpak-io-plain", "core-rukpak-io-registry", "core-rukpak-io-helm"];

/// The name of the object of this kind for which RukPak made this one. The controllers go by these labels.
pub fn made_for<'a>(meta: &'a Meta, kind: &str) -> Option<&'a str> {
    meta.labels.get(OWNER_NAME).filter(|_| meta.labels.get(OWNER_KIND) == Some(kind))
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Bundle {
    pub spec: BundleSpec,
    pub status: RukpakStatus,
}

impl Typed for Bundle {
    const TYPE: Type = Type::known(GROUP, "Bundle");
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct BundleSpec {
    pub provisioner_class_name: Str,
    pub source: Source,
}

words! { pub enum BundlePhase { Pending, Unpacking, Unpacked, Failing } }

/// The status of either kind: `v1alpha2` moved a Bundle's fields to the BundleDeployment.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RukpakStatus {
    pub phase: BundlePhase,
    pub conditions: Vec<Condition>,
    /// Absent until a provisioner takes the object. Conditions have no generation of their own.
    pub observed_generation: Option<i64>,
    pub resolved_source: Option<Source>,
    #[serde(rename = "contentURL")]
    pub content_url: String,
    /// Changes only after a successful install.
    pub active_bundle: Str,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct BundleDeployment {
    pub spec: DeploymentSpec,
    pub status: RukpakStatus,
}

impl Typed for BundleDeployment {
    const TYPE: Type = Type::known(GROUP, "BundleDeployment");
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DeploymentSpec {
    pub provisioner_class_name: Str,
    pub install_namespace: Str,
    /// `v1alpha1` makes Bundles from this.
    pub template: Option<BundleTemplate>,
    /// `v1alpha2` unpacks this itself.
    source: Source,
}

impl DeploymentSpec {
    pub fn source(&self) -> &Source {
        self.template.as_ref().map_or(&self.source, |template| &template.spec.source)
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct BundleTemplate {
    metadata: TemplateMeta,
    spec: BundleSpec,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct TemplateMeta {
    labels: Labels,
    annotations: BTreeMap<Str, String>,
}

impl BundleTemplate {
    /// Whether the Bundle is what this template asks for. The hash in its name covers a Go value, so it is no help.
    pub fn describes(&self, bundle: &Live<Bundle>) -> bool {
        let (asked, meta) = (&self.metadata, bundle.meta());
        self.spec == bundle.spec
            && asked.labels.iter().all(|(key, value)| meta.labels.get(key) == Some(value))
            && asked.annotations.iter().all(|(key, value)| meta.annotation(key) == Some(value))
    }
}
