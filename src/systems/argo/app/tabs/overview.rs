//! The Overview tab: what is wrong, then what the app is and how it is related to others.

use std::sync::Arc;

use itertools::Itertools;

use crate::{
    api::{
        Object, Typed,
        argo::{Application, IN_CLUSTER, IN_CLUSTER_NAME, OperationState, ResourceStatus, Source},
    },
    model::{Entry, Page, Read, State, Text, Time, Tone, Unread, View},
    systems::{
        argo::{
            APPLICATION_SET,
            app::{AppFacts, Case, findings, health_tone, phase_state, sync_tone, tracking},
        },
        shared::{Depth, unread_note},
    },
    text,
    world::World,
};

pub fn show(object: &Arc<Object>, _: &View, world: &World) -> Read<Page> {
    let (case, facts) = (Case::new(object, world, Depth::Full)?, AppFacts::read(object)?);
    let mut page = Page::default();
    match findings::all(&case, &facts) {
        none if none.is_empty() => page.paragraph(State::Ok.mark("Synced and healthy.")),
        findings => page.findings(findings),
    }
    page.heading("Application");
    page.fields(status(&case).into_iter().chain(spec(&case)).chain(contents(&case.app)).chain(owners(&case, &facts)));
    let children: Vec<_> = case.app.status.resources.iter().filter_map(|listed| child(&case, listed)).collect();
    if !children.is_empty() {
        page.heading(format!("Children ({})", text::count(children.len())));
        page.table(&[], children);
    }
    Ok(page)
}

fn ago(case: &Case, time: Option<Time>) -> Text {
    Tone::Dim.on(time.map(|time| format!("  {} ago", text::age(case.world.now() - time))).unwrap_or_default())
}

fn status(case: &Case) -> Vec<Entry> {
    let status = &case.app.status;
    let (sync, health) = (&status.sync.status, &status.health.status);
    let lasting =
        status.health.last_transition_time.map(|since| format!("  for {}", text::age(case.world.now() - since)));
    let deployed = status.history.last().map(|last| Text::from(last.revisions.short()) + ago(case, last.deployed_at));
    let mut entries = vec![
        Entry::field("Sync", sync_tone(sync).on(sync.as_str())),
        Entry::field("Health", health_tone(health).on(health.as_str()) + Tone::Dim.on(lasting.unwrap_or_default())),
        Entry::field("Compared", Text::from(status.sync.revisions.short()) + ago(case, status.reconciled_at)),
        Entry::field("Deployed", deployed.unwrap_or_else(|| Tone::Dim.on("no full sync on record"))),
    ];
    entries.extend(status.operation_state.iter().map(|state| operation(case, state)));
    entries
}

fn operation(case: &Case, state: &OperationState) -> Entry {
    let sync = &state.operation.sync;
    let traits = [
        (sync.dry_run, "dry run"),
        (!sync.resources.is_empty(), "partial"),
        (sync.prune, "with prune"),
        (!sync.manifests.is_empty(), "of local manifests"),
    ];
    let (revision, by) = (state.sync_result.revisions.short(), format!("by {}", state.operation.initiated_by.name()));
    let traits = traits.into_iter().filter_map(|(holds, name)| holds.then_some(name));
    let told = itertools::chain![[&*revision], traits, [&*by]].filter(|part| !part.is_empty()).join(", ");
    Entry::field("Operation", phase_state(&state.phase).mark(&state.phase) + "  " + told + ago(case, state.started_at))
        .id("operation")
        .link(case.tab("Hooks"))
}

fn spec(case: &Case) -> Vec<Entry> {
    let spec = &case.app.spec;
    let destination = &spec.destination;
    let cluster = match (destination.name.as_str(), destination.server.as_str()) {
        ("", IN_CLUSTER) => IN_CLUSTER_NAME,
        ("", named) | (named, _) => named,
    };
    let reach = match case.destination() {
        Ok(world) => Tone::Dim.on(format!("  context {}", world.context())),
        Err(Unread::Loading) => Text::default(),
        Err(unread) => Tone::Unknown.on(format!("  ? {unread}")),
    };
    let place = [destination.namespace.as_str(), cluster].into_iter().filter(|part| !part.is_empty()).join(" on ");
    let auto_sync = spec.sync_policy.auto_sync().map_or("off".to_owned(), |automated| {
        let flags = [
            (true, "on"),
            (automated.prune, "prune"),
            (automated.self_heal, "self-heal"),
            (automated.allow_empty, "allow empty"),
        ];
        flags.iter().filter(|(is_set, _)| *is_set).map(|(_, name)| name).join(", ")
    });
    let mut entries =
        vec![Entry::field("Project", spec.project()), Entry::field("Destination", Text::from(place) + reach)];
    entries
        .extend(spec.source_hydrator.iter().map(|hydrator| Entry::field("Dry source", source(&hydrator.dry_source))));
    entries.extend(spec.synced_sources().iter().map(|each| Entry::field("Source", source(each))));
    entries.extend([
        Entry::field("Auto-sync", auto_sync),
        Entry::field("Options", spec.sync_policy.sync_options.join(", ")),
    ]);
    entries
}

fn source(source: &Source) -> Text {
    let place =
        [source.repo_url(), source.path(), source.chart()].into_iter().filter(|part| !part.is_empty()).join("  ");
    Text::from(place) + Tone::Dim.on("  at ") + source.target_revision()
}

fn contents(app: &Application) -> Vec<Entry> {
    let summary = &app.status.summary;
    let listed = |label: &'static str, items: &[String]| -> Vec<Entry> {
        items
            .iter()
            .enumerate()
            .map(|(at, item)| Entry::field(if at == 0 { label } else { "" }, item.as_str()))
            .collect()
    };
    [listed("Images", &summary.images), listed("URLs", &summary.external_urls)].concat()
}

fn owners(case: &Case, facts: &AppFacts) -> Vec<Entry> {
    let set =
        (!facts.set.is_empty()).then(|| case.world.refer(APPLICATION_SET, &case.app.meta().namespace, &facts.set));
    let set = set.map(|set| Entry::field("Set", Tone::Accent.on(set.name.as_str())).object(set));
    let parent = match tracking::parent(&case.app.object, &case.world) {
        Ok(parent) => {
            parent.map(|parent| Entry::field("Parent", Tone::Accent.on(parent.name())).object(parent.key().clone()))
        }
        Err(unread) => Some(Entry::field("Parent", unread_note("the parent app", &unread))),
    };
    set.into_iter().chain(parent).collect()
}

fn child(case: &Case, listed: &ResourceStatus) -> Option<Entry> {
    if ![Application::TYPE, APPLICATION_SET].contains(&listed.id.ty()) {
        return None;
    }
    let entry = Entry::new([
        Tone::Accent.on(listed.id.to_string()),
        sync_tone(&listed.status).on(listed.status.as_str()).calm(),
    ]);
    Some(match case.refer(&listed.id) {
        Ok(child) => entry.object(child),
        Err(_) => entry,
    })
}
