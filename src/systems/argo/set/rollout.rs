//! Joins a set's entries with its live apps and with what it generates, step by step.
//!
//! None of the three is enough alone: entries outlive and misdescribe their apps, and an app that was never created
//! holds its step though it is neither live nor an entry. This runs whenever one of the set's apps changes, so it is
//! one pass over rows and reads no whole Application.

use std::{collections::HashMap, sync::Arc};

use super::{
    controllers::Controllers,
    hold,
    member::Member,
    patience::{TO_ACT, TO_SETTLE},
    timeline::Timeline,
};
use crate::{
    api::{
        Condition, Live, Object, Typed,
        argo::{
            Application, Health, Phase, SyncState, Version,
            set::{ApplicationSet, SET_REFRESH_ANNOTATION, StepRule, Turn},
        },
    },
    generate,
    model::{Labels, Read, Row, Str, Time, Unread},
    systems::{argo::app::AppFacts, shared::Depth},
    world::{Rows, World},
};

pub type Set = Live<ApplicationSet>;

/// The controller's two state machines.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Machine {
    /// From 3.3: a new revision starts an app's turn, and a Healthy entry alone opens the next step.
    ByRevision,
    /// Up to 3.2: OutOfSync starts an app's turn, again and again, and the live app must be done too.
    ByDrift,
}

/// Whether the steps order the syncs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    Steps,
    /// The strategy asks for steps, and the controller does not follow them.
    StepsIgnored,
    AllAtOnce,
}

pub struct Rollout {
    pub set: Set,
    pub depth: Depth,
    pub machine: Machine,
    pub order: Order,
    /// Unless the steps order the syncs, one step holds every app.
    pub steps: Vec<Step>,
    pub unmatched: Vec<Member>,
    /// The number of the step under way.
    pub current: Option<usize>,
    /// The controller's error, less passing write conflicts.
    pub error: Option<Condition>,
    /// Why the generators' output is not known, if it was asked for.
    pub ungenerated: Option<Unread>,
    pub timeline: Arc<Timeline>,
}

pub struct Step {
    pub number: usize,
    pub rule: StepRule,
    pub members: Vec<Member>,
    /// `maxUpdate`, resolved.
    pub limit: Option<usize>,
    pub finished: usize,
}

impl Rollout {
    pub fn read(set: &Arc<Object>, depth: Depth, world: &World) -> Read<Self> {
        let set: Set = set.typed()?;
        let mut rows = world.rows(
            &Application::TYPE,
            Rows::OwnedBy { namespace: set.meta().namespace.clone(), owner: set.meta().name.clone() },
        )?;
        rows.retain(|row| row.facts::<AppFacts>().is_none_or(|facts| facts.set == set.name()));
        let mut rollout = Self {
            depth,
            machine: machine(&set, world),
            order: order(&set, &rows, world),
            steps: Vec::new(),
            unmatched: Vec::new(),
            current: None,
            error: lasting_error(&set, world).cloned(),
            ungenerated: None,
            timeline: world.kept(set.key()).unwrap_or_default(),
            set,
        };
        let generated = rollout.generated(world);
        rollout.place(rows, generated.as_deref());
        rollout.current = rollout.find_current();
        hold::judge(&mut rollout, world);
        Ok(rollout)
    }

    /// Whether the controller's passes end before they reach the rollout, so that the entries stand still.
    pub fn is_frozen(&self) -> bool {
        self.error.as_ref().is_some_and(stops_the_pass) || self.is_deleting()
    }

    pub fn is_refreshing(&self) -> bool {
        self.set.meta().annotation(SET_REFRESH_ANNOTATION).is_some()
    }

    pub fn is_deleting(&self) -> bool {
        self.set.meta().deletion_timestamp.is_some()
    }

    /// The error that keeps some app from being created or updated.
    pub fn write_error(&self) -> Option<&Condition> {
        self.error.as_ref().filter(|error| !stops_the_pass(error) && error.reason != "DeleteApplicationError")
    }

