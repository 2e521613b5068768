//! One target of a run: read it again, hold it to its preview, write, and see the write through.

use std::time::Duration;

use tokio::{sync::watch, time::timeout};

use super::{Outcome, Writer, audit, guard, send, send::Unsent, wait};
use crate::{
    api::{Typed, argo::Application},
    fleet::Reader,
    model::{Action, Plan, Preparation, Unread},
    systems::argo::write::Progress,
};

/// How often a write is planned again because its object changed between the read and the write.
const MAX_CONFLICTS: u32 = 20;
/// How long an operation may take to end before the write that was to follow it is given up.
const TERMINATION_PATIENCE: Duration = Duration::from_secs(120);
/// How long a plain terminate is watched, in case the controller overwrites it.
const TERMINATION_WATCH: Duration = Duration::from_secs(3);

pub struct Job<'a> {
    pub writer: &'a Writer,
    pub reader: &'a Reader,
    pub cancelled: &'a watch::Sender<bool>,
    pub tell: &'a (dyn Fn(Outcome) + Sync),
}

pub struct Written {
    plan: Plan,
    /// What the user should know besides.
    remark: Option<String>,
}

impl Written {
    pub fn outcome(&self) -> Outcome {
        Outcome::Done(self.with_remark(if self.plan.requests.is_empty() { "nothing to send" } else { "sent" }))
    }

    fn with_remark(&self, text: &str) -> String {
        self.remark.as_ref().map_or_else(|| text.to_owned(), |remark| format!("{text} ({remark})"))
    }
}

