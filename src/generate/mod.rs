//! Evaluates an ApplicationSet as its controller does: generators give rows of parameters, the template makes an
//! Application of each, and those are held against the live ones.
//!
//! All of it is a pure function of the set and a [`World`](crate::world::World), with read-only rights.

mod changes;
mod clusters;
mod controller;
mod evaluation;
pub mod forge;
mod generators;
mod git;
mod maps;
mod memo;
mod problem;
mod render;
mod set;

pub use changes::{Change, Changes, Difference, Effect, Fetch, Hold, Workloads};
pub use controller::Controller;
pub use evaluation::{Evaluation, Generated, evaluate, evaluate_draft, generated_apps};
pub use generators::{LeftOut, Node, Parameters};
pub use git::{Dialect, Glob, describe_commit};
pub use problem::{Cause, Problem};
pub use render::App;
pub use set::Set;

use crate::model::Type;

const APP_PROJECT: Type = Type::known("argoproj.io", "AppProject");
