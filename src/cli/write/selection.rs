//! Which objects a writing command is about: named ones, those with a label, or a rollout's step.

use std::num::NonZeroUsize;

use itertools::Itertools;

use crate::{
    api::{Selector, Typed, argo::Application},
    cli::{Failure, Session, Target},
    model::{Chosen, Read, Ref, Unread},
    systems::argo::{APPLICATION_SET, set, write::find_resource},
    world::World,
};

#[derive(Debug, clap::Args)]
pub struct Selection {
    /// KIND/NAME, KIND NAME or KIND NAMESPACE/NAME, with more names for a bulk; with -l only a KIND [default: app]
    #[arg(value_name = "TARGET", required_unless_present = "selector")]
    words: Vec<String>,
    /// All with these labels
    #[arg(short = 'l', long)]
    selector: Option<Selector>,
    /// The apps of this step of the set named, from 1
    #[arg(long, conflicts_with = "selector")]
    step: Option<NonZeroUsize>,
}

impl Selection {
    /// For commands whose last word is not part of the target.
    pub fn before_last(mut words: Vec<String>) -> (Self, String) {
        let last = words.pop().unwrap_or_default();
        (Self { words, selector: None, step: None }, last)
    }

    /// At least one.
    pub async fn resolve(&self, session: &Session) -> Result<Vec<Ref>, Failure> {
        let targets = match (&self.selector, self.step) {
            (Some(selector), _) => self.labelled(session, selector).await?,
            (None, Some(step)) => self.in_step(session, step.get()).await?,
            (None, None) => self.named(session).await?,
        };
        if targets.is_empty() {
            return Err(Failure::usage("nothing matches, so there is nothing to write to"));
        }
        Ok(targets)
    }

    /// The one app, and its object of this kind and name.
    pub async fn resolve_resource(&self, session: &Session, chosen: Chosen) -> Result<(Ref, Ref), Failure> {
        let app = self.resolve(session).await?.into_iter().exactly_one().ok().filter(|app| app.ty == Application::TYPE);
        let app = app.ok_or_else(|| Failure::usage("--resource needs one app as the target"))?;
        if chosen.name == Chosen::ANY || chosen.kind == Chosen::ANY {
            return Err(Failure::usage("--resource must name one object here"));
        }
        let key = app.clone();
        let found = session.fleet.ask(&app.context, move |world| find_resource(&world.existing(&key)?, &chosen, world)).await;
        Ok((app, missing_is_usage(found)?))
    }

    async fn named(&self, session: &Session) -> Result<Vec<Ref>, Failure> {
        let targets: Vec<_> = match self.words.as_slice() {
            [kind, names @ ..] if !kind.contains('/') && !names.is_empty() => {
                names.iter().map(|name| Target { words: vec![kind.clone(), name.clone()] }).collect()
            }
            words => words.iter().map(|word| Target { words: vec![word.clone()] }).collect(),
        };
        let found = futures::future::try_join_all(targets.iter().map(|target| session.resolve(target))).await?;
        if !found.iter().map(|target| &target.ty).all_equal() {
            return Err(Failure::usage("the targets of one command must be of one kind"));
        }
        Ok(found.into_iter().unique().collect())
    }

    async fn labelled(&self, session: &Session, selector: &Selector) -> Result<Vec<Ref>, Failure> {
        let target = Target { words: if self.words.is_empty() { vec!["app".into()] } else { self.words.clone() } };
        if target.split().1.is_some() {
            return Err(Failure::usage("give either a name or -l, not both"));
        }
        // An unset shell variable must not select the whole fleet.
        if selector.0.is_empty() {
            return Err(Failure::usage("the selector is empty"));
        }
        Ok(session.rows(target.kind()?, selector).await?.iter().map(|row| row.key.clone()).sorted().collect())
    }

    async fn in_step(&self, session: &Session, step: usize) -> Result<Vec<Ref>, Failure> {
        let set = self.named(session).await?.into_iter().exactly_one().ok().filter(|set| set.ty == APPLICATION_SET);
        let set = set.ok_or_else(|| Failure::usage("--step needs one set as the target: appset/NAME"))?;
        let context = set.context.clone();
        let apps = move |world: &World| set::step_apps(&world.existing(&set)?, step, world);
        missing_is_usage(session.fleet.ask(&context, apps).await)
    }
}

fn missing_is_usage<T>(read: Read<T>) -> Result<T, Failure> {
    read.map_err(|unread| match unread {
        Unread::Missing(why) => Failure::usage(why),
        unread => unread.into(),
    })
}
