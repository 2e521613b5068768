//! The diff of many apps, with identical changes told once.
//!
//! It goes by the apps' rows, so a thousand apps cost no more requests to the API server than one.

use std::{cmp::Reverse, collections::HashSet, sync::Arc};

use itertools::Itertools;
use serde_json::{Value, json};

use super::{
    Verdict,
    changes::{self, Change, Changes},
    render::{self, Style},
};
use crate::{
    api::{
        Typed,
        argo::{Application, SyncState},
    },
    model::{Entry, Link, Page, Read, Ref, Tone, Unread, View},
    systems::{
        argo::app::{AppFacts, tracking::instance_name_in},
        shared::unread_note,
    },
    text,
    world::{
        Rows, World,
        argo::Installation,
        redis::{Cache, Wanted},
    },
};

/// Apps read over one connection. When one of them is compared again, they all are read again.
const BATCH: usize = 50;
const MOST_NAMES: usize = 12;
/// On screen; the rest are listed, each with a link to its own diff.
const MOST_GROUPS: usize = 20;

type Outcome = Read<Vec<Arc<Change>>>;

pub fn folded(apps: &[Ref], view: &View, world: &World) -> Read<Page> {
    Ok(Folded::read(apps, world)?.page(view))
}

pub struct Folded {
    /// The largest first. The changes are those of each group's first app.
    groups: Vec<(Vec<Ref>, Vec<Arc<Change>>)>,
    same: Vec<Ref>,
    unread: Vec<(Vec<Ref>, Unread)>,
}

impl Folded {
    pub fn read(apps: &[Ref], world: &World) -> Read<Self> {
        let mut outcomes = Vec::new();
        for (context, apps) in apps.iter().into_group_map_by(|app| &app.context) {
            outcomes.extend(read_context(apps.into_iter().collect(), &world.at(context))?);
        }
        outcomes.sort_by(|one, other| one.0.cmp(&other.0));
        let mut folded = Self { groups: Vec::new(), same: Vec::new(), unread: Vec::new() };
        let alike = outcomes.iter().into_group_map_by(|(_, outcome)| match outcome {
            Ok(changes) => Ok(changes.iter().map(|change| change.signature.as_str()).sorted().collect::<Vec<_>>()),
            Err(unread) => Err(unread.to_string()),
        });
        for group in alike.into_values().sorted_by_key(|group| (Reverse(group.len()), group.first().map(|it| &it.0))) {
            let apps = group.iter().map(|(app, _)| app.clone()).collect();
            match group.first().map(|(_, outcome)| outcome.clone()) {
                Some(Ok(changes)) if !changes.is_empty() => folded.groups.push((apps, changes)),
                Some(Err(unread)) => folded.unread.push((apps, unread)),
                _ => folded.same = apps,
            }
        }
        Ok(folded)
    }

    pub fn verdict(&self) -> Verdict {
        match (self.unread.is_empty(), self.groups.is_empty()) {
            (false, _) => Verdict::Unknown,
            (true, false) => Verdict::Differs,
            (true, true) => Verdict::Same,
        }
    }

    pub fn page(&self, view: &View) -> Page {
        let mut page = Style::of(view).page();
        page.paragraph(Tone::Strong.on(self.headline()));
        for (apps, unread) in &self.unread {
            page.paragraph(unread_note(&format!("the diff of {}", names(apps, 3)), unread));
        }
        let (shown, listed) =
            self.groups.split_at(self.groups.len().min(if view.printed { usize::MAX } else { MOST_GROUPS }));
        for (apps, changes) in shown {
            page.heading(format!("{}: {}", text::plural(apps.len(), "app"), changes::tally(changes)));
            page.table(&[], link(apps));
            page.blocks.extend(changes.iter().flat_map(|change| Style::of(view).tidy().blocks(change)));
        }
        if !listed.is_empty() {
            page.heading(text::plural(listed.len(), "more change"));
            page.table(&[], listed.iter().filter_map(|(apps, _)| link(apps)));
        }
        page
    }

