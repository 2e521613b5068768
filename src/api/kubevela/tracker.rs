//! A ResourceTracker: the list of objects that garbage collection goes by.

use std::{io::Read as _, sync::OnceLock};

use serde::Deserialize;
use serde_json::{Value, json};

use super::{GROUP, Resource};
use crate::{
    api::{Typed, words},
    model::{Labels, Str, Type},
};

/// A compressed list that decodes to more is refused.
const MOST_DECODED_BYTES: u64 = 64 << 20;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Tracker {
    pub spec: TrackerSpec,
    #[serde(skip)]
    decompressed: OnceLock<Result<Vec<Managed>, String>>,
}

impl Typed for Tracker {
    const TYPE: Type = Type::known(GROUP, "ResourceTracker");
}

words! { pub enum TrackerType { Root = "root", Versioned = "versioned" } }

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TrackerSpec {
    #[serde(rename = "type")]
    pub kind: TrackerType,
    pub application_generation: i64,
    managed_resources: Vec<Managed>,
    compression: Compression,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Compression {
    #[serde(rename = "type")]
    kind: Str,
    data: String,
}

/// Leaves out the data, which can hold Secrets.
impl std::fmt::Debug for Compression {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.kind)
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Managed {
    #[serde(flatten)]
    pub resource: Resource,
    pub component: Str,
    /// Recorded under the strategy `never`.
    #[serde(rename = "skipGC")]
    pub skip_gc: bool,
    /// A step removed it on purpose.
    pub deleted: bool,
    raw: Option<Manifest>,
}

/// Only the labels of a rendered manifest are decoded, so a Secret's data is never held.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Manifest {
    metadata: ManifestMeta,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct ManifestMeta {
    labels: Labels,
}

impl Managed {
    /// The labels that it was dispatched with, if they were recorded.
    pub fn labels(&self) -> Option<&Labels> {
        self.raw.as_ref().map(|raw| &raw.metadata.labels)
    }

    fn abridged(&self) -> Value {
        let Resource { api_version, kind, namespace, name, cluster } = &self.resource;
        let raw = self.labels().map(|labels| json!({"metadata": {"labels": Value::from_iter(labels.iter())}}));
        json!({
            "apiVersion": api_version, "kind": kind, "namespace": namespace, "name": name, "cluster": cluster,
            "component": self.component, "skipGC": self.skip_gc, "deleted": self.deleted, "raw": raw,
        })
    }
}

impl Tracker {
    /// Its entries, or why they cannot be read.
    pub fn managed(&self) -> Result<&[Managed], &str> {
        if self.spec.compression.kind.is_empty() {
            return Ok(&self.spec.managed_resources);
        }
        self.decompressed.get_or_init(|| self.spec.compression.decode()).as_deref().map_err(String::as_str)
    }

    /// The same tracker with only the labels of each manifest, which make up nearly all of it.
    /// `None` for one that cannot be read.
    pub fn abridge(json: &str) -> Option<String> {
        let mut tracker: Value = serde_json::from_str(json).ok()?;
        let entries: Value = Self::deserialize(&tracker).ok()?.managed().ok()?.iter().map(Managed::abridged).collect();
        let spec = tracker.get_mut("spec")?.as_object_mut()?;
        spec.remove("compression");
        spec.insert("managedResources".into(), entries);
        tracker.get_mut("metadata")?.as_object_mut()?.remove("managedFields");
        Some(tracker.to_string())
    }
}

impl Compression {
    fn decode(&self) -> Result<Vec<Managed>, String> {
        let damaged = || format!("its {} data is damaged", self.kind);
        let packed = data_encoding::BASE64.decode(self.data.as_bytes()).map_err(|_| damaged())?;
        let reader: Box<dyn std::io::Read> = match self.kind.as_str() {
            "gzip" => Box::new(flate2::read::MultiGzDecoder::new(&packed[..])),
            "zstd" => Box::new(ruzstd::decoding::StreamingDecoder::new(&packed[..]).map_err(|_| damaged())?),
            other => return Err(format!("its compression, {other}, is neither gzip nor zstd")),
        };
        let mut json = Vec::new();
        let size = reader.take(MOST_DECODED_BYTES + 1).read_to_end(&mut json).map_err(|_| damaged())?;
        if size as u64 > MOST_DECODED_BYTES {
            return Err(format!("it decodes to more than {} MiB", MOST_DECODED_BYTES >> 20));
        }
        // The parser's own message is left out, since it can quote the data.
        serde_json::from_slice::<Option<_>>(&json).map(Option::unwrap_or_default).map_err(|_| damaged())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_abridged_tracker_reads_the_same_and_holds_no_manifest() {
        let raw = json!({"metadata": {"labels": {"app.oam.dev/component": "web"}}, "data": {"password": "hunter2"}});
        let entries = json!([
            {"apiVersion": "v1", "kind": "Secret", "name": "login", "component": "web", "skipGC": true, "raw": raw},
            {"kind": "ConfigMap", "namespace": "shop", "name": "old", "cluster": "eu-1", "deleted": true},
        ]);
        let spec = json!({"type": "versioned", "applicationGeneration": 2, "managedResources": entries});
        let whole = json!({"metadata": {"name": "shop-v2"}, "spec": spec}).to_string();
        let abridged = Tracker::abridge(&whole).unwrap();
        let read = |json: &str| format!("{:?}", serde_json::from_str::<Tracker>(json).unwrap());
        assert_eq!(read(&abridged), read(&whole));
        assert!(!abridged.contains("hunter2"), "{abridged}");
    }
}
