//! `record` and `report`: what is needed the morning after.

mod markdown;
mod report;

use std::{io::ErrorKind, path::PathBuf, time::Duration};

use tokio::signal::unix::{SignalKind, signal};

use super::{Exit, Failure, Outcome, Output, Session, Target, output};
use crate::{
    fleet::{Fleet, ListStatus, recorder, recording},
    systems::kinds,
};

const CHECK_EVERY: Duration = Duration::from_secs(1);

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Save changes and hook logs to a file until interrupted; open it with --from
    Record {
        /// A file that does not exist yet
        file: PathBuf,
    },
    /// Print an incident summary in Markdown: findings, timeline and logs
    Report(Target),
}

pub async fn run(command: Command, session: &Session) -> Outcome {
    match command {
        Command::Record { file } => record(file, session).await,
        Command::Report(target) => {
            let (kind, key) = (target.kind()?, session.resolve(&target).await?);
            let report = session.judge(&key, |object, world| report::gather(kind, object, world)).await?;
            match session.output {
                Output::Text => output::print_with(|out| markdown::write(&report, out)),
                _ => session.print_data(&report),
            }
        }
    }
}

async fn record(file: PathBuf, session: &Session) -> Outcome {
    let fleet = &session.fleet;
    let [interrupt, terminate, hang_up] =
        [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()].map(signal);
    let (mut interrupt, mut terminate, mut hang_up) = (interrupt?, terminate?, hang_up?);
    let recording = recording::start(fleet, &file).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists => Failure::usage(format!(
            "{} exists already, and a recording never overwrites: name another file",
            file.display()
        )),
        _ => Failure::usage(format!("cannot record to {}: {error}", file.display())),
    })?;
    recorder::start(fleet);
    fleet.watch(&fleet.watched());
    let mut told = String::new();
    while !recording.has_failed() {
        tokio::select! {
            _ = interrupt.recv() => break,
            _ = terminate.recv() => break,
            _ = hang_up.recv() => break,
            () = tokio::time::sleep(CHECK_EVERY) => {}
        }
        if let Some(standing) = standing(fleet).filter(|standing| *standing != told) {
            session.warn(&format!("{} {standing}", crate::text::timestamp(fleet.now())));
            told = standing;
        }
    }
    let cut = |error| {
        Failure::new(Exit::Failed, format!("cannot write {}: {error}; it opens up to that point", file.display()))
    };
    recording.stop().await.map_err(cut)?;
    session.warn(&format!("Saved. Open it with: syncdeck --from {}", file.display()));
    Ok(Exit::Done)
}

/// What is being recorded and what is not; `None` while that is being found out. A fault is waited out, not fatal.
fn standing(fleet: &Fleet) -> Option<String> {
    let (mut live, mut faults) = (Vec::new(), Vec::new());
    for kind in kinds() {
        for (_, status) in fleet.status(kind) {
            match status {
                ListStatus::Discovering | ListStatus::Loading { .. } => return None,
                ListStatus::NotInstalled => {}
                ListStatus::Live => live.push(kind.title),
                ListStatus::Stale { cause, .. } => faults.push(cause.to_string()),
                ListStatus::Unreadable(unread) => faults.push(unread.to_string()),
            }
        }
    }
    faults.dedup();
    let recorded = if live.is_empty() { "nothing".to_owned() } else { live.join(", ") };
    Some(format!(
        "recording {recorded}{}",
        faults.iter().map(|fault| format!("; retrying: {fault}")).collect::<String>()
    ))
}
