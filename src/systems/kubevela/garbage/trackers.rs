//! An app's ResourceTrackers, each in its role.

use std::sync::Arc;

use itertools::Itertools;

use crate::{
    api::{
        Live, Object, Selector, Typed,
        kubevela::{APP_NAME, APP_NAMESPACE, APP_UID, PUBLISH_VERSION, Tracker, TrackerType},
    },
    model::Read,
    systems::{
        kubevela::{App, Depth},
        shared::named_like,
    },
    world::{Query, World},
};

/// In the order in which a later tracker takes an object over from an earlier one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    Outdated,
    Current,
    /// Holds what outlives updates.
    Root,
}

pub struct Held {
    pub tracker: Live<Tracker>,
    pub role: Role,
}

impl Held {
    /// Whether it has been deleted, so that the controller is disposing of its objects.
    pub fn is_marked(&self) -> bool {
        self.tracker.meta().deletion_timestamp.is_some()
    }

    /// Whether it is outdated and nothing has deleted it yet.
    pub fn is_prunable(&self) -> bool {
        self.role == Role::Outdated && !self.is_marked()
    }
}

/// Outdated ones oldest first, then the current one, then the root.
pub struct Trackers(pub Vec<Held>);

impl Trackers {
    pub fn read(app: &App, depth: Depth, world: &World) -> Read<Self> {
        let of_app = Selector::equal([(APP_NAME, app.name()), (APP_NAMESPACE, &*app.meta().namespace)]);
        let everything = Query::new(Tracker::TYPE, "");
        let found: Vec<Arc<Object>> = match depth {
            Depth::Full => world.objects(everything.labels(of_app))?.to_vec(),
            Depth::Row => {
                let all = world.objects(everything.abridged_by(Tracker::abridge))?;
                // Their names start with the app's but are ambiguous, so they only narrow the search.
                let likely = named_like(&all, "", &format!("{}-", app.name()));
                likely.iter().filter(|tracker| of_app.matches(&tracker.meta.labels)).cloned().collect()
            }
        };
        let trackers: Vec<Live<Tracker>> = found.iter().map(Object::typed).try_collect()?;
        let mut held: Vec<_> =
            trackers.into_iter().filter_map(|tracker| Some(Held { role: role(app, &tracker)?, tracker })).collect();
        held.sort_by_key(|each| (each.role, each.tracker.spec.application_generation));
        Ok(Self(held))
    }

    pub fn current(&self) -> Option<&Held> {
        self.0.iter().find(|each| each.role == Role::Current)
    }

    /// Each tracker whose entries cannot be read, as a clause that says why.
    pub fn damage(&self) -> impl Iterator<Item = String> {
        self.0.iter().filter_map(|each| {
            Some(format!("ResourceTracker {} cannot be read: {}", each.tracker.name(), each.tracker.managed().err()?))
        })
    }

    /// One that an earlier app of the same name left behind. It stops all reconciling.
    pub fn foreign(&self, app: &App) -> Option<&Held> {
        self.0.iter().find(|each| {
            each.tracker.meta().labels.get(APP_UID).is_some_and(|uid| !uid.is_empty() && uid != app.meta().uid)
        })
    }
}

fn role(app: &App, tracker: &Live<Tracker>) -> Option<Role> {
    let is_current = match app.publish_version() {
        Some(version) => tracker.meta().annotation(PUBLISH_VERSION) == Some(version),
        None => tracker.spec.application_generation == app.meta().generation,
    };
    match tracker.spec.kind {
        TrackerType::Root => Some(Role::Root),
        TrackerType::Versioned if is_current => Some(Role::Current),
        TrackerType::Versioned => Some(Role::Outdated),
        _ => None,
    }
}
