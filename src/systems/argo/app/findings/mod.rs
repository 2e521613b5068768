//! Why an app is as it is. `docs/hooks.md` lists the codes.

mod conditions;
mod controller;
mod deletion;
mod drift;
mod health;
mod hook;
mod message;
mod operation;
mod pods;
mod refusal;
mod retry;

pub use conditions::condition_state;
pub use controller::{outranks_silence, overdue};
pub use hook::remaining_events;

use super::{AppFacts, Case, Depth};
use crate::{
    api::{
        Object,
        argo::{Health, SyncState},
    },
    model::{Finding, State},
    world::World,
};

/// The findings of most apps follow from their facts. `None` for one that must be decoded whole.
pub fn from_facts(facts: &AppFacts, app: &Object, world: &World) -> Option<Vec<Finding>> {
    let settling = match facts.health {
        // Only the last operation's results tell whether a prune would take anything.
        _ if !facts.is_quiet() || facts.only_prunes.is_some() && facts.ran_revision => return None,
        Health::Healthy | Health::Absent => None,
        _ => Some(health::settling(facts, &app.key, world)?),
    };
    let manual_drift = || (facts.sync == SyncState::OutOfSync).then(|| drift::awaits_person(facts, &app.key));
    let drift = drift::awaits_turn(facts, app, world).or_else(manual_drift);
    Some(worst_first([settling, drift, controller::silence(facts, &app.key)].into_iter().flatten().collect(), facts))
}

pub fn all(case: &Case, facts: &AppFacts) -> Vec<Finding> {
    let mut findings = Vec::new();
    if facts.has_operation {
        findings.extend(operation::under_way(case, facts));
    }
    if facts.is_deleting {
        findings.extend(deletion::findings(case));
    }
    findings.extend(conditions::errors(case));
    let is_idle = !facts.has_operation && !facts.is_deleting;
    if is_idle {
        findings.extend(operation::last_failure(case, facts, &findings));
        findings.extend(conditions::auto_sync_error(case));
        findings.extend(health::findings(case, facts, &findings));
    }
    findings.extend(conditions::warnings(case, is_idle));
    let is_explained = findings.iter().any(|finding| finding.state == State::Failed);
    if is_idle && !is_explained {
        let turn = drift::awaits_turn(facts, &case.app.object, &case.world);
        // What a rollout has yet to create is not missing.
        findings.retain(|finding| turn.is_none() || finding.code != "missing");
        findings.extend(turn.or_else(|| drift::finding(case, facts)));
    }
    if !is_explained && !facts.has_operation {
        findings.extend(controller::silence(facts, case.app.key()));
    }
    let mut findings = worst_first(findings, facts);
    // A row learns of this from its `Overdue` instead.
    if case.depth == Depth::Full {
        let place = findings.iter().take_while(|finding| outranks_silence(finding.state, facts)).count();
        findings.splice(place..place, controller::stalled(case, facts));
    }
    findings
}

/// Among equals the order stands: causes are added before their effects.
fn worst_first(mut findings: Vec<Finding>, facts: &AppFacts) -> Vec<Finding> {
    findings.sort_by_key(|finding| finding.state);
    if facts.is_refreshing {
        match findings.first_mut() {
            Some(first) if first.state != State::Ok => first.summary.push_str(" (refresh pending)"),
            _ => findings.insert(0, controller::refresh_pending()),
        }
    }
    findings
}
