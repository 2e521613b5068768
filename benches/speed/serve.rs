//! Keeps a fleet up, for a profiler.

use std::{io, time::Duration};

use crate::{fleet, race::CHANGES_A_SECOND};

pub fn run(count: usize) {
    let server = fleet::start_server();
    fleet::load(&server, fleet::fleet(0..count));
    let kubeconfig = tempfile::NamedTempFile::new().unwrap();
    serde_json::to_writer(&kubeconfig, &server.kubeconfig()).unwrap();
    println!(
        "KUBECONFIG={}\nType a number for so many seconds of churn, or Ctrl-D to end.",
        kubeconfig.path().display()
    );
    for seconds in io::stdin().lines().map_while(Result::ok).filter_map(|line| line.parse().ok()) {
        let rate = fleet::churn(&server, count, CHANGES_A_SECOND, Duration::from_secs(seconds));
        println!("{rate:.0} changes a second");
    }
}
