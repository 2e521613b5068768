//! Argo CD's objects.

mod application;
mod duration;
pub mod generators;
mod installation;
mod keys;
mod operation;
pub mod project;
mod resource;
pub mod rollout;
pub mod set;
mod source;
mod status;

pub use application::*;
pub use duration::*;
pub use installation::*;
pub use keys::*;
pub use operation::*;
pub use resource::*;
pub use source::*;
pub use status::*;
