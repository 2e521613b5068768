//! Each cause of a rollout that does not move.

use serde_json::{Value, json};

use super::shop::{NEW, OLD, Shop, ago, behind, codes, controller, ran};

/// Returns the first finding.
#[track_caller]
fn held_by_stage_eu(shop: Shop, code: &str) -> Value {
    let mut rollout = shop.rollout();
    assert_eq!(
        (codes(&rollout)[0], &rollout["currentStep"], &rollout["blockers"]),
        (code, &json!(2), &json!(["stage-eu"])),
        "{rollout:#}"
    );
    assert!(["failed", "attention"].contains(&shop.state().as_str().unwrap()));
    rollout["findings"][0].take()
}

fn syncing(operation: Value) -> Value {
    let mut app = behind(operation);
    app["operation"] = json!({"sync": {}});
    app
}

#[test]
fn a_failed_sync_is_final_from_3_3_and_repeated_before() {
    let finding = held_by_stage_eu(Shop::failed(), "blocker-sync-failed");
    assert_eq!(finding["severity"], "error");
    assert!(finding["next"].as_str().unwrap().contains("refresh appset/shop --apps"));
    for turn in ["Waiting", "Pending", "Progressing"] {
        held_by_stage_eu(
            Shop::at_step_two(turn, behind(ran("Failed", NEW))).of_old_controller(),
            "blocker-sync-repeats",
        );
    }
}

#[test]
fn a_failure_of_the_last_commit_is_not_blamed_on_the_next() {
    let waiting = Shop::at_step_two("Waiting", behind(ran("Failed", OLD))).of_old_controller();
    assert_eq!(waiting.rollout()["blockers"], json!([]));
    let unnoticed = Shop::at_step_two("Progressing", behind(ran("Failed", OLD)));
    held_by_stage_eu(unnoticed.entry("stage-eu", json!({"targetRevisions": [OLD]})), "blocker-new-revision");
}

#[test]
fn a_successful_sync_that_leaves_a_difference() {
    let succeeded = || Shop::at_step_two("Progressing", behind(ran("Succeeded", NEW)));
    held_by_stage_eu(succeeded(), "blocker-permanent-diff");
    let leftover = json!([{"kind": "ConfigMap", "namespace": "shop", "name": "old", "status": "OutOfSync", "requiresPruning": true}]);
    held_by_stage_eu(
        succeeded().app("stage-eu", "Progressing", json!({"status": {"resources": leftover}})),
        "blocker-awaits-prune",
    );

    let old = succeeded().of_old_controller();
    assert_eq!(old.rollout()["blockers"], json!([]), "one sync may only not have been compared yet");
    let deployed = json!({"revision": NEW, "source": old.apps[1]["spec"]["source"]});
    held_by_stage_eu(
        old.app("stage-eu", "Waiting", json!({"status": {"history": [deployed, deployed]}})),
        "blocker-permanent-diff",
    );
}

#[test]
fn a_workload_that_is_not_healthy() {
    for health in ["Degraded", "Suspended", "Missing"] {
        held_by_stage_eu(
            Shop::at_step_two("Progressing", json!({"status": {"health": {"status": health}}})),
            "blocker-unhealthy",
        );
    }
}

#[test]
fn an_app_that_cannot_be_compared_blocks_from_3_3_and_is_passed_over_before() {
    let error = json!([{"type": "ComparisonError", "message": "stage-eu: app path does not exist"}]);
    let broken = json!({"status": {"sync": {"status": "Unknown"}, "conditions": error, "operationState": null}});
    let finding = held_by_stage_eu(Shop::at_step_two("Pending", broken.clone()), "blocker-cannot-compare");
    assert!(finding.to_string().contains("path does not exist"));
    let passed = Shop::rolled_out().app("stage-eu", "Healthy", broken).of_old_controller().rollout();
    assert_eq!((codes(&passed), &passed["currentStep"]), (vec!["app-problem"], &Value::Null));
}

#[test]
fn a_sync_that_is_never_written_or_never_started() {
    let pending = || Shop::at_step_two("Pending", behind(Value::Null));
    held_by_stage_eu(
        pending().set(json!({"spec": {"syncPolicy": {"applicationsSync": "create-only"}}})),
        "blocker-updates-withheld",
    );
    held_by_stage_eu(pending().error("UpdateApplicationError", "denied by a webhook"), "blocker-sync-unwritten");
    let unstarted = Shop::at_step_two("Pending", syncing(Value::Null)).beside(controller("application", "v3.5.1", 0));
    assert!(held_by_stage_eu(unstarted, "blocker-not-picked-up").to_string().contains("is scaled to 0"));
    assert_eq!(codes(&pending().rollout()), ["set-controller-silent"]);
}

#[test]
fn a_closed_window_is_no_error_and_warns_against_terminating() {
    let mut blocked = ran("Running", "");
    blocked["message"] = "Sync operation blocked by sync window".into();
    let finding = held_by_stage_eu(Shop::at_step_two("Pending", syncing(blocked)), "blocker-sync-window");
    assert_eq!(finding["severity"], "info");
    assert!(finding["next"].as_str().unwrap().contains("Do not terminate"));
}

#[test]
fn a_sync_that_waits_for_an_approval_and_an_app_that_is_stuck_in_deletion() {
    let mut gated = ran("Running", NEW);
    gated["message"] = "Waiting for pruning confirmation of /ConfigMap/keys".into();
    let finding = held_by_stage_eu(Shop::at_step_two("Pending", syncing(gated)), "blocker-sync-stuck");
    assert!(finding["summary"].as_str().unwrap().ends_with("waits for approval to prune ConfigMap/keys"));
    let held = json!({"metadata": {"deletionTimestamp": ago(600), "finalizers": ["example.com/drain"]}});
    let finding = held_by_stage_eu(Shop::at_step_two("Waiting", held), "blocker-broken");
    assert!(finding["summary"].as_str().unwrap().ends_with("example.com/drain"));
}

