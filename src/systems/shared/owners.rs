//! Finds the app that manages an object.

use std::sync::Arc;

use itertools::Itertools;
use serde::Deserialize;

use crate::{
    api::{
        Object, Typed,
        core::{DAEMON_SET, DEPLOYMENT, JOB, Pod, REPLICA_SET, STATEFUL_SET},
    },
    model::{Read, Ref, Str, Type, Unread},
    systems::kinds,
    world::{Query, Rows, World},
};

const SHORT_NAMES: &[(&str, &str)] = &[
    ("po", "Pod"),
    ("deploy", "Deployment"),
    ("rs", "ReplicaSet"),
    ("sts", "StatefulSet"),
    ("ds", "DaemonSet"),
    ("cj", "CronJob"),
    ("svc", "Service"),
    ("ing", "Ingress"),
    ("cm", "ConfigMap"),
    ("sa", "ServiceAccount"),
    ("ns", "Namespace"),
    ("pvc", "PersistentVolumeClaim"),
    ("hpa", "HorizontalPodAutoscaler"),
    ("pdb", "PodDisruptionBudget"),
    ("crd", "CustomResourceDefinition"),
    ("app", "Application"),
    ("appset", "ApplicationSet"),
];
/// Kinds that are usually made by another object, not listed by an app.
const DERIVED: [Type; 6] = [Pod::TYPE, REPLICA_SET, JOB, DEPLOYMENT, STATEFUL_SET, DAEMON_SET];
/// Pod, ReplicaSet, Deployment, and an operator's own kind above that.
const LONGEST_CHAIN: usize = 4;

/// An inventory, under the names that Argo CD and KubeVela give it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Inventory {
    resources: Vec<Listed>,
    applied_resources: Vec<Listed>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Manager {
    status: Inventory,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Listed {
    kind: Str,
    namespace: Str,
    name: Str,
}

/// The listed objects whose inventory holds this one, or one of its owners. `name` may be `NAMESPACE/NAME`.
/// It looks beyond `-n`, since an app is seldom in the namespace of what it deploys.
pub fn owners(kind: &str, name: &str, world: &World) -> Read<Vec<Ref>> {
    let (namespace, name) = name.split_once('/').unwrap_or(("", name));
    let kind = SHORT_NAMES.iter().find(|(short, _)| short.eq_ignore_ascii_case(kind)).map_or(kind, |(_, long)| long);
    let mut wanted = vec![Listed { kind: kind.into(), namespace: namespace.into(), name: name.into() }];
    if let Some(ty) = DERIVED.into_iter().find(|ty| names_kind(kind, &ty.kind)) {
        wanted.extend(ancestors(Query::new(ty, namespace).named(name), world)?);
    }
    let names: Vec<_> = wanted.iter().map(|each| each.name.to_string()).collect();
    let searches: Vec<_> = kinds().flat_map(|kind| search(&kind.ty, &names, world)).collect();
    let candidates = searches.iter().flatten().flat_map(|found| found.iter());
    let found: Vec<_> =
        candidates.filter(|object| lists_any(object, &wanted)).map(|object| object.key.clone()).collect();
    match searches.into_iter().find_map(Result::err) {
        Some(unread) if found.is_empty() || unread == Unread::Loading => Err(unread),
        _ => Ok(found),
    }
}

/// The objects of a kind that mention these names. For a user who may not list them all, it looks in the context's
/// own namespace and in those of the kind's list.
fn search(ty: &Type, names: &[String], world: &World) -> Vec<Read<Arc<Vec<Arc<Object>>>>> {
    let within = |namespace: &str| world.mentioning(Query::new(ty.clone(), namespace), names.to_vec());
    let forbidden = match within("") {
        Err(Unread::NotInstalled(_)) => return Vec::new(),
        Err(forbidden @ Unread::Forbidden(_)) => forbidden,
        read => return vec![read],
    };
    let rows = match world.rows(ty, Rows::All) {
        Err(Unread::Loading) => return vec![Err(Unread::Loading)],
        rows => rows.unwrap_or_default(),
    };
    let own = world.contexts().iter().find(|each| each.name == world.context()).map(|each| each.namespace.as_str());
    let namespaces = rows.iter().map(|row| row.key.namespace.as_str()).chain(own).unique();
    let allowed = namespaces.map(within).filter(|read| !matches!(read, Err(Unread::Forbidden(_)))).collect_vec();
    if allowed.is_empty() { vec![Err(forbidden)] } else { allowed }
}

/// The object may well be in another cluster or out of the user's sight, so a chain that cannot be read just ends.
fn ancestors(mut query: Query, world: &World) -> Read<Vec<Listed>> {
    let mut chain = Vec::new();
    while chain.len() < LONGEST_CHAIN {
        let found = match world.objects(query) {
            Err(Unread::Loading) => return Err(Unread::Loading),
            read => read.unwrap_or_default(),
        };
        let Some((owner, namespace)) =
            found.iter().find_map(|each| Some((each.meta.controller()?, &each.meta.namespace)))
        else {
            break;
        };
        chain.push(Listed { kind: owner.kind.clone(), namespace: namespace.clone(), name: owner.name.clone() });
        query = Query::new(Type::from_api_version(&owner.api_version, &owner.kind), namespace).named(&owner.name);
    }
    Ok(chain)
}

fn lists_any(object: &Object, wanted: &[Listed]) -> bool {
    let Manager { status } = object.parse_as().unwrap_or_default();
    status.resources.iter().chain(&status.applied_resources).any(|listed| {
        wanted.iter().any(|each| {
            each.name == listed.name
                && names_kind(&each.kind, &listed.kind)
                && (each.namespace.is_empty() || each.namespace == listed.namespace)
        })
    })
}

/// `deployment`, `Deployments` and `deployments.apps` all name a Deployment.
fn names_kind(word: &str, kind: &str) -> bool {
    let (word, kind) = (word.split('.').next().unwrap_or(word).to_lowercase(), kind.to_lowercase());
    word == kind || word == crate::text::plural_of_kind(&kind)
}
