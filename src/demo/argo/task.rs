//! One object's part in a sync: applied, run as a hook, or pruned.

use serde_json::{Value, json};

use super::{Managed, images, is_hook, resource_id};
use crate::{
    api::argo::{HOOK_ANNOTATION, HOOK_POLICY_ANNOTATION, Health, ResourceId, SyncOperation},
    demo::stage::{Stage, body, key_of, merged, word},
    model::Ref,
    systems::argo::health::assess,
};

const PHASES: [&str; 3] = ["PreSync", "Sync", "PostSync"];

#[derive(Clone, Copy, PartialEq, strum::IntoStaticStr)]
pub enum Progress {
    Running,
    Succeeded,
    Failed,
}

pub struct Task {
    key: Ref,
    manifest: Value,
    /// It is live but not in Git.
    is_extra: bool,
    /// `None` until it has started.
    pub progress: Option<Progress>,
    status: &'static str,
    message: String,
}

/// The tasks of a sync, in the order of their phases. A selective sync or a rollback runs no hooks.
pub fn plan(managed: &Managed, manifests: Vec<Value>, sync: &SyncOperation) -> Vec<Task> {
    let task = |manifest: Value, is_extra| Task {
        key: key_of(&manifest),
        manifest,
        is_extra,
        progress: None,
        status: "Synced",
        message: String::new(),
    };
    let mut tasks: Vec<Task> = manifests.into_iter().map(|manifest| task(manifest, false)).collect();
    let extras =
        managed.live.iter().filter(|live| !is_hook(&body(live)) && tasks.iter().all(|task| task.key != live.key));
    tasks.splice(..0, extras.map(|live| task(Value::clone(&body(live)), true)).collect::<Vec<_>>());
    let names = |chosen: &ResourceId, key: &Ref| chosen.ty() == key.ty && chosen.name == key.name;
    tasks.retain(|task| match task.is_hook() {
        true => sync.resources.is_empty() && sync.sync_strategy.apply.is_none(),
        false => sync.resources.is_empty() || sync.resources.iter().any(|chosen| names(chosen, &task.key)),
    });
    tasks.sort_by_key(|task| PHASES.iter().position(|&phase| phase == task.phase()));
    tasks
}

impl Task {
    pub fn is_hook(&self) -> bool {
        is_hook(&self.manifest)
    }

    pub fn phase(&self) -> &str {
        self.manifest["metadata"]["annotations"][HOOK_ANNOTATION].as_str().unwrap_or("Sync")
    }

    /// What an operation says while it waits for this task.
    pub fn awaited(&self) -> String {
        let (what, key) = (if self.is_hook() { "completion of hook" } else { "healthy state of" }, &self.key);
        format!("waiting for {what} {}/{}/{}", key.ty.group, key.ty.kind, key.name)
    }

    pub fn start(&mut self, stage: &Stage, sync: &SyncOperation) {
        let name = format!("{}/{}", self.key.ty.to_string().to_lowercase(), self.key.name);
        (self.status, self.message) = match (self.is_extra, sync.dry_run) {
            (true, _) if !sync.prune => ("PruneSkipped", "ignored (requires pruning)".to_owned()),
            (true, true) => ("Pruned", "pruned (dry run)".to_owned()),
            (true, false) => {
                stage.store.delete(&self.key);
                ("Pruned", "pruned".to_owned())
            }
            (false, true) => ("Synced", format!("{name} configured (dry run)")),
            (false, false) => {
                self.delete_if(stage, "BeforeHookCreation");
                ("Synced", format!("{name} {}", stage.apply(self.manifest.clone())))
            }
        };
        self.progress = Some(if self.is_extra || sync.dry_run { Progress::Succeeded } else { Progress::Running });
    }

    /// Takes a running task's result from its object's health.
    pub fn observe(&mut self, stage: &Stage) {
        if self.progress != Some(Progress::Running) {
            return;
        }
        let Some(live) = stage.store.get(&self.key) else {
            return self.fail(format!("Resource {} is missing, it might have been deleted", self.key));
        };
        let condition = word(&body(&live)["status"]["conditions"][0]["message"]).to_owned();
        match assess(&live).map_or(Health::Healthy, |verdict| verdict.status) {
            Health::Healthy if self.is_hook() => (self.progress, self.message) = (Some(Progress::Succeeded), condition),
            Health::Healthy => self.progress = Some(Progress::Succeeded),
            Health::Degraded => self.fail(condition),
            _ => {}
        }
    }

    pub fn terminate(&mut self, stage: &Stage) {
        if self.is_hook() && self.progress == Some(Progress::Running) {
            stage.store.delete(&self.key);
            self.fail("Terminated".to_owned());
        }
    }

    fn fail(&mut self, message: String) {
        (self.progress, self.message) = (Some(Progress::Failed), message);
    }

    pub fn delete_if(&self, stage: &Stage, policy: &str) {
        if word(&self.manifest["metadata"]["annotations"][HOOK_POLICY_ANNOTATION]).contains(policy) {
            stage.store.delete(&self.key);
        }
    }

    /// Its entry in `syncResult.resources`, once it has started.
    pub fn result(&self) -> Option<Value> {
        let progress: &str = self.progress?.into();
        let outcome = json!({
            "syncPhase": self.phase(), "hookType": self.is_hook().then(|| self.phase()), "hookPhase": progress,
            "status": self.status, "message": self.message,
            "images": Some(images(&self.manifest).collect::<Vec<_>>()).filter(|images| !images.is_empty()),
        });
        Some(merged(resource_id(&self.manifest), &outcome))
    }
}
