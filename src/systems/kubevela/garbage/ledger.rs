//! Every tracked object of an app, and its fate when some of the trackers are deleted.

use std::{collections::BTreeMap, sync::Arc};

use super::{Held, Role, Trackers};
use crate::{
    api::{
        Object,
        kubevela::{
            APP_NAME, APP_NAMESPACE, GarbagePolicy, Managed, ORPHAN_FINALIZER, Policy, Propagation, Release, Resource,
            Rule, SHARED_BY, is_local,
        },
    },
    model::{Labels, Read, Ref, Unread},
    systems::kubevela::{App, Depth, controller::Version},
    world::World,
};

pub struct Ledger {
    pub app: App,
    pub trackers: Trackers,
    pub policy: GarbagePolicy,
    pub version: Version,
    pub items: Vec<Item>,
    /// Why no fate can be known: a tracker that cannot be read might hold anything.
    pub damage: Option<String>,
}

pub struct Item {
    pub key: Ref,
    /// The entry of the last tracker that lists it.
    pub entry: Managed,
    /// Each tracker that lists it, by its place in [`Trackers`], and whether its entry says `skipGC`.
    holders: Vec<(usize, bool)>,
    pub presence: Presence,
}

pub enum Presence {
    Live(Arc<Object>),
    Gone,
    /// In another cluster, not readable, or not looked up. The text says which.
    Unverified(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display, serde::Serialize)]
#[strum(serialize_all = "lowercase")]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Deleted,
    Kept,
    Unknown,
}

pub struct Fate {
    pub outcome: Outcome,
    /// What decides, as a clause. Empty when nothing stands in the way of deletion.
    pub because: String,
}

impl Outcome {
    fn because(self, reason: impl Into<String>) -> Fate {
        Fate { outcome: self, because: reason.into() }
    }
}

impl Item {
    pub fn resource(&self) -> &Resource {
        &self.entry.resource
    }

    pub fn live(&self) -> Option<&Arc<Object>> {
        if let Presence::Live(object) = &self.presence { Some(object) } else { None }
    }

    pub fn is_gone(&self) -> bool {
        matches!(self.presence, Presence::Gone)
    }

    /// The labels that rules were matched against, or failing that the live ones.
    pub fn labels(&self) -> Option<&Labels> {
        self.entry.labels().or(self.live().map(|object| &object.meta.labels))
    }
}

impl Ledger {
    /// With each object as it is now.
    pub fn read(app: &App, depth: Depth, world: &World) -> Read<Self> {
        let mut ledger = Self::as_recorded(app, Trackers::read(app, depth, world)?, world)?;
        // Every object is asked for before any answer is awaited.
        let presences: Vec<_> = ledger.items.iter().map(|item| presence(item, world)).collect();
        for (item, presence) in ledger.items.iter_mut().zip(presences) {
            item.presence = presence?;
        }
        Ok(ledger)
    }

    /// From the trackers alone, which is enough to hold the rules against them.
    pub fn as_recorded(app: &App, trackers: Trackers, world: &World) -> Read<Self> {
        let has_policy = app.spec.policies.iter().any(Policy::collects_garbage);
        let version = if has_policy { Version::of(app, world) } else { Version::Unknown };
        let policy = GarbagePolicy::merged(&app.spec.policies, version.likely())?;
        let mut listed = BTreeMap::<_, (&Managed, Vec<_>)>::new();
        for (place, held) in trackers.0.iter().enumerate() {
            for entry in held.tracker.managed().unwrap_or_default() {
                let (last, holders) = listed.entry(entry.resource.identity()).or_insert((entry, Vec::new()));
                *last = entry;
                holders.push((place, entry.skip_gc));
            }
        }
        let mut items: Vec<_> = listed.into_values().map(|(entry, holders)| item(entry, holders, world)).collect();
        items.sort_by(|a, b| a.entry.component.cmp(&b.entry.component));
        let damage = trackers.damage().next();
        Ok(Self { app: app.clone(), trackers, policy, version, items, damage })
    }

    /// If a later version stops producing the object.
    pub fn on_update(&self, item: &Item) -> Fate {
        self.fate(item, |held| held.role != Role::Root && !self.policy.keep_legacy_resource)
    }

    pub fn on_delete(&self, item: &Item) -> Fate {
        self.fate(item, |_| true)
    }

    /// The tracker that has the last word on the object.
    pub fn holder(&self, item: &Item) -> Option<&Held> {
        self.holders(item).next_back().map(|(held, _)| held)
    }

    fn holders(&self, item: &Item) -> impl DoubleEndedIterator<Item = (&Held, bool)> {
        item.holders.iter().filter_map(|&(place, skip_gc)| Some((self.trackers.0.get(place)?, skip_gc)))
    }

    /// Whether only outdated trackers hold it.
    fn is_left_over(&self, item: &Item) -> bool {
        self.holder(item).is_some_and(|held| held.role == Role::Outdated)
    }

    /// Whether the present spec has stopped producing it. Until a run succeeds, only a dropped component proves that.
    pub fn is_dropped(&self, item: &Item) -> bool {
        let component = &item.entry.component;
        let has_no_component =
            !component.is_empty() && !self.app.spec.components.iter().any(|each| each.name == component);
        has_no_component || (self.is_left_over(item) && self.app.has_succeeded() && self.trackers.current().is_some())
    }

