//! Runs a set's generators, and keeps what each produced, left out or failed on.

mod clusters;
mod decision;
mod forge;
mod git;
mod inputs;
mod list;
mod matrix;
mod merge;
mod node;
mod selector;

use std::collections::HashMap;

pub(super) use inputs::Inputs;
pub use node::{LeftOut, Node, Parameters};
use serde_json::Value;

use super::{Cause, Problem, decode};
use crate::{
    api::argo::generators::{Entry, GeneratorKind},
    template::Params,
    text,
};

/// The most rows that one generator may produce, over all its runs.
const MOST_ROWS: usize = 200_000;

/// The rows of one top-level generator.
pub(super) struct Batch<'a> {
    pub node: usize,
    /// Its `template`, or null.
    pub template: &'a Value,
    pub template_field: String,
}

/// Runs every generator, whatever becomes of the others. The batches are those that gave their rows.
pub(super) fn run<'a>(inputs: &Inputs<'a>) -> (Vec<Node>, Vec<Batch<'a>>) {
    let entries = (inputs.set.spec.generators.iter().enumerate())
        .map(|(index, json)| (Entry { json, depth: 0 }, node::child_path("spec", index)));
    let mut nodes = Vec::new();
    entries.clone().for_each(|(entry, path)| node::outline(entry, &path, inputs.controller, &mut nodes));
    let index = nodes.iter().enumerate().map(|(at, node)| (node.path.clone(), at)).collect();
    let mut walk = Walk { inputs, nodes, index };
    let mut batches = Vec::new();
    for (entry, path) in entries {
        for (kind, spec) in entry.generators() {
            if let Some((node, _)) = walk.generator(Call { entry, selecting: entry, kind, spec }, &path) {
                let template_field = format!("{}.template", walk.nodes[node].path);
                batches.push(Batch { node, template: &spec["template"], template_field });
            }
        }
    }
    (walk.nodes, batches)
}

/// One run of one generator.
#[derive(Clone, Copy)]
struct Call<'a> {
    entry: Entry<'a>,
    /// The entry before a matrix rendered it, since its selector is compiled first.
    selecting: Entry<'a>,
    kind: GeneratorKind,
    spec: &'a Value,
}

#[derive(Default)]
struct Output {
    rows: Vec<Parameters>,
    left_out: Vec<LeftOut>,
    notes: Vec<String>,
    warnings: Vec<String>,
}

/// Why a generator has no rows to give.
enum Stop {
    /// The problem's field is relative to the generator's.
    Here(Problem),
    /// A child's node has the problem.
    Below,
}

struct Walk<'a> {
    inputs: &'a Inputs<'a>,
    nodes: Vec<Node>,
    index: HashMap<String, usize>,
}

impl Walk<'_> {
    /// Runs a generator of the entry at `entry_path` and records the run in its node, whose index it returns.
    fn generator(&mut self, call: Call, entry_path: &str) -> Option<(usize, Vec<Parameters>)> {
        let path = format!("{entry_path}.{}", call.kind.key());
        let at = *self.index.get(&path)?;
        let outcome = match selector::PostSelector::of(call.selecting, self.inputs) {
            Err(cause) => Err(Some(cause.at(format!("{entry_path}.selector")))),
            Ok(selector) => match self.produce(call, &path) {
                Ok(output) if self.nodes[at].rows.len() + output.rows.len() > MOST_ROWS => {
                    Err(Some(too_many().at(path)))
                }
                Ok(output) => Ok(selector.filter(output)),
                Err(Stop::Here(problem)) => Err(Some(problem.under(&path))),
                Err(Stop::Below) => Err(None),
            },
        };
        let node = &mut self.nodes[at];
        node.runs += 1;
        match outcome {
            Ok(output) => {
                node.rows.extend_from_slice(&output.rows);
                node.left_out.extend(output.left_out);
                node.notes.extend(output.notes);
                node.warnings.extend(output.warnings);
                Some((at, output.rows))
            }
            Err(problem) => {
                node.complete = false;
                node.problem =
                    node.problem.take().or(problem.map(|problem| Problem { is_of_generator: true, ..problem }));
                None
            }
        }
    }

    fn produce(&mut self, call: Call, path: &str) -> Result<Output, Stop> {
        let (inputs, spec) = (self.inputs, call.spec);
        Ok(match call.kind {
            GeneratorKind::List => list::generate(spec, inputs)?,
            GeneratorKind::Clusters => clusters::generate(&decode(spec)?, inputs)?,
            GeneratorKind::ClusterDecisionResource => decision::generate(&decode(spec)?, inputs)?,
            GeneratorKind::Git => {
                git::generate(&decode(spec)?, node::requeue(call.kind, spec, inputs.controller), inputs)?
            }
            GeneratorKind::ScmProvider | GeneratorKind::PullRequest | GeneratorKind::Plugin => {
                forge::generate(call, inputs)?
            }
            GeneratorKind::Matrix => self.matrix(call, path)?,
            GeneratorKind::Merge => self.merge(call, path)?,
        })
    }

    /// The rows of a child of the matrix or merge at `parent`.
    fn child(&mut self, entry: Entry, selecting: Entry, parent: &str, index: usize) -> Result<Vec<Parameters>, Stop> {
        let mut generators = entry.generators();
        let message = match (generators.next(), generators.next()) {
            (Some((kind, spec)), None) => {
                let run = self.generator(Call { entry, selecting, kind, spec }, &node::child_path(parent, index));
                return run.map(|(_, rows)| rows).ok_or(Stop::Below);
            }
            (Some(_), Some(_)) => "a child must hold one generator, and this holds several",
            _ if entry.depth == Entry::DEEPEST => {
                "this child holds no generator; a matrix or merge is dropped at this depth"
            }
            _ => "this child holds no generator that the controller knows",
        };
        Err(Cause::fails(message).at(format!("generators[{index}]")).into())
    }
}

impl Output {
    fn leave_out(&mut self, subject: impl Into<String>, reason: impl Into<String>) {
        self.left_out.push(LeftOut { subject: subject.into(), reason: reason.into() });
    }
}

impl From<Problem> for Stop {
    fn from(problem: Problem) -> Self {
        Self::Here(problem)
    }
}

impl From<Cause> for Stop {
    fn from(cause: Cause) -> Self {
        Self::Here(cause.into())
    }
}

fn too_many() -> Cause {
    Cause::unknown(format!("it gives more than {} rows", text::count(MOST_ROWS)))
}

/// A row of texts.
fn texts<const N: usize>(pairs: [(&str, &str); N]) -> Params {
    pairs.into_iter().map(|(key, text)| (key.into(), text.into())).collect()
}
