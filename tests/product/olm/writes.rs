//! Each action, on a real API server. These kinds have no namespace, so each test names its objects after its scene.

use serde_json::{Value, json};

use super::samples::*;
use crate::support::{Server, eventually};

fn is_refreshed(object: &Value) -> bool {
    object["metadata"]["annotations"]["syncdeck/refreshed-at"].is_string()
}

#[test]
fn refresh_annotates_one_object_and_sync_the_chain() {
    let scene = Server::shared().scene();
    let name = &scene.namespace;
    let created = stuck_upgrade(name).map(|each| scene.create(&each));
    let now = || created.each_ref().map(|each| scene.get(each).unwrap());
    scene.syncdeck().run(&format!("refresh bundledeployment/{name} --yes")).exits(0);
    assert_eq!(now().each_ref().map(is_refreshed), [false, true, false, false, false]);
    scene.syncdeck().run(&format!("sync operator/{name} --yes")).exits(0).says("There is no sync here");
    assert_eq!(now().each_ref().map(is_refreshed), [true, true, false, true, false]);
    assert!(now().iter().zip(&created).all(|(now, before)| now["spec"] == before["spec"]));
}

#[test]
fn prune_deletes_the_superseded_bundle_only() {
    let scene = Server::shared().scene();
    let created = stuck_upgrade(&scene.namespace).map(|each| scene.create(&each));
    scene.syncdeck().run(&format!("prune operator/{} --yes", scene.namespace)).exits(0);
    assert_eq!(created.each_ref().map(|each| scene.get(each).is_some()), [true, true, true, true, false]);
}

#[test]
fn upgrade_sets_and_unpins_in_the_shape_of_each_kind() {
    let scene = Server::shared().scene();
    let name = &scene.namespace;
    let (operator, extension) = (scene.create(&operator(name, "1.0.0")), scene.create(&extension(name, "2.3.0", &[])));
    let upgrade = |kind: &str, flags: &str| scene.syncdeck().run(&format!("upgrade {kind}/{name} {flags} --yes"));
    upgrade("operator", "--version 1.1.0 --channel stable --plan").exits(0);
    upgrade("operator", "--version 1.0.0").exits(3);
    upgrade("operator", "--version 1.0.99999999999999999999").exits(3).says("64 bits");
    assert_eq!(scene.get(&operator).unwrap(), operator);
    upgrade("operator", "--version '' --channel stable").exits(0);
    assert_eq!(scene.get(&operator).unwrap()["spec"], json!({"packageName": name, "channel": "stable"}));
    upgrade("extension", "--version '>=2.4' --channel stable,fast").exits(0);
    let expected = json!({"packageName": "mesh", "version": ">=2.4", "channels": ["stable", "fast"]});
    assert_eq!(scene.get(&extension).unwrap()["spec"]["source"]["catalog"], expected);
}

#[test]
fn the_server_decides_which_versions_are_valid() {
    let scene = Server::shared().scene();
    let name = &scene.namespace;
    let admission = |kind: &str, spec: Value| {
        let path = format!("/apis/admissionregistration.k8s.io/v1/{kind}");
        scene.request("POST", &path, &json!({"metadata": {"name": name}, "spec": spec})).unwrap();
    };
    let rule = json!({"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["UPDATE"], "resources": ["operators"], "resourceNames": [name]});
    let validation =
        json!({"expression": "!object.spec.version.startsWith('>')", "message": "no ranges in this release"});
    admission(
        "validatingadmissionpolicies",
        json!({"matchConstraints": {"resourceRules": [rule]}, "validations": [validation]}),
    );
    admission("validatingadmissionpolicybindings", json!({"policyName": name, "validationActions": ["Deny"]}));
    let operator = scene.create(&operator(name, "1.0.0"));
    let plan = || scene.syncdeck().run(&format!("upgrade operator/{name} --version '>1' --plan"));
    eventually("the policy to take effect", || Some(plan()).filter(|ran| ran.code != 0))
        .exits(3)
        .says("no ranges in this release");
    assert_eq!(scene.get(&operator).unwrap(), operator);
}

#[test]
fn what_cannot_be_read_makes_no_orphan_and_no_healthy_operator() {
    let scene = Server::shared().scene();
    let (name, rbac) = (&scene.namespace, "rbac.authorization.k8s.io/v1");
    let created = stuck_upgrade(name).map(|each| scene.create(&each));
    let rule = json!({"apiGroups": ["*"], "resources": ["bundles", "operators"], "verbs": ["*"]});
    scene.create(&json!({"apiVersion": rbac, "kind": "ClusterRole", "metadata": {"name": name}, "rules": [rule]}));
    scene.create(&json!({
        "apiVersion": rbac, "kind": "ClusterRoleBinding", "metadata": {"name": name},
        "roleRef": {"kind": "ClusterRole", "name": name}, "subjects": [{"kind": "User", "name": name}],
    }));
    let program = scene.syncdeck().args(["--as", name]);
    eventually("the role to take effect", || (program.run("get bundle").code == 0).then_some(()));
    assert!(row(&program, &format!("operator {name}")).starts_with("unknown: cannot read its BundleDeployment"));
    program.run(&format!("prune bundle/{name}-old --yes --ignore-unknown")).exits(3).says("cannot be known");
    assert!(scene.get(&created[2]).is_some());
}
