//! Why a component is not healthy. KubeVela says only `Ready:0/1`; the cause is in the workload or its pods.

use std::sync::Arc;

use itertools::Itertools;

use super::{App, Depth, progress::Progress};
use crate::{
    api::{
        Condition, Live, Object, Truth, Typed, condition,
        core::{DAEMON_SET, DEPLOYMENT, JOB, Pod, STATEFUL_SET, Workload},
        kubevela::{APP_NAME, COMPONENT, Phase, Service, StepPhase, is_local},
    },
    model::{Finding, Link, LogSource, Read, State, Unread},
    systems::shared::{
        conditions_of, named,
        pods::{self, Ailment, Trouble},
    },
    world::{Query, World},
};

/// What runs a component.
pub struct Running {
    pub workload: Arc<Object>,
    /// Newest first.
    pods: Vec<Live<Pod>>,
}

pub fn findings(app: &App, progress: &Progress, depth: Depth, world: &World) -> Vec<Finding> {
    // A policy can take over the health check, and the app is then `running` whatever its components say.
    let trusted = |service: &Service| service.is_healthy() || app.status.phase == Phase::Running;
    let suspects = app.status.services.iter().filter(|service| depth == Depth::Full || !trusted(service));
    let mut findings: Vec<_> = suspects
        .filter_map(|service| match (Running::of(app, service, world), trusted(service)) {
            (running, false) => unhealthy(app, service, running, progress),
            (running, true) => unnoticed(service, &running.ok()??),
        })
        .collect();
    findings.sort_by_key(|finding| finding.state);
    findings
}

fn unhealthy(app: &App, service: &Service, running: Read<Option<Running>>, progress: &Progress) -> Option<Finding> {
    let fault = running.as_ref().ok().and_then(|running| running.as_ref()?.fault(&service.name, app.has_succeeded()));
    let finding = match (fault, running) {
        (Some(fault), _) => fault,
        (None, Err(unread)) if unread != Unread::Loading => {
            let finding = as_reported(service).evidence(format!("Could not read its workload or pods: {unread}"));
            if app.has_succeeded() { finding } else { Finding { state: State::Progressing, ..finding } }
        }
        (None, running) if app.has_succeeded() => {
            as_reported(service).link(running.ok().flatten().map(|running| Link::open(running.workload.key.clone())))
        }
        // It is still starting, which the step that waits for it says.
        (None, _) => return None,
    };
    let held = progress
        .leaves()
        .find(|stage| stage.is(&StepPhase::Running) && stage.component().is_none_or(|name| name == service.name));
    let held = held.map(|stage| format!("Step {} waits for it, and will not fail by itself.", stage.name()));
    Some(finding.evidence(held.unwrap_or_default()))
}

fn as_reported(service: &Service) -> Finding {
    let place = if is_local(&service.cluster) { String::new() } else { format!(" in cluster {}", service.cluster) };
    let (code, subject, message) = match service.traits.iter().find(|each| !each.healthy).filter(|_| service.healthy) {
        Some(sick) => ("trait-unhealthy", format!("trait {} of {}", sick.kind, service.name), &sick.message),
        None => ("component-unhealthy", format!("component {}", service.name), &service.message),
    };
    let detail = if message.is_empty() { String::new() } else { format!(": {message}") };
    Finding::new(code, State::Attention, format!("{subject} is unhealthy{place}{detail}"))
        .next("KubeVela checks health every five minutes; a refresh checks it now.")
}

/// A fault that began after KubeVela last looked.
fn unnoticed(service: &Service, running: &Running) -> Option<Finding> {
    let fault = running.fault(&service.name, false).filter(|fault| fault.state == State::Failed)?;
    Some(fault.evidence("KubeVela still calls it healthy: it checks only every five minutes."))
}

impl Running {
    /// `None` for a component with no workload here.
    pub fn of(app: &App, service: &Service, world: &World) -> Read<Option<Self>> {
        if !is_local(&service.cluster) {
            return Ok(None);
        }
        let Some(workload) = workload(app, service, world)? else { return Ok(None) };
        let selector = workload.decode::<Workload>().ok().and_then(|decoded| decoded.spec.selector.clone());
        let Some(selector) = selector.filter(|selector| !selector.0.is_empty()) else {
            return Ok(Some(Self { workload, pods: Vec::new() }));
        };
        let all = world.objects(Query::new(Pod::TYPE, &workload.key.namespace))?;
        let mut pods: Vec<Live<Pod>> = pods::named_after(&all, &workload.key)
            .iter()
            .filter(|pod| selector.matches(&pod.meta.labels) && pod.meta.deletion_timestamp.is_none())
            .map(Object::typed)
            .try_collect()?;
        pods.sort_by_key(|pod| std::cmp::Reverse(pod.meta().creation_timestamp));
        Ok(Some(Self { workload, pods }))
    }

    fn troubled(&self) -> Option<(&Live<Pod>, Trouble)> {
        let troubles = self.pods.iter().filter_map(|pod| Some((pod, pods::trouble(pod)?)));
        troubles.min_by_key(|(_, trouble)| trouble.ailment.says_little())
    }

    fn ailment(&self) -> Option<Ailment> {
        self.troubled().map(|(_, trouble)| trouble.ailment)
    }

