//! The wait between two attempts.

use chrono::TimeDelta;

use super::Case;
use crate::{
    api::argo::{Backoff, OperationState, duration_or_seconds},
    model::{Finding, State, Time},
    text,
};

/// A sync that retries without limit needs a person once it has failed this often.
const PATIENCE: u32 = 3;

/// What a failure that will be retried makes of the app.
pub fn state_of(state: &OperationState) -> State {
    let is_endless = state.operation.retry.limit.is_some_and(|limit| limit < 0);
    if is_endless && state.retry_count >= PATIENCE { State::Attention } else { State::Progressing }
}

pub fn backoff(case: &Case, state: &OperationState) -> Finding {
    let now = case.world.now();
    let due = due(state).filter(|&due| due > now);
    let when = due.map_or("is due".to_owned(), |due| format!("in {}", text::age(due - now)));
    if let Some(due) = due {
        case.world.recheck_at(now + TimeDelta::seconds(if (due - now).num_minutes() < 3 { 1 } else { 30 }));
    }
    let limit =
        state.operation.retry.limit.filter(|&limit| limit >= 0).map(|limit| format!(" of {limit}")).unwrap_or_default();
    let starts = due.map(|due| {
        format!("It starts at {}: the controller waits one step longer than its message says.", text::timestamp(due))
    });
    Finding::new("retry-backoff", state_of(state), format!("retry {}{limit} {when}", state.retry_count))
        .evidence(starts.unwrap_or_default())
        .next("Wait, or terminate and sync: a retry does not wait for a fix, and a new sync is refused until it ends.")
        .link(case.sync_again())
}

fn due(state: &OperationState) -> Option<Time> {
    let Backoff { duration, factor, max_duration } = state.operation.retry.backoff.clone().unwrap_or_default();
    let seconds = |text: Option<&str>, default| match text.filter(|text| !text.is_empty()) {
        Some(text) => duration_or_seconds(text).map(TimeDelta::as_seconds_f64),
        None => Some(default),
    };
    let wait = seconds(duration.as_deref(), 5.0)? * (factor.unwrap_or(2) as f64).powf(state.retry_count.into());
    let cap = seconds(max_duration.as_deref(), 180.0)?;
    let wait = if cap > 0.0 { wait.min(cap) } else { wait };
    state.finished_at?.checked_add_signed(TimeDelta::try_seconds(wait as i64)?)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_wait_grows_by_the_factor_from_the_first_retry_and_stops_at_the_cap() {
        let wait = |count: u32, backoff| {
            let state = json!({"finishedAt": "2027-01-01T00:00:00Z", "retryCount": count, "operation": {"retry": {"backoff": backoff}}});
            let state: OperationState = serde_json::from_value(state).unwrap();
            due(&state).map(|due| (due - state.finished_at.unwrap()).num_seconds())
        };
        assert_eq!(wait(1, json!({"duration": "10s", "factor": 3})), Some(30));
        assert_eq!(wait(2, json!({"duration": "10", "factor": 3})), Some(90));
        assert_eq!(wait(1, json!(null)), Some(10));
        assert_eq!(wait(4000, json!({"maxDuration": "1h30m"})), Some(5400));
        assert_eq!(wait(4000, json!({"maxDuration": "0"})), None);
        assert_eq!(wait(1, json!({"duration": "soon"})), None);
    }
}
