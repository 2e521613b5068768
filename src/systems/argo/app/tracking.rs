//! Which app an object belongs to, by the marks that Argo CD leaves on it.

use crate::{
    api::{
        Live, Meta, Object,
        argo::{Application, ResourceId, TRACKING_ANNOTATION, TRACKING_LABELS},
    },
    model::{Read, Ref, Str},
    world::{World, argo::Installation},
};

/// The instance name in an object's tracking annotation or, failing that, its tracking label.
pub fn instance_of(meta: &Meta) -> Option<&str> {
    let annotated = meta.annotation(TRACKING_ANNOTATION).and_then(|id| id.split(':').next());
    annotated.or_else(|| TRACKING_LABELS.iter().find_map(|label| meta.labels.get(label)))
}

pub fn instance_name(app: &Live<Application>) -> Str {
    instance_name_in(&app.status.controller_namespace, app.key())
}

/// The name by which an app marks its objects: it includes the namespace of an app outside the control plane's `home`.
pub fn instance_name_in(home: &str, app: &Ref) -> Str {
    if home.is_empty() || home == app.namespace {
        app.name.clone()
    } else {
        format!("{}_{}", app.namespace, app.name).into()
    }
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
