//! A workflow as it is declared, and the record of its run.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{GROUP, Named};
use crate::{
    api::{Typed, words},
    model::{Str, Time, Type},
};

/// An app's `spec.workflow`, or the Workflow object that it refers to.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct WorkflowSpec {
    #[serde(rename = "ref")]
    pub reference: Str,
    pub steps: Vec<StepSpec>,
}

impl Typed for WorkflowSpec {
    const TYPE: Type = Type::known(GROUP, "Workflow");
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StepSpec {
    pub name: Str,
    #[serde(rename = "type")]
    pub kind: Str,
    /// Each type of step has its own.
    pub properties: Value,
    pub sub_steps: Vec<StepSpec>,
}

impl StepSpec {
    pub fn property(&self, key: &str) -> Option<&str> {
        self.properties[key].as_str().filter(|value| !value.is_empty())
    }
}

/// `status.workflow`.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Run {
    pub app_revision: Str,
    pub mode: Str,
    pub status: Str,
    pub message: String,
    pub suspend: bool,
    /// Also set by the controller, when a step runs out of tries.
    pub terminated: bool,
    pub finished: bool,
    pub start_time: Option<Time>,
    pub end_time: Option<Time>,
    /// The ConfigMap that says where the steps' logs are.
    pub context_backend: Named,
    /// Lacks the steps that are not reached yet.
    pub steps: Vec<Step>,
}

impl Run {
    pub fn has_succeeded(&self) -> bool {
        // Before 1.6 a run has no phase of its own.
        self.finished && !self.terminated && !self.suspend && matches!(self.status.as_str(), "succeeded" | "")
    }

    pub fn all_steps(&self) -> impl Iterator<Item = &Step> {
        self.steps.iter().flat_map(|step| std::iter::once(step).chain(&step.sub_steps))
    }
}

words! {
    pub enum StepPhase {
        Pending = "pending",
        Running = "running",
        Suspending = "suspending",
        Succeeded = "succeeded",
        Skipped = "skipped",
        Failed = "failed",
        Stopped = "stopped",
    }
}

words! { pub enum StepReason { Execute, Terminate, FailedAfterRetries, Timeout } }

/// Serializes whole, because a patch replaces the list of steps.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Step {
    pub id: Str,
    pub name: Str,
    #[serde(rename = "type")]
    pub kind: Str,
    pub phase: StepPhase,
    #[serde(skip_serializing_if = "is_absent")]
    pub reason: StepReason,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_execute_time: Option<Time>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_execute_time: Option<Time>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub sub_steps: Vec<Step>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

fn is_absent(reason: &StepReason) -> bool {
    *reason == StepReason::Absent
}

impl Step {
    /// It says `failed`, but the controller will try it again.
    pub fn is_retrying(&self) -> bool {
        self.phase == StepPhase::Failed && matches!(self.reason, StepReason::Execute | StepReason::Absent)
    }

    pub fn is_finished(&self) -> bool {
        matches!(self.phase, StepPhase::Succeeded | StepPhase::Skipped | StepPhase::Failed) && !self.is_retrying()
    }
}

/// The `logConfig` key of a run's ConfigMap, by step name.
pub type LogConfig = BTreeMap<Str, StepLog>;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct StepLog {
    /// The lines are in the controller's own log.
    pub data: bool,
    pub source: StepLogSource,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct StepLogSource {
    pub url: String,
    pub resources: Vec<LoggingPods>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct LoggingPods {
    pub name: Str,
    pub namespace: Str,
    pub cluster: Str,
    pub label_selector: BTreeMap<Str, Str>,
}
