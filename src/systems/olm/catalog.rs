//! A ClusterCatalog: its row, its findings and its Overview.

use std::sync::Arc;

use super::{
    chain,
    conditions::{self, gist, meaning, quoted, when},
};
use crate::{
    api::{
        Live, Object, condition,
        olm::{Catalog, image_version},
    },
    model::{Column, Entry, Finding, Link, Page, Read, Shown, State, Summary, View},
    systems::shared::{
        age_cell,
        reconciler::{self, Cells},
    },
    world::World,
};

pub const COLUMNS: &[Column] = &[
    Column::new("serving", "SERVING", 7, Shown::Always),
    Column::new("priority", "PRIORITY", 8, Shown::IfWide),
    Column::new("image", "IMAGE", 40, Shown::IfWide),
    Column::new("resolved", "RESOLVED", 19, Shown::IfWide),
];

pub fn summarize(object: &Arc<Object>, world: &World) -> Read<Summary> {
    let catalog: Live<Catalog> = object.typed()?;
    let serving = condition(&catalog.status.conditions, "Serving");
    let cells = Cells::default()
        .text("serving", serving.map_or("", |serving| serving.status.as_str()))
        .text("priority", catalog.spec.priority)
        .text("image", &catalog.spec.source.image.reference)
        .text("resolved", image_version(&catalog.status.resolved_source.image.reference));
    Ok(reconciler::summary(&diagnose(object, world)?, catalog.status.last_unpacked, cells))
}

pub fn diagnose(object: &Arc<Object>, world: &World) -> Read<Vec<Finding>> {
    Ok(Vec::from_iter(finding(&object.typed()?, world)))
}

fn finding(catalog: &Live<Catalog>, world: &World) -> Option<Finding> {
    let conditions = &catalog.status.conditions;
    let unsettled = chain::deletion(&catalog.object, world)
        .or_else(|| reconciler::lag(&catalog.object, conditions::observed(conditions), world));
    if unsettled.is_some() {
        return unsettled;
    }
    if catalog.spec.is_turned_off() {
        return Some(Finding::new("catalog-turned-off", State::Ok, "turned off by its availabilityMode"));
    }
    let is_serving = when(conditions, "Serving", State::Ok).is_some();
    let Some(stuck) = condition(conditions, "Progressing").filter(|found| meaning(found).is_problem()) else {
        return (!is_serving).then(|| Finding::new("unpacking", State::Progressing, "not served yet"));
    };
    let (state, served) = if is_serving { (meaning(stuck), "; older content is served") } else { (State::Failed, "") };
    let finding = Finding::new("cannot-unpack-catalog", state, format!("cannot unpack: {}{served}", gist(stuck)))
        .evidence(quoted(stuck));
    Some(finding.next("Check the image and the registry. A refresh tries again at once."))
}

/// The catalog's own finding, as a possible cause of an extension's.
pub fn outage(catalog: &Live<Catalog>, world: &World) -> Option<Finding> {
    let finding = finding(catalog, world)?;
    let summary = format!("{}: {}", catalog.key(), finding.summary);
    Some(
        Finding { summary, state: finding.state.max(State::Attention), ..finding }
            .link(Link::open(catalog.key().clone())),
    )
}

pub fn step(catalog: &Live<Catalog>, world: &World) -> chain::Step {
    let state = finding(catalog, world).map_or(State::Ok, |finding| finding.state);
    chain::step(0, catalog.key(), state, chain::stated(&catalog.status.conditions, &["Serving", "Progressing"]))
}

pub fn overview(object: &Arc<Object>, _: &View, world: &World) -> Read<Page> {
    let catalog: Live<Catalog> = object.typed()?;
    let (image, status) = (&catalog.spec.source.image, &catalog.status);
    let mut page = Page::default();
    match finding(&catalog, world) {
        Some(finding) => page.findings([finding]),
        None => page.paragraph(State::Ok.mark("Unpacked and served.")),
    }
    page.heading("Catalog");
    page.fields([
        Entry::field("Image", image.reference.as_str()),
        Entry::field("  resolved", status.resolved_source.image.reference.as_str()),
        Entry::field(
            "Polled",
            image.poll_interval_minutes.map_or("never".to_owned(), |minutes| format!("every {minutes}m")),
        ),
        Entry::field("Age of its content", age_cell(status.last_unpacked, world)),
        Entry::field("Priority", catalog.spec.priority.to_string()),
        Entry::field("Served at", status.urls.base.as_str()),
    ]);
    Ok(page)
}
