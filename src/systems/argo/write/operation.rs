//! The `operation` that makes the controller sync, written as argocd-server writes it.

use std::sync::LazyLock;

use serde::Serialize;
use serde_json::json;

use super::{App, patch_if_unchanged, raw_spec};
use crate::{
    api::argo::{ResourceId, Retry, Source, Version, short_revisions},
    model::{Plan, Read, Str},
    world::{World, argo::Installation},
};

/// The name of the `info` entry by which we know our own operation.
pub const MARK: &str = "syncdeck";

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Sync {
    #[serde(flatten)]
    pub pinned: Pinned,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub prune: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub dry_run: bool,
    /// Empty means all of them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub resources: Vec<ResourceId>,
    /// The controller never falls back to the spec's.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sync_options: Vec<String>,
    pub sync_strategy: Strategy,
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum Pinned {
    One { revision: Str, source: Source },
    Several { revisions: Vec<Str>, sources: Vec<Source> },
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    Hook(Force),
    /// Skips the hooks.
    Apply(Force),
}

#[derive(Default, Serialize)]
pub struct Force {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub force: bool,
}

impl Default for Strategy {
    fn default() -> Self {
        Self::Hook(Force::default())
    }
}

impl Default for Pinned {
    fn default() -> Self {
        Self::Several { revisions: Vec::new(), sources: Vec::new() }
    }
}

impl Pinned {
    /// The form follows the app's: a list of one source is still a list.
    pub fn new(is_multi_source: bool, revisions: Vec<Str>, sources: Vec<Source>) -> Self {
        match (revisions.first(), sources.first()) {
            (Some(revision), Some(source)) if !is_multi_source => {
                Self::One { revision: revision.clone(), source: source.clone() }
            }
            _ => Self::Several { revisions, sources },
        }
    }

    pub fn each(&self) -> impl Iterator<Item = (&Str, &Source)> {
        let (revisions, sources) = match self {
            Self::One { revision, source } => (std::slice::from_ref(revision), std::slice::from_ref(source)),
            Self::Several { revisions, sources } => (revisions.as_slice(), sources.as_slice()),
        };
        revisions.iter().zip(sources)
    }

    pub fn short(&self) -> String {
        short_revisions(self.each().map(|(revision, _)| revision))
    }

    /// Whether this controller is known to ignore the revisions: before 2.12 it takes each source's newest.
    pub fn is_ignored(&self, app: &App, world: &World) -> bool {
        matches!(self, Self::Several { .. }) && version(app, world).is_some_and(|version| version < Version(2, 12, 0))
    }
}

/// ` to 9f2c1ab`, to follow the word sync; nothing if the revision is not known.
pub fn to_revision(revision: &str) -> String {
    if revision.is_empty() { String::new() } else { format!(" to {revision}") }
}

/// The controller's version, if it can be told.
pub fn version(app: &App, world: &World) -> Option<Version> {
    Installation::of_app(app, world).and_then(|argo| argo.version()).ok().flatten()
}

/// Gives the plan its request, and the basis that holds that request to its preview.
pub fn start(plan: &mut Plan, app: &App, sync: &Sync, retry: Option<&Retry>, reason: &str, world: &World) -> Read<()> {
    static RUN: LazyLock<u32> = LazyLock::new(|| fastrand::u32(..));

    let mark = format!("{:08x}-{}", *RUN, app.meta().resource_version);
    let info = [("reason", reason), (MARK, &mark)].into_iter().filter(|(_, value)| !value.is_empty());
    let unnamed = |unread| plan.warnings.push(format!("The operation will not carry your name: {unread}."));
    let user = world.user().map_err(unnamed).ok();
    let operation = json!({
        "initiatedBy": {"username": user},
        "info": info.map(|(name, value)| json!({"name": name, "value": value})).collect::<Vec<_>>(),
        "retry": retry.cloned().unwrap_or_default(),
        "sync": sync,
    });
    // The controller merges its state into the old one and then obeys that, so the old flags must go.
    let body = json!({"operation": operation, "status": {"operationState": null}});
    plan.requests.push(patch_if_unchanged(&app.object, body, world)?);
    plan.basis = json!({"spec": raw_spec(&app.object)?, "sync": sync});
    plan.mark = Some(mark);
    Ok(())
}
