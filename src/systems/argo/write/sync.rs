//! A sync, which deploys the revisions that were previewed, whatever the branch points to by then.

use std::collections::HashSet;

use itertools::Itertools;

use super::{
    App, audit,
    doomed::{self, Doomed},
    guards,
    operation::{self, Force, Pinned, Strategy, Sync},
    prune::{tell_pruning, unseen_prune},
    running, selection,
};
use crate::{
    api::argo::{ResourceStatus, Source, SyncState},
    model::{Action, Offer, Plan, Preparation, Read, Str, SyncChoices},
    systems::argo::set,
    text,
    world::World,
};

/// What a dialog offers beside the options already in effect.
const COMMON_OPTIONS: [&str; 8] = [
    "ServerSideApply=true",
    "CreateNamespace=true",
    "ApplyOutOfSyncOnly=true",
    "PruneLast=true",
    "RespectIgnoreDifferences=true",
    "SkipDryRunOnMissingResource=true",
    "Validate=false",
    "Replace=true",
];

pub fn sync(plan: &mut Plan, app: &App, choices: &SyncChoices, world: &World) -> Read<()> {
    let pinned = pin(plan, app, &choices.revisions);
    let force = Force { force: choices.force };
    let resources = selection::resolve(app, &choices.resources, &choices.excluded);
    let sync = Sync {
        pinned,
        prune: choices.prune,
        dry_run: choices.dry_run,
        resources: resources.map_err(|why| plan.refusals.push(why)).unwrap_or_default(),
        sync_options: options(app, choices),
        sync_strategy: if choices.apply_only { Strategy::Apply(force) } else { Strategy::Hook(force) },
    };
    let verb = if sync.dry_run { "Dry-run a sync of" } else { "Sync" };
    plan.title = format!("{verb} {}{}", app.name(), operation::to_revision(&sync.pinned.short()));
    if is_as_compared(app, &sync.pinned) {
        if guards::compared(plan, app) {
            describe_changes(plan, app, &sync, world);
        }
    } else {
        describe_other_revision(plan, app, &sync);
    }
    warn_of_choices(plan, app, &sync, choices.force);
    offer_choices(plan, app, &sync.sync_options);
    start(plan, app, &sync, &choices.reason, world)?;
    if choices.terminate_first && app.operation.is_some() {
        let sync = Action::Sync(SyncChoices { terminate_first: false, ..choices.clone() });
        return running::terminate_first(plan, app, sync, world);
    }
    guards::idle(plan, app, world);
    offer_way_past_operation(plan, app, &sync, choices);
    Ok(())
}

pub fn start(plan: &mut Plan, app: &App, sync: &Sync, reason: &str, world: &World) -> Read<()> {
    guards::may_start(plan, app, world);
    guards::replace_allowed(plan, app, &sync.sync_options, world);
    if sync.pinned.is_ignored(app, world) {
        plan.warnings.push("Argo CD before 2.12 cannot pin several sources: it deploys the newest of each.".into());
    }
    plan.preparation = match advise_on_rollout(plan, app, sync, world) {
        _ if app.meta().deletion_timestamp.is_some() => Preparation::None,
        true => Preparation::AskToRefresh("Refresh first? In a RollingSync set that can move the rollout.".into()),
        false => Preparation::Refresh,
    };
    let named = |(revision, source): (&Str, &Source)| match source.target_revision() {
        tracked if tracked != revision && is_as_compared(app, &sync.pinned) => format!("{tracked} ({revision})"),
        _ => revision.to_string(),
    };
    let partial = if sync.resources.is_empty() { "" } else { "partial " };
    let deed = format!("initiated {partial}sync to {}", sync.pinned.each().map(named).join(","));
    plan.audit = audit(app, "OperationStarted", deed);
    operation::start(plan, app, sync, app.spec.sync_policy.retry.as_ref(), reason, world)
}

fn options(app: &App, choices: &SyncChoices) -> Vec<String> {
    let base = choices.options.as_ref().unwrap_or(&app.spec.sync_policy.sync_options);
    let is_replaced =
        |option: &&String| choices.more_options.iter().any(|more| more.split('=').next() == option.split('=').next());
    base.iter().filter(|option| !is_replaced(option)).chain(&choices.more_options).cloned().collect()
}

