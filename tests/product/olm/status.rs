//! Operators, BundleDeployments and Bundles, where the status misleads.

use serde_json::{Value, json};

use super::samples::*;
use crate::support::Program;

fn row_of(kind: &str, objects: &[Value]) -> String {
    row(&Program::from_objects(objects), kind)
}

#[test]
fn the_operator_of_classic_olm_is_another_kind() {
    let classic = merged(operator("a-classic", ""), json!({"apiVersion": "operators.coreos.com/v1"}));
    let rows = Program::from_objects(&[classic, operator("db", "")]).json("get operator");
    assert_eq!((rows.as_array().unwrap().len(), &rows[0]["name"]), (1, &json!("db")));
}

#[test]
fn a_failed_upgrade_does_not_look_healthy() {
    let program = Program::from_objects(&stuck_upgrade("db"));
    for kind in ["operator", "bundledeployment"] {
        assert_eq!(row(&program, kind), "failed: cannot pull example.com/db:v2.0.0; v1.0.0 still runs");
        assert_eq!(program.json(&format!("get {kind}"))[0]["running"], "v1.0.0");
    }
}

#[test]
fn an_image_is_not_compared_with_the_version() {
    let by_digest = json!({"type": "image", "image": {"ref": "example.com/db@sha256:0123456789abcdef"}});
    assert_eq!(row_of("operator", &[operator("db", "2.0.0"), deployment("db", by_digest, "UnpackSuccessful")]), "ok: ");
}

#[test]
fn a_namespace_does_not_hide_what_has_none() {
    assert_eq!(
        row(&Program::from_objects(&stuck_upgrade("db")).args(["-n", "shop"]), "operator").split(':').next(),
        Some("failed")
    );
}

#[test]
fn each_system_has_its_generation_in_its_own_place() {
    let edited =
        |object| merged(object, json!({"metadata": {"generation": 2, "creationTimestamp": "2027-01-02T18:00:00Z"}}));
    let installed = deployment("db", image("v1"), "UnpackSuccessful");
    let stale = "unknown: the status describes generation 1, and the spec is at 2";
    assert_eq!(row_of("operator", &[edited(operator("db", "")), installed.clone()]), stale);
    assert_eq!(row_of("bundledeployment", &[edited(installed)]), stale);
    let untaken =
        merged(bundle("db", image("v1"), "", ""), json!({"status": null, "spec": {"provisionerClassName": "plane"}}));
    assert_eq!(row_of("bundle", &[edited(untaken)]), "attention: no provisioner has taken the class plane");
}

#[test]
fn pending_is_progress_only_without_a_message() {
    assert_eq!(row_of("bundle", &[bundle("db", image("v1"), "Pending", "")]), "progressing: unpacking db:v1");
    assert_eq!(
        row_of("bundle", &[bundle("db", image("v1"), "Pending", "ErrImagePull")]),
        "failed: cannot pull example.com/db:v1"
    );
}

#[test]
fn the_vanished_pod_of_a_failed_bundle_is_no_second_fault() {
    let program = Program::from_objects(&[bundle(
        "db",
        image("v1"),
        "Failing",
        "source bundle content: unpack failed: no manifests\n",
    )]);
    assert_eq!(row(&program, "bundle"), "failed: cannot unpack db:v1: no manifests");
    assert_eq!(codes(&program, "bundle/db"), ["cannot-unpack"]);
}

#[test]
fn a_pod_younger_than_the_unpack_betrays_an_earlier_failure() {
    let state = |created| {
        let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "db", "namespace": "rukpak-system", "creationTimestamp": created}});
        codes(
            &Program::from_objects(&[bundle("db", image("v1"), "Unpacking", ""), made_for(pod, "Bundle", "db")]),
            "bundle/db",
        )
    };
    assert_eq!(state("2027-01-02T18:00:00Z"), ["unpacking"]);
    assert_eq!(state("2027-01-02T18:00:20Z"), ["unpack-restarted"]);
}

