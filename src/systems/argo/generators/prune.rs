//! `prune appset/NAME`: deletes the apps that are no longer generated, but that the policy keeps.

use std::sync::Arc;

use itertools::Itertools;
use serde_json::json;

use super::changes::fate;
use crate::{
    api::Object,
    generate::{self, Changes, Effect, Evaluation, Fetch, Hold, Workloads},
    model::{Action, Chosen, Consent, Deletion, Plan, Read, Request, Unread},
    text,
    world::World,
};

pub fn prune_plan(set: &Arc<Object>, action: &Action, world: &World) -> Read<Plan> {
    let mut plan = Plan::new(set.key.clone(), &set.meta.uid, action, format!("Prune the apps of {}", set.meta.name));
    let evaluation = generate::evaluate(set, world)?;
    if evaluation.problems.iter().any(|problem| problem.cause.is_loading()) {
        return Err(Unread::Loading);
    }
    // No override helps here: without every generated name, any app could pass for one that is no longer wanted.
    let incomplete =
        |why: &dyn ToString| format!("Pruning needs a complete evaluation of the set. {}", why.to_string());
    if let Some(problem) = evaluation.problems.first() {
        return Ok(plan.refused(incomplete(problem)));
    }
    let changes = match Changes::of(&evaluation, Fetch::Namespace, world) {
        Err(unread) if unread != Unread::Loading => return Ok(plan.refused(incomplete(&unread))),
        changes => changes?,
    };
    let kept = changes.list.iter().filter_map(|change| match (&change.effect, change.hold, &change.live) {
        (Effect::Delete(workloads), Some(Hold::Policy), Some(app)) if app.meta.deletion_timestamp.is_none() => {
            Some((app, *workloads))
        }
        _ => None,
    });
    let mut kept = kept.collect_vec();
    if let Action::Prune { resources: chosen } = action
        && !chosen.is_empty()
    {
        let is_kept = |choice: &&Chosen| kept.iter().any(|(app, _)| names(choice, app));
        if let Some(other) = chosen.iter().find(|choice| !is_kept(choice)) {
            return Ok(
                plan.refused(format!("{}/{} is not among the apps that the policy keeps.", other.kind, other.name))
            );
        }
        kept.retain(|(app, _)| chosen.iter().any(|choice| names(choice, app)));
    }
    if kept.is_empty() {
        return Ok(plan.refused(nothing_to_prune(&evaluation)));
    }
    for (app, workloads) in &kept {
        let danger = (*workloads != Workloads::Stay).then(|| fate(*workloads).to_string());
        plan.deletes.push(Deletion { object: app.key.clone(), danger });
        plan.requests.push(Request::delete(world.locate(&app.key)?, &app.meta.uid));
    }
    plan.basis = json!(kept.iter().map(|(app, _)| (&app.meta.uid, &app.meta.finalizers)).collect_vec());
    // A generator warns when its rows may be too few, as with the user's own token in place of the set's.
    let doubts = evaluation.nodes.iter().flat_map(|node| &node.warnings);
    plan.unknowns.extend(doubts.map(|doubt| format!("Could not check that no wanted app is missing: {doubt}.")));
    plan.consent = Consent::TypeName(set.meta.name.clone());
    describe(&mut plan, &kept.iter().map(|(_, workloads)| *workloads).collect_vec(), &evaluation, &changes, world);
    Ok(plan)
}

fn names(choice: &Chosen, app: &Object) -> bool {
    choice.kind == app.key.ty.kind
        && choice.name == app.key.name
        && choice.namespace.as_ref().is_none_or(|namespace| *namespace == app.key.namespace)
}

fn nothing_to_prune(evaluation: &Evaluation) -> String {
    match evaluation.policy() {
        policy if policy.deletes() => {
            format!("Nothing to prune: under the policy {policy} the controller deletes apps itself.")
        }
        _ => "Nothing to prune: every app of the set is still generated.".to_owned(),
    }
}

fn describe(plan: &mut Plan, fates: &[Workloads], evaluation: &Evaluation, changes: &Changes, world: &World) {
    let apps = |count| text::plural(count, "app");
    let policy = evaluation.policy();
    plan.effects
        .push(format!("Deletes {} that the set no longer generates, and that {policy} keeps.", apps(fates.len())));
    let count =
        |wanted| Some(fates.iter().filter(|fate| **fate == wanted).count()).filter(|count| *count > 0).map(apps);
    plan.effects.extend(count(Workloads::Deleted).map(|apps| format!("Argo CD then deletes the workloads of {apps}.")));
    plan.effects.extend(count(Workloads::Stay).map(|apps| format!("The workloads of {apps} stay.")));
    plan.warnings.extend(
        count(Workloads::Abandoned)
            .map(|apps| format!("No registered cluster holds the workloads of {apps}, so they are left behind.")),
    );
    if evaluation.rows.is_empty() {
        plan.warnings.push("The set generates no app at all: check that this is meant.".to_owned());
    }
    plan.warnings
        .extend(changes.problems.first().map(|problem| format!("The controller does not write every app. {problem}")));
    plan.warnings.extend(changes.assumptions.iter().cloned());
    // Which rows there are can rest on these.
    plan.unknowns.extend(evaluation.controller.assumptions.iter().cloned());
    if !world.options().local_repos.is_empty() && !world.is_snapshot() {
        plan.unknowns
            .push("A clone given with --repo may be behind the repository that the controller reads.".to_owned());
    }
}
