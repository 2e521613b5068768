//! What the controller's next pass would do: the generated Applications against the live ones.

mod compare;
mod difference;
mod ignore;
mod jq;
mod live;
mod validate;

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use compare::Comparer;
pub use difference::Difference;
pub use live::Fetch;
use serde::Serialize;
use validate::Validator;
pub(super) use validate::refusal;

use super::{App, Cause, Evaluation, Problem, clusters::Destinations};
use crate::{
    api::Object,
    model::{Read, Str},
    world::{World, argo::Installation},
};

#[derive(Debug, Default)]
pub struct Changes {
    /// Deletions first, and otherwise by effect and name.
    pub list: Vec<Change>,
    /// Applications that would not be written. The others still are.
    pub problems: Vec<Problem>,
    /// Checks that could not be made, and are taken to pass.
    pub assumptions: Vec<String>,
}

#[derive(Debug)]
pub struct Change {
    pub name: Str,
    /// What it takes to make the live Application match.
    pub effect: Effect,
    /// Why that will not be done.
    pub hold: Option<Hold>,
    pub live: Option<Arc<Object>>,
    /// The row that generates it.
    pub row: Option<usize>,
}

#[derive(Debug)]
pub enum Effect {
    Delete(Workloads),
    /// Takes over an Application that has no owner, and overwrites it.
    Adopt(Vec<Difference>),
    Update(Vec<Difference>),
    Create,
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Hold {
    Policy,
    /// A pass in which a write fails deletes nothing.
    FailedWrite,
}

/// What becomes of a deleted Application's resources.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Workloads {
    Deleted,
    /// It lacks the finalizer.
    Stay,
    /// Its cluster is no longer registered, so the controller strips the finalizer first.
    Abandoned,
}

/// What the next pass does to an Application.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ChangeKind {
    Delete,
    Update,
    Create,
    /// A deletion or an update is withheld.
    Keep,
    Unchanged,
}

impl Change {
    pub fn kind(&self) -> ChangeKind {
        match self.effect {
            _ if self.hold.is_some() => ChangeKind::Keep,
            Effect::Delete(_) => ChangeKind::Delete,
            Effect::Adopt(_) | Effect::Update(_) => ChangeKind::Update,
            Effect::Create => ChangeKind::Create,
            Effect::Nothing => ChangeKind::Unchanged,
        }
    }

    pub fn differences(&self) -> &[Difference] {
        match &self.effect {
            Effect::Adopt(differences) | Effect::Update(differences) => differences,
            _ => &[],
        }
    }

    fn rank(&self) -> u8 {
        match (&self.effect, self.hold) {
            (Effect::Delete(_), None) => 0,
            (Effect::Delete(_), _) => 1,
            (Effect::Adopt(_) | Effect::Update(_), None) => 2,
            (Effect::Create, _) => 3,
            (Effect::Adopt(_) | Effect::Update(_), _) => 4,
            (Effect::Nothing, _) => 5,
        }
    }
}

impl Changes {
    /// An evaluation with a problem has none: its pass either writes nothing or is not known.
    pub fn of(evaluation: &Evaluation, fetch: Fetch, world: &World) -> Read<Self> {
        if !evaluation.problems.is_empty() {
            return Ok(Self::default());
        }
        let (set, controller) = (&evaluation.set, &evaluation.controller);
        if !set.is_served_by(controller) {
            let message =
                format!("the controller in {} does not serve sets in {}", controller.namespace, set.key.namespace);
            return Ok(Self { problems: vec![Cause::Fails(message).at("metadata.namespace")], ..Self::default() });
        }
        let installation = Installation { world: world.clone(), namespace: controller.namespace.clone() };
        let (validator, live) = (Validator::new(evaluation, &installation), live::apps(evaluation, fetch, world));
        let (validator, live) = (validator?, live?);
        let mut pass = Pass {
            evaluation,
            validator,
            comparer: Comparer::new(evaluation),
            changes: Self::default(),
            has_failed: false,
        };
        let by_name: HashMap<&str, &Arc<Object>> = live.iter().map(|app| (app.meta.name.as_str(), app)).collect();
        for (row, generated) in evaluation.rows.iter().enumerate() {
            if let Some(app) = &generated.app {
                pass.write(app, row, by_name.get(app.name.as_str()).copied())?;
            }
        }
        pass.delete(&live)?;
        let mut changes = Self { assumptions: pass.validator.assumptions(), ..pass.changes };
        if fetch == Fetch::Nothing {
            changes.list.clear();
        }
        changes.list.sort_by(|one, other| (one.rank(), &one.name).cmp(&(other.rank(), &other.name)));
        Ok(changes)
    }
}

