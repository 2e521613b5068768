//! Where a hook's logs are: kept, still on the node, or gone.

use std::time::Duration;

use futures::TryStreamExt;
use itertools::Itertools;

use super::{Attempt, Run, RunPod, Step};
use crate::{
    api::{
        argo::{Applied, Phase},
        core::{ContainerStatus, StateDetail},
    },
    cluster::{Cluster, LogQuery},
    model::{KeptLog, LogOrigin, LogSource, LogStream, Read, Ref, Str, Unread},
    systems::{argo::app::Case, shared::pods},
    world::{Probe, World},
};

/// The logs of a hook in all these attempts, opening on the container at fault in `step`.
pub fn log_of(step: &Step, attempts: &[Attempt]) -> Option<LogSource> {
    if !step.is_hook {
        return None;
    }
    let mut source = LogSource { title: step.id.name.to_string(), streams: Vec::new(), first: 0 };
    let mut opening = None;
    for attempt in attempts {
        let runs = attempt
            .steps
            .iter()
            .filter(|each| (&each.id, &each.phase) == (&step.id, &step.phase))
            .filter_map(Step::own_run);
        for run in runs {
            let at_fault = add_run(&mut source.streams, run, (attempts.len() > 1).then_some(attempt));
            opening = opening.or(at_fault.filter(|_| step.run.as_ref().is_some_and(|its| its.uid() == run.uid())));
        }
    }
    let opening = opening.or_else(|| add_run(&mut source.streams, step.run.as_ref()?, None));
    source.first = opening.unwrap_or(source.streams.len());
    if opening.is_none() {
        source.streams.push(LogStream { label: "no log".to_owned(), origin: LogOrigin::Gone(step.why_no_log()?) });
    }
    Some(source)
}

/// Adds a stream for each life of each container, and returns the place of the one that tells the most.
fn add_run(streams: &mut Vec<LogStream>, run: &Run, attempt: Option<&Attempt>) -> Option<usize> {
    let main = run.main_pod()?;
    let at_fault = pods::trouble(main).and_then(|trouble| trouble.container);
    let telling = at_fault.or_else(|| {
        let named_main = main.spec.containers.iter().find(|each| each.name == "main");
        Some(named_main.or(main.spec.containers.first())?.name.clone())
    });
    let mut opening = None;
    for pod in &run.pods {
        for status in pod.pod.statuses() {
            for life in lives(run, pod, status) {
                let is_telling = pod.pod.meta().uid == main.meta().uid && Some(&status.name) == telling.as_ref();
                // Of a container that has started again, the life that failed says more than the present one.
                if is_telling && (life.end.is_some() || opening.is_none()) {
                    opening = Some(streams.len());
                }
                // Only what tells it from the run's other streams.
                let parts = [
                    attempt.map(Attempt::name),
                    (run.pods.len() > 1).then(|| pod.pod.name().to_owned()),
                    (attempt.is_none() || pod.pod.statuses().count() > 1).then(|| status.name.to_string()),
                    (status.restart_count > 0).then(|| format!("run {}", life.restart + 1)),
                    life.end.map(|end| format!("exit {}", end.exit_code)),
                ];
                streams.push(LogStream { label: parts.into_iter().flatten().join(" · "), origin: life.origin });
            }
        }
    }
    opening
}

struct Life<'a> {
    restart: u32,
    end: Option<&'a StateDetail>,
    origin: LogOrigin,
}

/// The lives of a container that were kept or that the node still has, oldest first.
fn lives<'a>(run: &Run, pod: &RunPod, status: &'a ContainerStatus) -> Vec<Life<'a>> {
    let kept = || run.logs.iter().filter(|each| each.of.pod == pod.pod.meta().uid && each.of.container == status.name);
    let on_node = super::run::lives(status);
    let mut restarts: Vec<u32> =
        kept().map(|each| each.of.restart).chain(on_node.iter().map(|life| life.restart)).collect();
    restarts.sort_unstable();
    restarts.dedup();
    let life = |restart| {
        let on_node = on_node.iter().find(|life| life.restart == restart);
        let origin = match (kept().find(|each| each.of.restart == restart).map(|each| &each.log), on_node) {
            (Some(Ok(log)), _) => LogOrigin::Kept(log.clone()),
            (_, Some(life)) if !pod.gone => LogOrigin::Live {
                pod: pod.pod.key().clone(),
                container: status.name.clone(),
                previous: life.is_previous,
            },
            (Some(Err(fault)), _) => {
                LogOrigin::Gone(format!("The log is gone, and could not be read in time: {fault}"))
            }
            (None, _) => LogOrigin::Gone("The log is gone: its pod was deleted before it could be read.".to_owned()),
        };
        Life { restart, end: on_node.and_then(|life| life.end), origin }
    };
    restarts.into_iter().map(life).collect()
}

