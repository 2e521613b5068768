//! A pretend OLM and RukPak: they resolve packages, make Bundles, unpack them in pods and install them.

use serde_json::{Value, json};

use super::{
    edits::Edits,
    stage::{Stage, body, digest, items, key, merged, owners, word},
};
use crate::api::{
    Object, Typed,
    core::Pod,
    olm::{Bundle, BundleDeployment, Extension, OWNER_KIND, OWNER_NAME, Operator, SHIPPED_PROVISIONERS},
};

const RUKPAK: &str = "core.rukpak.io/v1alpha1";
const SYSTEM_NAMESPACE: &str = "rukpak-system";
const BUNDLE_LIMIT: usize = 4;

/// Each package's versions, oldest first.
const CATALOG: &[(&str, &[&str])] = &[
    ("db-keeper", &["1.4.0", "1.5.0", "1.5.1"]),
    ("queue-keeper", &["1.1.0", "1.2.0"]),
    ("mesh", &["2.3.0", "2.4.0"]),
];
const TARBALLS: [&str; 2] = ["cert-sync-1.0.tgz", "cert-sync-1.5.tgz"];

/// A condition's type, status, reason and message.
type Verdict<'a> = (&'a str, &'a str, &'a str, &'a str);

pub struct Controllers(Edits);

impl Controllers {
    pub fn new() -> Self {
        Self(Edits::read(include_str!("data/olm.yaml")))
    }

    pub fn tick(&mut self, stage: &Stage) {
        self.0.tick(stage);
        stage.list(Extension::TYPE, "").iter().for_each(|each| extension(stage, each));
        stage.list(Operator::TYPE, "").iter().for_each(|each| operator(stage, each));
        stage.list(BundleDeployment::TYPE, "").iter().for_each(|each| deployment(stage, each));
        stage.list(Bundle::TYPE, "").iter().for_each(|each| bundle(stage, each));
    }
}

/// Sets these conditions, leaves the others, and merges in the rest of the status.
fn report(stage: &Stage, object: &Object, verdicts: &[Verdict], rest: Value) {
    let mut conditions = items(&body(object)["status"]["conditions"]).to_vec();
    for &(kind, status, reason, message) in verdicts {
        let old = conditions.iter().position(|each| each["type"] == kind).map(|at| conditions.remove(at));
        let since = old
            .filter(|old| old["status"] == status)
            .map_or_else(|| stage.stamp().into(), |old| old["lastTransitionTime"].clone());
        conditions.push(json!({
            "type": kind, "status": status, "reason": reason, "message": message,
            "lastTransitionTime": since, "observedGeneration": object.meta.generation,
        }));
    }
    conditions.sort_by_key(|each| word(&each["type"]).to_owned());
    stage.patch(object, json!({"status": merged(json!({"conditions": conditions, "observedGeneration": object.meta.generation}), &rest)}));
}

/// The package, the version asked for, and the version that the catalog has for that.
fn resolve(spec: &Value) -> (&str, &str, Option<&'static str>) {
    let (package, asked) = (word(&spec["packageName"]), word(&spec["version"]));
    let mut versions =
        CATALOG.iter().filter(|(name, _)| *name == package).flat_map(|(_, versions)| versions.iter().copied());
    (package, asked, versions.rfind(|version| asked.is_empty() || *version == asked))
}

fn extension(stage: &Stage, object: &Object) {
    match resolve(&body(object)["spec"]["source"]["catalog"]) {
        (package, _, Some(version)) => {
            let verdicts = [
                ("Installed", "True", "Succeeded", "Installed successfully"),
                ("Progressing", "True", "Succeeded", "Desired state reached"),
            ];
            report(
                stage,
                object,
                &verdicts,
                json!({"install": {"bundle": {"name": format!("{package}.v{version}"), "version": version}}}),
            );
        }
        (package, asked, None) => {
            let message = format!("no bundles found for package {package:?} matching version {asked:?}");
            report(stage, object, &[("Progressing", "True", "Retrying", &message)], json!({}));
        }
    }
}

