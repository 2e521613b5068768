//! Entries as the application controller writes them.

use std::io::Write;

use flate2::{Compression, write::GzEncoder};
use serde_json::{Value, json};

use crate::support::{self, Program, Redis, merged};

pub fn gzip(value: &Value) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(value.to_string().as_bytes()).unwrap();
    packer.finish().unwrap()
}

pub fn object(api_version: &str, kind: &str, name: &str, rest: Value) -> Value {
    let metadata = json!({"name": name, "namespace": "shop", "uid": format!("{kind}-{name}"), "resourceVersion": "1"});
    merged(json!({"apiVersion": api_version, "kind": kind, "metadata": metadata}), rest)
}

/// An object's identity as Argo CD writes it, with more fields.
pub fn id(object: &Value, rest: Value) -> Value {
    let group = object["apiVersion"].as_str().unwrap().split_once('/').map_or("", |(group, _)| group);
    let metadata = &object["metadata"];
    let mut id =
        json!({"group": group, "kind": object["kind"], "namespace": metadata["namespace"], "name": metadata["name"]});
    json_patch::merge(&mut id, &rest);
    id.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    id
}

pub fn app(name: &str, resources: &[Value]) -> Value {
    let differs = resources.iter().any(|resource| resource["status"] == "OutOfSync");
    let status = json!({"sync": {"status": if differs { "OutOfSync" } else { "Synced" }}, "resources": resources, "controllerNamespace": "argocd"});
    support::app(name, json!({"metadata": {"namespace": "argocd"}, "status": status}))
}

pub fn with_redis(objects: &[Value], redis: &Redis) -> Program {
    Program::from_objects(objects).args(["--argocd-redis", &redis.address])
}
