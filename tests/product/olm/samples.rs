//! Objects as OLM and RukPak write them.

use serde_json::{Value, json};

pub use crate::kubevela::samples::{codes, deletes, merged, row};

pub fn condition(kind: &str, status: &str, reason: &str, message: &str) -> Value {
    json!({"type": kind, "status": status, "reason": reason, "message": message, "lastTransitionTime": "2027-01-02T18:00:00Z"})
}

/// With the generation on each condition, as OLM has it.
pub fn olm(api_version: &str, kind: &str, name: &str, spec: Value, conditions: &[Value]) -> Value {
    let conditions: Vec<_> =
        conditions.iter().map(|each| merged(each.clone(), json!({"observedGeneration": 1}))).collect();
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "generation": 1}, "spec": spec, "status": {"conditions": conditions}})
}

/// With the generation at the top of the status, as RukPak has it.
pub fn rukpak(kind: &str, name: &str, spec: Value, status: Value) -> Value {
    json!({
        "apiVersion": "core.rukpak.io/v1alpha1", "kind": kind, "metadata": {"name": name, "generation": 1},
        "spec": merged(json!({"provisionerClassName": "core-rukpak-io-plain"}), spec),
        "status": merged(json!({"observedGeneration": 1}), status),
    })
}

pub fn operator(name: &str, version: &str) -> Value {
    let conditions = [condition("Resolved", "True", "Success", ""), condition("Installed", "True", "Success", "")];
    olm(
        "operators.operatorframework.io/v1alpha1",
        "Operator",
        name,
        json!({"packageName": name, "version": version}),
        &conditions,
    )
}

pub fn unresolved(name: &str, version: &str, message: &str) -> Value {
    merged(
        operator(name, version),
        json!({"status": {"conditions": [condition("Resolved", "False", "ResolutionFailed", message)]}}),
    )
}

/// It has 2.3.0 installed.
pub fn extension(name: &str, version: &str, more: &[Value]) -> Value {
    let spec = json!({"source": {"sourceType": "Catalog", "catalog": {"packageName": "mesh", "version": version}}});
    let conditions = [&[condition("Installed", "True", "Succeeded", "")], more].concat();
    let installed = json!({"status": {"install": {"bundle": {"name": "mesh.v2.3.0", "version": "2.3.0"}}}});
    merged(olm("olm.operatorframework.io/v1", "ClusterExtension", name, spec, &conditions), installed)
}

pub fn image(tag: &str) -> Value {
    json!({"type": "image", "image": {"ref": format!("example.com/db:{tag}")}})
}

/// It is installed from the Bundle `NAME-old`, and its content is `UnpackSuccessful` or `UnpackPending`.
pub fn deployment(name: &str, source: Value, content: &str) -> Value {
    let conditions =
        [condition("HasValidBundle", "True", content, ""), condition("Installed", "True", "InstallationSucceeded", "")];
    let template = json!({"metadata": {}, "spec": {"provisionerClassName": "core-rukpak-io-plain", "source": source}});
    rukpak(
        "BundleDeployment",
        name,
        json!({"template": template}),
        json!({"activeBundle": format!("{name}-old"), "conditions": conditions}),
    )
}

pub fn unpack_status(phase: &str, message: &str) -> Value {
    let (status, reason) = match phase {
        "Unpacked" => ("True", "UnpackSuccessful"),
        "Pending" => ("False", "UnpackPending"),
        "Failing" => ("False", "UnpackFailed"),
        _ => ("False", phase),
    };
    json!({"phase": phase, "conditions": [condition("Unpacked", status, reason, message)]})
}

pub fn bundle(name: &str, source: Value, phase: &str, message: &str) -> Value {
    rukpak("Bundle", name, json!({"source": source}), unpack_status(phase, message))
}

pub fn made_for(object: Value, kind: &str, owner: &str) -> Value {
    merged(
        object,
        json!({"metadata": {"labels": {"core.rukpak.io/owner-kind": kind, "core.rukpak.io/owner-name": owner}}}),
    )
}

/// An upgrade from v1 to v2 whose image cannot be pulled, after one to v3 that failed. Every condition above is True.
pub fn stuck_upgrade(name: &str) -> [Value; 5] {
    let bundle = |suffix, tag, phase, message| {
        made_for(bundle(&format!("{name}-{suffix}"), image(tag), phase, message), "BundleDeployment", name)
    };
    [
        operator(name, "2.0.0"),
        deployment(name, image("v2.0.0"), "UnpackPending"),
        bundle("old", "v1.0.0", "Unpacked", ""),
        bundle("new", "v2.0.0", "Pending", "Back-off pulling image"),
        bundle("tried", "v3.0.0", "Failing", "no such file"),
    ]
}
