//! The dashboard's memory while apps change, come and go.

use std::time::{Duration, Instant};

use crate::{fleet, measure, support::syncdeck};

const APPS: usize = 1000;
const CHANGES_A_SECOND: u32 = 5;
const SAMPLES: u32 = 12;

pub fn run(minutes: usize) {
    let server = fleet::start_server();
    fleet::load(&server, fleet::fleet(0..APPS));
    let mut terminal = syncdeck().with_kubeconfig(&server.kubeconfig()).terminal("", 160, 45);
    terminal.wait_for("live");
    let (start, span, mut newcomers) = (Instant::now(), Duration::from_secs(60 * minutes as u64), APPS..);
    println!("| Minute | Resident memory |\n|---|---|");
    for sample in 1..=SAMPLES {
        while start.elapsed() < span * sample / SAMPLES {
            let newcomer = fleet::application(newcomers.next().unwrap(), "set-000");
            fleet::load(&server, [newcomer.clone()]);
            // Each round also opens another app, and goes back.
            terminal.press("j\r");
            fleet::churn(&server, APPS, CHANGES_A_SECOND, Duration::from_secs(3));
            terminal.press("\x1b");
            server.delete(&newcomer);
        }
        println!("| {} | {:.1} MiB |", start.elapsed().as_secs() / 60, measure::mebibytes(&terminal, "VmRSS"));
    }
}
