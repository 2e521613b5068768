//! What the recorder keeps about one app: the attempts and hook runs that Argo CD overwrites or deletes.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{ContainerLog, Run, RunPod};
use crate::{
    api::{
        Live, Object,
        argo::{OperationState, Phase},
        core::Event,
    },
    model::{Str, Time},
};

#[derive(Clone, Debug, Default)]
pub struct Journal {
    /// Oldest first.
    pub attempts: Vec<Arc<EndedAttempt>>,
    /// In the order first seen.
    pub runs: Vec<Arc<Run>>,
}

/// The operation's state as one of its attempts ended.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct EndedAttempt {
    /// From 1.
    pub number: u32,
    pub state: OperationState,
}

/// One addition to a journal. `run` is the uid of the hook that it is about.
#[derive(Clone, Debug)]
pub enum Note {
    Attempt(Arc<EndedAttempt>),
    Hook { hook: Arc<Object>, gone: bool },
    Pod { run: Str, pod: RunPod },
    Event { run: Str, event: Live<Event> },
    Log { run: Str, log: ContainerLog },
}

impl EndedAttempt {
    /// `None` while an attempt is under way.
    pub fn of(state: &OperationState) -> Option<Self> {
        let number = match state.phase {
            _ if state.phase.is_final() => state.retry_count.saturating_add(1),
            _ if state.awaits_retry() => state.retry_count.max(1),
            _ => return None,
        };
        Some(Self { number, state: state.clone() })
    }

    pub fn ended(&self) -> Time {
        self.state.finished_at.unwrap_or_default()
    }

    pub fn succeeded(&self) -> bool {
        self.state.phase == Phase::Succeeded
    }

    /// About how much memory it takes.
    pub fn bytes(&self) -> usize {
        let results = self.state.sync_result.resources.iter().map(|result| size_of_val(result) + result.message.len());
        2048 + self.state.message.len() + results.sum::<usize>()
    }

    fn is(&self, other: &Self) -> bool {
        (self.state.started_at, self.number) == (other.state.started_at, other.number)
    }
}

impl Journal {
    /// An app that retries for ever would otherwise push out every other app's evidence.
    const MOST_ATTEMPTS: usize = 32;
    const MOST_RUNS: usize = 128;
    const MOST_EVENTS: usize = 32;

    pub fn add(&mut self, note: Note) {
        match note {
            Note::Attempt(attempt) if self.attempts.iter().any(|known| known.is(&attempt)) => {}
            Note::Attempt(attempt) => push_within(&mut self.attempts, attempt, Self::MOST_ATTEMPTS),
            Note::Hook { hook, gone } => match self.run_mut(&hook.meta.uid) {
                Some(run) => (run.hook, run.gone) = (hook, gone),
                None => push_within(&mut self.runs, Arc::new(Run { gone, ..Run::new(hook) }), Self::MOST_RUNS),
            },
            Note::Pod { run, pod } => {
                if let Some(run) = self.run_mut(&run) {
                    run.put_pod(pod);
                }
            }
            Note::Event { run, event } => {
                if let Some(run) = self.run_mut(&run) {
                    run.events.retain(|known| known.meta().uid != event.meta().uid);
                    push_within(&mut run.events, event, Self::MOST_EVENTS);
                }
            }
            Note::Log { run, log } => {
                if let Some(run) = self.run_mut(&run) {
                    run.logs.retain(|known| known.of != log.of);
                    run.logs.push(log);
                }
            }
        }
    }

    /// The notes that make this journal of an earlier version of it.
    pub fn notes_since(&self, earlier: &Self) -> Vec<Note> {
        let attempts = self.attempts.iter().filter(|attempt| !earlier.attempts.iter().any(|known| known.is(attempt)));
        let runs = self.runs.iter().flat_map(|run| changes(run, earlier.run(run.uid())));
        attempts.cloned().map(Note::Attempt).chain(runs).collect()
    }

    pub fn run(&self, uid: &str) -> Option<&Run> {
        self.runs.iter().find(|run| run.uid() == uid).map(Arc::as_ref)
    }

    pub fn is_empty(&self) -> bool {
        self.attempts.is_empty() && self.runs.is_empty()
    }

    fn run_mut(&mut self, uid: &str) -> Option<&mut Run> {
        self.runs.iter_mut().find(|run| run.uid() == uid).map(Arc::make_mut)
    }
}

fn changes(now: &Run, before: Option<&Run>) -> Vec<Note> {
    let mut notes = Vec::new();
    if before.is_none_or(|before| before.gone != now.gone || !Arc::ptr_eq(&before.hook, &now.hook)) {
        notes.push(Note::Hook { hook: now.hook.clone(), gone: now.gone });
    }
    let (pods, events, logs) = before.map_or((&[][..], &[][..], &[][..]), |run| (&run.pods, &run.events, &run.logs));
    let run = || now.uid().clone();
    let new_pod =
        |pod: &&RunPod| !pods.iter().any(|old| old.gone == pod.gone && Arc::ptr_eq(&old.pod.object, &pod.pod.object));
    notes.extend(now.pods.iter().filter(new_pod).map(|pod| Note::Pod { run: run(), pod: pod.clone() }));
    let new_event = |event: &&Live<Event>| !events.iter().any(|old| Arc::ptr_eq(&old.object, &event.object));
    notes.extend(now.events.iter().filter(new_event).map(|event| Note::Event { run: run(), event: event.clone() }));
    let new_log = |log: &&ContainerLog| !logs.iter().any(|old| old.of == log.of && old.log == log.log);
    notes.extend(now.logs.iter().filter(new_log).map(|log| Note::Log { run: run(), log: log.clone() }));
    notes
}

fn push_within<T>(items: &mut Vec<T>, item: T, most: usize) {
    items.push(item);
    items.drain(..items.len().saturating_sub(most));
}