#[test]
fn the_object_that_breaks_the_solve_is_named() {
    let missing = "package 'typo' not found";
    let why = row_of("operator", &[unresolved("db", "", missing), unresolved("typo", "", missing)]);
    assert_eq!(why, "attention: blocked by Operator/typo: package 'typo' not found in any catalog");

    let stray = unresolved("db", "", r#"bundleImage "example.com/db:mine" not found"#);
    let why = row_of("operator", &[stray, deployment("by-hand", image("mine"), "UnpackSuccessful")]);
    assert!(why.starts_with("attention: blocked by BundleDeployment/by-hand"), "{why}");

    let unsolved = |name, version| {
        [
            unresolved(name, version, "entity not found in solution"),
            deployment(name, image("v1.0.0"), "UnpackSuccessful"),
        ]
    };
    let why = row_of("operator", &[unsolved("db", "1.0.0"), unsolved("net", "1.2.0")].concat());
    assert_eq!(why, "attention: blocked by Operator/net: net 1.2.0 does not directly replace 1.0.0");
    let why = row_of("operator", &[unsolved("db", "1.1.0"), unsolved("net", "1.2.0")].concat());
    assert!(why.starts_with("failed: either db 1.1.0") && why.contains(", or net 1.2.0"), "{why}");
}

#[test]
fn a_forbidden_upgrade_of_an_image_with_no_tag_is_found_by_its_times() {
    let at = |second: u8| format!("2027-01-02T18:00:{second:02}Z");
    let unsolved = |name, failed| {
        let mut operator =
            merged(unresolved(name, "1.2.0", "entity not found in solution"), json!({"metadata": {"generation": 2}}));
        operator["status"]["conditions"][0]["lastTransitionTime"] = at(failed).into();
        let by_digest = json!({"type": "image", "image": {"ref": "example.com/db@sha256:0123456789abcdef"}});
        [operator, deployment(name, by_digest, "UnpackSuccessful")]
    };
    let blames_net = "attention: blocked by Operator/net: net 1.2.0 probably does not directly replace the installed sha256:0123456789ab";
    assert_eq!(row_of("operator", &[unsolved("db", 30), unsolved("net", 20)].concat()), blames_net);

    // Where the server has noted when each spec was written, that outranks the order of the failures.
    let written = |object, second| {
        merged(object, json!({"metadata": {"managedFields": [{"time": at(second), "fieldsV1": {"f:spec": {}}}]}}))
    };
    let ([db, of_db], [net, of_net]) = (unsolved("db", 20), unsolved("net", 30));
    assert_eq!(
        row_of("operator", &[written(db, 1), written(of_db, 2), written(net, 29), written(of_net, 2)]),
        blames_net
    );
}

#[test]
fn a_range_is_not_taken_for_an_upgrade_because_it_differs_from_the_tag() {
    let unsolved = |name, version| {
        [
            unresolved(name, version, "entity not found in solution"),
            deployment(name, image("v1.0.0"), "UnpackSuccessful"),
        ]
    };
    let why = row_of("operator", &[unsolved("db", ">=1.0.0"), unsolved("net", "1.2.0")].concat());
    assert_eq!(why, "attention: blocked by Operator/net: net 1.2.0 does not directly replace 1.0.0");
}

#[test]
fn a_password_in_a_source_is_never_printed() {
    let url = format!("https://deploy:hunter2{}@example.com/db.tgz", "x".repeat(300));
    let source = json!({"type": "http", "http": {"url": url, "auth": {"insecureSkipVerify": true}}});
    let program = Program::from_objects(&[bundle("db", source, "Failing", &format!("Get {url}: refused"))]);
    assert_eq!(codes(&program, "bundle/db"), ["cannot-unpack", "server-not-verified"]);
    for line in ["get bundle", "why bundle/db", "refresh bundle/db --plan"] {
        for format in ["text", "json"] {
            let printed = program.run(&format!("{line} -o {format}")).exits(0).stdout;
            assert!(printed.contains("example.com") && !printed.contains("hunter2"), "{printed}");
        }
    }
}

#[test]
fn a_v1alpha2_deployment_unpacks_its_own_source() {
    let with = |conditions: Value| {
        let deployment =
            rukpak("BundleDeployment", "db", json!({"source": image("v2")}), json!({"conditions": conditions}));
        row_of("bundledeployment", &[merged(deployment, json!({"apiVersion": "core.rukpak.io/v1alpha2"}))])
    };
    let (unpacked, installed) = (
        condition("Unpacked", "True", "UnpackSuccessful", ""),
        condition("Installed", "True", "InstallationSucceeded", ""),
    );
    assert_eq!(
        with(json!([condition("Unpacked", "False", "UnpackFailed", "denied"), installed])),
        "failed: cannot unpack db:v2: denied"
    );
    assert_eq!(
        with(json!([unpacked, installed, condition("Healthy", "False", "Unhealthy", "0/1")])),
        "attention: installed, but unhealthy: 0/1"
    );
    let never_cleared = merged(
        condition("HasValidBundle", "False", "BundleLoadFailed", ""),
        json!({"lastTransitionTime": "2027-01-01T00:00:00Z"}),
    );
    assert_eq!(with(json!([never_cleared, unpacked, installed])), "ok: ");
}

#[test]
fn refresh_warns_where_it_can_deploy_something_new() {
    let git = |reference: Value| {
        bundle(
            "it",
            json!({"type": "git", "git": {"repository": "https://example.com/db.git", "ref": reference}}),
            "Unpacked",
            "",
        )
    };
    for (kind, object, can_move) in [
        ("operator", operator("it", ""), true),
        ("operator", operator("it", "1.0.0-rc.1"), false),
        ("extension", extension("it", ">=2.3.0 <3", &[]), true),
        ("extension", extension("it", "2.3", &[]), true),
        ("extension", extension("it", "2.3.0", &[]), false),
        ("bundle", git(json!({"branch": "main"})), true),
        ("bundle", git(json!({"commit": "9f2c1ab"})), false),
        ("bundle", bundle("it", image("latest"), "Unpacked", ""), false),
        ("bundledeployment", rukpak("BundleDeployment", "it", json!({"source": image("latest")}), json!({})), true),
    ] {
        let plan = Program::from_objects(std::slice::from_ref(&object)).json(&format!("refresh {kind}/it --plan"));
        assert_eq!(plan["warnings"].to_string().contains("not read-only"), can_move, "{object}");
    }
}

#[test]
fn prune_spares_the_wanted_bundle_and_those_made_by_hand() {
    let git = |auth: Value| json!({"type": "git", "git": {"repository": "https://example.com/db.git", "ref": {"tag": "v2"}, "auth": auth}});
    let wanted = made_for(bundle("db-new", git(json!({"secret": {}})), "Failing", ""), "BundleDeployment", "db");
    let orphan = made_for(bundle("orphan", image("v1"), "Unpacked", ""), "BundleDeployment", "gone");
    let [_, _, old, _, tried] = stuck_upgrade("db");
    let program = Program::from_objects(&[
        deployment("db", git(json!({})), "UnpackPending"),
        old,
        wanted,
        tried,
        orphan,
        bundle("mine", image("v1"), "Unpacked", ""),
    ]);
    assert_eq!(deletes(&program.json("prune bundledeployment/db --plan")), ["db-tried"]);
    assert_eq!(deletes(&program.json("prune bundledeployment/db --resource bundle/db-tried --plan")), ["db-tried"]);
    assert_eq!(deletes(&program.json("prune bundle/orphan --plan")), ["orphan"]);
    for name in ["db-new", "db-old", "mine"] {
        program.run(&format!("prune bundle/{name} --plan")).exits(3);
    }
}
