//! Small stand-ins for the real CRDs: the same names, scopes and subresources, and no schema.

use serde_json::{Value, json};

/// `apiVersion`, kind, whether it is namespaced, and whether it has a status subresource.
const KINDS: &[(&str, &str, bool, bool)] = &[
    ("argoproj.io/v1alpha1", "Application", true, false),
    ("argoproj.io/v1alpha1", "ApplicationSet", true, true),
    ("argoproj.io/v1alpha1", "AppProject", true, false),
    ("argoproj.io/v1alpha1", "Workflow", true, false),
    ("core.oam.dev/v1beta1", "Application", true, true),
    ("core.oam.dev/v1beta1", "ApplicationRevision", true, true),
    ("core.oam.dev/v1beta1", "ResourceTracker", false, false),
    ("operators.operatorframework.io/v1alpha1", "Operator", false, true),
    ("olm.operatorframework.io/v1", "ClusterExtension", false, true),
    ("olm.operatorframework.io/v1", "ClusterCatalog", false, true),
    ("core.rukpak.io/v1alpha1", "Bundle", false, true),
    ("core.rukpak.io/v1alpha1", "BundleDeployment", false, true),
];

pub fn all() -> impl Iterator<Item = Value> {
    KINDS.iter().map(|&(api_version, kind, namespaced, has_status)| {
        let (group, version) = api_version.split_once('/').unwrap();
        let plural = syncdeck::text::plural_of_kind(kind);
        let mut served = json!({
            "name": version, "served": true, "storage": true,
            "schema": {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}},
        });
        if has_status {
            served["subresources"] = json!({"status": {}});
        }
        if (group, kind) == ("argoproj.io", "Application") {
            let columns = [("Sync Status", ".status.sync.status"), ("Health Status", ".status.health.status"), ("Revision", ".status.sync.revision"), ("Project", ".spec.project")];
            served["additionalPrinterColumns"] = columns.iter().map(|(name, path)| json!({"name": name, "jsonPath": path, "type": "string"})).collect();
        }
        json!({
            "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": format!("{plural}.{group}")},
            "spec": {"group": group, "scope": if namespaced { "Namespaced" } else { "Cluster" }, "names": {"kind": kind, "plural": plural}, "versions": [served]},
        })
    })
}

pub fn is_namespaced(kind: &str) -> bool {
    let built_in =
        ["Namespace", "Node", "PersistentVolume", "ClusterRole", "ClusterRoleBinding", "CustomResourceDefinition"];
    !built_in.contains(&kind) && KINDS.iter().all(|&(_, each, namespaced, _)| each != kind || namespaced)
}
