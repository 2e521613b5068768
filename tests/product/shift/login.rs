//! Logs in as kubectl does.

use std::{fs, os::unix::fs::PermissionsExt};

use data_encoding::{BASE64, BASE64URL_NOPAD};
use serde_json::{Value, json};

use crate::support::{Link, Program, Proxy, Relay, Scene, Server, TOKEN, Treat, app, syncdeck};

fn scene() -> Scene<'static> {
    let scene = Server::shared().scene();
    scene.create(&app("cart", json!({})));
    scene
}

fn as_user(scene: &Scene, mut kubeconfig: Value, user: Value) -> Program {
    kubeconfig["users"][0]["user"] = user;
    scene.syncdeck().with_kubeconfig(&kubeconfig)
}

/// The plugin counts its runs in the file `runs`, then runs the script, in which `credential STATUS` answers.
fn with_plugin(scene: &Scene, kubeconfig: Value, script: &str) -> Program {
    let exec = json!({"apiVersion": "client.authentication.k8s.io/v1", "command": "./plugin", "interactiveMode": "IfAvailable", "env": [{"name": "TOKEN", "value": TOKEN}]});
    let program = as_user(scene, kubeconfig, json!({"exec": exec}));
    let head = r#"echo >> "$HOME/runs"; credential() { echo "{\"kind\": \"ExecCredential\", \"status\": {$1}}"; }"#;
    let plugin = program.write(".kube/plugin", format!("#!/bin/sh\n{head}\n{script}\n"));
    fs::set_permissions(plugin, fs::Permissions::from_mode(0o755)).unwrap();
    program
}

fn runs(program: &Program) -> usize {
    fs::read(program.home().join("runs")).map_or(0, |lines| lines.len())
}

const GIVE_TOKEN: &str = r#"credential "\"token\": \"$TOKEN\"""#;

#[test]
fn kubeconfig_files_merge_and_a_missing_one_is_skipped() {
    let (scene, program) = (scene(), syncdeck());
    let mut rest = scene.kubeconfig();
    let users =
        json!({"apiVersion": "v1", "kind": "Config", "users": std::mem::replace(&mut rest["users"], json!([]))});
    let files = [
        program.write("a", users.to_string()),
        program.home().join("gone"),
        program.write("b", format!("\u{feff}{rest:#}").replace('\n', "\r\n")),
    ];
    program
        .env("KUBECONFIG", std::env::join_paths(files).unwrap())
        .run(&format!("get apps -n {}", scene.namespace))
        .exits(0)
        .says("cart");
}

#[test]
fn a_client_certificate_and_a_token_file_work_from_relative_paths() {
    let scene = scene();
    let identity = scene.authority.issue("oncall");
    for user in [json!({"client-certificate": "me.crt", "client-key": "me.key"}), json!({"tokenFile": "token"})] {
        let program = as_user(&scene, scene.kubeconfig(), user);
        program.write(".kube/me.crt", &identity.certificate);
        program.write(".kube/me.key", &identity.key);
        program.write(".kube/token", format!("{TOKEN}\n"));
        program.run("get apps").exits(0).says("cart");
    }
}

#[test]
fn a_wrong_token_says_to_log_in_again() {
    let scene = scene();
    as_user(&scene, scene.kubeconfig(), json!({"token": "expired"})).run("get apps").exits(4).says("log in again");
}

#[test]
fn an_oidc_id_token_is_sent() {
    let (scene, claims) = (scene(), json!({"exp": chrono::Utc::now().timestamp() + 3600}));
    let (proxy, token) =
        (Proxy::start(&scene), format!("e30.{}.c2ln", BASE64URL_NOPAD.encode(claims.to_string().as_bytes())));
    let user = json!({"auth-provider": {"name": "oidc", "config": {"id-token": token}}});
    as_user(&scene, proxy.kubeconfig(&scene), user).run("get apps").exits(0).says("cart");
    assert!(proxy.asked().iter().all(|asked| asked.header("authorization") == Some(&format!("Bearer {token}"))));
}

#[test]
fn a_plugin_runs_once_and_its_chatter_is_not_shown() {
    let scene = scene();
    let program = with_plugin(&scene, scene.kubeconfig(), &format!("echo chatter >&2; {GIVE_TOKEN}"));
    assert_eq!(program.run("get apps").exits(0).says("cart").stderr, "");
    assert_eq!(runs(&program), 1);
}

#[test]
fn a_plugin_may_give_a_certificate() {
    let scene = scene();
    let (program, identity) = (with_plugin(&scene, scene.kubeconfig(), "cat answer"), scene.authority.issue("oncall"));
    program.write(
        "answer",
        json!({"status": {"clientCertificateData": identity.certificate, "clientKeyData": identity.key}}).to_string(),
    );
    program.run("get apps").exits(0).says("cart");
}

