//! A set in three steps, which each test puts into the state that a controller left it in.

use chrono::{TimeDelta, Utc};
use json_patch::merge;
use serde_json::{Value, json};

use crate::support::{self, Program, Scene};

pub const OLD: &str = "1111111111111111111111111111111111111111";
pub const NEW: &str = "2222222222222222222222222222222222222222";

/// Each app's name and step.
const APPS: [(&str, usize); 4] = [("dev", 1), ("stage-eu", 2), ("stage-us", 2), ("prod", 3)];
const ENVS: [&str; 4] = ["lab", "dev", "staging", "prod"];

pub struct Shop {
    pub set: Value,
    pub apps: Vec<Value>,
    others: Vec<Value>,
}

pub fn ago(seconds: i64) -> String {
    syncdeck::text::timestamp(Utc::now() - TimeDelta::seconds(seconds))
}

/// An operation that ran at this revision.
pub fn ran(phase: &str, revision: &str) -> Value {
    let ended = (phase != "Running").then(|| ago(300));
    json!({"phase": phase, "startedAt": ago(320), "finishedAt": ended, "syncResult": {"revision": revision}})
}

/// An app that has seen the new commit, and whose last sync was this.
pub fn behind(operation: Value) -> Value {
    json!({"status": {"sync": {"status": "OutOfSync"}, "operationState": operation}})
}

/// A controller's workload with this many pods ready.
pub fn controller(name: &str, tag: &str, ready: u8) -> Value {
    let pod = json!({"spec": {"containers": [{"name": name, "image": format!("images.example.com/argocd:{tag}")}]}});
    json!({
        "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": format!("argocd-{name}-controller")},
        "spec": {"replicas": ready, "template": pod}, "status": {"readyReplicas": ready},
    })
}

impl Shop {
    /// Every app has deployed the new commit.
    pub fn rolled_out() -> Self {
        let step = |env: &str| json!({"matchExpressions": [{"key": "env", "operator": "In", "values": [env]}]});
        let set = json!({
            "apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet",
            "metadata": {"name": "shop", "creationTimestamp": ago(9000)},
            "spec": {
                "generators": [{"list": {"elements": []}}],
                "strategy": {"type": "RollingSync", "rollingSync": {"steps": [step("dev"), step("staging"), step("prod")]}},
                "template": {
                    "metadata": {"name": "{{name}}", "labels": {"env": "{{env}}"}},
                    "spec": {"project": "default", "destination": {"server": "https://kubernetes.default.svc"}},
                },
            },
            "status": {"applicationStatus": [], "conditions": [{"type": "ResourcesUpToDate", "status": "True"}]},
        });
        APPS.iter()
            .fold(Self { set, apps: Vec::new(), others: Vec::new() }, |shop, &(name, step)| shop.plus(name, step))
    }

    /// Step 2 is open, and all of it but `stage-eu` is done.
    pub fn at_step_two(turn: &str, stage_eu: Value) -> Self {
        Self::rolled_out().app("stage-eu", turn, stage_eu).waiting("prod")
    }

    pub fn failed() -> Self {
        Self::at_step_two("Progressing", behind(ran("Failed", NEW)))
    }

    /// Adds a finished app; step 0 is none.
    pub fn plus(mut self, name: &str, step: usize) -> Self {
        let owner = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "name": "shop", "uid": "1", "controller": true});
        self.apps.push(support::app(
            name,
            json!({
                "metadata": {"labels": {"env": ENVS[step]}, "ownerReferences": [owner], "creationTimestamp": ago(9000)},
                "status": {"sync": {"revision": NEW}, "operationState": ran("Succeeded", NEW)},
            }),
        ));
        self.entries().push(json!({
            "application": name, "status": "Healthy", "step": if step == 0 { "-1".into() } else { step.to_string() },
            "message": "Application resource became Healthy", "lastTransitionTime": ago(290), "targetRevisions": [NEW],
        }));
        self.generating(name, ENVS[step])
    }

    pub fn generating(mut self, name: &str, env: &str) -> Self {
        let elements = &mut self.set["spec"]["generators"][0]["list"]["elements"];
        elements.as_array_mut().unwrap().push(json!({"name": name, "env": env}));
        self
    }

    pub fn app(mut self, name: &str, turn: &str, changes: Value) -> Self {
        merge(self.apps.iter_mut().find(|app| app["metadata"]["name"] == name).unwrap(), &changes);
        self.entry(name, json!({"status": turn}))
    }

    pub fn waiting(self, name: &str) -> Self {
        self.app(name, "Waiting", behind(ran("Succeeded", OLD)))
    }

    /// An app that was last compared before the new commit.
    pub fn unaware(self, name: &str) -> Self {
        let status = json!({"sync": {"revision": OLD}, "reconciledAt": ago(330), "operationState": {"startedAt": ago(4000), "syncResult": {"revision": OLD}}});
        self.app(name, "Healthy", json!({"status": status})).entry(name, json!({"targetRevisions": [OLD]}))
    }

    pub fn entry(mut self, name: &str, changes: Value) -> Self {
        merge(self.entries().iter_mut().find(|entry| entry["application"] == name).unwrap(), &changes);
        self
    }

    pub fn set(mut self, changes: Value) -> Self {
        merge(&mut self.set, &changes);
        self
    }

    pub fn step(mut self, number: usize, changes: Value) -> Self {
        merge(&mut self.set["spec"]["strategy"]["rollingSync"]["steps"][number - 1], &changes);
        self
    }

    pub fn error(self, reason: &str, message: &str) -> Self {
        let error = json!({"type": "ErrorOccurred", "status": "True", "reason": reason, "message": message, "lastTransitionTime": ago(5)});
        self.set(json!({"status": {"conditions": [error]}}))
    }

    /// As a controller up to 3.2 words it.
    pub fn of_old_controller(mut self) -> Self {
        for entry in self.entries() {
            entry["message"] = "Application resource became Healthy.".into();
        }
        self
    }

    pub fn beside(mut self, object: Value) -> Self {
        self.others.push(object);
        self
    }

    fn entries(&mut self) -> &mut Vec<Value> {
        self.set["status"]["applicationStatus"].as_array_mut().unwrap()
    }

    pub fn files(&self) -> Program {
        let mut objects = [std::slice::from_ref(&self.set), &self.apps, &self.others].concat();
        objects.push(json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "AppProject", "metadata": {"name": "default"}, "spec": {}}));
        objects.iter_mut().for_each(|object| object["metadata"]["namespace"] = "argocd".into());
        Program::from_objects(&objects)
    }

    /// Creates it all, and returns the set as stored.
    pub fn create(&self, scene: &Scene) -> Value {
        self.apps.iter().chain(&self.others).for_each(|object| drop(scene.create(object)));
        scene.create(&self.set)
    }

    pub fn rollout(&self) -> Value {
        self.files().json("rollout appset/shop")
    }

    pub fn state(&self) -> Value {
        self.files().json("get appset shop")[0]["state"].take()
    }
}

pub fn codes(answer: &Value) -> Vec<&str> {
    answer["findings"].as_array().unwrap().iter().map(|finding| finding["code"].as_str().unwrap()).collect()
}

pub fn names(step: &Value) -> Vec<&str> {
    step["apps"].as_array().unwrap().iter().map(|app| app["name"].as_str().unwrap()).collect()
}
