//! The generators that ask a service over HTTP: `scmProvider`, `pullRequest` and `plugin`.
//!
//! `access` and `plugin` decide, from the cluster's objects, where a request may go and with which credential.
//! The requests themselves are a probe: `http` sends them, `providers` say what they are, and `repositories` and
//! `pulls` filter the answers into rows. A request that fails makes the whole generator fail, never a shorter list.

mod access;
mod fetch;
mod filter;
mod http;
mod plugin;
mod providers;
mod pulls;
mod repositories;
mod spec;
mod visit;

pub use self::http::answered_requests;
pub(super) use self::{fetch::list, plugin::execute, spec::Kind};
use super::{Cause, LeftOut};
use crate::{
    model::{Read, Time},
    template::Params,
};

/// What a service gave. The rows come without the generator's `values`.
#[derive(Clone)]
pub struct Fetched {
    pub rows: Vec<Params>,
    pub left_out: Vec<LeftOut>,
    pub warnings: Vec<String>,
    pub at: Time,
}

type Outcome<T> = Result<T, Cause>;

/// As a probe's answer: what we could not find out is asked again soon, and the rest holds.
fn answer(outcome: Outcome<Fetched>) -> Read<Outcome<Fetched>> {
    match outcome {
        Err(Cause::Unknown(unread)) => Err(unread),
        settled => Ok(settled),
    }
}

/// The first characters of a commit's hash.
fn shortened(sha: &str, length: usize) -> &str {
    &sha[..sha.floor_char_boundary(length)]
}
