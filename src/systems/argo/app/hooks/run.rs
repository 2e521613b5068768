//! One run of a hook: its object, known by uid, with its pods, Events and logs.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{HookSpec, Policy};
use crate::{
    api::{
        Condition, Live, Object, Truth,
        argo::{Health, Phase, ResourceId},
        condition,
        core::{ContainerStatus, Event, Pod, PodPhase, StateDetail},
    },
    model::{KeptLog, Str, Time},
    systems::{
        argo::health,
        shared::pods::{self, Trouble},
    },
};

#[derive(Clone, Debug)]
pub struct Run {
    /// As last seen.
    pub hook: Arc<Object>,
    pub gone: bool,
    /// Oldest first.
    pub pods: Vec<RunPod>,
    pub events: Vec<Live<Event>>,
    pub logs: Vec<ContainerLog>,
}

#[derive(Clone, Debug)]
pub struct RunPod {
    pub pod: Live<Pod>,
    pub gone: bool,
}

/// One life of one container.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ContainerRun {
    /// The pod's uid.
    pub pod: Str,
    pub container: Str,
    /// How many lives came before it.
    pub restart: u32,
}

#[derive(Clone, Debug)]
pub struct ContainerLog {
    pub of: ContainerRun,
    /// Or why it could not be read.
    pub log: Result<KeptLog, String>,
}

/// What Jobs, Pods and Workflows say of their limits and their end.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Timing {
    spec: Limits,
    status: Ending,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Limits {
    active_deadline_seconds: Option<i64>,
    ttl_seconds_after_finished: Option<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Ending {
    conditions: Vec<Condition>,
    phase: Phase,
    reason: Str,
    finished_at: Option<Time>,
}

/// A life of a container whose log the node has.
pub struct NodeLife<'a> {
    pub restart: u32,
    /// Whether its log is asked for as the previous one.
    pub is_previous: bool,
    pub end: Option<&'a StateDetail>,
}

/// The present life of a container and the one before it, as far as they have begun.
pub fn lives(status: &ContainerStatus) -> Vec<NodeLife<'_>> {
    let (state, count) = (&status.state, status.restart_count);
    let has_begun = state.running.is_some() || state.terminated.is_some();
    // While it waits to start again, the count still stands at the life that ended.
    let last = status.last_state.terminated.as_ref().and_then(|end| {
        Some(NodeLife { restart: count.checked_sub(has_begun.into())?, is_previous: true, end: Some(end) })
    });
    let present = has_begun.then_some(NodeLife { restart: count, is_previous: false, end: state.terminated.as_ref() });
    last.into_iter().chain(present).collect()
}

impl Run {
    pub fn new(hook: Arc<Object>) -> Self {
        Self { hook, gone: false, pods: Vec::new(), events: Vec::new(), logs: Vec::new() }
    }

    pub fn uid(&self) -> &Str {
        &self.hook.meta.uid
    }

    pub fn id(&self) -> ResourceId {
        ResourceId::from(&self.hook.key)
    }

