//! Bad and odd input gets one clear sentence, and harms nothing else.

use std::{io::Read, process::Stdio};

use serde_json::{Value, json};

use crate::support::{Program, Server, app, syncdeck};

fn names(rows: &Value) -> Vec<&str> {
    rows.as_array().unwrap().iter().map(|row| row["name"].as_str().unwrap()).collect()
}

fn saved(name: &str, changes: Value) -> Value {
    let mut app = app(name, changes);
    app["metadata"]["namespace"] = json!("argocd");
    app
}

#[test]
fn with_no_kubeconfig_it_names_the_demo() {
    syncdeck().run("get apps").exits(2).says("--demo");
}

#[test]
fn a_broken_kubeconfig_is_named_and_not_quoted() {
    let program = syncdeck();
    program.write(".kube/config", "users:\n- name: a\n  user: {token: hunter2\nclusters: [");
    let ran = program.run("get apps").exits(2).says(".kube/config");
    assert!(!ran.stderr.contains("hunter2") && ran.stderr.lines().count() == 1, "{}", ran.stderr);
    program.run("--kubeconfig nowhere get apps").exits(2).says("nowhere");
}

#[test]
fn an_unknown_context_lists_the_known_ones() {
    Program::on(&Server::shared().kubeconfig())
        .run("--context prod get apps")
        .exits(2)
        .says("no context `prod`")
        .says("test");
}

#[test]
fn an_unreachable_server_is_unknown_not_empty() {
    let closed = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut kubeconfig = Server::shared().kubeconfig();
    kubeconfig["clusters"][0]["cluster"]["server"] = json!(format!("https://{closed}"));
    let ran = Program::on(&kubeconfig).run("get apps -o json").exits(4).says("cannot reach").says("refused");
    assert_eq!(ran.stdout, "");
}

#[test]
fn a_forbidden_list_is_unknown_not_empty() {
    Server::shared().scene().syncdeck().run("--as nobody get apps").exits(4).says("forbidden");
}

#[test]
fn a_misspelt_kind_gets_the_nearest() {
    Program::from_objects(&[]).run("get apset").exits(2).says("did you mean `appset`");
}

#[test]
fn a_name_in_two_namespaces_lists_both() {
    let mut twin = saved("cart", json!({}));
    twin["metadata"]["namespace"] = json!("team");
    let program = Program::from_objects(&[saved("cart", json!({})), twin]);
    program.run("why app/cart").exits(2).says("argocd/cart, team/cart");
    program.run("why app team/cart").exits(0);
}

#[test]
fn an_object_that_does_not_decode_harms_no_other() {
    let scene = Server::shared().scene();
    scene.create(&app("broken", json!({"status": {"sync": 7}})));
    scene.create(&app("newer", json!({"spec": {"future": true}, "status": {"health": {"status": "Radiant"}}})));
    let rows = scene.syncdeck().json("get apps");
    assert_eq!(rows[0]["state"], "unknown");
    assert!(rows[0]["why"].as_str().unwrap().contains("does not decode"), "{rows}");
    assert_eq!((&rows[1]["sync"], &rows[1]["health"]), (&json!("Synced"), &json!("Radiant")));
}

#[test]
fn selectors_and_the_brief_table_come_from_the_server() {
    let scene = Server::shared().scene();
    scene.create(&app("cart", json!({"metadata": {"labels": {"team": "shop"}}})));
    scene.create(&app("wiki", json!({"status": {"sync": {"status": "OutOfSync"}}})));
    assert_eq!(names(&scene.syncdeck().json("get apps -l 'team in (shop,x)'")), ["cart"]);
    let brief = scene.syncdeck().json("get apps --brief");
    assert_eq!(names(&brief), ["cart", "wiki"]);
    assert_eq!(
        (&brief[1]["sync"], &brief[1]["namespace"], brief[1].get("state")),
        (&json!("OutOfSync"), &json!(scene.namespace), None)
    );
}

