//! What a sync would change, from the comparison that the application controller keeps in Redis.

mod changes;
mod fold;
mod mask;
mod render;

use std::{collections::HashSet, sync::Arc};

use changes::{Change, Changes, Effect};
pub use fold::{Folded, folded};
use itertools::Itertools;
use render::Style;
use serde_json::{Value, json};

use crate::{
    api::{
        Live, Object,
        argo::{Application, ResourceStatus, Source, SyncState},
    },
    model::{Block, Entry, Page, Read, Tone, Unread, View},
    systems::{Tab, argo::app::tracking::instance_name, shared::unread_note},
    text,
    world::{
        World,
        argo::Installation,
        redis::{Cache, Wanted},
    },
};

pub const DIFF: Tab = Tab::new("Diff", |app, view, world| Ok(Diff::read(app, world)?.page(view, world)))
    .printed_by("diff", |app, world| Ok(Diff::read(app, world)?.json()));

/// The dialog is for deciding; the Diff tab has the rest.
const PREVIEW_LINES: usize = 120;

/// What a sync of the app would change, for the sync dialog.
pub fn preview(app: &Arc<Object>, world: &World) -> Read<Vec<Block>> {
    let diff = Diff::read(app, world)?;
    let Some(changes) = diff.changes.as_ref().ok().filter(|changes| !changes.is_empty()) else {
        return Ok(diff.page(&View::default(), world).blocks);
    };
    let mut lines: Vec<_> =
        updates_first(changes).flat_map(|change| render::brief(change)).take(PREVIEW_LINES + 1).collect();
    if let Some(past_the_end) = lines.get_mut(PREVIEW_LINES) {
        *past_the_end = Tone::Dim.on("… the Diff tab has the rest");
    }
    Ok(vec![Block::Verbatim(lines)])
}

/// Whether anything differs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    Same,
    Differs,
    /// Some of the diff could not be had.
    Unknown,
}

/// One app's diff.
pub struct Diff {
    app: Live<Application>,
    changes: Read<Vec<Arc<Change>>>,
}

impl Diff {
    pub fn read(app: &Arc<Object>, world: &World) -> Read<Self> {
        let app: Live<Application> = app.typed()?;
        match cached_changes(&app, world) {
            Err(Unread::Loading) => Err(Unread::Loading),
            changes => Ok(Self { app, changes }),
        }
    }

    pub fn verdict(&self) -> Verdict {
        match &self.changes {
            Ok(changes) if changes.is_empty() => Verdict::Same,
            Ok(_) => Verdict::Differs,
            Err(_) => Verdict::Unknown,
        }
    }

    pub fn page(&self, view: &View, world: &World) -> Page {
        let style = Style::of(view);
        let mut page = Page::default();
        let revision = self.app.status.sync.revisions.short();
        let age = self.app.status.reconciled_at.map(|at| format!(", compared {} ago", text::age(world.now() - at)));
        let age = age.unwrap_or_default();
        match &self.changes {
            Ok(changes) if changes.is_empty() => {
                page.paragraph(Tone::Dim.on(format!("No difference at {revision}{age}.")))
            }
            Ok(changes) => {
                page = style.page();
                page.paragraph(Tone::Dim.on(format!("{} at {revision}{age}.", changes::tally(changes))));
                page.blocks.extend(updates_first(changes).flat_map(|change| style.blocks(change)));
            }
            Err(unread) => {
                page.paragraph(unread_note("the diff", unread));
                let differing: Vec<_> = out_of_sync(&self.app).map(differing_entry).collect();
                if !differing.is_empty() {
                    page.heading(format!("What differs at {revision}"));
                    page.table(&[], differing);
                }
            }
        }
        page
    }

    pub fn json(&self) -> Value {
        let resources: Vec<_> = match &self.changes {
            Ok(changes) => changes.iter().map(|change| render::json(change)).collect(),
            Err(_) => out_of_sync(&self.app).map(|resource| json!(resource.id)).collect(),
        };
        json!({
            "revisions": self.app.status.sync.revisions.all(),
            "resources": resources,
            "error": self.changes.as_ref().err().map(Unread::to_string),
        })
    }
}

/// A few changed lines would be lost below whole manifests.
fn updates_first(changes: &[Arc<Change>]) -> impl Iterator<Item = &Arc<Change>> {
    changes.iter().sorted_by_key(|change| change.effect != Effect::Update)
}

fn out_of_sync(app: &Application) -> impl Iterator<Item = &ResourceStatus> {
    app.status.resources.iter().filter(|resource| resource.status == SyncState::OutOfSync && !resource.hook)
}

fn differing_entry(resource: &ResourceStatus) -> Entry {
    let state = if resource.requires_pruning { changes::NOT_IN_GIT } else { "OutOfSync" };
    Entry::new([resource.id.to_string().into(), Tone::Dim.on(resource.id.namespace.as_str()), Tone::Warning.on(state)])
}

/// The cache does not say which revision it was computed for. The controller writes it just before the status, so it
/// is read afresh for each comparison, and trusted only if both tell of the same resources.
fn cached_changes(app: &Live<Application>, world: &World) -> Read<Vec<Arc<Change>>> {
    if let Some(why) = not_compared(app) {
        return Err(Unread::Failed(why));
    }
    let differing: HashSet<_> = out_of_sync(app).map(|resource| &resource.id).collect();
    if differing.is_empty() {
        return Ok(Vec::new());
    }
    let stamp = format!(
        "{:?} {:?} {}",
        app.status.sync.revisions,
        app.status.reconciled_at,
        out_of_sync(app).map(|it| &it.id).join(" ")
    );
    let cache = Cache::of(&Installation::of_app(app, world)?)?;
    let answers = cache.comparisons::<Changes>(vec![Wanted { instance: instance_name(app), stamp }])?;
    let Changes(cached) = answers.first().ok_or(Unread::Loading)?.as_ref().map_err(Clone::clone)?;
    let synced: HashSet<_> =
        app.status.resources.iter().filter(|it| it.status == SyncState::Synced).map(|it| &it.id).collect();
    // A namespace that the app only labels counts as Synced whatever its comparison says.
    let contradicts = cached.iter().any(|change| synced.contains(&change.id) && change.id.kind != "Namespace");
    let changes: Vec<_> = cached.iter().filter(|change| differing.contains(&change.id)).cloned().collect();
    if contradicts || changes.len() < differing.len() { Err(changes::out_of_date()) } else { Ok(changes) }
}

fn not_compared(app: &Application) -> Option<String> {
    let sync = &app.status.sync;
    if !matches!(sync.status, SyncState::Synced | SyncState::OutOfSync) {
        let error = app.status.conditions.iter().find(|condition| condition.kind.ends_with("Error"));
        let cause = error.map(|error| format!(": {}", text::mask_urls(&error.message))).unwrap_or_default();
        return Some(format!("Argo CD has not been able to compare this app{cause}"));
    }
    let compared = app.compared_sources();
    let place = |source: &Source| {
        [source.repo_url(), source.path(), source.chart(), source.target_revision()].map(str::to_owned)
    };
    let has_moved = app.spec.source_hydrator.is_none()
        && !compared.is_empty()
        && !compared.iter().map(place).eq(app.spec.synced_sources().iter().map(place));
    has_moved.then(|| "the app's source has changed since its last comparison; refresh it".to_owned())
}
