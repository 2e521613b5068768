//! KubeVela apps: what they are said to be doing, what garbage collection will do, and what each action writes.

pub mod dashboard;
mod garbage;
pub mod samples;
mod status;
mod writes;
