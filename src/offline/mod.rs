//! An API server inside this process, behind the same client as a real one. It serves files, recordings and the demo.

mod files;
mod server;
mod store;

pub use files::{FileError, newest_time, objects_in};
pub use store::Store;

/// The name of the demo's only context, which the keys of its objects carry.
pub const CONTEXT: &str = "demo";
