//! The lines that some apps' hooks print, as they print them.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use itertools::Itertools;
use tokio::time::{Instant, sleep};

use super::Recorder;
use crate::{
    api::Query,
    cluster::{Following, Progress},
    fleet::{Fleet, signal::Task},
    model::{KeptLog, LogCursor, Ref, Str, Time},
    systems::argo::app::hooks::{ContainerLog, ContainerRun, Journal, Run, lives},
    text,
};

const POLL: Duration = Duration::from_millis(100);
const LONGEST_FINISH: Duration = Duration::from_secs(3);
/// With more apps than this, one watch on their namespace is cheaper than one on each.
const WATCHED_ONE_BY_ONE: usize = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HookLine {
    pub app: Ref,
    pub hook: Str,
    pub container: Str,
    /// Without its timestamp and colours, but not yet safe to draw.
    pub text: String,
}

/// Runs a recorder of its own, for a command that lists nothing.
pub struct HookOutput {
    fleet: Fleet,
    _tasks: Vec<Task>,
    /// `None` once a log's closing line is out.
    cursors: HashMap<ContainerRun, Option<LogCursor>>,
    started: Time,
}

impl HookOutput {
    pub fn start(fleet: &Fleet, apps: &[Ref]) -> Self {
        let (recorder, tap) = Recorder::new(fleet);
        let shared = Arc::new((tap, apps.iter().cloned().collect::<HashSet<_>>()));
        let query = |app: &Ref| {
            if apps.len() > WATCHED_ONE_BY_ONE { Query::new(app.ty.clone(), &app.namespace) } else { Query::one(app) }
        };
        let watches = apps.iter().map(|app| (&app.context, query(app))).unique().filter_map(|(context, query)| {
            let (cluster, shared) = (fleet.cluster(context).ok()?, shared.clone());
            let take = move |progress| match progress {
                Progress::Changed(change) if shared.1.contains(&change.object().key) => shared.0(&change),
                _ => {}
            };
            Some(Task::spawn(async move { cluster.follow(&query, Following::Plainly, take).await }))
        });
        let tasks = watches.chain([Task::spawn(recorder.run())]).collect();
        Self { fleet: fleet.clone(), _tasks: tasks, cursors: HashMap::new(), started: fleet.now() }
    }

    /// Waits for at least one line. It can be cancelled without losing any.
    pub async fn next(&mut self) -> Vec<HookLine> {
        loop {
            sleep(POLL).await;
            let lines = self.new_lines();
            if !lines.is_empty() {
                return lines;
            }
        }
    }

    /// What is left once the operation has ended.
    pub async fn finish(&mut self) -> Vec<HookLine> {
        let (deadline, mut lines) = (Instant::now() + LONGEST_FINISH, Vec::new());
        loop {
            sleep(POLL).await;
            lines.extend(self.new_lines());
            if self.cursors.values().all(Option::is_none) || Instant::now() >= deadline {
                return lines;
            }
        }
    }

    fn new_lines(&mut self) -> Vec<HookLine> {
        let mut lines = Vec::new();
        let journals =
            self.fleet.all_kept().into_iter().filter_map(|(app, kept)| Some((app, kept.downcast::<Journal>().ok()?)));
        for (app, journal) in journals {
            for run in &journal.runs {
                for (of, status) in containers(run) {
                    // What had ended before we started is an earlier operation's.
                    if !self.cursors.contains_key(&of)
                        && status.and_then(|(_, at)| at).is_some_and(|at| at.timestamp() < self.started.timestamp())
                    {
                        continue;
                    }
                    let kept = run.logs.iter().find(|kept| kept.of == of);
                    let line = |text| HookLine {
                        app: app.clone(),
                        hook: run.hook.meta.name.clone(),
                        container: of.container.clone(),
                        text,
                    };
                    let cursor = self.cursors.entry(of.clone()).or_insert_with(|| Some(LogCursor::default()));
                    lines.extend(
                        kept.iter().flat_map(|kept| read(cursor, kept, status.map(|(code, _)| code))).map(line),
                    );
                }
            }
        }
        lines
    }
}

/// A container's exit code, and when it ended.
type End = (i32, Option<Time>);

fn containers(run: &Run) -> Vec<(ContainerRun, Option<End>)> {
    let of_pod = run.pods.iter().flat_map(|each| each.pod.statuses().map(|status| (&each.pod.meta().uid, status)));
    let begun = of_pod.flat_map(|(pod, status)| {
        lives(status).into_iter().map(|life| {
            let of = ContainerRun { pod: pod.clone(), container: status.name.clone(), restart: life.restart };
            (of, life.end.map(|end| (end.exit_code, end.finished_at)))
        })
    });
    begun.collect()
}

fn read(open: &mut Option<LogCursor>, kept: &ContainerLog, exit_code: Option<i32>) -> Vec<String> {
    let Some(cursor) = open else { return Vec::new() };
    let mut lines = Vec::new();
    let is_finished = match &kept.log {
        Ok(log) => {
            let is_finished = log.is_finished();
            while let Some((lost, text)) = cursor.next(log) {
                lines.extend((lost > 0).then(|| format!("… {} bytes left out …", text::count(lost))));
                lines.extend(text.lines().map(KeptLog::plain_line));
            }
            is_finished
        }
        Err(fault) => {
            lines.push(format!("(the log could not be read: {fault})"));
            true
        }
    };
    if is_finished {
        lines.extend(exit_code.map(|code| format!("(exited {code})")));
        *open = None;
    }
    lines
}
