//! The `generate` command.

mod file;
mod report;

use std::{path::PathBuf, sync::Arc};

use futures::future::try_join_all;

use super::{Exit, Failure, Outcome, Output, Session, Target};
use crate::{
    api::Object,
    generate::{self, Changes, Evaluation, Fetch},
    model::{Page, Read, Unread},
    systems::argo::{APPLICATION_SET, generators},
};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Show what an ApplicationSet generates, and what its controller would change
    ///
    /// With -o yaml it prints the Applications. It exits 1 if the controller would fail, and 4 if some of the output
    /// cannot be evaluated.
    Generate {
        /// appset/NAME
        #[arg(value_name = "TARGET", num_args = 1..=2, required_unless_present = "file", conflicts_with = "file")]
        target: Vec<String>,
        /// Evaluate the sets in this file (- for standard input) in place of a live one
        #[arg(short, long, value_name = "FILE")]
        file: Option<PathBuf>,
    },
}

/// All that is known of one set.
struct Preview {
    evaluation: Arc<Evaluation>,
    changes: Read<Changes>,
}

pub async fn run(Command::Generate { target, file }: Command, session: &Session) -> Outcome {
    let sets = match file {
        Some(path) => file::sets(&path, session).await?,
        None => vec![live_set(Target { words: target }, session).await?],
    };
    let previews = try_join_all(sets.into_iter().map(|set| preview(set, session))).await?;
    match session.output {
        Output::Json => session.print_data(&report::Report::of(&previews))?,
        Output::Yaml => print_applications(&previews, session)?,
        Output::Text => {
            let pages = previews.iter().map(|each| generators::printed(&each.evaluation, &each.changes));
            session.print_page(&Page::from(pages.flat_map(|page| page.blocks).collect::<Vec<_>>()))?
        }
    };
    let unknown: Vec<bool> = previews.iter().flat_map(Preview::errors).map(|(_, is_unknown)| is_unknown).collect();
    Ok(match unknown[..] {
        [] => Exit::Done,
        _ if unknown.contains(&true) => Exit::Unknown,
        _ => Exit::Failed,
    })
}

async fn live_set(target: Target, session: &Session) -> Result<Arc<Object>, Failure> {
    if target.kind()?.ty != APPLICATION_SET {
        return Err(Failure::usage("only an ApplicationSet generates: write appset/NAME, or -f FILE"));
    }
    let key = session.resolve(&target).await?;
    Ok(session.fleet.ask(&key.context.clone(), move |world| world.existing(&key)).await?)
}

async fn preview(set: Arc<Object>, session: &Session) -> Read<Preview> {
    let context = set.key.context.clone();
    let evaluated = session.fleet.ask(&context, move |world| {
        let evaluation = generate::evaluate(&set, world)?;
        Ok(Preview { changes: Changes::of(&evaluation, Fetch::Namespace, world), evaluation })
    });
    evaluated.await
}

/// One Application as a map and several as a list, as `argocd appset generate` has it. Part of a set is not printed,
/// since whatever reads it would take it for the whole.
fn print_applications(previews: &[Preview], session: &Session) -> Outcome {
    previews.iter().flat_map(Preview::warnings).for_each(|warning| session.warn(warning));
    previews.iter().flat_map(Preview::errors).for_each(|(error, _)| session.warn(&error));
    if previews.iter().any(|each| !each.evaluation.problems.is_empty()) {
        return Ok(Exit::Done);
    }
    let apps: Vec<_> = previews.iter().flat_map(|each| each.evaluation.apps()).collect();
    match apps[..] {
        [] => session.print_data(&[(); 0]),
        [only] => session.print_data(&only.manifest()),
        // Lists in YAML join up, and a few Applications at a time take little memory.
        _ => apps.chunks(100).try_fold(Exit::Done, |_, few| session.print_data(&report::Manifests(few.to_vec()))),
    }
}

impl Preview {
    /// Each with whether it leaves something unknown.
    fn errors(&self) -> impl Iterator<Item = (String, bool)> {
        let problems = self.evaluation.problems.iter().chain(self.changes.iter().flat_map(|changes| &changes.problems));
        let unread = |unread: &Unread| (format!("the changes cannot be evaluated: {unread}"), true);
        problems
            .map(|problem| (problem.to_string(), problem.cause.is_unknown()))
            .chain(self.changes.as_ref().err().map(unread))
    }

    fn warnings(&self) -> impl Iterator<Item = &String> {
        let unchecked = self.changes.iter().flat_map(|changes| &changes.assumptions);
        self.evaluation.warnings.iter().chain(&self.evaluation.controller.assumptions).chain(unchecked)
    }
}
