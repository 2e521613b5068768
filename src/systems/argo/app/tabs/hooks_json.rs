//! What `hooks -o json` prints.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::{
    api::Object,
    model::Read,
    systems::{
        argo::app::{
            Case,
            hooks::{Attempt, Course, Origin, Run, Scope, Step, attempts, log_of, log_text},
        },
        shared::Depth,
    },
    text,
    world::World,
};

const LOG_LINES: usize = 2000;

pub fn json(object: &Arc<Object>, world: &World) -> Read<Value> {
    let case = Case::new(object, world, Depth::Full)?;
    let attempts: Vec<_> = attempts(&case, Scope::LatestOperation).iter().map(|each| attempt(&case, each)).collect();
    Ok(json!({"attempts": attempts}))
}

fn attempt(case: &Case, attempt: &Attempt) -> Value {
    let (hooks, resources): (Vec<&Step>, _) = attempt.steps.iter().partition(|step| step.is_hook);
    json!({
        "attempt": attempt.number,
        "phase": attempt.phase,
        "revision": (!attempt.revisions.is_empty()).then(|| attempt.revisions.join(",")),
        "message": attempt.message,
        "dryRun": attempt.course == Course::DryRun,
        "deletion": attempt.course == Course::Deletion,
        "startedAt": attempt.started.map(text::timestamp),
        "finishedAt": attempt.ended.map(text::timestamp),
        "hooks": hooks.iter().map(|step| hook(case, step)).collect::<Vec<_>>(),
        "resources": resources.iter().map(|step| common(step, json!(step.applied))).collect::<Vec<_>>(),
    })
}

fn common(step: &Step, result: Value) -> Value {
    json!({
        "group": step.id.group,
        "kind": step.id.kind,
        "namespace": step.id.namespace,
        "name": step.id.name,
        "syncPhase": step.phase,
        "wave": step.wave,
        "result": result,
        "message": step.message,
    })
}

fn hook(case: &Case, step: &Step) -> Value {
    let run = step.own_run();
    let log = log_of(step, &[]).filter(|_| step.origin == Origin::Own).map(|source| log_text(case, &source, LOG_LINES));
    let mut hook = common(step, json!(step.result));
    hook["exitCode"] = json!(run.and_then(Run::exit_code));
    hook["log"] = json!(log.as_ref().and_then(|log| log.as_ref().ok()));
    hook["whyNoLog"] = json!(log.and_then(Result::err).map(|unread| unread.to_string()));
    hook["seconds"] = json!(run.and_then(|run| Some((run.ended()? - run.created()).num_seconds())));
    hook["deletePolicies"] = json!(step.run.as_ref().map(|run| run.spec().policies()));
    hook["resultTakenFrom"] = json!(match step.origin {
        Origin::Own => None,
        Origin::EarlierAttempt => Some("earlier attempt"),
        Origin::EarlierOperation => Some("earlier operation"),
    });
    hook["warnings"] = json!(run.map(|run| run.spec().misspellings()).unwrap_or_default());
    hook
}
