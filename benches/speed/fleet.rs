//! A seeded fleet of Applications of realistic shape and size.

use std::{
    ops::Range,
    sync::atomic::{AtomicU64, Ordering},
    thread::sleep,
    time::{Duration, Instant},
};

use data_encoding::BASE64;
use itertools::Itertools;
use serde_json::{Value, json};

use crate::support::{Server, collection_of, eventually, wait_on};

pub const NAMESPACE: &str = "argocd";
const SET_SIZE: usize = 100;
pub const STAGES: [&str; 4] = ["dev", "staging", "canary", "prod"];
const KINDS: [(&str, &str); 5] = [
    ("apps", "Deployment"),
    ("", "Service"),
    ("", "ConfigMap"),
    ("", "ServiceAccount"),
    ("networking.k8s.io", "Ingress"),
];

pub fn name(index: usize) -> String {
    format!("app-{index:05}")
}

pub fn now() -> String {
    syncdeck::text::timestamp(chrono::Utc::now())
}

/// With what a server would have filled in.
pub fn object(api_version: &str, kind: &str, namespace: &str, name: &str, rest: Value) -> Value {
    let mut metadata =
        json!({"name": name, "uid": format!("{kind}-{namespace}-{name}"), "creationTimestamp": now(), "generation": 1});
    if !namespace.is_empty() {
        metadata["namespace"] = json!(namespace);
    }
    let mut object = json!({"apiVersion": api_version, "kind": kind, "metadata": metadata});
    json_patch::merge(&mut object, &rest);
    object
}

/// About 13 kB on average. One in 50 has failed, one in 12 has drifted, and a quarter deploy to this cluster.
pub fn application(index: usize, set: &str) -> Value {
    let mut random = fastrand::Rng::with_seed(index as u64);
    let (name, team, stage) = (name(index), format!("team-{:02}", index / SET_SIZE % 40), STAGES[index % STAGES.len()]);
    let (has_failed, has_drifted, is_progressing) = (random.u8(..50) == 0, random.u8(..12) == 0, random.u8(..33) == 0);
    let size = if random.u8(..20) == 0 { random.usize(30..120) } else { random.usize(6..22) };
    let kinds: Vec<_> = (0..size).map(|_| KINDS[random.usize(..KINDS.len())]).collect();
    let mut hash = || format!("{:032x}{:08x}", random.u128(..), random.u32(..));
    let (revision, namespace) = (hash(), format!("{team}-{stage}"));
    let source = json!({
        "repoURL": format!("https://git.example.com/platform/{team}.git"), "path": format!("charts/{name}"), "targetRevision": "main",
        "helm": {"valueFiles": ["values.yaml", format!("values-{stage}.yaml")], "parameters": [{"name": "image.tag", "value": hash()[..12]}]},
    });
    let server = if stage == "dev" {
        "https://kubernetes.default.svc".to_owned()
    } else {
        format!("https://{stage}-{}.example.com", index % 25)
    };
    let destination = json!({"server": server, "namespace": namespace});
    let resource = |(group, kind): (&str, &str)| json!({"group": group, "version": "v1", "kind": kind, "namespace": namespace, "name": format!("{name}-{}", &hash()[..5]), "status": "Synced"});
    let resources = kinds.into_iter().map(resource).collect_vec();
    let hook = json!({
        "group": "batch", "version": "v1", "kind": "Job", "namespace": namespace, "name": format!("{name}-migrate"), "hookType": "PreSync",
        "syncPhase": "PreSync", "hookPhase": if has_failed { "Failed" } else { "Succeeded" }, "message": "the job has ended",
    });
    let applied = resources.iter().filter(|_| !has_failed).cloned().update(|resource| {
        json_patch::merge(resource, &json!({"hookPhase": "Running", "syncPhase": "Sync", "message": format!("{name} was configured, server-side")}));
    });
    let results = [hook].into_iter().chain(applied).collect_vec();
    let deployed = |id: usize| json!({"id": id, "revision": hash(), "source": source, "deployStartedAt": now(), "deployedAt": now(), "initiatedBy": {"automated": true}});
    let owner = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "name": set, "uid": format!("ApplicationSet-{NAMESPACE}-{set}"), "controller": true});
    let mut app = object(
        "argoproj.io/v1alpha1",
        "Application",
        NAMESPACE,
        &name,
        json!({
            "metadata": {"labels": {"team": team, "stage": stage}, "ownerReferences": [owner]},
            "spec": {"project": "default", "source": source, "destination": destination, "syncPolicy": {"syncOptions": ["CreateNamespace=true"]}},
            "status": {
                "controllerNamespace": NAMESPACE, "sourceType": "Helm", "reconciledAt": now(), "resources": resources, "history": (0..10).map(deployed).collect_vec(),
                "health": {"status": if has_failed { "Degraded" } else if is_progressing { "Progressing" } else { "Healthy" }},
                "sync": {"status": if has_failed || has_drifted { "OutOfSync" } else { "Synced" }, "revision": revision, "comparedTo": {"source": source, "destination": destination}},
                "summary": {"images": [format!("images.example.com/{team}/{name}:{}", &revision[..12])]},
                "operationState": {
                    "operation": {"initiatedBy": {"automated": true}, "retry": {"limit": 5}, "sync": {"revision": revision}},
                    "phase": if has_failed { "Failed" } else { "Succeeded" }, "startedAt": now(), "finishedAt": now(), "message": "the sync has ended",
                    "syncResult": {"revision": revision, "source": source, "resources": results},
                },
            },
        }),
    );
    let manager = |name: &str, part: &str| json!({"apiVersion": "argoproj.io/v1alpha1", "fieldsType": "FieldsV1", "manager": name, "operation": "Update", "time": now(), "fieldsV1": {format!("f:{part}"): fields_of(&app[part])}});
    app["metadata"]["managedFields"] = json!([
        manager("argocd-applicationset-controller", "spec"),
        manager("argocd-application-controller", "status")
    ]);
    app
}

