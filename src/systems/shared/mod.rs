//! What all systems have in common.

mod conditions;
mod events;
mod owners;
pub mod pods;
pub mod reconciler;
mod yaml;

pub use conditions::conditions_page;
pub use events::{EVENTS, events_of, events_table};
pub use owners::owners;
pub use yaml::YAML;

use crate::{
    model::{Finding, Summary, Text, Time, Tone, Unread, state_of},
    text,
    world::World,
};

/// A row's verdict from its findings: the worst state, and the first summary as the why.
pub fn summary_of(findings: &[Finding]) -> Summary {
    let why = findings.first().map(|finding| finding.summary.as_str()).unwrap_or_default();
    Summary { state: state_of(findings), why: text::clip(why, 240).as_ref().into(), ..Summary::default() }
}

/// How long ago, as a table cell.
pub fn age_cell(time: Option<Time>, world: &World) -> Text {
    Tone::Dim.on(time.map(|time| text::age(world.now() - time)).unwrap_or_default())
}

/// Says in a page that one part of it is not known, and why.
pub fn unread_note(what: &str, unread: &Unread) -> Text {
    match unread {
        Unread::Loading => Tone::Dim.on(format!("Loading {what}…")),
        _ => Tone::Unknown.on(format!("? Could not read {what}: {unread}")),
    }
}
