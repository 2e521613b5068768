//! Each action, on a real API server.

use serde_json::{Value, json};

use super::samples::*;
use crate::support::{Proxy, Scene, Server};

/// Creates a sample in the scene's namespace. The server starts it at generation 1.
fn create(scene: &Scene, sample: Value) -> Value {
    let renamed = sample.to_string().replace(r#"namespace":"shop""#, &format!(r#"namespace":"{}""#, scene.namespace));
    let mut sample: Value = serde_json::from_str(&renamed).unwrap();
    if sample["kind"] == "ResourceTracker" {
        let name = format!("{}-{}", sample["metadata"]["name"].as_str().unwrap(), scene.namespace);
        sample = merged(sample, json!({"metadata": {"name": name, "labels": {"app.oam.dev/uid": null}}}));
    }
    scene.create(&merged(sample, json!({"metadata": {"uid": null}})))
}

/// The app after the command, which must leave its spec alone.
fn after(sample: Value, command: &str) -> Value {
    let scene = Server::shared().scene();
    let before = create(&scene, sample);
    scene.syncdeck().run(&format!("{command} vela/shop --yes")).exits(0);
    let after = scene.get(&before).unwrap();
    assert_eq!(
        after["metadata"]["generation"], before["metadata"]["generation"],
        "a new generation would outdate the tracker"
    );
    after
}

fn phases(steps: &Value) -> Vec<String> {
    let word = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    steps
        .as_array()
        .unwrap()
        .iter()
        .map(|step| format!("{} {}", word(&step["phase"]), word(&step["reason"])).trim().to_owned())
        .collect()
}

#[test]
fn resume_moves_the_step_as_well_as_the_flag_and_keeps_unknown_fields() {
    let mut suspended = at_gate();
    suspended["status"]["workflow"]["steps"][1]["addedLater"] = json!("kept");
    let run = &after(suspended, "resume")["status"]["workflow"];
    assert_eq!((&run["suspend"], &run["steps"][1]["addedLater"]), (&json!(false), &json!("kept")));
    assert_eq!(phases(&run["steps"]), ["succeeded", "running Suspend"]);
}

#[test]
fn resume_ends_the_suspend_step_of_an_old_release() {
    let suspended = under_way(json!([step("gate", "running", "")]), json!({"suspend": true}));
    assert_eq!(phases(&after(suspended, "resume")["status"]["workflow"]["steps"]), ["succeeded"]);
}

#[test]
fn suspend_takes_the_unfinished_sub_steps_along() {
    let children = [step("a", "succeeded", ""), step("b", "pending", ""), step("c", "running", "Wait")];
    let group = merged(step("prepare", "running", ""), json!({"subSteps": children}));
    let run = &after(under_way(json!([group]), json!({})), "suspend")["status"]["workflow"];
    assert_eq!((&run["suspend"], &run["steps"][0]["phase"]), (&json!(true), &json!("suspending")));
    assert_eq!(phases(&run["steps"][0]["subSteps"]), ["succeeded", "suspending", "suspending Wait"]);
}

#[test]
fn terminate_keeps_the_reason_of_a_step_that_had_failed_for_good() {
    let steps =
        json!([step("prepare", "failed", "Timeout"), step("gate", "suspending", ""), step("web", "failed", "Execute")]);
    let run = &after(under_way(steps, json!({"suspend": true})), "terminate")["status"]["workflow"];
    assert_eq!((&run["terminated"], &run["suspend"]), (&json!(true), &json!(false)));
    assert_eq!(phases(&run["steps"]), ["failed Timeout", "failed Terminate", "failed Terminate"]);
}

#[test]
fn sync_removes_the_run_and_nothing_else() {
    let status = &after(app(json!({})), "sync --async")["status"];
    assert_eq!((&status["workflow"], &status["status"]), (&Value::Null, &json!("running")));
}

#[test]
fn refresh_changes_the_app_and_leaves_no_annotation_to_be_copied() {
    let scene = Server::shared().scene();
    let before = create(&scene, app(json!({})));
    assert_ne!(scene.syncdeck().run("refresh vela/shop").code, 0, "it is not read-only, so it needs consent");
    assert_eq!(scene.get(&before).unwrap(), before);
    scene.syncdeck().run("refresh vela/shop --yes").exits(0);
    let after = &scene.get(&before).unwrap()["metadata"];
    assert_ne!(after["resourceVersion"], before["metadata"]["resourceVersion"]);
    assert_eq!(after["annotations"], before["metadata"]["annotations"]);
}

#[test]
fn what_does_not_fit_is_refused_and_writes_nothing() {
    let scene = Server::shared().scene();
    let finished = create(&scene, app(json!({})));
    for command in [
        "suspend",
        "terminate",
        "resume",
        "prune",
        "sync --dry-run",
        "sync --replace",
        "sync --resource '!Job/migrate'",
        "upgrade --version 2",
    ] {
        scene.syncdeck().run(&format!("{command} vela/shop --yes")).exits(3);
    }
    assert_eq!(scene.get(&finished).unwrap(), finished);
}

#[test]
fn prune_deletes_only_outdated_trackers_and_a_claim_takes_the_name() {
    let scene = Server::shared().scene();
    let spec = json!({"spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}});
    let claim = merged(object("PersistentVolumeClaim", "files", "old"), spec);
    let versioned = json!({"spec": {"type": "versioned"}, "metadata": {"name": "shop-v0"}});
    let samples =
        [merged(tracker(0, [entry(&claim)]), versioned), tracker(1, []), tracker(0, []), claim, app(json!({}))];
    let created = samples.map(|sample| create(&scene, sample));
    assert_ne!(scene.syncdeck().run("prune vela/shop --yes").code, 0);
    scene.syncdeck().run("prune vela/shop --confirm shop --yes").exits(0).says("files");
    assert_eq!(created.each_ref().map(|each| scene.get(each).is_some()), [false, true, true, true, true]);
}

#[test]
fn delete_takes_the_name() {
    let scene = Server::shared().scene();
    let app = create(&scene, app(json!({})));
    assert_ne!(scene.syncdeck().run("delete vela/shop --yes").code, 0);
    scene.syncdeck().run("delete vela/shop --confirm shop --yes").exits(0);
    assert_eq!(scene.get(&app), None);
}

#[test]
fn rights_in_one_namespace_do_not_reach_the_trackers() {
    let scene = Server::shared().scene();
    let web = object("ConfigMap", "web", "web");
    for sample in [app(json!({"status": {"appliedResources": [entry(&web)]}})), tracker(1, [entry(&web)]), web.clone()]
    {
        create(&scene, sample);
    }
    let user = scene.user(
        "team",
        json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list", "watch", "patch", "delete"]}]),
    );
    let program = scene.syncdeck().args(["--as", &user]);
    assert_eq!(row(&program, "vela"), "ok: no right to read its ResourceTrackers");
    assert_eq!(fates(&program), ["web unknown/unknown"]);
    assert_eq!(codes(&program, "vela/shop"), ["trackers-unreadable"]);
    program.run("prune vela/shop --yes --ignore-unknown").exits(3).says("cannot be known");
}

#[test]
fn a_row_follows_its_trackers_through_one_watch_for_all_apps() {
    let scene = Server::shared().scene();
    let rule = json!({"rules": [{"selector": {"componentNames": ["web"]}, "strategy": "never"}]});
    let current = create(&scene, compressed(tracker(1, [entry(&object("ConfigMap", "web", "web"))]), "gzip", gzip));
    create(&scene, with_policy(rule));
    let proxy = Proxy::start(&scene);
    // Too low for the selected row's findings, which do read its own trackers.
    let mut terminal = scene.syncdeck().with_kubeconfig(&proxy.kubeconfig(&scene)).terminal("", 160, 8);
    terminal.wait_for("● live").press(":vela\r").wait_for("rule 1 says never");
    scene.patch(&current, json!({"spec": {"compression": {"data": "AAAA"}}}));
    terminal.wait_for("gzip data is damaged");
    let is_for_one_app = |path: &str| {
        path.contains("/resourcetrackers/") || path.contains("/resourcetrackers?") && path.contains("Selector")
    };
    assert!(!proxy.asked().iter().any(|asked| is_for_one_app(&asked.path)));
}
