//! `diff`: what a sync would change, for one app or for many.

use serde_json::Value;

use super::{Exit, Failure, Outcome, Output, Session, Target};
use crate::{
    api::{Selector, Typed, argo::Application},
    model::{Page, Read, Ref, Str, View},
    systems::{
        Kind,
        argo::{
            APPLICATION_SET,
            diff::{Diff, Folded, Verdict},
            set,
        },
    },
    world::World,
};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Show what a sync would change; exits 1 if there is a difference
    ///
    /// For a set, one of its steps or a selector, identical changes are shown once.
    Diff {
        /// app/NAME or appset/NAME
        #[arg(value_name = "TARGET", num_args = 1..=2, required_unless_present = "selector")]
        target: Vec<String>,
        /// The apps with these labels
        #[arg(short = 'l', long, conflicts_with = "target")]
        selector: Option<Selector>,
        /// Only this step of the set, from 1
        #[arg(long, conflicts_with = "selector")]
        step: Option<usize>,
        /// Live on the left, desired on the right
        #[arg(long)]
        side_by_side: bool,
    },
}

enum Subject {
    App(Ref),
    Set(Ref, Option<usize>),
    Apps(Vec<Ref>),
}

pub async fn run(command: Command, session: &Session) -> Outcome {
    let Command::Diff { target, selector, step, side_by_side } = command;
    let (context, subject) = match selector {
        Some(selector) => selected(&selector, session).await?,
        None => named(&Target { words: target }, step, session).await?,
    };
    let view = View { variant: Some(side_by_side.into()), printed: true, ..View::default() };
    let answer = session.fleet.ask(&context, move |world| read(&subject, &view, world)).await;
    let (verdict, page, json) = answer.map_err(Failure::missing_is_usage)?;
    if session.output == Output::Text { session.print_page(&page) } else { session.print_data(&json) }?;
    Ok(match verdict {
        Verdict::Same => Exit::Done,
        Verdict::Differs => Exit::Failed,
        Verdict::Unknown => Exit::Unknown,
    })
}

async fn named(target: &Target, step: Option<usize>, session: &Session) -> Result<(Str, Subject), Failure> {
    let is_set = match &target.kind()?.ty {
        ty if *ty == APPLICATION_SET => true,
        ty if *ty == Application::TYPE && step.is_none() => false,
        ty if *ty == Application::TYPE => {
            return Err(Failure::usage("--step goes with a set: diff appset/NAME --step N"));
        }
        _ => return Err(Failure::usage("only Argo CD has diffs: name app/NAME or appset/NAME")),
    };
    let key = session.resolve(target).await?;
    Ok((key.context.clone(), if is_set { Subject::Set(key, step) } else { Subject::App(key) }))
}

async fn selected(selector: &Selector, session: &Session) -> Result<(Str, Subject), Failure> {
    let kind = Kind::of(&Application::TYPE).expect("apps are a listed kind");
    let apps = session.labelled(kind, selector).await?;
    let first = apps.first().ok_or_else(|| Failure::usage(format!("no app has the labels {selector}")))?;
    Ok((first.context.clone(), Subject::Apps(apps)))
}

fn read(subject: &Subject, view: &View, world: &World) -> Read<(Verdict, Page, Value)> {
    let folded = match subject {
        Subject::App(app) => {
            let diff = Diff::read(&world.existing(app)?, world)?;
            return Ok((diff.verdict(), diff.page(view, world), diff.json()));
        }
        Subject::Set(key, Some(step)) => Folded::read(&set::step_apps(&world.existing(key)?, *step, world)?, world)?,
        Subject::Set(key, None) => Folded::read(&set::all_apps(&world.existing(key)?, world)?, world)?,
        Subject::Apps(apps) => Folded::read(apps, world)?,
    };
    Ok((folded.verdict(), folded.page(view), folded.json()))
}
