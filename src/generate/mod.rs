//! Evaluates an ApplicationSet as its controller does: generators give rows of parameters, the template makes an
//! Application of each, and those are held against the live ones.
//!
//! All of it is a pure function of the set and a [`World`](crate::world::World), with read-only rights.

mod changes;
mod clusters;
mod controller;
mod evaluation;
mod forge;
mod generators;
mod git;
mod maps;
mod memo;
mod pace;
mod problem;
mod render;
mod set;

pub use changes::{Change, ChangeKind, Changes, Difference, Effect, Fetch, Hold, Workloads};
pub use controller::Controller;
pub use evaluation::{Evaluation, ask_ahead, evaluate, evaluate_draft, generated_apps};
pub use forge::answered_requests;
pub use generators::{LeftOut, Node, Parameters};
pub use git::describe_commit;
pub use problem::{Cause, Problem};
pub use render::App;
pub use set::{Set, saved_spec};

/// Reads a part of a set. The failure names the field within it.
fn decode<T: serde::de::DeserializeOwned>(part: &serde_json::Value) -> Result<T, Cause> {
    serde_path_to_error::deserialize(part).map_err(Cause::fails)
}
