//! Links an app's objects into a tree, from its managed resources down through owner references.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use itertools::Itertools;
use serde::Deserialize;

use super::survey::{CLAIM, ENDPOINTS, Survey};
use crate::{
    api::{
        Meta, Object,
        argo::{ResourceId, ResourceStatus},
        core::STATEFUL_SET,
    },
    model::{Str, Type},
    world::redis::CachedNode,
};

/// Deeper chains of owners are not followed.
const MOST_DEPTH: usize = 16;

pub struct Node<'a> {
    pub id: ResourceId,
    /// Set on the resources that the app itself manages, which are the roots.
    pub managed: Option<&'a ResourceStatus>,
    pub live: Option<&'a Arc<Object>>,
    pub cached: Option<&'a CachedNode>,
    pub children: Vec<Node<'a>>,
}

/// In order of wave, kind and name.
pub fn grow<'a>(survey: &'a Survey) -> Vec<Node<'a>> {
    let objects = survey.shelves.values().flatten().flatten();
    let mut forest = Forest {
        live: objects.map(|object| (ResourceId::from(&object.key), object)).collect(),
        cached: survey.cached_nodes().iter().map(|node| (&node.id, node)).collect(),
        children: HashMap::new(),
        placed: survey.app.status.resources.iter().map(|resource| resource.id.clone()).collect(),
    };
    forest.link(survey);
    let roots = survey
        .app
        .status
        .resources
        .iter()
        .sorted_by_key(|it| (it.sync_wave, &it.id.kind, &it.id.namespace, &it.id.name));
    roots.map(|resource| forest.node(resource.id.clone(), Some(resource), 0)).collect()
}

struct Forest<'a> {
    live: HashMap<ResourceId, &'a Arc<Object>>,
    cached: HashMap<&'a ResourceId, &'a CachedNode>,
    children: HashMap<ResourceId, Vec<ResourceId>>,
    /// Each object is shown once, so a cycle of owners ends.
    placed: HashSet<ResourceId>,
}

impl<'a> Forest<'a> {
    fn link(&mut self, survey: &Survey) {
        let by_uid: HashMap<&str, &ResourceId> = (self.cached.iter().map(|(id, node)| (node.uid.as_str(), *id)))
            .chain(self.live.iter().map(|(id, object)| (object.meta.uid.as_str(), id)))
            .filter(|(uid, _)| !uid.is_empty())
            .collect();
        let claim_owners = claim_owners(&self.live);
        let mut edges: Vec<(ResourceId, &ResourceId)> = Vec::new();
        for (id, object) in &self.live {
            let owners = object.meta.owner_references.iter().filter_map(|owner| match by_uid.get(owner.uid.as_str()) {
                Some(&known) => Some(known.clone()),
                // An owner that could not be read is known by name. One that was read and has another uid is a namesake.
                None => Some(beside(id, Type::from_api_version(&owner.api_version, &owner.kind), &owner.name))
                    .filter(|it| !survey.is_read(it)),
            });
            edges.extend(owners.chain(implied_owner(id, &claim_owners)).map(|owner| (owner, id)));
        }
        for (&id, node) in &self.cached {
            let is_unowned = self.live.get(id).is_some_and(|object| object.meta.owner_references.is_empty());
            if is_unowned || !survey.is_read(id) {
                edges.extend(node.parent_refs.iter().map(|parent| (parent.clone(), id)));
            }
        }
        self.children = edges.into_iter().map(|(owner, owned)| (owner, owned.clone())).into_group_map();
    }

    fn node(&mut self, id: ResourceId, managed: Option<&'a ResourceStatus>, depth: usize) -> Node<'a> {
        let mut owned = self.children.remove(&id).filter(|_| depth < MOST_DEPTH).unwrap_or_default();
        owned.retain(|child| self.placed.insert(child.clone()));
        owned.sort_by(|one, other| (&one.kind, &one.name).cmp(&(&other.kind, &other.name)));
        let children = owned.into_iter().map(|child| self.node(child, None, depth + 1)).collect();
        Node { live: self.live.get(&id).copied(), cached: self.cached.get(&id).copied(), id, managed, children }
    }
}

fn beside(id: &ResourceId, ty: Type, name: &str) -> ResourceId {
    ResourceId { group: ty.group, kind: ty.kind, namespace: id.namespace.clone(), name: name.into() }
}

/// Kubernetes records no owner on a Service's Endpoints, or on a StatefulSet's claims: `<template>-<set>-<ordinal>`.
fn implied_owner(id: &ResourceId, claim_owners: &HashMap<(Str, String), ResourceId>) -> Option<ResourceId> {
    match id.ty() {
        ty if ty == ENDPOINTS => Some(beside(id, Type::known("", "Service"), &id.name)),
        ty if ty == CLAIM => {
            let (prefix, _) = id.name.rsplit_once('-').filter(|(_, ordinal)| ordinal.parse::<u32>().is_ok())?;
            claim_owners.get(&(id.namespace.clone(), prefix.to_owned())).cloned()
        }
        _ => None,
    }
}

/// Each StatefulSet, by namespace and the prefix of its claims' names.
fn claim_owners(live: &HashMap<ResourceId, &Arc<Object>>) -> HashMap<(Str, String), ResourceId> {
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct StatefulSet {
        spec: Spec,
    }
    #[derive(Default, Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Spec {
        volume_claim_templates: Vec<Template>,
    }
    #[derive(Default, Deserialize)]
    #[serde(default)]
    struct Template {
        metadata: Meta,
    }

    let mut owners = HashMap::new();
    for (id, object) in live.iter().filter(|(_, object)| object.key.ty == STATEFUL_SET) {
        let Ok(set) = object.decode::<StatefulSet>() else { continue };
        for template in &set.spec.volume_claim_templates {
            owners.insert((id.namespace.clone(), format!("{}-{}", template.metadata.name, id.name)), id.clone());
        }
    }
    owners
}
