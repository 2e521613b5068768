//! Argo CD: Applications and ApplicationSets.

pub mod app;
pub mod diff;
pub mod generators;
pub mod health;
pub mod set;
pub mod tree;
mod web;
pub mod write;

use web::web_url;

use super::Kind;
use crate::{
    api::{
        Typed,
        argo::{Application, set::ApplicationSet},
    },
    model::Type,
};

pub const APPLICATION_SET: Type = ApplicationSet::TYPE;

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
        syncs: true,
        web_url: Some(web_url),
        diff_of_many: Some(diff::folded),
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
        syncs: true,
        web_url: Some(web_url),
        diff_of_many: None,
    },
];
