//! The rows that one owner controls, for a command that should not read a whole fleet to find a hundred.
//!
//! No server selects by owner. But metadata comes five times faster than objects, and shows which labels do.

use std::{
    hash::{Hash, Hasher},
    sync::Arc,
};

use itertools::Itertools;

use super::Fleet;
use crate::{
    api::{Object, Operator, Query, Requirement, Selector},
    cluster::{Cluster, Fault},
    model::{Labels, Read, Row, Str},
    systems::Kind,
    world::Probe,
};

/// A label with more values than this among the members is not worth its room in a URL.
const MOST_VALUES: usize = 20;

pub(super) struct Family {
    pub fleet: Fleet,
    pub kind: &'static Kind,
    pub namespace: Str,
    pub owner: Str,
}

impl Probe for Family {
    type Answer = Vec<Arc<Row>>;

    async fn run(&self, cluster: &Cluster) -> Read<Self::Answer> {
        let (all, mut members) = (Query::new(self.kind.ty.clone(), &self.namespace), Vec::new());
        let note = |object: Arc<Object>| {
            if object.meta.controller().is_some_and(|owner| owner.name == self.owner) {
                members.push(object.meta.labels.clone());
            }
        };
        match cluster.scan_metadata(&all, note).await {
            Ok(()) | Err(Fault::NotInstalled(_)) => {}
            Err(fault) => return Err(fault.into()),
        }
        if members.is_empty() {
            return Ok(Vec::new());
        }
        let rows = self.among(cluster, &all.clone().labels(selector_of(&members))).await?;
        // One may have been relabelled between the two reads.
        if rows.len() < members.len() { self.among(cluster, &all).await } else { Ok(rows) }
    }
}

impl Family {
    async fn among(&self, cluster: &Cluster, query: &Query) -> Read<Vec<Arc<Row>>> {
        let mut rows = self.fleet.rows(&cluster.context().name, self.kind, query).await?;
        rows.retain(|row| row.key.namespace == self.namespace && row.owner.as_ref() == Some(&self.owner));
        Ok(rows)
    }
}

/// Matches every one of them, and as little else as their labels allow.
fn selector_of(members: &[Labels]) -> Selector {
    let requirement = |key: &str| {
        let values: Option<Vec<_>> = members.iter().map(|labels| labels.get(key)).collect();
        let values = values?.into_iter().unique().map(Str::from).collect_vec();
        // Files can hold labels that no selector can spell.
        let is_plain =
            |word: &str| !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        let is_usable =
            values.len() <= MOST_VALUES && key.split('/').chain(values.iter().map(Str::as_str)).all(is_plain);
        is_usable.then(|| Requirement { key: key.into(), operator: Operator::In, values })
    };
    Selector(members.iter().take(1).flat_map(Labels::iter).filter_map(|(key, _)| requirement(key)).collect())
}

impl PartialEq for Family {
    fn eq(&self, other: &Self) -> bool {
        (&self.kind.ty, &self.namespace, &self.owner) == (&other.kind.ty, &other.namespace, &other.owner)
    }
}

impl Eq for Family {}

impl Hash for Family {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.owner.hash(state);
    }
}
