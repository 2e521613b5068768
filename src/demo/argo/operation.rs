//! Runs an app's operation: phase by phase, with retries and termination.

use chrono::TimeDelta;
use serde_json::{Value, json};

use super::{
    Managed,
    task::{self, Progress, Task},
};
use crate::{
    api::{
        Live,
        argo::{Application, Operation, Phase},
    },
    demo::{
        git::Git,
        stage::{Stage, body, items, merged},
    },
    model::Time,
};

const HISTORY_LIMIT: usize = 10;
const TASKS_FAILED: &str = "one or more synchronization tasks completed unsuccessfully";

pub struct Run {
    operation: Operation,
    revision: String,
    started: String,
    tasks: Vec<Task>,
    retries: u32,
    retry_at: Option<Time>,
}

impl Run {
    /// `None` if the operation ended at once, because its revision does not exist.
    pub fn start(stage: &Stage, git: &Git, managed: &Managed) -> Option<Self> {
        let app = &managed.app;
        let (operation, whole) = (app.operation.clone()?, body(&app.object));
        let wanted = &operation.sync.revisions.revision;
        let state = json!({"operation": whole["operation"], "phase": "Running", "startedAt": stage.stamp()});
        let Some(commit) = git.resolve(app.spec.source.as_ref()?, wanted) else {
            let message = format!("ComparisonError: unable to resolve '{wanted}' to a commit SHA");
            let state = merged(state, &json!({"phase": "Error", "message": message, "finishedAt": stage.stamp()}));
            stage.patch(&app.object, json!({"operation": null, "status": {"operationState": state}}));
            return None;
        };
        report(
            stage,
            app,
            merged(state, &json!({"syncResult": {"revision": commit.sha, "source": whole["spec"]["source"]}})),
        );
        let namespace = json!({"name": app.spec.destination.namespace});
        stage.apply(
            json!({"apiVersion": "v1", "kind": "Namespace", "metadata": namespace, "status": {"phase": "Active"}}),
        );
        let tasks = task::plan(managed, managed.manifests(commit), &operation.sync);
        Some(Self {
            operation,
            revision: commit.sha.clone(),
            started: stage.stamp(),
            tasks,
            retries: 0,
            retry_at: None,
        })
    }

    /// `None` once the operation has ended.
    pub fn advance(mut self, stage: &Stage, app: &Live<Application>) -> Option<Self> {
        if app.status.operation_state.as_ref().is_some_and(|state| state.phase == Phase::Terminating) {
            self.tasks.iter_mut().for_each(|task| task.terminate(stage));
            return self.finish(stage, app, "Failed", "Operation terminated");
        }
        match self.retry_at {
            Some(at) if stage.now < at => Some(self),
            Some(_) => {
                self.retry_at = None;
                self.tasks.iter_mut().for_each(|task| task.progress = None);
                report(
                    stage,
                    app,
                    json!({"message": format!("Retrying operation. Attempt #{}", self.retries), "finishedAt": null}),
                );
                Some(self)
            }
            None => self.work(stage, app),
        }
    }

    fn work(mut self, stage: &Stage, app: &Live<Application>) -> Option<Self> {
        self.tasks.iter_mut().for_each(|task| task.observe(stage));
        if self.with(Some(Progress::Failed)).is_some() {
            return self.fail(stage, app);
        }
        while self.with(Some(Progress::Running)).is_none()
            && let Some(phase) = self.with(None).map(|next| next.phase().to_owned())
        {
            self.tasks
                .iter_mut()
                .filter(|task| task.phase() == phase)
                .for_each(|task| task.start(stage, &self.operation.sync));
        }
        // The health of the last resources is not awaited.
        match self.with(Some(Progress::Running)).filter(|task| task.is_hook() || self.with(None).is_some()) {
            Some(task) => {
                report(stage, app, self.state(&task.awaited()));
                Some(self)
            }
            None => {
                self.clean_up(stage, "HookSucceeded");
                self.finish(stage, app, "Succeeded", "successfully synced (all tasks run)")
            }
        }
    }

    fn with(&self, progress: Option<Progress>) -> Option<&Task> {
        self.tasks.iter().find(|task| task.progress == progress)
    }

    fn clean_up(&self, stage: &Stage, policy: &str) {
        let ran = self.tasks.iter().filter(|task| task.progress.is_some() && !self.operation.sync.dry_run);
        ran.for_each(|task| task.delete_if(stage, policy));
    }

    /// As in Argo CD, the hook and its log are deleted before the failure is reported.
    fn fail(mut self, stage: &Stage, app: &Live<Application>) -> Option<Self> {
        self.clean_up(stage, "HookFailed");
        if i64::from(self.retries) >= self.operation.retry.limit.unwrap_or(0) {
            let retried = if self.retries > 0 { format!(" (retried {} times).", self.retries) } else { String::new() };
            return self.finish(stage, app, "Failed", &format!("{TASKS_FAILED}{retried}"));
        }
        self.retries += 1;
        let at = *self.retry_at.insert(stage.now + self.back_off());
        let message = format!("{TASKS_FAILED}. Retrying attempt #{} at {}.", self.retries, at.format("%-I:%M%p"));
        report(
            stage,
            app,
            merged(self.state(&message), &json!({"finishedAt": stage.stamp(), "retryCount": self.retries})),
        );
        Some(self)
    }

    fn back_off(&self) -> TimeDelta {
        let backoff = self.operation.retry.backoff.clone().unwrap_or_default();
        let first = backoff
            .duration
            .and_then(|text| humantime::parse_duration(&text).ok())
            .map_or(5, |first| first.as_secs() as i64);
        TimeDelta::seconds(first * backoff.factor.unwrap_or(2).pow(self.retries))
    }

    fn state(&self, message: &str) -> Value {
        json!({"message": message, "syncResult": {"resources": self.tasks.iter().filter_map(Task::result).collect::<Vec<_>>()}})
    }

    fn finish(self, stage: &Stage, app: &Live<Application>, phase: &str, message: &str) -> Option<Self> {
        let state = merged(self.state(message), &json!({"phase": phase, "finishedAt": stage.stamp()}));
        let (mut status, sync) = (json!({"operationState": state}), &self.operation.sync);
        if phase == "Succeeded" && !sync.dry_run && sync.resources.is_empty() {
            status["history"] = self.history(stage, app).into();
        }
        stage.patch(&app.object, json!({"operation": null, "status": status}));
        let event = format!("Sync operation to {}", self.revision);
        match phase {
            "Succeeded" => stage.note(&app.object, "OperationCompleted", format!("{event} succeeded")),
            _ => stage.warn(&app.object, "OperationCompleted", format!("{event} failed: {message}")),
        }
        None
    }

    fn history(&self, stage: &Stage, app: &Live<Application>) -> Vec<Value> {
        let (whole, initiator) = (body(&app.object), &self.operation.initiated_by);
        let entry = json!({
            "id": app.status.history.last().map_or(0, |last| last.id + 1), "revision": self.revision,
            "source": whole["spec"]["source"], "initiatedBy": {"username": initiator.username, "automated": initiator.automated},
            "deployStartedAt": self.started, "deployedAt": stage.stamp(),
        });
        let earlier = items(&whole["status"]["history"]);
        earlier[earlier.len().saturating_sub(HISTORY_LIMIT - 1)..].iter().cloned().chain([entry]).collect()
    }
}

fn report(stage: &Stage, app: &Live<Application>, state: Value) {
    stage.patch(&app.object, json!({"status": {"operationState": state}}));
}