fn operator(stage: &Stage, object: &Object) {
    let whole = body(object);
    let (package, asked, found) = resolve(&whole["spec"]);
    let Some(version) = found else {
        let message = format!("package '{package}' at version '{asked}' not found");
        let verdicts = [
            ("Resolved", "False", "ResolutionFailed", &*message),
            ("Installed", "Unknown", "InstallationStatusUnknown", ""),
        ];
        return report(stage, object, &verdicts, json!({"resolvedBundleResource": "", "installedBundleResource": ""}));
    };
    let (image, [class, ..]) = (format!("registry.example.com/{package}-bundle:v{version}"), SHIPPED_PROVISIONERS);
    let template =
        json!({"spec": {"provisionerClassName": class, "source": {"type": "image", "image": {"ref": image}}}});
    stage.apply(json!({
        "apiVersion": RUKPAK, "kind": "BundleDeployment", "metadata": {"name": object.meta.name, "ownerReferences": owners(object)},
        "spec": {"provisionerClassName": class, "template": template},
    }));
    let (resolved, installed) = (format!("resolved to {image:?}"), format!("installed from {image:?}"));
    let verdicts = [("Resolved", "True", "Success", &*resolved), ("Installed", "True", "Success", &installed)];
    report(stage, object, &verdicts, json!({"resolvedBundleResource": image, "installedBundleResource": image}));
}

fn made_for(owner: &Object, name: &str) -> Value {
    json!({"name": name, "labels": {OWNER_KIND: owner.key.ty.kind, OWNER_NAME: owner.meta.name}, "ownerReferences": owners(owner)})
}

fn deployment(stage: &Stage, object: &Object) {
    let (bundles, spec) = (stage.owned_by(object, Bundle::TYPE), &body(object)["spec"]["template"]["spec"]);
    let valid = |status, reason, message: &str| {
        report(stage, object, &[("HasValidBundle", status, reason, message)], json!({}))
    };
    if bundles.len() > BUNDLE_LIMIT {
        return valid("Unknown", "ReconcileFailed", "reached the maximum generated Bundle limit");
    }
    let name = format!("{}-{:06x}", object.meta.name, digest(spec.to_string()) >> 40);
    stage.apply(json!({"apiVersion": RUKPAK, "kind": "Bundle", "metadata": made_for(object, &name), "spec": spec}));
    let status =
        bundles.iter().find(|each| each.meta.name == name).map(|each| body(each)["status"].clone()).unwrap_or_default();
    match word(&status["phase"]) {
        "Unpacked" => {
            let verdicts = [
                ("HasValidBundle", "True", "UnpackSuccessful", ""),
                ("Installed", "True", "InstallationSucceeded", ""),
            ];
            report(stage, object, &verdicts, json!({"activeBundle": name}));
            bundles.iter().filter(|each| each.meta.name != name).for_each(|old| stage.store.delete(&old.key));
        }
        "Failing" => valid("False", "UnpackFailed", word(&status["conditions"][0]["message"])),
        _ => valid("True", "UnpackPending", &format!("Waiting for the {name} Bundle to be unpacked")),
    }
}

fn bundle(stage: &Stage, object: &Object) {
    let source = &body(object)["spec"]["source"];
    let (phase, message) = match source["http"]["url"].as_str() {
        Some(url) if TARBALLS.iter().any(|file| url.ends_with(file)) => ("Unpacked", String::new()),
        Some(url) => ("Failing", format!("source bundle content: GET {url}: unexpected status \"404 Not Found\"")),
        None => unpack_in_pod(stage, object, &source["image"]["ref"]),
    };
    let mut rest = json!({"phase": phase});
    let (status, reason) = match phase {
        "Unpacked" => {
            rest["resolvedSource"] = source.clone();
            rest["contentURL"] = format!("https://core.{SYSTEM_NAMESPACE}.svc/bundles/{}.tgz", object.meta.name).into();
            ("True", "UnpackSuccessful")
        }
        "Failing" => ("False", "UnpackFailed"),
        "Unpacking" => ("False", "Unpacking"),
        _ => ("False", "UnpackPending"),
    };
    report(stage, object, &[("Unpacked", status, reason, &message)], rest);
}

/// The Bundle's phase and message. A failed pod is deleted, and the next tick makes another.
fn unpack_in_pod(stage: &Stage, bundle: &Object, image: &Value) -> (&'static str, String) {
    let pod = key(Pod::TYPE, SYSTEM_NAMESPACE, &bundle.meta.name);
    stage.apply(json!({
        "apiVersion": "v1", "kind": "Pod", "metadata": merged(made_for(bundle, &pod.name), &json!({"namespace": SYSTEM_NAMESPACE})),
        "spec": {"restartPolicy": "Never", "containers": [{"name": "bundle", "image": image}]},
    }));
    let status = stage.store.get(&pod).map(|pod| body(&pod)["status"].clone()).unwrap_or_default();
    match word(&status["phase"]) {
        "Succeeded" => ("Unpacked", String::new()),
        "Running" => ("Unpacking", String::new()),
        "Failed" => {
            stage.store.delete(&pod);
            ("Failing", "source bundle content: unpack failed: open /manifests/keys.yaml: permission denied".to_owned())
        }
        _ => ("Pending", word(&status["containerStatuses"][0]["state"]["waiting"]["message"]).to_owned()),
    }
}
