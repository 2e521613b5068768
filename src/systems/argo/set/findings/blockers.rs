//! One finding for each cause that holds the open step.

use itertools::Itertools;

use super::{Diagnosis, agree, listing, names, open, quote, shared_why, with_cause};
use crate::{
    api::argo::{Application, SyncState},
    model::{Finding, Link, Severity, State},
    systems::{
        argo::set::{
            controllers::Controllers,
            hold::{Hold, is_stuck_in_slot},
            member::Member,
            plans::{brake, gate_offer, restart_offer},
            rollout::{Rollout, Step},
        },
        shared::Depth,
    },
    text,
    world::World,
};

/// Past this many causes, the rest are told together.
const MOST_CAUSES: usize = 8;

pub fn find(rollout: &Rollout, world: &World, found: &mut Diagnosis) {
    let Some(step) = rollout.current_step() else { return };
    let now = world.now();
    let groups = rollout.blockers().into_group_map_by(|member| {
        let quotes_app = member.hold.is_some_and(Hold::lies_in_app);
        (member.hold, member.row.as_ref().filter(|_| quotes_app).map(|row| row.cause(now)))
    });
    let mut groups =
        groups.into_iter().sorted_by_key(|(key, members)| (key.0, std::cmp::Reverse(members.len()), key.1));
    for ((hold, _), members) in groups.by_ref().take(MOST_CAUSES) {
        let held = |(hold, first)| Held { rollout, step, world, members: &members, first }.finding(hold);
        found.stops.extend(hold.zip(members.first().copied()).map(held));
    }
    let rest: Vec<&Member> = groups.flat_map(|(_, members)| members).collect();
    if !rest.is_empty() {
        let summary = format!("Step {} is also held by {}, for other causes", step.number, names(&rest));
        found.stops.push(Finding::new("more-blockers", State::Attention, summary).evidence(listing(&rest)));
    }
}

/// Apps that one cause holds.
struct Held<'a> {
    rollout: &'a Rollout,
    step: &'a Step,
    world: &'a World<'a>,
    members: &'a [&'a Member],
    first: &'a Member,
}

