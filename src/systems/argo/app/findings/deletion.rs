//! Why an app that is being deleted is still there.

use chrono::TimeDelta;
use itertools::Itertools;

use super::{Case, hook, message};
use crate::{
    api::{
        argo::{
            PRE_DELETE_FINALIZER, ResourceId, ResourceStatus, SYNC_OPTIONS_ANNOTATION, SyncState, annotation_words,
            approves_deletions, cascades, is_delete_hook_finalizer, is_resources_finalizer,
        },
        condition,
    },
    model::{Action, Finding, Link, Severity, State, Time},
    systems::argo::app::hooks::{Course, Scope, attempts},
    text,
};

/// How long an ordinary finalizer or a terminating pod takes.
const GRACE: TimeDelta = TimeDelta::seconds(60);
/// Resources are read one by one here, so only so many.
const MOST_READ: usize = 40;

pub fn findings(case: &Case) -> Vec<Finding> {
    let Some(since) = case.app.meta().deletion_timestamp else { return Vec::new() };
    let mut findings = hooks(case);
    if findings.is_empty() && case.app.operation.is_none() {
        findings.extend(
            awaits_approval(case, since).or_else(|| held_resource(case, since)).or_else(|| own_finalizer(case, since)),
        );
    }
    if findings.is_empty() {
        let after = if case.app.operation.is_some() { " once its sync ends" } else { "" };
        findings.push(
            Finding::new("deleting", State::Progressing, format!("being deleted{after}"))
                .next("Wait.")
                .link(case.tab("Resources")),
        );
    }
    findings
}

/// A failed delete hook is deleted and created again at once, so only the condition lasts.
fn hooks(case: &Case) -> Vec<Finding> {
    let mut attempts = attempts(case, Scope::LatestOperation);
    attempts.retain(|attempt| attempt.course == Course::Deletion);
    let error = condition(&case.app.status.conditions, "DeletionError").filter(|error| !is_past(case, &error.message));
    let failed = attempts
        .iter()
        .flat_map(|attempt| attempt.failures())
        .last()
        .filter(|step| error.is_some() || step.run.as_ref().is_some_and(|run| !run.gone));
    let mut findings = Vec::new();
    if failed.is_some() || error.is_some() {
        let said = error.map_or("", |error| &error.message);
        let cause = failed.map_or_else(
            || Finding::new("deletion-failed", State::Failed, message::cause(said)).link(case.tab("Hooks")),
            |step| hook::failed(case, step, &attempts),
        );
        findings.push(
            Finding { code: "deletion-failed", summary: format!("deletion is stuck: {}", cause.summary), ..cause }
                .evidence(message::quoted("DeletionError", said))
                .next("Mend the cause, in Git if it is a hook: the controller keeps trying. Removing the app's finalizer skips the step."),
        );
    }
    let running = attempts
        .iter()
        .flat_map(|attempt| attempt.running())
        .filter(|step| step.run.as_ref().is_some_and(|run| !run.gone));
    findings.extend(running.map(|step| {
        let finding = hook::running(case, step, &attempts);
        Finding { summary: format!("being deleted: {}", finding.summary), ..finding }
    }));
    findings
}

/// The controller leaves a `DeletionError` standing after it has got past it.
fn is_past(case: &Case, error: &str) -> bool {
    let was_gone_already =
        error.ends_with("\" not found") && error.split(' ').count() == 4 && !error.starts_with("appproject");
    let is_past_pre_delete = !case.app.meta().finalizers.iter().any(|each| each == PRE_DELETE_FINALIZER);
    was_gone_already || is_past_pre_delete && error.contains("executing pre-delete hooks")
}

/// What is likely still there: a resource that is gone reads OutOfSync.
fn remaining<'c>(case: &'c Case) -> impl Iterator<Item = &'c ResourceStatus> {
    let is_surely_live = |listed: &&ResourceStatus| listed.status != SyncState::OutOfSync || listed.requires_pruning;
    let all = || case.app.status.resources.iter();
    all().filter(is_surely_live).chain(all().filter(move |listed| !is_surely_live(listed))).take(MOST_READ)
}

