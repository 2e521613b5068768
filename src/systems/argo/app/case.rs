//! An app together with the cluster that it deploys to.

use std::{cell::OnceCell, sync::Arc};

use crate::{
    api::{
        Live, Object, Typed,
        argo::{Application, ResourceId, WORKFLOW},
        core::{DAEMON_SET, DEPLOYMENT, Event, JOB, Pod, REPLICA_SET, STATEFUL_SET, Workload},
    },
    model::{Action, Link, Read, Ref, SyncChoices, Type},
    systems::shared::{Depth, named, pods},
    world::{Query, World, argo},
};

/// Read a namespace at a time, so that all rows share a few watches. Other kinds are too bulky or too rare for that.
static LISTED: [Type; 7] = [JOB, Pod::TYPE, WORKFLOW, DEPLOYMENT, STATEFUL_SET, DAEMON_SET, REPLICA_SET];

pub struct Case<'w> {
    pub app: Live<Application>,
    pub world: World<'w>,
    pub depth: Depth,
    /// Found on first use: a row that reads nothing else need not keep its object.
    destination: OnceCell<Read<World<'w>>>,
}

impl<'w> Case<'w> {
    pub fn new(object: &Arc<Object>, world: &World<'w>, depth: Depth) -> Read<Self> {
        Ok(Self { app: object.typed()?, world: world.clone(), depth, destination: OnceCell::new() })
    }

    pub fn destination(&self) -> Read<&World<'w>> {
        self.destination.get_or_init(|| argo::destination(&self.app, &self.world)).as_ref().map_err(Clone::clone)
    }

    pub fn refer(&self, id: &ResourceId) -> Read<Ref> {
        Ok(self.destination()?.refer(id.ty(), &id.namespace, &id.name))
    }

    /// The live object on the destination.
    pub fn find(&self, id: &ResourceId) -> Read<Option<Arc<Object>>> {
        let destination = self.destination()?;
        if id.namespace.is_empty() || !LISTED.contains(&id.ty()) {
            return destination.object(&self.refer(id)?);
        }
        let all = destination.objects(Query::new(id.ty(), &id.namespace))?;
        Ok(named(&all, &id.namespace, &id.name).cloned())
    }

    /// The pods that an object runs, oldest first.
    pub fn pods_of(&self, owner: &Arc<Object>) -> Read<Vec<Live<Pod>>> {
        if owner.key.ty == Pod::TYPE {
            return Ok(vec![owner.typed()?]);
        }
        let owns_directly = [JOB, WORKFLOW].contains(&owner.key.ty);
        let selector = match owner.decode::<Workload>() {
            Ok(workload) if !owns_directly && !owner.key.ty.group.is_empty() => workload.spec.selector.clone(),
            _ => None,
        };
        let selector = selector.filter(|selector| !selector.0.is_empty());
        if !owns_directly && selector.is_none() {
            return Ok(Vec::new());
        }
        let all = self.destination()?.objects(Query::new(Pod::TYPE, &owner.key.namespace))?;
        let is_its = |pod: &&Arc<Object>| match &selector {
            Some(selector) => {
                selector.matches(&pod.meta.labels) && pod.meta.controller().is_none_or(|by| by.kind != JOB.kind)
            }
            None => pod.meta.is_owned_by(&owner.meta.uid),
        };
        // Only the built-in controllers are known to name a pod after its owner.
        let is_built_in = matches!(owner.key.ty.group.as_str(), "apps" | "batch");
        let candidates = if is_built_in { pods::named_after(&all, &owner.key) } else { &all };
        let mut pods: Vec<Live<Pod>> = candidates.iter().filter(is_its).map(Object::typed).collect::<Read<_>>()?;
        pods.sort_by_key(|pod| pod.meta().creation_timestamp);
        Ok(pods)
    }

    /// The newest Warning about this very object.
    pub fn last_warning(&self, about: &Object) -> Read<Option<Live<Event>>> {
        let warnings = self.destination()?.select::<Event>(warnings_in(&about.key.namespace))?;
        let its = warnings.into_iter().filter(|event| event.involved_object.uid == about.meta.uid);
        Ok(its.max_by_key(|event| event.last_seen()))
    }

    pub fn act(&self, label: impl Into<String>, action: Action) -> Link {
        Link::act(label, self.app.key().clone(), action)
    }

    pub fn tab(&self, name: &'static str) -> Link {
        Link::tab(self.app.key().clone(), name)
    }

    /// A new sync, which first ends the one under way.
    pub fn sync_again(&self) -> Link {
        let terminate_first = self.app.operation.is_some();
        let label = if terminate_first { "Terminate, then sync" } else { "Sync" };
        self.act(label, Action::Sync(SyncChoices { terminate_first, ..SyncChoices::default() }))
    }
}

pub fn warnings_in(namespace: &str) -> Query {
    Query::new(Event::TYPE, namespace).field("type", "Warning")
}
