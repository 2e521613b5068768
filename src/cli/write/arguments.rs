//! The flags of the writing commands.

use std::{io::IsTerminal, num::NonZeroUsize, time::Duration};

use clap::{ArgAction, Args, Subcommand, ValueEnum};
use itertools::Itertools;

use super::selection::Selection;
use crate::{
    api::{Typed, argo::Application},
    cli::{Failure, Session, Target},
    fleet::write::Verdict,
    model::{Action, Chosen, Offer, Ref, SyncChoices},
    systems::Kind,
};

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Have the controller look at its source again
    Refresh {
        #[command(flatten)]
        selection: Selection,
        /// Bypass the manifest cache too
        #[arg(long)]
        hard: bool,
        /// For a set, refresh its apps too, earliest step first
        #[arg(long)]
        apps: bool,
        #[command(flatten)]
        writing: Writing,
    },
    /// Refresh, show what will change, sync that revision, and follow the operation
    Sync {
        #[command(flatten)]
        selection: Selection,
        #[command(flatten)]
        flags: Box<SyncFlags>,
        #[command(flatten)]
        following: Following,
        #[command(flatten)]
        writing: Writing,
    },
    /// Delete what has left Git, and nothing else
    Prune {
        #[command(flatten)]
        selection: Selection,
        /// Only this resource, as KIND/NAME or GROUP:KIND:[NAMESPACE/]NAME; repeatable
        #[arg(long = "resource", value_name = "RESOURCE")]
        resources: Vec<Chosen>,
        #[command(flatten)]
        following: Following,
        #[command(flatten)]
        writing: Writing,
    },
    /// End the operation or workflow in progress
    Terminate {
        #[command(flatten)]
        selection: Selection,
        #[command(flatten)]
        writing: Writing,
    },
    /// List what an app has deployed, with the ids that rollback takes
    History(Target),
    /// Sync an app to an entry of its history
    Rollback {
        /// The app, then the id of the entry
        #[arg(value_names = ["TARGET", "ID"], num_args = 2..=3, required = true)]
        words: Vec<String>,
        /// Delete the resources that the entry's revision lacks
        #[arg(long)]
        prune: bool,
        /// Validate, and change no resource
        #[arg(long)]
        dry_run: bool,
        #[command(flatten)]
        following: Following,
        #[command(flatten)]
        writing: Writing,
    },
    /// Release deletions that wait on Prune=confirm or Delete=confirm
    Approve {
        #[command(flatten)]
        selection: Selection,
        #[command(flatten)]
        writing: Writing,
    },
    /// Turn an app's auto-sync off, hold a rollout, or suspend a workflow
    Suspend {
        #[command(flatten)]
        selection: Selection,
        #[command(flatten)]
        writing: Writing,
    },
    /// Undo a suspend, or let a workflow pass its gate
    Resume {
        #[command(flatten)]
        selection: Selection,
        #[command(flatten)]
        writing: Writing,
    },
    /// Change the version or channel of an operator or extension
    Upgrade {
        #[command(flatten)]
        selection: Selection,
        /// The version to ask for; an empty one unpins it
        #[arg(long)]
        version: Option<String>,
        /// The channel to follow; an empty one unpins it
        #[arg(long)]
        channel: Option<String>,
        #[command(flatten)]
        writing: Writing,
    },
    /// Delete an app, or one of its live objects
    Delete {
        #[command(flatten)]
        selection: Selection,
        /// Delete only this object of the app, such as Job/db-migrate
        #[arg(long)]
        resource: Option<Chosen>,
        /// Delete what it deployed too
        #[arg(long, action = ArgAction::Set, num_args = 0..=1, require_equals = true)]
        #[arg(default_value = "true", default_missing_value = "true", conflicts_with = "resource")]
        cascade: bool,
        #[command(flatten)]
        writing: Writing,
    },
    /// Restart one of an app's workloads
    Restart {
        #[command(flatten)]
        selection: Selection,
        /// The workload, such as Deployment/web
        #[arg(long)]
        resource: Option<Chosen>,
        #[command(flatten)]
        writing: Writing,
    },
    /// Remove one finalizer from an app, or from one of its live objects
    RemoveFinalizer {
        /// The app, then the finalizer
        #[arg(value_names = ["TARGET", "FINALIZER"], num_args = 2..=3, required = true)]
        words: Vec<String>,
        /// Remove it from this object of the app, such as Job/db-migrate
        #[arg(long)]
        resource: Option<Chosen>,
        #[command(flatten)]
        writing: Writing,
    },
    /// Wait until an object is at rest; fail with the cause as soon as it cannot get there
    Wait {
        #[command(flatten)]
        target: Target,
        /// Give up after this many seconds, or a time such as 10m
        #[arg(long, value_parser = duration)]
        timeout: Option<Duration>,
    },
}

