//! What a sync by hand does to the rollout that its app is part of.

use itertools::Itertools;

use super::restart_offer;
use crate::{
    api::{
        Live,
        argo::{
            Application,
            set::{AppEntry, Turn},
        },
    },
    model::{Offer, Read, Str},
    systems::argo::set::{findings::tracks_same_refs, rollout::Set, turn::rolling_set},
    text,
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

/// `revisions` are those chosen for the sync; with none, it deploys those last compared.
///
/// A bulk plan asks this for every app, so it goes by the set's entries and joins no rows.
pub fn manual_sync_advice(app: &Live<Application>, revisions: &[String], world: &World) -> Read<Advice> {
    let Some(set) = rolling_set(&app.object, world)? else { return Ok(Advice::default()) };
    let mut advice = Advice { is_rolling: true, ..Advice::default() };
    let entries = || set.status.entries.iter().filter_map(|entry| Some((entry.step_number()?, &**entry)));
    let name = set.name();
    let Some(step) = set.status.entry(app.name()).and_then(|entry| entry.step_number()) else {
        advice
            .warnings
            .push(format!("It is in no step of {name}, yet takes one of step 1's slots until it is Healthy."));
        return Ok(advice);
    };
    let unfinished = || entries().filter(|(_, entry)| entry.status != Turn::Healthy).map(|(step, _)| step);
    if let Some(open) = unfinished().min().filter(|&open| open < step) {
        advice.warnings.push(format!(
            "This bypasses the order of {name}: the app is in step {step}, and step {open} has not finished."
        ));
    }
    let wanted = wanted(app, revisions);
    let later = unfinished().filter(|&later| later > step).min();
    let earlier = entries().filter(|&(earlier, entry)| earlier < step && entry.target_revisions != wanted);
    if let Some((behind, ran)) = step_behind(app, &wanted, earlier, &set, world)? {
        let opens =
            later.map(|later| format!(" Once it is Healthy, step {later} opens and deploys the newest commit too."));
        advice.warnings.push(format!(
            "This deploys {}, a revision that step {behind} of {name} never ran (it is at {ran}).{} \
             The safe way is `syncdeck refresh appset/{name} --apps`, which starts the rollout again in order.",
            short(&wanted),
            opens.unwrap_or_default(),
        ));
        advice.instead = Some(restart_offer(&set));
    } else if let Some(later) = later.filter(|_| advice.warnings.is_empty()) {
        advice.warnings.push(format!(
            "When step {step} of {name} is done, step {later} deploys the newest commit, even one that no earlier step ran. \
             If anything was committed after {}, run `syncdeck refresh appset/{name} --apps` instead.",
            short(&wanted),
        ));
        // Its fix is most often a commit, which even a refresh of this app alone would send out of order.
        let has_failed = app.status.operation_state.as_ref().is_some_and(|state| state.phase.is_failure());
        advice.instead = has_failed.then(|| restart_offer(&set));
    }
    Ok(advice)
}

/// A source with no revision chosen keeps the one last compared.
fn wanted(app: &Application, chosen: &[String]) -> Vec<Str> {
    let compared = app.status.sync.revisions.all();
    let at = |index| {
        chosen.get(index).filter(|it: &&String| !it.is_empty()).map(Str::from).or_else(|| compared.get(index).cloned())
    };
    (0..compared.len().max(chosen.len())).filter_map(at).collect()
}

fn short(revisions: &[Str]) -> String {
    revisions.iter().map(|revision| text::short_revision(revision)).collect::<Vec<_>>().join(",")
}

/// The earliest step that follows the same branch and has not run these revisions, and the revision that it is at.
fn step_behind<'a>(
    app: &Application,
    wanted: &[Str],
    earlier: impl Iterator<Item = (usize, &'a AppEntry)>,
    set: &Set,
    world: &World,
) -> Read<Option<(usize, String)>> {
    let witnesses = earlier.k_smallest_by_key(MOST_WITNESSES, |&(step, entry)| (step, &entry.application));
    let read: Vec<_> = witnesses
        .map(|(step, entry)| (step, world.get::<Application>(&set.meta().namespace, &entry.application)))
        .collect();
    for (step, witness) in read {
        let Some(witness) = witness?.filter(|witness| tracks_same_refs(app, witness)) else { continue };
        let compared = &witness.status.sync.revisions;
        let has_run = witness.status.history.iter().any(|deployed| deployed.revisions.all() == wanted);
        if compared.all() != wanted && !has_run {
            return Ok(Some((step, compared.short())));
        }
    }
    Ok(None)
}
