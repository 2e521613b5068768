//! The plugin generator's contract.

use std::net::TcpListener;

use serde_json::{Value, json};

use super::{
    TOKEN,
    forge::{Forge, reply},
    generate, object, program, rows,
};
use crate::support::{Program, Scene, Server};

const EXECUTE: &str = "/api/v1/getparams.execute";

fn generator() -> Value {
    json!({"plugin": {"configMapRef": {"name": "plugin"}, "input": {"parameters": {"team": "web"}}, "values": {"v": "{{.name}}!"}}})
}

fn settings(url: &str, seconds: &str) -> Value {
    object("ConfigMap", "plugin", json!({"baseUrl": url, "token": "$forge:token", "requestTimeout": seconds}))
}

fn asking(url: &str) -> Program {
    program(generator(), &[settings(url, "60")])
}

/// The same on a real API server. `NAMESPACE` in the URL stands for the scene's.
fn staged(url: &str) -> Scene<'static> {
    let scene = Server::shared().scene();
    let settings = settings(&url.replace("NAMESPACE", &scene.namespace), "60");
    for mut each in [super::set(generator()), settings, super::secret("forge", &[("token", TOKEN)])] {
        each["metadata"]["namespace"] = json!(scene.namespace);
        scene.create(&each);
    }
    scene
}

#[test]
fn a_plugin_gets_its_input_and_gives_rows() {
    let plugin = Forge::start();
    plugin.has(EXECUTE, json!({"output": {"parameters": [{"name": "a", "echo": TOKEN}]}}));
    generate(&asking(&plugin.url), None).exits(4).says("--allow-host");
    let found = rows(generate(&asking(&plugin.url), Some(&plugin)), &["name", "values", "generator"]);
    assert_eq!(found, [r#"a {"v":"a!"} {"input":{"parameters":{"team":"web"}}}"#]);
    plugin.always_saw(r#"{"applicationSetName":"previews","input":{"parameters":{"team":"web"}}}"#);
    plugin.always_saw(&format!("authorization: Bearer {TOKEN}"));
}

#[test]
fn only_a_reply_without_output_means_no_rows() {
    let plugin = Forge::start();
    let run = |status, body| generate(&asking(&plugin.url), Some(plugin.answers(EXECUTE, reply(status, "", body))));
    assert_eq!(rows(run(200, "{}").says("takes for no rows"), &["name"]), [""; 0]);
    run(200, r#"{"output": {"parameters": [1]}}"#).exits(4).says("malformed");
    run(500, r#"{"error": "inventory is down"}"#).exits(4).says("inventory is down");
}

#[test]
fn a_plugin_that_never_answers_times_out() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let program = program(generator(), &[settings(&format!("http://{}", silent.local_addr().unwrap()), "1")]);
    program.run("generate appset/previews --allow-host 127.0.0.1").exits(4).says("no answer in 1 s");
}

#[test]
fn the_tab_shows_that_a_fetch_is_under_way() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let scene = staged(&format!("http://{}", silent.local_addr().unwrap()));
    let mut terminal = scene.syncdeck().args(["--allow-host", "127.0.0.1"]).terminal("open appset/previews", 140, 50);
    terminal.wait_for("Generators").press("3").wait_for("Fetching: 0 requests answered");
}

#[test]
fn a_service_in_the_cluster_is_looked_for_there() {
    let scene = staged("http://inventory.NAMESPACE.svc.cluster.local:8080");
    let spec = json!({"selector": {"app": "inventory"}, "ports": [{"port": 8080, "targetPort": "http"}]});
    scene.create(&json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": "inventory"}, "spec": spec}));
    generate(&scene.syncdeck(), None).exits(4).says("no pod of the plugin is running");
}