/// The text of the stream that a source opens on.
pub fn log_text(case: &Case, source: &LogSource, lines: usize) -> Read<String> {
    let stream = source.streams.get(source.first).ok_or_else(|| Unread::Missing("there is no log".to_owned()))?;
    stream_text(&case.world, &stream.origin, lines)
}

/// A log in plain lines: all that was kept of it or, if it is live, the last `lines`.
pub fn stream_text(world: &World, origin: &LogOrigin, lines: usize) -> Read<String> {
    let bytes = match origin {
        LogOrigin::Kept(log) => log.bytes(),
        LogOrigin::Live { pod, container, previous } => {
            let world = world.at(&pod.context);
            let version = world.object(pod)?.map(|pod| pod.meta.resource_version.clone()).unwrap_or_default();
            world
                .probe(Tail { pod: pod.clone(), version, container: container.clone(), previous: *previous, lines })?
                .to_vec()
        }
        LogOrigin::Gone(why) => return Err(Unread::Missing(why.clone())),
    };
    let text = String::from_utf8_lossy(&bytes);
    Ok(text.lines().map(|line| KeptLog::plain_line(line) + "\n").collect())
}

/// The end of a live log.
#[derive(PartialEq, Eq, Hash)]
struct Tail {
    pod: Ref,
    /// Makes it a new question once the pod has changed.
    version: Str,
    container: Str,
    previous: bool,
    lines: usize,
}

impl Probe for Tail {
    type Answer = Vec<u8>;

    fn lifetime(&self) -> Duration {
        Duration::from_secs(30)
    }

    async fn run(&self, cluster: &Cluster) -> Read<Vec<u8>> {
        let query = LogQuery {
            container: self.container.clone(),
            previous: self.previous,
            tail_lines: Some(self.lines),
            ..LogQuery::default()
        };
        let log = KeptLog::default();
        let mut chunks = cluster.logs(&self.pod, &query).await?;
        while let Some(chunk) = chunks.try_next().await? {
            log.append(&chunk);
        }
        Ok(log.bytes())
    }
}

impl Step {
    /// Why a hook that should have a log has none; `None` for one that never runs a container.
    pub fn why_no_log(&self) -> Option<String> {
        let kind = &self.id.kind;
        if !self.id.runs_pods() || self.result == Phase::Absent {
            return None;
        }
        Some(match (&self.run, &self.unread) {
            (_, Some(unread)) => format!("The {kind} and its log could not be read: {unread}"),
            (Some(run), None) if run.missed_deadline().is_some() => {
                format!("The log is gone: the {kind} deleted its pod at the deadline.")
            }
            (Some(run), None) if run.phase() == Phase::Running && !run.gone => {
                "There is no log yet: no container has started.".to_owned()
            }
            (Some(run), None) if run.pods.is_empty() => format!("The log is gone: the {kind}'s pods were deleted."),
            (Some(_), None) => "There is no log: no container started.".to_owned(),
            (None, None) if self.was_terminated() => {
                format!("The {kind} and its log are gone: terminating deletes running hooks.")
            }
            (None, None) if self.result == Phase::Running || self.result == Phase::Error => {
                format!("The {kind} and its log are gone.")
            }
            (None, None) if self.applied == Applied::SyncFailed => {
                format!("There is no log: the {kind} was never created.")
            }
            (None, None) => {
                let policy = if self.result == Phase::Succeeded { "HookSucceeded or HookFailed" } else { "HookFailed" };
                format!(
                    "The {kind} and its log are gone, deleted by the policy {policy}, by BeforeHookCreation in a later attempt, or by a TTL. \
                     syncdeck keeps the logs of hooks that run while it does."
                )
            }
        })
    }
}
