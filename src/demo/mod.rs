//! `--demo`: a small fleet in the in-process API server, kept moving by pretend controllers.
//!
//! The story says only what people did. Its past is played to the same controllers on a backdated clock,
//! so statuses, history, pods and Events agree with each other and with what happens next.

mod argo;
mod cache;
mod edits;
mod git;
mod kubernetes;
mod kubevela;
mod olm;
mod stage;
mod story;
#[cfg(test)]
mod tests;

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use chrono::{TimeDelta, Utc};
use git::Git;
use parking_lot::Mutex;
use stage::Stage;

use crate::{
    model::{Link, Ref, Time},
    offline::{self, Store},
    systems::argo::{APPLICATION_SET, set},
    world::Options,
};

const TICK: Duration = Duration::from_millis(250);
const TICK_IN_THE_PAST: TimeDelta = TimeDelta::seconds(3);
/// The past moves on once nothing has changed for this many ticks.
const QUIET_TICKS: usize = 2;

/// The demo's cluster, with its pretend controllers running on the current runtime.
/// The options are pointed at its own destinations, Redis and commits, so nothing outside is contacted.
pub fn start(options: &mut Options) -> Store {
    let demo = Arc::new(Mutex::new(Demo::with_past(Utc::now())));
    let store = demo.lock().stage.store.clone();
    *options = Options {
        argocd_redis: serve_diffs(demo.clone()),
        destinations: destinations(),
        known_commits: Some(demo.lock().git.descriptions()),
        ..Options::default()
    };
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(TICK).await;
            demo.lock().tick(Utc::now());
        }
    });
    store
}

/// What the dashboard opens on: the rollout that is held.
pub fn opening() -> Link {
    Link::tab(held_set(), set::ROLLOUT.name)
}

fn held_set() -> Ref {
    stage::key(APPLICATION_SET, argo::NAMESPACE, "checkout")
}

/// The pretend remote clusters, all of which the one store plays.
fn destinations() -> BTreeMap<String, String> {
    ["eu-1", "us-1"].map(|name| (format!("https://{name}.k8s.example.com"), offline::CONTEXT.to_owned())).into()
}

/// The address to read diffs from. Where nothing may listen, the demo goes without them.
fn serve_diffs(demo: Arc<Mutex<Demo>>) -> Option<String> {
    let comparison = move |app: &str| {
        let demo = demo.lock();
        argo::cached(&demo.stage, &demo.git, app).map(|comparison| comparison.to_string())
    };
    cache::serve(comparison).ok().map(|address| address.to_string())
}

struct Demo {
    stage: Stage,
    git: Git,
    argo: argo::Controllers,
    kubevela: kubevela::Controller,
    olm: olm::Controllers,
    kubernetes: kubernetes::Controllers,
}

impl Demo {
    fn with_past(opening: Time) -> Self {
        let mut demo = Self {
            stage: Stage { store: Store::default(), now: opening, opening },
            git: Git::default(),
            argo: argo::Controllers::default(),
            kubevela: kubevela::Controller::new(),
            olm: olm::Controllers::new(),
            kubernetes: kubernetes::Controllers::new(),
        };
        for moment in story::moments() {
            demo.stage.now = opening - moment.ago();
            moment.play(&demo.stage, &mut demo.git);
            demo.settle();
        }
        demo
    }

    /// Ticks until the cluster is quiet or the present is reached.
    fn settle(&mut self) {
        let (mut changes, mut quiet) = (self.stage.store.changes(), 0);
        while quiet < QUIET_TICKS && self.stage.now <= self.stage.opening {
            changes.mark_unchanged();
            self.tick(self.stage.now);
            self.stage.now += TICK_IN_THE_PAST;
            let is_busy = changes.has_changed().unwrap_or(false) || self.kubernetes.is_busy();
            quiet = if is_busy { 0 } else { quiet + 1 };
        }
    }

    /// Causes run before their effects, so news of a pod's exit takes a tick for each controller above it.
    fn tick(&mut self, now: Time) {
        self.stage.now = now;
        self.argo.tick(&self.stage, &self.git);
        self.kubevela.tick(&self.stage);
        self.olm.tick(&self.stage);
        self.kubernetes.tick(&self.stage);
    }
}
