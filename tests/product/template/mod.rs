//! How a template's three outcomes reach the user. The language itself is tested beside its code.

use serde_json::json;

use crate::support::{Program, Ran};

fn generate(annotation: &str) -> Ran {
    let object = |kind: &str, name: &str, spec| json!({"apiVersion": "argoproj.io/v1alpha1", "kind": kind, "metadata": {"name": name, "namespace": "argocd"}, "spec": spec});
    let spec = json!({"project": "default", "destination": {"name": "in-cluster"}, "source": {"repoURL": "https://example.com/a", "path": "."}});
    let template = json!({"metadata": {"name": "cart", "annotations": {"out": annotation}}, "spec": spec});
    let set = json!({"goTemplate": true, "generators": [{"list": {"elements": [{"size": 1_000_000}]}}], "template": template});
    Program::from_objects(&[object("ApplicationSet", "shop", set), object("AppProject", "default", json!({}))])
        .run("generate appset/shop -o yaml")
}

#[test]
fn text_is_printed_as_go_quotes_it() {
    generate("{{.size}}").exits(0).says(r#"out: "1e+06""#);
}

#[test]
fn a_failure_has_its_position_and_an_unknown_its_name() {
    generate("\n {{eq .size 1}}").exits(1).says("line 2, column 4");
    generate("{{uuidv4}}").exits(4).says("cannot be evaluated: uuidv4");
    generate("{{until 100000000}}").exits(4).says("steps");
}
