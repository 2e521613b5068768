//! The Revisions tab.

use std::{cmp::Reverse, sync::Arc};

use crate::{
    api::{
        Live, Object, Selector, Typed,
        kubevela::{APP_NAME, PUBLISH_VERSION, Revision, StepPhase},
    },
    model::{Entry, Page, Read, State, Tone, View},
    systems::{kubevela::App, shared::age_cell},
    world::{Query, World},
};

pub fn show(object: &Arc<Object>, _: &View, world: &World) -> Read<Page> {
    let app: App = object.typed()?;
    let query = Query::new(Revision::TYPE, &object.key.namespace).labels(Selector::equal([(APP_NAME, app.name())]));
    let mut revisions = world.select::<Revision>(query)?;
    if revisions.is_empty() {
        return Ok(Page::note("The app has no ApplicationRevisions."));
    }
    revisions.sort_by_key(|revision| {
        Reverse(revision.name().rsplit('v').next().and_then(|number| number.parse::<u64>().ok()))
    });
    let mut page = Page::default();
    page.table(
        &["  REVISION", "PUBLISHED AS", "AGE", "WORKFLOW", ""],
        revisions.iter().map(|revision| entry(&app, revision, world)),
    );
    Ok(page)
}

fn entry(app: &App, revision: &Live<Revision>, world: &World) -> Entry {
    // Going back to an earlier spec reuses its revision, so the latest need not have the highest number.
    let is_latest = revision.name() == app.status.latest_revision.name;
    let run = if is_latest { &app.status.workflow } else { &revision.status.workflow }.as_ref();
    let state = match run {
        Some(run) if run.has_succeeded() => State::Ok,
        None if revision.status.succeeded => State::Ok,
        Some(run) if run.status == "failed" => State::Failed,
        Some(run) if is_latest && !run.terminated && !run.suspend => State::Progressing,
        Some(_) => State::Attention,
        None => State::Unknown,
    };
    let stopper = run.and_then(|run| run.all_steps().filter(|step| step.phase == StepPhase::Failed).last());
    let outcome = run.map_or("no record".into(), |run| run.status.to_string());
    let cells = [
        state.mark(revision.name()),
        revision.meta().annotation(PUBLISH_VERSION).unwrap_or_default().into(),
        age_cell(revision.meta().creation_timestamp, world),
        (outcome + &stopper.map(|step| format!(" at {}", step.name)).unwrap_or_default()).into(),
        Tone::Accent.on(if is_latest { "latest" } else { "" }),
    ];
    Entry::new(cells).object(revision.key().clone())
}