    pub fn current_step(&self) -> Option<&Step> {
        self.steps.get(self.current? - 1)
    }

    pub fn blockers(&self) -> impl Iterator<Item = &Member> {
        self.current_step().into_iter().flat_map(|step| &step.members).filter(|member| member.hold.is_some())
    }

    /// The apps in steps, earliest step first.
    pub fn stepped(&self) -> impl Iterator<Item = &Member> {
        self.steps.iter().flat_map(|step| &step.members)
    }

    pub fn members(&self) -> impl Iterator<Item = &Member> {
        self.stepped().chain(&self.unmatched)
    }

    /// How many apps in steps are finished, and how many there are.
    pub fn tally(&self) -> (usize, usize) {
        self.steps.iter().fold((0, 0), |(finished, all), step| (finished + step.finished, all + step.members.len()))
    }

    /// When the step's turn came: at the start of the rollout, or when the last app before it finished.
    pub fn opened(&self, step: &Step) -> Option<Time> {
        let unfinished = self.stepped().filter(|member| !member.is_finished);
        let began = self.timeline.began.or_else(|| unfinished.filter_map(Member::since).min());
        self.steps.iter().take(step.number - 1).filter_map(Step::last_change).chain(began).max()
    }

    fn generated(&mut self, world: &World) -> Option<Arc<[(Str, Labels)]>> {
        let can_tell_more = self.write_error().is_some() || (self.depth == Depth::Full && self.order == Order::Steps);
        if !can_tell_more || self.is_frozen() {
            return None;
        }
        generate::generated_apps(&self.set.object, world).map_err(|unread| self.ungenerated = Some(unread)).ok()
    }

    fn place(&mut self, rows: Vec<Arc<Row>>, generated: Option<&[(Str, Labels)]>) {
        let set = self.set.clone();
        let everything = [StepRule::default()];
        let rules = if self.order == Order::Steps { set.spec.strategy.steps() } else { &everything };
        let empty = |(rule, number): (&StepRule, usize)| Step {
            number,
            rule: rule.clone(),
            members: Vec::new(),
            limit: None,
            finished: 0,
        };
        self.steps = rules.iter().zip(1..).map(empty).collect();

        let mut wanted: HashMap<&str, &Labels> =
            generated.into_iter().flatten().map(|(name, labels)| (name.as_str(), labels)).collect();
        for row in rows {
            let name = row.key.name.as_str();
            let labels = wanted.remove(name);
            let entry = set.status.entry(name).filter(|_| self.order == Order::Steps).cloned();
            let mut member = Member::new(name, entry, Some(row.clone()));
            member.is_dropped = generated.is_some() && labels.is_none();
            self.add(member, labels.unwrap_or(&row.labels), rules);
        }
        // With no error, the controller has merely not run its generators yet, and waits for none of these.
        if self.write_error().is_some() {
            for (name, labels) in
                generated.into_iter().flatten().filter(|(name, _)| wanted.remove(name.as_str()).is_some())
            {
                self.add(Member::new(name, None, None), labels, rules);
            }
        }
        self.resolve_limits();
    }

    fn add(&mut self, mut member: Member, labels: &Labels, rules: &[StepRule]) {
        let mut matching = rules.iter().zip(1..).filter(|(rule, _)| rule.matches(labels));
        let by_labels = matching.next().map(|(_, number)| number);
        member.also_in = matching.find(|(rule, _)| !rule.match_expressions.is_empty()).map(|(_, number)| number);
        let number = match &member.entry {
            // Rewritten on every pass from the generated labels, which the live ones need not equal.
            Some(entry) if self.machine == Machine::ByRevision && entry.step_number() <= Some(rules.len()) => {
                entry.step_number()
            }
            _ if member.is_dropped && self.order == Order::Steps => None,
            _ => by_labels,
        };
        member.is_finished = match (self.order, self.machine) {
            (Order::Steps, Machine::ByRevision) => member.turn() == &Turn::Healthy,
            (Order::Steps, Machine::ByDrift) => member.turn() == &Turn::Healthy && member.facts().is_some_and(is_done),
            _ => member.facts().is_some_and(AppFacts::is_synced_and_healthy),
        };
        match number.and_then(|number| self.steps.get_mut(number - 1)) {
            Some(step) => {
                step.finished += usize::from(member.is_finished);
                step.members.push(Member { step: number, ..member });
            }
            None => self.unmatched.push(member),
        }
    }

