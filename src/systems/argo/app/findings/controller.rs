//! An app that its controller does not look at.

use chrono::TimeDelta;

use super::{AppFacts, Case, Depth};
use crate::{
    api::{
        Meta,
        argo::{Health, SKIP_RECONCILE_ANNOTATION, SyncState, duration_or_seconds},
        condition,
    },
    model::{Action, Finding, Link, Overdue, Read, Ref, State},
    systems::shared::written_at,
    text,
    world::{World, argo::Installation},
};

/// The controller's default period with its jitter.
const DEFAULT_PERIOD: TimeDelta = TimeDelta::minutes(3);
const PERIODS_MISSED: i32 = 10;
const PICK_UP_GRACE: TimeDelta = TimeDelta::seconds(60);

/// When the app will count as unreconciled.
pub fn overdue(facts: &AppFacts, meta: &Meta, world: &World) -> Option<Overdue> {
    // In these cases a silence is expected, and another finding tells it.
    if facts.is_skipped || facts.is_deleting {
        return None;
    }
    let silent_since = facts.reconciled_at.or(meta.creation_timestamp.filter(|_| facts.sync == SyncState::Absent))?;
    let at = silent_since
        .checked_add_signed(period(facts, meta, world)?.max(DEFAULT_PERIOD).checked_mul(PERIODS_MISSED)?)?;
    Some(Overdue { at, silent_since, what: "not reconciled" })
}

/// Whether a known state says more than that the controller has been silent since.
pub fn outranks_silence(state: State, facts: &AppFacts) -> bool {
    state == State::Failed || state == State::Attention && facts.has_operation
}

/// How often the controller looks at every app; `None` if it is set not to.
fn period(facts: &AppFacts, meta: &Meta, world: &World) -> Option<TimeDelta> {
    let reported = if facts.controller_namespace.is_empty() { &meta.namespace } else { &facts.controller_namespace };
    let namespace = world.options().argocd_namespace.as_deref().unwrap_or(reported).into();
    let setting = Installation { world: world.aside(), namespace }.setting("timeout.reconciliation");
    Some(setting.ok().flatten().and_then(|text| duration_or_seconds(&text)).unwrap_or(DEFAULT_PERIOD))
        .filter(|period| !period.is_zero())
}

pub fn stalled(case: &Case, facts: &AppFacts) -> Option<Finding> {
    // An invalid spec stops the clock, and says so itself.
    if condition(&case.app.status.conditions, "InvalidSpecError").is_some() {
        return None;
    }
    let Overdue { silent_since, what, .. } = overdue(facts, case.app.meta(), &case.world)
        .filter(|overdue| case.world.has_lasted(overdue.at, TimeDelta::zero()))?;
    let finding = Finding::new(
        "not-reconciled",
        State::Unknown,
        format!("{what} for {}", text::age(case.world.now() - silent_since)),
    )
    .evidence(format!(
        "The status dates from {}, at least {PERIODS_MISSED} of the controller's periods ago.",
        text::timestamp(silent_since)
    ))
    .next("Check the application controller. Until it is back, this app's status may be wrong.")
    .link(case.act("Refresh", Action::REFRESH));
    Some(with_suspects(finding, case))
}

/// What the facts alone say of a controller that has given no verdict.
pub fn silence(facts: &AppFacts, app: &Ref) -> Option<Finding> {
    let refresh = || Link::act("Refresh", app.clone(), Action::REFRESH);
    if facts.is_skipped {
        return Some(skipped("not reconciled", app));
    }
    match (&facts.sync, &facts.health) {
        (SyncState::Synced | SyncState::OutOfSync, health) if *health != Health::Absent => None,
        (SyncState::Absent, _) => Some(
            Finding::new("not-compared", State::Unknown, "not compared yet")
                .next("Wait a moment. If it lasts, check that the controller runs and serves this namespace.")
                .link(refresh()),
        ),
        _ => Some(
            Finding::new("status-unknown", State::Unknown, "Argo CD gives no verdict, and no reason")
                .next("Refresh.")
                .link(refresh()),
        ),
    }
}

pub fn refresh_pending() -> Finding {
    Finding::new("refresh-pending", State::Progressing, "refresh pending")
        .next("Wait for the controller to compare it again.")
}

/// An operation that was asked for and has not begun.
pub fn queued(case: &Case, facts: &AppFacts) -> Finding {
    if facts.is_skipped {
        return Finding {
            code: "operation-not-picked-up",
            state: State::Attention,
            ..skipped("the sync will not start", case.app.key())
        };
    }
    // An operation has no timestamp of its own. If the server did not note one, the controller's last sign of life serves.
    let is_late = match written_at(&case.app.object, "operation") {
        Some(asked) => case.world.is_past_grace(asked, PICK_UP_GRACE),
        None => {
            let last_seen = facts.reconciled_at.or(case.app.meta().creation_timestamp);
            case.world.is_past_grace(last_seen, DEFAULT_PERIOD + PICK_UP_GRACE)
        }
    };
    if !is_late {
        return Finding::new("operation-queued", State::Progressing, "a sync is queued")
            .next("Wait for the controller to start it.");
    }
    let finding = Finding::new("operation-not-picked-up", State::Attention, "a sync was asked for, and the controller has not picked it up")
        .next("Check that the application controller runs, serves this app's namespace and shard, and has a free operation worker.")
        .link(case.tab("Events"));
    with_suspects(finding, case)
}

fn skipped(effect: &str, app: &Ref) -> Finding {
    Finding::new("reconcile-skipped", State::Unknown, format!("{effect}: the app is annotated skip-reconcile"))
        .evidence(format!("The controller ignores an app with the annotation {SKIP_RECONCILE_ANNOTATION}."))
        .next("Remove the annotation, unless another controller is meant to manage this app.")
        .link(Link::tab(app.clone(), "YAML"))
}

fn with_suspects(finding: Finding, case: &Case) -> Finding {
    if case.depth == Depth::Row {
        return finding;
    }
    let suspects = suspects(case).unwrap_or_else(|unread| vec![format!("Could not look at the controller: {unread}")]);
    suspects.into_iter().fold(finding, Finding::evidence)
}

fn suspects(case: &Case) -> Read<Vec<String>> {
    let installation = Installation::of_app(&case.app, &case.world)?;
    let (home, namespace) = (&installation.namespace, &case.app.meta().namespace);
    let mut suspects = Vec::new();
    if home != namespace {
        let served = installation.parameter("application.namespaces")?.unwrap_or_default();
        suspects.push(format!("The app is in {namespace}, outside {home}; application.namespaces is \"{served}\"."));
    }
    if let Some(controller) = installation.app_controller()? {
        suspects.push(format!("Ready replicas of {}: {}.", controller.key(), controller.status.ready_replicas));
    }
    Ok(suspects)
}
