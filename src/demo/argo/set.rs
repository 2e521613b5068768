//! Generates a set's apps, and syncs them step by step.

use std::sync::Arc;

use itertools::Itertools;
use serde_json::{Map, Value, json};

use super::{NAMESPACE, request_sync, resource_id};
use crate::{
    api::{
        Object, Selector, Typed,
        argo::{Application, RESOURCES_FINALIZER, set::SET_REFRESH_ANNOTATION},
        core::Secret,
    },
    demo::stage::{Stage, body, fill, items, merged, owners, word},
};

const GENERATED: &str = "All applications have been generated successfully";

type Parameters = Map<String, Value>;

pub fn reconcile(stage: &Stage, set: &Object) {
    let whole = body(set);
    let steps = items(&whole["spec"]["strategy"]["rollingSync"]["steps"]);
    for parameters in items(&whole["spec"]["generators"]).iter().flat_map(|generator| generate(stage, generator)) {
        stage.apply(application(set, fill(&whole["spec"]["template"], &parameters), !steps.is_empty()));
    }
    let apps = stage.owned_by(set, Application::TYPE);
    let mut status =
        json!({"resources": apps.iter().map(|app| resource(&body(app))).collect_vec(), "resourcesCount": apps.len()});
    let mut conditions = vec![
        ("ErrorOccurred", "False", "ApplicationSetUpToDate", GENERATED.to_owned()),
        (
            "ParametersGenerated",
            "True",
            "ParametersGenerated",
            "Successfully generated parameters for all Applications".to_owned(),
        ),
        ("ResourcesUpToDate", "True", "ApplicationSetUpToDate", GENERATED.to_owned()),
    ];
    status["health"] = json!({"status": "Healthy", "message": GENERATED});
    if !steps.is_empty() {
        let mut entries = apps
            .iter()
            .map(|app| Entry::follow(stage, app, steps, items(&whole["status"]["applicationStatus"])))
            .collect_vec();
        conditions.push(match roll(stage, steps, &mut entries) {
            Some(step) => {
                let message = format!("ApplicationSet is performing rollout of step {step}");
                status["health"] = json!({"status": "Progressing", "message": message});
                ("RolloutProgressing", "True", "ApplicationSetModified", message)
            }
            None => (
                "RolloutProgressing",
                "False",
                "ApplicationSetRolloutComplete",
                "ApplicationSet Rollout has completed".to_owned(),
            ),
        });
        status["applicationStatus"] = entries.into_iter().map(|entry| entry.stored).collect();
    }
    let condition = |(kind, truth, reason, message): (&str, &str, &str, String)| {
        let same = items(&whole["status"]["conditions"])
            .iter()
            .find(|last| last["type"] == kind && last["message"] == message);
        let fresh = || json!({"type": kind, "status": truth, "reason": reason, "message": message, "lastTransitionTime": stage.stamp()});
        same.cloned().unwrap_or_else(fresh)
    };
    status["conditions"] = conditions.into_iter().map(condition).collect();
    let metadata = if set.meta.annotation(SET_REFRESH_ANNOTATION).is_some() {
        json!({"annotations": {SET_REFRESH_ANNOTATION: null}})
    } else {
        json!({})
    };
    stage.patch(set, json!({"metadata": metadata, "status": status}));
}

/// The three generators that the story uses.
fn generate(stage: &Stage, generator: &Value) -> Vec<Parameters> {
    if let [left, right] = items(&generator["matrix"]["generators"]) {
        let pairs = generate(stage, left).into_iter().cartesian_product(generate(stage, right));
        return pairs.map(|(left, right)| left.into_iter().chain(right).collect()).collect();
    }
    if let Ok(Some(selector)) = serde_json::from_value::<Option<Selector>>(generator["clusters"]["selector"].clone()) {
        let secrets =
            stage.list(Secret::TYPE, NAMESPACE).into_iter().filter(|secret| selector.matches(&secret.meta.labels));
        let cluster = |secret: Arc<Secret>| {
            ["name", "server"].into_iter().map(|key| (key.to_owned(), secret.text(key).into())).collect()
        };
        return secrets.filter_map(|secret| secret.decode().ok()).map(cluster).collect();
    }
    items(&generator["list"]["elements"]).iter().filter_map(|element| element.as_object().cloned()).collect()
}