/// Asks for what [`Changes::of`] reads whatever the set generates.
pub(super) fn ask_ahead(namespace: &str, fetch: Fetch, installation: &Installation) {
    drop((validate::projects(installation), Destinations::read(installation)));
    if fetch == Fetch::Namespace {
        drop(installation.world.objects(live::all_in(namespace)));
    }
}

struct Pass<'a> {
    evaluation: &'a Evaluation,
    validator: Validator<'a>,
    comparer: Comparer<'a>,
    changes: Changes,
    has_failed: bool,
}

impl Pass<'_> {
    fn write(&mut self, app: &App, row: usize, live: Option<&Arc<Object>>) -> Read<()> {
        let problem = |message: String| Cause::Fails(message).at(format!("Application {:?}", app.name)).in_row(row);
        if let Some(fault) = self.validator.fault(app, row) {
            self.changes.problems.push(problem(format!("it is not written, since {fault}")));
            return Ok(());
        }
        let is_owned = live.is_some_and(|live| live::is_owned(live, &self.evaluation.set));
        let is_held = is_owned && !self.evaluation.policy().updates();
        if let Some(failure) = self.failure(app, live, is_owned).filter(|_| !is_held) {
            self.has_failed = true;
            self.changes.problems.push(problem(failure));
            return Ok(());
        }
        let effect = match live.map(|live| self.comparer.differences(live, app)).transpose()? {
            None => Effect::Create,
            Some(differences) if !is_owned => Effect::Adopt(differences),
            Some(differences) if differences.is_empty() => Effect::Nothing,
            Some(differences) => Effect::Update(differences),
        };
        let hold = (is_held && !matches!(effect, Effect::Nothing)).then_some(Hold::Policy);
        self.changes.list.push(Change { name: app.name.clone(), effect, hold, live: live.cloned(), row: Some(row) });
        Ok(())
    }

    /// Why writing it would fail.
    fn failure(&self, app: &App, live: Option<&Arc<Object>>, is_owned: bool) -> Option<String> {
        let stranger = live.filter(|_| !is_owned).and_then(|live| live.meta.controller());
        (stranger.map(|owner| format!("it already belongs to {} {}", owner.kind, owner.name)))
            .or_else(|| live.and(self.comparer.broken_rule()).map(|rule| format!("it cannot be updated, since {rule}")))
            .or_else(|| app.refusal.as_ref().map(|refusal| format!("Kubernetes refuses it: {refusal}")))
    }

    fn delete(&mut self, live: &[Arc<Object>]) -> Read<()> {
        let generated: HashSet<&Str> = self.evaluation.apps().map(|app| &app.name).collect();
        let hold = if self.evaluation.policy().deletes() {
            self.has_failed.then_some(Hold::FailedWrite)
        } else {
            Some(Hold::Policy)
        };
        for app in
            live.iter().filter(|app| live::is_owned(app, &self.evaluation.set) && !generated.contains(&app.meta.name))
        {
            let effect = Effect::Delete(self.validator.workloads(app)?);
            self.changes.list.push(Change {
                name: app.meta.name.clone(),
                effect,
                hold,
                live: Some(app.clone()),
                row: None,
            });
        }
        Ok(())
    }
}