#[test]
fn files_read_the_same_however_they_were_saved() {
    let (cart, wiki) = (saved("cart", json!({})), saved("wiki", json!({})));
    let yaml = |object| syncdeck::text::yaml::write(object);
    let documents = format!("# two apps\n---\n{}---\n---\n{}...\n", yaml(&cart), yaml(&wiki));
    let list = json!({"apiVersion": "v1", "kind": "List", "items": [cart, wiki]});
    for text in [
        documents.clone(),
        format!("\u{feff}{}", documents.replace('\n', "\r\n")),
        format!("\u{feff}{list:#}"),
        format!("{cart}\n{wiki}"),
    ] {
        let program = syncdeck();
        program.write("saved/apps.yaml", &text);
        program.write("saved/empty.yml", "");
        program.write("saved/README.md", "not: [yaml");
        assert_eq!(names(&program.json("--from saved get apps")), ["cart", "wiki"], "{text}");
    }
}

#[test]
fn a_field_left_empty_reads_as_absent() {
    let mut cart = saved("cart", json!({}));
    cart["metadata"]["annotations"] = Value::Null;
    cart["status"]["health"]["message"] = Value::Null;
    assert_eq!(Program::from_objects(&[cart]).json("get apps")[0]["state"], "ok");
}

#[test]
fn a_malformed_file_is_named_with_its_fault() {
    let program = syncdeck();
    let deep = format!("{{\"kind\":\"A\",\"apiVersion\":\"v1\",\"metadata\":{}", "[".repeat(100_000));
    for (text, fault) in [
        ("a: [1", "line"),
        ("{\"kind\": ", "JSON"),
        ("- 1", "not a Kubernetes object"),
        ("kind: Pod\napiVersion: v1", "metadata"),
        (&deep, "JSON"),
    ] {
        program.write("bad.yaml", text);
        program.run("--from bad.yaml get apps").exits(2).says("bad.yaml").says(fault);
    }
}

#[test]
fn no_escape_sequence_or_password_reaches_the_output() {
    let message = "\u{1b}]0;owned\u{7}\u{9b}2J\u{202e} https://ci:hunter2@git.example.com";
    let program = Program::from_objects(&[saved(
        "cart",
        json!({"status": {"conditions": [{"type": "ComparisonError", "message": message}]}}),
    )]);
    for line in ["get apps", "get apps -o json", "why app/cart", "why app/cart -o json", "why app/cart -o yaml"] {
        let printed = program.run(line).exits(0).stdout;
        assert!(
            !printed.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}']) && !printed.contains("hunter2"),
            "{line}: {printed:?}"
        );
    }
    assert!(program.json("why app/cart").to_string().contains("owned"));
}

#[test]
fn a_closed_pipe_is_no_error() {
    let apps: Vec<_> = (0..2000).map(|number| saved(&format!("app-{number}"), json!({}))).collect();
    let program = Program::from_objects(&apps);
    let mut child = program.command("get apps -o json").stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn the_owner_of_a_pod_is_the_app_that_lists_its_deployment() {
    let owned = |api_version: &str, kind: &str, name: &str, owner: (&str, &str)| {
        let owner = json!({"apiVersion": "apps/v1", "kind": owner.0, "name": owner.1, "controller": true});
        json!({"apiVersion": api_version, "kind": kind, "metadata": {"namespace": "shop", "name": name, "ownerReferences": [owner]}})
    };
    let listing = |kind: &str| json!({"status": {"resources": [{"kind": kind, "namespace": "shop", "name": "web"}]}});
    let program = Program::from_objects(&[
        saved("storefront", listing("Deployment")),
        saved("routes", listing("Service")),
        owned("apps/v1", "ReplicaSet", "web-5d", ("Deployment", "web")),
        owned("v1", "Pod", "web-5d-x", ("ReplicaSet", "web-5d")),
    ]);
    assert_eq!(names(&program.json("owner pod/web-5d-x")), ["storefront"]);
    assert_eq!(names(&program.json("owner svc shop/web")), ["routes"]);
    assert_eq!(program.json("owner deployments.apps other/web"), json!([]));
}
