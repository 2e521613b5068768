//! A brake for a rollout, which has no pause of its own: `maxUpdate: 0` on every step.
//!
//! The old values are kept in an annotation on the set, so that anyone can resume it from any machine.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::draft;
use crate::{
    api::argo::set::{MaxUpdate, StepRule},
    model::{Action, Finding, Link, Plan, Read, Request, Severity, State},
    systems::{
        argo::{
            app::{self, AppFacts},
            set::rollout::{Order, Rollout, Set},
        },
        shared::Depth,
    },
    text,
    world::World,
};

const ANNOTATION: &str = "syncdeck/suspended";

#[derive(Default, Serialize, Deserialize)]
pub struct Suspension {
    #[serde(default)]
    by: String,
    /// Those that the brake closed. A step that was a manual gate already is not among them.
    steps: Vec<Closed>,
}

/// A step is known by its expressions, since steps may be added or moved while the set is suspended.
#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Closed {
    matching: String,
    max_update: Option<MaxUpdate>,
}

pub fn is_marked(set: &Set) -> bool {
    set.meta().annotation(ANNOTATION).is_some()
}

pub fn suspension(set: &Set) -> Option<Suspension> {
    recorded(set).ok()?
}

fn recorded(set: &Set) -> Result<Option<Suspension>, String> {
    set.meta().annotation(ANNOTATION).map(serde_json::from_str).transpose().map_err(|error| {
        format!(
            "The annotation {ANNOTATION} does not decode ({error}). Set each step's maxUpdate by hand, and remove it."
        )
    })
}

impl Suspension {
    pub fn holds(&self, rule: &StepRule) -> bool {
        self.closed(rule).is_some()
    }

    pub fn finding(&self, set: &Set, summary: String) -> Finding {
        Finding::new("rollout-suspended", State::Attention, summary)
            .severity(Severity::Info)
            .evidence(if self.by.is_empty() { String::new() } else { format!("Suspended by {}.", self.by) })
            .next(format!("Resume it when you are ready: `syncdeck resume appset/{}`.", set.name()))
            .link(Link::act("Resume the rollout", set.key().clone(), Action::Resume))
    }

    fn closed(&self, rule: &StepRule) -> Option<&Closed> {
        let matching = rule.is_gate().then(|| rule.to_string())?;
        self.steps.iter().find(|closed| closed.matching == matching)
    }
}

pub fn suspend(set: &Set, world: &World) -> Read<Plan> {
    let mut plan = draft(set, &Action::Suspend, format!("Suspend the rollout of {}", set.name()));
    let rules = set.spec.strategy.steps();
    let before = match recorded(set) {
        _ if rules.is_empty() => return Ok(plan.refused("Only a RollingSync set with steps can be suspended.")),
        _ if rules.iter().all(StepRule::is_gate) => return Ok(plan.refused("Every step has maxUpdate 0 already.")),
        Err(refusal) => return Ok(plan.refused(refusal)),
        Ok(before) => before.unwrap_or_default(),
    };
    let close = |rule: &StepRule| match rule.is_gate() {
        true => before.closed(rule).cloned(),
        false => Some(Closed { matching: rule.to_string(), max_update: rule.max_update.clone() }),
    };
    let suspension =
        Suspension { by: world.user().unwrap_or_default(), steps: rules.iter().filter_map(close).collect() };
    plan.effects.push("Every step gets maxUpdate 0, so the rollout starts no further app.".into());
    plan.effects.push(format!("The old values are kept in the annotation {ANNOTATION}, and `resume` restores them."));
    if let Some(rollout) = plan.checked("what is in flight", Rollout::read(&set.object, Depth::Row, world)) {
        tell_flight(&mut plan, &rollout);
    }
    plan.warnings.extend(undone_by_git(set, world));
    let limit = |rule: &StepRule| if rule.is_gate() { rule.max_update.clone() } else { Some(MaxUpdate::Count(0)) };
    write(&mut plan, set, limit, Some(json!(suspension).to_string()), world)?;
    Ok(plan.audited("ResourceUpdated", "suspended the rollout"))
}

