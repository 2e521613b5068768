//! Dashboards and list commands side by side, on one fleet.

use std::{
    sync::LazyLock,
    thread::sleep,
    time::{Duration, Instant},
};

use http_body_util::BodyExt;
use itertools::Itertools;
use regex::Regex;
use serde_json::json;

use crate::{
    fleet::{self, NAMESPACE},
    measure::{self, median, show_time},
    support::{Program, Server, Terminal, on_path, syncdeck, wait_on},
};

const WINDOW: Duration = Duration::from_secs(10);
pub const CHANGES_A_SECOND: u32 = 50;
const FRAME: f64 = 1.0 / 60.0;
const WRITES: usize = 9;
/// Which app is filtered for and written to.
const PROBED_FROM_THE_END: usize = 7;
const PEERS: [(&str, &str); 2] = [
    ("sofka", "--all-namespaces applications.argoproj.io"),
    ("k9s", "--context test --splashless --headless --all-namespaces --command applications.argoproj.io"),
];
static APP_NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"app-\d{5}").unwrap());

struct Figures {
    first_rows: f64,
    all_rows: f64,
    filled: f64,
    /// Quickest first.
    keys_while_loading: Vec<f64>,
    idle_cpu: f64,
    churn_cpu: f64,
    churn_rate: f64,
    filter: f64,
    write: f64,
    peak: f64,
}

/// `only` limits the peers to those named.
pub fn run(counts: &[usize], only: &[String]) {
    let (server, mut loaded) = (fleet::start_server(), 0);
    let installed = |name: &str| {
        on_path(name)
            .filter(|_| only.is_empty() || only.iter().any(|each| each == name))
            .map(|path| peer(&server, path))
    };
    for &count in counts {
        fleet::load(&server, fleet::fleet(loaded..count));
        loaded = count;
        println!("\n## {} Applications\n", syncdeck::text::count(count));
        print_floor(&server, count);
        let own = syncdeck().with_kubeconfig(&server.kubeconfig());
        let peers = PEERS.iter().filter_map(|&(name, line)| Some((name, installed(name)?, line)));
        let dashboards = [("syncdeck", own.clone(), "")].into_iter().chain(peers);
        print_figures(
            &dashboards
                .map(|(name, program, line)| (name, race(&server, &program, line, count, name == "syncdeck")))
                .collect_vec(),
        );
        println!("\n| Command | Time |\n|---|---|");
        let kubectl = installed("kubectl")
            .into_iter()
            .cartesian_product(["get applications.argoproj.io -A -o json", "get applications.argoproj.io -A"]);
        let commands = ["get apps", "get apps -o json", "get apps --brief"].map(|line| ("syncdeck", own.clone(), line));
        for (name, program, line) in
            commands.into_iter().chain(kubectl.map(|(program, line)| ("kubectl", program, line)))
        {
            let runs = if name == "kubectl" && count > 1000 { 1 } else { 3 };
            println!("| `{name} {line}` | {} |", show_time(median(runs, || measure::command(&program, line))));
        }
    }
}

fn peer(server: &Server, path: std::path::PathBuf) -> Program {
    let program = Program::other(path).with_kubeconfig(&server.kubeconfig());
    program.write(".config/k9s/config.yaml", "k9s:\n  skipLatestRevCheck: true\n");
    program.write(".config/sofka/config.toml", "update_check = false\n");
    program
}

/// What the server needs to send each list, compressed, to a client that only counts the bytes.
fn print_floor(server: &Server, count: usize) {
    let table = "application/json;as=Table;v=v1;g=meta.k8s.io";
    println!("| The server's own time | Time | Bytes per app |\n|---|---|---|");
    for (what, query, accept) in [
        ("First 50 objects", "limit=50", "application/json"),
        ("Its table", "resourceVersion=0&includeObject=None", table),
        ("All objects", "resourceVersion=0", "application/json"),
    ] {
        let mut bytes = 0;
        let time = median(3, || {
            let uri = format!("/apis/argoproj.io/v1alpha1/namespaces/{NAMESPACE}/applications?{query}");
            let (client, request) = (
                server.client.clone(),
                http::Request::get(uri).header("accept", accept).body(Vec::new().into()).unwrap(),
            );
            measure::seconds(|| {
                bytes = wait_on(async move {
                    let (mut body, mut bytes) = (client.send(request).await.unwrap().into_body(), 0);
                    while let Some(frame) = body.frame().await {
                        bytes += frame.unwrap().data_ref().map_or(0, bytes::Bytes::len);
                    }
                    bytes
                });
            })
        });
        println!("| {what} | {} | {} |", show_time(time), bytes / if query.contains("limit") { 50 } else { count });
    }
    let write = median(WRITES, || {
        sleep(Duration::from_millis(500));
        let change = json!({"status": {"summary": {"externalURLs": [fastrand::u32(..).to_string()]}}});
        measure::seconds(|| drop(server.patch(&fleet::identity(count - PROBED_FROM_THE_END), change)))
    });
    println!("| A write | {} | |", show_time(write));
}