fn application(set: &Object, rendered: Value, is_rolling: bool) -> Value {
    let metadata = json!({"namespace": NAMESPACE, "finalizers": [RESOURCES_FINALIZER], "ownerReferences": owners(set)});
    let mut app =
        merged(rendered, &json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": metadata}));
    if is_rolling {
        app["spec"]["syncPolicy"]["automated"]["enabled"] = false.into();
    }
    app
}

fn resource(app: &Value) -> Value {
    let status = &app["status"];
    merged(
        resource_id(app),
        &json!({"status": status["sync"]["status"], "health": {"status": status["health"]["status"]}}),
    )
}

/// An item of `status.applicationStatus`.
struct Entry<'a> {
    app: &'a Object,
    /// From 1.
    step: Option<usize>,
    stored: Value,
}

impl<'a> Entry<'a> {
    /// Moves the app's entry as far as the app itself has gone.
    fn follow(stage: &Stage, app: &'a Object, steps: &[Value], stored: &[Value]) -> Self {
        let selects = |step: &Value| {
            serde_json::from_value(json!({"matchExpressions": step["matchExpressions"]}))
                .is_ok_and(|selector: Selector| selector.matches(&app.meta.labels))
        };
        let step = steps.iter().position(selects).map(|index| index + 1);
        let stored = stored.iter().find(|entry| entry["application"] == app.meta.name.as_str()).cloned();
        let fresh =
            || json!({"application": app.meta.name, "step": step.map_or("-1".to_owned(), |step| step.to_string())});
        let mut entry = Self { app, step, stored: stored.unwrap_or_else(fresh) };
        let status = &body(app)["status"];
        let revisions = json!([word(&status["sync"]["revision"])]);
        let (is_synced, is_healthy) = (status["sync"]["status"] == "Synced", status["health"]["status"] == "Healthy");
        if entry.stored["targetRevisions"] != revisions {
            entry.stored["targetRevisions"] = revisions;
            entry.go(stage, "Waiting", "Application has pending changes, setting status to Waiting");
        }
        match entry.status() {
            "Waiting" if is_synced => {
                entry.go(stage, "Progressing", "Application resource has synced, updating status to Progressing")
            }
            "Pending" if status["operationState"].is_object() => {
                entry.go(
                    stage,
                    "Progressing",
                    "Application resource became Progressing, updating status from Pending to Progressing",
                );
            }
            "Progressing" if is_synced && is_healthy => {
                entry.go(
                    stage,
                    "Healthy",
                    "Application resource became Healthy, updating status from Progressing to Healthy",
                );
            }
            _ => {}
        }
        entry
    }

    fn status(&self) -> &str {
        word(&self.stored["status"])
    }

    fn go(&mut self, stage: &Stage, status: &str, message: &str) {
        json_patch::merge(
            &mut self.stored,
            &json!({"status": status, "message": message, "lastTransitionTime": stage.stamp()}),
        );
    }
}

/// Starts what the first unfinished step has room for, and returns that step.
fn roll(stage: &Stage, steps: &[Value], entries: &mut [Entry]) -> Option<usize> {
    let step = entries.iter().filter(|entry| entry.status() != "Healthy").filter_map(|entry| entry.step).min()?;
    let members = entries.iter_mut().filter(|entry| entry.step == Some(step)).collect_vec();
    let limit = match &steps[step - 1]["maxUpdate"] {
        Value::Number(number) => number.as_u64().unwrap_or(0) as usize,
        Value::String(share) => (share.trim_end_matches('%').parse().unwrap_or(0) * members.len() / 100).max(1),
        _ => usize::MAX,
    };
    let in_flight = members.iter().filter(|entry| matches!(entry.status(), "Pending" | "Progressing")).count();
    let is_ready = |entry: &&mut Entry| {
        let app = body(entry.app);
        entry.status() == "Waiting" && app["status"]["sync"].is_object() && app["operation"].is_null()
    };
    for entry in members.into_iter().filter(is_ready).take(limit.saturating_sub(in_flight)) {
        entry.go(
            stage,
            "Pending",
            "Application moved to Pending status, watching for the Application resource to start Progressing",
        );
        request_sync(stage, entry.app, json!({"username": "applicationset-controller", "automated": true}), true);
    }
    Some(step)
}
