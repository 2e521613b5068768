//! A rollout in words: what stops it, what it waits for, and what else its operator should know.

mod apps;
mod blockers;
mod controller;
mod order;
mod strategy;

pub use controller::REFRESH_PENDING;
use itertools::Itertools;

use super::{
    Progress, Standing,
    member::Member,
    patience::TO_TELL,
    rollout::{Order, Rollout, Set, lasting_error},
};
use crate::{
    model::{Finding, Link, State, Time, Unread},
    systems::{
        argo::app::{self, AppFacts},
        shared::Depth,
    },
    text,
    world::World,
};

const UNDER_WAY: &str = "rollout-under-way";

#[derive(Default)]
pub struct Diagnosis {
    /// What keeps the rollout from its end, the root cause first.
    stops: Vec<Finding>,
    /// What it waits for that will come by itself.
    waits: Vec<Finding>,
    remarks: Vec<Finding>,
    /// The line for a rollout with nothing left to do.
    done: String,
    /// Since when it has been where it is.
    pub since: Option<Time>,
}

impl Diagnosis {
    pub fn of(rollout: &Rollout, world: &World) -> Self {
        let mut found = Self { done: done_line(rollout), since: since(rollout), ..Self::default() };
        if rollout.is_deleting() {
            controller::deletion(rollout, world, &mut found);
            return found;
        }
        blockers::find(rollout, world, &mut found);
        controller::find(rollout, world, &mut found);
        strategy::find(rollout, world, &mut found);
        if found.stops.is_empty() {
            found.waits.splice(..0, under_way(rollout, world));
        }
        order::find(rollout, &mut found);
        apps::find(rollout, world, &mut found);
        found
    }

    /// The stops, then the rest with the worst first.
    pub fn into_findings(self) -> Vec<Finding> {
        let rest = self.waits.into_iter().chain(self.remarks).sorted_by_key(|finding| finding.state);
        self.stops.into_iter().chain(rest).collect()
    }

    pub fn progress(&self) -> Progress {
        let (standing, line) = match (self.stops.first(), self.waits.first()) {
            (Some(stop), _) => (Standing::Stopped, &stop.summary),
            (None, Some(wait)) => (Standing::Moving, &wait.summary),
            (None, None) => (Standing::Done, &self.done),
        };
        Progress { standing, line: line.clone() }
    }

    /// The finding behind [`Self::progress`], unless the rollout is done.
    pub fn lead(&self) -> Option<&Finding> {
        self.stops.first().or(self.waits.first())
    }
}

/// What can be said of a set whose apps cannot be read.
pub fn without_apps(set: &Set, unread: &Unread, world: &World) -> Vec<Finding> {
    let summary = match unread {
        Unread::Loading => "Loading its apps".to_owned(),
        _ => format!("Could not read its apps: {unread}"),
    };
    let unknown = Finding::new("apps-unreadable", State::Unknown, summary).next(
        "The set's own status cannot tell a working rollout from a failed one: get the right to list Applications.",
    );
    lasting_error(set, world).map(|error| controller::error(set, error)).into_iter().chain([unknown]).collect()
}

fn since(rollout: &Rollout) -> Option<Time> {
    match (rollout.current_step(), &rollout.error) {
        _ if rollout.is_deleting() => rollout.set.meta().deletion_timestamp,
        (_, Some(error)) => error.last_transition_time,
        (Some(step), None) => rollout.opened(step).max(rollout.blockers().filter_map(Member::since).min()),
        (None, None) => rollout.stepped().filter_map(Member::since).max(),
    }
}

fn done_line(rollout: &Rollout) -> String {
    let apps = text::plural(rollout.tally().1, "app");
    match rollout.order {
        _ if rollout.members().next().is_none() => "The set has no apps".to_owned(),
        Order::Steps => format!("Rolled out: {apps} in {}", text::plural(rollout.steps.len(), "step")),
        _ => format!("{apps}, all Synced and Healthy"),
    }
}

fn under_way(rollout: &Rollout, world: &World) -> Option<Finding> {
    let step = if rollout.order == Order::Steps { rollout.current_step() } else { rollout.steps.first() }?;
    let (active, idle): (Vec<_>, Vec<_>) = step
        .members
        .iter()
        .filter(|member| {
            !member.is_finished || rollout.current.is_none() && member.facts().is_some_and(AppFacts::is_syncing)
        })
        .partition(|member| member.turn().takes_slot() || member.facts().is_some_and(AppFacts::is_syncing));
    let is_moving = active.iter().all(|member| member.state(world.now()) == State::Progressing);
    // A quick sync changes its why several times a second.
    let is_slow = world.is_past_grace(active.iter().filter_map(|member| member.since()).min(), TO_TELL);
    let cause = if is_moving && is_slow { shared_why(&active, world) } else { String::new() };
    let awaited = if active.is_empty() { idle } else { active };
    let first = awaited.first()?;
    let tally = format!("{} of {}", text::count(step.finished), text::plural(step.members.len(), "app"));
    let place = match rollout.current {
        Some(current) => format!("Step {current} of {}: {tally} done", rollout.steps.len()),
        None => format!("{tally} Synced and Healthy"),
    };
    let summary = with_cause(format!("{place}, waiting for {}", names(&awaited)), &cause);
    Some(Finding::new(UNDER_WAY, State::Progressing, summary).link(open(first)))
}

/// `a`, or `a and 3 more`.
fn names(members: &[&Member]) -> String {
    text::some_of(members.iter().map(|member| &member.name), 1)
}

/// A line of evidence that lists the apps, unless the summary has named the only one.
fn listing(members: &[&Member]) -> String {
    match members {
        [] | [_] => String::new(),
        _ => format!("Apps: {}", text::some_of(members.iter().map(|member| &member.name), 12)),
    }
}

/// The form of a verb that agrees with [`names`].
fn agree<'a>(members: &[&Member], one: &'a str, several: &'a str) -> &'a str {
    if members.len() == 1 { one } else { several }
}

/// The first app's why, marked as an example unless it holds for all.
fn shared_why(members: &[&Member], world: &World) -> String {
    let mut whys = members.iter().flat_map(|member| &member.row).map(|row| row.why(world.now()));
    let first = whys.next().unwrap_or_default();
    if first.is_empty() || whys.all(|why| why == first) { first.into_owned() } else { format!("for one, {first}") }
}

fn with_cause(claim: String, cause: &str) -> String {
    if cause.is_empty() { claim } else { format!("{claim}: {cause}") }
}

fn open(member: &Member) -> Option<Link> {
    member.key().cloned().map(Link::open)
}

/// Adds the app's own diagnosis to a finding about it.
fn quote(mut finding: Finding, member: &Member, rollout: &Rollout, world: &World) -> Finding {
    finding.link = finding.link.or_else(|| open(member));
    let key = member.key().filter(|_| rollout.depth == Depth::Full);
    let own = key.map(|key| world.existing(key).and_then(|object| app::diagnose(&object, world)));
    for (rank, own) in own.into_iter().flatten().flatten().take(3).enumerate() {
        if !finding.summary.contains(&own.summary) {
            finding = finding.evidence(format!("{}: {}", member.name, own.summary));
        }
        if rank == 0 {
            finding.evidence.extend(own.evidence);
            if finding.next.is_empty() {
                finding.next = own.next;
            }
        }
        finding.log = finding.log.or(own.log);
    }
    finding
}
