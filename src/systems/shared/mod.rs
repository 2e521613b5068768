//! What all systems have in common.

mod conditions;
mod events;
mod objects;
mod owners;
mod patience;
pub mod pods;
pub mod reconciler;
mod yaml;

pub use conditions::conditions_page;
pub use events::{EVENTS, events_of};
pub use objects::{conditions_of, named, named_like, written_at};
pub use owners::owners;
pub use yaml::YAML;

use crate::{
    model::{Action, Finding, Offer, Ref, Str, Summary, Text, Time, Tone, Type, Unread, state_of},
    text,
    world::World,
};

/// How much a diagnosis may read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Depth {
    /// One of thousands: only what decides the state and the why, from lists that all rows share.
    Row,
    /// The evidence too.
    Full,
}

/// A row's verdict from its findings: the worst state, and the first summary as the why.
pub fn summary_of(findings: &[Finding]) -> Summary {
    let why = findings.first().map(|finding| finding.summary.as_str()).unwrap_or_default();
    Summary { state: state_of(findings), why: text::clip(why, 240).as_ref().into(), ..Summary::default() }
}

/// Codes are phrases, so the first one serves as the cause that groups rows: `cannot pull image`.
pub fn cause_of(findings: &[Finding]) -> Str {
    findings.first().map(|finding| finding.code.replace('-', " ").into()).unwrap_or_default()
}

/// Of actions on one target, each with whether it fits and its label, those that fit.
pub fn fitting<'a>(target: &Ref, actions: impl IntoIterator<Item = (bool, &'a str, Action)>) -> Vec<Offer> {
    let offer = |(fits, label, action): (bool, &str, Action)| fits.then(|| Offer::new(label, target.clone(), action));
    actions.into_iter().filter_map(offer).collect()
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

/// Why deleting an object of this kind takes more with it than its name suggests.
pub fn danger_of_deleting(ty: &Type) -> Option<&'static str> {
    match (ty.group.as_str(), ty.kind.as_str()) {
        ("", "Namespace") => Some("everything in the namespace goes with it"),
        ("", "PersistentVolumeClaim" | "PersistentVolume") => Some("the volume's data may be lost"),
        ("argoproj.io", "ApplicationSet") => Some("all of its Applications go with it"),
        ("apiextensions.k8s.io", "CustomResourceDefinition") => Some("every object of its kind goes with it"),
        _ => None,
    }
}
