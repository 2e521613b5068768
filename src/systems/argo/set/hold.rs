//! Why an app of the open step will not go on without a person.
//!
//! An entry cannot say: it has no failed state, and a running or failed sync sits in Pending as well as in
//! Progressing. So each verdict rests on the live app.

use std::cell::OnceCell;

use super::{
    controllers::Controllers,
    member::Member,
    patience::{TO_ACT, TO_SETTLE},
    rollout::{Machine, Rollout, Step},
};
use crate::{
    api::argo::{Health, Phase, SyncState, set::Turn},
    model::Time,
    systems::argo::app::AppFacts,
    world::World,
};

/// Sorts the more telling cause first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Hold {
    NeverCreated,
    /// It is being deleted, or does not decode.
    Broken,
    CannotCompare,
    /// From 3.3: nothing syncs it again until its revision or spec changes.
    SyncFailed,
    /// Up to 3.2: the failing sync is issued again without end.
    SyncRepeats,
    /// Up to 3.2: it is Synced, so it gets no new sync, yet its last one failed.
    LastSyncFailed,
    /// Its sync waits on a hook, a window or an approval.
    SyncStuck,
    Unhealthy,
    StillOutOfSync,
    /// It has seen a commit since its turn ended, which by itself does not wake the controller.
    NewRevision,
    /// 2.12 to 2.14.2: its entry waits for a revision that a newer commit replaced.
    StaleTarget,
    /// The set's policy withholds updates, and a sync is written as one.
    UpdatesWithheld,
    /// The controller's error keeps its sync from being written.
    Unwritten,
    NotPickedUp,
    /// Apps that match no step hold all of step 1's slots.
    SlotsTaken,
    Gate,
}

impl Hold {
    /// Whether the app's own diagnosis explains it.
    pub fn lies_in_app(self) -> bool {
        matches!(
            self,
            Self::Broken
                | Self::CannotCompare
                | Self::SyncFailed
                | Self::SyncRepeats
                | Self::LastSyncFailed
                | Self::SyncStuck
                | Self::Unhealthy
                | Self::StillOutOfSync
        )
    }
}

pub fn judge(rollout: &mut Rollout, world: &World) {
    let Some(step) = rollout.current_step().filter(|_| !rollout.is_frozen()) else { return };
    let stuck_strays = rollout.unmatched.iter().filter(|member| is_stuck_in_slot(member, world)).count();
    let slots_taken = step.number == 1 && step.limit.is_some_and(|limit| stuck_strays >= limit);
    let judge = Judge {
        rollout,
        step,
        world,
        slots_taken,

        is_controller_down: OnceCell::new(),
        withholds_updates: OnceCell::new(),
    };
    let holds: Vec<_> = step.members.iter().map(|member| judge.hold(member)).collect();
    let index = step.number - 1;
    for (member, hold) in rollout.steps[index].members.iter_mut().zip(holds) {
        member.hold = hold;
    }
}

pub fn is_stuck_in_slot(member: &Member, world: &World) -> bool {
    member.turn().takes_slot() && member.state(world.now()).is_problem()
}

/// When the app or its entry last moved.
pub fn last_activity(member: &Member) -> Option<Time> {
    member.facts().and_then(|app| app.finished_at.max(app.health_since)).max(member.since())
}

struct Judge<'a> {
    rollout: &'a Rollout,
    step: &'a Step,
    world: &'a World<'a>,
    slots_taken: bool,

    is_controller_down: OnceCell<bool>,
    withholds_updates: OnceCell<bool>,
}

