//! Steps that do not do what they appear to. The controller reports none of this.

use super::{Diagnosis, agree, listing, names};
use crate::{
    api::argo::set::ROLLING_SYNC,
    model::{Finding, State},
    systems::argo::set::{
        controllers::{Controllers, PROGRESSIVE_KEY},
        hold::Hold,
        plans::brake,
        rollout::{Order, Rollout, Step},
    },
    world::World,
};

pub fn find(rollout: &Rollout, world: &World, found: &mut Diagnosis) {
    match rollout.order {
        Order::StepsIgnored => found.stops.push(flag_off(rollout, world)),
        Order::AllAtOnce => found.stops.extend(misspelt(rollout)),
        Order::Steps => {
            found.remarks.extend(suspended(rollout));
            for step in &rollout.steps {
                found
                    .remarks
                    .extend([misread_limit(step), unsupported_operator(step), overlap(step)].into_iter().flatten());
            }
        }
    }
}

fn flag_off(rollout: &Rollout, world: &World) -> Finding {
    let (summary, next) = match Controllers::of(&rollout.set, world).has_progressive_syncs() {
        Some(false) => (
            "The steps are ignored: progressive syncs are off in the ApplicationSet controller",
            format!("Set {PROGRESSIVE_KEY} to \"true\" in argocd-cmd-params-cm, and restart the controller."),
        ),
        Some(true) => (
            "The steps are ignored, though progressive syncs are configured on",
            "Check that the ApplicationSet controller runs, and has been restarted since that setting changed."
                .to_owned(),
        ),
        None => (
            "The steps are ignored: progressive syncs are probably off, as they are by default",
            format!("Check {PROGRESSIVE_KEY} in argocd-cmd-params-cm, and restart the controller after changing it."),
        ),
    };
    let mut finding = Finding::new("progressive-syncs-off", State::Attention, summary).next(next);
    if rollout.set.status.entries.is_empty() {
        finding = finding.evidence("The set has steps and apps, but no entries.");
    }
    if rollout.members().any(|member| member.facts().is_some_and(|app| app.auto_sync)) {
        finding = finding.evidence("Its apps still have auto-sync, so a commit reaches all of them at once.");
    }
    finding
}

fn misspelt(rollout: &Rollout) -> Option<Finding> {
    let strategy = &rollout.set.spec.strategy;
    let summary = match strategy.kind.as_str() {
        "AllAtOnce" => return None,
        "" if strategy.rolling_sync.steps.is_empty() => return None,
        "" => "The steps are ignored: the strategy has no type".to_owned(),
        ROLLING_SYNC => "RollingSync is ignored: it has no steps".to_owned(),
        other => format!("The strategy is ignored: its type is {other}, not {ROLLING_SYNC}"),
    };
    let next = format!("Give the strategy the type {ROLLING_SYNC} and at least one step, or remove it.");
    Some(Finding::new("strategy-ignored", State::Attention, summary).next(next))
}

/// A brake that holds no app yet is easily forgotten.
fn suspended(rollout: &Rollout) -> Option<Finding> {
    let brake = brake::suspension(&rollout.set)?;
    let is_told = rollout.current_step().is_some_and(|step| brake.holds(&step.rule))
        && rollout.blockers().any(|member| member.hold == Some(Hold::Gate));
    let summary = if rollout.steps.iter().any(|step| brake.holds(&step.rule)) {
        "Suspended: no further app will start until the set is resumed"
    } else {
        "Marked as suspended, but its steps have been rewritten since and hold nothing"
    };
    (!is_told).then(|| brake.finding(&rollout.set, summary.to_owned()))
}

fn misread_limit(step: &Step) -> Option<Finding> {
    let written = step.rule.max_update.as_ref().filter(|max| max.is_misread())?;
    let summary =
        format!("Step {} runs one app at a time: maxUpdate is the string {written}, which means 1", step.number);
    Some(Finding::caution("max-update-string", summary).next("Write an integer without quotes, or a percentage."))
}

fn unsupported_operator(step: &Step) -> Option<Finding> {
    let expression = step.rule.unsupported().next()?;
    let (number, operator, key) = (step.number, &expression.operator, &expression.key);
    let summary =
        format!("Step {number} uses the operator \"{operator}\", which matches only apps without the label {key}");
    Some(Finding::caution("step-operator", summary).next("Steps know only In and NotIn."))
}

fn overlap(step: &Step) -> Option<Finding> {
    let members: Vec<_> = step.members.iter().filter(|member| member.also_in > Some(step.number)).collect();
    let (first, later) = (step.number, members.first()?.also_in?);
    let (matches, runs) = (agree(&members, "matches", "match"), agree(&members, "runs", "run"));
    let summary = format!("{} {matches} steps {first} and {later}, and {runs} in step {first}", names(&members));
    let next = "Narrow the earlier step's expressions if the later step was meant.";
    Some(Finding::caution("several-steps", summary).evidence(listing(&members)).next(next))
}
