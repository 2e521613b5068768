//! What a sync by hand does to the rollout that its app is part of.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use itertools::Itertools;
use serde::Deserialize;

use super::restart_offer;
use crate::{
    api::{
        Live,
        argo::{
            Application,
            set::{AppEntry, ApplicationSet, Turn},
            short_revisions,
        },
    },
    model::{Offer, Read, Str},
    systems::argo::{
        app::AppFacts,
        set::{rollout::Set, turn::rolling_set},
    },
    world::World,
};

/// How many apps of earlier steps are read to find one that follows the same branch.
const MOST_WITNESSES: usize = 3;

#[derive(Debug, Default)]
pub struct Advice {
    pub warnings: Vec<String>,
    /// The safe way, where the sync would let later steps overtake earlier ones.
    pub instead: Option<Offer>,
    /// Whether the app's syncs are ordered by steps, so that even a refresh can start one.
    pub is_rolling: bool,
}

/// What the advice needs of a set's entries. A bulk plan asks for every app, so this is made once, as the set decodes.
#[derive(Deserialize)]
#[serde(from = "ApplicationSet")]
struct Standings {
    /// The numbers of the steps with an app that is not Healthy.
    unfinished: BTreeSet<usize>,
    /// For each list of target revisions the first few entries that have it, by step and name.
    witnesses: Vec<(usize, Arc<AppEntry>)>,
}

impl From<ApplicationSet> for Standings {
    fn from(set: ApplicationSet) -> Self {
        let stepped = || set.status.entries.iter().filter_map(|entry| Some((entry.step_number()?, entry)));
        let mut counts = HashMap::new();
        let is_among_first = |(_, entry): &(usize, &Arc<AppEntry>)| {
            *counts.entry(entry.target_revisions.clone()).and_modify(|count| *count += 1).or_insert(1) <= MOST_WITNESSES
        };
        let witnesses = stepped().sorted_by_key(|&(step, entry)| (step, &entry.application)).filter(is_among_first);
        Self {
            unfinished: stepped().filter(|(_, entry)| entry.status != Turn::Healthy).map(|(step, _)| step).collect(),
            witnesses: witnesses.map(|(step, entry)| (step, entry.clone())).collect(),
        }
    }
}

/// `revisions` are those chosen for the sync; with none, it deploys those last compared.
pub fn manual_sync_advice(app: &Live<Application>, revisions: &[String], world: &World) -> Read<Advice> {
    let Some(set) = rolling_set(&app.object, world)? else { return Ok(Advice::default()) };
    let mut advice = Advice { is_rolling: true, ..Advice::default() };

    let name = set.name();
    let Some(step) = set.status.entry(app.name()).and_then(|entry| entry.step_number()) else {
        advice
            .warnings
            .push(format!("It is in no step of {name}, yet takes one of step 1's slots until it is Healthy."));
        return Ok(advice);
    };
    let standings = set.object.decode::<Standings>()?;
    if let Some(open) = standings.unfinished.range(..step).next() {
        advice.warnings.push(format!(
            "This bypasses the order of {name}: the app is in step {step}, and step {open} has not finished."
        ));
    }
    let wanted = app.status.sync.revisions.overridden_by(revisions);
    let later = standings.unfinished.iter().find(|&&later| later > step);
    let earlier = standings.witnesses.iter().take_while(|(earlier, _)| *earlier < step);
    if let Some((behind, ran)) = step_behind(app, &wanted, earlier, &set, world)? {
        let opens =
            later.map(|later| format!(" Once it is Healthy, step {later} opens and deploys the newest commit too."));
        advice.warnings.push(format!(
            "This deploys {}, a revision that step {behind} of {name} never ran (it is at {ran}).{} \
             The safe way is to refresh the set and its apps (`syncdeck refresh appset/{name} --apps`), which starts the rollout again in order.",
            short_revisions(&wanted),
            opens.unwrap_or_default(),
        ));
        advice.instead = Some(restart_offer(&set));
    } else if let Some(later) = later.filter(|_| advice.warnings.is_empty()) {
        advice.warnings.push(format!(
            "When step {step} of {name} is done, step {later} deploys the newest commit, even one that no earlier step ran. \
             If anything was committed after {}, refresh the set and its apps instead (`syncdeck refresh appset/{name} --apps`).",
            short_revisions(&wanted),
        ));
        // Its fix is most often a commit, which even a refresh of this app alone would send out of order.
        let has_failed = app.status.operation_state.as_ref().is_some_and(|state| state.phase.is_failure());
        advice.instead = has_failed.then(|| restart_offer(&set));
    }
    Ok(advice)
}

/// The earliest step that follows the same branch and has not run these revisions, and the revision that it is at.
fn step_behind<'a>(
    app: &Live<Application>,
    wanted: &[Str],
    earlier: impl Iterator<Item = &'a (usize, Arc<AppEntry>)>,
    set: &Set,
    world: &World,
) -> Read<Option<(usize, String)>> {
    let witnesses = earlier.filter(|(_, entry)| entry.target_revisions != wanted).take(MOST_WITNESSES);
    let read: Vec<_> = witnesses
        .map(|(step, entry)| (*step, world.get::<Application>(&set.meta().namespace, &entry.application)))
        .collect();
    let refs = |app: &Live<Application>| AppFacts::read(&app.object).map(|facts| facts.tracked_refs);
    for (step, witness) in read {
        let Some(witness) = witness?.filter(|witness| refs(witness) == refs(app)) else { continue };
        let compared = &witness.status.sync.revisions;
        let has_run = witness.status.history.iter().any(|deployed| deployed.revisions.all() == wanted);
        if compared.all() != wanted && !has_run {
            return Ok(Some((step, compared.short())));
        }
    }
    Ok(None)
}
