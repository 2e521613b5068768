//! An Argo CD AppProject, as far as its sync windows go.

use serde::Deserialize;

use crate::{
    api::{Selector, Typed, words},
    model::{Str, Type},
};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct AppProject {
    pub spec: ProjectSpec,
}

impl Typed for AppProject {
    const TYPE: Type = Type::known("argoproj.io", "AppProject");
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ProjectSpec {
    pub sync_windows: Vec<SyncWindow>,
}

words! { pub enum WindowKind { Allow = "allow", Deny = "deny" } }

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SyncWindow {
    pub kind: WindowKind,
    pub schedule: String,
    pub duration: String,
    pub time_zone: String,
    pub description: String,
    pub applications: Vec<String>,
    pub namespaces: Vec<String>,
    pub clusters: Vec<String>,
    pub manual_sync: bool,
    pub and_operator: bool,
}

/// An entry of `globalProjects` in `argocd-cm`: a project whose rules the selected projects inherit.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct GlobalProject {
    pub project_name: Str,
    pub label_selector: Option<Selector>,
}
