//! The `generate` command.

mod file;
mod report;

use std::{future::pending, path::PathBuf, sync::Arc};

use futures::{FutureExt, future::try_join_all};

use super::{Exit, Failure, Outcome, Output, Session, Target};
use crate::{
    api::Object,
    fleet::Reader,
    generate::{self, Changes, Evaluation, Fetch, Problem},
    model::{Page, Read, Ref, Str},
    systems::argo::{APPLICATION_SET, generators},
};

/// Where Argo CD is looked for first.
const USUAL_NAMESPACE: &str = "argocd";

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
    let reader = session.fleet.reader();
    let sets = match file {
        Some(path) => file::sets(&path, session, &reader).await?,
        None => vec![live_set(Target { words: target }, session, &reader).await?],
    };
    // The live Applications may be thousands, and YAML says nothing of them.
    let fetch = if session.output == Output::Yaml { Fetch::Nothing } else { Fetch::Namespace };
    let previews = try_join_all(sets.into_iter().map(|set| preview(set, fetch, &reader))).await?;
    match session.output {
        Output::Json => session.print_data(&report::Report::of(&previews))?,
        Output::Yaml => print_applications(&previews, session)?,
        Output::Text => {
            let pages = previews.iter().map(|each| generators::printed(&each.evaluation, &each.changes));
            session.print_page(&Page::from(pages.flat_map(|page| page.blocks).collect::<Vec<_>>()))?
        }
    };
    Ok(if previews.iter().any(Preview::has_unknowns) {
        Exit::Unknown
    } else if previews.iter().any(|each| each.problems().next().is_some()) {
        Exit::Failed
    } else {
        Exit::Done
    })
}

async fn live_set(target: Target, session: &Session, reader: &Reader) -> Result<Arc<Object>, Failure> {
    if target.kind()?.ty != APPLICATION_SET {
        return Err(Failure::usage("only an ApplicationSet generates: write appset/NAME, or -f FILE"));
    }
    let key = match &session.fleet.watched()[..] {
        [context] => {
            let likely = session.fleet.named_namespaces().first().map_or(USUAL_NAMESPACE, Str::as_str);
            asking_ahead(session.resolve(&target), context, likely, Fetch::Nothing, reader).await?
        }
        _ => session.resolve(&target).await?,
    };
    Ok(reader.ask(&key.context.clone(), move |world| world.existing(&key)).await?)
}

/// Does the work, and meanwhile has the reader fetch what a set in the namespace will need.
async fn asking_ahead<T>(
    work: impl Future<Output = T>,
    context: &str,
    namespace: &str,
    fetch: Fetch,
    reader: &Reader,
) -> T {
    let namespace = namespace.to_owned();
    let ahead = reader.ask(context, move |world| {
        generate::ask_ahead(&namespace, fetch, world);
        Ok(())
    });
    tokio::select! {
        done = work => done,
        never = ahead.then(|_| pending()) => never,
    }
}

async fn preview(set: Arc<Object>, fetch: Fetch, reader: &Reader) -> Read<Preview> {
    let Ref { context, namespace, .. } = set.key.clone();
    let evaluating = reader.ask(&context, move |world| generate::evaluate(&set, world));
    let evaluation = asking_ahead(evaluating, &context, &namespace, fetch, reader).await?;
    let evaluated = evaluation.clone();
    let changes = reader.ask(&context, move |world| Changes::of(&evaluated, fetch, world)).await;
    Ok(Preview { evaluation, changes })
}

/// One Application as a map and several as a list, as `argocd appset generate` has it. Part of a set is not printed,
/// since whatever reads it would take it for the whole.
fn print_applications(previews: &[Preview], session: &Session) -> Outcome {
    previews.iter().flat_map(Preview::warnings).for_each(|warning| session.warn(warning));
    previews.iter().flat_map(Preview::errors).for_each(|error| session.warn(&error));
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
    fn problems(&self) -> impl Iterator<Item = &Problem> {
        self.evaluation.problems.iter().chain(self.changes.iter().flat_map(|changes| &changes.problems))
    }

    fn has_unknowns(&self) -> bool {
        self.changes.is_err() || self.problems().any(|problem| problem.cause.is_unknown())
    }

    fn errors(&self) -> impl Iterator<Item = String> {
        let unread = self.changes.as_ref().err().map(|unread| format!("the changes cannot be evaluated: {unread}"));
        self.problems().map(Problem::to_string).chain(unread)
    }

    fn warnings(&self) -> impl Iterator<Item = &String> {
        let unchecked = self.changes.iter().flat_map(|changes| &changes.assumptions);
        self.evaluation.warnings.iter().chain(&self.evaluation.controller.assumptions).chain(unchecked)
    }
}
