//! The History tab, and the commits and diff that a dialog shows below its plan.

use std::sync::Arc;

use itertools::Itertools;

use super::App;
use crate::{
    api::{
        Object, Typed,
        argo::{Application, Deployed, Source},
    },
    generate,
    model::{Action, Block, Entry, Link, Page, Read, Ref, Str, Tone, View},
    systems::{
        Tab,
        argo::diff,
        shared::{age_cell, unread_note},
    },
    text,
    world::World,
};

pub const HISTORY: Tab = Tab::new("History", show);

fn show(object: &Arc<Object>, _: &View, world: &World) -> Read<Page> {
    let app: App = object.typed()?;
    if app.status.history.is_empty() {
        return Ok(Page::note("No history yet. Argo CD records only full syncs that succeed."));
    }
    let mut unread = None;
    let mut entry = |deployed: &Deployed| {
        let commits = commits(deployed.revisions.all(), deployed.all_sources(), world);
        let commits = commits.filter_map(|(_, line)| line.map_err(|cause| unread = Some(cause)).ok()).join("; ");
        let by = if deployed.initiated_by.automated { "auto-sync" } else { &deployed.initiated_by.username };
        let rollback = Action::Rollback { id: deployed.id, prune: false, dry_run: false };
        Entry::new([
            deployed.id.to_string().into(),
            age_cell(deployed.deployed_at, world),
            Tone::Accent.on(deployed.revisions.short()),
            by.into(),
            commits.into(),
        ])
        .id(deployed.id)
        .link(Link::act(format!("Roll back to {}", deployed.revisions.short()), app.key().clone(), rollback))
    };
    let mut page = Page::default();
    page.table(&["ID", "AGE", "REVISION", "BY", "COMMIT"], app.status.history.iter().rev().map(&mut entry));
    if let Some(unread) = unread {
        page.paragraph(unread_note("the commits", &unread));
    }
    Ok(page)
}

/// Each Git revision with its subject, author and date. A chart's version is no commit.
fn commits<'a>(
    revisions: &'a [Str],
    sources: &'a [Source],
    world: &'a World,
) -> impl Iterator<Item = (&'a Str, Read<String>)> {
    let in_git = |(_, source): &(&Str, &Source)| source.chart().is_empty() && !source.repo_url().starts_with("oci://");
    let describe = |(revision, source): (&'a Str, &Source)| {
        (revision, generate::describe_commit(source.repo_url(), revision, world))
    };
    revisions.iter().zip(sources).filter(in_git).map(describe)
}

/// What an action would deploy. It can be slow to fetch, so it is no part of a plan and never holds one up.
pub fn outlook(targets: &[Ref], action: &Action, world: &World) -> Read<Vec<Block>> {
    let [target, others @ ..] = targets else { return Ok(Vec::new()) };
    let deploys_as_compared = matches!(action, Action::Sync(choices) if choices.revisions.iter().all(String::is_empty));
    if target.ty != Application::TYPE || !others.is_empty() && !deploys_as_compared {
        return Ok(Vec::new());
    }
    let (mut page, changes) = if others.is_empty() {
        let app: App = world.existing(target)?.typed()?;
        (commits_page(&app, action, world), deploys_as_compared.then(|| diff::preview(&app.object, world)))
    } else {
        (Page::default(), Some(diff::folded(targets, &View::default(), world).map(|page| page.blocks)))
    };
    if changes.is_some() {
        page.heading("Difference from Git");
    }
    match changes {
        Some(Ok(blocks)) => page.blocks.extend(blocks),
        Some(Err(unread)) => page.paragraph(unread_note("the diff", &unread)),
        None => {}
    }
    Ok(page.blocks)
}

fn commits_page(app: &App, action: &Action, world: &World) -> Page {
    let (revisions, sources) = match action {
        Action::Sync(choices) => {
            (app.status.sync.revisions.overridden_by(&choices.revisions), app.spec.synced_sources())
        }
        Action::Rollback { id, .. } => {
            let entry = app.status.history.iter().find(|entry| entry.id == *id);
            entry.map(|entry| (entry.revisions.all().to_vec(), entry.all_sources().to_vec())).unwrap_or_default()
        }
        _ => Default::default(),
    };
    let mut page = Page::default();
    for (revision, line) in commits(&revisions, &sources, world) {
        if page.blocks.is_empty() {
            page.heading("Commit");
        }
        page.paragraph(match line {
            Ok(line) => Tone::Accent.on(text::short_revision(revision)) + format!(" {line}"),
            Err(unread) => unread_note(text::short_revision(revision), &unread),
        });
    }
    page
}
