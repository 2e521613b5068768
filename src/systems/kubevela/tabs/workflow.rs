//! The Workflow tab: every step and sub-step, reached or not.

use std::sync::Arc;

use itertools::Itertools;
use serde_json::{Value, json};

use super::logs::step_log;
use crate::{
    api::{Object, kubevela::Run},
    model::{Entry, Link, Page, Read, State, Text, Tone, View},
    systems::kubevela::{
        App, Depth, diagnosis,
        progress::{Progress, Stage},
        steps::gist,
    },
    text,
    world::World,
};

pub fn show(object: &Arc<Object>, _: &View, world: &World) -> Read<Page> {
    let app: App = object.typed()?;
    let Some(run) = &app.status.workflow else {
        return Ok(Page::note("The workflow has not started."));
    };
    let progress = Progress::of(&app, world);
    let urgency = |stage: &&Stage| stage.state().unwrap_or(State::Ok);
    let selected = progress.leaves().min_by_key(urgency).map(|stage| stage.name().to_owned());
    let mut page = Page { selected, ..Page::default() };
    page.paragraph(Tone::Dim.on(headline(run, &progress, world)));
    let entries = progress.stages.iter().flat_map(|stage| {
        let children = stage.children.iter().map(|child| entry(&app, child, "  ", world));
        std::iter::once(entry(&app, stage, "", world)).chain(children)
    });
    page.table(&["  STEP", "TYPE", "PHASE", "TIME", "MESSAGE"], entries);
    if !progress.is_complete {
        page.paragraph(
            Tone::Unknown.on("? More steps may follow: this run's steps are not in the app's present spec."),
        );
    }
    Ok(page)
}

fn headline(run: &Run, progress: &Progress, world: &World) -> String {
    let started =
        run.start_time.map(|start| format!("started {} ago", text::age(world.now() - start))).unwrap_or_default();
    let done = format!("{} steps succeeded", progress.fraction());
    [&*run.app_revision, &run.status, &done, &run.mode, &started, &run.message]
        .iter()
        .filter(|part| !part.is_empty())
        .join(" · ")
}

/// The text behind the step's symbol.
pub fn marked(stage: &Stage, text: &str) -> Text {
    stage.state().map_or_else(|| Tone::Dim.on(format!("· {text}")), |state| state.mark(text))
}

fn entry(app: &App, stage: &Stage, indent: &str, world: &World) -> Entry {
    let took = stage.record.filter(|_| stage.state().is_some()).and_then(|step| {
        let end = if step.is_finished() { step.last_execute_time? } else { world.now() };
        Some(text::age(end - step.first_execute_time?))
    });
    // A terminated step keeps the message that it had while it waited.
    let message = stage.record.filter(|_| stage.word() != "terminated").map_or("", |step| gist(&step.message));
    let log = step_log(app, stage, world);
    let cells = [
        Text::from(indent) + marked(stage, stage.name()),
        Tone::Dim.on(stage.spec.kind.as_str()),
        stage.state().map_or(Tone::Dim, State::tone).on(stage.word()),
        Tone::Dim.on(took.unwrap_or_default()),
        message.into(),
    ];
    Entry::new(cells).id(stage.name()).link(log.clone().map(Link::Log)).log(log)
}

pub fn json(object: &Arc<Object>, world: &World) -> Read<Value> {
    let app: App = object.typed()?;
    let progress = Progress::of(&app, world);
    Ok(json!({
        "currentStep": progress.current(),
        "steps": steps_json(&progress.stages),
        "complete": progress.is_complete,
        "findings": diagnosis::findings(&app, Depth::Full, world),
    }))
}

fn steps_json(stages: &[Stage]) -> Value {
    let step = |(stage, number): (&Stage, usize)| {
        json!({
            "step": number,
            "name": stage.name(),
            "type": stage.spec.kind,
            "phase": stage.word(),
            "message": stage.record.map(|step| &step.message),
            "subSteps": steps_json(&stage.children),
        })
    };
    stages.iter().zip(1..).map(step).collect()
}
