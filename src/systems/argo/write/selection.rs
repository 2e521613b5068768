//! Turns the resources that a user picked into exact identities.

use std::collections::HashSet;

use itertools::Itertools;

use super::App;
use crate::{
    api::argo::{ResourceId, ResourceStatus},
    model::{Chosen, Text, Tone},
    systems::argo::app::sync_tone,
    text,
};

/// The picked resources, each with its namespace. Empty only if nothing was picked or excluded, since to the
/// controller an empty list means everything, and an entry with no namespace means every namespace.
pub fn resolve(app: &App, picked: &[Chosen], excluded: &[Chosen]) -> Result<Vec<ResourceId>, String> {
    if picked.is_empty() && excluded.is_empty() {
        return Ok(Vec::new());
    }
    let all = app.status.resources.iter().filter(|resource| !resource.hook).map(|resource| &resource.id).collect_vec();
    let by_name = all.iter().copied().into_group_map_by(|id| id.name.as_str());
    let find = |list: &[Chosen]| -> Result<HashSet<&ResourceId>, String> {
        let each = list.iter().map(|chosen| {
            let namesakes = if chosen.name == Chosen::ANY { Some(&all) } else { by_name.get(chosen.name.as_str()) };
            among(namesakes.map_or(&[], Vec::as_slice), chosen)
        });
        each.flatten_ok().collect()
    };
    let (picked, excluded) = (find(picked)?, find(excluded)?);
    let kept = all.iter().copied().filter(|id| (picked.is_empty() || picked.contains(id)) && !excluded.contains(id));
    Some(kept.cloned().collect_vec())
        .filter(|kept| !kept.is_empty())
        .ok_or_else(|| "No resource is left to sync.".into())
}

fn among<'a>(ids: &[&'a ResourceId], chosen: &Chosen) -> Result<Vec<&'a ResourceId>, String> {
    let found = ids.iter().copied().filter(|id| matches(chosen, id)).collect_vec();
    if found.is_empty() {
        return Err(format!("{chosen} is not among the resources of the app; hooks cannot be chosen."));
    }
    if found.len() > 1 && chosen.name != Chosen::ANY && chosen.kind != Chosen::ANY {
        return Err(ambiguity(chosen, &found));
    }
    Ok(found)
}

pub fn ambiguity(chosen: &Chosen, found: &[&ResourceId]) -> String {
    let each = found.iter().map(|id| format!("{}:{}:{}/{}", id.group, id.kind, id.namespace, id.name));
    format!("{chosen} names more than one resource: {}.", text::some_of(each, 5))
}

pub fn matches(chosen: &Chosen, id: &ResourceId) -> bool {
    chosen.matches(&id.group, &id.kind, &id.namespace, &id.name)
}

/// A line of a dialog's tick list.
pub fn choice(resource: &ResourceStatus) -> (Chosen, Text) {
    let state = match resource.requires_pruning {
        true => Tone::Removed.on("not in Git"),
        false => sync_tone(&resource.status).on(resource.status.as_str()),
    };
    (Chosen::from(&resource.id), state)
}
