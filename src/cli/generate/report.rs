//! What `generate -o json` prints.

use serde::{Serialize, Serializer};

use super::Preview;
use crate::generate::{App, Change, ChangeKind, Difference, Effect, Workloads};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Report<'a> {
    parameters: Vec<serde_json::Value>,
    applications: Manifests<'a>,
    changes: Vec<ChangeLine<'a>>,
    errors: Vec<String>,
    left_out: Vec<LeftOutLine<'a>>,
    warnings: Vec<&'a String>,
}

#[derive(Serialize)]
struct ChangeLine<'a> {
    name: &'a str,
    action: ChangeKind,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    fields: &'a [Difference],
    /// For an Application that is no longer generated: whether deleting it deletes them.
    #[serde(skip_serializing_if = "Option::is_none")]
    workloads: Option<&'static str>,
}

#[derive(Serialize)]
struct LeftOutLine<'a> {
    generator: &'a str,
    subject: &'a str,
    reason: &'a str,
}

impl<'a> Report<'a> {
    pub fn of(previews: &'a [Preview]) -> Self {
        let evaluations = || previews.iter().map(|each| &*each.evaluation);
        let parameters = evaluations().flat_map(|each| &each.rows).map(|row| row.parameters.masked());
        let left_out = evaluations().flat_map(|each| &each.nodes).flat_map(|node| {
            node.left_out.iter().map(|each| LeftOutLine {
                generator: &node.path,
                subject: &each.subject,
                reason: &each.reason,
            })
        });
        // A pass that fails makes no Application at all.
        let passing = evaluations().filter(|each| each.problems.iter().all(|problem| problem.cause.is_unknown()));
        Self {
            parameters: parameters.collect(),
            applications: Manifests(passing.flat_map(|each| each.apps()).collect()),
            changes: previews
                .iter()
                .flat_map(|each| &each.changes)
                .flat_map(|each| &each.list)
                .map(ChangeLine::of)
                .collect(),
            errors: previews.iter().flat_map(Preview::errors).collect(),
            left_out: left_out.collect(),
            warnings: previews.iter().flat_map(Preview::warnings).collect(),
        }
    }
}

impl<'a> ChangeLine<'a> {
    fn of(change: &'a Change) -> Self {
        let workloads = match change.effect {
            Effect::Delete(Workloads::Deleted) => Some("deleted"),
            Effect::Delete(_) => Some("kept"),
            _ => None,
        };
        Self { name: &change.name, action: change.kind(), fields: change.differences(), workloads }
    }
}

/// Serializes one at a time, since together their trees would be large.
pub(super) struct Manifests<'a>(pub Vec<&'a App>);

impl Serialize for Manifests<'_> {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(self.0.iter().map(|app| app.manifest()))
    }
}
