//! Each system's objects as types. No I/O.
//!
//! Types hold only the fields that we use, default every one, and accept words that they do not know.

pub mod argo;
pub mod core;
pub mod kubevela;
mod object;
pub mod olm;
mod query;
mod selector;
mod served;
mod words;

pub use object::*;
pub use query::*;
pub use selector::*;
pub use served::Served;
pub(crate) use words::words;
