//! What keeps a hook's or a workload's pods from running.

use std::sync::Arc;

use chrono::TimeDelta;
use itertools::Itertools;

use super::{Case, Depth, message};
use crate::{
    api::{
        Live, Object, Truth, condition,
        core::{Pod, PodPhase},
    },
    model::{Finding, LogSource, State},
    systems::{
        argo::app::hooks::log_text,
        shared::{
            conditions_of,
            pods::{self, Ailment, Trouble},
        },
    },
    text,
};

/// Time for a pod to mount its volumes.
const MOUNTING: TimeDelta = TimeDelta::seconds(30);
/// Time for it to be given a node and pass its probes.
const STARTING: TimeDelta = TimeDelta::minutes(3);
const LAST_LINES: usize = 5;

/// Adds a pod's trouble as evidence, and its log.
pub fn with_pod(finding: Finding, case: &Case, pod: &Live<Pod>, trouble: &Trouble) -> Finding {
    let mut finding = finding.evidence(pod_evidence(pod, trouble));
    if case.depth == Depth::Row {
        return finding;
    }
    let log = pods::logs(pod);
    match trouble.ailment {
        Ailment::NotReady => {
            let warning = case.last_warning(&pod.object).ok().flatten();
            finding.evidence.extend(warning.map(|event| message::quoted(&event.reason, &event.message)));
        }
        Ailment::CrashLoop { .. } | Ailment::Exited { .. } | Ailment::OutOfMemory => {
            finding.evidence.extend(last_lines(case, &log));
        }
        _ => {}
    }
    finding.log(log)
}

/// A pod's trouble, including the kind that only an Event tells: a volume that does not mount.
pub fn trouble(case: &Case, pod: &Live<Pod>) -> Option<Trouble> {
    pods::trouble(pod).or_else(|| {
        let created = pod.meta().creation_timestamp.filter(|_| pod.status.phase == PodPhase::Pending)?;
        let warning = case.world.is_past_grace(created, MOUNTING).then(|| case.last_warning(&pod.object))?.ok()??;
        let ailment = Ailment::CannotStart { reason: warning.reason.clone() };
        (warning.reason != "FailedScheduling").then(|| Trouble {
            ailment,
            container: None,
            message: warning.message.clone(),
        })
    })
}

/// Whether a pod with this trouble may still come up by itself.
pub fn state_of(case: &Case, pod: &Live<Pod>, trouble: &Trouble) -> State {
    let created = pod.meta().creation_timestamp.unwrap_or_default();
    let is_stuck = match trouble.ailment {
        Ailment::NotReady => case.world.has_lasted(created, STARTING),
        // An autoscaler may be adding a node.
        Ailment::Unschedulable => case.world.is_past_grace(created, STARTING),
        _ => true,
    };
    if is_stuck { State::Attention } else { State::Progressing }
}

pub fn pod_evidence(pod: &Live<Pod>, trouble: &Trouble) -> String {
    let container = trouble.container.as_ref().map(|name| format!(", container {name}")).unwrap_or_default();
    let told = if trouble.message.is_empty() { &trouble.ailment.to_string() } else { &trouble.message };
    message::quoted(&format!("Pod {}{container}", pod.name()), told)
}

/// What refused a workload's pods. A Deployment says it in a condition, others only in an Event.
pub fn cannot_create_pods(case: &Case, workload: &Arc<Object>) -> Option<String> {
    let said = match workload.key.ty.kind.as_str() {
        "Job" | "StatefulSet" | "DaemonSet" => {
            case.last_warning(workload).ok()?.filter(|event| event.reason == "FailedCreate")?.message.clone()
        }
        _ => condition(&conditions_of(workload).ok()?, "ReplicaFailure")
            .filter(|failure| failure.status == Truth::True)?
            .message
            .clone(),
    };
    Some(said.split_once("is forbidden: ").map_or(said.as_str(), |(_, why)| why).to_owned())
}

/// The end of a log, as evidence; nothing if it cannot be read.
pub fn last_lines(case: &Case, log: &LogSource) -> Vec<String> {
    let log = log_text(case, log, LAST_LINES).unwrap_or_default();
    let lines = log.lines().filter(|line| !line.trim().is_empty()).tail(LAST_LINES);
    lines.map(|line| format!("> {}", text::clip(line, 400))).collect()
}
