//! What the dashboard and the command line both show: rows, findings, plans and pages.

mod action;
mod finding;
mod identity;
mod log;
mod page;
mod plan;
mod row;
mod styled;
mod unread;

pub use action::*;
pub use finding::*;
pub use identity::*;
pub use log::*;
pub use page::*;
pub use plan::*;
pub use row::*;
pub use styled::*;
pub use unread::*;

/// A string that stays inline up to 24 bytes.
pub type Str = compact_str::CompactString;
pub type Time = chrono::DateTime<chrono::Utc>;
