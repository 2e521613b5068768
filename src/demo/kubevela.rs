//! A pretend KubeVela: it runs workflows one step at a time, records trackers and collects garbage.

use std::{collections::HashSet, sync::Arc};

use serde_json::{Value, json};

use super::{
    edits::Edits,
    stage::{Stage, body, items, key, key_of, merged, owners, word},
};
use crate::{
    api::{
        Live, Object, Typed,
        kubevela::{
            APP_NAME, APP_NAMESPACE, APP_UID, Application, COMPONENT, GarbagePolicy, Release, Strategy, Tracker,
        },
    },
    model::{Labels, Ref},
};

const API_VERSION: &str = "core.oam.dev/v1beta1";
const RELEASE: Release = Release::ORPHAN_KEEPS;

pub struct Controller(Edits);

impl Controller {
    pub fn new() -> Self {
        Self(Edits::read(include_str!("data/kubevela.yaml")))
    }

    pub fn tick(&mut self, stage: &Stage) {
        self.0.tick(stage);
        for app in stage.list(Application::TYPE, "").iter().filter_map(|app| app.typed::<Application>().ok()) {
            let policy = GarbagePolicy::merged(&app.spec.policies, RELEASE).unwrap_or_default();
            Reconcile { stage, app, policy }.run();
        }
        sweep(stage);
    }
}

struct Reconcile<'a> {
    stage: &'a Stage,
    app: Live<Application>,
    policy: GarbagePolicy,
}

impl Reconcile<'_> {
    fn run(&self) {
        let status = match self.app.status.workflow.as_ref().filter(|_| self.app.is_observed()) {
            Some(run) if run.finished => return,
            Some(run) if run.terminated => self.ended("workflowTerminated", "terminated"),
            Some(run) if run.suspend => json!({"status": "workflowSuspending", "workflow": {"status": "suspending"}}),
            Some(_) => self.advance(),
            None => self.begin(),
        };
        self.stage.patch(&self.app.object, json!({"status": status}));
    }

    fn revision(&self) -> String {
        format!("{}-v{}", self.app.name(), self.app.meta().generation)
    }

    fn record_revision(&self, status: &Value) {
        let metadata = json!({
            "name": self.revision(), "namespace": self.app.meta().namespace,
            "labels": {APP_NAME: self.app.name()}, "ownerReferences": owners(&self.app.object),
        });
        self.stage.apply(
            json!({"apiVersion": API_VERSION, "kind": "ApplicationRevision", "metadata": metadata, "status": status}),
        );
    }

    fn begin(&self) -> Value {
        self.record_revision(&json!({}));
        let (generation, now) = (self.app.meta().generation, self.stage.stamp());
        let conditions = ["Parsed", "Revision", "Policy", "Render"]
            .map(|kind| json!({"type": kind, "status": "True", "reason": "Available", "lastTransitionTime": now}));
        json!({
            "status": "runningWorkflow", "observedGeneration": generation, "conditions": conditions, "services": [],
            "latestRevision": {"name": self.revision(), "revision": generation},
            "workflow": {
                "appRevision": self.revision(), "mode": "StepByStep-DAG", "status": "executing", "startTime": now, "endTime": null,
                "finished": false, "suspend": false, "terminated": false, "steps": [],
            },
        })
    }

    fn ended(&self, phase: &str, outcome: &str) -> Value {
        self.record_revision(
            &json!({"succeeded": outcome == "succeeded", "workflow": {"status": outcome, "finished": true}}),
        );
        json!({"status": phase, "workflow": {"status": outcome, "finished": true, "endTime": self.stage.stamp()}})
    }

    /// Runs the first step that has not succeeded.
    fn advance(&self) -> Value {
        let whole = body(&self.app.object);
        let components = items(&whole["spec"]["components"]);
        let applying = |component: &Value| json!({"name": component["name"], "type": "apply-component", "properties": {"component": component["name"]}});
        let declared = whole["spec"]["workflow"]["steps"]
            .as_array()
            .cloned()
            .unwrap_or_else(|| components.iter().map(applying).collect());
        let mut steps = items(&whole["status"]["workflow"]["steps"]).to_vec();
        let earlier = steps.pop_if(|step| step["phase"] != "succeeded");
        let Some(step) = declared.get(steps.len()) else {
            self.mark_outdated();
            return self.ended("running", "succeeded");
        };
        let mut services = items(&whole["status"]["services"]).to_vec();
        let outcome = match components.iter().find(|component| component["name"] == step["properties"]["component"]) {
            Some(component) => {
                let service = self.dispatch(component);
                let is_healthy = service["healthy"] == true;
                services.retain(|each| each["name"] != service["name"]);
                services.push(service);
                (!is_healthy).then(|| json!({"phase": "running", "reason": "Wait", "message": "wait healthy"}))
            }
            None => earlier.is_none().then(|| json!({"phase": "suspending", "reason": "Suspend"})),
        };
        let outcome = outcome.unwrap_or_else(|| json!({"phase": "succeeded", "lastExecuteTime": self.stage.stamp()}));
        let started = earlier.map_or_else(|| self.stage.stamp().into(), |earlier| earlier["firstExecuteTime"].clone());
        let is_suspended = outcome["phase"] == "suspending";
        steps.push(merged(
            json!({"id": step["name"], "name": step["name"], "type": step["type"], "firstExecuteTime": started}),
            &outcome,
        ));
        json!({"status": "runningWorkflow", "services": services, "workflow": {"status": "executing", "suspend": is_suspended, "steps": steps}})
    }

    /// Applies the component's objects, and returns its entry in `services`.
    fn dispatch(&self, component: &Value) -> Value {
        let (name, namespace) = (word(&component["name"]), &self.app.meta().namespace);
        let labels = [(APP_NAME, self.app.name()), (APP_NAMESPACE, namespace), (COMPONENT, name)];
        let metadata = json!({"metadata": {"namespace": namespace, "labels": Value::from_iter(labels)}});
        let mut service = json!({"name": name, "namespace": namespace, "healthy": true});
        for manifest in render(component).into_iter().map(|manifest| merged(manifest, &metadata)) {
            self.track(&manifest, name, &labels.into_iter().collect());
            self.stage.apply(manifest.clone());
            if let Some(live) = self.stage.store.get(&key_of(&manifest)).filter(|_| manifest["kind"] == "Deployment") {
                let status = &body(&live)["status"];
                let is_ready = status["observedGeneration"] == live.meta.generation
                    && status["readyReplicas"] == 1
                    && status["replicas"] == 1;
                let definition = json!({"apiVersion": "apps/v1", "kind": "Deployment"});
                service = merged(
                    service,
                    &json!({"healthy": is_ready, "message": format!("Ready:{}/1", u8::from(is_ready)), "workloadDefinition": definition}),
                );
            }
        }
        service
    }

    fn track(&self, manifest: &Value, component: &str, labels: &Labels) {
        let (object, meta) = (key_of(manifest), self.app.meta());
        let rule =
            self.policy.rules.iter().find(|rule| rule.selector.matches(&object.ty.kind, &object.name, labels, RELEASE));
        let (name, spec) = match rule {
            Some(_) => (format!("{}-{}", meta.name, meta.namespace), json!({"type": "root"})),
            None => (
                format!("{}-{}", self.revision(), meta.namespace),
                json!({"type": "versioned", "applicationGeneration": meta.generation}),
            ),
        };
        let entry = json!({
            "apiVersion": manifest["apiVersion"], "kind": object.ty.kind, "namespace": object.namespace, "name": object.name,
            "component": component, "raw": manifest, "skipGC": rule.is_some_and(|rule| rule.strategy == Strategy::Never),
        });
        let mut entries =
            self.stage.store.get(&key(Tracker::TYPE, "", &name)).map(|tracker| entries(&tracker)).unwrap_or_default();
        if !entries.contains(&entry) {
            entries.push(entry);
        }
        let labels = json!({APP_NAME: meta.name, APP_NAMESPACE: meta.namespace, APP_UID: meta.uid});
        self.stage.apply(json!({
            "apiVersion": API_VERSION, "kind": "ResourceTracker", "spec": merged(spec, &json!({"managedResources": entries})),
            "metadata": {"name": name, "labels": labels, "finalizers": ["resourcetracker.core.oam.dev/finalizer"]},
        }));
    }

    fn mark_outdated(&self) {
        let is_outdated = |tracker: &Arc<Object>| {
            let generation = body(tracker)["spec"]["applicationGeneration"].as_i64();
            tracker.meta.labels.get(APP_UID) == Some(&self.app.meta().uid)
                && generation.is_some_and(|each| each != self.app.meta().generation)
        };
        if !self.policy.keep_legacy_resource {
            self.stage
                .list(Tracker::TYPE, "")
                .into_iter()
                .filter(is_outdated)
                .for_each(|tracker| self.stage.store.delete(&tracker.key));
        }
    }
}

