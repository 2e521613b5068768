//! The Overview tab: findings, the workflow in one line, and the health of components and traits.

use std::sync::Arc;

use super::workflow;
use crate::{
    api::{
        Object,
        kubevela::{Service, Trait, is_local},
    },
    model::{Entry, Page, Read, State, Text, Tone, View},
    systems::kubevela::{App, Depth, diagnosis, health::Running, progress::Progress, row::phase_tone},
    world::World,
};

pub fn show(object: &Arc<Object>, _: &View, world: &World) -> Read<Page> {
    let app: App = object.typed()?;
    let mut page = Page::default();
    page.findings(diagnosis::findings(&app, Depth::Full, world));
    page.heading("Application");
    let progress = Progress::of(&app, world);
    let steps = progress.stages.iter().map(|stage| workflow::marked(stage, stage.name()));
    page.fields([
        Entry::field("Phase", phase_tone(&app.status.phase).on(app.status.phase.as_str())),
        Entry::field("Revision", app.status.latest_revision.name.as_str()),
        Entry::field("Published as", app.publish_version().unwrap_or_default()),
        Entry::field("Workflow", steps.reduce(|line, step| line + "   " + step).unwrap_or_default()),
    ]);
    page.heading("Components");
    page.table(&["  NAME", "TYPE", "WORKLOAD", "MESSAGE"], components(&app, world));
    Ok(page)
}

fn components(app: &App, world: &World) -> Vec<Entry> {
    let mut entries = Vec::new();
    for component in &app.spec.components {
        let before = entries.len();
        for service in app.status.services.iter().filter(|service| service.name == component.name) {
            entries.push(service_entry(app, service, &component.kind, world));
            entries.extend(service.traits.iter().map(trait_entry));
        }
        if entries.len() == before {
            let cells = [
                format!("· {}", component.name),
                component.kind.to_string(),
                String::new(),
                "not applied yet".to_owned(),
            ];
            entries.push(Entry::new(cells.map(|cell| Tone::Dim.on(cell))));
        }
    }
    entries
}

fn health(is_healthy: bool) -> State {
    if is_healthy { State::Ok } else { State::Attention }
}

fn service_entry(app: &App, service: &Service, kind: &str, world: &World) -> Entry {
    let running = Running::of(app, service, world).ok().flatten();
    let place = match &running {
        Some(running) => running.workload.key.to_string(),
        None if is_local(&service.cluster) => String::new(),
        None => format!("in cluster {}", service.cluster),
    };
    let entry = Entry::new([
        health(service.healthy).mark(&service.name),
        kind.into(),
        place.into(),
        service.message.as_str().into(),
    ]);
    match running {
        Some(running) => entry.log(running.log()).object(running.workload.key.clone()),
        None => entry,
    }
}

fn trait_entry(each: &Trait) -> Entry {
    let name = Text::from("  ") + health(each.healthy).mark(&each.kind);
    Entry::new([name, Tone::Dim.on("trait"), Text::default(), each.message.as_str().into()])
}
