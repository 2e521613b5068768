//! Findings that any reconciled object can have, and the row that follows from them.

use chrono::TimeDelta;
use serde::Deserialize;

use super::Cells;
use crate::{
    api::Object,
    model::{Finding, Severity, State, Str, Summary, Time, Unread},
    systems::shared::summary_of,
    world::World,
};

/// How long a working controller may take to notice an edit.
const PATIENCE: TimeDelta = TimeDelta::minutes(2);

/// Codes are phrases, so the first one serves as the cause that groups rows: `cannot pull image`.
pub fn summary(findings: &[Finding], since: Option<Time>, facts: Cells) -> Summary {
    let cause = findings.first().map(|finding| finding.code.replace('-', " ")).unwrap_or_default();
    Summary { cause: cause.into(), since, facts: Some(Box::new(facts)), ..summary_of(findings) }
}

/// A risk that leaves the object's state alone: for now it runs as it should.
pub fn warning(code: &'static str, summary: impl Into<String>) -> Finding {
    Finding::new(code, State::Ok, summary).severity(Severity::Warning)
}

/// Says that a verdict lacks something. Nothing is said while it is still on its way.
pub fn unreadable(code: &'static str, what: &str, unread: &Unread) -> Option<Finding> {
    (*unread != Unread::Loading).then(|| {
        Finding::new(code, State::Unknown, format!("cannot read {what}: {unread}"))
            .next("Until that can be read, a fault there would not show here.")
    })
}

/// Marks a status that is older than its spec, or missing.
pub fn lag(object: &Object, observed: Option<i64>, world: &World) -> Option<Finding> {
    let generation = object.meta.generation;
    let (code, summary) = match observed {
        Some(observed) if observed >= generation => return None,
        Some(observed) => {
            ("status-is-stale", format!("the status describes generation {observed}, and the spec is at {generation}"))
        }
        None => ("not-reconciled", "no controller has written a status yet".to_owned()),
    };
    let is_late = last_edit(object).is_some_and(|edit| world.has_passed(edit + PATIENCE));
    let state = if is_late { State::Unknown } else { State::Progressing };
    Some(Finding::new(code, state, summary).next("If this lasts, check that the controller is running."))
}

/// When anything but the status was last written.
fn last_edit(object: &Object) -> Option<Time> {
    #[derive(Deserialize)]
    struct Head {
        metadata: Managers,
    }
    #[derive(Deserialize)]
    struct Managers {
        #[serde(default, rename = "managedFields")]
        writes: Vec<Write>,
    }
    #[derive(Deserialize)]
    struct Write {
        subresource: Option<Str>,
        time: Option<Time>,
    }

    let writes = object.parse_as::<Head>().ok()?.metadata.writes;
    let edits = writes.iter().filter(|write| write.subresource.is_none()).filter_map(|write| write.time);
    edits.max().or(object.meta.creation_timestamp)
}