/// Returns whether the app may be in a RollingSync set.
fn advise_on_rollout(plan: &mut Plan, app: &App, sync: &Sync, world: &World) -> bool {
    let pinned = &sync.pinned;
    let other =
        pinned.each().filter(|_| !is_as_compared(app, pinned)).map(|(revision, _)| revision.to_string()).collect_vec();
    match set::manual_sync_advice(app, &other, world) {
        Ok(advice) if sync.dry_run => advice.is_rolling,
        Ok(advice) => {
            plan.warnings.extend(advice.warnings);
            plan.instead = plan.instead.take().or(advice.instead);
            advice.is_rolling
        }
        Err(unread) => {
            plan.warnings.push(format!("Could not check the order of its set's rollout: {unread}."));
            true
        }
    }
}

/// Each source's revision: the one asked for, or, where that is only another name for it, the one last compared.
pub fn pin(plan: &mut Plan, app: &App, asked: &[String]) -> Pinned {
    let sources = app.spec.synced_sources();
    if asked.len() > sources.len() {
        let has = text::plural(sources.len(), "source");
        plan.refusals.push(format!("A revision was given for source {}, but the app has {has}.", asked.len()));
    }
    let compared = app.status.sync.revisions.all();
    let revision = |(position, source): (usize, &Source)| {
        let compared = compared.get(position).cloned().unwrap_or_default();
        match asked.get(position).map_or("", |asked| asked.trim()) {
            asked if asked.is_empty() || asked == source.target_revision() => compared,
            asked if is_hash(asked) && compared.starts_with(asked) => compared,
            other => other.into(),
        }
    };
    Pinned::new(app.spec.is_multi_source(), sources.iter().enumerate().map(revision).collect(), sources)
}

fn is_hash(revision: &str) -> bool {
    revision.len() >= 7 && revision.bytes().all(|byte| byte.is_ascii_hexdigit())
}

fn is_as_compared(app: &App, pinned: &Pinned) -> bool {
    let compared = app.status.sync.revisions.all().iter().map(Str::as_str).chain(std::iter::repeat(""));
    pinned.each().zip(compared).all(|((revision, _), compared)| revision == compared)
}

fn describe_changes(plan: &mut Plan, app: &App, sync: &Sync, world: &World) {
    let chosen: HashSet<_> = sync.resources.iter().collect();
    let in_scope = |each: &&ResourceStatus| !each.hook && (chosen.is_empty() || chosen.contains(&each.id));
    let scope = || app.status.resources.iter().filter(in_scope);
    let differing = scope().filter(|each| each.status == SyncState::OutOfSync && !each.requires_pruning).collect_vec();
    let tracked = sync.pinned.each().map(|(_, source)| source.target_revision()).join(",");
    let verb = if sync.dry_run { "Validates" } else { "Applies" };
    plan.effects.push(match differing.len() {
        0 => format!("{verb} {} ({tracked}); no resource differs from it.", sync.pinned.short()),
        count => format!(
            "{verb} {} ({tracked}), which changes {}: {}.",
            sync.pinned.short(),
            text::plural(count, "resource"),
            text::some_of(differing.iter().map(|each| &each.id), 5)
        ),
    });
    let leaving = scope().filter(|each| each.awaits_pruning()).collect_vec();
    if sync.prune && !sync.dry_run && !leaving.is_empty() {
        doomed::check_app_default(plan, app, &sync.sync_options, "Prune", world);
        tell_pruning(plan, app, Doomed::by_prune(app, &sync.resources, &sync.sync_options, world));
    } else if !leaving.is_empty() {
        plan.effects.push(format!("Leaves {} no longer in Git in place.", text::plural(leaving.len(), "resource")));
        if let Some(waiting) = leaving.iter().find(|each| each.requires_deletion_confirmation) {
            plan.warnings.push(format!("Prune=confirm on {} makes even this sync wait for `approve`.", waiting.id));
        }
    }
    plan.effects.extend(comparison_age(app, world));
}

