//! An Argo CD Application and its spec, from 2.8 to 3.5.

use serde::Deserialize;

use super::{Operation, OperationState, ResourceId, Retry, Source, Status};
use crate::{
    api::Typed,
    model::{Str, Type},
};

/// The project of an app that names none.
pub const DEFAULT_PROJECT: &str = "default";

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Application {
    pub spec: Spec,
    /// The operation asked for. The controller removes it when the run ends.
    pub operation: Option<Operation>,
    pub status: Status,
}

impl Typed for Application {
    const TYPE: Type = Type::known("argoproj.io", "Application");
}

impl Application {
    /// The hooks that its status names: those that are live, and those of the latest operation.
    pub fn hook_ids(&self) -> impl Iterator<Item = &ResourceId> {
        let results = self.status.operation_state.iter().flat_map(|state| &state.sync_result.resources);
        let live = self.status.resources.iter().filter(|listed| listed.hook).map(|listed| &listed.id);
        live.chain(results.filter(|result| result.is_hook()).map(|result| &result.id))
    }

    /// The sources as they were last compared.
    pub fn compared_sources(&self) -> &[Source] {
        let compared = &self.status.sync.compared_to;
        if self.spec.is_multi_source() { &compared.sources } else { compared.source.as_slice() }
    }

    /// The operation that the controller has picked up and not finished.
    pub fn running(&self) -> Option<&OperationState> {
        self.status.operation_state.as_ref().filter(|state| self.operation.is_some() && !state.phase.is_final())
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    pub project: Str,
    pub destination: Destination,
    pub source: Option<Source>,
    pub sources: Vec<Source>,
    pub source_hydrator: Option<Hydrator>,
    pub sync_policy: SyncPolicy,
}

impl Spec {
    pub fn project(&self) -> &str {
        if self.project.is_empty() { DEFAULT_PROJECT } else { &self.project }
    }

    pub fn is_multi_source(&self) -> bool {
        self.source_hydrator.is_none() && !self.sources.is_empty()
    }

    /// The sources that a sync deploys: with a hydrator, the hydrated branch.
    pub fn synced_sources(&self) -> Vec<Source> {
        match &self.source_hydrator {
            Some(Hydrator { dry_source: dry, sync_source: synced }) => vec![Source(serde_json::json!({
                "repoURL": if synced.repo_url().is_empty() { dry.repo_url() } else { synced.repo_url() },
                "path": synced.path(),
                "targetRevision": synced.field("targetBranch"),
            }))],
            None if self.is_multi_source() => self.sources.clone(),
            None => self.source.iter().cloned().collect(),
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Destination {
    pub server: Str,
    pub name: Str,
    pub namespace: Str,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Hydrator {
    pub dry_source: Source,
    pub sync_source: Source,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SyncPolicy {
    pub automated: Option<Automated>,
    pub sync_options: Vec<String>,
    pub retry: Option<Retry>,
}

impl SyncPolicy {
    /// The automation in force, if auto-sync is on.
    pub fn auto_sync(&self) -> Option<&Automated> {
        self.automated.as_ref().filter(|automated| automated.enabled != Some(false))
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Automated {
    /// Exists from 3.1; absent means on.
    pub enabled: Option<bool>,
    pub prune: bool,
    pub self_heal: bool,
    pub allow_empty: bool,
}
