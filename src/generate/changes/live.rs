//! Reads the live Applications that a set owns or would write.

use std::{collections::HashSet, sync::Arc};

use itertools::Itertools;

use crate::{
    api::{Object, Selector, Typed, argo::Application},
    generate::{Evaluation, Set},
    model::{Read, Unread},
    world::{Objects, Query, Rows, World},
};

/// Up to this many are read one by one.
const FEW: usize = 8;

/// How the live Applications are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fetch {
    /// Not at all: the generated ones are validated, and no change is listed.
    Nothing,
    /// One list of the set's namespace.
    Namespace,
    /// Where the list of apps is kept anyway, it tells which are needed, so that a small set among tens of
    /// thousands of apps does not hold them all.
    ByRows,
}

/// The controller goes by the owner's name, not by its uid.
pub(super) fn is_owned(app: &Object, set: &Set) -> bool {
    app.meta.controller().is_some_and(|owner| owner.kind == set.key.ty.kind && owner.name == set.key.name)
}

pub(super) fn all_in(namespace: &str) -> Query {
    Query::new(Application::TYPE, namespace)
}

/// At least those that matter to the set.
pub(super) fn apps(evaluation: &Evaluation, fetch: Fetch, world: &World) -> Read<Objects> {
    let set = &evaluation.set.key;
    let query = all_in(&set.namespace);
    match fetch {
        Fetch::Nothing => return Ok(Objects::default()),
        Fetch::Namespace => return world.objects(query),
        Fetch::ByRows => {}
    }
    let generated: HashSet<_> = evaluation.apps().map(|app| &app.name).collect();
    let mut rows = world.rows(&Application::TYPE, Rows::All)?;
    rows.retain(|row| {
        row.key.namespace == set.namespace
            && (row.owner.as_ref() == Some(&set.name) || generated.contains(&row.key.name))
    });
    if rows.len() <= FEW {
        let reads = rows.iter().map(|row| world.object(&row.key)).collect_vec();
        return reads.into_iter().flatten_ok().collect::<Read<Arc<[_]>>>();
    }
    let common = rows[0].labels.iter().filter(|(key, value)| rows.iter().all(|row| row.labels.get(key) == Some(value)));
    let objects = world.objects(query.labels(Selector::equal(common)))?;
    // The two watches differ for a moment when a label changes.
    let found: HashSet<_> = objects.iter().map(|app| &app.meta.name).collect();
    if rows.iter().all(|row| found.contains(&row.key.name)) { Ok(objects) } else { Err(Unread::Loading) }
}
