//! Takes any system's plans from preview to result, for one target or thousands.
//!
//! [`Writer::prepare`] makes a [`Preview`]. [`Writer::run`] plans each target again from a fresh read, and sends
//! that plan only if it still matches what was previewed.

mod audit;
mod guard;
mod job;
mod journal;
mod page;
mod preview;
mod report;
mod run;
mod send;
mod wait;

use std::{sync::Arc, time::Duration};

use futures::{StreamExt, stream};
pub use preview::{Item, Preview, Verdict};
pub use report::{Outcome, Report};
pub use run::{Approval, Pace, Run};
use tokio::time::Instant;

use self::journal::Journal;
use super::{Fleet, Reader};
use crate::{
    model::{Action, Block, Offer, Page, Plan, Preparation, Ref},
    systems::{argo, shared::unread_note},
};

/// How many targets are read or written at once.
const WIDTH: usize = 16;
/// How long a controller has to answer one refresh, and how much longer for each further one.
const REFRESH_PATIENCE: Duration = Duration::from_secs(30);
const PATIENCE_PER_REFRESH: Duration = Duration::from_millis(200);

#[derive(Clone)]
pub struct Writer {
    fleet: Fleet,
    journal: Arc<Journal>,
}

impl Writer {
    pub fn new(fleet: Fleet) -> Self {
        Self { fleet, journal: Arc::default() }
    }

    /// Plans the action for each target. It writes nothing.
    pub async fn prepare(&self, targets: &[Ref], action: &Action) -> Preview {
        let reader = self.fleet.reader();
        let item = |target: Ref| {
            let reader = &reader;
            async move { Item { plan: guard::plan(&self.fleet, reader, &target, action).await, target } }
        };
        let items = stream::iter(targets.to_vec()).map(item).buffered(WIDTH).collect().await;
        let mut preview = Preview::new(action, items);
        if self.fleet.is_snapshot() {
            preview.unrunnable = Some("These objects come from files: a plan can be shown, but not run.".into());
        }
        preview
    }

    /// Plans another action for the very objects of an earlier preview.
    pub async fn revise(&self, earlier: &Preview, action: &Action) -> Preview {
        let mut preview = self.prepare(&earlier.targets(), action).await;
        preview.inherit(earlier);
        preview
    }

    /// Refreshes the targets whose plans ask for it, waits for their controller, and plans again.
    pub async fn refresh(&self, stale: &Preview) -> Preview {
        let reader = self.fleet.reader();
        let wanting = stale.plans().filter(|plan| plan.preparation != Preparation::None && stale.unrunnable.is_none());
        let targets: Vec<Ref> = wanting.map(|plan| plan.target.clone()).collect();
        let ask = |target: Ref| {
            let reader = &reader;
            async move { (self.ask_for_refresh(reader, &target).await, target) }
        };
        let asked: Vec<_> = stream::iter(targets).map(ask).buffered(WIDTH).collect().await;
        let deadline = refresh_deadline(asked.len());
        let answer = |(asked, target): (Result<Vec<wait::Refresh>, String>, Ref)| async move {
            let answered = async { wait::for_refreshes(&self.fleet, &asked?, deadline).await };
            answered.await.err().map(|why| (target, why))
        };
        let failures: Vec<_> = stream::iter(asked).map(answer).buffered(WIDTH).collect().await;
        let mut refreshed = stale.clone();
        refreshed.unrefreshed = Some(failures.into_iter().flatten().collect());
        self.revise(&refreshed, &stale.action).await
    }

    async fn ask_for_refresh(&self, reader: &Reader, target: &Ref) -> Result<Vec<wait::Refresh>, String> {
        let plan: Plan =
            guard::plan(&self.fleet, reader, target, &Action::REFRESH).await.map_err(|unread| unread.to_string())?;
        if let Some(why) = plan.refusals.first() {
            return Err(why.trim_end_matches('.').into());
        }
        let sent = send::all(&self.fleet, &plan).await.map_err(send::Unsent::into_outcome);
        self.journal.record(self.fleet.now(), &plan, sent.as_ref().err().unwrap_or(&Outcome::Done("sent".into())));
        sent.map_err(|outcome| outcome.detail().into())
    }

    /// The commits and the diff that the action would deploy.
    pub async fn outlook(&self, preview: &Preview) -> Vec<Block> {
        let (targets, action) = (preview.targets(), preview.action.clone());
        let Some(context) = preview.plans().next().map(|plan| plan.target.context.clone()) else { return Vec::new() };
        let blocks = self.fleet.ask(&context, move |world| argo::write::outlook(&targets, &action, world)).await;
        blocks.unwrap_or_else(|unread| vec![Block::Paragraph(unread_note("what will change", &unread))])
    }

    /// Why the user cannot take this offer whatever its target's state: a read-only context, a missing permission.
    pub async fn barred(&self, offer: &Offer) -> Option<String> {
        guard::barred(&self.fleet, offer.targets.first()?, &offer.action).await
    }

    /// Starts carrying out the preview, which the user has confirmed.
    pub fn run(&self, preview: &Preview, approval: Approval) -> Run {
        Run::start(self.clone(), preview.clone(), approval)
    }

    /// What this run of the program has written, newest first.
    pub fn journal(&self) -> Page {
        self.journal.page()
    }
}

fn refresh_deadline(refreshes: usize) -> Instant {
    Instant::now() + REFRESH_PATIENCE + PATIENCE_PER_REFRESH.saturating_mul(refreshes.try_into().unwrap_or(u32::MAX))
}
