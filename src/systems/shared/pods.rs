//! What is wrong with a pod, and where its logs are.

use std::sync::Arc;

use super::named_like;
use crate::{
    api::{
        Live, Object, Truth, condition,
        core::{ContainerStatus, Pod, PodPhase, StateDetail},
    },
    model::{LogOrigin, LogSource, LogStream, Ref, Str},
};

/// Kubernetes cuts a workload's name short in the names of its pods, but never to less than this.
const NAME_PREFIX: usize = 40;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Trouble {
    pub ailment: Ailment,
    pub container: Option<Str>,
    /// The kubelet's or the scheduler's own words.
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ailment {
    Unschedulable,
    CannotPull {
        image: String,
    },
    /// A missing ConfigMap or Secret, say.
    CannotStart {
        reason: Str,
    },
    OutOfMemory,
    CrashLoop {
        exit_code: Option<i32>,
        restarts: u32,
    },
    Exited {
        code: i32,
    },
    /// Evicted, or past its deadline.
    Stopped {
        reason: Str,
    },
    NotReady,
}

impl Ailment {
    /// An evicted pod lingers, and a pod that is not ready may only be starting: any other pod's trouble says more.
    pub fn says_little(&self) -> bool {
        matches!(self, Self::NotReady | Self::Stopped { .. })
    }
}

/// Completes a sentence about the pod or its owner: "hook smoke …".
impl std::fmt::Display for Ailment {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Unschedulable => write!(f, "cannot be scheduled"),
            Self::CannotPull { image } => write!(f, "cannot pull its image {image}"),
            Self::CannotStart { reason } => write!(f, "cannot start ({reason})"),
            Self::OutOfMemory => write!(f, "was OOM-killed"),
            Self::CrashLoop { exit_code: Some(code), .. } => write!(f, "is in a crash loop (exit {code})"),
            Self::CrashLoop { exit_code: None, .. } => write!(f, "is in a crash loop"),
            Self::Exited { code } => write!(f, "exited {code}"),
            Self::Stopped { reason } => write!(f, "was stopped ({reason})"),
            Self::NotReady => write!(f, "runs but fails its readiness probe"),
        }
    }
}

/// Of a namespace's sorted pods, those that could be this workload's by their names.
pub fn named_after<'a>(pods: &'a [Arc<Object>], workload: &Ref) -> &'a [Arc<Object>] {
    named_like(pods, &workload.namespace, workload.name.get(..NAME_PREFIX).unwrap_or(&workload.name))
}

pub fn trouble(pod: &Pod) -> Option<Trouble> {
    let of_pod = |ailment, message: &str| Some(Trouble { ailment, container: None, message: message.to_owned() });
    let status = &pod.status;
    if let Some(refused) =
        condition(&status.conditions, "PodScheduled").filter(|scheduled| scheduled.status == Truth::False)
    {
        return of_pod(Ailment::Unschedulable, &refused.message);
    }
    if status.phase == PodPhase::Failed && !status.reason.is_empty() {
        return of_pod(Ailment::Stopped { reason: status.reason.clone() }, &status.message);
    }
    pod.statuses().find_map(|container| container_trouble(pod, container)).or_else(|| {
        let unready =
            status.container_statuses.iter().find(|container| container.state.running.is_some() && !container.ready);
        let serves = pod.spec.restart_policy != "Never" && pod.spec.restart_policy != "OnFailure";
        let container = Some(unready.filter(|_| serves)?.name.clone());
        Some(Trouble { ailment: Ailment::NotReady, container, message: String::new() })
    })
}

fn container_trouble(pod: &Pod, container: &ContainerStatus) -> Option<Trouble> {
    let ended = container.state.terminated.as_ref().filter(|end| end.exit_code != 0);
    let last_end = container.last_state.terminated.as_ref();
    let was_oom = |end: &StateDetail| end.reason == "OOMKilled";
    let crash_loop =
        Ailment::CrashLoop { exit_code: last_end.map(|end| end.exit_code), restarts: container.restart_count };
    let (ailment, detail) = match (&container.state.waiting, ended) {
        (_, Some(end)) if was_oom(end) => (Ailment::OutOfMemory, end),
        (_, Some(end)) => (Ailment::Exited { code: end.exit_code }, end),
        (Some(waiting), None) => match waiting.reason.as_str() {
            "" | "ContainerCreating" | "PodInitializing" => return None,
            "CrashLoopBackOff" if last_end.is_some_and(was_oom) => (Ailment::OutOfMemory, waiting),
            "CrashLoopBackOff" => (crash_loop, waiting),
            reason if reason.contains("Image") => {
                let asked = pod.containers().find(|each| each.name == container.name);
                (Ailment::CannotPull { image: asked.map_or(&container.image, |each| &each.image).clone() }, waiting)
            }
            reason => (Ailment::CannotStart { reason: reason.into() }, waiting),
        },
        // Between two crashes a container runs for a moment.
        (None, None) => {
            match last_end.filter(|end| end.exit_code != 0 && !container.ready && container.state.running.is_some())? {
                end if was_oom(end) => (Ailment::OutOfMemory, end),
                end => (crash_loop, end),
            }
        }
    };
    Some(Trouble { ailment, container: Some(container.name.clone()), message: detail.message.clone() })
}

/// Every container's log, and its previous run's after a restart, opening on the one in trouble.
pub fn logs(pod: &Live<Pod>) -> LogSource {
    let troubled = trouble(pod).and_then(|trouble| trouble.container);
    let mut source = LogSource { title: pod.name().to_owned(), streams: Vec::new(), first: 0 };
    for container in pod.containers() {
        let status = pod.statuses().find(|status| status.name == container.name);
        let restarted = status.is_some_and(|status| status.restart_count > 0);
        let stream = |label: String, previous| LogStream {
            label,
            origin: LogOrigin::Live { pod: pod.key().clone(), container: container.name.clone(), previous },
        };
        if restarted {
            source.streams.push(stream(format!("{} (previous run)", container.name), true));
        }
        let is_main = pod.spec.containers.first().is_some_and(|main| main.name == container.name);
        if troubled.as_ref().map_or(is_main, |name| *name == container.name) {
            // Of a container that has just started again, the crash is in the run before.
            let running_again =
                restarted && troubled.is_some() && status.is_some_and(|status| status.state.running.is_some());
            source.first = source.streams.len() - usize::from(running_again);
        }
        source.streams.push(stream(container.name.to_string(), false));
    }
    source
}
