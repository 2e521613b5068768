//! Objects as KubeVela writes them.

use std::io::Write;

use serde_json::{Value, json};

use crate::support::Program;
pub use crate::support::merged;

/// The app `shop`, at rest at its second generation.
pub fn app(changes: Value) -> Value {
    let app = json!({
        "apiVersion": "core.oam.dev/v1beta1", "kind": "Application",
        "metadata": {"name": "shop", "namespace": "shop", "uid": "app-1", "generation": 2, "annotations": {"oam.dev/kubevela-version": "v1.10.9"}},
        "spec": {"components": [{"name": "web", "type": "webservice"}]},
        "status": {
            "status": "running", "observedGeneration": 2, "latestRevision": {"name": "shop-v2", "revision": 2},
            "conditions": [{"type": "Ready", "status": "True", "reason": "ReconcileSuccess"}],
            "workflow": {"status": "succeeded", "finished": true, "steps": [step("web", "succeeded", "")]},
        },
    });
    merged(app, changes)
}

pub fn with_policy(properties: Value) -> Value {
    app(json!({"spec": {"policies": [{"name": "retention", "type": "garbage-collect", "properties": properties}]}}))
}

/// An app whose workflow of `prepare`, `gate` and `web` has got as far as these steps.
pub fn under_way(steps: Value, run: Value) -> Value {
    let declared = json!([
        {"name": "prepare", "type": "notification"},
        {"name": "gate", "type": "suspend"},
        {"name": "web", "type": "apply-component", "properties": {"component": "web"}},
    ]);
    let run = merged(json!({"status": "executing", "finished": false, "steps": steps}), run);
    app(json!({"spec": {"workflow": {"steps": declared}}, "status": {"status": "runningWorkflow", "workflow": run}}))
}

pub fn at_gate() -> Value {
    let steps = json!([step("prepare", "succeeded", ""), step("gate", "suspending", "Suspend")]);
    merged(
        under_way(steps, json!({"status": "suspending", "suspend": true})),
        json!({"status": {"status": "workflowSuspending"}}),
    )
}

pub fn step(name: &str, phase: &str, reason: &str) -> Value {
    let kind = if name == "gate" { "suspend" } else { "apply-component" };
    json!({"id": format!("id-{name}"), "name": name, "type": kind, "phase": phase, "reason": reason})
}

/// A live object of the app.
pub fn object(kind: &str, name: &str, component: &str) -> Value {
    let labels =
        json!({"app.oam.dev/name": "shop", "app.oam.dev/namespace": "shop", "app.oam.dev/component": component});
    json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "namespace": "shop", "labels": labels}})
}

pub fn entry(object: &Value) -> Value {
    let meta = &object["metadata"];
    json!({
        "apiVersion": object["apiVersion"], "kind": object["kind"], "namespace": meta["namespace"], "name": meta["name"],
        "component": meta["labels"]["app.oam.dev/component"], "raw": object,
    })
}

/// The tracker of a generation, or with 0 the root.
pub fn tracker(generation: i64, entries: impl IntoIterator<Item = Value>) -> Value {
    let (name, kind) = if generation == 0 {
        ("shop-shop".to_owned(), "root")
    } else {
        (format!("shop-v{generation}-shop"), "versioned")
    };
    json!({
        "apiVersion": "core.oam.dev/v1beta1", "kind": "ResourceTracker",
        "metadata": {"name": name, "uid": name, "labels": {"app.oam.dev/name": "shop", "app.oam.dev/namespace": "shop", "app.oam.dev/uid": "app-1"}},
        "spec": {"type": kind, "applicationGeneration": generation, "managedResources": Value::from_iter(entries)},
    })
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

pub fn zstd(bytes: &[u8]) -> Vec<u8> {
    ruzstd::encoding::compress_to_vec(bytes, ruzstd::encoding::CompressionLevel::Fastest)
}

/// The tracker with its entries packed this way.
pub fn compressed(tracker: Value, kind: &str, pack: impl Fn(&[u8]) -> Vec<u8>) -> Value {
    let data = data_encoding::BASE64.encode(&pack(tracker["spec"]["managedResources"].to_string().as_bytes()));
    merged(tracker, json!({"spec": {"managedResources": null, "compression": {"type": kind, "data": data}}}))
}

/// Each object's name with its fate in an update and in a deletion: `web deleted/kept`.
pub fn fates(program: &Program) -> Vec<String> {
    let word = |value: &Value| value.as_str().unwrap().to_owned();
    let rows = program.json("resources vela/shop");
    let mut fates: Vec<_> = rows
        .as_array()
        .unwrap()
        .iter()
        .map(|row| format!("{} {}/{}", word(&row["name"]), word(&row["onUpdate"]), word(&row["onDelete"])))
        .collect();
    fates.sort();
    fates
}

pub fn codes(program: &Program, target: &str) -> Vec<String> {
    let why = program.json(&format!("why {target}"));
    why["findings"].as_array().unwrap().iter().map(|finding| finding["code"].as_str().unwrap().to_owned()).collect()
}

/// The state and the why of the first row.
pub fn row(program: &Program, kind: &str) -> String {
    let row = &program.json(&format!("get {kind}"))[0];
    format!("{}: {}", row["state"].as_str().unwrap(), row["why"].as_str().unwrap_or_default())
}

/// The names of what a plan deletes, sorted.
pub fn deletes(plan: &Value) -> Vec<&str> {
    let mut names: Vec<_> =
        plan["deletes"].as_array().unwrap().iter().map(|each| each["name"].as_str().unwrap()).collect();
    names.sort_unstable();
    names
}
