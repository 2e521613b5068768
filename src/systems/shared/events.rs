//! The Events tab.

use std::sync::Arc;

use super::age_cell;
use crate::{
    api::{Live, Object, Typed, core::Event},
    model::{Block, Entry, Page, Read, Ref, State, Tone, Type, View},
    systems::Tab,
    world::{Query, World},
};

pub const EVENTS: Tab = Tab::new("Events", show);

fn show(object: &Arc<Object>, _: &View, world: &World) -> Read<Page> {
    let events = events_of(&object.key, world)?;
    if events.is_empty() {
        return Ok(Page::note("No Events. Kubernetes keeps them for about an hour."));
    }
    Ok(vec![events_table(&events, world)].into())
}

/// The Events about an object of this kind and name, which may be gone, newest first.
pub fn events_of(object: &Ref, world: &World) -> Read<Vec<Live<Event>>> {
    let namespace = if object.namespace.is_empty() { "default" } else { &object.namespace };
    let query = Query::new(Event::TYPE, namespace)
        .field("involvedObject.kind", &object.ty.kind)
        .field("involvedObject.name", &object.name);
    let mut events = world.at(&object.context).select::<Event>(query)?;
    // Argo CD and KubeVela both call their kind Application.
    events.retain(|event| {
        let about = &event.involved_object;
        about.api_version.is_empty() || Type::from_api_version(&about.api_version, &about.kind) == object.ty
    });
    events.sort_by_key(|event| event.last_seen());
    events.reverse();
    Ok(events)
}

pub fn events_table(events: &[Live<Event>], world: &World) -> Block {
    let entry = |event: &Live<Event>| {
        let reason = if event.is_warning() {
            State::Attention.mark(&event.reason)
        } else {
            format!("  {}", event.reason).into()
        };
        let times = event.count.filter(|&count| count > 1).map(|count| format!("×{count}")).unwrap_or_default();
        Entry::new([age_cell(event.last_seen(), world), reason, Tone::Dim.on(times), event.message.as_str().into()])
    };
    Block::Table {
        header: ["AGE", "  REASON", "", "MESSAGE"].map(String::from).into(),
        entries: events.iter().map(entry).collect(),
    }
}
