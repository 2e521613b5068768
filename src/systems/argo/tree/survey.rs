//! Reads what a tree needs: one list for each kind and namespace involved, and the controller's cached tree.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use crate::{
    api::{
        Live, Object, Typed,
        argo::{Application, ResourceId, is_custom_group},
        core::{DAEMON_SET, DEPLOYMENT, JOB, Pod, REPLICA_SET, STATEFUL_SET, Secret},
    },
    model::{Read, Str, Type, Unread},
    systems::argo::app::tracking::instance_name,
    world::{
        Query, World,
        argo::{self, Installation},
        redis::{Cache, CachedNode},
    },
};

/// Up to this many objects of a bulky kind are read by name.
const MOST_NAMED: usize = 8;

pub const CLAIM: Type = Type::known("", "PersistentVolumeClaim");
pub const ENDPOINTS: Type = Type::known("", "Endpoints");

/// A kind in a namespace.
pub type Shelf = (Type, Str);

pub struct Survey<'w> {
    pub app: Live<Application>,
    pub world: World<'w>,
    pub destination: Read<World<'w>>,
    pub cached: Read<Arc<Vec<CachedNode>>>,
    /// A shelf that is absent was not asked for.
    pub shelves: BTreeMap<Shelf, Read<Vec<Arc<Object>>>>,
}

pub fn shelf_of(id: &ResourceId) -> Shelf {
    (id.ty(), id.namespace.clone())
}

impl<'w> Survey<'w> {
    pub fn read(app: &Arc<Object>, world: &World<'w>) -> Read<Self> {
        let app: Live<Application> = app.typed()?;
        let cached = Installation::of_app(&app, world).and_then(|home| Cache::of(&home)?.tree(instance_name(&app)));
        let destination = argo::destination(&app, world);
        let mut survey = Self { app, world: world.clone(), destination, cached, shelves: BTreeMap::new() };
        if let Ok(destination) = &survey.destination {
            let read = |(shelf, names): (Shelf, _)| Some((shelf.clone(), read_shelf(&shelf, names, destination)?));
            survey.shelves = survey.wanted().into_iter().filter_map(read).collect();
        }
        Ok(survey)
    }

    pub fn cached_nodes(&self) -> &[CachedNode] {
        self.cached.as_ref().map_or(&[], |nodes| nodes)
    }

    pub fn is_read(&self, id: &ResourceId) -> bool {
        self.shelves.get(&shelf_of(id)).is_some_and(Result::is_ok)
    }

    pub fn is_loading(&self) -> bool {
        matches!(self.destination, Err(Unread::Loading))
            || self.shelves.values().any(|it| matches!(it, Err(Unread::Loading)))
    }

    /// The names known to be on each shelf. The cached tree tells which kinds an operator's resources own.
    fn wanted(&self) -> BTreeMap<Shelf, BTreeSet<&str>> {
        let managed = self.app.status.resources.iter().map(|resource| &resource.id);
        let mut wanted: BTreeMap<Shelf, BTreeSet<&str>> = BTreeMap::new();
        for id in managed.chain(self.cached_nodes().iter().map(|node| &node.id)) {
            wanted.entry(shelf_of(id)).or_default().insert(&id.name);
        }
        let owners: Vec<Shelf> = wanted.keys().filter(|(_, namespace)| !namespace.is_empty()).cloned().collect();
        for (ty, namespace) in owners {
            for owned in owned_kinds(&ty, self.cached.is_ok()) {
                wanted.entry((owned, namespace.clone())).or_default();
            }
        }
        wanted
    }
}

/// The kinds that may be found below one of this kind, at any depth.
fn owned_kinds(ty: &Type, has_cached_tree: bool) -> Vec<Type> {
    match (ty.group.as_str(), ty.kind.as_str()) {
        ("apps", "Deployment") => vec![REPLICA_SET, Pod::TYPE],
        ("apps", "StatefulSet") => vec![Pod::TYPE, CLAIM],
        ("apps", "DaemonSet" | "ReplicaSet") | ("batch", "Job") | ("argoproj.io", "Workflow") => vec![Pod::TYPE],
        ("batch", "CronJob") => vec![JOB, Pod::TYPE],
        ("", "Service") => vec![ENDPOINTS, Type::known("discovery.k8s.io", "EndpointSlice")],
        ("argoproj.io", "Rollout") => vec![REPLICA_SET, Pod::TYPE, JOB, Type::known("argoproj.io", "AnalysisRun")],
        ("argoproj.io", _) => Vec::new(),
        _ if is_custom_group(&ty.group) && !has_cached_tree => {
            vec![DEPLOYMENT, STATEFUL_SET, DAEMON_SET, REPLICA_SET, JOB, Pod::TYPE]
        }
        _ => Vec::new(),
    }
}

/// A list of Secrets, of Applications or of a cluster-scoped kind holds far more than the app's own.
/// Many Applications are not read at all: a namespace can hold 50,000.
fn read_shelf((ty, namespace): &Shelf, names: BTreeSet<&str>, destination: &World) -> Option<Read<Vec<Arc<Object>>>> {
    let all = Query::new(ty.clone(), namespace);
    let is_bulky = namespace.is_empty() || [Secret::TYPE, Application::TYPE].contains(ty);
    if is_bulky && names.len() <= MOST_NAMED {
        let each: Vec<_> = names.iter().map(|name| destination.objects(all.clone().named(name))).collect();
        return Some(each.into_iter().collect::<Read<Vec<_>>>().map(|found| found.concat()));
    }
    (*ty != Application::TYPE).then(|| destination.objects(all).map(|objects| objects.to_vec()))
}
