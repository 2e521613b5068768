//! An app's diagnosis, the hook recorder, and recordings.

mod diagnosis;
mod hooks;
mod objects;
mod overview;
mod recorder;
mod recordings;
