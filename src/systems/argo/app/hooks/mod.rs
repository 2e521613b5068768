//! Hooks: what the recorder kept of them, joined with what is still live, attempt by attempt.

mod attempts;
mod journal;
mod logs;
mod run;
mod spec;
mod steps;

pub(super) use attempts::{Attempt, Course, Scope, attempts};
pub use journal::{EndedAttempt, Journal, Note};
pub use logs::stream_text;
pub(super) use logs::{log_of, log_text};
pub use run::{ContainerLog, ContainerRun, Run, RunPod, lives};
pub use spec::HookSpec;
pub(super) use spec::Policy;
pub(super) use steps::{Origin, Step};

pub use super::case::warnings_in;
