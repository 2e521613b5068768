//! syncdeck and its peers, timed from the outside against a real API server. Linux only.
//!
//! ```sh
//! cargo bench -- race 1000 10000   # against k9s, sofka and kubectl, where they are on PATH
//! cargo bench -- jobs              # every other feature, small and large
//! cargo bench -- soak 60           # memory over so many minutes of churn
//! cargo bench -- serve 10000       # only the server and its fleet, for a profiler
//! ```

mod fleet;
mod jobs;
mod measure;
mod race;
mod serve;
mod soak;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../../tests/product/support/mod.rs"]
mod support;

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    let numbers: Vec<usize> = words.iter().filter_map(|word| word.parse().ok()).collect();
    match words.first().map(String::as_str) {
        None => race::run(&[1000, 10_000], &[]),
        Some("race") => race::run(&numbers, &words[1 + numbers.len()..]),
        Some("jobs") => jobs::run(&words[1..]),
        Some("soak") => soak::run(numbers.first().copied().unwrap_or(60)),
        Some("serve") => serve::run(numbers.first().copied().unwrap_or(10_000)),
        Some(other) => eprintln!("`{other}` is not race, jobs, soak or serve"),
    }
}