impl Job<'_> {
    pub async fn write(&self, previewed: &Plan) -> Result<Written, Outcome> {
        let first = self.send(previewed, false).await?;
        let ended = || wait::for_termination(&self.writer.fleet, &first.plan);
        let Some(next) = &first.plan.then else {
            if first.plan.action == Action::Terminate && first.plan.busy.is_some() {
                let _still_terminating = timeout(TERMINATION_WATCH, ended()).await;
            }
            return Ok(first);
        };
        (self.tell)(Outcome::Running("waiting for the operation to end".into()));
        if self.unless_cancelled(timeout(TERMINATION_PATIENCE, ended())).await.is_none_or(|waited| waited.is_err()) {
            return Err(Outcome::Unknown("the operation is still being terminated, so the sync was not sent".into()));
        }
        let follow_up = Plan { action: next.action.clone(), basis: next.basis.clone(), ..previewed.clone() };
        self.send(&follow_up, true).await.map_err(|outcome| match outcome {
            Outcome::Refused(why) => Outcome::Refused(format!("the operation has ended, but no sync followed. {why}")),
            Outcome::Cancelled => Outcome::Unknown("the operation has ended, and the sync was cancelled".into()),
            other => other,
        })
    }

    async fn send(&self, previewed: &Plan, is_follow_up: bool) -> Result<Written, Outcome> {
        let fleet = &self.writer.fleet;
        for conflicts in 0..MAX_CONFLICTS {
            let fresh = self.plan_again(previewed).await?;
            if is_follow_up
                && fresh.basis == previewed.basis
                && fresh.busy.as_ref().is_some_and(|busy| busy.is_equivalent)
            {
                let remark = Some("auto-sync started the same sync first".into());
                return Ok(Written { plan: Plan { mark: None, ..fresh }, remark });
            }
            let plan = held_to(previewed, fresh)?;
            let written = match send::all(fleet, &plan).await {
                Err(Unsent::Conflict) => {
                    // The jitter breaks step with a writer that has a rhythm.
                    tokio::time::sleep(Duration::from_millis(fastrand::u64(..=2) * u64::from(conflicts))).await;
                    continue;
                }
                Err(unsent) => Err(unsent.into_outcome()),
                Ok(_) => Ok(Written { remark: audit::post(fleet, self.reader, &plan).await.err(), plan: plan.clone() }),
            };
            self.writer.journal.record(
                fleet.now(),
                &plan,
                &written.as_ref().map_or_else(Outcome::clone, Written::outcome),
            );
            return written;
        }
        Err(Unsent::Conflict.into_outcome())
    }

    async fn plan_again(&self, previewed: &Plan) -> Result<Plan, Outcome> {
        if *self.cancelled.borrow() {
            return Err(Outcome::Cancelled);
        }
        // The shared reader forgets the target, but would remember other objects from an earlier try.
        let is_about_others = previewed.requests.iter().any(|request| request.location.name != previewed.target.name);
        let own = (is_about_others || previewed.action.resource().is_some() || !previewed.deletes.is_empty())
            .then(|| self.writer.fleet.reader());
        let reader = own.as_ref().unwrap_or(self.reader);
        guard::plan(&self.writer.fleet, reader, &previewed.target, &previewed.action).await.map_err(|unread| {
            match unread {
                Unread::Missing(why) => Outcome::Refused(why),
                unread => Outcome::Unknown(format!("nothing was sent, since it could not be read again: {unread}")),
            }
        })
    }

    /// The result of the operation that the write started. Other writes have none.
    pub async fn follow(&self, written: Written) -> Outcome {
        let Plan { target, action, mark, .. } = &written.plan;
        let starts_operation = matches!(action, Action::Sync(_) | Action::Prune { .. } | Action::Rollback { .. });
        if target.ty != Application::TYPE || !starts_operation {
            return written.outcome();
        }
        let tell = |message| (self.tell)(Outcome::Running(message));
        match self.unless_cancelled(wait::for_operation(&self.writer.fleet, target, mark.clone(), tell)).await {
            Some(Ok(Progress::Succeeded(message))) => Outcome::Done(written.with_remark(&message)),
            Some(Ok(Progress::Failed(message))) => Outcome::Failed(written.with_remark(&message)),
            Some(Ok(Progress::Queued)) => Outcome::Unknown("sent, but no controller has started the operation".into()),
            Some(Ok(_)) => Outcome::Unknown("another operation has replaced this one's result".into()),
            Some(Err(unread)) => Outcome::Unknown(format!("sent, but it could not be followed: {unread}")),
            None => Outcome::Unknown("sent, and not followed to its end: the operation goes on".into()),
        }
    }

    async fn unless_cancelled<T>(&self, work: impl Future<Output = T>) -> Option<T> {
        let mut cancelled = self.cancelled.subscribe();
        tokio::select! {
            biased;
            _ = cancelled.wait_for(|&is_cancelled| is_cancelled) => None,
            done = work => Some(done),
        }
    }
}

/// The fresh plan, if the user's consent to the previewed one covers it.
fn held_to(previewed: &Plan, fresh: Plan) -> Result<Plan, Outcome> {
    let objects = |plan: &Plan| plan.deletes.iter().map(|deletion| deletion.object.clone()).collect::<Vec<_>>();
    let change = if fresh.uid != previewed.uid {
        "it was deleted and created again"
    } else if !fresh.refusals.is_empty() {
        return Err(Outcome::Refused(fresh.refusals.join(" ")));
    } else if objects(&fresh) != objects(previewed) || fresh.consent > previewed.consent {
        "what it would delete has changed"
    } else if fresh.basis != previewed.basis {
        "its spec, revision or operation has changed"
    } else if fresh.unknowns.iter().any(|unknown| !previewed.unknowns.iter().any(|seen| same_guard(seen, unknown))) {
        "a guard can no longer be evaluated"
    } else {
        return Ok(fresh);
    };
    Err(Outcome::Changed(change.into(), Box::new(Plan { preparation: Preparation::None, ..fresh })))
}

/// The words name the guard. Numbers, and the cause after the colon, vary from one reading to the next.
fn same_guard(one: &str, other: &str) -> bool {
    let words = |text: &str| text.chars().take_while(|&c| c != ':').filter(|c| !c.is_ascii_digit()).collect::<String>();
    words(one) == words(other)
}
