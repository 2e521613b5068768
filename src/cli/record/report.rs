//! Gathers an incident summary for an object of any listed kind.

use std::sync::Arc;

use itertools::Itertools;
use serde::Serialize;

use crate::{
    api::{Object, Typed, argo::Application},
    model::{Finding, LogOrigin, LogSource, Read, Ref, State, Time, state_of},
    systems::{
        Kind,
        argo::app::{self, hooks::stream_text},
        shared::{conditions_of, events_of},
    },
    world::World,
};

const LOG_LINES: usize = 200;
const MOST_LOGS: usize = 12;

#[derive(Serialize)]
pub struct Report {
    pub target: Ref,
    pub at: Time,
    pub state: State,
    pub findings: Vec<Finding>,
    /// Oldest first.
    pub timeline: Vec<Moment>,
    pub logs: Vec<Log>,
    /// What could not be read, and why.
    pub unknown: Vec<String>,
}

#[derive(Serialize)]
pub struct Moment {
    pub at: Time,
    pub what: String,
}

#[derive(Serialize)]
pub struct Log {
    pub title: String,
    /// Its last lines.
    pub text: String,
}

pub fn gather(kind: &Kind, object: &Arc<Object>, world: &World) -> Read<Report> {
    let (findings, events) = ((kind.diagnose)(object, world), events_of(&object.key, world));
    let findings = findings?;
    let mut unknown = Vec::from_iter(events.as_ref().err().map(|unread| format!("Events: {unread}")));
    let mut moments = if kind.ty == Application::TYPE { app::timeline(object, world)? } else { Vec::new() };
    moments.extend(own_moments(object));
    moments.extend(
        events
            .iter()
            .flatten()
            .rev()
            .filter_map(|event| Some((event.last_seen()?, format!("Event {}: {}", event.reason, event.message)))),
    );
    moments.sort_by_key(|(at, _)| *at);
    let mut logs = Vec::new();
    let sources = findings.iter().filter_map(|finding| finding.log.as_ref());
    for (title, origin) in sources.flat_map(telling_streams).unique_by(|(title, _)| title.clone()).take(MOST_LOGS) {
        match stream_text(world, origin, LOG_LINES) {
            Ok(text) => logs.push(Log { title, text: last_lines(&text) }),
            Err(unread) => unknown.push(format!("Log of {title}: {unread}")),
        }
    }
    let timeline = moments.into_iter().map(|(at, what)| Moment { at, what }).collect();
    Ok(Report {
        target: object.key.clone(),
        at: world.now(),
        state: state_of(&findings),
        findings,
        timeline,
        logs,
        unknown,
    })
}

fn own_moments(object: &Object) -> Vec<(Time, String)> {
    let conditions = conditions_of(object).unwrap_or_default().into_iter().map(|each| {
        let told = [each.kind.as_str(), each.status.as_str(), &each.reason]
            .into_iter()
            .filter(|word| !word.is_empty())
            .join(" ");
        (each.last_transition_time, format!("Condition {told}: {}", each.message))
    });
    let life = [(object.meta.creation_timestamp, "Created"), (object.meta.deletion_timestamp, "Deletion requested")];
    life.into_iter()
        .map(|(at, what)| (at, what.to_owned()))
        .chain(conditions)
        .filter_map(|(at, what)| Some((at?, what)))
        .collect()
}

/// The stream at fault, after the newest others that were kept: those exist nowhere else.
fn telling_streams(source: &LogSource) -> Vec<(String, &LogOrigin)> {
    let streams = source
        .streams
        .iter()
        .enumerate()
        .filter(|(at, stream)| *at == source.first || matches!(stream.origin, LogOrigin::Kept(_)));
    streams
        .tail(MOST_LOGS / 2)
        .map(|(_, stream)| (format!("{} ({})", source.title, stream.label), &stream.origin))
        .collect()
}

fn last_lines(text: &str) -> String {
    text.lines().tail(LOG_LINES).join("\n")
}
