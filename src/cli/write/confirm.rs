//! The user's consent: typed at a terminal, or given in advance by flags.

use std::io::{IsTerminal, Write};

use super::arguments::Writing;
use crate::{
    cli::{Exit, Failure},
    fleet::write::Preview,
    model::{Consent, Preparation},
    text,
};

/// A refresh is a write too, so it is not sent for a command that could never be confirmed.
pub async fn wants_refresh(preview: &Preview, writing: &Writing) -> Result<bool, Failure> {
    match preview.preparation() {
        Preparation::None => Ok(false),
        Preparation::Refresh if writing.asks() => Ok(true),
        Preparation::Refresh => agrees("", writing).await,
        Preparation::AskToRefresh(question) => agrees(&question, writing).await,
    }
}

pub async fn obtain(preview: &Preview, writing: &Writing) -> Result<(), Failure> {
    let refused = |why: String| Err(Failure::new(Exit::Refused, why));
    let Consent::TypeName(name) = preview.consent() else {
        return match (&writing.confirm, &*preview.items) {
            (Some(given), [only]) if only.target.name != given => {
                refused(format!("--confirm names {given}, not {}", only.target.name))
            }
            _ if agrees("Go ahead?", writing).await? => Ok(()),
            _ => refused("not confirmed".into()),
        };
    };
    let typed = match &writing.confirm {
        Some(given) => given.clone(),
        None if std::io::stdin().is_terminal() => prompt(&format!("Type {name} to go ahead:")).await?,
        None => return refused(format!("this needs a typed name, which --yes does not give: add --confirm {name}")),
    };
    if typed == name { Ok(()) } else { refused(format!("not confirmed: it needs {name} typed")) }
}

async fn agrees(question: &str, writing: &Writing) -> Result<bool, Failure> {
    if writing.is_answered() {
        return Ok(true);
    }
    if !writing.asks() {
        return Err(Failure::usage(
            "there is no terminal to ask on: add --yes to write, or --plan to see what would be written",
        ));
    }
    Ok(matches!(prompt(&format!("{question} [y/N]")).await?.to_lowercase().as_str(), "y" | "yes"))
}

async fn prompt(question: &str) -> Result<String, Failure> {
    write!(std::io::stderr(), "\n{} ", text::safe(question))?;
    let line = tokio::task::spawn_blocking(|| std::io::stdin().lines().next().transpose());
    tokio::select! {
        line = line => Ok(line.map_err(std::io::Error::from)??.unwrap_or_default().trim().to_owned()),
        _ = tokio::signal::ctrl_c() => Err(Failure::new(Exit::Refused, "not confirmed")),
    }
}