    /// What the run under way deletes if it succeeds.
    pub fn doomed(&self) -> impl Iterator<Item = &Item> {
        let is_doomed = |item: &&Item| {
            self.is_left_over(item) && self.is_dropped(item) && self.on_update(item).outcome == Outcome::Deleted
        };
        self.items.iter().filter(|item| !item.is_gone()).filter(is_doomed)
    }

    /// What becomes of the object when these trackers are deleted, beside those that already are.
    pub fn fate(&self, item: &Item, is_deleted: impl Fn(&Held) -> bool) -> Fate {
        if let Some(damage) = &self.damage {
            return Outcome::Unknown.because(damage);
        }
        let survivor = self.holders(item).rev().find(|(held, _)| !held.is_marked() && !is_deleted(held));
        match survivor.map(|(held, _)| held.role) {
            Some(Role::Root) => Outcome::Kept.because("the root tracker holds it"),
            Some(_) if self.policy.keep_legacy_resource => {
                Outcome::Kept.because("keepLegacyResource keeps its tracker until a prune")
            }
            Some(role) => Outcome::Kept.because(format!("the {role} tracker holds it")),
            None => self.disposal(item),
        }
    }

    /// What the controller does with an object that no tracker protects.
    fn disposal(&self, item: &Item) -> Fate {
        if let Some(reason) = item.live().and_then(|live| self.claimed_by_others(live)) {
            return Outcome::Kept.because(reason);
        }
        if item.entry.skip_gc {
            return Outcome::Kept.because("it was recorded under `never`");
        }
        if self.app.meta().finalizers.iter().any(|each| each == ORPHAN_FINALIZER) {
            return Outcome::Kept.because(format!("the app has the finalizer {ORPHAN_FINALIZER}"));
        }
        let orphaning = self.orphaning(item).map(|rule| (rule, self.version.reaches(Release::ORPHAN_KEEPS)));
        match (orphaning, &item.presence) {
            (Some((rule, Some(true))), _) => Outcome::Kept.because(format!("{} says `propagation: orphan`", rule.name)),
            (Some((rule, None)), _) => Outcome::Unknown.because(format!(
                "{} says `propagation: orphan`, which keeps it only from KubeVela {}, and the controller's release is not known",
                rule.name,
                Release::ORPHAN_KEEPS
            )),
            (_, Presence::Unverified(reason)) => Outcome::Unknown.because(format!("deleted if this app owns it, but {reason}")),
            (Some((rule, _)), _) if self.version.likely() >= Release::PROPAGATION => {
                Outcome::Deleted.because(format!("{} keeps only its children in this release", rule.name))
            }
            _ => Outcome::Deleted.because(""),
        }
    }

    fn claimed_by_others(&self, live: &Object) -> Option<String> {
        let (namespace, name) = (&*self.app.meta().namespace, self.app.name());
        let sharers = live.meta.annotation(SHARED_BY).unwrap_or_default().split(',').filter(|each| !each.is_empty());
        let (this, others): (Vec<_>, Vec<_>) =
            sharers.partition(|each| each.split_once('/') == Some((namespace, name)));
        let is_owner =
            live.meta.labels.get(APP_NAME) == Some(name) && live.meta.labels.get(APP_NAMESPACE) == Some(namespace);
        if !is_owner && this.is_empty() {
            return Some("this app does not own it".to_owned());
        }
        (!others.is_empty()).then(|| format!("it is shared with {}", others.join(", ")))
    }

    /// Propagation is the one part of a rule that is read at deletion, and against the live object.
    fn orphaning(&self, item: &Item) -> Option<&Rule> {
        let labels = item.live().map(|live| &live.meta.labels).or(item.labels())?;
        let Resource { kind, name, .. } = item.resource();
        let mut stated = self
            .policy
            .rules
            .iter()
            .filter(|rule| matches!(rule.propagation, Propagation::Orphan | Propagation::Cascading));
        let release = self.version.likely().max(Release::PROPAGATION);
        stated
            .find(|rule| rule.selector.matches(kind, name, labels, release))
            .filter(|rule| rule.propagation == Propagation::Orphan)
    }
}

fn item(entry: &Managed, holders: Vec<(usize, bool)>, world: &World) -> Item {
    let resource = &entry.resource;
    let key = world.refer(resource.ty(), &resource.namespace, &resource.name);
    let presence = if entry.deleted { Presence::Gone } else { Presence::Unverified("it was not looked up".into()) };
    Item { key, entry: entry.clone(), holders, presence }
}

fn presence(item: &Item, world: &World) -> Read<Presence> {
    let cluster = &item.resource().cluster;
    if !is_local(cluster) {
        return Ok(Presence::Unverified(format!("it is in cluster {cluster}")));
    }
    match world.object(&item.key) {
        Ok(live) => Ok(live.map_or(Presence::Gone, Presence::Live)),
        Err(Unread::Loading) => Err(Unread::Loading),
        Err(unread) => Ok(Presence::Unverified(format!("it cannot be read: {unread}"))),
    }
}
