//! The demo, the log viewer, settings and themes.

mod demo;
mod logs;
mod settings;