fn describe_other_revision(plan: &mut Plan, app: &App, sync: &Sync) {
    let revision = sync.pinned.short();
    plan.effects.push(format!("Applies {revision}, which Argo CD has not compared, so its changes cannot be shown."));
    let compared = app.status.sync.revisions.all();
    for (name, source) in sync.pinned.each().filter(|(name, _)| !is_hash(name) && !compared.contains(name)) {
        if name.is_empty() {
            plan.refusals.push(format!("No revision of {} has been compared: give one.", source.repo_url()));
        } else if source.chart().is_empty() {
            plan.warnings
                .push(format!("{name} is resolved only when the sync starts. Give a commit to be sure of it."));
        }
    }
    if app.spec.sync_policy.auto_sync().is_some() && !sync.dry_run {
        plan.refusals.push(format!("Auto-sync is on and would undo a sync to {revision}. Suspend it first."));
        plan.instead = Some(Offer::new("Turn auto-sync off", app.key().clone(), Action::Suspend));
    }
    unseen_prune(plan, app, sync);
}

pub fn comparison_age(app: &App, world: &World) -> Option<String> {
    Some(format!("Argo CD last compared it {} ago.", text::age(world.now() - app.status.reconciled_at?)))
}

fn warn_of_choices(plan: &mut Plan, app: &App, sync: &Sync, force: bool) {
    let last = app.status.operation_state.as_ref();
    let dropped =
        app.spec.sync_policy.sync_options.iter().filter(|option| !sync.sync_options.contains(option)).join(", ");
    let warnings = [
        (!sync.resources.is_empty(), "No hook runs in a sync of chosen resources, and it is not added to the history."),
        (matches!(sync.sync_strategy, Strategy::Apply(_)), "No hook runs in an apply-only sync."),
        (force, "Force deletes and creates again any resource that cannot be patched."),
        (
            sync.dry_run && last.is_some(),
            "A dry run changes no resource, but it replaces the record of the last operation.",
        ),
        (
            last.is_some_and(|state| !state.operation.sync.manifests.is_empty()),
            "The last sync used local manifests, and the comparison still does. This one deploys from Git.",
        ),
        (!dropped.is_empty(), &format!("This sync runs without the app's own {dropped}.")),
    ];
    plan.warnings.extend(warnings.into_iter().filter(|(applies, _)| *applies).map(|(_, warning)| warning.to_owned()));
    if sync.dry_run {
        warn_of_auto_sync(plan, app, "A dry run");
    } else if !sync.resources.is_empty() {
        warn_of_auto_sync(plan, app, "A partial sync");
    }
    if !sync.sync_options.is_empty() {
        plan.effects.push(format!("Options: {}.", sync.sync_options.join(", ")));
    }
}

/// Auto-sync asks only whether a revision was attempted, not how much of it.
pub fn warn_of_auto_sync(plan: &mut Plan, app: &App, attempt: &str) {
    if app.spec.sync_policy.auto_sync().is_some() {
        plan.warnings
            .push(format!("{attempt} counts as this revision's attempt, so auto-sync may not deploy it in full."));
    }
}

fn offer_choices(plan: &mut Plan, app: &App, in_effect: &[String]) {
    let known = app.spec.sync_policy.sync_options.iter().map(String::as_str).chain(COMMON_OPTIONS);
    let options = known.chain(in_effect.iter().map(String::as_str)).unique();
    plan.choices.options =
        options.map(|option| (option.to_owned(), in_effect.iter().any(|each| each == option))).collect();
    plan.choices.resources = app.status.resources.iter().filter(|each| !each.hook).map(selection::choice).collect();
    plan.choices.revisions = app.spec.synced_sources().iter().map(|source| source.target_revision().into()).collect();
}

fn offer_way_past_operation(plan: &mut Plan, app: &App, sync: &Sync, choices: &SyncChoices) {
    let (Some(busy), Some(running)) = (&mut plan.busy, &app.operation) else { return };
    busy.is_equivalent = running.initiated_by.automated
        && running.sync.resources.is_empty()
        && (running.sync.prune || !sync.prune)
        && running.sync.revisions.all().iter().eq(sync.pinned.each().map(|(revision, _)| revision));
    if busy.since.is_some() {
        let action = Action::Sync(SyncChoices { terminate_first: true, ..choices.clone() });
        plan.instead = Some(Offer::new("Terminate it, then sync", app.key().clone(), action));
    }
}
