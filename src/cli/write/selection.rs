//! Which objects a writing command is about: named ones, those with a label, or a rollout's step.

use std::num::NonZeroUsize;

use itertools::Itertools;

use crate::{
    api::{Selector, Typed, argo::Application},
    cli::{Failure, Session, Target},
    model::{Chosen, Ref},
    systems::{
        Kind,
        argo::{APPLICATION_SET, set, write::find_resource},
    },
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

    /// An app and one of its live objects, if `--resource` names one, or the target itself is one: `deployment/web`.
    pub async fn resource(&self, session: &Session, chosen: Option<Chosen>) -> Result<Option<(Ref, Ref)>, Failure> {
        let target = Target { words: self.words.clone() };
        let (apps, chosen) = match (chosen, target.split()) {
            (Some(chosen), _) => (self.resolve(session).await?, chosen),
            (None, (kind, Some(name)))
                if Kind::named(kind).is_none() && self.words.len() <= 2 && !kind.contains('/') =>
            {
                (session.owners(kind, name).await?, format!("{kind}/{name}").parse().map_err(Failure::usage)?)
            }
            (None, _) => return Ok(None),
        };
        // Owners are looked for everywhere, but a write stays within `-n`.
        let named = session.fleet.named_namespaces();
        let app = apps
            .into_iter()
            .filter(|app| named.is_empty() || named.contains(&app.namespace))
            .exactly_one()
            .ok()
            .filter(|app| app.ty == Application::TYPE);
        let app =
            app.ok_or_else(|| Failure::usage(format!("name the one app that has it: app/NAME --resource {chosen}")))?;
        if chosen.name == Chosen::ANY || chosen.kind == Chosen::ANY {
            return Err(Failure::usage("--resource must name one object here"));
        }
        let found = session.judge(&app, move |app, world| find_resource(app, &chosen, world)).await;
        Ok(Some((app, found.map_err(Failure::missing_is_usage)?)))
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
        Ok(session.labelled(target.kind()?, selector).await?)
    }

    async fn in_step(&self, session: &Session, step: usize) -> Result<Vec<Ref>, Failure> {
        let set = self.named(session).await?.into_iter().exactly_one().ok().filter(|set| set.ty == APPLICATION_SET);
        let set = set.ok_or_else(|| Failure::usage("--step needs one set as the target: appset/NAME"))?;
        let apps = session.judge(&set, move |set, world| set::step_apps(set, step, world));
        apps.await.map_err(Failure::missing_is_usage)
    }
}
