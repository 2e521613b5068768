//! An Operator: its row, its findings and its Overview.

use std::sync::Arc;

use super::{
    chain,
    conditions::{self, gist, quoted, when},
    deployment, links, resolution,
    running::Running,
};
use crate::{
    api::{Live, Object, olm::Operator},
    model::{Column, Entry, Finding, Page, Read, Shown, State, Summary, View},
    systems::shared::reconciler::{self, Cells},
    world::World,
};

pub const COLUMNS: &[Column] = &[
    Column::new("version", "VERSION", 9, Shown::Always),
    Column::new("running", "RUNNING", 9, Shown::Always),
    Column::new("package", "PACKAGE", 20, Shown::IfWide),
    Column::new("channel", "CHANNEL", 10, Shown::IfWide),
];

pub fn summarize(object: &Arc<Object>, world: &World) -> Read<Summary> {
    let operator: Live<Operator> = object.typed()?;
    let found = links::deployment_of(&operator, world);
    let since = found.iter().flatten().find_map(|found| deployment::since(found, world));
    let running = match found {
        Ok(found) => found.map_or(Running::Nothing, |found| Running::of(&found, world)),
        Err(_) => Running::Unknown,
    };
    let cells = Cells::default()
        .text("version", or_newest(&operator.spec.version))
        .text("running", running.version())
        .text("package", &operator.spec.package_name)
        .text("channel", &operator.spec.channel);
    Ok(reconciler::summary(
        &findings(&operator, world),
        since.max(conditions::last_change(&operator.status.conditions)),
        cells,
    ))
}

pub fn or_newest(version: &str) -> &str {
    if version.is_empty() { "newest" } else { version }
}

/// Its own conditions cannot prove it well, so even a row reads the BundleDeployment.
pub fn findings(operator: &Live<Operator>, world: &World) -> Vec<Finding> {
    let own = chain::deletion(&operator.object, world)
        .or_else(|| reconciler::lag(&operator.object, conditions::observed(&operator.status.conditions), world))
        .or_else(|| resolution::failure(operator, world));
    let below = match links::deployment_of(operator, world) {
        Ok(Some(found)) => deployment::findings(&found, world),
        Ok(None) if own.is_none() => {
            vec![Finding::new("installing", State::Progressing, "its BundleDeployment is not made yet")]
        }
        Ok(None) => Vec::new(),
        Err(unread) => Vec::from_iter(reconciler::unreadable("deployment-unreadable", "its BundleDeployment", &unread)),
    };
    let is_explained = below.iter().any(|finding| finding.state == State::Failed);
    let failed =
        when(&operator.status.conditions, "Installed", State::Failed).filter(|_| own.is_none() && !is_explained);
    let failed = failed.map(|failed| {
        Finding::new("cannot-install", State::Failed, format!("cannot install: {}", gist(failed)))
            .evidence(quoted(failed))
    });
    own.into_iter().chain(failed).chain(below).collect()
}

pub fn diagnose(object: &Arc<Object>, world: &World) -> Read<Vec<Finding>> {
    let operator: Live<Operator> = object.typed()?;
    Ok(findings(&operator, world).into_iter().chain(resolution::threat(&operator, world)).collect())
}

pub fn overview(object: &Arc<Object>, _: &View, world: &World) -> Read<Page> {
    let operator: Live<Operator> = object.typed()?;
    let (spec, status) = (&operator.spec, &operator.status);
    let mut page = Page::default();
    page.findings(diagnose(object, world)?);
    chain::of_operator(&mut page, &operator, world);
    page.heading("Operator");
    page.fields([
        Entry::field("Package", spec.package_name.as_str()),
        Entry::field("Version", or_newest(&spec.version)),
        Entry::field("Channel", spec.channel.as_str()),
        Entry::field("Upgrade constraints", spec.upgrade_constraint_policy.as_str()),
        Entry::field("Resolved to", status.resolved_bundle_resource.as_str()),
        Entry::field("Said to be installed", status.installed_bundle_resource.as_str()),
    ]);
    Ok(page)
}