fn awaits_approval(case: &Case, since: Time) -> Option<Finding> {
    if !cascades(case.app.meta()) || approves_deletions(case.app.meta(), since) {
        return None;
    }
    // From 3.4 the flag also stands for Prune=confirm, which does not hold a deletion.
    let by_app = case.app.spec.sync_policy.sync_options.iter().any(|option| option == "Delete=confirm");
    let holds = |listed: &&ResourceStatus| match case.find(&listed.id) {
        Ok(live) => live.is_some_and(|live| {
            by_app || annotation_words(&live.meta, SYNC_OPTIONS_ANNOTATION).contains("Delete=confirm")
        }),
        Err(_) => true,
    };
    let flagged =
        case.app.status.resources.iter().filter(|listed| listed.requires_deletion_confirmation).take(MOST_READ);
    let names = text::some_of(flagged.filter(holds).map(|listed| &listed.id), 3);
    (!names.is_empty()).then(|| {
        Finding::new(
            "awaits-delete-approval",
            State::Attention,
            format!("deletion waits for approval to delete {names}"),
        )
        .severity(Severity::Info)
        .evidence("Delete=confirm holds the deletion until someone confirms it.")
        .next("Approve the deletion.")
        .link(case.act("Approve", Action::Approve))
    })
}

fn held_resource(case: &Case, since: Time) -> Option<Finding> {
    if !cascades(case.app.meta()) || !case.world.is_past_grace(since, GRACE) {
        return None;
    }
    // Collected first, so that all are asked for at once.
    let held: Vec<_> = remaining(case).filter_map(|listed| held(case, &listed.id, "deletion")).collect();
    held.into_iter().next()
}

/// A resource that was deleted a while ago and is still there. `waiter` is what waits for it to go.
pub fn held(case: &Case, id: &ResourceId, waiter: &str) -> Option<Finding> {
    let live = case.find(id).ok()??;
    let since = live.meta.deletion_timestamp.filter(|&since| case.world.is_past_grace(since, GRACE))?;
    let finalizers = &live.meta.finalizers;
    let finalizer = finalizers.iter().find(|each| *each != "foregroundDeletion").or(finalizers.first());
    let by = finalizer.map_or("it is still terminating".to_owned(), |name| format!("the finalizer {name} holds it"));
    let (next, is_removable) = match finalizer.map(String::as_str) {
        None | Some("foregroundDeletion") => {
            ("It waits for what it owns or contains: look at what remains of that.", false)
        }
        Some("kubernetes.io/pvc-protection") => ("A pod still mounts this claim: delete that pod.", false),
        Some(_) => {
            ("Find out why the finalizer's controller does not act. Removing the finalizer skips its clean-up.", true)
        }
    };
    let link = match finalizer.filter(|_| is_removable) {
        Some(name) => case.act(
            "Remove the finalizer",
            Action::RemoveFinalizer { from: Some(live.key.clone()), finalizer: name.clone() },
        ),
        None => Link::open(live.key.clone()),
    };
    let finding = Finding::new("held-by-finalizer", State::Attention, format!("{waiter} waits for {id}: {by}"));
    Some(finding.evidence(format!("{id} was deleted at {}.", text::timestamp(since))).next(next).link(link))
}

/// With no resource to blame, what is left is the app's own finalizer.
fn own_finalizer(case: &Case, since: Time) -> Option<Finding> {
    let finalizers = &case.app.meta().finalizers;
    let foreign = finalizers.iter().find(|each| !is_resources_finalizer(each) && !is_delete_hook_finalizer(each));
    let is_due = match foreign {
        Some(_) => case.world.is_past_grace(since, GRACE),
        None => case.world.has_lasted(since, GRACE * 5),
    };
    let finalizer = foreign.or(finalizers.first()).filter(|_| is_due)?;
    let unread = remaining(case).filter(|_| cascades(case.app.meta())).find_map(|listed| case.find(&listed.id).err());
    Some(
        Finding::new(
            "held-by-finalizer",
            State::Attention,
            format!("deletion waits for the app's finalizer {finalizer}"),
        )
        .evidence(format!("It was deleted at {}. Finalizers: {}.", text::timestamp(since), finalizers.join(", ")))
        .evidence(unread.map(|unread| format!("Could not look at its resources: {unread}")).unwrap_or_default())
        .next("Check the controller that owns the finalizer. Removing it skips that controller's clean-up.")
        .link(case.act("Remove the finalizer", Action::RemoveFinalizer { from: None, finalizer: finalizer.clone() })),
    )
}
