//! Reads hooks' logs, a bounded number at once.
//!
//! A running container is followed if there is room. One that ends unfollowed is read in one go, and failures have
//! a lane of their own for that, so that neither slow hooks nor successes can make us miss one.

use std::{collections::HashMap, sync::Arc, time::Duration};

use futures::TryStreamExt;
use tokio::{
    sync::{Semaphore, SemaphorePermit, watch},
    time::{sleep, timeout},
};

use super::{Input, Outbox};
use crate::{
    cluster::{Cluster, Fault, LogQuery},
    fleet::Fleet,
    model::{KeptLog, Ref, Str, Time},
    systems::argo::app::hooks::{ContainerLog, ContainerRun, Note, Run, RunPod, lives},
};

const FOLLOWED_AT_ONCE: usize = 40;
const FAILED_AT_ONCE: usize = 16;
const SUCCEEDED_AT_ONCE: usize = 8;
const TRIES: u32 = 5;
const FIRST_RETRY: Duration = Duration::from_millis(100);
/// How long a pod's status and its log may lag behind each other.
const LAG: Duration = Duration::from_secs(5);
/// For a whole log that is read in one go, so that a dead node cannot block a lane.
const LONGEST_READ: Duration = Duration::from_secs(60);

pub struct Captures {
    fleet: Fleet,
    outbox: Outbox,
    lanes: Arc<Lanes>,
    /// By the pod's uid. Dropping a sender tells its task that the pod is gone.
    pods: HashMap<Str, (Ref, HashMap<ContainerRun, watch::Sender<Life>>)>,
}

struct Lanes {
    followed: Semaphore,
    failed: Semaphore,
    succeeded: Semaphore,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Life {
    Running,
    /// Or about to be deleted, which counts as a failure.
    Ended {
        failed: bool,
        is_previous: bool,
    },
}

impl Captures {
    pub fn new(fleet: &Fleet, outbox: &Outbox) -> Self {
        let [followed, failed, succeeded] = [FOLLOWED_AT_ONCE, FAILED_AT_ONCE, SUCCEEDED_AT_ONCE].map(Semaphore::new);
        Self {
            fleet: fleet.clone(),
            outbox: outbox.clone(),
            lanes: Arc::new(Lanes { followed, failed, succeeded }),
            pods: HashMap::new(),
        }
    }

    /// Starts on each container that has begun and is not `known` yet, and tells those under way how theirs stands.
    pub fn follow(&mut self, app: &Ref, run: &Str, RunPod { pod, gone }: &RunPod, known: Option<&Run>) {
        let uid = &pod.meta().uid;
        let Some(cluster) = self.fleet.cluster(&pod.key().context).ok().filter(|_| !gone) else {
            self.pods.remove(uid);
            return;
        };
        let (_, started) = self.pods.entry(uid.clone()).or_insert_with(|| (app.clone(), HashMap::new()));
        for (container, life) in
            pod.statuses().flat_map(|status| lives(status).into_iter().map(|life| (&status.name, life)))
        {
            let of = ContainerRun { pod: uid.clone(), container: container.clone(), restart: life.restart };
            let now = match life.end {
                None if pod.meta().deletion_timestamp.is_none() => Life::Running,
                end => Life::Ended { failed: end.is_none_or(|end| end.exit_code != 0), is_previous: life.is_previous },
            };
            if let Some(task) = started.get(&of) {
                task.send_replace(now);
            } else if known.is_none_or(|run| run.logs.iter().all(|kept| kept.of != of || kept.log.is_err())) {
                let (task, life) = watch::channel(now);
                let (outbox, app, run, key) = (self.outbox.clone(), app.clone(), run.clone(), of.clone());
                let tell = move |log| {
                    drop(outbox.send(Input::Noted(
                        app.clone(),
                        Note::Log { run: run.clone(), log: ContainerLog { of: key.clone(), log } },
                    )))
                };
                let capture = Capture {
                    cluster: cluster.clone(),
                    pod: pod.key().clone(),
                    container: container.clone(),
                    life,
                    log: None,
                };
                tokio::spawn(capture.run(self.lanes.clone(), tell));
                started.insert(of, task);
            }
        }
    }

    pub fn retain(&mut self, is_followed: impl Fn(&Ref) -> bool) {
        self.pods.retain(|_, (app, _)| is_followed(app));
    }
}

struct Capture {
    cluster: Cluster,
    pod: Ref,
    container: Str,
    life: watch::Receiver<Life>,
    /// Made when the log first opens, so that one that could not be read never looks empty.
    log: Option<KeptLog>,
}

impl Capture {
    async fn run(mut self, lanes: Arc<Lanes>, tell: impl Fn(Result<KeptLog, String>) + Send + Sync) {
        let mut failures = 0;
        let fault = loop {
            let Some((permit, life)) = self.turn(&lanes).await else {
                break Some("its pod was deleted first".to_owned());
            };
            let read = self.read(life, &tell).await;
            drop(permit);
            match read {
                // A followed log also ends when a proxy tires of it.
                Ok(()) if life == Life::Running && self.still_runs().await => failures = 0,
                Ok(()) => break None,
                Err(fault) if fault.is_forbidden() || fault.code() == Some(404) || failures + 1 == TRIES => {
                    break Some(fault.to_string());
                }
                Err(_) => {
                    sleep(FIRST_RETRY * 3u32.pow(failures)).await;
                    failures += 1;
                }
            }
        };
        match (&self.log, fault) {
            (Some(log), fault) => {
                fault
                    .into_iter()
                    .for_each(|fault| log.append(format!("\n… the log may end early: {fault} …\n").as_bytes()));
                log.finish();
            }
            (None, fault) => tell(Err(fault.unwrap_or_default())),
        }
    }

