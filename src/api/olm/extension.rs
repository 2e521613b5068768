//! ClusterExtension, which succeeded Operator, with its catalogs and object sets.

use serde::Deserialize;

use crate::{
    api::{Condition, Selector, Typed},
    model::{Str, Time, Type},
};

const GROUP: &str = "olm.operatorframework.io";

pub const EXTENSION_NAME: &str = "olm.operatorframework.io/owner-name";
pub const BUNDLE_VERSION: &str = "olm.operatorframework.io/bundle-version";
pub const TEARDOWN_FINALIZER: &str = "olm.operatorframework.io/teardown";

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Extension {
    pub spec: ExtensionSpec,
    pub status: ExtensionStatus,
}

impl Typed for Extension {
    const TYPE: Type = Type::known(GROUP, "ClusterExtension");
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct ExtensionSpec {
    #[serde(alias = "installNamespace")]
    pub namespace: Str,
    pub source: Option<ExtensionSource>,
    /// Where early `v1alpha1` releases have it.
    #[serde(flatten)]
    early: Package,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct ExtensionSource {
    catalog: Package,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Package {
    pub package_name: Str,
    /// A version or a range; empty for the newest.
    pub version: Str,
    channel: Option<Str>,
    channels: Vec<Str>,
    /// Which catalogs to look in.
    pub selector: Selector,
    pub upgrade_constraint_policy: Str,
}

impl Package {
    pub fn channels(&self) -> Str {
        self.channel.clone().unwrap_or_else(|| self.channels.join(",").into())
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ExtensionStatus {
    pub conditions: Vec<Condition>,
    install: Install,
    installed_bundle: Option<InstalledBundle>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Install {
    bundle: Option<InstalledBundle>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct InstalledBundle {
    pub name: Str,
    pub version: Str,
}

impl Extension {
    pub fn package(&self) -> &Package {
        self.spec.source.as_ref().map_or(&self.spec.early, |source| &source.catalog)
    }

    pub fn installed(&self) -> Option<&InstalledBundle> {
        self.status.install.bundle.as_ref().or(self.status.installed_bundle.as_ref())
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Catalog {
    pub spec: CatalogSpec,
    pub status: CatalogStatus,
}

impl Typed for Catalog {
    const TYPE: Type = Type::known(GROUP, "ClusterCatalog");
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CatalogSpec {
    pub source: CatalogSource,
    pub priority: i32,
    availability_mode: Str,
}

impl CatalogSpec {
    pub fn is_turned_off(&self) -> bool {
        self.availability_mode == "Unavailable"
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct CatalogSource {
    pub image: CatalogImage,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CatalogImage {
    #[serde(rename = "ref")]
    pub reference: Str,
    pub poll_interval_minutes: Option<u32>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CatalogStatus {
    pub conditions: Vec<Condition>,
    pub resolved_source: CatalogSource,
    pub last_unpacked: Option<Time>,
    pub urls: CatalogUrls,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct CatalogUrls {
    pub base: String,
}

/// One rollout of an extension, on the experimental channel.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct ObjectSet {
    pub spec: ObjectSetSpec,
    pub status: ObjectSetStatus,
}

impl Typed for ObjectSet {
    const TYPE: Type = Type::known(GROUP, "ClusterObjectSet");
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ObjectSetSpec {
    pub revision: i64,
    lifecycle_state: Str,
}

impl ObjectSetSpec {
    pub fn is_archived(&self) -> bool {
        self.lifecycle_state == "Archived"
    }
}

/// `observedPhases` is left out on purpose: it lists every phase from the start, and says nothing of progress.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct ObjectSetStatus {
    pub conditions: Vec<Condition>,
}
