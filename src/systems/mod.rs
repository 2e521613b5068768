//! What each system's objects mean: pure functions from objects to rows, findings, pages and plans.

pub mod argo;
pub mod kubevela;
pub mod olm;
pub mod shared;

use std::sync::Arc;

use crate::{
    api::Object,
    model::{Action, Column, Finding, Offer, Page, Plan, Read, Ref, Summary, Type, View},
    world::{Shared, World},
};

/// Every listed kind, in the order of the dashboard's header. A new system adds its line here.
pub fn kinds() -> impl Iterator<Item = &'static Kind> {
    [argo::KINDS, kubevela::KINDS, olm::KINDS].into_iter().flatten()
}

/// A pure function of an object and whatever it reads from the world.
pub type Judge<T> = fn(&Arc<Object>, &World) -> Read<T>;

pub type PageOfMany = fn(&[Ref], &View, &World) -> Read<Page>;

/// A kind of object that has a list of its own.
pub struct Kind {
    pub ty: Type,
    /// Its name on the command line: `app`.
    pub name: &'static str,
    /// Plurals and kubectl's names.
    pub aliases: &'static [&'static str],
    /// Its name in the header: `Apps`.
    pub title: &'static str,
    pub columns: &'static [Column],
    /// Runs for every version of every object, so it must be quick, and for one at rest read nothing else.
    /// While a related object is loading it gives its best answer without it.
    pub summarize: Judge<Summary>,
    /// The root cause first.
    pub diagnose: Judge<Vec<Finding>>,
    /// Events and YAML follow these.
    pub tabs: &'static [Tab],
    /// The actions that fit the object as it stands.
    pub offers: Judge<Vec<Offer>>,
    /// An action that the system lacks gets a refused plan that says what to do instead.
    pub plan: fn(&Arc<Object>, &Action, &World) -> Read<Plan>,
    /// Sees every version before `summarize`; what it returns replaces what [`World::kept`] holds of the object.
    pub remember: Option<Judge<Option<Shared>>>,
    /// Whether a sync does more than a refresh, and so is worth a hint.
    pub syncs: bool,
    /// Where the system's own web UI shows an object.
    pub web_url: Option<fn(&Ref, &World) -> Read<String>>,
    /// What syncing several objects would change, with equal changes told once.
    pub diff_of_many: Option<PageOfMany>,
}

#[derive(Clone, Copy)]
pub struct Tab {
    pub name: &'static str,
    pub show: fn(&Arc<Object>, &View, &World) -> Read<Page>,
    /// The command that prints this tab, and its `-o json`.
    pub command: Option<(&'static str, Judge<serde_json::Value>)>,
}

impl Tab {
    pub const fn new(name: &'static str, show: fn(&Arc<Object>, &View, &World) -> Read<Page>) -> Self {
        Self { name, show, command: None }
    }

    pub const fn printed_by(self, command: &'static str, json: Judge<serde_json::Value>) -> Self {
        Self { command: Some((command, json)), ..self }
    }
}

impl Kind {
    pub fn of(ty: &Type) -> Option<&'static Self> {
        kinds().find(|kind| kind.ty == *ty)
    }

    /// By its name, an alias, or `PLURAL.GROUP`, in any case.
    pub fn named(word: &str) -> Option<&'static Self> {
        let word = word.to_lowercase();
        let (name, group) = word.split_once('.').map_or((word.as_str(), None), |(name, group)| (name, Some(group)));
        kinds().find(|kind| match group {
            None => kind.words().any(|each| each == name),
            Some(group) => {
                kind.ty.group == group
                    && (kind.words().any(|each| each == name)
                        || kind.ty.kind.eq_ignore_ascii_case(name.trim_end_matches('s')))
            }
        })
    }

    pub fn words(&self) -> impl Iterator<Item = &'static str> + use<> {
        std::iter::once(self.name).chain(self.aliases.iter().copied())
    }
}

/// The tabs of any object: its kind's own, if it is a listed one, then Events and YAML.
pub fn tabs(ty: &Type) -> Vec<Tab> {
    let own = Kind::of(ty).map_or(&[][..], |kind| kind.tabs);
    [own, &[shared::EVENTS, shared::YAML]].concat()
}