    /// Waits for room in the lane that fits the container's life; `None` if its pod goes first.
    async fn turn<'a>(&mut self, lanes: &'a Lanes) -> Option<(SemaphorePermit<'a>, Life)> {
        loop {
            let life = *self.life.borrow_and_update();
            let lane = match life {
                Life::Running => &lanes.followed,
                Life::Ended { failed: true, .. } => &lanes.failed,
                Life::Ended { failed: false, .. } => &lanes.succeeded,
            };
            tokio::select! {
                biased;
                permit = lane.acquire() => return Some((permit.ok()?, life)),
                changed = self.life.wait_for(|now| *now != life) => drop(changed.ok()?),
            }
        }
    }

    async fn still_runs(&mut self) -> bool {
        timeout(LAG, self.life.wait_for(|life| *life != Life::Running)).await.is_err()
    }

    async fn read(&mut self, life: Life, tell: &impl Fn(Result<KeptLog, String>)) -> Result<(), Fault> {
        let mut resume = self.log.as_ref().and_then(Resume::after);
        let query = LogQuery {
            container: self.container.clone(),
            previous: matches!(life, Life::Ended { is_previous: true, .. }),
            follow: life == Life::Running,
            since: resume.as_ref().map(|resume| resume.last),
            tail_lines: None,
        };
        let mut chunks = self.cluster.logs(&self.pod, &query).await?;
        let log = self.log.get_or_insert_with(|| {
            let log = KeptLog::default();
            tell(Ok(log.clone()));
            log
        });
        let copy = async {
            while let Some(chunk) = chunks.try_next().await? {
                match resume.as_mut().map(|resume| resume.skip_known(&chunk)) {
                    Some(None) => {}
                    Some(Some(new)) => {
                        log.append(&new);
                        resume = None;
                    }
                    None => log.append(&chunk),
                }
            }
            Ok(())
        };
        let give_up = async {
            let is_gone = self.life.wait_for(|life| *life != Life::Running).await.is_err();
            sleep(if is_gone { LAG } else { LONGEST_READ }).await;
        };
        tokio::select! {
            copied = copy => copied,
            () = give_up => Err(Fault::Unreachable("the node stopped sending it".to_owned())),
        }
    }
}

/// The server resumes a log at a whole second, so it sends some lines again.
struct Resume {
    /// The timestamp of the last line held.
    last: Time,
    line: Vec<u8>,
}

impl Resume {
    /// Long enough for any timestamp.
    const STAMP_BYTES: usize = 40;

    fn after(log: &KeptLog) -> Option<Self> {
        let held = log.bytes();
        if held.last().is_some_and(|&last| last != b'\n') {
            log.append(b"\n");
        }
        let last = String::from_utf8_lossy(&held).lines().rev().find_map(|line| KeptLog::split_line(line).0)?;
        Some(Self { last, line: Vec::new() })
    }

    /// Everything from the first new line on, once one has come.
    fn skip_known(&mut self, chunk: &[u8]) -> Option<Vec<u8>> {
        let mut rest = chunk;
        for piece in chunk.split_inclusive(|&byte| byte == b'\n') {
            let start = [&self.line, &piece[..piece.len().min(Self::STAMP_BYTES)]].concat();
            let start = String::from_utf8_lossy(&start);
            if start.contains([' ', '\n'])
                && KeptLog::split_line(start.trim_end_matches('\n')).0.is_some_and(|stamp| stamp > self.last)
            {
                return Some([&self.line, rest].concat());
            }
            rest = &rest[piece.len()..];
            self.line.extend(piece.iter().take(Self::STAMP_BYTES.saturating_sub(self.line.len())));
            if piece.ends_with(b"\n") {
                self.line.clear();
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resumed_log_repeats_and_loses_nothing_however_it_is_chunked() {
        let mut random = fastrand::Rng::with_seed(2);
        let lines: Vec<_> =
            (0..9).map(|at| format!("2027-01-01T00:00:00.{at}00000001Z {}\n", "x".repeat(at * 9))).collect();
        for _ in 0..200 {
            let (log, held) = (KeptLog::default(), random.usize(1..lines.len()));
            log.append(lines[..held].concat().as_bytes());
            let (mut resume, again) = (Resume::after(&log).unwrap(), lines.concat());
            let mut chunks = again.as_bytes().chunks(random.usize(1..100));
            log.append(&chunks.find_map(|chunk| resume.skip_known(chunk)).unwrap());
            chunks.for_each(|chunk| log.append(chunk));
            assert_eq!(String::from_utf8(log.bytes()).unwrap(), again);
        }
    }
}
