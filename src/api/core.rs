//! The built-in Kubernetes kinds that every system reads.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::{Condition, Typed, words};
use crate::model::{Str, Time, Type};

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Pod {
    pub spec: PodSpec,
    pub status: PodStatus,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodSpec {
    pub init_containers: Vec<Container>,
    pub containers: Vec<Container>,
    pub restart_policy: Str,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Container {
    pub name: Str,
    pub image: String,
    pub args: Vec<String>,
    pub command: Vec<String>,
    pub env: Vec<Variable>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Variable {
    pub name: String,
    /// `None` where it comes from a ConfigMap or Secret.
    pub value: Option<String>,
}

words! { pub enum PodPhase { Pending, Running, Succeeded, Failed, Unknown } }

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodStatus {
    pub phase: PodPhase,
    pub reason: Str,
    pub message: String,
    pub start_time: Option<Time>,
    pub conditions: Vec<Condition>,
    pub init_container_statuses: Vec<ContainerStatus>,
    pub container_statuses: Vec<ContainerStatus>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerStatus {
    pub name: Str,
    pub image: String,
    pub ready: bool,
    pub restart_count: u32,
    pub state: ContainerState,
    pub last_state: ContainerState,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct ContainerState {
    pub waiting: Option<StateDetail>,
    pub running: Option<StateDetail>,
    pub terminated: Option<StateDetail>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StateDetail {
    pub reason: Str,
    pub message: String,
    pub exit_code: i32,
    pub started_at: Option<Time>,
    pub finished_at: Option<Time>,
}

impl Pod {
    /// Init containers first, as they run.
    pub fn containers(&self) -> impl Iterator<Item = &Container> {
        self.spec.init_containers.iter().chain(&self.spec.containers)
    }

    pub fn statuses(&self) -> impl Iterator<Item = &ContainerStatus> {
        self.status.init_container_statuses.iter().chain(&self.status.container_statuses)
    }
}

/// What Deployments, StatefulSets, DaemonSets, ReplicaSets and Jobs have in common.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Workload {
    pub spec: WorkloadSpec,
    pub status: WorkloadStatus,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct WorkloadSpec {
    pub replicas: Option<u32>,
    pub selector: Option<super::Selector>,
    pub template: Pod,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WorkloadStatus {
    pub ready_replicas: u32,
}

pub const DEPLOYMENT: Type = Type::known("apps", "Deployment");
pub const STATEFUL_SET: Type = Type::known("apps", "StatefulSet");
pub const DAEMON_SET: Type = Type::known("apps", "DaemonSet");
pub const REPLICA_SET: Type = Type::known("apps", "ReplicaSet");
pub const JOB: Type = Type::known("batch", "Job");

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Event {
    #[serde(rename = "type")]
    pub kind: Str,
    pub reason: Str,
    pub message: String,
    pub count: Option<u32>,
    pub involved_object: Involved,
    pub first_timestamp: Option<Time>,
    pub last_timestamp: Option<Time>,
    pub event_time: Option<Time>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Involved {
    pub api_version: Str,
    pub kind: Str,
    pub namespace: Str,
    pub name: Str,
    pub uid: Str,
}

impl Event {
    pub fn is_warning(&self) -> bool {
        self.kind == "Warning"
    }

    pub fn last_seen(&self) -> Option<Time> {
        self.last_timestamp.or(self.event_time).or(self.first_timestamp)
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct ConfigMap {
    pub data: BTreeMap<String, String>,
}

/// Has no `Debug`, so that its values cannot reach a message.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Secret {
    data: BTreeMap<String, String>,
}

impl Secret {
    pub fn text(&self, key: &str) -> Option<String> {
        let bytes = data_encoding::BASE64.decode(self.data.get(key)?.as_bytes()).ok()?;
        Some(String::from_utf8_lossy(&bytes).into_owned())
    }
}

impl Typed for Pod {
    const TYPE: Type = Type::known("", "Pod");
}

impl Typed for Event {
    const TYPE: Type = Type::known("", "Event");
}

impl Typed for ConfigMap {
    const TYPE: Type = Type::known("", "ConfigMap");
}

impl Typed for Secret {
    const TYPE: Type = Type::known("", "Secret");
}
