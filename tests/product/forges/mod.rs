//! The generators that speak HTTP, against servers on loopback.

mod credentials;
mod failures;
mod forge;
mod plugin;
mod providers;

use serde_json::{Value, json};

use self::forge::Forge;
use crate::support::{Program, Ran};

const TOKEN: &str = "token-of-the-set-0123456789";

fn object(kind: &str, name: &str, data: Value) -> Value {
    json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": name, "namespace": "argocd"}, "data": data})
}

fn secret(name: &str, entries: &[(&str, &str)]) -> Value {
    object(
        "Secret",
        name,
        entries.iter().map(|(key, text)| (*key, data_encoding::BASE64.encode(text.as_bytes()))).collect(),
    )
}

fn token_ref() -> Value {
    json!({"secretName": "forge", "key": "token"})
}

/// A set with one Application for each row.
fn set(generator: Value) -> Value {
    let spec = json!({"project": "default", "destination": {"name": "in-cluster"}, "source": {"repoURL": "https://example.com/a", "path": "."}});
    let template = json!({"metadata": {"name": "a{{toJson . | adler32sum}}"}, "spec": spec});
    json!({
        "apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "metadata": {"name": "previews", "namespace": "argocd"},
        "spec": {"goTemplate": true, "generators": [generator], "template": template},
    })
}

/// The program over a cluster that holds the set, its token and these objects.
fn program(generator: Value, others: &[Value]) -> Program {
    let metadata = json!({"name": "default", "namespace": "argocd"});
    let project = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "AppProject", "metadata": metadata, "spec": {}});
    Program::from_objects(&[&[set(generator), project, secret("forge", &[("token", TOKEN)])], others].concat())
}

/// Whatever happens, the token is not printed.
fn generate(program: &Program, allowed: Option<&Forge>) -> Ran {
    let allowance = allowed.map(|forge| format!("--allow-host {}", forge.address)).unwrap_or_default();
    let ran = program.run(&format!("generate appset/previews -o json {allowance}"));
    assert!(!ran.stdout.contains(TOKEN) && !ran.stderr.contains(TOKEN), "{ran:?}");
    ran
}

/// These parameters of each row, joined by spaces.
#[track_caller]
fn rows(ran: Ran, keys: &[&str]) -> Vec<String> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let line = |row: &Value| keys.iter().map(|key| text(&row[key])).collect::<Vec<_>>().join(" ");
    ran.exits(0).json()["parameters"].as_array().unwrap().iter().map(line).collect()
}

fn github_pull(number: u32, branch: &str, labels: &[&str]) -> Value {
    let labels: Vec<_> = labels.iter().map(|name| json!({"name": name})).collect();
    let (head, base) = (json!({"ref": branch, "sha": "0123456789abcdef"}), json!({"ref": "main"}));
    json!({"number": number, "title": "Change", "head": head, "base": base, "user": {"login": "oncall"}, "labels": labels})
}

const GITHUB_PULLS: &str = "/api/v3/repos/acme/cart/pulls";

fn github_pulls(forge: &Forge) -> Value {
    json!({"pullRequest": {"github": {"api": forge.url, "owner": "acme", "repo": "cart", "tokenRef": token_ref()}}})
}
