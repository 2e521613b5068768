//! What an app's conditions mean.

use super::{Case, message};
use crate::{
    api::{Condition, argo::SyncState, condition},
    model::{Action, Finding, Link, Severity, State},
};

pub fn condition_state(condition: &Condition) -> State {
    match condition.kind.as_str() {
        kind if kind.ends_with("Error") => State::Failed,
        kind if kind.ends_with("Warning") => State::Attention,
        _ => State::Unknown,
    }
}

/// The errors that keep the controller from comparing the app at all.
pub fn errors(case: &Case) -> Vec<Finding> {
    let status = &case.app.status;
    let is_told_elsewhere = |condition: &Condition| match condition.kind.as_str() {
        "SyncError" => true,
        "DeletionError" => case.app.meta().deletion_timestamp.is_some(),
        _ => false,
    };
    let errors =
        status.conditions.iter().filter(|each| condition_state(each) == State::Failed && !is_told_elsewhere(each));
    let mut findings: Vec<_> = errors.map(|condition| error(case, &condition.kind, &condition.message)).collect();
    findings.dedup_by(|one, other| one.summary == other.summary);
    findings.extend(status.source_hydrator.failure().map(|said| {
        Finding::new("hydration-failed", State::Failed, format!("hydration failed: {}", message::cause(said)))
            .evidence(message::quoted("Hydrator", said))
            .next("Fix the dry source or the credentials that push to the hydrated branch, then refresh.")
            .link(refresh(case))
    }));
    findings
}

/// An error from a condition, or from an operation that met the same one.
pub fn error(case: &Case, kind: &str, said: &str) -> Finding {
    let lower = said.to_lowercase();
    let has = |words: &[&str]| words.iter().any(|word| lower.contains(word));
    let is_network =
        has(&["dial tcp", "connection refused", "no such host", "i/o timeout", "deadline exceeded", "tls: "]);
    let (code, lead, next) = match kind {
        "InvalidSpecError" => ("invalid-spec", "invalid spec", "Correct the app's spec, or its project."),
        "ComparisonError" if has(&["failed to load live state", "failed to get cluster"]) => (
            "cluster-unreachable",
            "cannot read the destination",
            "Check that Argo CD can reach the cluster, and its credentials for it.",
        ),
        "ComparisonError" if has(&["code = unavailable"]) => (
            "repo-server-unreachable",
            "cannot reach the repo server",
            "Check the pods of argocd-repo-server, then refresh.",
        ),
        "ComparisonError"
            if is_network || has(&["failed to list refs", "authentication required", "repository not found"]) =>
        {
            (
                "repository-unreachable",
                "cannot read the repository",
                "Check the repository's URL, and Argo CD's credentials for it, then refresh.",
            )
        }
        "ComparisonError" if has(&["unable to resolve"]) => {
            ("revision-not-found", "revision not found", "Push that revision or correct targetRevision, then refresh.")
        }
        "ComparisonError" if has(&["failed to generate manifest", "manifest generation error"]) => {
            ("render-failed", "cannot render the manifests", "Fix the source in Git, then refresh.")
        }
        "ComparisonError" => ("comparison-failed", "cannot compare", "Mend what the message names, then refresh."),
        _ => ("controller-error", "controller error", "Mend what the message names, then refresh."),
    };
    Finding::new(code, State::Failed, format!("{lead}: {}", message::cause(said)))
        .evidence(message::quoted(kind, said))
        .next(next)
        .link(refresh(case))
}

/// Hard, because a failed render is cached.
fn refresh(case: &Case) -> Link {
    case.act("Hard refresh", Action::HARD_REFRESH)
}

pub fn auto_sync_error(case: &Case) -> Option<Finding> {
    let said = &condition(&case.app.status.conditions, "SyncError")?.message;
    let finding = if said.starts_with("Failed last sync attempt") {
        let revision = case.app.status.sync.revisions.short();
        Finding::new("auto-sync-gave-up", State::Attention, format!("auto-sync will not try {revision} again"))
            .next("Push a new commit, or sync by hand: auto-sync tries each revision once, even with self-heal.")
    } else if said.contains("wipe out all resources") {
        Finding::new("auto-sync-would-prune-all", State::Attention, "auto-sync refuses to prune every resource")
            .next("If the source is meant to be empty, prune by hand or set automated.allowEmpty.")
    } else {
        Finding::new("auto-sync-error", State::Attention, format!("auto-sync cannot start: {}", message::cause(said)))
            .next("Sync by hand.")
    };
    Some(finding.evidence(message::quoted("SyncError", said)).link(case.sync_again()))
}

/// Warnings leave the state alone, except a resource that two apps fight over.
pub fn warnings(case: &Case, is_idle: bool) -> Vec<Finding> {
    let is_losing = is_idle && case.app.status.sync.status == SyncState::OutOfSync;
    let warning = |condition: &Condition| {
        let (code, next) = match condition.kind.as_str() {
            "SharedResourceWarning" => {
                ("shared-resource", "Remove it from one of the apps: each sync takes it from the other.")
            }
            "RepeatedResourceWarning" => {
                ("repeated-resource", "Remove the duplicate from the source: only the last one is applied.")
            }
            "ExcludedResourceWarning" => {
                ("excluded-resource", "Remove it from the source, or from resource.exclusions in argocd-cm.")
            }
            "OrphanedResourceWarning" => {
                ("orphaned-resources", "Delete them, add them to an app, or have the project ignore them.")
            }
            _ => ("controller-warning", "See the app's conditions."),
        };
        let state = if code == "shared-resource" && is_losing { State::Attention } else { State::Ok };
        Finding::new(code, state, message::cause(&condition.message))
            .severity(Severity::Warning)
            .next(next)
            .link(case.tab("Conditions"))
    };
    case.app.status.conditions.iter().filter(|each| condition_state(each) != State::Failed).map(warning).collect()
}
