//! Which app an object belongs to, by the marks that Argo CD leaves on it.

use crate::{
    api::{
        Live, Meta, Object,
        argo::{Application, ResourceId},
    },
    model::{Read, Str},
    world::{World, argo::Installation},
};

const TRACKING_ID: &str = "argocd.argoproj.io/tracking-id";
const INSTANCE_LABELS: [&str; 2] = ["argocd.argoproj.io/instance", "app.kubernetes.io/instance"];

/// The instance name in an object's tracking annotation or, failing that, its tracking label.
pub fn instance_of(meta: &Meta) -> Option<&str> {
    let annotated = meta.annotation(TRACKING_ID).and_then(|id| id.split(':').next());
    annotated.or_else(|| INSTANCE_LABELS.iter().find_map(|label| meta.labels.get(label)))
}

/// The name by which an app marks its objects: it includes the namespace of an app outside the control plane's.
pub fn instance_name(app: &Live<Application>) -> Str {
    let (home, namespace) = (&app.status.controller_namespace, &app.meta().namespace);
    if home.is_empty() || home == namespace { app.name().into() } else { format!("{namespace}_{}", app.name()).into() }
}

/// The app that deploys this app or set, where its mark names one that lists it in turn.
pub fn parent(child: &Object, world: &World) -> Read<Option<Live<Application>>> {
    let Some(instance) = instance_of(&child.meta) else { return Ok(None) };
    let home = Installation::near(&child.meta.namespace, world)?.namespace;
    let (namespace, name) = instance.split_once('_').unwrap_or((&home, instance));
    let id = ResourceId::from(&child.key);
    let lists_child = |app: &Live<Application>| app.status.resources.iter().any(|listed| listed.id == id);
    Ok(world.get::<Application>(namespace, name)?.filter(|app| *app.key() != child.key && lists_child(app)))
}
