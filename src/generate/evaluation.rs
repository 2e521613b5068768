//! One pass over a set: its rows, and the Application that each becomes.

use std::{sync::Arc, time::Duration};

use serde_json::Value;

use super::{
    App, Cause, Controller, Fetch, Node, Parameters, Problem, Set, changes,
    generators::{self, Inputs},
    memo::Memo,
    render::Renderer,
    set::spec_text,
};
use crate::{
    api::{Object, argo::generators::Policy},
    model::{Labels, Read, Str},
    world::{World, argo::Installation},
};

/// Rendering stops after this many failed rows, since the rest would only fail alike.
const MOST_FAILED_ROWS: usize = 50;
/// The most text that a set's Applications may come to.
const MOST_BYTES: usize = 256 << 20;

#[derive(Debug)]
pub struct Evaluation {
    pub set: Set,
    pub controller: Controller,
    /// Every generator, each before its children.
    pub nodes: Vec<Node>,
    /// The rows of the top-level generators that gave theirs.
    pub rows: Vec<Generated>,
    /// With any of these, the controller's pass is unknown or changes nothing.
    pub problems: Vec<Problem>,
    pub warnings: Vec<String>,
}

#[derive(Debug)]
pub struct Generated {
    pub parameters: Parameters,
    /// `None` if it could not be rendered.
    pub app: Option<App>,
}

/// Fails only for a spec that does not decode, or while the controller's settings load.
pub fn evaluate(set: &Object, world: &World) -> Read<Arc<Evaluation>> {
    static LATEST: Memo<Evaluation> = Memo::new(Duration::from_secs(30));
    LATEST.get(&set.key, spec_text(set)?, world, |world| Evaluation::of(Set::of(set)?, world))
}

/// Asks all at once for what any set in the namespace needs, to be evaluated and to have its changes found. That would
/// otherwise take several rounds. Until Argo CD is found, it is looked for in the same namespace, where it usually is.
pub fn ask_ahead(namespace: &str, fetch: Fetch, world: &World) {
    let installation = Installation::near(namespace, world)
        .unwrap_or_else(|_| Installation { world: world.clone(), namespace: namespace.into() });
    drop(Controller::read(&installation));
    changes::ask_ahead(namespace, fetch, &installation);
}

/// Evaluates the set as if it had this spec.
pub fn evaluate_draft(set: &Object, spec: Value, world: &World) -> Read<Arc<Evaluation>> {
    static LATEST: Memo<Evaluation> = Memo::new(Duration::ZERO);
    LATEST.get(&set.key, &spec.to_string(), world, |world| Evaluation::of(Set::draft(set, spec)?, world))
}

/// The names and labels of the Applications that the set generates, valid or not. Fails unless all of them are known.
pub fn generated_apps(set: &Arc<Object>, world: &World) -> Read<Arc<[(Str, Labels)]>> {
    static LATEST: Memo<[(Str, Labels)]> = Memo::new(Duration::from_secs(3600));
    LATEST.get(&set.key, spec_text(set)?, world, |world| {
        let set = Set::of(set)?;
        let installation = Installation::near(&set.key.namespace, world)?;
        let controller = Controller::read(&installation)?;
        let inputs = Inputs::new(&set, &installation, &controller);
        let (nodes, batches) = generators::run(&inputs);
        if let Some(problem) = nodes.iter().find_map(|node| node.problem.clone()) {
            return Err(problem.into());
        }
        let mut apps = Vec::new();
        for batch in &batches {
            let mut renderer = Renderer::new(batch, &inputs)?.identity_only();
            for row in &nodes[batch.node].rows {
                apps.push(renderer.identity(&row.params)?);
            }
        }
        Ok(apps.into())
    })
}

impl Evaluation {
    fn of(set: Set, world: &World) -> Read<Arc<Self>> {
        let installation = Installation::near(&set.key.namespace, world)?;
        let controller = Controller::read(&installation)?;
        let inputs = Inputs::new(&set, &installation, &controller);
        let (nodes, batches) = generators::run(&inputs);
        let mut rendering = Rendering::default();
        rendering.problems.extend(nodes.iter().filter_map(|node| node.problem.clone()));
        for batch in &batches {
            let renderer = Renderer::new(batch, &inputs);
            let mut renderer = renderer.map_err(|problem| rendering.problems.push(problem)).ok();
            nodes[batch.node].rows.iter().for_each(|row| rendering.add(row, renderer.as_mut()));
        }
        let of_nodes = nodes.iter().flat_map(|node| node.warnings.iter().map(|each| format!("{}: {each}", node.path)));
        let mut warnings: Vec<_> = set.oversights().chain(of_nodes).collect();
        warnings
            .extend(controller.dry_run.then(|| "The controller makes dry runs, so it writes none of this.".to_owned()));
        let Rendering { rows, problems, .. } = rendering;
        Ok(Arc::new(Self { set, controller, nodes, rows, problems, warnings }))
    }

    pub fn policy(&self) -> Policy {
        self.controller.policy(&self.set.spec)
    }

    pub fn apps(&self) -> impl Iterator<Item = &App> {
        self.rows.iter().filter_map(|row| row.app.as_ref())
    }

    /// Whether every row is known, though perhaps not every Application.
    pub fn has_all_rows(&self) -> bool {
        self.nodes.iter().all(|node| node.complete)
    }
}

#[derive(Default)]
struct Rendering {
    rows: Vec<Generated>,
    problems: Vec<Problem>,
    failed: usize,
    bytes: usize,
}

impl Rendering {
    fn add(&mut self, parameters: &Parameters, renderer: Option<&mut Renderer>) {
        let renderer = renderer.filter(|_| self.failed < MOST_FAILED_ROWS && self.bytes <= MOST_BYTES);
        let app =
            renderer.and_then(|renderer| renderer.app(&parameters.params).map_err(|problem| self.fail(problem)).ok());
        self.bytes += app.as_ref().map_or(0, |app| app.json.len());
        if app.is_some() && self.bytes > MOST_BYTES {
            self.fail(
                Cause::unknown(format!("the Applications come to more than {} MiB", MOST_BYTES >> 20))
                    .at("spec.template"),
            );
        }
        self.rows.push(Generated { parameters: parameters.clone(), app });
    }

    /// Rows that fail alike share one problem.
    fn fail(&mut self, problem: Problem) {
        self.failed += 1;
        let row = self.rows.len();
        match self.problems.iter_mut().find(|known| (&known.cause, &known.field) == (&problem.cause, &problem.field)) {
            Some(known) => known.rows.push(row),
            None => self.problems.push(problem.in_row(row)),
        }
    }
}
