//! The generators of an ApplicationSet.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use crate::api::Selector;

/// A generator's `values`.
pub type Values = BTreeMap<String, String>;

/// In the order in which the controller runs those of one entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumIter, strum::IntoStaticStr)]
#[strum(serialize_all = "camelCase")]
pub enum GeneratorKind {
    List,
    Clusters,
    Git,
    ScmProvider,
    ClusterDecisionResource,
    PullRequest,
    Matrix,
    Merge,
    Plugin,
}

impl GeneratorKind {
    /// The key that introduces it.
    pub fn key(self) -> &'static str {
        self.into()
    }

    pub fn has_children(self) -> bool {
        matches!(self, Self::Matrix | Self::Merge)
    }
}

/// An item of a `generators` list: usually one generator, and perhaps a selector on its rows.
#[derive(Clone, Copy)]
pub struct Entry<'a> {
    pub json: &'a Value,
    /// 0 for the set's own list, 1 for that of a matrix or merge in it, 2 for that of an inner one.
    pub depth: usize,
}

impl<'a> Entry<'a> {
    /// From this depth, a matrix or merge is dropped on decoding.
    pub const DEEPEST: usize = 2;

    pub fn generators(self) -> impl Iterator<Item = (GeneratorKind, &'a Value)> {
        <GeneratorKind as strum::IntoEnumIterator>::iter()
            .filter(move |kind| self.depth < Self::DEEPEST || !kind.has_children())
            .filter_map(move |kind| Some((kind, self.json.get(kind.key())?)))
    }

    /// The entries under one of this entry's generators.
    pub fn children(self, generator: &'a Value) -> impl Iterator<Item = Self> {
        generator["generators"].as_array().into_iter().flatten().map(move |json| Self { json, depth: self.depth + 1 })
    }

    pub fn selector(self) -> serde_json::Result<Option<Selector>> {
        Option::deserialize(&self.json["selector"])
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ClustersGenerator {
    pub selector: Selector,
    pub values: Values,
    pub flat_list: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct GitGenerator {
    #[serde(rename = "repoURL")]
    pub repo_url: String,
    pub revision: String,
    pub directories: Vec<PathPattern>,
    pub files: Vec<PathPattern>,
    pub path_param_prefix: String,
    pub values: Values,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PathPattern {
    pub path: String,
    pub exclude: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct DecisionGenerator {
    pub config_map_ref: String,
    pub name: String,
    pub label_selector: Selector,
    pub values: Values,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct MergeGenerator {
    pub merge_keys: Vec<String>,
}