    /// The log of the pod in trouble, or else of the newest.
    pub fn log(&self) -> Option<LogSource> {
        self.troubled().map(|(pod, _)| pod).or(self.pods.first()).map(pods::logs)
    }

    /// `should_serve` says that it has been ready before, so not being ready is a fault.
    fn fault(&self, component: &str, should_serve: bool) -> Option<Finding> {
        let conditions = conditions_of(&self.workload).ok()?;
        let stated = |kind, truth| condition(&conditions, kind).filter(|each| each.status == truth);
        let finding = if self.workload.key.ty == JOB {
            if stated("Complete", Truth::True).is_some() {
                return None;
            }
            self.job_fault(component, stated("Failed", Truth::True))?
        } else {
            let stalled = stated("ReplicaFailure", Truth::True).or(stated("Progressing", Truth::False)).map(|stall| {
                Finding::new(
                    "workload-stalled",
                    State::Attention,
                    format!("component {component} is stalled: {}", stall.message),
                )
            });
            let is_starting = !should_serve && self.ailment() == Some(Ailment::NotReady);
            self.pod_fault(component).filter(|_| !is_starting).or(stalled)?
        };
        let culprit = self.troubled().map_or(&self.workload.key, |(pod, _)| pod.key());
        Some(finding.link(Link::open(culprit.clone())).log(self.log()))
    }

    fn job_fault(&self, component: &str, failed: Option<&Condition>) -> Option<Finding> {
        let Some(failed) = failed else {
            // A Job that has not failed makes another pod.
            let fault = self.pod_fault(component)?;
            let will_retry = matches!(
                self.ailment()?,
                Ailment::Exited { .. } | Ailment::Stopped { .. } | Ailment::OutOfMemory | Ailment::CrashLoop { .. }
            );
            return Some(if will_retry {
                Finding::new("job-retrying", State::Progressing, fault.summary)
            } else {
                fault
            });
        };
        let how =
            self.troubled().map_or(failed.reason.to_string(), |(_, trouble)| format!("its pod {}", trouble.ailment));
        let summary = format!("component {component}: Job {} failed: {how}", self.workload.key.name);
        let finding = Finding::new("job-failed", State::Failed, summary)
            .evidence(format!("{}: {}", failed.reason, failed.message));
        Some(finding.next("Read the log. To run the Job again, delete it and sync."))
    }

    fn pod_fault(&self, component: &str) -> Option<Finding> {
        let (pod, trouble) = self.troubled()?;
        let (code, state, next) = match trouble.ailment {
            Ailment::CannotPull { .. } => {
                ("cannot-pull-image", State::Failed, "Correct the image, or its pull secret.")
            }
            Ailment::CannotStart { .. } => ("pod-cannot-start", State::Failed, "Supply what the container lacks."),
            Ailment::OutOfMemory => ("out-of-memory", State::Failed, "Raise the memory limit, or find the leak."),
            Ailment::CrashLoop { .. } => ("crash-loop", State::Failed, "Read the log of the previous run."),
            Ailment::Exited { .. } => ("pod-exited", State::Failed, "Read the log."),
            Ailment::Unschedulable => ("pod-unschedulable", State::Attention, "Make room, or ask for less."),
            Ailment::Stopped { .. } => ("pod-stopped", State::Attention, "See the pod's events."),
            Ailment::NotReady => ("pod-not-ready", State::Attention, "Read the log."),
        };
        let reasons = pod.statuses().flat_map(|each| [&each.state.waiting, &each.last_state.terminated]).flatten();
        let reasons = reasons.map(|detail| &detail.reason).filter(|reason| !reason.is_empty()).join(", ");
        let finding = Finding::new(code, state, format!("component {component} {}", trouble.ailment));
        Some(finding.evidence(format!("{} {reasons}", pod.key()).trim_end()).evidence(trouble.message).next(next))
    }
}

/// The status does not say which object is a component's, so the likely names are tried against the labels.
fn workload(app: &App, service: &Service, world: &World) -> Read<Option<Arc<Object>>> {
    let defined = service.workload_definition.ty();
    let applied = (app.status.applied_resources.iter())
        .filter(|each| is_local(&each.cluster) && each.namespace == service.namespace)
        .map(|each| (each.ty(), each.name.to_string()))
        .filter(|(ty, _)| {
            if defined.kind.is_empty() {
                [DEPLOYMENT, STATEFUL_SET, DAEMON_SET, JOB].contains(ty)
            } else {
                *ty == defined
            }
        });
    let usual =
        [service.name.to_string(), format!("{}-{}", app.name(), service.name)].map(|name| (defined.clone(), name));
    for (ty, name) in usual.into_iter().filter(|(ty, _)| !ty.kind.is_empty()).chain(applied) {
        let all = world.objects(Query::new(ty, &service.namespace))?;
        let is_its = |found: &&Arc<Object>| {
            found.meta.labels.get(COMPONENT) == Some(&service.name)
                && found.meta.labels.get(APP_NAME) == Some(app.name())
        };
        if let Some(found) = named(&all, &service.namespace, &name).filter(is_its) {
            return Ok(Some(found.clone()));
        }
    }
    Ok(None)
}
