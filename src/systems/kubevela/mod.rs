//! KubeVela: Applications, their workflows, and what garbage collection will do to their objects.

mod controller;
mod diagnosis;
mod garbage;
mod health;
mod plan;
mod progress;
mod row;
mod steps;
mod tabs;

use super::{Kind, shared::Depth};
use crate::api::{Live, Typed, kubevela::Application};

type App = Live<Application>;

pub static KINDS: &[Kind] = &[Kind {
    ty: Application::TYPE,
    name: "vela",
    aliases: &["velas", "velaapp", "velaapps"],
    title: "Vela",
    columns: row::COLUMNS,
    summarize: row::summarize,
    diagnose: |object, world| Ok(diagnosis::findings(&object.typed()?, Depth::Full, world)),
    tabs: &[tabs::OVERVIEW, tabs::GARBAGE, tabs::WORKFLOW, tabs::REVISIONS, tabs::CONDITIONS],
    offers: plan::offers,
    plan: plan::plan,
    remember: None,
    syncs: true,
    web_url: None,
    diff_of_many: None,
}];