fn race(server: &Server, program: &Program, line: &str, count: usize, is_own: bool) -> Figures {
    let total = Regex::new(&format!(r"(^|[^\d,-])({count}|{})([^\d,]|$)", syncdeck::text::count(count))).unwrap();
    let start = Instant::now();
    let mut terminal = program.terminal(line, 160, 45);
    let first_rows = measure::until(&terminal, start, |screen| APP_NAME.is_match(screen));
    let all_rows = measure::until(&terminal, start, |screen| total.is_match(screen)).max(first_rows);
    // The peers show a row only once it is whole.
    let filled = if is_own { measure::until(&terminal, start, measure::is_loaded) } else { all_rows };
    sleep(WINDOW);
    let idle_cpu = measure::cpu_percent(&terminal, || sleep(WINDOW));
    let mut churn_rate = 0.0;
    let churn_cpu =
        measure::cpu_percent(&terminal, || churn_rate = fleet::churn(server, count, CHANGES_A_SECOND, WINDOW));
    sleep(WINDOW / 3);
    let (filter, write) = filter_and_write(server, &mut terminal, count - PROBED_FROM_THE_END);
    let peak = measure::mebibytes(&terminal, "VmHWM");
    drop(terminal);
    let keys_while_loading = if is_own { keys_while_loading(program) } else { Vec::new() };
    Figures { first_rows, all_rows, filled, keys_while_loading, idle_cpu, churn_cpu, churn_rate, filter, write, peak }
}

fn filter_and_write(server: &Server, terminal: &mut Terminal, index: usize) -> (f64, f64) {
    let name = fleet::name(index);
    let row =
        |screen: &str| screen.lines().find(|line| line.contains(&name) && line.contains("Sync")).map(String::from);
    terminal.press("/");
    sleep(Duration::from_secs(1));
    let is_alone =
        |screen: &str| row(screen).is_some() && APP_NAME.find_iter(screen).all(|found| found.as_str() == name);
    let filter = measure::after_keys(terminal, &format!("{name}\r"), is_alone);
    let mut turn = 0;
    let write = median(WRITES, || {
        // Uneven pauses, so that a dashboard that draws on a timer is not met in step.
        turn += 1;
        sleep(Duration::from_millis(300 + 230 * turn));
        let status =
            if row(&terminal.screen()).is_some_and(|row| row.contains("OutOfSync")) { "Synced" } else { "OutOfSync" };
        let start = Instant::now();
        server.patch(&fleet::identity(index), json!({"status": {"sync": {"status": status}}}));
        measure::until(terminal, start, |screen| row(screen).is_some_and(|row| row.contains(status)))
    });
    (filter, write)
}

/// How long each key takes to show, typed into the filter between the first rows and the last.
fn keys_while_loading(program: &Program) -> Vec<f64> {
    let mut terminal = program.terminal("", 160, 45);
    terminal.wait_until("a row", |screen| APP_NAME.is_match(screen)).press("/app");
    let mut times = Vec::new();
    while times.is_empty() || !measure::is_loaded(&terminal.screen()) {
        // With a dash the filter matches every row, and with a z none.
        for (key, typed) in [("-", "/app-"), ("\x7f", "/app"), ("z", "/appz"), ("\x7f", "/app")] {
            let is_shown =
                |screen: &str| screen.lines().last().and_then(|line| line.split_whitespace().next()) == Some(typed);
            times.push(measure::after_keys(&mut terminal, key, is_shown));
            sleep(Duration::from_millis(100));
        }
    }
    times.sort_by(f64::total_cmp);
    times
}

fn print_figures(all: &[(&str, Figures)]) {
    let line = |what: &str, show: &dyn Fn(&Figures) -> String| {
        println!("| {what} | {} |", all.iter().map(|(_, figures)| show(figures)).join(" | "))
    };
    println!("\n| Figure | {} |\n|---|{}", all.iter().map(|(name, _)| name).join(" | "), "---|".repeat(all.len()));
    line("First rows", &|each| show_time(each.first_rows));
    line("All rows, with sync and health", &|each| show_time(each.all_rows));
    line("Every column filled", &|each| show_time(each.filled));
    line("Peak memory", &|each| format!("{:.0} MiB", each.peak));
    line("CPU under churn", &|each| format!("{:.1}% at {:.0}/s", each.churn_cpu, each.churn_rate));
    line("CPU when idle", &|each| format!("{:.1}%", each.idle_cpu));
    line("Filter to screen", &|each| show_time(each.filter));
    line("Write to screen", &|each| show_time(each.write));
    line("Keys while loading: median, slowest", &|Figures { keys_while_loading: times, .. }| {
        if times.is_empty() {
            return show_time(f64::NAN);
        }
        let late = times.iter().filter(|&&time| time > FRAME).count();
        let [median, slowest] = [times.len() / 2, times.len() - 1].map(|place| show_time(times[place]));
        format!("{median}, {slowest}; {late} of {} after a frame", times.len())
    });
}
