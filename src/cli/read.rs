//! The commands that explain one object.

use itertools::Itertools;
use serde_json::json;

use super::{Failure, Outcome, Output, Session, Target};
use crate::{
    model::{Entry, Page, Ref, State, View},
    systems::{Kind, Tab, kinds},
};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Say what is wrong with an object, the root cause first
    Why(Target),
    /// Show an app's latest operation: its hooks, their logs and its other resources
    Hooks(Target),
    /// Show a set's rollout step by step, and what holds it
    Rollout(Target),
    /// List an app's resources; for KubeVela, what an update and a deletion do to each
    Resources(Target),
    /// Find the app that manages an object, such as deployment/checkout
    Owner(Target),
}

pub async fn run(command: Command, session: &Session) -> Outcome {
    match command {
        Command::Why(target) => why(&target, session).await,
        Command::Hooks(target) => print_tab("hooks", &target, session).await,
        Command::Rollout(target) => print_tab("rollout", &target, session).await,
        Command::Resources(target) => print_tab("resources", &target, session).await,
        Command::Owner(target) => owner(&target, session).await,
    }
}

async fn why(target: &Target, session: &Session) -> Outcome {
    let (kind, key) = (target.kind()?, session.resolve(target).await?);
    let all_well = State::Ok.mark(format!("Nothing is wrong with {} {}.", kind.name, key.name));
    let findings = session.judge(&key, kind.diagnose).await?;
    if session.output != Output::Text {
        return session.print_data(&json!({"findings": findings}));
    }
    let mut page = Page::default();
    if findings.is_empty() {
        page.paragraph(all_well);
    }
    page.findings(findings);
    session.print_page(&page)
}

async fn print_tab(command: &str, target: &Target, session: &Session) -> Outcome {
    let tab_of = |kind: &Kind| {
        kind.tabs.iter().find_map(|&Tab { show, command: printed, .. }| {
            printed.filter(|(name, _)| *name == command).map(|(_, data)| (show, data))
        })
    };
    let (show, data) = tab_of(target.kind()?).ok_or_else(|| {
        let fitting =
            kinds().filter(|kind| tab_of(kind).is_some()).map(|kind| format!("{}/NAME", kind.name)).join(" or ");
        Failure::usage(format!("`{command}` takes {fitting}"))
    })?;
    let key = session.resolve(target).await?;

    if session.output == Output::Text {
        let view = View { printed: true, ..View::default() };
        session.print_page(&session.judge(&key, move |object, world| show(object, &view, world)).await?)
    } else {
        session.print_data(&session.judge(&key, data).await?)
    }
}

async fn owner(target: &Target, session: &Session) -> Outcome {
    let (kind, Some(name)) = target.split() else {
        return Err(Failure::usage("name the object: KIND/NAME or KIND NAMESPACE/NAME"));
    };
    let owners = session.owners(kind, name).await?;
    if session.output != Output::Text {
        return session.print_data(&owners);
    }
    if owners.is_empty() {
        return session.print_page(&Page::note(format!("No app lists {kind}/{name} among its resources.")));
    }
    let entry = |owner: &Ref| {
        let target = format!("{}/{}", Kind::of(&owner.ty).map_or("", |kind| kind.name), owner.name);
        Entry::new([target.into(), owner.namespace.as_str().into(), owner.context.as_str().into()])
    };
    let mut page = Page::default();
    page.table(&["OWNER", "NAMESPACE", "CONTEXT"], owners.iter().map(entry));
    session.print_page(&page)
}