#[derive(Debug, Args)]
pub struct Writing {
    /// Show what would be written, and write nothing
    #[arg(long)]
    pub plan: bool,
    /// Do not ask; needed without a terminal
    #[arg(short, long)]
    pub yes: bool,
    /// The name that a dangerous write needs typed, or for several targets their number
    #[arg(long, value_name = "NAME")]
    pub confirm: Option<String>,
    /// Go ahead although a guard could not be evaluated
    #[arg(long)]
    pub ignore_unknown: bool,
}

#[derive(Debug, Args)]
pub struct Following {
    /// Return once the operation is asked for
    #[arg(long = "async")]
    pub detached: bool,
    /// Stop following after this many seconds, or a time such as 10m
    #[arg(long, value_parser = duration)]
    pub timeout: Option<Duration>,
    /// With several apps, run at most this many operations at once
    #[arg(long, value_name = "COUNT", conflicts_with = "detached")]
    pub at_once: Option<NonZeroUsize>,
    /// Use Argo CD's last comparison as it is
    #[arg(long)]
    pub no_refresh: bool,
}

#[derive(Debug, Args)]
pub struct SyncFlags {
    /// Also delete what has left Git
    #[arg(long)]
    prune: bool,
    /// Validate, and change no resource
    #[arg(long)]
    dry_run: bool,
    /// Delete and create again what cannot be patched
    #[arg(long)]
    force: bool,
    #[arg(long, default_value = "hook")]
    strategy: Strategy,
    /// Only this resource, as KIND/NAME or GROUP:KIND:[NAMESPACE/]NAME; * is any, a leading ! leaves it out; repeatable
    #[arg(long = "resource", value_name = "RESOURCE")]
    resources: Vec<String>,
    /// Another revision than the tracked one
    #[arg(long, conflicts_with = "revisions")]
    revision: Option<String>,
    /// Revisions for the sources named by --source-positions
    #[arg(long, value_delimiter = ',', requires = "source_positions")]
    revisions: Vec<String>,
    /// Positions among the app's sources, from 1
    #[arg(long, value_delimiter = ',', requires = "revisions", value_parser = clap::value_parser!(u8).range(1..))]
    source_positions: Vec<u8>,
    /// A sync option, such as PruneLast=true, on top of the app's own; repeatable
    #[arg(long = "sync-option", value_name = "KEY=VALUE")]
    options: Vec<String>,
    /// Short for --sync-option ServerSideApply=true
    #[arg(long)]
    server_side: bool,
    /// Short for --sync-option Replace=true
    #[arg(long)]
    replace: bool,
    /// Short for --sync-option ApplyOutOfSyncOnly=true
    #[arg(long)]
    apply_out_of_sync_only: bool,
    /// End the operation in progress first
    #[arg(long)]
    terminate: bool,
    /// Recorded with the operation
    #[arg(long)]
    reason: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
enum Strategy {
    /// Run the hooks
    Hook,
    /// Skip them
    Apply,
}

fn duration(text: &str) -> Result<Duration, humantime::DurationError> {
    match text.parse() {
        // As in `argocd`, zero is no limit.
        Ok(0) => Ok(Duration::MAX),
        Ok(seconds) => Ok(Duration::from_secs(seconds)),
        Err(_) => humantime::parse_duration(text),
    }
}

impl Writing {
    /// The worst verdict that may still run.
    pub fn tolerated(&self) -> Verdict {
        if self.ignore_unknown { Verdict::Unknown } else { Verdict::Allowed }
    }

