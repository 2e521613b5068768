//! The merge generator: the first child's rows, overridden by those of later children with the same merge keys.

use std::{collections::BTreeMap, sync::Arc};

use itertools::Itertools;

use super::{Call, Output, Parameters, Stop, Walk, decode};
use crate::{
    api::argo::generators::MergeGenerator,
    generate::{Cause, Problem, maps::SharedMaps},
    template::{Param, Params},
};

impl Walk<'_> {
    pub(super) fn merge(&mut self, call: Call, path: &str) -> Result<Output, Stop> {
        let MergeGenerator { merge_keys } = decode(call.spec)?;
        let runs = call
            .entry
            .children(call.spec)
            .enumerate()
            .map(|(at, child)| self.child(child, child, path, at))
            .collect_vec();
        if runs.len() < 2 {
            return Err(
                Cause::Fails(format!("a merge needs at least two generators, and this has {}", runs.len())).into()
            );
        }
        if merge_keys.is_empty() {
            return Err(Cause::fails("a merge needs at least one key").at("mergeKeys").into());
        }
        let children: Vec<Vec<Parameters>> = runs.into_iter().try_collect()?;
        Ok(merged(&children, &merge_keys, self.inputs.is_go())?)
    }
}

fn merged(children: &[Vec<Parameters>], keys: &[String], is_go: bool) -> Result<Output, Problem> {
    let mut output = Output::default();
    let (base, places) = (&children[0], identities(children, 0, keys)?);
    let mut rows = base.iter().map(|row| Params::clone(&row.params)).collect_vec();
    let mut maps = SharedMaps::default();
    for (child, winners) in children.iter().enumerate().skip(1) {
        maps.next_round();
        for (identity, at) in identities(children, child, keys)? {
            let winner = &winners[at].params;
            match places.get(&identity) {
                None => output.leave_out(
                    format!("row {identity} of generator {}", child + 1),
                    "matches no row of the first generator",
                ),
                Some(&place) if is_go => {
                    maps.merge(&mut rows[place], winner).map_err(|cause| Problem::from(cause).in_row(place))?
                }
                Some(&place) => rows[place].extend(Params::clone(winner)),
            }
        }
    }
    let settle =
        |(params, row): (&Params, &Parameters)| Parameters { params: Arc::new(maps.settled(params)), ..row.clone() };
    output.rows = rows.iter().zip(base).map(settle).collect();
    Ok(output)
}

/// The place of each row of a child, by its top-level values for the keys. Types count, and a missing key is null.
fn identities(children: &[Vec<Parameters>], child: usize, keys: &[String]) -> Result<BTreeMap<String, usize>, Problem> {
    let mut places = BTreeMap::new();
    for (at, row) in children[child].iter().enumerate() {
        let json = |key: &str| serde_json::to_string(row.params.get(key).unwrap_or(&Param::Null)).unwrap_or_default();
        let identity = keys.iter().map(|key| format!("{key}={}", json(key))).join(" ");
        if let Some(first) = places.insert(identity.clone(), at) {
            let cause = Cause::Fails(format!("two rows have the same merge keys, {identity}"));
            return Err(Problem { rows: vec![first, at], ..cause.at(format!("generators[{child}]")) });
        }
    }
    Ok(places)
}
