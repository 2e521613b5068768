//! The program as its users meet it: the real binary, a real API server, a real terminal.
//!
//! One test binary, so that all tests share one server.

mod apps;
mod dashboard;
mod forges;
mod generate;
mod kubevela;
mod look;
mod manual;
mod olm;
mod sets;
mod shift;
#[allow(dead_code, unused_imports, reason = "the benchmark uses the rest")]
mod support;
mod template;
mod tree;
mod writes;
