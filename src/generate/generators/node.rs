//! The tree of a set's generators, with what each of them produced.

use std::{collections::BTreeSet, sync::Arc, time::Duration};

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use crate::{
    api::{
        Selector,
        argo::generators::{Entry, GeneratorKind, PathPattern},
    },
    generate::{Controller, Problem},
    template::{Param, Params},
    text,
};

/// One row of parameters.
#[derive(Clone, Debug)]
pub struct Parameters {
    pub params: Arc<Params>,
    /// The clusters without which this row would not exist.
    pub clusters: Vec<Arc<str>>,
}

/// Something that would have been a row: "cluster eu-3" and "lacks label env".
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LeftOut {
    pub subject: String,
    pub reason: String,
}

/// One generator. The second child of a matrix runs once for each row of the first, and its node sums those runs.
#[derive(Debug)]
pub struct Node {
    /// Its field in the set: `spec.generators[0].matrix.generators[1].git`.
    pub path: String,
    pub kind: GeneratorKind,
    pub depth: usize,
    /// As written, before any rendering.
    pub settings: Vec<(String, String)>,
    /// How often the controller runs it again; `None` if only on a change.
    pub requeue: Option<Duration>,
    pub runs: usize,
    /// False once a run has stopped, here or below, so that `rows` is not the answer.
    pub complete: bool,
    pub rows: Vec<Parameters>,
    pub left_out: BTreeSet<LeftOut>,
    pub notes: BTreeSet<String>,
    /// Why its rows may not be what the set's author expects.
    pub warnings: BTreeSet<String>,
    pub problem: Option<Problem>,
}

impl From<Params> for Parameters {
    fn from(params: Params) -> Self {
        Self { params: Arc::new(params), clusters: Vec::new() }
    }
}

impl Parameters {
    /// As a JSON object that is fit to be shown.
    pub fn masked(&self) -> Value {
        let mut json = serde_json::to_value(&self.params).unwrap_or_default();
        text::mask_value(&mut json);
        json
    }

    /// A few words by which to recognise the row.
    pub(super) fn label(&self) -> String {
        let texts = self.params.iter().filter_map(|(key, param)| Some((&**key, param.as_str()?)));
        let named_first = texts.sorted_by_key(|(key, _)| *key != "name");
        let pairs = named_first.map(|(key, value)| format!("{key}={}", text::clip(value, 40)));
        match self.params.get("path") {
            Some(Param::Map(path)) if path.contains_key("path") => {
                format!("row path={}", path["path"])
            }
            _ => format!("row {}", pairs.take(3).join(" ")),
        }
    }
}

/// Adds the nodes of an entry, each before its children.
pub(super) fn outline(entry: Entry, path: &str, controller: &Controller, nodes: &mut Vec<Node>) {
    for (kind, spec) in entry.generators() {
        let (path, at) = (format!("{path}.{}", kind.key()), nodes.len());
        let mut settings = settings(spec);
        settings.extend(entry.selector().ok().flatten().map(|selector| ("post selector".into(), selector.to_string())));
        nodes.push(Node {
            path: path.clone(),
            kind,
            depth: entry.depth,
            settings,
            requeue: requeue(kind, spec, controller),
            runs: 0,
            complete: true,
            rows: Vec::new(),
            left_out: BTreeSet::new(),
            notes: BTreeSet::new(),
            warnings: BTreeSet::new(),
            problem: None,
        });
        if kind.has_children() {
            for (index, child) in entry.children(spec).enumerate() {
                outline(child, &child_path(&path, index), controller, nodes);
            }
            nodes[at].requeue = nodes[at + 1..].iter().filter_map(|below| below.requeue).min();
        }
    }
}

pub(super) fn child_path(parent: &str, index: usize) -> String {
    format!("{parent}.generators[{index}]")
}

pub(super) fn requeue(kind: GeneratorKind, spec: &Value, controller: &Controller) -> Option<Duration> {
    use GeneratorKind::*;

    let default = match kind {
        List | Clusters | Matrix | Merge => return None,
        Git | ClusterDecisionResource => controller.requeue_after,
        ScmProvider | PullRequest | Plugin => Duration::from_secs(30 * 60),
    };
    match spec["requeueAfterSeconds"].as_i64() {
        None => Some(default),
        Some(seconds) => (seconds > 0).then(|| Duration::from_secs(seconds.unsigned_abs())),
    }
}

fn settings(spec: &Value) -> Vec<(String, String)> {
    let describe = |key: &str, value: &Value| match (key, value) {
        ("generators" | "requeueAfterSeconds", _) => None,
        ("template", _) => Some("overrides the set's".to_owned()),
        ("elements", Value::Array(elements)) => Some(text::count(elements.len())),
        ("selector" | "labelSelector", _) => Some(Selector::deserialize(value).ok()?.to_string()),
        ("directories" | "files", _) => {
            let patterns = Vec::<PathPattern>::deserialize(value).ok()?;
            Some(
                patterns
                    .iter()
                    .map(|each| format!("{}{}", if each.exclude { "not " } else { "" }, each.path))
                    .join(", "),
            )
        }
        _ => Some(inline(value)),
    };
    let fields = spec.as_object().into_iter().flatten();
    fields
        .filter_map(|(key, value)| Some((key.clone(), describe(key, value).filter(|text| !text.is_empty())?)))
        .collect()
}

fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(inline).join(", "),
        Value::Object(fields) => fields.iter().map(|(key, field)| format!("{key}={}", inline(field))).join(" "),
        scalar => scalar.to_string(),
    }
}
