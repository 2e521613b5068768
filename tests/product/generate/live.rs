//! A live set on a real API server: its tab in a terminal, missing rights, and pruning.

use super::*;
use crate::support::{Scene, Server, Terminal, eventually};

const BY_CLUSTER: &str = "{generators: [{matrix: {generators: [
    {list: {elements: [{app: cart}, {app: search}]}},
    {clusters: {selector: {matchExpressions: [{key: env, operator: Exists}]}}}]}}],
    template: {metadata: {name: '{{.app}}-{{.name}}'}}}";

/// Two apps on `eu-1`, and none on `eu-3`, which lacks the label.
fn staged(spec: &str) -> Scene<'static> {
    let scene = Server::shared().scene();
    let mut shop = set(BY_CLUSTER);
    json_patch::merge(&mut shop["spec"], &parsed(spec));
    for object in [
        shop,
        cluster("eu-1", "{env: prod}"),
        cluster("eu-3", "{}"),
        owned("cart-eu-1", "{}"),
        owned("search-eu-1", "{}"),
    ] {
        scene.create(&object);
    }
    scene
}

fn relabel(scene: &Scene, name: &str, env: Value) {
    let secret =
        json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"namespace": scene.namespace, "name": name}});
    scene.patch(&secret, json!({"metadata": {"labels": {"env": env}}}));
}

fn tab(program: &Program) -> Terminal {
    let mut terminal = program.terminal("open appset/shop", 140, 50);
    terminal.wait_for("Generators").press("3").wait_for("applicationsSync");
    terminal
}

fn without_secrets(scene: &Scene) -> Program {
    let rules =
        json!([{"apiGroups": ["argoproj.io"], "resources": ["*"], "verbs": ["get", "list", "watch", "delete"]}]);
    scene.syncdeck().args(["--as".to_owned(), scene.user("viewer", rules)])
}

#[test]
fn the_tab_says_why_a_cluster_has_no_apps_and_follows_its_label() {
    let scene = staged("{}");
    let mut terminal = tab(&scene.syncdeck());
    terminal
        .wait_for("No change")
        .wait_for("cluster eu-3 lacks label env")
        .wait_for("deletes 2 apps: cart-eu-1, search-eu-1");
    relabel(&scene, "eu-3", "dev".into());
    terminal.wait_for("2 to create");
    relabel(&scene, "eu-1", Value::Null);
    terminal.wait_for("2 to delete, 2 to create").wait_for("its workloads are deleted too");
    terminal.press("G\r").wait_for("Parameters of row 2").wait_for("name: search-eu-3");
    assert!(!String::from_utf8_lossy(&terminal.output()).contains("hunter2"));
}

#[test]
fn a_draft_shows_its_deletions_as_it_is_typed_and_is_not_applied() {
    let scene = staged("{}");
    let mut terminal = tab(&scene.syncdeck());
    terminal.wait_for("No change").press("e").wait_for("apiVersion: argoproj.io");
    // Only the first document counts, so this one stands for the whole.
    let draft = set("generators: [{list: {elements: [{name: cart-eu-1}]}}]");
    terminal
        .press(&format!("\x1b[200~{draft}\n---\n\x1b[201~"))
        .wait_for("What if: 1 app generated. 1 to delete")
        .wait_for("- delete  search-eu-1");
    assert_eq!(actions(&scene.syncdeck().json("generate appset/shop")), "unchanged cart-eu-1, unchanged search-eu-1");
}

#[test]
fn unreadable_secrets_are_unknown_and_never_zero() {
    let scene = staged("syncPolicy: {applicationsSync: create-update}");
    let viewer = without_secrets(&scene);
    assert_eq!(actions(&viewer.run("generate appset/shop -o json").exits(4).says("secrets").json()), "");
    let plan =
        viewer.run("prune appset/shop --plan --ignore-unknown -o json").exits(3).says("complete evaluation").json();
    assert_eq!(plan["deletes"], json!([]));
    tab(&viewer).wait_for("changes are unknown").wait_for("Apps that exist now").wait_for("search-eu-1");
}

#[test]
fn yaml_is_validated_without_reading_the_live_apps() {
    let scene = staged("template: {spec: {project: absent}}");
    let readable = ["applicationsets", "appprojects", "secrets", "configmaps"];
    let rules = json!([{"apiGroups": ["", "argoproj.io"], "resources": readable, "verbs": ["get", "list"]}]);
    let program = scene.syncdeck().args(["--as".to_owned(), scene.user("reviewer", rules)]);
    program.run("generate appset/shop -o json").exits(4).says("the changes cannot be evaluated");
    let ran = program.run("generate appset/shop -o yaml").exits(1).says("does not exist");
    assert_eq!(parsed(&ran.stdout)[1]["metadata"]["name"], "search-eu-1");
}

#[test]
fn no_clusters_in_a_namespace_that_is_not_argos_are_unknown() {
    let scene = Server::shared().scene();
    scene.create(&set(BY_CLUSTER));
    let rules = json!([{"apiGroups": ["", "argoproj.io"], "resources": ["secrets", "applicationsets", "applications"], "verbs": ["get", "list"]}]);
    let tenant = Program::on(&scene.kubeconfig()).args(["-n", &scene.namespace, "--as", &scene.user("tenant", rules)]);
    tenant.run("generate appset/shop").exits(4).says("--argocd-namespace");
}

#[test]
fn unreadable_settings_are_shown_as_assumptions() {
    let scene = staged("generators: [{list: {elements: [{app: cart, name: eu-1}]}}]");
    let report = without_secrets(&scene)
        .run("generate appset/shop -o json")
        .exits(0)
        .says("Assuming that the controller has its default settings")
        .json();
    assert_eq!(actions(&report), "delete search-eu-1, unchanged cart-eu-1");
}

#[test]
fn prune_deletes_only_what_the_policy_keeps_and_needs_the_sets_name() {
    let scene = staged(
        "{generators: [{list: {elements: [{app: cart, name: eu-1}]}}], syncPolicy: {applicationsSync: create-update}}",
    );
    let stranger = scene.create(&owned("stranger", "metadata: {ownerReferences: null}"));
    let program = scene.syncdeck();
    let plan = program.run("prune appset/shop --plan --ignore-unknown -o json").exits(0).json();
    assert_eq!(each(&plan, "deletes", "/name"), ["search-eu-1"]);
    assert_ne!(program.run("prune appset/shop --yes --ignore-unknown").code, 0);
    program.run("prune appset/shop --yes --ignore-unknown --confirm shop").exits(0);
    let is_going = |name: &str| {
        let mut app = stranger.clone();
        app["metadata"]["name"] = name.into();
        !scene.get(&app).unwrap()["metadata"]["deletionTimestamp"].is_null()
    };
    eventually("the deletion", || is_going("search-eu-1").then_some(()));
    assert!(!is_going("cart-eu-1") && !is_going("stranger"));
    program.run("prune appset/shop --plan --ignore-unknown").exits(3).says("Nothing to prune");
}
