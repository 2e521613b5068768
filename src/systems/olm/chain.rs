//! The chain from an Operator to an unpack pod, drawn as steps, with the version that is wanted and the one that runs.

use chrono::TimeDelta;
use itertools::Itertools;

use super::{
    bundle,
    conditions::meaning,
    deployment,
    links::{self, Bundles, Maker},
    operator,
    running::Running,
    unpack,
};
use crate::{
    api::{
        Condition, Live, Object, condition,
        core::PodPhase,
        olm::{Bundle, BundleDeployment, Operator, Source, SourceType},
    },
    model::{Entry, Finding, LogSource, Page, Read, Ref, State, Text, Tone, state_of},
    systems::shared::{
        pods::{self, Ailment},
        unread_note,
    },
    world::World,
};

/// How long finalizers may take before a deletion counts as stuck.
const PATIENCE: TimeDelta = TimeDelta::minutes(2);

pub fn deletion(object: &Object, world: &World) -> Option<Finding> {
    if !world.is_past_grace(object.meta.deletion_timestamp?, PATIENCE) {
        return Some(Finding::new("being-deleted", State::Progressing, "being deleted"));
    }
    let summary = format!("its deletion waits for the finalizer {}", object.meta.finalizers.join(", "));
    Some(Finding::new("held-by-finalizer", State::Attention, summary).next("Check that its controller is running."))
}

/// One line of the chain.
#[derive(Default)]
pub struct Step {
    /// `None` for a note, which hangs on no branch.
    depth: Option<usize>,
    name: Text,
    says: Text,
    object: Option<Ref>,
    log: Option<LogSource>,
}

/// One link: the symbol gives our verdict, and the text what the object says of itself.
pub fn step(depth: usize, key: &Ref, state: State, says: impl Into<Text>) -> Step {
    Step { depth: Some(depth), name: state.mark(key), says: says.into(), object: Some(key.clone()), log: None }
}

/// These conditions in a line, with the reasons of those that are not as they should be.
pub fn stated(conditions: &[Condition], kinds: &[&str]) -> String {
    let words = |each: &Condition| match meaning(each) {
        State::Ok => format!("{} {}", each.kind, each.status),
        _ => format!("{} {} ({})", each.kind, each.status, each.reason),
    };
    kinds.iter().filter_map(|kind| condition(conditions, kind)).map(words).join(", ")
}

/// What was read, or else a step that says why it was not.
fn or_noted<T>(read: Read<T>, what: &str, steps: &mut Vec<Step>) -> Option<T> {
    read.map_err(|unread| steps.push(Step { says: unread_note(what, &unread), ..Step::default() })).ok()
}

pub fn of_operator(page: &mut Page, operator: &Live<Operator>, world: &World) {
    let mut steps = vec![operator_step(operator, world)];
    match or_noted(links::deployment_of(operator, world), "its BundleDeployment", &mut steps) {
        Some(Some(deployment)) => return below(page, steps, &deployment, None, world),
        Some(None) => steps.push(Step {
            depth: Some(1),
            name: Tone::Dim.on("· BundleDeployment"),
            says: Tone::Dim.on("not made, so nothing is installed"),
            ..Step::default()
        }),
        None => {}
    }
    draw(page, steps);
}

/// Of the Bundles, only the wanted one and `also` are followed to their pods.
pub fn of_deployment(page: &mut Page, deployment: &Live<BundleDeployment>, also: Option<&Ref>, world: &World) {
    let mut steps = Vec::new();
    let operator = or_noted(links::operator_of(deployment, world), "its Operator", &mut steps).flatten();
    steps.extend(operator.map(|operator| operator_step(&operator, world)));
    below(page, steps, deployment, also, world);
}

pub fn of_bundle(page: &mut Page, bundle: &Live<Bundle>, world: &World) {
    let mut steps = Vec::new();
    if let Some(Maker::Deployment(deployment)) =
        or_noted(links::maker_of(bundle, world), "its BundleDeployment", &mut steps)
    {
        return of_deployment(page, &deployment, Some(bundle.key()), world);
    }
    steps.push(bundle_step(0, bundle, "", world));
    pod_step(1, &bundle.object, &bundle.spec.source, &mut steps, world);
    draw(page, steps);
}

