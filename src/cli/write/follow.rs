//! Runs a confirmed preview, printing its progress and its hooks' logs.

use std::{pin::pin, time::Duration};

use futures::FutureExt;
use serde_json::json;

use super::{Order, say, show};
use crate::{
    api::{Typed, argo::Application},
    cli::{self, Exit, Failure, Output, Session},
    fleet::{
        recorder::{HookLine, HookOutput},
        write::{Approval, Outcome, Pace, Preview, Report, Writer},
    },
    model::{Block, Ref, State, Tone},
};

/// The logs of more apps than this, mixed together, help nobody.
const MAX_LOGGED_APPS: usize = 10;
/// A bulk's progress is printed no more often than this.
const BULK_PROGRESS_INTERVAL: Duration = Duration::from_secs(1);

pub async fn run(session: &Session, writer: &Writer, preview: &Preview, order: &Order) -> Result<Report, Failure> {
    let following = order.following.as_ref().filter(|following| !following.detached);
    let pace = following
        .map_or(Pace::Send, |following| following.at_once.map_or(Pace::Follow, |limit| Pace::AtOnce(limit.get())));
    let is_bulk = preview.items.len() > 1;
    let is_logged =
        |app: &Ref| app.ty == Application::TYPE && pace != Pace::Send && preview.items.len() <= MAX_LOGGED_APPS;
    let logged: Vec<_> = preview.viable().map(|plan| plan.target.clone()).filter(is_logged).collect();
    let mut hooks = HookOutput::start(&session.fleet, &logged);
    let mut run = writer.run(preview, Approval { ignore_unknown: order.writing.ignore_unknown, pace });
    let mut stop = pin!(stopped(order.following.as_ref().and_then(|following| following.timeout)).fuse());
    let (mut printed, mut quiet_until) = (String::new(), tokio::time::Instant::now() + BULK_PROGRESS_INTERVAL);
    let report = loop {
        tokio::select! {
            lines = hooks.next() => drop(print_log(session, &lines, is_bulk)?),
            () = &mut stop => run.cancel(),
            report = run.changed() => {
                if report.is_finished() {
                    break report;
                }
                let (line, now) = (report.progress(), tokio::time::Instant::now());
                if line != printed && (!is_bulk || now >= quiet_until) {
                    say(session, State::Progressing.mark(&line))?;
                    (printed, quiet_until) = (line, now + BULK_PROGRESS_INTERVAL);
                }
            }
        }
    };
    print_log(session, &hooks.finish().await, is_bulk)?;
    print_report(session, &report, is_bulk)?;
    Ok(report)
}

/// Returns at the time limit, or on Ctrl-C.
async fn stopped(limit: Option<Duration>) {
    let _either = tokio::time::timeout(limit.unwrap_or(Duration::MAX), tokio::signal::ctrl_c()).await;
}

fn print_log(session: &Session, lines: &[HookLine], is_bulk: bool) -> cli::Outcome {
    let prefixed = |line: &HookLine| {
        let app = if is_bulk { format!("{}/", line.app.name) } else { String::new() };
        Tone::Dim.on(format!("  {app}{} │ ", line.hook)) + line.text.as_str()
    };
    show(session, &vec![Block::Verbatim(lines.iter().map(prefixed).collect())].into())
}

fn print_report(session: &Session, report: &Report, is_bulk: bool) -> cli::Outcome {
    if session.output != Output::Text {
        let result = |(target, outcome): (&Ref, &Outcome)| {
            let Ref { context, ty, namespace, name } = target;
            json!({
                "context": context, "kind": ty.kind, "namespace": namespace, "name": name,
                "result": outcome.word(), "detail": outcome.detail(),
            })
        };
        return session.print_data(&json!({"results": report.results().map(result).collect::<Vec<_>>()}));
    }
    if is_bulk {
        show(session, &report.page())?;
    }
    say(session, report.summary())
}

/// A failure outranks not knowing, which outranks a refusal.
pub fn exit(report: &Report) -> Exit {
    let of = |(_, outcome): (&Ref, &Outcome)| match outcome {
        Outcome::Done(_) => Exit::Done,
        Outcome::Failed(_) => Exit::Failed,
        Outcome::Refused(_) | Outcome::Changed(..) => Exit::Refused,
        Outcome::Unknown(_) | Outcome::Cancelled | Outcome::Waiting | Outcome::Running(_) => Exit::Unknown,
    };
    report.results().map(of).max_by_key(|&exit| (exit == Exit::Failed, exit)).unwrap_or(Exit::Done)
}
