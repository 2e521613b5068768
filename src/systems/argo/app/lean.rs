//! As little of an Application as a row needs. The resources, results and history are nine tenths of one, and are
//! passed over unless it is out of sync.

use std::{
    borrow::Cow,
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher},
    num::NonZeroU32,
};

use compact_str::CompactStringExt;
use itertools::Itertools;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::value::RawValue;

use crate::{
    api::argo::{
        ComparedTo, Contents, Deployed, Destination, HealthStatus, HydratorStatus, Phase, Revisions, SyncPolicy,
        SyncState,
    },
    model::{Str, Time},
};

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Lean<'a> {
    pub spec: Spec<'a>,
    pub operation: Option<IgnoredAny>,
    pub status: Status<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Spec<'a> {
    pub project: Str,
    pub destination: Destination,
    source: Option<Source<'a>>,
    sources: Vec<Source<'a>>,
    source_hydrator: Option<Hydrator<'a>>,
    pub sync_policy: SyncPolicy,
}

/// The rest of a source can be pages of Helm values.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Source<'a> {
    #[serde(borrow, rename = "repoURL")]
    repo: Cow<'a, str>,
    chart: Str,
    /// A hydrator's has a branch in its place.
    #[serde(alias = "targetBranch")]
    target_revision: Str,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Hydrator<'a> {
    dry_source: Source<'a>,
    sync_source: Source<'a>,
}

impl Spec<'_> {
    /// Those that a sync deploys from, joined by commas.
    pub fn repos(&self) -> Str {
        self.refs().map(|(repo, ..)| repo).unique().join_compact(",")
    }

    pub fn tracked_refs(&self) -> u64 {
        BuildHasherDefault::<DefaultHasher>::new().hash_one(self.refs().collect_vec())
    }

    /// The repository, chart and revision of each source that a sync deploys.
    fn refs(&self) -> impl Iterator<Item = (&str, &str, &str)> {
        let (sources, default_repo) = match &self.source_hydrator {
            Some(hydrator) => (std::slice::from_ref(&hydrator.sync_source), &*hydrator.dry_source.repo),
            None if self.sources.is_empty() => (self.source.as_slice(), ""),
            None => (&self.sources[..], ""),
        };
        sources.iter().map(move |Source { repo, chart, target_revision }| {
            let revision = if target_revision.is_empty() { "HEAD" } else { target_revision };
            (if repo.is_empty() { default_repo } else { repo }, chart.as_str(), revision)
        })
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Status<'a> {
    pub sync: SyncStatus<'a>,
    pub health: HealthStatus,
    pub conditions: Vec<IgnoredAny>,
    pub operation_state: OperationState<'a>,
    pub reconciled_at: Option<Time>,
    pub summary: Contents,
    pub controller_namespace: Str,
    pub source_hydrator: HydratorStatus,
    resources: Option<&'a RawValue>,
    history: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct SyncStatus<'a> {
    pub status: SyncState,
    pub revision: Str,
    pub revisions: Vec<Str>,
    compared_to: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct OperationState<'a> {
    pub phase: Phase,
    #[serde(borrow)]
    pub message: Cow<'a, str>,
    pub started_at: Option<Time>,
    pub finished_at: Option<Time>,
    pub sync_result: Revisions,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Resource {
    status: SyncState,
    requires_pruning: bool,
}

impl Status<'_> {
    /// How many resources await pruning, if no other differs.
    pub fn only_prunes(&self) -> Option<NonZeroU32> {
        let resources: Vec<Resource> = decoded(self.resources?)?;
        let mut differing = resources.iter().filter(|each| each.status == SyncState::OutOfSync);
        NonZeroU32::new(differing.try_fold(0, |count, each| each.requires_pruning.then_some(count + 1))?)
    }

    /// Whether the last two syncs both deployed these revisions of the sources last compared.
    pub fn deployed_twice(&self, revisions: &Revisions) -> bool {
        let is_as_compared = |entry: &RawValue| {
            let deployed = decoded::<Deployed>(entry).filter(|deployed| deployed.revisions.all() == revisions.all())?;
            let compared: ComparedTo = decoded(self.sync.compared_to?)?;
            Some(deployed.source == compared.source && deployed.sources == compared.sources)
        };
        let history: Vec<&RawValue> = self.history.and_then(decoded).unwrap_or_default();
        history.last_chunk::<2>().is_some_and(|both| both.iter().all(|entry| is_as_compared(entry) == Some(true)))
    }
}

fn decoded<'a, T: Deserialize<'a>>(raw: &'a RawValue) -> Option<T> {
    serde_json::from_str(raw.get()).ok()
}
