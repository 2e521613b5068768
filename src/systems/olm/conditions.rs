//! What OLM's and RukPak's conditions mean. True is not always good, nor `Progressing` always busy.

use itertools::Itertools;

use crate::{
    api::{Condition, Truth, condition},
    model::{State, Time},
    systems::{
        Tab,
        shared::{conditions_of, conditions_page},
    },
    text,
};

pub const TAB: Tab =
    Tab::new("Conditions", |object, _, world| Ok(conditions_page(&conditions_of(object)?, world, meaning)));

pub fn meaning(condition: &Condition) -> State {
    match (&*condition.kind, &condition.status, &*condition.reason) {
        (kind, Truth::True, _) if kind.ends_with("Deprecated") => State::Attention,
        (kind, Truth::False, _) if kind.ends_with("Deprecated") => State::Ok,
        (_, _, "Retrying") => State::Attention,
        (_, _, "UnpackPending" | "Unpacking" | "RollingOut") | ("Installed", _, "Absent") => State::Progressing,
        (_, _, "Archived" | "UserSpecifiedUnavailable") | (_, Truth::True, _) => State::Ok,
        // Before 1.0, `Progressing` ended in False.
        ("Progressing", Truth::False, "Succeeded") => State::Ok,
        (_, Truth::False, _) | (_, _, "Failed" | "ReconcileFailed" | "ProcessingFinalizerFailed") => State::Failed,
        _ => State::Unknown,
    }
}

/// The condition of this type, if it means that state.
pub fn when<'a>(conditions: &'a [Condition], kind: &str, state: State) -> Option<&'a Condition> {
    condition(conditions, kind).filter(|found| meaning(found) == state)
}

/// Its message on one line, without passwords or the controller's own preamble.
pub fn gist(condition: &Condition) -> String {
    const PREAMBLES: [&str; 4] = [
        "source bundle content: ",
        "bundle unpack git clone error: ",
        "unpack failed: ",
        "error while running post render on files: ",
    ];
    let rest = PREAMBLES
        .iter()
        .fold(&*condition.message, |message, preamble| message.split_once(preamble).map_or(message, |(_, rest)| rest));
    let line = rest.split_whitespace().join(" ");
    match line.trim_end_matches(" -") {
        "" => condition.reason.to_string(),
        line => text::mask_urls(line).into_owned(),
    }
}

/// The whole condition, as evidence.
pub fn quoted(condition: &Condition) -> String {
    let Condition { kind, status, reason, message, .. } = condition;
    format!("{kind} is {status} ({reason}): {}", text::mask_urls(message.trim()))
}

/// OLM states the generation on each condition; the newest tells what the controller has seen.
pub fn observed(conditions: &[Condition]) -> Option<i64> {
    conditions.iter().map(|condition| condition.observed_generation.unwrap_or(i64::MAX)).max()
}

pub fn last_change(conditions: &[Condition]) -> Option<Time> {
    conditions.iter().filter_map(|condition| condition.last_transition_time).max()
}