    pub fn is_answered(&self) -> bool {
        self.yes || self.confirm.is_some()
    }

    /// Whether questions go to a person.
    pub fn asks(&self) -> bool {
        !self.is_answered() && std::io::stdin().is_terminal()
    }
}

impl SyncFlags {
    pub async fn choices(self, session: &Session, targets: &[Ref]) -> Result<SyncChoices, Failure> {
        let (excluded, picked): (Vec<_>, Vec<_>) = self.resources.iter().partition(|each| each.starts_with('!'));
        let parse = |texts: Vec<&String>| -> Result<Vec<Chosen>, Failure> {
            texts.iter().map(|text| text.trim_start_matches('!').parse().map_err(Failure::usage)).collect()
        };
        if let Some(bad) = self.options.iter().find(|option| !option.contains('=')) {
            return Err(Failure::usage(format!("the sync option {bad} is not KEY=VALUE")));
        }
        let short = [
            (self.server_side, "ServerSideApply"),
            (self.replace, "Replace"),
            (self.apply_out_of_sync_only, "ApplyOutOfSyncOnly"),
        ];
        let short = short.into_iter().filter(|(is_set, _)| *is_set).map(|(_, key)| format!("{key}=true"));
        Ok(SyncChoices {
            prune: self.prune,
            dry_run: self.dry_run,
            force: self.force,
            apply_only: self.strategy == Strategy::Apply,
            terminate_first: self.terminate,
            resources: parse(picked)?,
            excluded: parse(excluded)?,
            revisions: self.revisions(session, targets).await?,
            options: None,
            more_options: self.options.iter().cloned().chain(short).collect(),
            reason: self.reason.unwrap_or_default(),
        })
    }

    async fn revisions(&self, session: &Session, targets: &[Ref]) -> Result<Vec<String>, Failure> {
        if let Some(revision) = &self.revision {
            for target in targets.iter().filter(|target| target.ty == Application::TYPE) {
                let app = session.judge(target, |app, _| app.decode::<Application>()).await?;
                if app.spec.synced_sources().len() > 1 {
                    return Err(Failure::usage(format!(
                        "{} has several sources: use --revisions and --source-positions",
                        target.name
                    )));
                }
            }
            return Ok(vec![revision.clone()]);
        }
        if self.revisions.len() != self.source_positions.len() || !self.source_positions.iter().all_unique() {
            return Err(Failure::usage(
                "give one of --revisions for each of --source-positions, and each position once",
            ));
        }
        let given = |position| self.source_positions.iter().zip(&self.revisions).find(|(each, _)| **each == position);
        let last = self.source_positions.iter().copied().max().unwrap_or(0);
        Ok((1..=last)
            .map(|position| given(position).map(|(_, revision)| revision.clone()).unwrap_or_default())
            .collect())
    }
}

/// The command that takes the offer.
pub fn command_line(offer: &Offer) -> String {
    let word = |target: &Ref| format!("{}/{}", Kind::of(&target.ty).map_or("", |kind| kind.name), target.name);
    let rest = match &offer.action {
        Action::Sync(choices) if choices.terminate_first => " --terminate".to_owned(),
        Action::Refresh { apps: true, .. } => " --apps".to_owned(),
        Action::RemoveFinalizer { finalizer, .. } => format!(" {finalizer}"),
        _ => String::new(),
    };
    let resource = offer.action.resource().map(|resource| format!(" --resource {resource}")).unwrap_or_default();
    format!("syncdeck {} {}{rest}{resource}", offer.action.verb(), offer.targets.iter().map(word).join(" "))
}
