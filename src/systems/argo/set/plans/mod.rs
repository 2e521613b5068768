//! What can be done to a set, and to its apps for the rollout's sake.

mod advice;
pub mod brake;

use std::sync::Arc;

pub use advice::{Advice, manual_sync_advice};
use serde_json::json;

use super::{
    hold::Hold,
    member::{Member, keys},
    rollout::{Order, Rollout, Set},
};
use crate::{
    api::{
        Object, Typed,
        argo::{Application, REFRESH_ANNOTATION, set::SET_REFRESH_ANNOTATION},
    },
    model::{Action, Consent, Location, Offer, Plan, Read, Request},
    systems::{argo::generators, shared::Depth},
    text,
    world::World,
};

pub fn offers(object: &Arc<Object>, world: &World) -> Read<Vec<Offer>> {
    let set: Set = object.typed()?;
    let offer = |label: &str, action| Offer::new(label, set.key().clone(), action);
    let rollout = Rollout::read(object, Depth::Row, world).ok();
    let mut offers = vec![offer("Refresh", Action::REFRESH), restart_offer(&set)];
    offers.extend(rollout.iter().flat_map(|rollout| [blocker_offer(rollout), gate_offer(rollout)]).flatten());
    if set.spec.strategy.steps().iter().any(|step| !step.is_gate()) {
        offers.push(offer("Suspend the rollout", Action::Suspend));
    }
    if brake::is_marked(&set) {
        offers.push(offer("Resume the rollout", Action::Resume));
    }
    offers.push(offer("Prune apps that are no longer generated", Action::PRUNE));
    Ok(offers)
}

pub fn plan(object: &Arc<Object>, action: &Action, world: &World) -> Read<Plan> {
    let set: Set = object.typed()?;
    match *action {
        Action::Refresh { hard, apps: true } => refresh_with_apps(&set, hard, action, world),
        Action::Refresh { .. } => refresh(&set, action, world),
        Action::Suspend => brake::suspend(&set, world),
        Action::Resume => brake::resume(&set, world),
        Action::Prune { .. } => generators::prune_plan(object, action, world),
        _ => Ok(unsupported(&set, action, world)),
    }
}

pub fn restart_offer(set: &Set) -> Offer {
    let action = Action::Refresh { hard: false, apps: true };
    Offer::new("Refresh the set and its apps, earliest step first", set.key().clone(), action)
}

pub fn sync_offer<'a>(label: String, members: impl IntoIterator<Item = &'a Member>) -> Option<Offer> {
    Some(Offer { label, targets: keys(members), action: Action::sync() }).filter(|offer| !offer.targets.is_empty())
}

pub fn gate_offer(rollout: &Rollout) -> Option<Offer> {
    let waiting = rollout.blockers().filter(|member| member.hold == Some(Hold::Gate));
    sync_offer(format!("Release step {} by syncing its apps", rollout.current?), waiting)
}

/// For the blockers that a sync by hand can get past.
pub fn blocker_offer(rollout: &Rollout) -> Option<Offer> {
    let blockers: Vec<_> = rollout
        .blockers()
        .filter(|member| {
            matches!(
                member.hold,
                Some(Hold::SyncFailed | Hold::LastSyncFailed | Hold::StillOutOfSync | Hold::UpdatesWithheld)
            )
        })
        .collect();
    sync_offer(format!("Sync the blocker {}", text::some_of(blockers.iter().map(|it| &it.name), 1)), blockers)
}

fn draft(set: &Set, action: &Action, title: String) -> Plan {
    Plan::new(set.key().clone(), &set.meta().uid, action, title)
}

fn annotate(location: Location, key: &str, value: &str) -> Request {
    Request::patch(location, json!({"metadata": {"annotations": {key: value}}}))
}

fn refresh(set: &Set, action: &Action, world: &World) -> Read<Plan> {
    let mut plan = draft(set, action, format!("Refresh {}", set.name()));
    plan.consent = Consent::Implied;
    plan.effects
        .push("The controller runs the set's generators again, past its Git cache, and writes what they give.".into());
    plan.requests.push(annotate(world.locate(set.key())?, SET_REFRESH_ANNOTATION, "true"));
    Ok(plan)
}

/// A step that learns of a commit before an earlier one finds its gate open, so each waits for the one before.
fn refresh_with_apps(set: &Set, hard: bool, action: &Action, world: &World) -> Read<Plan> {
    let (plan, rollout) = (refresh(set, action, world), Rollout::read(&set.object, Depth::Row, world));
    let (mut plan, rollout) = (plan?, rollout?);
    let groups = rollout.steps.iter().map(|step| keys(&step.members)).chain([keys(&rollout.unmatched)]);
    let of_set = std::mem::take(&mut plan.requests);
    let collection = world.locate(&world.refer(Application::TYPE, &set.meta().namespace, ""))?;
    for apps in groups.filter(|apps| !apps.is_empty()) {
        plan.pauses.extend(Some(plan.requests.len()).filter(|&sent| sent > 0));
        for app in apps {
            let location = Location { name: app.name, ..collection.clone() };
            plan.requests.push(annotate(location, REFRESH_ANNOTATION, if hard { "hard" } else { "normal" }));
        }
    }
    plan.title = format!("Refresh {} and its {}", set.name(), text::plural(plan.requests.len(), "app"));
    // Last, since a set with an error keeps its annotation, and no step should wait for that.
    plan.requests.extend(of_set);
    plan.consent = Consent::Confirm;
    plan.effects.insert(
        0,
        match rollout.order {
            Order::Steps => {
                "Each step's apps are compared with their sources, and only then the next step's. If there is a \
            new commit, the rollout starts again from the first step, in order."
                    .into()
            }
            _ => "Every app is compared with its source. Those with auto-sync then deploy any new commit, all at once."
                .into(),
        },
    );
    Ok(plan)
}

fn unsupported(set: &Set, action: &Action, world: &World) -> Plan {
    let (verb, name) = (action.verb(), set.name());
    let plan = draft(set, action, format!("Cannot {verb} {name}"));
    if !matches!(action, Action::Sync(_)) {
        return plan.refused(format!("A set has no {verb}. It can be refreshed, suspended, resumed and pruned."));
    }
    let rollout = Rollout::read(&set.object, Depth::Row, world).ok();
    Plan {
        instead: rollout.and_then(|rollout| blocker_offer(&rollout).or_else(|| gate_offer(&rollout))),
        ..plan.refused(format!(
            "A set is not synced; its apps are. Sync an app or a step, or start a rollout with `refresh appset/{name} --apps`."
        ))
    }
}
