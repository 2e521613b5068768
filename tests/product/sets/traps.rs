//! The ways in which a set's own status misleads.

use serde_json::{Value, json};

use super::shop::{NEW, OLD, Shop, ago, behind, codes, controller, names, ran};

#[test]
fn steps_go_by_generated_labels_not_live_ones() {
    let relabelled = || Shop::rolled_out().app("prod", "Healthy", json!({"metadata": {"labels": {"env": "dev"}}}));
    for shop in [relabelled(), relabelled().of_old_controller()] {
        assert_eq!(names(&shop.rollout()["steps"][2]), ["prod"]);
    }
}

#[test]
fn an_app_in_no_step_counts_in_step_one_and_can_take_its_only_slot() {
    let shop = Shop::rolled_out().plus("dev-2", 1).plus("dev-3", 1).plus("lab", 0).step(1, json!({"maxUpdate": "50%"}));
    let rollout = shop.rollout();
    assert_eq!((&rollout["steps"][0]["maxUpdate"], &rollout["unmatched"]), (&json!(2), &json!(["lab"])));

    let degraded = json!({"status": {"health": {"status": "Degraded"}}});
    let rollout = shop.step(1, json!({"maxUpdate": 1})).waiting("dev").app("lab", "Progressing", degraded).rollout();
    assert_eq!(codes(&rollout)[..2], ["slots-taken", "unmatched-app"]);
}

#[test]
fn before_2_13_an_app_in_no_step_claims_to_be_in_step_one() {
    let shop = Shop::rolled_out().plus("lab", 0).waiting("lab").entry("lab", json!({"step": "1"})).of_old_controller();
    let rollout = shop.rollout();
    assert_eq!((&rollout["currentStep"], &rollout["unmatched"]), (&Value::Null, &json!(["lab"])));
    assert_eq!(shop.state(), "attention");
}

#[test]
fn steps_that_do_not_mean_what_they_say_warn_without_being_problems() {
    let shop = Shop::rolled_out()
        .step(1, json!({"maxUpdate": "3"}))
        .step(3, json!({"matchExpressions": [{"key": "tier", "operator": "Exists"}]}));
    let rollout = shop.rollout();
    assert_eq!(codes(&rollout), ["max-update-string", "several-steps", "several-steps", "step-operator"]);
    assert_eq!((&rollout["steps"][0]["maxUpdate"], shop.state()), (&json!(1), json!("ok")));
    assert_eq!(codes(&Shop::rolled_out().step(3, json!({"matchExpressions": []})).rollout()), [""; 0]);
}

#[test]
fn a_failed_post_sync_hook_holds_only_an_old_controller_whose_messages_may_outlive_it() {
    let failed = json!({"status": {"operationState": ran("Failed", NEW)}});
    let shop = || Shop::at_step_two("Healthy", failed.clone());
    assert_eq!(shop().rollout()["currentStep"], 3);
    assert_eq!(codes(&shop().of_old_controller().rollout())[0], "blocker-last-sync-failed");
    for (tag, step) in [("v3.2.4", 2), ("v3.3.0", 3)] {
        let upgraded = shop().of_old_controller().set(json!({"status": {"resourcesCount": 4}}));
        assert_eq!(upgraded.beside(controller("applicationset", tag, 1)).rollout()["currentStep"], step, "{tag}");
    }
}

#[test]
fn completed_is_not_deployed() {
    let drifted = || Shop::rolled_out().app("stage-us", "Healthy", behind(ran("Succeeded", NEW)));
    assert_eq!((codes(&drifted().rollout()), drifted().state()), (vec!["completed-out-of-sync"], json!("attention")));
    let old = drifted().of_old_controller();
    assert_eq!(
        (codes(&old.rollout()), old.state()),
        (vec!["rollout-starting"], json!("progressing")),
        "up to 3.2 drift starts a rollout"
    );
}

#[test]
fn pending_can_be_a_running_or_repeated_sync_and_no_fault() {
    for operation in [ran("Running", NEW), json!({"phase": "Succeeded", "finishedAt": ago(0)})] {
        let shop = Shop::at_step_two("Pending", behind(operation)).app(
            "stage-eu",
            "Pending",
            json!({"operation": {"sync": {}}}),
        );
        let rollout = shop.rollout();
        assert_eq!((codes(&rollout), &rollout["blockers"]), (vec!["rollout-under-way"], &json!([])));
        assert_eq!(shop.state(), "progressing");
    }
}

#[test]
fn an_app_that_was_never_created_holds_its_step_though_it_has_no_entry() {
    let shop = Shop::rolled_out().generating("stage-ap", "staging").waiting("prod");
    let shop = shop.error("ApplicationValidationError", "application references project apac which does not exist");
    let rollout = shop.rollout();
    assert_eq!((&rollout["currentStep"], &rollout["blockers"]), (&json!(2), &json!(["stage-ap"])));
    assert_eq!(codes(&rollout), ["blocker-never-created", "invalid-app"]);
    assert_eq!(shop.files().json("get appset shop")[0]["step"], "2/3");

    let unknown =
        shop.set(json!({"spec": {"generators": [{"plugin": {"configMapRef": {"name": "regions"}}}]}})).rollout();
    assert_eq!(codes(&unknown), ["step-closed", "invalid-app"]);
}

