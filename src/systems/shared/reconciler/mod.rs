//! What KubeVela and OLM have in common: controllers that reconcile all the time, with no sync to ask for.

mod cells;
mod plans;
mod verdict;

use std::sync::Arc;

pub use cells::Cells;
pub use plans::{annotate, refuse_choices, unsupported};
pub use verdict::{lag, summary, unreadable, warning};

use crate::api::Object;

/// The objects of a sorted list whose names start so. A row joins this way, so that it never scans a whole kind.
pub fn named_like<'a>(objects: &'a [Arc<Object>], namespace: &str, prefix: &str) -> &'a [Arc<Object>] {
    let start = objects.partition_point(|each| (&*each.key.namespace, &*each.key.name) < (namespace, prefix));
    let rest = &objects[start..];
    &rest[..rest.partition_point(|each| each.key.namespace == namespace && each.key.name.starts_with(prefix))]
}

/// The object of a sorted list with exactly this name.
pub fn named<'a>(objects: &'a [Arc<Object>], namespace: &str, name: &str) -> Option<&'a Arc<Object>> {
    named_like(objects, namespace, name).first().filter(|first| first.key.name == name)
}
