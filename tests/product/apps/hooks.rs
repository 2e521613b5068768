//! The Hooks tab, as `hooks` prints it.

use serde_json::{Value, json};

use super::objects::*;
use crate::support::Program;

#[test]
fn hooks_and_resources_stand_in_the_order_that_they_ran() {
    let applied = json!({"kind": "ConfigMap", "namespace": "shop", "name": "old", "syncPhase": "Sync", "status": "PruneSkipped", "hookPhase": "Succeeded"});
    let results = [
        hook_result("notify", "SyncFail", "Succeeded", ""),
        hook_result("smoke", "Sync", "Failed", ""),
        hook_result("migrate", "PreSync", "Succeeded", ""),
        applied,
    ];
    let resources = json!([{"kind": "Job", "name": "skipped"}, {"kind": "Service", "name": "web", "status": "OutOfSync", "syncWave": 2}]);
    let app = merged(syncing("Failed", "", json!(results)), json!({"status": {"resources": resources}}));
    let annotations =
        json!({"argocd.argoproj.io/sync-wave": "1", "argocd.argoproj.io/hook-delete-policy": "HookSuceeded"});
    let smoke = merged(job("smoke", "Failed"), json!({"metadata": {"annotations": annotations}}));
    let program = Program::from_objects(&[
        app,
        job("migrate", "Complete"),
        pod("migrate", exited(0)),
        smoke,
        pod("smoke", exited(22)),
    ]);
    let attempt = program.json("hooks app/shop")["attempts"][0].take();
    let told = |step: &Value| json!([step["name"], step["wave"], step["result"], step["exitCode"]]);
    let [hooks, resources] =
        ["hooks", "resources"].map(|key| Value::from_iter(attempt[key].as_array().unwrap().iter().map(told)));
    assert_eq!(
        hooks,
        json!([
            ["migrate", 0, "Succeeded", 0],
            ["smoke", 1, "Failed", 22],
            ["notify", null, "Succeeded", null],
            ["skipped", 0, null, null]
        ])
    );
    assert_eq!(resources, json!([["old", null, "PruneSkipped", null], ["web", 2, null, null]]));
    let printed =
        program.run("hooks app/shop").exits(0).says("exit 22 after 7s").says("not reached").says("never applied");
    printed.says("unknown delete policy HookSuceeded; the nearest valid one is HookSucceeded");
}

#[test]
fn a_terminated_hook_has_failed_whatever_its_entry_says() {
    let app =
        syncing("Failed", "Operation terminated", json!([hook_result("migrate", "PreSync", "Succeeded", "Deleted")]));
    let program = Program::from_objects(&[app]);
    assert_eq!(program.json("hooks app/shop")["attempts"][0]["hooks"][0]["result"], "Failed");
    assert_eq!(program.json("get app shop")[0]["why"], "the sync was terminated during PreSync hook migrate");
}

#[test]
fn delete_hooks_form_one_more_attempt() {
    let listed = json!({"group": "batch", "kind": "Job", "namespace": "shop", "name": "export", "hook": true});
    let deleting = json!({"metadata": {"deletionTimestamp": at(11)}, "status": {"resources": [listed]}});
    let export = merged(
        job("export", ""),
        json!({"metadata": {"annotations": {"argocd.argoproj.io/hook": null, "helm.sh/hook": "pre-delete"}}}),
    );
    let program = Program::from_objects(&[merged(syncing("Succeeded", "", json!([])), deleting), export]);
    let hook = program.json("hooks app/shop")["attempts"][1]["hooks"][0].take();
    assert_eq!((&hook["syncPhase"], &hook["result"]), (&json!("PreDelete"), &json!("Running")));
    assert_eq!(program.json("get app shop")[0]["why"], "being deleted: PreDelete hook export is running");
}
