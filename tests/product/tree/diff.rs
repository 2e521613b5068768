//! `diff`.

use data_encoding::BASE64;
use serde_json::{Value, json};

use super::cache::{app, gzip, id, object, with_redis};
use crate::support::{Ran, Redis, Server};

const KEY: &str = "app|managed-resources|web|1.8.3.gz";

fn deployment(image: &str) -> Value {
    object(
        "apps/v1",
        "Deployment",
        "web",
        json!({"spec": {"replicas": 1, "template": {"spec": {"containers": [{"image": image}]}}}}),
    )
}

/// The raw states differ in more than the compared ones do, as they would with defaults and ignored fields.
fn compared(live: &Value, desired: &Value) -> Value {
    let states = json!({
        "liveState": if live.is_null() { "null" } else { r#"{"spec":{"replicas":9}}"# },
        "targetState": if desired.is_null() { "null" } else { "{}" },
        "normalizedLiveState": live.to_string(), "predictedLiveState": desired.to_string(),
        "modified": (!desired.is_null() && live != desired).then_some(true),
    });
    id(if live.is_null() { desired } else { live }, states)
}

fn out_of_sync(object: &Value) -> Value {
    id(object, json!({"status": "OutOfSync"}))
}

fn bump(to: &str) -> Value {
    json!([compared(&deployment("web:1"), &deployment(to))])
}

fn web() -> Value {
    app("web", &[out_of_sync(&deployment(""))])
}

fn changed_lines(ran: &Ran) -> Vec<&str> {
    let is_header = |line: &str| line.starts_with("--- ") || line.starts_with("+++ ");
    ran.stdout.lines().filter(|line| line.starts_with(['-', '+']) && !is_header(line)).collect()
}

#[test]
fn it_shows_updates_creations_and_prunes_and_leaves_out_hooks_and_ignored_fields() {
    let redis = Redis::start("");
    let bare = |kind: &str| json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": "a"}});
    let (old, new, same) = (bare("ConfigMap"), bare("Service"), bare("ServiceAccount"));
    let mut hook = compared(&bare("Pod"), &Value::Null);
    hook["hook"] = true.into();
    let comparison = [
        bump("web:2")[0].take(),
        compared(&old, &Value::Null),
        compared(&Value::Null, &new),
        compared(&same, &same),
        hook,
    ];
    redis.set(KEY, &gzip(&json!(comparison)));
    let program =
        with_redis(&[app("web", &[out_of_sync(&deployment("")), out_of_sync(&old), out_of_sync(&new)])], &redis);
    let ran = program.run("diff app/web").exits(1).says("1 to create, 1 to update, 1 no longer in Git at 9f2c1ab");
    #[rustfmt::skip]
    assert_eq!(changed_lines(&ran), [
        "-      - image: web:1", "+      - image: web:2",
        "-apiVersion: v1", "-kind: ConfigMap", "-metadata:", "-  name: a",
        "+apiVersion: v1", "+kind: Service", "+metadata:", "+  name: a",
    ]);
    let beside = program.run("diff app/web --side-by-side").exits(1);
    assert!(beside.stdout.lines().any(|line| line.contains("web:1") && line.contains("web:2")), "{}", beside.stdout);
}

#[test]
fn it_logs_in_with_the_secret_and_reads_nothing_but_its_keys() {
    let redis = Redis::start("hunter2");
    redis.set("app|managed-resources|team_web|1.8.3", bump("web:2").to_string().as_bytes());
    let only_ours = ["SETUSER", "default", "resetkeys", "~app|managed-resources|*", "-@all", "+get"];
    redis::cmd("ACL").arg(&only_ours).exec(&mut redis.connection()).unwrap();
    let mut app = web();
    app["metadata"]["namespace"] = "team".into();
    let secret = |password: &str| {
        object(
            "v1",
            "Secret",
            "argocd-redis",
            json!({"metadata": {"namespace": "argocd"}, "data": {"auth": BASE64.encode(password.as_bytes())}}),
        )
    };
    with_redis(&[app.clone(), secret("hunter2")], &redis).run("diff app/web").exits(1).says("web:2");
    let refused = with_redis(&[app.clone(), secret("hunter3")], &redis)
        .run("diff app/web")
        .exits(4)
        .says("did not accept the password");
    assert!(!refused.stdout.contains("hunter3"));
    with_redis(&[app], &redis).run("diff app/web").exits(4).says("Redis wants a password");
}

#[test]
fn secret_values_stay_masked_even_if_the_cache_holds_them() {
    let redis = Redis::start("");
    let secret = |token: &str, key: &str| object("v1", "Secret", "api", json!({"data": {"token": token, "key": key}}));
    redis.set(KEY, &gzip(&json!([compared(&secret("++++++++++++", "hunter2"), &secret("++++++++", "hunter3"))])));
    let program = with_redis(&[app("web", &[out_of_sync(&secret("", ""))])], &redis);
    assert_eq!(changed_lines(&program.run("diff app/web").exits(1)), ["-  token: ++++++++++++", "+  token: ++++++++"]);
    assert!(
        !program.run("diff app/web -o json").stdout.contains("hunter")
            && !program.run("diff app/web").stdout.contains("hunter")
    );
}

#[test]
fn a_diff_that_cannot_be_had_says_why_and_names_what_differs() {
    let redis = Redis::start("");
    let unknown = |app: Value, why: &str| {
        let ran = with_redis(&[app], &redis).run("diff app/web").exits(4).says(why).says("Deployment/web");
        assert_eq!(changed_lines(&ran), [""; 0]);
    };
    unknown(web(), "a refresh does not bring it back");
    redis.set(KEY, b"not gzip");
    unknown(web(), "does not decode");
    redis.set(KEY, &gzip(&bump("web:1")));
    unknown(web(), "may be of another revision");
    redis.set(KEY, &gzip(&bump("web:2")));
    let mut moved = web();
    moved["spec"]["source"]["targetRevision"] = "release".into();
    unknown(moved, "source has changed");
    with_redis(&[app("web", &[])], &redis).run("diff app/web").exits(0).says("No difference");
}

#[test]
fn without_the_right_to_port_forward_it_says_so() {
    let scene = Server::shared().scene();
    let mut app = web();
    app["metadata"]["namespace"] = Value::Null;
    scene.create(&app);
    scene.create(&json!({
        "apiVersion": "v1", "kind": "Pod", "metadata": {"name": "redis", "labels": {"app.kubernetes.io/name": "argocd-redis-ha-haproxy"}},
        "spec": {"containers": [{"name": "redis", "image": "redis"}]}, "status": {"phase": "Running"},
    }));
    let user = scene.user("viewer", json!([{"apiGroups": ["argoproj.io", ""], "resources": ["applications", "pods"], "verbs": ["get", "list", "watch"]}]));
    scene.syncdeck().args(["--as", &user]).run("diff app/web").exits(4).says("pods/portforward").says("Deployment/web");
}

#[test]
fn identical_changes_of_many_apps_are_told_once() {
    let redis = Redis::start("");
    let mut apps = vec![app("synced", &[]), app("uncached", &[out_of_sync(&deployment(""))])];
    for number in 0..120 {
        let name = format!("web-{number:03}");
        let [mut live, mut desired] = ["web:1", if number < 3 { "web:3" } else { "web:2" }].map(deployment);
        for state in [&mut live, &mut desired] {
            json_patch::merge(state, &json!({"metadata": {"namespace": name}, "spec": {"replicas": number}}));
        }
        redis.set(&format!("app|managed-resources|{name}|1.8.3.gz"), &gzip(&json!([compared(&live, &desired)])));
        apps.push(app(&name, &[out_of_sync(&live)]));
    }
    apps.iter_mut().for_each(|app| app["metadata"]["labels"] = json!({"team": "shop"}));
    let ran = with_redis(&apps, &redis).run("diff -l team=shop").exits(4);
    let ran = ran.says("117 apps: this change; 3 differ; 1 with no change; 1 unknown");
    assert_eq!(
        changed_lines(&ran),
        ["-      - image: web:1", "+      - image: web:2", "-      - image: web:1", "+      - image: web:3"]
    );
}

#[test]
fn many_apps_are_looked_up_under_the_installation_that_their_status_names() {
    let redis = Redis::start("");
    redis.set("app|managed-resources|team_web|1.8.3.gz", &gzip(&bump("web:2")));
    let mut app = web();
    json_patch::merge(&mut app, &json!({"metadata": {"namespace": "team", "labels": {"team": "shop"}}}));
    with_redis(&[app], &redis).run("diff -l team=shop").exits(1).says("web:2");
}
