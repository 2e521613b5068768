//! A KubeVela Application and its revisions.

use serde::Deserialize;

use super::{GROUP, PAUSE, PUBLISH_VERSION, Policy, REQUIRED_CONTROLLER, Run, WorkflowSpec};
use crate::{
    api::{Condition, Live, Typed, words},
    model::{Str, Type},
};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Application {
    pub spec: Spec,
    pub status: Status,
}

impl Typed for Application {
    const TYPE: Type = Type::known(GROUP, "Application");
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Spec {
    pub components: Vec<Component>,
    pub policies: Vec<Policy>,
    pub workflow: Option<WorkflowSpec>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Component {
    pub name: Str,
    #[serde(rename = "type")]
    pub kind: Str,
    pub depends_on: Vec<Str>,
    pub inputs: Vec<Input>,
    pub outputs: Vec<Named>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Input {
    pub from: Str,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Named {
    pub name: Str,
}

words! {
    pub enum Phase {
        Starting = "starting",
        Rendering = "rendering",
        GeneratingPolicy = "generatingPolicy",
        RunningWorkflow = "runningWorkflow",
        WorkflowSuspending = "workflowSuspending",
        WorkflowTerminated = "workflowTerminated",
        WorkflowFailed = "workflowFailed",
        WorkflowFinished = "workflowFinished",
        Running = "running",
        Unhealthy = "unhealthy",
        Deleting = "deleting",
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    #[serde(rename = "status")]
    pub phase: Phase,
    pub observed_generation: Option<i64>,
    pub conditions: Vec<Condition>,
    pub services: Vec<Service>,
    pub applied_resources: Vec<Resource>,
    pub latest_revision: LatestRevision,
    pub workflow: Option<Run>,
}

/// The newest attempt, not the last success.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct LatestRevision {
    pub name: Str,
    pub revision: i64,
}

/// The health of one component in one place.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Service {
    pub name: Str,
    pub namespace: Str,
    pub cluster: Str,
    pub workload_definition: Resource,
    pub healthy: bool,
    pub message: String,
    pub traits: Vec<Trait>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Trait {
    #[serde(rename = "type")]
    pub kind: Str,
    pub healthy: bool,
    pub message: String,
}

impl Service {
    pub fn is_healthy(&self) -> bool {
        self.healthy && self.traits.iter().all(|each| each.healthy)
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Resource {
    pub api_version: Str,
    pub kind: Str,
    pub namespace: Str,
    pub name: Str,
    pub cluster: Str,
}

impl Resource {
    pub fn ty(&self) -> Type {
        Type::from_api_version(&self.api_version, &self.kind)
    }

    /// What makes two entries the same object: neither the API version nor how the local cluster is spelt.
    pub fn identity(&self) -> (Type, Str, Str, Str) {
        let cluster = if super::is_local(&self.cluster) { Str::default() } else { self.cluster.clone() };
        (self.ty(), cluster, self.namespace.clone(), self.name.clone())
    }
}

impl std::fmt::Display for Resource {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.kind, self.name)
    }
}

impl Live<Application> {
    /// The version that the app is pinned to. While it is set, edits of the spec wait for a new one.
    pub fn publish_version(&self) -> Option<&str> {
        self.meta().annotation(PUBLISH_VERSION).filter(|version| !version.is_empty())
    }

    /// The label or annotation that makes every controller ignore the app.
    pub fn paused_by(&self) -> Option<String> {
        if self.meta().labels.get(PAUSE) == Some("true") {
            return Some(format!("the label {PAUSE}=true"));
        }
        let disabled = self.meta().annotation(REQUIRED_CONTROLLER) == Some("Disabled");
        disabled.then(|| format!("the annotation {REQUIRED_CONTROLLER}=Disabled"))
    }

    /// Whether the status describes the present spec.
    pub fn is_observed(&self) -> bool {
        self.status.observed_generation.is_some_and(|observed| observed >= self.meta().generation)
    }

    pub fn has_succeeded(&self) -> bool {
        self.status.workflow.as_ref().is_some_and(Run::has_succeeded)
    }
}

/// Only the status is read: the spec is large, often compressed, and can hold Secrets.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Revision {
    pub status: RevisionStatus,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct RevisionStatus {
    pub succeeded: bool,
    pub workflow: Option<Run>,
}

impl Typed for Revision {
    const TYPE: Type = Type::known(GROUP, "ApplicationRevision");
}
