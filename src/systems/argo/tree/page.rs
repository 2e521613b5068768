//! The tree as a page and as JSON.

use std::sync::Arc;

use itertools::Itertools;
use serde_json::{Value, json};

use super::{
    grow::{Node, grow},
    survey::Survey,
    verdict::{Judge, Verdict, rollout_status},
};
use crate::{
    api::{
        Object, Typed,
        argo::{Health, ResourceId, ResourceStatus, SYNC_OPTIONS_ANNOTATION},
        core::{Pod, Workload},
    },
    model::{Action, Chosen, Entry, LogSource, Offer, Page, Read, SyncChoices, Text, Title, Tone, Unread, View},
    systems::{
        argo::{
            app::{health_tone, sync_tone},
            write,
        },
        shared::{pods, unread_note},
    },
    text,
    world::World,
};

/// A node with its place in the tree.
struct Line<'a> {
    node: &'a Node<'a>,
    parent: Option<&'a ResourceId>,
    /// The branches drawn before its name.
    stem: String,
    verdict: Verdict,
}

pub fn show(app: &Arc<Object>, _: &View, world: &World) -> Read<Page> {
    let survey = Survey::read(app, world)?;
    if survey.app.status.resources.is_empty() {
        return Ok(Page::note(
            "The app's status lists no resources. If its source cannot be rendered, the Overview says why.",
        ));
    }
    let mut roots = grow(&survey);
    roots.iter_mut().for_each(drop_history);
    let lines = flatten(&roots, &Judge::new(&survey));
    let has_namespaces =
        lines.iter().map(|line| &line.node.id.namespace).filter(|it| !it.is_empty()).unique().count() > 1;
    let entries: Vec<_> = lines.iter().map(|line| line.entry(&survey, has_namespaces)).collect();
    let is_sick = |line: &Line| line.verdict.health().is_some_and(|health| health.status == Health::Degraded);
    let sickest = lines.iter().positions(is_sick).min_by_key(|&at| lines[at].node.id.kind != "Pod");
    let mut page = Page { selected: sickest.and_then(|at| entries[at].id.clone()), ..Page::default() };
    for note in notes(&survey) {
        page.paragraph(note);
    }
    let mut waves = survey.app.status.resources.iter().map(|resource| resource.sync_wave);
    let wave = Title { is_optional: waves.all_equal(), ..Title::new("WAVE") };
    let [resource, sync, health, notes] = ["RESOURCE", "SYNC", "HEALTH", "NOTES"].map(Title::new);
    page.table_under([resource, sync, health, wave, notes], entries);
    Ok(page)
}

pub fn json(app: &Arc<Object>, world: &World) -> Read<Value> {
    let survey = Survey::read(app, world)?;
    Ok(flatten(&grow(&survey), &Judge::new(&survey)).iter().map(|line| line.json(&survey)).collect())
}

/// A Deployment keeps ten old ReplicaSets with nothing in them.
fn drop_history(node: &mut Node) {
    let is_spent = |child: &Node| match child.id.kind.as_str() {
        "ControllerRevision" => true,
        "ReplicaSet" => {
            let wants_none =
                |live: &Arc<Object>| live.decode::<Workload>().is_ok_and(|set| set.spec.replicas == Some(0));
            child.children.is_empty() && child.live.is_some_and(wants_none)
        }
        _ => false,
    };
    node.children.retain(|child| !is_spent(child));
    node.children.iter_mut().for_each(drop_history);
}