#[test]
fn past_eight_causes_the_rest_of_the_blockers_share_one_finding() {
    let causes = [
        ("InvalidSpecError", "no project"),
        ("UnknownError", "too large"),
        ("ComparisonError", "failed to get cluster"),
        ("ComparisonError", "code = Unavailable"),
        ("ComparisonError", "repository not found"),
        ("ComparisonError", "unable to resolve"),
        ("ComparisonError", "failed to generate manifest"),
        ("ComparisonError", "something else"),
    ];
    let shop = causes.iter().zip(1..).fold(Shop::failed(), |shop, ((kind, message), number)| {
        let status = json!({"sync": {"status": "Unknown"}, "conditions": [{"type": kind, "message": message}]});
        let name = format!("stage-{number}");
        shop.plus(&name, 2).app(&name, "Pending", json!({"status": status}))
    });
    let rollout = shop.rollout();
    assert_eq!(codes(&rollout), [&["blocker-cannot-compare"; 8][..], &["more-blockers"]].concat());
    assert_eq!(rollout["findings"][8]["summary"], "Step 2 is also held by stage-eu, for other causes");
}

#[test]
fn each_error_of_the_controller_has_its_code() {
    for (reason, code) in [
        ("ApplicationGenerationFromParamsError", "generator-error"),
        ("CreateApplicationError", "write-error"),
        ("DeleteApplicationError", "write-error"),
        ("AReasonOfALaterRelease", "set-error"),
    ] {
        let shop = Shop::rolled_out().error(reason, "no");
        assert_eq!((codes(&shop.rollout()), shop.state()), (vec![code], json!("failed")));
    }
}

#[test]
fn an_entry_that_waits_for_a_replaced_revision() {
    let shop = Shop::at_step_two("Pending", json!({})).entry("stage-eu", json!({"targetRevisions": [OLD]}));
    held_by_stage_eu(shop.of_old_controller(), "blocker-stale-target");
}

#[test]
fn a_generator_error_freezes_the_entries_so_no_app_is_blamed() {
    let rollout = Shop::failed().error("RenderTemplateParamsError", "map has no entry for key \"env\"").rollout();
    assert_eq!((codes(&rollout)[0], &rollout["blockers"]), ("template-error", &json!([])));
}

#[test]
fn a_set_that_no_controller_has_processed() {
    let mut shop = Shop::rolled_out().set(json!({"status": null}));
    shop.apps.clear();
    assert_eq!((codes(&shop.rollout()), shop.state()), (vec!["set-controller-silent"], json!("unknown")));
    assert_eq!(codes(&shop.beside(controller("applicationset", "v3.5.1", 0)).rollout()), ["set-controller-down"]);
}

#[test]
fn steps_that_the_controller_ignores() {
    let no_entries = || Shop::rolled_out().set(json!({"status": {"applicationStatus": null}}));
    assert_eq!(codes(&no_entries().rollout()), ["progressive-syncs-off"]);
    let misspelt = no_entries().set(json!({"spec": {"strategy": {"type": "RollingUpdate"}}})).rollout();
    assert_eq!(codes(&misspelt), ["strategy-ignored"]);
    assert!(misspelt["findings"][0]["summary"].as_str().unwrap().contains("RollingUpdate"));

    let auto_sync = json!({"spec": {"syncPolicy": {"automated": {}}}});
    let frozen =
        Shop::rolled_out().app("prod", "Waiting", auto_sync).beside(controller("applicationset", "v2.14.0", 1));
    assert_eq!(codes(&frozen.of_old_controller().rollout()), ["progressive-syncs-off"]);
}

#[test]
fn a_reverse_deletion_waits_on_the_app_that_is_terminating() {
    let deleted =
        json!({"metadata": {"deletionTimestamp": ago(600), "finalizers": ["resources-finalizer.argocd.argoproj.io"]}});
    let mut shop = Shop::rolled_out().set(deleted.clone()).app("stage-eu", "Healthy", deleted);
    shop.apps.pop();
    assert_eq!(codes(&shop.rollout()), ["set-deleting"]);
    let rollout = shop.set(json!({"spec": {"strategy": {"deletionOrder": "reverse"}}})).rollout();
    assert_eq!(codes(&rollout), ["reverse-deletion"]);
    assert!(rollout["findings"][0]["summary"].as_str().unwrap().contains("stage-eu is still terminating"));
}

#[test]
fn five_thousand_apps_with_one_cause_are_one_finding_and_one_screen() {
    let mut shop = Shop::failed();
    let (app, entry) = (shop.apps[1].clone(), shop.set["status"]["applicationStatus"][1].clone());
    for name in (1..5000).map(|number| format!("stage-{number:04}")) {
        let (mut app, mut entry) = (app.clone(), entry.clone());
        (app["metadata"]["name"], entry["application"]) = (json!(name), json!(name));
        shop.apps.push(app);
        shop.set["status"]["applicationStatus"].as_array_mut().unwrap().push(entry);
    }
    let shop = shop.set(json!({"spec": {"generators": [{"plugin": {}}]}}));
    let board = shop.files().run("rollout appset/shop").exits(0).says("stage-0001 and 4,999 more").says("1/5,001");
    assert!(board.stdout.lines().count() < 40, "{}", board.stdout);
}
