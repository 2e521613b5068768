//! Reads one stream of a log, away from the thread that draws.

use std::{sync::Arc, time::Duration};

use futures::StreamExt;
use parking_lot::Mutex;
use tokio::{sync::Notify, task::JoinSet, time::sleep};

use super::{clean::Cleaner, lines::Lines};
use crate::{
    cluster::{Cluster, Fault, LogQuery},
    model::{KeptLog, LogOrigin, Ref},
    tui::services::Services,
};

/// The least time between two redraws for new lines.
const FRAME: Duration = Duration::from_millis(50);
const RETRY: Duration = Duration::from_secs(2);
/// The most that is cleaned before other tasks get a turn.
const SLICE_BYTES: usize = 64 << 10;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Progress {
    #[default]
    Opening,
    Reading,
    Ended,
    /// There never was a log to read; the text says why.
    Gone(String),
    Failed(String),
}

#[derive(Debug, Default)]
pub struct Log {
    pub lines: Lines,
    pub progress: Progress,
}

/// Dropping it stops the reading.
pub struct Reader {
    sink: Arc<Sink>,
    _tasks: JoinSet<()>,
}

#[derive(Default)]
struct Sink {
    log: Mutex<Log>,
    changed: Notify,
}

impl Reader {
    pub fn start(origin: LogOrigin, services: &Services) -> Self {
        let (sink, mut tasks) = (Arc::new(Sink::default()), JoinSet::new());
        match origin {
            LogOrigin::Gone(why) => sink.report(Progress::Gone(why)),
            LogOrigin::Kept(kept) => drop(tasks.spawn(sink.clone().mirror(kept))),
            LogOrigin::Live { pod, container, previous } => match services.fleet.cluster(&pod.context) {
                Ok(cluster) => {
                    let query = LogQuery { container, previous, follow: !previous, ..LogQuery::default() };
                    tasks.spawn(sink.clone().follow(cluster, pod, query));
                }
                Err(unread) => sink.report(Progress::Failed(unread.to_string())),
            },
        }
        tasks.spawn(sink.clone().announce(services.wake.clone()));
        Self { sink, _tasks: tasks }
    }

    pub fn log(&self) -> parking_lot::MutexGuard<'_, Log> {
        self.sink.log.lock()
    }
}

impl Sink {
    fn update(&self, change: impl FnOnce(&mut Log)) {
        change(&mut self.log.lock());
        self.changed.notify_one();
    }

    fn report(&self, progress: Progress) {
        self.update(|log| log.progress = progress);
    }

    async fn announce(self: Arc<Self>, wake: Arc<Notify>) {
        loop {
            self.changed.notified().await;
            wake.notify_one();
            sleep(FRAME).await;
        }
    }

    /// A kept log is small and may lose its middle, so each version of it is read whole.
    async fn mirror(self: Arc<Self>, kept: KeptLog) {
        let mut seen = None;
        loop {
            let (finished, received) = (kept.is_finished(), kept.received());
            if seen.replace((finished, received)) != Some((finished, received)) {
                let (mut cleaner, mut lines) = (Cleaner::default(), Lines::default());
                lines.append(&(cleaner.feed(&kept.bytes()) + &cleaner.finish()));
                self.update(|log| {
                    *log = Log { lines, progress: if finished { Progress::Ended } else { Progress::Reading } }
                });
            }
            if finished {
                return;
            }
            sleep(2 * FRAME).await;
        }
    }

    async fn follow(self: Arc<Self>, cluster: Cluster, pod: Ref, query: LogQuery) {
        let mut stream = loop {
            match cluster.logs(&pod, &query).await {
                Ok(stream) => break stream,
                Err(fault) => {
                    self.report(Progress::Failed(fault.to_string()));
                    // The server answers 400 for a container that has yet to start.
                    if query.previous || !matches!(fault, Fault::Api { code: 400, .. } | Fault::Unreachable(_)) {
                        return;
                    }
                    sleep(RETRY).await;
                }
            }
        };
        self.report(Progress::Reading);
        let mut cleaner = Cleaner::default();
        let end = loop {
            match stream.next().await {
                None => break Progress::Ended,
                Some(Err(fault)) => break Progress::Failed(fault.to_string()),
                Some(Ok(bytes)) => {
                    for slice in bytes.chunks(SLICE_BYTES) {
                        let records = cleaner.feed(slice);
                        self.update(|log| log.lines.append(&records));
                        tokio::task::yield_now().await;
                    }
                }
            }
        };
        self.update(|log| log.lines.append(&cleaner.finish()));
        self.report(end);
    }
}