pub fn draw(page: &mut Page, steps: Vec<Step>) {
    let depths = steps.iter().map(|step| step.depth).collect_vec();
    let entry = |(at, step): (usize, Step)| {
        let branches = Tone::Dim.on(branches(step.depth.unwrap_or(0), &depths[at + 1..]));
        step.object.into_iter().fold(Entry::new([branches + step.name, step.says]).log(step.log), Entry::object)
    };
    page.heading("Chain");
    page.table(&[], steps.into_iter().enumerate().map(entry));
}

/// What stands before a step's name, given the depths of the steps below it.
fn branches(depth: usize, below: &[Option<usize>]) -> String {
    let goes_on = |level| below.iter().flatten().find(|&&next| next <= level) == Some(&level);
    let branch = |level| match (level == depth, goes_on(level)) {
        (true, true) => "├ ",
        (true, false) => "└ ",
        (false, true) => "│ ",
        (false, false) => "  ",
    };
    (1..=depth).map(branch).collect()
}

fn below(
    page: &mut Page,
    mut steps: Vec<Step>,
    deployment: &Live<BundleDeployment>,
    also: Option<&Ref>,
    world: &World,
) {
    let depth = steps.iter().filter(|step| step.depth.is_some()).count();
    let says = stated(&deployment.status.conditions, &["HasValidBundle", "Unpacked", "Installed", "Healthy"]);
    steps.push(step(depth, deployment.key(), state_of(&deployment::findings(deployment, world)), says));
    if deployment.spec.template.is_none() {
        pod_step(depth + 1, &deployment.object, deployment.spec.source(), &mut steps, world);
    }
    if let Some(bundles) = or_noted(Bundles::of(deployment, world), "its Bundles", &mut steps) {
        for each in bundles.all.iter().sorted_by_key(|each| (!bundles.is_wanted(each), !bundles.is_active(each))) {
            let role = match (bundles.is_active(each), bundles.is_wanted(each)) {
                (true, _) => "active, ",
                (false, true) => "wanted, ",
                (false, false) => "superseded, ",
            };
            steps.push(bundle_step(depth + 1, each, role, world));
            if bundles.is_wanted(each) || also == Some(each.key()) {
                pod_step(depth + 2, &each.object, &each.spec.source, &mut steps, world);
            }
        }
    }
    page.heading("Versions");
    page.fields([
        Entry::field("Wanted", deployment.spec.source().to_string()),
        Entry::field("Running", Running::of(deployment, world).to_string()),
    ]);
    draw(page, steps);
}

fn operator_step(operator: &Live<Operator>, world: &World) -> Step {
    step(
        0,
        operator.key(),
        state_of(&operator::findings(operator, world)),
        stated(&operator.status.conditions, &["Resolved", "Installed"]),
    )
}

fn bundle_step(depth: usize, bundle: &Live<Bundle>, role: &str, world: &World) -> Step {
    let state = bundle::fault(bundle, world).map_or(State::Ok, |fault| fault.state);
    step(depth, bundle.key(), state, format!("{role}{}, {}", bundle.spec.source.version(), bundle.status.phase))
}

/// A missing pod gets no step: RukPak deletes a failed one, and that is no second fault.
fn pod_step(depth: usize, owner: &Object, source: &Source, steps: &mut Vec<Step>, world: &World) {
    if source.kind != SourceType::Image {
        return;
    }
    let Some(pod) = or_noted(links::unpack_pod(owner, world), "the unpack pod", steps).flatten() else { return };
    let (state, says) = match pods::trouble(&pod).map(|trouble| trouble.ailment) {
        Some(Ailment::CannotPull { .. }) => (State::Failed, "cannot pull its image".to_owned()),
        Some(ailment) => (State::Failed, ailment.to_string()),
        None if pod.status.phase == PodPhase::Succeeded => (State::Ok, pod.status.phase.to_string()),
        None => (State::Progressing, pod.status.phase.to_string()),
    };
    steps.push(Step { log: unpack::log(&pod), ..step(depth, pod.key(), state, says) });
}
