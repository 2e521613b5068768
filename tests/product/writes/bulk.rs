//! One plan for many apps.

use std::thread;

use syncdeck::{
    fleet::write::{Outcome, Pace},
    layout,
    model::Action,
};

use super::*;
use crate::support::wait_on;

fn labelled(scene: &Scene, name: &str, env: &str, changes: Value) -> Value {
    scene.create(&merged(app(name, json!({"metadata": {"labels": {"env": env}}})), changes))
}

#[test]
fn a_selector_makes_one_plan_that_names_the_refused_and_a_result_each() {
    let scene = Server::shared().scene();
    let ready = labelled(&scene, "ready", "prod", json!({}));
    let busy = labelled(&scene, "busy", "prod", running("waiting", json!({})));
    let other = labelled(&scene, "other", "dev", json!({}));
    let plan = scene.syncdeck().run("sync -l env=prod --plan -o json").exits(3).json();
    assert!(plan["refusals"][0].as_str().unwrap().starts_with("busy: Another operation"));
    assert_eq!(plan["requests"].as_array().unwrap().len(), 1);
    let ran = scene
        .syncdeck()
        .run("sync apps -l env=prod --yes --no-refresh --async -o json")
        .exits(3)
        .says("1 of 2 apps can go ahead");
    assert_eq!(
        (&ran.json()["results"][0]["result"], &ran.json()["results"][1]["result"]),
        (&json!("refused"), &json!("done"))
    );
    assert!(scene.get(&ready).unwrap()["operation"].is_object());
    assert_eq!((scene.get(&busy).unwrap(), scene.get(&other).unwrap()), (busy, other));
}

#[test]
fn at_once_starts_the_next_sync_only_when_one_ends() {
    let scene = Server::shared().scene();
    let [first, second] = ["a", "b"].map(|name| labelled(&scene, name, "prod", json!({})));
    thread::scope(|threads| {
        threads.spawn(|| {
            scene.syncdeck().run("sync app a b --yes --no-refresh --at-once 1").exits(1).says("1 of 2 done, 1 failed")
        });
        finish_operation(&scene, &first, "Failed", "no");
        let asked = finish_operation(&scene, &second, "Succeeded", "yes");
        let version = |app: &Value| app["metadata"]["resourceVersion"].as_str().unwrap().parse::<u64>().unwrap();
        assert!(version(&asked) > version(&scene.get(&first).unwrap()));
    });
}

#[test]
fn cancelling_skips_the_rest_and_the_journal_has_what_was_sent() {
    let scene = Server::shared().scene();
    let apps = ["a", "b", "c"].map(|name| labelled(&scene, name, "prod", json!({})));
    let targets = ["a", "b", "c"].map(|name| app_ref(&scene, name));
    let (words, journal) = wait_on(async move {
        let writer = Writer::new(fleet_of(&targets[0].namespace));
        let preview = writer.prepare(&targets, &Action::sync()).await;
        let mut run = writer.run(&preview, Approval { pace: Pace::AtOnce(1), ..Approval::default() });
        let mut report = run.changed().await;
        while !report.is_finished() {
            if report.results().any(|(_, outcome)| matches!(outcome, Outcome::Running(_))) {
                run.cancel();
            }
            report = run.changed().await;
        }
        (report.results().map(|(_, outcome)| outcome.word()).collect::<Vec<_>>(), writer.journal())
    });
    assert_eq!(words, ["unknown", "cancelled", "cancelled"]);
    assert_eq!(apps.map(|app| scene.get(&app).unwrap()["operation"].is_object()), [true, false, false]);
    let entries = layout::lay_out(&journal, 120).items;
    assert_eq!(entries.iter().map(|entry| entry.cells[3].to_string()).collect::<Vec<_>>(), ["Sync a to 9f2c1ab: sent"]);
}

#[test]
fn a_step_of_a_rollout_is_a_selection_that_asks_before_refreshing() {
    let scene = Server::shared().scene();
    let step = |env: &str| json!({"matchExpressions": [{"key": "env", "operator": "In", "values": [env]}]});
    let strategy = json!({"type": "RollingSync", "rollingSync": {"steps": [step("dev"), step("prod")]}});
    let set = scene.create(&object(
        "argoproj.io/v1alpha1",
        "ApplicationSet",
        &scene.namespace,
        "shop",
        json!({"spec": {"strategy": strategy}}),
    ));
    let entries = [("dev-1", "1"), ("prod-1", "2"), ("prod-2", "2")]
        .map(|(name, step)| json!({"application": name, "step": step, "status": "Healthy"}));
    scene.patch_status(&set, json!({"applicationStatus": entries}));
    let owner = json!({"apiVersion": set["apiVersion"], "kind": "ApplicationSet", "name": "shop", "uid": set["metadata"]["uid"], "controller": true});
    let apps = [("dev-1", "dev"), ("prod-1", "prod"), ("prod-2", "prod")]
        .map(|(name, env)| labelled(&scene, name, env, json!({"metadata": {"ownerReferences": [owner]}})));
    let mut command = scene.syncdeck().terminal("sync appset/shop --step 2 --async", 120, 40);
    command.wait_for("can move the rollout").press("n\r").wait_for("Go ahead?").press("y\r");
    assert_eq!(command.exit_code(), 0);
    let written = apps.map(|app| scene.get(&app).unwrap());
    assert!(written.iter().all(|app| app["metadata"]["annotations"].is_null()));
    assert_eq!(written.map(|app| app["operation"].is_object()), [false, true, true]);
}