    pub fn json(&self) -> Value {
        let named = |apps: &[Ref]| apps.iter().map(|app| app.name.clone()).collect::<Vec<_>>();
        let group = |(apps, changes): &(Vec<Ref>, Vec<Arc<Change>>)| {
            let resources: Vec<_> = changes.iter().map(|change| render::json(change)).collect();
            json!({"apps": named(apps), "resources": resources})
        };
        let unread = self.unread.iter().map(|(apps, unread)| json!({"apps": named(apps), "error": unread.to_string()}));
        json!({
            "groups": self.groups.iter().map(group).collect::<Vec<_>>(),
            "unchanged": named(&self.same),
            "unknown": unread.collect::<Vec<_>>(),
        })
    }

    /// `212 apps: this change; 3 differ`.
    fn headline(&self) -> String {
        let most = self.groups.first().map_or(0, |(apps, _)| apps.len());
        let others = self.groups.iter().skip(1).map(|(apps, _)| apps.len()).sum();
        let unread = self.unread.iter().map(|(apps, _)| apps.len()).sum();
        let parts = [
            (most, format!("{}: this change", text::plural(most, "app"))),
            (others, format!("{} {}", text::count(others), if others == 1 { "differs" } else { "differ" })),
            (self.same.len(), format!("{} with no change", text::count(self.same.len()))),
            (unread, format!("{} unknown", text::count(unread))),
        ];
        let told = parts.into_iter().filter(|(count, _)| *count > 0).map(|(_, part)| part).join("; ");
        if told.is_empty() { "No apps".to_owned() } else { told }
    }
}

fn names(apps: &[Ref], most: usize) -> String {
    text::some_of(apps.iter().map(|app| &app.name), most)
}

fn link(apps: &[Ref]) -> Option<Entry> {
    let first = apps.first()?.clone();
    Some(Entry::new([names(apps, MOST_NAMES).into()]).link(Link::tab(first.clone(), "Diff")).object(first))
}

fn read_context(mut apps: HashSet<&Ref>, world: &World) -> Read<Vec<(Ref, Outcome)>> {
    let rows = world.rows(&Application::TYPE, Rows::All)?;
    let mut outcomes = Vec::new();
    let mut differing = Vec::new();
    for row in rows.iter().filter(|row| apps.remove(&row.key)) {
        match row.facts::<AppFacts>() {
            Some(app) if app.sync == SyncState::OutOfSync => differing.push((&row.key, app)),
            Some(app) if app.sync == SyncState::Synced => outcomes.push((row.key.clone(), Ok(Vec::new()))),
            _ => outcomes.push((row.key.clone(), Err(Unread::failed("Argo CD has not been able to compare it")))),
        }
    }
    outcomes.extend(apps.into_iter().map(|app| (app.clone(), Err(Unread::Missing("it does not exist".into())))));
    let neighbours = differing.chunk_by(|(one, of_one), (other, of_other)| {
        (&one.namespace, &of_one.controller_namespace) == (&other.namespace, &of_other.controller_namespace)
    });
    for batch in neighbours.flat_map(|apps| apps.chunks(BATCH)) {
        let read = read_batch(batch, world).unwrap_or_else(|unread| vec![Err(unread); batch.len()]);
        outcomes.extend(batch.iter().map(|&(app, _)| app.clone()).zip(read));
    }
    // A partial count would be taken for the whole.
    if outcomes.iter().any(|(_, outcome)| matches!(outcome, Err(Unread::Loading))) {
        Err(Unread::Loading)
    } else {
        Ok(outcomes)
    }
}

/// For apps of one namespace and one installation.
fn read_batch(apps: &[(&Ref, &AppFacts)], world: &World) -> Read<Vec<Outcome>> {
    let Some((first, facts)) = apps.first() else { return Ok(Vec::new()) };
    let installation = Installation::reported_or_near(&facts.controller_namespace, &first.namespace, world)?;
    let wanted = |(app, facts): &(&Ref, &AppFacts)| Wanted {
        instance: instance_name_in(&installation.namespace, app),
        stamp: format!("{} {:?}", facts.revision, facts.finished_at),
    };
    let answers = Cache::of(&installation)?.comparisons::<Changes>(apps.iter().map(wanted).collect())?;
    let outcome = |answer: &Read<Changes>| match answer {
        Ok(Changes(changes)) if changes.is_empty() => Err(changes::out_of_date()),
        Ok(Changes(changes)) => Ok(changes.clone()),
        Err(unread) => Err(unread.clone()),
    };
    Ok(answers.iter().map(outcome).collect())
}