fn flatten<'a>(roots: &'a [Node<'a>], judge: &Judge) -> Vec<Line<'a>> {
    let mut lines = Vec::new();
    let mut stack: Vec<_> = roots.iter().rev().map(|root| (root, None, String::new(), String::new())).collect();
    while let Some((node, parent, stem, below)) = stack.pop() {
        for (from_end, child) in node.children.iter().rev().enumerate() {
            let (branch, trunk) = if from_end == 0 { ("└ ", "  ") } else { ("├ ", "│ ") };
            stack.push((child, Some(&node.id), format!("{below}{branch}"), format!("{below}{trunk}")));
        }
        lines.push(Line { node, parent, stem, verdict: judge.verdict(node) });
    }
    lines
}

/// Says which parts of the tree are not live, and why.
fn notes(survey: &Survey) -> Vec<Text> {
    let stand_in = match &survey.cached {
        Ok(_) => Tone::Unknown.on(" The controller's cached tree stands in."),
        Err(Unread::Loading) => Text::default(),
        Err(unread) => Tone::Dim.on(format!(" Nor the controller's cached tree: {unread}.")),
    };
    let unread = survey.shelves.iter().filter_map(|((ty, _), read)| Some((ty, read.as_ref().err()?)));
    let (kinds, causes): (Vec<_>, Vec<_>) =
        unread.filter(|(_, unread)| **unread != Unread::Loading).map(|(ty, why)| (&ty.kind, why)).unzip();
    let failure = match (&survey.destination, causes.first()) {
        (Err(Unread::Loading), _) | (Ok(_), None) => None,
        (Err(unread), _) => Some(unread_note("the destination", unread)),
        (_, Some(cause)) => Some(unread_note(&text::some_of(kinds.iter().unique(), 5), cause)),
    };
    let loading = survey.is_loading().then(|| unread_note("live objects", &Unread::Loading));
    failure.map(|failure| failure + Tone::Unknown.on(".") + stand_in).into_iter().chain(loading).collect()
}

impl Line<'_> {
    fn entry(&self, survey: &Survey, has_namespaces: bool) -> Entry {
        let Node { id, managed, live, .. } = self.node;
        let place = if has_namespaces && managed.is_some() && !id.namespace.is_empty() {
            format!(" {}", id.namespace)
        } else {
            String::new()
        };
        let name = Tone::Dim.on(format!("{}{}/", self.stem, id.kind)) + id.name.as_str() + Tone::Dim.on(place);
        let sync = managed.map(|it| sync_tone(&it.status).on(it.status.as_str())).unwrap_or_default();
        let health =
            self.verdict.health().map_or(Tone::Dim, |health| health_tone(&health.status)).on(self.verdict.word());
        let wave = Tone::Dim.on(managed.map(|it| it.sync_wave.to_string()).unwrap_or_default());
        let mut entry = Entry::new([name, sync.calm(), health.calm(), wave, self.notes(survey)])
            .id(format!("{}/{}/{}", id.ty(), id.namespace, id.name))
            .log(log(self.node));
        entry.offers = self.offers(survey);
        match (live, &survey.destination) {
            (Some(live), _) => entry.object(live.key.clone()),
            (None, Ok(destination)) if !survey.is_read(id) => {
                entry.object(destination.refer(id.ty(), &id.namespace, &id.name))
            }
            _ => entry,
        }
    }

    fn awaits_pruning(&self) -> bool {
        self.node.managed.is_some_and(ResourceStatus::awaits_pruning)
    }

    fn sync_options(&self) -> Option<&str> {
        self.node.live?.meta.annotation(SYNC_OPTIONS_ANNOTATION).filter(|_| self.node.managed.is_some())
    }

    fn reason(&self) -> String {
        let message = self.verdict.health().map(|health| text::mask_urls(&health.message).into_owned());
        self.node.live.and_then(rollout_status).or(message).unwrap_or_default()
    }

    fn is_cached(&self, survey: &Survey) -> bool {
        self.node.live.is_none() && self.node.cached.is_some() && !survey.is_read(&self.node.id)
    }

    fn notes(&self, survey: &Survey) -> Text {
        let notes = [
            self.awaits_pruning().then(|| Tone::Warning.on("to prune")),
            self.node.managed.filter(|it| it.hook).map(|_| Tone::Dim.on("hook")),
            self.sync_options().map(|options| Tone::Accent.on(options)),
            Some(self.reason().into()),
            (self.is_cached(survey) && survey.destination.is_ok()).then(|| Tone::Dim.on("(cached)")),
        ];
        Text::join(notes.into_iter().flatten(), "  ")
    }

    fn offers(&self, survey: &Survey) -> Vec<Offer> {
        let (app, id) = (survey.app.key(), &self.node.id);
        let resources = vec![Chosen::from(id)];
        let own = self.node.managed.filter(|it| !it.hook).map(|_| match self.awaits_pruning() {
            true => Offer::new(format!("Prune {id}"), app.clone(), Action::Prune { resources }),
            false => Offer::new(
                format!("Sync {id}"),
                app.clone(),
                Action::Sync(SyncChoices { resources, ..SyncChoices::default() }),
            ),
        });
        own.into_iter().chain(self.node.live.into_iter().flat_map(|live| write::resource_offers(app, live))).collect()
    }

    fn json(&self, survey: &Survey) -> Value {
        let managed = self.node.managed;
        let source = match &self.verdict {
            Verdict::Reported(_) => Some("controller"),
            Verdict::Computed(_) => Some("computed"),
            _ => None,
        };
        let ResourceId { group, kind, namespace, name } = &self.node.id;
        json!({
            "group": group,
            "kind": kind,
            "namespace": namespace,
            "name": name,
            "parent": self.parent,
            "sync": managed.map(|it| &it.status),
            "wave": managed.map(|it| it.sync_wave),
            "hook": managed.is_some_and(|it| it.hook),
            "requiresPruning": self.awaits_pruning(),
            "syncOptions": self.sync_options(),
            "health": Some(self.verdict.word()).filter(|word| !word.is_empty()),
            "healthSource": source,
            "message": self.reason(),
            "cached": self.is_cached(survey),
        })
    }
}

/// A pod's own log; for an owner, that of a pod in trouble below it, or else of any.
fn log(node: &Node) -> Option<LogSource> {
    let mut pods = Vec::new();
    let mut stack = vec![node];
    while let Some(node) = stack.pop() {
        pods.extend(node.live.filter(|live| live.key.ty == Pod::TYPE).and_then(|live| live.typed::<Pod>().ok()));
        stack.extend(&node.children);
    }
    pods.iter().find_or_first(|pod| pods::trouble(pod).is_some()).map(pods::logs)
}