fn fields_of(value: &Value) -> Value {
    let fields = value.as_object().into_iter().flatten().map(|(key, value)| (format!("f:{key}"), fields_of(value)));
    Value::Object(fields.chain(value.is_object().then(|| (".".to_owned(), json!({})))).collect())
}

/// A RollingSync set that is a quarter of the way through its apps.
pub fn application_set(set: &str, members: Range<usize>) -> Value {
    let stage = |index: usize| index % STAGES.len();
    let elements =
        members.clone().map(|index| json!({"name": name(index), "stage": STAGES[stage(index)]})).collect_vec();
    let entry = |index| json!({"application": name(index), "step": (stage(index) + 1).to_string(), "status": if stage(index) == 0 { "Healthy" } else { "Waiting" }, "lastTransitionTime": now()});
    let steps =
        STAGES.map(|stage| json!({"matchExpressions": [{"key": "stage", "operator": "In", "values": [stage]}]}));
    let source = json!({"repoURL": "https://git.example.com/platform.git", "path": "charts/{{.name}}"});
    object(
        "argoproj.io/v1alpha1",
        "ApplicationSet",
        NAMESPACE,
        set,
        json!({
            "spec": {
                "goTemplate": true, "generators": [{"list": {"elements": elements}}], "strategy": {"type": "RollingSync", "rollingSync": {"steps": steps}},
                "template": {
                    "metadata": {"name": "{{.name}}", "labels": {"stage": "{{.stage}}"}},
                    "spec": {"project": "default", "source": source, "destination": {"server": "https://kubernetes.default.svc"}},
                },
            },
            "status": {"applicationStatus": members.map(entry).collect_vec()},
        }),
    )
}

/// These apps, a hundred to a set.
pub fn fleet(indices: Range<usize>) -> impl Iterator<Item = Value> {
    indices.clone().step_by(SET_SIZE).flat_map(move |first| {
        let (set, members) = (format!("set-{:03}", first / SET_SIZE), first..indices.end.min(first + SET_SIZE));
        [application_set(&set, members.clone())].into_iter().chain(members.map(move |index| application(index, &set)))
    })
}

pub fn start_server() -> Server {
    let server = Server::start();
    server.create(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": NAMESPACE}}));
    load(&server, [object("argoproj.io/v1alpha1", "AppProject", NAMESPACE, "default", json!({"spec": {}}))]);
    server
}

/// Writes custom resources straight into etcd, which is ten times quicker, and waits until the server's cache has them.
pub fn load(server: &Server, objects: impl IntoIterator<Item = Value>) {
    let client = reqwest::Client::builder().no_proxy().build().unwrap();
    for batch in &objects.into_iter().chunks(20) {
        let batch = batch.collect_vec();
        let put = |object: &Value| {
            let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
            let (group, plural) = (
                text(&object["apiVersion"]).split('/').next().unwrap().to_owned(),
                syncdeck::text::plural_of_kind(&text(&object["kind"])),
            );
            let key = [group, plural, text(&object["metadata"]["namespace"]), text(&object["metadata"]["name"])]
                .iter()
                .filter(|part| !part.is_empty())
                .join("/");
            json!({"request_put": {"key": BASE64.encode(format!("/registry/{key}").as_bytes()), "value": BASE64.encode(object.to_string().as_bytes())}})
        };
        let request = client
            .post(format!("{}/v3/kv/txn", server.store))
            .json(&json!({"success": batch.iter().map(put).collect_vec()}));
        wait_on(async { request.send().await.unwrap().error_for_status().unwrap() });
        let last = batch.last().unwrap();
        let path = format!("{}/{}?resourceVersion=0", collection_of(last), last["metadata"]["name"].as_str().unwrap());
        eventually("the server's cache", || server.request("GET", &path, &Value::Null).ok());
    }
}

pub fn identity(index: usize) -> Value {
    json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"namespace": NAMESPACE, "name": name(index)}})
}

/// Changes the status of random apps, and returns the rate that the server kept up with.
pub fn churn(server: &Server, count: usize, rate: u32, span: Duration) -> f64 {
    // The same draws again would leave every app as it is, and spare whichever dashboard comes second.
    static ROUND: AtomicU64 = AtomicU64::new(0);
    let mut random = fastrand::Rng::with_seed(ROUND.fetch_add(1, Ordering::Relaxed));
    let (start, mut sent) = (Instant::now(), 0_u32);
    while start.elapsed() < span {
        sleep((Duration::from_secs(sent.into()) / rate).saturating_sub(start.elapsed()));
        let status = json!({"reconciledAt": now(), "health": {"status": random.choice(["Healthy", "Progressing"])}});
        server.patch(&identity(random.usize(..count)), json!({"status": status}));
        sent += 1;
    }
    f64::from(sent) / start.elapsed().as_secs_f64()
}