fn render(component: &Value) -> Vec<Value> {
    let (name, properties) = (&component["name"], &component["properties"]);
    if component["type"] != "webservice" {
        return items(&properties["objects"]).to_vec();
    }
    let (labels, container) = (json!({COMPONENT: name}), json!({"name": name, "image": properties["image"]}));
    let template =
        json!({"metadata": {"labels": labels}, "spec": {"restartPolicy": "Always", "containers": [container]}});
    let spec = json!({"replicas": 1, "selector": {"matchLabels": labels}, "template": template});
    vec![json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name}, "spec": spec})]
}

fn entries(tracker: &Object) -> Vec<Value> {
    items(&body(tracker)["spec"]["managedResources"]).to_vec()
}

/// Lets go of deleted trackers, and of those whose app is gone, with the objects that no other tracker holds.
fn sweep(stage: &Stage) {
    let apps = stage.list(Application::TYPE, "");
    let has_app = |tracker: &Object| apps.iter().any(|app| tracker.meta.labels.get(APP_UID) == Some(&app.meta.uid));
    let (kept, marked): (Vec<_>, Vec<_>) = stage
        .list(Tracker::TYPE, "")
        .into_iter()
        .partition(|tracker| tracker.meta.deletion_timestamp.is_none() && has_app(tracker));
    for tracker in marked {
        let held: HashSet<Ref> =
            kept.iter().flat_map(|each| entries(each)).map(|entry| key_of(&entry["raw"])).collect();
        let released =
            entries(&tracker).into_iter().filter(|entry| entry["skipGC"] != true).map(|entry| key_of(&entry["raw"]));
        released.filter(|object| !held.contains(object)).for_each(|object| stage.store.delete(&object));
        stage.store.delete(&tracker.key);
        stage.store.patch(&tracker.key, json!({"metadata": {"finalizers": null}}));
    }
}
