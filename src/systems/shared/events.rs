//! The Events tab.

use std::sync::Arc;

use itertools::Itertools;

use super::age_cell;
use crate::{
    api::{Live, Object, Typed, core::Event},
    model::{Entry, Page, Read, Ref, State, Tone, Type, View},
    systems::Tab,
    world::{Query, World},
};

pub const EVENTS: Tab = Tab::new("Events", show);

fn show(object: &Arc<Object>, _: &View, world: &World) -> Read<Page> {
    let events = events_of(&object.key, world)?;
    if events.is_empty() {
        return Ok(Page::note("No Events. Kubernetes keeps them for about an hour."));
    }
    // The same thing said of a recreated object, or by another component, is a new Event with a count of its own.
    let said = |event: &Live<Event>| (event.reason.clone(), event.message.clone());
    let counts = events.iter().map(|event| (said(event), event.count.unwrap_or(1) as usize)).into_grouping_map().sum();
    let newest = events.iter().unique_by(|event| said(event));
    let mut page = Page::default();
    page.table(&["AGE", "  REASON", "", "MESSAGE"], newest.map(|event| entry(event, counts[&said(event)], world)));
    Ok(page)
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

fn entry(event: &Event, count: usize, world: &World) -> Entry {
    let reason =
        if event.is_warning() { State::Attention.mark(&event.reason) } else { format!("  {}", event.reason).into() };
    let times = if count > 1 { format!("×{count}") } else { String::new() };
    Entry::new([age_cell(event.last_seen(), world), reason, Tone::Dim.on(times), event.message.as_str().into()])
}