pub fn resume(set: &Set, world: &World) -> Read<Plan> {
    let mut plan = draft(set, &Action::Resume, format!("Resume the rollout of {}", set.name()));
    let suspension = match recorded(set) {
        Ok(Some(suspension)) => suspension,
        Ok(None) => return Ok(plan.refused("The set is not suspended. A manual gate is released by syncing its step.")),
        Err(refusal) => return Ok(plan.refused(refusal)),
    };
    for (rule, number) in set.spec.strategy.rolling_sync.steps.iter().zip(1..) {
        plan.effects.push(match suspension.closed(rule).map(|closed| &closed.max_update) {
            Some(Some(max)) => format!("Step {number} gets maxUpdate {max} back."),
            Some(None) => format!("Step {number} has no limit again."),
            None if rule.is_gate() => format!("Step {number} stays a manual gate: the brake did not close it."),
            None => format!("Step {number} is left as it is: it was rewritten after the suspension."),
        });
    }
    if let Some(step) = Rollout::read(&set.object, Depth::Row, world).ok().as_ref().and_then(Rollout::current_step) {
        let left = text::plural(step.members.len() - step.finished, "app");
        plan.effects.push(format!("The rollout goes on at once in step {}, with {left} to go there.", step.number));
    }
    let limit = |rule: &StepRule| suspension.closed(rule).map_or(&rule.max_update, |closed| &closed.max_update).clone();
    write(&mut plan, set, limit, None, world)?;
    Ok(plan.audited("ResourceUpdated", "resumed the rollout"))
}

/// A merge patch replaces a list whole, so the steps go back as they were read, under the version that was read.
fn write(
    plan: &mut Plan,
    set: &Set,
    limit: impl Fn(&StepRule) -> Option<MaxUpdate>,
    annotation: Option<String>,
    world: &World,
) -> Read<()> {
    let whole: Value = set.object.parse_as()?;
    let before = &whole["spec"]["strategy"]["rollingSync"]["steps"];
    let mut steps = before.as_array().cloned().unwrap_or_default();
    for (step, rule) in steps.iter_mut().zip(&set.spec.strategy.rolling_sync.steps) {
        match (step.as_object_mut(), limit(rule)) {
            (Some(step), Some(max)) => step.insert("maxUpdate".into(), json!(max)),
            (step, _) => step.and_then(|step| step.remove("maxUpdate")),
        };
    }
    let mut body =
        json!({"metadata": {"resourceVersion": set.meta().resource_version, "annotations": {ANNOTATION: annotation}}});
    if !steps.is_empty() {
        body["spec"] = json!({"strategy": {"rollingSync": {"steps": steps}}});
    }
    plan.basis = json!([before, set.meta().annotation(ANNOTATION)]);
    plan.requests.push(Request::patch(world.locate(set.key())?, body));
    Ok(())
}

fn tell_flight(plan: &mut Plan, rollout: &Rollout) {
    if rollout.order == Order::StepsIgnored {
        plan.refusals.push("The controller ignores this set's steps, so the brake would hold nothing.".into());
    }
    let flying: Vec<_> =
        rollout.members().filter(|it| it.turn().takes_slot() || it.facts().is_some_and(AppFacts::is_syncing)).collect();
    match flying.len() {
        0 => plan.effects.push("No app is in flight.".into()),
        count => plan.warnings.push(format!(
            "The brake does not stop the {} already in flight: {}.",
            text::plural(count, "app"),
            text::some_of(flying.iter().map(|member| &member.name), 8)
        )),
    }
}

/// Whatever applies the set from Git puts back the steps as Git has them.
fn undone_by_git(set: &Set, world: &World) -> Option<String> {
    let keeper = match app::tracking::parent(&set.object, world) {
        Ok(keeper) => keeper,
        Err(unread) => {
            return Some(format!("Git may undo this: the app that manages the set could not be read: {unread}."));
        }
    };
    let Some(keeper) = keeper else {
        let labels = &set.meta().labels;
        let flux = labels.iter().any(|(key, _)| key.contains(".toolkit.fluxcd.io/")).then_some("Flux");
        let tool = flux.or_else(|| labels.get("app.kubernetes.io/managed-by"))?;
        return Some(format!("{tool} manages this set, and will undo the brake when it next applies it."));
    };
    let name = keeper.name();
    Some(match keeper.spec.sync_policy.auto_sync() {
        Some(automated) if automated.self_heal => format!(
            "Git will undo this at once: the app {name} manages this set and self-heals. Run `syncdeck suspend app/{name}` first."
        ),
        Some(_) => format!("Git will undo this at the next commit: the app {name} manages this set and auto-syncs."),
        None => format!("Git will undo this at the next sync of the app {name}, which manages this set."),
    })
}
