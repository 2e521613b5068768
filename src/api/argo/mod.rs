//! Argo CD's objects.

mod application;
pub mod generators;
mod installation;
pub mod project;
pub mod set;

pub use application::*;
pub use installation::*;