impl Held<'_> {
    fn finding(&self, hold: Hold) -> Finding {
        let verb = |one, several| agree(self.members, one, several);
        let finding = match hold {
            Hold::NeverCreated => {
                self.by_error("blocker-never-created", verb("was never created", "were never created"))
            }
            Hold::Unwritten => self.by_error("blocker-sync-unwritten", "cannot be given a sync"),
            Hold::Broken => self.by_app("blocker-broken", State::Attention, "cannot finish", ""),
            Hold::CannotCompare => self.by_app(
                "blocker-cannot-compare",
                State::Failed,
                verb("has an error", "have errors"),
                "Fix the source, the project or the access to the cluster, then refresh the set and its apps.",
            ),
            Hold::SyncFailed => self.by_app(
                "blocker-sync-failed",
                State::Failed,
                "failed and will not be retried",
                &format!("If the fix is a commit, {}. Otherwise fix the cause and sync the app.", self.restart()),
            ),
            Hold::SyncRepeats => self.by_app(
                "blocker-sync-repeats",
                State::Failed,
                verb("fails every sync", "fail every sync"),
                "Fix the cause. This controller repeats the sync without end, so the rollout then goes on by itself.",
            ),
            Hold::LastSyncFailed => self.by_app(
                "blocker-last-sync-failed",
                State::Failed,
                verb("is Synced, but its last sync failed", "are Synced, but their last syncs failed"),
                "Fix the cause and sync the app by hand: this controller waits for a success, and syncs no Synced app.",
            ),
            Hold::SyncStuck => self.stuck(),
            Hold::Unhealthy => self.unhealthy(),
            Hold::StillOutOfSync => self.out_of_sync(),
            Hold::NewRevision => self.new_revision(),
            Hold::StaleTarget => self
                .held("blocker-stale-target", State::Attention, "deployed a newer commit than the rollout waits for")
                .next("Remove the app's entry from the set's status, or upgrade Argo CD past 2.14.2."),
            Hold::UpdatesWithheld => self.withheld(),
            Hold::NotPickedUp => self.not_picked_up(),
            Hold::SlotsTaken => self.slots_taken(),
            Hold::Gate => self.gate(),
        };
        finding.evidence(listing(self.members))
    }

    fn held(&self, code: &'static str, state: State, claim: &str) -> Finding {
        let summary = format!("Held at step {}: {} {claim}", self.step.number, names(self.members));
        Finding::new(code, state, summary).link(open(self.first))
    }

    /// For a cause that lies in the app. With no `next`, the app's own stands.
    fn by_app(&self, code: &'static str, state: State, claim: &str, next: &str) -> Finding {
        let finding = self.held(code, state, &with_cause(claim.to_owned(), &shared_why(self.members, self.world)));
        quote(finding.next(next), self.first, self.rollout, self.world)
    }

    fn by_error(&self, code: &'static str, claim: &str) -> Finding {
        let error = self.rollout.write_error().map(|error| text::mask_urls(&error.message)).unwrap_or_default();
        self.held(code, State::Failed, &with_cause(claim.to_owned(), &error))
            .link(Link::tab(self.rollout.set.key().clone(), "Generators"))
            .next("Fix the project, destination or name that the set generates. Later steps stay closed until then.")
    }

    fn restart(&self) -> String {
        format!(
            "refresh the set and its apps (`syncdeck refresh appset/{} --apps`), which starts the rollout again in order",
            self.rollout.set.name()
        )
    }

    fn stuck(&self) -> Finding {
        if self.first.facts().is_some_and(|app| app.is_parked) {
            let next =
                "Wait for the window, or change it. Do not terminate: the sync would stay Terminating until then.";
            return self
                .by_app("blocker-sync-window", State::Attention, "cannot sync yet", next)
                .severity(Severity::Info)
                .evidence("The rollout's syncs count as automated, so a window's manualSync does not exempt them.");
        }
        self.by_app("blocker-sync-stuck", State::Attention, "cannot finish syncing", "").evidence(
            "A new commit does not replace a running sync. Once that is terminated, a Pending app gets a new one.",
        )
    }

    fn unhealthy(&self) -> Finding {
        let health = self.first.facts().map(|app| app.health.as_str()).unwrap_or_default();
        let claim = format!("{} Synced but {health}", agree(self.members, "is", "are"));
        let state = self.first.state(self.world.now()).min(State::Attention);
        self.by_app("blocker-unhealthy", state, &claim, "Fix or resume the workload: another sync will not help.")
    }

    /// The app's own why would blame its lack of auto-sync.
    fn out_of_sync(&self) -> Finding {
        // A row has only the app's facts, which count what awaits pruning but name nothing.
        let key = self.first.key().filter(|_| self.rollout.depth == Depth::Full);
        let app = key.and_then(|key| self.world.existing(key).ok()?.decode::<Application>().ok());
        let resources = app.iter().flat_map(|app| &app.status.resources);
        let (leftovers, differing): (Vec<_>, Vec<_>) =
            resources.filter(|it| it.status == SyncState::OutOfSync && !it.hook).partition(|it| it.requires_pruning);
        let prunes = self.first.facts().and_then(|app| app.only_prunes);
        let (code, resources, fate, next) = if leftovers.is_empty() && prunes.is_none() {
            let next = "Read the app's diff. If no sync can remove it, fix the manifest or add ignoreDifferences to the template.";
            ("blocker-permanent-diff", differing, "a difference remains in", next)
        } else {
            let next = "Sync the app with prune. The rollout prunes only if the template has auto-sync with prune.";
            ("blocker-awaits-prune", leftovers, "nothing prunes", next)
        };
        let named = match prunes {
            Some(count) if resources.is_empty() => text::plural(count.get() as usize, "resource"),
            _ => text::some_of(resources.iter().map(|resource| &resource.id), 2),
        };
        let cause =
            if named.is_empty() { named } else { format!("{}{fate} {named}", agree(self.members, "", "for one, ")) };
        let claim = format!("synced but {} OutOfSync", agree(self.members, "stays", "stay"));
        let diff = self.first.key().map(|app| Link::tab(app.clone(), "Diff"));
        self.held(code, State::Attention, &with_cause(claim, &cause)).next(next).link(diff)
    }

    fn new_revision(&self) -> Finding {
        let (has, revision) = (agree(self.members, "has", "have"), self.first.revision());
        let claim = format!("{has} a new commit, {revision}, that the rollout has not taken up");
        self.held("blocker-new-revision", State::Attention, &claim)
            .evidence("A new revision alone does not wake the controller, and earlier steps may not have seen it.")
            .next(format!("To deploy it, {}.", self.restart()))
            .link(Link::Act(restart_offer(&self.rollout.set)))
    }

    fn withheld(&self) -> Finding {
        let policy = Controllers::of(&self.rollout.set, self.world).withholding_policy(&self.rollout.set);
        let claim = format!("cannot be given a sync under the policy {}", policy.unwrap_or_default());
        self.held("blocker-updates-withheld", State::Attention, &claim)
            .evidence("The rollout writes each sync as an update of the app, and the policy withholds updates.")
            .next(
                "Set applicationsSync to sync or create-update. A sync by hand passes one app; the next stalls again.",
            )
    }

    fn not_picked_up(&self) -> Finding {
        let claim =
            format!("{} a sync that the application controller has not picked up", agree(self.members, "has", "have"));
        let finding = self
            .held("blocker-not-picked-up", State::Attention, &claim)
            .next("Check the application controller, and the shard that serves this app's cluster.");
        match Controllers::of(&self.rollout.set, self.world).apps_down() {
            Some(down) => finding.evidence(down.why).link(Link::open(down.workload)),
            None => finding,
        }
    }

    fn slots_taken(&self) -> Finding {
        let holders: Vec<_> = self.rollout.unmatched.iter().filter(|it| is_stuck_in_slot(it, self.world)).collect();
        let (who, verb) = (names(&holders), agree(&holders, "matches no step, yet takes", "match no step, yet take"));
        let finding =
            Finding::new("slots-taken", State::Attention, format!("Held at step 1: {who} {verb} up its maxUpdate"))
                .evidence(
                    "The controller counts an app that matches no step against step 1 until it is Synced and Healthy.",
                )
                .next("Repair that app, or give it a step of its own.");
        holders.first().into_iter().fold(finding, |finding, holder| quote(finding, holder, self.rollout, self.world))
    }

    fn gate(&self) -> Finding {
        let (number, waiting) = (self.step.number, names(self.members));
        let verb = agree(self.members, "waits", "wait");
        let finding = match brake::suspension(&self.rollout.set) {
            Some(brake) if brake.holds(&self.step.rule) => {
                brake.finding(&self.rollout.set, format!("Suspended at step {number}: {waiting} {verb} for a resume"))
            }
            _ => Finding::new(
                "manual-gate",
                State::Attention,
                format!("Step {number} is a manual gate (maxUpdate 0): {waiting} {verb} to be synced by hand"),
            )
            .next(format!(
                "Sync the step when you are ready: `syncdeck sync appset/{} --step {number}`.",
                self.rollout.set.name()
            ))
            .link(gate_offer(self.rollout).map(Link::Act)),
        };
        finding.severity(Severity::Info)
    }
}