    pub fn spec(&self) -> HookSpec<'_> {
        HookSpec(&self.hook.meta)
    }

    pub fn created(&self) -> Time {
        self.hook.meta.creation_timestamp.unwrap_or_default()
    }

    pub fn health(&self) -> Health {
        // Whatever is being deleted is assessed as Progressing, but a hook that had ended keeps its result.
        let Ending { phase, conditions, .. } = &self.timing().status;
        let has = |kind| condition(conditions, kind).is_some_and(|found| found.status == Truth::True);
        match self.hook.meta.deletion_timestamp {
            Some(_) if has("Failed") || phase.is_failure() => Health::Degraded,
            Some(_) if has("Complete") || *phase == Phase::Succeeded || !self.id().runs_pods() => Health::Healthy,
            _ => health::assess(&self.hook).map_or(Health::Healthy, |health| health.status),
        }
    }

    /// The result that Argo CD reads from it.
    pub fn phase(&self) -> Phase {
        match self.health() {
            Health::Healthy => Phase::Succeeded,
            Health::Progressing | Health::Suspended => Phase::Running,
            _ => Phase::Failed,
        }
    }

    pub fn ended(&self) -> Option<Time> {
        if self.phase() == Phase::Running {
            return None;
        }
        let containers = self.pods.iter().flat_map(|each| each.pod.statuses());
        let timing = self.timing();
        let conditions = timing.status.conditions.iter().filter_map(|condition| condition.last_transition_time);
        let last_exit = containers.filter_map(|container| container.state.terminated.as_ref()?.finished_at).max();
        timing.status.finished_at.or(last_exit).or_else(|| conditions.max())
    }

    /// The deadline in seconds, if it was stopped for passing it.
    pub fn missed_deadline(&self) -> Option<i64> {
        let Timing { spec, status } = &*self.timing();
        let mut reasons = status
            .conditions
            .iter()
            .filter(|each| each.status == Truth::True)
            .map(|each| &each.reason)
            .chain([&status.reason]);
        spec.active_deadline_seconds.filter(|_| reasons.any(|reason| reason == "DeadlineExceeded"))
    }

    /// The pod that tells its story: the last that is in trouble, unless the run succeeded after all.
    pub fn main_pod(&self) -> Option<&Live<Pod>> {
        let mut newest_first = self.pods.iter().rev().map(|each| &each.pod);
        let telling = match self.phase() {
            Phase::Succeeded => newest_first.find(|pod| pod.status.phase == PodPhase::Succeeded),
            _ => newest_first.find(|pod| pods::trouble(pod).is_some()),
        };
        telling.or(self.pods.last().map(|each| &each.pod))
    }

    pub fn trouble(&self) -> Option<Trouble> {
        pods::trouble(self.main_pod()?)
    }

    /// That of the container at fault; zero once all have ended well.
    pub fn exit_code(&self) -> Option<i32> {
        let pod = self.main_pod()?;
        let at_fault = pod.statuses().find_map(|container| {
            let end = container.state.terminated.as_ref().or(container.last_state.terminated.as_ref())?;
            Some(end.exit_code).filter(|&code| code != 0)
        });
        at_fault.or((pod.status.phase == PodPhase::Succeeded).then_some(0))
    }

    /// What most likely removed it, or will.
    pub fn remover(&self, operation: &Phase) -> Option<String> {
        let by_result = if operation == &Phase::Succeeded { Policy::HookSucceeded } else { Policy::HookFailed };
        let ttl = self.timing().spec.ttl_seconds_after_finished;
        match ttl {
            _ if self.phase() == Phase::Running => None,
            Some(0) => Some("ttlSecondsAfterFinished".to_owned()),
            _ if self.spec().has(by_result) => Some(by_result.to_string()),
            Some(_) => Some("ttlSecondsAfterFinished".to_owned()),
            None => self.spec().has(Policy::BeforeHookCreation).then(|| Policy::BeforeHookCreation.to_string()),
        }
    }

    pub fn has_kept_log(&self) -> bool {
        self.logs.iter().any(|each| each.log.is_ok())
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        let objects =
            self.pods.iter().map(|each| &each.pod.object).chain(self.events.iter().map(|event| &event.object));
        let json: usize = objects.chain([&self.hook]).map(|object| object.json().len()).sum();
        // An object is held as JSON and decoded.
        2 * json + self.logs.iter().flat_map(|each| &each.log).map(KeptLog::held).sum::<usize>()
    }

    pub(super) fn put_pod(&mut self, fresh: RunPod) {
        match self.pods.iter_mut().find(|each| each.pod.meta().uid == fresh.pod.meta().uid) {
            Some(known) => *known = fresh,
            None => self.pods.push(fresh),
        }
        self.pods.sort_by_key(|each| each.pod.meta().creation_timestamp);
    }

    fn timing(&self) -> Arc<Timing> {
        self.hook.decode().unwrap_or_default()
    }
}
