//! What KubeVela and OLM have in common: controllers that reconcile all the time, with no sync to ask for.

mod cells;
mod plans;
mod verdict;

pub use cells::Cells;
pub use plans::{annotate, refuse_choices, unsupported};
pub use verdict::{lag, summary, unreadable};
