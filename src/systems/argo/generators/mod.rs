//! A set's Generators tab, and pruning the apps that it no longer generates.

mod changes;
mod details;
mod draft;
mod overview;
mod parameters;
mod prune;

use std::{fmt, str::FromStr, sync::Arc};

use chrono::TimeDelta;
pub use prune::prune_plan;

use crate::{
    api::Object,
    generate::{self, Changes, Evaluation, Fetch},
    model::{Block, Entry, Link, Page, Read, Text, Tone, Unread, View},
    systems::Tab,
    text,
    world::World,
};

pub const GENERATORS: Tab = Tab::new(NAME, show);

const NAME: &str = "Generators";
/// A longer table ends in a link to the whole of it, so that a preview keeps up with typing.
const MOST_ENTRIES: usize = 100;

fn show(set: &Arc<Object>, view: &View, world: &World) -> Read<Page> {
    let evaluation = match &view.draft {
        None => generate::evaluate(set, world)?,
        Some(text) => match draft::spec(text, set).and_then(|spec| generate::evaluate_draft(set, spec, world)) {
            Err(Unread::Failed(why)) => return Ok(Page { editable: Some(text.clone()), ..draft::unreadable(&why) }),
            evaluated => evaluated?,
        },
    };
    let changes = Changes::of(&evaluation, Fetch::ByRows, world);
    let preview = Preview { evaluation: &evaluation, changes: &changes, printed: view.printed };
    let mut page = match view.focus.as_deref().and_then(|focus| focus.parse().ok()) {
        Some(focus) => preview.details(&focus),
        None if view.draft.is_some() => preview.what_if(),
        None => preview.overview(Some(world)),
    };
    if evaluation.problems.iter().any(|problem| problem.cause.is_loading()) {
        add_progress(&mut page, world);
    }
    Ok(Page { editable: Some(view.draft.clone().map_or_else(|| draft::editable(set), Ok)?), ..page })
}

/// The count is no part of the world, and a fetch may be yet to begin, so the page is made again each second.
fn add_progress(page: &mut Page, world: &World) {
    world.recheck_at(world.now() + TimeDelta::seconds(1));
    if let Some(requests) = generate::answered_requests() {
        let progress = Tone::Dim.on(format!("Fetching: {} answered so far.", text::plural(requests, "request")));
        page.blocks.insert(1.min(page.blocks.len()), Block::Paragraph(progress));
    }
}

/// The tab as the `generate` command prints it.
pub fn printed(evaluation: &Evaluation, changes: &Read<Changes>) -> Page {
    Preview { evaluation, changes, printed: true }.overview(None)
}

/// What the tab's pages are made from.
#[derive(Clone, Copy)]
struct Preview<'a> {
    evaluation: &'a Evaluation,
    changes: &'a Read<Changes>,
    /// Nothing can be opened, so nothing is cut short.
    printed: bool,
}

/// A part of the tab that has a page of its own.
enum Focus {
    /// A generator, by its field.
    Node(String),
    /// A row of the set, from 0.
    Row(usize),
    /// The change to the app of this name.
    Change(String),
    Rows,
    Changes,
    LeftOut,
}

impl Preview<'_> {
    fn link(self, focus: &Focus) -> Link {
        Link::Tab { target: self.evaluation.set.key.clone(), tab: Some(NAME), focus: Some(focus.to_string()) }
    }

    /// An entry that opens a part of the tab.
    fn opening(self, focus: &Focus, cells: impl IntoIterator<Item = Text>) -> Entry {
        Entry::new(cells).id(focus).link(self.link(focus))
    }

    /// The first of `count` entries, and a link to the page that has them all. With no such page, all of them.
    fn capped(self, entries: impl Iterator<Item = Entry>, count: usize, all: Option<&Focus>) -> Vec<Entry> {
        match all.filter(|_| !self.printed && count > MOST_ENTRIES) {
            None => entries.collect(),
            Some(all) => {
                let more = self.opening(all, [Tone::Accent.on(format!("… all {}", text::count(count)))]);
                entries.take(MOST_ENTRIES).chain([more]).collect()
            }
        }
    }
}

impl fmt::Display for Focus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Node(path) => write!(f, "generator {path}"),
            Self::Row(row) => write!(f, "row {}", row + 1),
            Self::Change(name) => write!(f, "app {name}"),
            Self::Rows => f.write_str("parameters"),
            Self::Changes => f.write_str("changes"),
            Self::LeftOut => f.write_str("left out"),
        }
    }
}

impl FromStr for Focus {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        Ok(match text.split_once(' ').unwrap_or((text, "")) {
            ("generator", path) => Self::Node(path.to_owned()),
            ("row", number) => {
                Self::Row(number.parse::<usize>().ok().and_then(|number| number.checked_sub(1)).ok_or(())?)
            }
            ("app", name) => Self::Change(name.to_owned()),
            ("parameters", _) => Self::Rows,
            ("changes", _) => Self::Changes,
            ("left", "out") => Self::LeftOut,
            _ => return Err(()),
        })
    }
}
