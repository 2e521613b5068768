//! What `rollout -o json` prints.

use std::sync::Arc;

use serde_json::{Value, json};

use crate::{
    api::Object,
    model::Read,
    systems::{
        argo::set::{
            findings::Diagnosis,
            member::Member,
            rollout::{Rollout, Step},
        },
        shared::Depth,
    },
    text,
    world::World,
};

pub fn json(set: &Arc<Object>, world: &World) -> Read<Value> {
    let rollout = Rollout::read(set, Depth::Full, world)?;
    let diagnosis = Diagnosis::of(&rollout, world);
    Ok(json!({
        "summary": diagnosis.progress().line,
        "currentStep": rollout.current,
        "steps": rollout.steps.iter().map(step).collect::<Vec<_>>(),
        "blockers": rollout.blockers().map(|member| &member.name).collect::<Vec<_>>(),
        "unmatched": rollout.unmatched.iter().map(|member| &member.name).collect::<Vec<_>>(),
        "findings": diagnosis.into_findings(),
    }))
}

fn step(step: &Step) -> Value {
    json!({
        "step": step.number,
        "matches": step.rule.to_string(),
        "maxUpdate": step.limit,
        "finished": step.finished,
        "apps": step.members.iter().map(app).collect::<Vec<_>>(),
    })
}

fn app(member: &Member) -> Value {
    let live = member.facts();
    json!({
        "name": member.name,
        "status": member.turn(),
        "message": member.entry.as_ref().map(|entry| &entry.message),
        "since": member.since().map(text::timestamp),
        "exists": member.row.is_some(),
        "sync": live.map(|app| &app.sync),
        "health": live.map(|app| &app.health),
        "operation": live.map(|app| &app.phase),
        "revision": live.map(|app| &app.revision),
    })
}
