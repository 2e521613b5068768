//! ClusterExtensions, with their catalogs and object sets.

use serde_json::{Value, json};

use super::samples::*;
use crate::support::Program;

fn progressing(status: &str, reason: &str, message: &str) -> Value {
    condition("Progressing", status, reason, message)
}

fn catalog(serving: &str, progressing: Value) -> Value {
    olm(
        "olm.operatorframework.io/v1",
        "ClusterCatalog",
        "main",
        json!({}),
        &[condition("Serving", serving, "", ""), progressing],
    )
}

fn object_set(revision: i64, state: &str, conditions: &[Value]) -> Value {
    let spec = json!({"revision": revision, "lifecycleState": state});
    let set = olm("olm.operatorframework.io/v1", "ClusterObjectSet", &format!("mesh-{revision}"), spec, conditions);
    let phases = json!([{"name": "crds"}, {"name": "deploy"}]);
    merged(
        set,
        json!({"metadata": {"labels": {"olm.operatorframework.io/owner-name": "mesh"}}, "status": {"observedPhases": phases}}),
    )
}

#[test]
fn true_is_not_always_good_nor_progressing_busy() {
    let done = progressing("True", "Succeeded", "");
    for (conditions, expected) in [
        (vec![done.clone(), condition("Deprecated", "False", "NotDeprecated", "")], "ok: "),
        (
            vec![done, condition("ChannelDeprecated", "True", "Deprecated", "use fast")],
            "attention: its channel is deprecated: use fast",
        ),
        (vec![progressing("True", "RollingOut", "")], "progressing: rolling out 2.4.0; 2.3.0 still runs"),
        (
            vec![progressing("True", "Retrying", "forbidden")],
            "attention: keeps retrying 2.4.0: forbidden; 2.3.0 still runs",
        ),
        (
            vec![progressing("False", "Blocked", "unsafe CRD")],
            "failed: cannot install 2.4.0: unsafe CRD; 2.3.0 still runs",
        ),
    ] {
        assert_eq!(row(&Program::from_objects(&[extension("mesh", "2.4.0", &conditions)]), "extension"), expected);
    }
}

#[test]
fn a_catalog_that_is_down_shows_on_what_cannot_resolve() {
    let unresolved = extension("mesh", "2.4.0", &[progressing("True", "Retrying", "no bundles found")]);
    let retrying = progressing("True", "Retrying", "manifest unknown");
    let program = Program::from_objects(&[unresolved, catalog("False", retrying.clone())]);
    assert_eq!(codes(&program, "extension/mesh"), ["cannot-resolve", "cannot-unpack-catalog"]);
    assert_eq!(row(&program, "catalog"), "failed: cannot unpack: manifest unknown");
    let stale = row(&Program::from_objects(&[catalog("True", retrying)]), "catalog");
    assert_eq!(stale, "attention: cannot unpack: manifest unknown; older content is served");
}

#[test]
fn a_rollout_is_told_by_its_probe_and_not_by_its_observed_phases() {
    let rolling = progressing("True", "RollingOut", "");
    let set = object_set(
        2,
        "Active",
        &[rolling.clone(), condition("Available", "False", "ProbeFailure", "Deployment mesh is not ready")],
    );
    let program = Program::from_objects(&[extension("mesh", "2.4.0", &[rolling]), set]);
    assert_eq!(
        row(&program, "extension"),
        "progressing: rolling out mesh-2: Deployment mesh is not ready; 2.3.0 still runs"
    );
}

#[test]
fn only_object_sets_that_are_torn_down_are_pruned() {
    let archived = |revision| object_set(revision, "Archived", &[progressing("False", "Archived", "")]);
    let tearing_down = merged(archived(2), json!({"metadata": {"finalizers": ["olm.operatorframework.io/teardown"]}}));
    let objects = [
        extension("mesh", "", &[]),
        archived(1),
        tearing_down,
        object_set(3, "Archived", &[]),
        object_set(4, "Active", &[]),
    ];
    assert_eq!(deletes(&Program::from_objects(&objects).json("prune extension/mesh --plan")), ["mesh-1"]);
}