impl Judge<'_> {
    fn hold(&self, member: &Member) -> Option<Hold> {
        let app = match (&member.row, member.facts()) {
            _ if member.is_finished => return None,
            (None, _) => return Some(Hold::NeverCreated),
            (_, None) => return Some(Hold::Broken),
            (_, Some(app)) => app,
        };
        if app.is_deleting {
            return self.is_troubled(member).then_some(Hold::Broken);
        }
        if app.cannot_be_compared() {
            return Some(Hold::CannotCompare);
        }
        self.cycling(member, app).or_else(|| match member.turn() {
            _ if app.is_syncing() => self.syncing(member, app),
            _ if app.sync == SyncState::Synced => self.synced(member, app),
            Turn::Pending => self.unwritten(member),
            Turn::Progressing => self.out_of_sync(member, app),
            _ if self.step.limit == Some(0) => Some(Hold::Gate),
            _ => self.slots_taken.then_some(Hold::SlotsTaken),
        })
    }

    fn controllers(&self) -> Controllers<'_> {
        Controllers::of(&self.rollout.set, self.world)
    }

    fn is_troubled(&self, member: &Member) -> bool {
        member.state(self.world.now()).is_problem()
    }

    /// Up to 3.2 an app that stays OutOfSync goes round every status, so the status of the moment says nothing.
    fn cycling(&self, member: &Member, app: &AppFacts) -> Option<Hold> {
        if self.rollout.machine != Machine::ByDrift || app.sync != SyncState::OutOfSync || !app.ran_revision {
            return None;
        }
        if app.phase.is_failure() {
            let is_reissued = self.step.limit != Some(0) || member.turn().takes_slot();
            return Some(if is_reissued { Hold::SyncRepeats } else { Hold::SyncFailed });
        }
        let is_fresh = app.finished_at.zip(member.since()).is_none_or(|(ended, since)| since - ended < TO_ACT);
        if is_fresh && app.synced_in_vain {
            return Some(Hold::StillOutOfSync);
        }
        let goes_round = self.rollout.timeline.laps(&member.name) >= 2 && app.phase != Phase::Succeeded;
        goes_round.then_some(Hold::SyncRepeats)
    }

    fn syncing(&self, member: &Member, app: &AppFacts) -> Option<Hold> {
        let is_down = || *self.is_controller_down.get_or_init(|| self.controllers().apps_down().is_some());
        let is_late = match app.phase {
            // A retry's back-off ends by itself.
            Phase::Running if app.finished_at.is_some() => return None,
            Phase::Running | Phase::Terminating => return self.is_troubled(member).then_some(Hold::SyncStuck),
            // A sync by hand leaves no time to count from.
            _ if member.turn() != &Turn::Pending => false,
            Phase::Absent => self.world.is_past_grace(member.since(), TO_ACT),
            _ => self.world.has_lasted(last_activity(member), TO_ACT),
        };
        (is_late || is_down()).then_some(Hold::NotPickedUp)
    }

    fn synced(&self, member: &Member, app: &AppFacts) -> Option<Hold> {
        let is_old = self.rollout.machine == Machine::ByDrift;
        let hold = match app.health {
            Health::Progressing if app.phase.is_failure() || !self.is_troubled(member) => return None,
            Health::Healthy if is_old && app.phase.is_failure() => Hold::LastSyncFailed,
            Health::Healthy if is_old && waits_for_other_revision(member, app) => {
                return self.world.has_lasted(last_activity(member), TO_ACT).then_some(Hold::StaleTarget);
            }
            Health::Healthy => return None,
            _ => Hold::Unhealthy,
        };
        self.world.is_past_grace(last_activity(member), TO_SETTLE).then_some(hold)
    }

    fn unwritten(&self, member: &Member) -> Option<Hold> {
        if !self.world.is_past_grace(last_activity(member), TO_SETTLE) {
            None
        } else if *self
            .withholds_updates
            .get_or_init(|| self.controllers().withholding_policy(&self.rollout.set).is_some())
        {
            Some(Hold::UpdatesWithheld)
        } else {
            self.rollout.write_error().map(|_| Hold::Unwritten)
        }
    }

    fn out_of_sync(&self, member: &Member, app: &AppFacts) -> Option<Hold> {
        if self.rollout.machine == Machine::ByDrift || !self.world.is_past_grace(last_activity(member), TO_SETTLE) {
            None
        } else if has_new_revision(member, app) {
            (!self.rollout.is_refreshing()).then_some(Hold::NewRevision)
        } else {
            Some(if app.phase.is_failure() { Hold::SyncFailed } else { Hold::StillOutOfSync })
        }
    }
}

/// Whether the app has been compared at a revision that its entry does not know of.
pub fn has_new_revision(member: &Member, app: &AppFacts) -> bool {
    let targets = member.entry.as_ref().map_or(&[][..], |entry| &entry.target_revisions);
    !targets.is_empty() && !targets.iter().map(|target| target.as_str()).eq(app.revision.split(','))
}

fn waits_for_other_revision(member: &Member, app: &AppFacts) -> bool {
    member.turn() == &Turn::Pending && app.is_synced_and_healthy() && has_new_revision(member, app)
}
