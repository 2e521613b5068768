//! Carries out a confirmed preview in the background, a few targets at a time.

use std::{sync::Arc, time::Duration};

use futures::{StreamExt, stream::FuturesUnordered};
use tokio::sync::{Semaphore, watch};

use super::{Item, Outcome, Preview, Report, Verdict, WIDTH, Writer, job::Job};
use crate::fleet::Reader;

/// A report costs as much as its run has targets, so a burst of results makes one.
const BULK_REPORT_INTERVAL: Duration = Duration::from_millis(50);

/// What the user granted on confirming.
#[derive(Clone, Copy, Debug, Default)]
pub struct Approval {
    /// Overrides the guards that the preview showed as unknown, and no others.
    pub ignore_unknown: bool,
    pub pace: Pace,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Pace {
    /// A target is done once its requests are accepted.
    #[default]
    Send,
    /// Its result is that of the operation that they start.
    Follow,
    /// The same, and no more than this many operations run at once.
    AtOnce(usize),
}

/// A handle on the work, which goes on if it is dropped.
#[derive(Clone)]
pub struct Run {
    report: watch::Receiver<Report>,
    shared: Arc<Shared>,
}

struct Shared {
    writer: Writer,
    reader: Reader,
    approval: Approval,
    is_bulk: bool,
    report: watch::Sender<Report>,
    cancelled: watch::Sender<bool>,
    sending: Semaphore,
    following: Semaphore,
}

impl Run {
    pub(super) fn start(writer: Writer, preview: Preview, approval: Approval) -> Self {
        let (sending, following) = match approval.pace {
            Pace::AtOnce(limit) => (limit.clamp(1, preview.items.len().max(1)), preview.items.len()),
            Pace::Send | Pace::Follow => (WIDTH, WIDTH),
        };
        let shared = Arc::new(Shared {
            reader: writer.fleet.reader(),
            writer,
            approval,
            is_bulk: preview.items.len() > 1,
            report: watch::Sender::new(Report::new(&preview)),
            cancelled: watch::Sender::new(false),
            sending: Semaphore::new(sending),
            following: Semaphore::new(following),
        });
        let run = Self { report: shared.report.subscribe(), shared: shared.clone() };
        tokio::spawn(async move {
            let mut jobs = FuturesUnordered::new();
            for (index, item) in preview.items.iter().enumerate() {
                jobs.push(shared.carry_out(index, item, preview.unrunnable.as_deref()));
            }
            while jobs.next().await.is_some() {}
        });
        run
    }

    /// The report, once it differs from the last one returned, or at once if it is final.
    pub async fn changed(&mut self) -> Report {
        if !self.report.borrow().is_finished() {
            if self.shared.is_bulk {
                tokio::time::sleep(BULK_REPORT_INTERVAL).await;
            }
            self.report.changed().await.expect("the run holds the sender");
        }
        self.report.borrow_and_update().clone()
    }

    /// Skips the targets not yet written to, and stops waiting for the others.
    pub fn cancel(&self) {
        self.shared.cancelled.send_replace(true);
    }
}

impl Shared {
    async fn carry_out(&self, index: usize, item: &Item, unrunnable: Option<&str>) {
        let tell = |outcome| self.report.send_modify(|report| report.set(index, outcome));
        let limit = if self.approval.ignore_unknown { Verdict::Unknown } else { Verdict::Allowed };
        let previewed = match (&item.plan, unrunnable) {
            (_, Some(why)) => return tell(Outcome::Refused(why.into())),
            (Ok(plan), _) if item.verdict() <= limit => plan,
            _ => return tell(Outcome::Refused(item.obstacles().join(" "))),
        };
        let job = Job { writer: &self.writer, reader: &self.reader, cancelled: &self.cancelled, tell: &tell };
        let turn = self.sending.acquire().await;
        let written = match job.write(previewed).await {
            Ok(written) if self.approval.pace == Pace::Send => return tell(written.outcome()),
            Ok(written) => written,
            Err(outcome) => return tell(outcome),
        };
        let _held = matches!(self.approval.pace, Pace::AtOnce(_)).then_some(turn);
        tell(Outcome::Running("sent".into()));
        let _turn = self.following.acquire().await;
        tell(job.follow(written).await);
    }
}
