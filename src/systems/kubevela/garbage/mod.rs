//! Garbage collection: which tracker holds each object, and so what an update, a prune or a deletion does to it.
//!
//! A rule acts once, by choosing the tracker when an object is dispatched. Fates therefore come from the trackers and
//! the live objects; today's rules only explain them.

mod findings;
mod ledger;
mod order;
mod rules;
mod trackers;

pub use findings::{deletion, findings};
pub use ledger::{Item, Ledger, Outcome, Presence};
pub use order::deletion_order;
pub use trackers::{Held, Role, Trackers};