    /// The controller counts apps that match no step in step 1.
    fn resolve_limits(&mut self) {
        for step in &mut self.steps {
            let strays = if step.number == 1 { &self.unmatched[..] } else { &[] };
            let total = step.members.iter().chain(strays).filter(|member| member.row.is_some()).count();
            step.limit = step.rule.max_update.as_ref().map(|max| max.limit(total));
        }
    }

    /// The condition's own step cannot be used: it passes over a step that lacks an app.
    fn find_current(&self) -> Option<usize> {
        let is_under_way = self.order == Order::Steps
            && !self.is_deleting()
            && self.stepped().any(|member| member.turn() != &Turn::Healthy);
        self.steps.iter().find(|step| is_under_way && !step.is_finished()).map(|step| step.number)
    }
}

impl Step {
    pub fn is_finished(&self) -> bool {
        self.finished == self.members.len()
    }

    pub fn last_change(&self) -> Option<Time> {
        self.members.iter().filter_map(Member::since).max()
    }
}

/// "Done" up to 3.2, which an app that cannot even be compared is.
fn is_done(app: &AppFacts) -> bool {
    app.health == Health::Healthy
        && app.sync != SyncState::OutOfSync
        && matches!(app.phase, Phase::Succeeded | Phase::Absent)
}

pub fn stops_the_pass(error: &Condition) -> bool {
    matches!(error.reason.as_str(), "ApplicationGenerationFromParamsError" | "RenderTemplateParamsError")
}

pub fn lasting_error<'a>(set: &'a Set, world: &World) -> Option<&'a Condition> {
    set.status.error().filter(|error| {
        !error.message.contains("Operation cannot be fulfilled") || world.has_lasted(error.last_transition_time, TO_ACT)
    })
}

/// Up to 3.2 every message ends in a full stop, but such messages survive an upgrade.
fn machine(set: &Set, world: &World) -> Machine {
    let status = &set.status;
    let has_new_message = status.entries.iter().any(|entry| !entry.message.is_empty() && !entry.message.ends_with('.'));
    let is_new = status.entries.is_empty()
        || status.health.is_some()
        || has_new_message
        || (status.resources_count.is_some() && Controllers::of(set, world).version() >= Some(Version(3, 3, 0)));
    if is_new { Machine::ByRevision } else { Machine::ByDrift }
}

/// Before 3.1.8 entries outlive the feature flag. A controller that follows steps turns auto-sync off.
fn order(set: &Set, rows: &[Arc<Row>], world: &World) -> Order {
    if set.spec.strategy.steps().is_empty() {
        return Order::AllAtOnce;
    }
    let is_ignored = if set.status.entries.is_empty() {
        let oldest = rows.iter().filter_map(|row| row.created).min();
        let has_run = !set.status.conditions.is_empty() && !set.status.error().is_some_and(stops_the_pass);
        has_run && !rows.is_empty() && world.is_past_grace(oldest, TO_SETTLE)
    } else {
        rows.iter().any(|row| row.facts::<AppFacts>().is_some_and(|app| app.auto_sync))
            && Controllers::of(set, world).has_progressive_syncs() == Some(false)
    };
    if is_ignored { Order::StepsIgnored } else { Order::Steps }
}
