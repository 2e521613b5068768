//! The order of deletion under `order: dependency`.

use std::collections::{BTreeSet, HashMap};

use itertools::Itertools;

use crate::api::kubevela::Component;

/// The components in waves: each goes once all that depend on it, or take its outputs, have gone.
/// Those in a cycle wait for one another for ever, and are in no wave.
pub fn deletion_order(components: &[Component]) -> Vec<Vec<&str>> {
    let producers: HashMap<_, _> =
        components.iter().flat_map(|each| each.outputs.iter().map(|output| (&output.name, &each.name))).collect();
    let needs: HashMap<&str, BTreeSet<&str>> = (components.iter())
        .map(|each| {
            let sources = each.inputs.iter().filter_map(|input| producers.get(&input.from).copied());
            (each.name.as_str(), each.depends_on.iter().chain(sources).map(|name| name.as_str()).collect())
        })
        .collect();
    let mut dependents = needs.values().flatten().copied().counts();
    let mut wave: Vec<_> = needs.keys().copied().filter(|name| !dependents.contains_key(name)).sorted().collect();
    let mut waves = Vec::new();
    while !wave.is_empty() {
        let needed = wave.iter().filter_map(|name| needs.get(name)).flatten().copied();
        let freed = needed.filter(|name| {
            let left = dependents.entry(name).or_insert(1);
            *left -= 1;
            *left == 0 && needs.contains_key(name)
        });
        let next = freed.sorted().collect();
        waves.push(std::mem::replace(&mut wave, next));
    }
    waves
}
