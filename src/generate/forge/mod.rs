//! The generators that ask a service over HTTP: `scmProvider`, `pullRequest` and `plugin`.
//!
//! `access` and `plugin` decide, from the cluster's objects, where a request may go and with which credential.
//! The requests themselves are a probe: `http` sends them, `providers` say what they are, and `repositories` and
//! `pulls` filter the answers into rows. A request that fails makes the whole generator fail, never a shorter list.

mod access;
mod fetch;
mod http;
mod plugin;
mod providers;
mod pulls;
mod repositories;
mod spec;

use serde_json::Value;

pub use self::http::progress;
use crate::{
    model::{Time, Unread},
    template::{self, Params},
    world::argo::Installation,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    ScmProvider,
    PullRequest,
    Plugin,
}

/// The set that holds the generator, and the controller that would run it.
pub struct Asker<'a> {
    pub name: &'a str,
    pub namespace: &'a str,
    pub go_template: bool,
    pub installation: &'a Installation<'a>,
    pub rules: Rules<'a>,
}

/// The controller's settings for forges.
pub struct Rules<'a> {
    pub scm_enabled: bool,
    /// Empty allows any.
    pub allowed_apis: &'a [String],
    /// A token's Secret must be labelled `scm-creds`.
    pub strict_token_refs: bool,
}

/// The rows come without the generator's `values`.
#[derive(Clone)]
pub struct Output {
    pub rows: Vec<Params>,
    pub left_out: Vec<LeftOut>,
    pub warnings: Vec<String>,
    pub fetched: Time,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct LeftOut {
    pub name: String,
    pub reason: String,
}

#[derive(Clone, Debug)]
pub enum Failure {
    /// The controller fails too.
    Controller(String),
    Unknown(Unread),
    /// Nothing was sent. A yes to the question adds the host to those allowed.
    NeedsConsent {
        host: String,
        question: String,
    },
}

type Outcome<T> = Result<T, Failure>;

/// `spec` is what stands under the generator's key.
pub fn generate(kind: Kind, spec: &Value, asker: &Asker) -> Result<Output, Failure> {
    match kind {
        Kind::Plugin => plugin::generate(spec, asker),
        Kind::ScmProvider | Kind::PullRequest => fetch::generate(kind, spec, asker),
    }
}

impl Failure {
    fn fails(cause: impl ToString) -> Self {
        Self::Controller(cause.to_string())
    }

    fn unknown(cause: impl ToString) -> Self {
        Self::Unknown(Unread::failed(cause))
    }
}

impl From<Unread> for Failure {
    fn from(unread: Unread) -> Self {
        Self::Unknown(unread)
    }
}

impl From<template::Error> for Failure {
    fn from(error: template::Error) -> Self {
        if error.go_fails_too() { Self::fails(error) } else { Self::unknown(error) }
    }
}

/// As a probe's answer: what we could not find out is asked again soon, and the rest holds.
fn answer(outcome: Outcome<Output>) -> Result<Outcome<Output>, Unread> {
    match outcome {
        Err(Failure::Unknown(unread)) => Err(unread),
        settled => Ok(settled),
    }
}
