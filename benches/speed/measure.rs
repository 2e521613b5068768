//! Stopwatches, and what the kernel knows of a process.

use std::{
    fs,
    process::Stdio,
    time::{Duration, Instant},
};

use crate::support::{Program, Terminal};

const PATIENCE: Duration = Duration::from_secs(180);
const TICKS_PER_SECOND: f64 = 100.0;

pub fn median(runs: usize, run: impl FnMut() -> f64) -> f64 {
    let mut values: Vec<_> = std::iter::repeat_with(run).take(runs).collect();
    values.sort_by(f64::total_cmp);
    values[runs / 2]
}

pub fn seconds(work: impl FnOnce()) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}

/// Seconds for a command that must succeed, its output thrown away.
pub fn command(program: &Program, line: &str) -> f64 {
    seconds(|| {
        let output = program.command(line).stdout(Stdio::null()).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    })
}

/// Seconds from `start` until the screen showed it; not a number if it never did.
pub fn until(terminal: &Terminal, start: Instant, shows: impl FnMut(&str) -> bool) -> f64 {
    let Some(seen) = terminal.time_of(PATIENCE, shows) else {
        eprintln!("gave up on this screen:\n{}", terminal.screen());
        return f64::NAN;
    };
    seen.saturating_duration_since(start).as_secs_f64()
}

/// Whether syncdeck has every row, and all that explains it.
pub fn is_loaded(screen: &str) -> bool {
    screen.contains("live") && !screen.to_lowercase().contains("loading") && !screen.contains("so far")
}

/// Seconds from pressing the keys until the screen showed it.
pub fn after_keys(terminal: &mut Terminal, keys: &str, shows: impl FnMut(&str) -> bool) -> f64 {
    let start = Instant::now();
    until(terminal.press(keys), start, shows)
}

/// The share of one core that the program used meanwhile, in percent.
pub fn cpu_percent(terminal: &Terminal, work: impl FnOnce()) -> f64 {
    let ticks = || {
        let stat = fs::read_to_string(format!("/proc/{}/stat", terminal.pid())).unwrap();
        stat.rsplit(')')
            .next()
            .unwrap()
            .split_whitespace()
            .skip(11)
            .take(2)
            .map(|field| field.parse::<f64>().unwrap())
            .sum::<f64>()
    };
    let before = ticks();
    let took = seconds(work);
    100.0 * (ticks() - before) / TICKS_PER_SECOND / took
}

/// `VmHWM` for the peak, `VmRSS` for the present.
pub fn mebibytes(terminal: &Terminal, field: &str) -> f64 {
    let status = fs::read_to_string(format!("/proc/{}/status", terminal.pid())).unwrap();
    let line = status.lines().find(|line| line.starts_with(field)).unwrap();
    line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap() / 1024.0
}

pub fn show_time(seconds: f64) -> String {
    match seconds {
        _ if seconds.is_nan() => "-".to_owned(),
        ..0.01 => format!("{:.1} ms", 1000.0 * seconds),
        ..1.0 => format!("{:.0} ms", 1000.0 * seconds),
        _ => format!("{seconds:.2} s"),
    }
}
