//! Servers, terminals and sample objects for tests and the benchmark.

mod crds;
mod daemon;
mod kubelet;
mod pki;
mod program;
mod proxy;
mod redis;
mod relay;
mod scene;
mod server;
mod terminal;
mod tools;

use std::time::{Duration, Instant};

pub use pki::*;
pub use program::*;
pub use proxy::*;
pub use redis::*;
pub use relay::*;
pub use scene::*;
use serde_json::Value;
pub use server::*;
pub use terminal::*;
pub use tools::on_path;

/// Generous, since nothing here is timed: only a test that fails waits this long.
pub const PATIENCE: Duration = Duration::from_secs(90);

/// With the changes applied as a JSON merge patch.
pub fn merged(mut value: Value, changes: Value) -> Value {
    json_patch::merge(&mut value, &changes);
    value
}

/// Waits until `check` gives something.
#[track_caller]
pub fn eventually<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(found) = check() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(25));
    }
}
