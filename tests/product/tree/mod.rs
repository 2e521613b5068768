//! An app's resource tree and diff, against a real Redis.

mod cache;
mod diff;
mod resources;
