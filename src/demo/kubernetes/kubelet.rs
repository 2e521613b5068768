//! Plays each pod's one container from the script for its image.

use std::collections::HashMap;

use chrono::TimeDelta;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    api::{
        Object, Typed,
        core::{Container, Pod},
    },
    demo::{stage::Stage, story::built_in},
    model::{Str, Time},
    text::timestamp,
};

const FIRST_BACK_OFF: i64 = 10;
const LONGEST_BACK_OFF: i64 = 300;

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
struct Script {
    image: String,
    namespace: Option<String>,
    only_in_the_past: bool,
    /// The image cannot be pulled.
    missing: bool,
    /// Until it exits, or with no exit code until it is ready.
    seconds: i64,
    exit: Option<i32>,
    log: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Act {
    CannotPull,
    Starting,
    Ready,
    Exited(i32),
    /// Waiting for the next restart, after the run that began at `last_run`.
    Crashed {
        code: i32,
        restarts: u32,
        last_run: Time,
    },
}

struct Played {
    script: Script,
    started: Time,
    lines_written: usize,
    act: Option<Act>,
}

pub struct Kubelet {
    scripts: Vec<Script>,
    pods: HashMap<Str, Played>,
}

impl Kubelet {
    pub fn new() -> Self {
        Self { scripts: built_in(include_str!("../data/images.yaml")), pods: HashMap::new() }
    }

    pub fn is_busy(&self) -> bool {
        self.pods.values().any(|played| played.act == Some(Act::Starting))
    }

    pub fn tick(&mut self, stage: &Stage) {
        let mut known = std::mem::take(&mut self.pods);
        for object in stage.list(Pod::TYPE, "") {
            let pod = object.decode::<Pod>().unwrap_or_default();
            let Some(container) = pod.spec.containers.first() else { continue };
            let mut played = known.remove(&object.meta.uid).unwrap_or_else(|| self.cast(stage, &object, container));
            played.write_log(stage, &object, container);
            let act = played.act_at(stage.now, pod.spec.restart_policy == "Always");
            if played.act.replace(act) != Some(act) {
                played.announce(act, stage, &object, container);
                stage.patch(&object, json!({"status": played.status(act, container)}));
            }
            self.pods.insert(object.meta.uid.clone(), played);
        }
    }

    fn cast(&self, stage: &Stage, pod: &Object, container: &Container) -> Played {
        let fits = |script: &&Script| {
            container.image.contains(&script.image)
                && script.namespace.as_ref().is_none_or(|namespace| pod.meta.namespace == *namespace)
                && (!script.only_in_the_past || stage.now < stage.opening)
        };
        let script = self.scripts.iter().find(fits).cloned().unwrap_or_default();
        Played { script, started: stage.now, lines_written: 0, act: None }
    }
}

impl Played {
    fn length(&self) -> TimeDelta {
        TimeDelta::seconds(self.script.seconds)
    }

    /// The lines are spread evenly over the run.
    fn write_log(&mut self, stage: &Stage, pod: &Object, container: &Container) {
        while let Some(line) = self.script.log.get(self.lines_written) {
            let at = self.started + self.length() * self.lines_written as i32 / self.script.log.len() as i32;
            if at > stage.now {
                break;
            }
            stage.store.append_log_at(&pod.key, &container.name, at, line);
            self.lines_written += 1;
        }
    }

    fn act_at(&self, now: Time, restarts_always: bool) -> Act {
        match self.script.exit {
            _ if self.script.missing => Act::CannotPull,
            _ if now < self.started + self.length() => Act::Starting,
            None => Act::Ready,
            Some(code) if !restarts_always => Act::Exited(code),
            Some(code) => {
                let next = |&(restarts, at): &(u32, Time)| {
                    Some((restarts + 1, at + self.length() + TimeDelta::seconds(back_off(restarts))))
                };
                let runs = std::iter::successors(Some((0, self.started)), next);
                let (restarts, last_run) =
                    runs.take_while(|&(_, at)| at + self.length() <= now).last().unwrap_or((0, self.started));
                Act::Crashed { code, restarts, last_run }
            }
        }
    }

    fn announce(&self, act: Act, stage: &Stage, pod: &Object, container: &Container) {
        let Container { name, image, .. } = container;
        match act {
            Act::CannotPull => stage.warn(pod, "Failed", format!("Failed to pull image \"{image}\": manifest unknown")),
            Act::Starting => stage.note(pod, "Started", format!("Started container {name}")),
            Act::Crashed { .. } => stage.warn(pod, "BackOff", format!("Back-off restarting failed container {name}")),
            Act::Ready | Act::Exited(_) => {}
        }
        if matches!(act, Act::Exited(_) | Act::Crashed { .. }) {
            stage.store.finish_log(&pod.key, name);
        }
    }

    fn status(&self, act: Act, container: &Container) -> Value {
        let Container { name, image, .. } = container;
        let waiting = |reason: &str, message: String| json!({"waiting": {"reason": reason, "message": message}});
        let ended = |code: i32, from: Time| {
            let (reason, to) = (if code == 0 { "Completed" } else { "Error" }, from + self.length());
            json!({"terminated": {"exitCode": code, "reason": reason, "startedAt": timestamp(from), "finishedAt": timestamp(to)}})
        };
        let mut status = json!({"name": name, "image": image, "ready": act == Act::Ready, "restartCount": 0});
        let phase;
        (phase, status["state"]) = match act {
            Act::CannotPull => (
                "Pending",
                waiting("ImagePullBackOff", format!("Back-off pulling image \"{image}\": manifest unknown")),
            ),
            Act::Starting | Act::Ready => ("Running", json!({"running": {"startedAt": timestamp(self.started)}})),
            Act::Exited(code) => (if code == 0 { "Succeeded" } else { "Failed" }, ended(code, self.started)),
            Act::Crashed { code, restarts, last_run } => {
                (status["restartCount"], status["lastState"]) = (restarts.into(), ended(code, last_run));
                (
                    "Running",
                    waiting(
                        "CrashLoopBackOff",
                        format!("back-off {}s restarting failed container={name}", back_off(restarts)),
                    ),
                )
            }
        };
        let ready = json!({"type": "Ready", "status": if act == Act::Ready { "True" } else { "False" }});
        json!({"phase": phase, "startTime": timestamp(self.started), "conditions": [ready], "containerStatuses": [status]})
    }
}

fn back_off(restarts: u32) -> i64 {
    (FIRST_BACK_OFF << restarts.min(5)).min(LONGEST_BACK_OFF)
}