#[test]
fn a_plugin_that_fails_or_hangs_is_named() {
    let scene = scene();
    with_plugin(&scene, scene.kubeconfig(), "echo session expired >&2; exit 3")
        .run("get apps")
        .exits(4)
        .says("plugin")
        .says("session expired");
    with_plugin(&scene, scene.kubeconfig(), "exec sleep 600").run("get apps").exits(4).says("gave no answer");
}

#[test]
fn a_plugin_can_prompt_before_the_dashboard_opens() {
    let scene = scene();
    let program = with_plugin(&scene, scene.kubeconfig(), &format!("printf 'Code: ' >&2; read -r TOKEN; {GIVE_TOKEN}"));
    program.terminal("", 80, 24).wait_for("Code:").press(&format!("{TOKEN}\r")).wait_for("cart");
}

#[test]
fn a_token_that_runs_out_is_renewed_unseen() {
    let scene = scene();
    let proxy = Proxy::start(&scene);
    let program =
        with_plugin(&scene, proxy.kubeconfig(&scene), &format!("echo chatter >&2; TOKEN=$(cat token); {GIVE_TOKEN}"));
    program.write("token", "first");
    let mut terminal = program.terminal("", 80, 24);
    terminal.wait_for("cart");
    program.write("token", "second");
    proxy.treat(|asked| {
        if asked.header("authorization") == Some("Bearer second") {
            Treat::Pass
        } else {
            Treat::Answer(401, String::new())
        }
    });
    proxy.close_connections();
    scene.create(&app("wiki", json!({})));
    assert!(!terminal.wait_for("wiki").screen().contains("chatter"));
}

#[test]
fn a_token_is_renewed_before_its_stated_expiry() {
    let scene = scene();
    let soon = syncdeck::text::timestamp(chrono::Utc::now() + chrono::TimeDelta::seconds(5));
    let program = with_plugin(
        &scene,
        scene.kubeconfig(),
        &format!(r#"credential "\"token\": \"$TOKEN\", \"expirationTimestamp\": \"{soon}\"""#),
    );
    let _terminal = program.terminal("", 80, 24);
    crate::support::eventually("a second login", || (runs(&program) > 1).then_some(()));
}

#[test]
fn proxies_come_from_the_kubeconfig_or_the_environment() {
    let scene = scene();
    let tunnel = Relay::start(&scene, Link::Tunnel);
    let url = format!("http://127.0.0.1:{}", tunnel.port);
    let is_tunnelled = |program: Program| {
        let before = tunnel.connections();
        program.run("get apps").exits(0).says("cart");
        tunnel.connections() > before
    };
    let mut kubeconfig = scene.kubeconfig();
    kubeconfig["clusters"][0]["cluster"]["proxy-url"] = json!(url);
    assert!(is_tunnelled(scene.syncdeck().with_kubeconfig(&kubeconfig)));
    assert!(is_tunnelled(scene.syncdeck().env("HTTPS_PROXY", &url)));
    assert!(!is_tunnelled(scene.syncdeck().env("HTTPS_PROXY", &url).env("NO_PROXY", "127.0.0.1")));
}

#[test]
fn the_certificate_is_checked_against_tls_server_name_and_the_authority() {
    let scene = scene();
    let with = |key: &str, value: String| {
        let mut kubeconfig = scene.kubeconfig();
        kubeconfig["clusters"][0]["cluster"][key] = json!(value);
        scene.syncdeck().with_kubeconfig(&kubeconfig).run("get apps")
    };
    with("tls-server-name", "api.example.com".into()).exits(0).says("cart");
    with("tls-server-name", "other.example.com".into()).exits(4).says("certificate");
    with("certificate-authority-data", BASE64.encode(scene.authority.issue("stranger").certificate.as_bytes()))
        .exits(4)
        .says("certificate");
}

#[test]
fn a_user_of_one_namespace_gets_the_contexts_own() {
    let scene = scene();
    let user = scene.user(
        "team",
        json!([{"apiGroups": ["argoproj.io"], "resources": ["applications"], "verbs": ["get", "list", "watch"]}]),
    );
    let mut kubeconfig = scene.kubeconfig();
    kubeconfig["users"][0]["user"]["as"] = json!(user);
    kubeconfig["contexts"][0]["context"]["namespace"] = json!(scene.namespace);
    let program = Program::on(&kubeconfig);
    for line in ["get apps", "get apps --brief", "why app/cart"] {
        program.run(line).exits(0).says("cart");
    }
    program.run("get appsets").exits(4).says("forbidden");
    program.terminal("", 80, 24).wait_for("cart");
}
