//! Argo CD: Applications and ApplicationSets.

pub mod app;
pub mod diff;
pub mod generators;
pub mod health;
pub mod set;
pub mod tree;
mod web;
pub mod write;

pub use web::web_url;

use super::Kind;
use crate::{
    api::{Typed, argo::Application},
    model::Type,
};

pub const APPLICATION_SET: Type = Type::known("argoproj.io", "ApplicationSet");

pub static KINDS: &[Kind] = &[
    Kind {
        ty: Application::TYPE,
        name: "app",
        aliases: &["apps", "application", "applications"],
        title: "Apps",
        columns: app::COLUMNS,
        summarize: app::summarize,
        diagnose: app::diagnose,
        tabs: &[app::OVERVIEW, app::HOOKS, tree::RESOURCES, diff::DIFF, app::CONDITIONS, write::HISTORY],
        offers: write::offers,
        plan: write::plan,
        remember: None,
    },
    Kind {
        ty: APPLICATION_SET,
        name: "appset",
        aliases: &["appsets", "applicationset", "applicationsets", "set", "sets"],
        title: "Sets",
        columns: set::COLUMNS,
        summarize: set::summarize,
        diagnose: set::diagnose,
        tabs: &[set::OVERVIEW, set::ROLLOUT, generators::GENERATORS, set::APPS, set::CONDITIONS],
        offers: set::offers,
        plan: set::plan,
        remember: Some(set::remember),
    },
];
