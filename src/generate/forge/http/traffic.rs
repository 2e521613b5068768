//! Keeps all generators together polite: few requests at a time, and none to a host that has said to wait.

use std::{
    collections::BTreeMap,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use chrono::{DateTime, TimeDelta, Utc};
use parking_lot::Mutex;
use reqwest::StatusCode;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::Reply;
use crate::{
    generate::{Cause, forge::Outcome},
    model::Time,
    text,
};

const DEFAULT_WAIT_SECONDS: u64 = 60;
const MAX_WAIT_SECONDS: u64 = 3600;

static IN_FLIGHT: Semaphore = Semaphore::const_new(8);
static RESTING_UNTIL: Mutex<BTreeMap<String, Time>> = Mutex::new(BTreeMap::new());
static FETCHES: AtomicUsize = AtomicUsize::new(0);
static ANSWERED: AtomicUsize = AtomicUsize::new(0);

/// How many requests have been answered since fetching began, while any is under way.
pub fn answered_requests() -> Option<usize> {
    (FETCHES.load(Relaxed) > 0).then(|| ANSWERED.load(Relaxed))
}

/// Counts as a fetch under way until dropped.
pub struct Fetching(());

impl Fetching {
    pub fn start() -> Self {
        if FETCHES.fetch_add(1, Relaxed) == 0 {
            ANSWERED.store(0, Relaxed);
        }
        Self(())
    }
}

impl Drop for Fetching {
    fn drop(&mut self) {
        FETCHES.fetch_sub(1, Relaxed);
    }
}

pub async fn turn(host: &str) -> Outcome<SemaphorePermit<'static>> {
    let permit = IN_FLIGHT.acquire().await.map_err(Cause::unknown)?;
    match RESTING_UNTIL.lock().get(host).filter(|until| Utc::now() < **until) {
        Some(until) => Err(Cause::unknown(format!(
            "{host} has set a rate limit, so it is not asked until {}",
            text::timestamp(*until)
        ))),
        None => Ok(permit),
    }
}

/// GitHub reports a rate limit as a 403 with headers, and the others as a 429.
pub fn note(host: &str, reply: &Reply) {
    ANSWERED.fetch_add(1, Relaxed);
    let (retry_after, is_spent) = (reply.number_in("retry-after"), reply.number_in("x-ratelimit-remaining") == Some(0));
    if reply.status == StatusCode::TOO_MANY_REQUESTS
        || reply.status == StatusCode::FORBIDDEN && (is_spent || retry_after.is_some())
    {
        let reset =
            reply.number_in("x-ratelimit-reset").and_then(|at| DateTime::from_timestamp(at.try_into().ok()?, 0));
        let seconds = retry_after.or(reset.and_then(|at| (at - Utc::now()).num_seconds().try_into().ok()));
        let wait = TimeDelta::seconds(seconds.unwrap_or(DEFAULT_WAIT_SECONDS).min(MAX_WAIT_SECONDS) as i64);
        RESTING_UNTIL.lock().insert(host.to_owned(), Utc::now() + wait);
    }
}