#[test]
fn the_status_list_of_resources_is_not_used() {
    let stale = json!([{"kind": "Application", "name": "gone", "status": "OutOfSync"}]);
    let shop = Shop::rolled_out().set(json!({"status": {"resources": stale}}));
    let row = &shop.files().json("get appset shop")[0];
    assert_eq!((&row["progress"], &row["state"]), (&json!("4/4"), &json!("ok")));
}

#[test]
fn a_manual_gate_is_no_fault_and_an_empty_one_holds_nothing() {
    let gated = || Shop::rolled_out().step(2, json!({"maxUpdate": 0})).waiting("prod");
    let rollout = gated().waiting("stage-eu").rollout();
    assert_eq!((codes(&rollout), &rollout["blockers"]), (vec!["manual-gate"], &json!(["stage-eu"])));
    assert_eq!(rollout["findings"][0]["severity"], "info");
    assert_eq!(gated().rollout()["currentStep"], 3);
}

#[test]
fn what_2_8_reports_in_passing_is_no_error() {
    let passing = json!({"type": "ParametersGenerated", "status": "False", "reason": "ErrorOccurred", "message": "ApplicationSet Rollout Rollout started"});
    assert_eq!(Shop::rolled_out().of_old_controller().set(json!({"status": {"conditions": [passing]}})).state(), "ok");
    let conflict = "Operation cannot be fulfilled on applications.argoproj.io \"dev\": the object has been modified";
    assert_eq!(Shop::rolled_out().error("UpdateApplicationError", conflict).state(), "ok");
}

#[test]
fn a_later_step_that_ran_ahead_is_told_from_one_that_follows_another_branch() {
    let ahead = || Shop::rolled_out().unaware("dev").unaware("stage-eu").unaware("stage-us");
    let rollout = ahead().rollout();
    assert_eq!(codes(&rollout), ["step-ran-ahead"]);
    assert!(rollout["summary"].as_str().unwrap().contains("prod took revision 2222222"));
    let pinned = json!({"spec": {"source": {"targetRevision": "release"}}});
    assert_eq!(codes(&ahead().app("prod", "Healthy", pinned).rollout()), [""; 0]);
    assert_eq!(codes(&Shop::rolled_out().unaware("prod").rollout()), ["step-behind"]);
}

#[test]
fn a_later_step_that_the_commit_did_not_touch_has_not_run_ahead() {
    let held = |prod_ran| {
        Shop::failed().app(
            "prod",
            "Healthy",
            json!({"status": {"sync": {"status": "Synced"}, "operationState": ran("Succeeded", prod_ran)}}),
        )
    };
    assert_eq!(codes(&held(NEW).rollout()), ["blocker-sync-failed", "step-ran-ahead"]);
    assert_eq!(codes(&held(OLD).rollout()), ["blocker-sync-failed"]);
}

#[test]
fn a_set_without_steps_is_one_group_that_takes_in_its_apps() {
    let plain = || Shop::rolled_out().set(json!({"spec": {"strategy": null}, "status": {"applicationStatus": null}}));
    assert_eq!((names(&plain().rollout()["steps"][0]).len(), plain().state()), (4, json!("ok")));
    let mut sick = plain();
    sick.apps[0]["status"]["health"]["status"] = "Degraded".into();
    assert_eq!((codes(&sick.rollout()), sick.state()), (vec!["app-problem"], json!("failed")));
}

#[test]
fn an_app_that_waits_for_its_step_is_not_called_forgotten() {
    let code_of = |shop: Shop, app: &str| codes(&shop.files().json(&format!("why app/{app}")))[0].to_owned();
    assert_eq!(code_of(Shop::failed(), "prod"), "awaits-turn");
    assert_eq!(code_of(Shop::failed().step(3, json!({"maxUpdate": 0})), "prod"), "behind-gate");
    assert_eq!(code_of(Shop::failed().plus("lab", 0).waiting("lab"), "lab"), "in-no-step");
}

#[test]
fn a_live_app_that_is_no_longer_generated_is_in_no_step_whatever_its_labels() {
    let mut shop = Shop::rolled_out();
    shop.set["spec"]["generators"][0]["list"]["elements"].as_array_mut().unwrap().pop();
    shop.set["status"]["applicationStatus"].as_array_mut().unwrap().pop();
    let rollout = shop.rollout();
    assert_eq!((codes(&rollout), &rollout["unmatched"]), (vec!["app-not-generated"], &json!(["prod"])));
}

#[test]
fn only_the_releases_that_see_false_spec_changes_are_suspected_of_it() {
    let message = json!({"message": "Application has pending changes (spec differs), setting status to Waiting"});
    for (tag, loops) in [("v3.3.6", false), ("v3.3.7", true), ("v3.4.7", false), ("v3.5.0", true), ("v3.5.1", false)] {
        let shop = Shop::rolled_out().waiting("prod").entry("prod", message.clone());
        assert_eq!(
            codes(&shop.beside(controller("applicationset", tag, 1)).rollout()).contains(&"spec-loop"),
            loops,
            "{tag}"
        );
    }
}
