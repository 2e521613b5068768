//! Evaluating ApplicationSets: the `generate` command, the Generators tab, and pruning a set.

mod changes;
mod command;
mod generators;
mod git;
mod live;
mod rendering;

use serde_json::{Value, json};
use syncdeck::text::yaml;

use crate::support::{Program, Ran};

const FINALIZER: &str = "resources-finalizer.argocd.argoproj.io";

fn parsed(text: &str) -> Value {
    yaml::read(text).unwrap()
}

/// As Windows PowerShell saves what is redirected to a file.
fn utf_16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// A Go-mode set named `shop`, whose apps are named by `.name` and hold their row, with this merged into its spec.
fn set(spec: &str) -> Value {
    let mut set = parsed(
        "{apiVersion: argoproj.io/v1alpha1, kind: ApplicationSet, metadata: {name: shop}, spec: {goTemplate: true, template: {
            metadata: {name: '{{.name}}'},
            spec: {project: default, source: {repoURL: 'https://git.example.com/shop.git'}, destination: {server: 'https://kubernetes.default.svc'}}}}}",
    );
    json_patch::merge(&mut set["spec"], &parsed(spec));
    set
}

fn cluster(name: &str, labels: &str) -> Value {
    let encoded = |text: &str| data_encoding::BASE64.encode(text.as_bytes());
    let mut labels = parsed(labels);
    labels["argocd.argoproj.io/secret-type"] = "cluster".into();
    let server = format!("https://{name}.example.com");
    let data =
        json!({"name": encoded(name), "server": encoded(&server), "config": encoded(r#"{"bearerToken":"hunter2"}"#)});
    json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name, "labels": labels}, "data": data})
}

/// An app as `set` would have written it, with this merged in.
fn owned(name: &str, changes: &str) -> Value {
    let owner = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "name": "shop", "uid": "1", "controller": true});
    let mut app = json!({
        "apiVersion": "argoproj.io/v1alpha1", "kind": "Application",
        "metadata": {"name": name, "finalizers": [FINALIZER], "ownerReferences": [owner]},
        "spec": set("{}")["spec"]["template"]["spec"],
    });
    json_patch::merge(&mut app, &parsed(changes));
    app
}

fn settings(data: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "argocd-cmd-params-cm"}, "data": parsed(data)})
}

fn controller(version: &str, arguments: &[&str]) -> Value {
    let container = json!({"name": "controller", "image": format!("argocd:v{version}"), "args": arguments});
    json!({
        "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "argocd-applicationset-controller"},
        "spec": {"template": {"spec": {"containers": [container]}}},
    })
}

/// The program, with these objects and the default project as the whole cluster.
fn offline(objects: &[Value]) -> Program {
    let project = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "AppProject", "metadata": {"name": "default"}, "spec": {}});
    let mut objects = [objects, &[project]].concat();
    objects.iter_mut().for_each(|object| object["metadata"]["namespace"] = "argocd".into());
    Program::from_objects(&objects)
}

fn generate_with(program: &Program, spec: &str) -> Ran {
    program.write("set.json", set(spec).to_string());
    program.run("generate -f set.json -o json")
}

fn generate(spec: &str, objects: &[Value]) -> Ran {
    generate_with(&offline(objects), spec)
}

/// The text at this JSON pointer in each item of a list of the report.
#[track_caller]
fn each(report: &Value, list: &str, pointer: &str) -> Vec<String> {
    let text = |item: &Value| item.pointer(pointer).and_then(Value::as_str).unwrap_or("-").to_owned();
    report[list].as_array().unwrap().iter().map(text).collect()
}

fn names(report: &Value) -> Vec<String> {
    each(report, "applications", "/metadata/name")
}

/// `delete a, create b`.
fn actions(report: &Value) -> String {
    let pairs = each(report, "changes", "/action").into_iter().zip(each(report, "changes", "/name"));
    pairs.map(|(action, name)| format!("{action} {name}")).collect::<Vec<_>>().join(", ")
}
