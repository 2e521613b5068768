//! Refreshing a set, braking it, and syncing its apps by hand.

use serde_json::{Value, json};

use super::shop::{NEW, Shop, behind, codes, ran};
use crate::support::{self, Server};

fn limits(set: &Value) -> Vec<Value> {
    set["spec"]["strategy"]["rollingSync"]["steps"]
        .as_array()
        .unwrap()
        .iter()
        .map(|step| step["maxUpdate"].clone())
        .collect()
}

fn plan(shop: &Shop, line: &str, exit: i32) -> Value {
    shop.files().run(&format!("{line} --plan -o json")).exits(exit).json()
}

#[test]
fn a_refresh_of_the_apps_goes_step_by_step_and_ends_with_the_set() {
    let plan = plan(&Shop::failed().plus("a-lab", 0), "refresh appset/shop --apps", 0);
    let paths = plan["requests"].as_array().unwrap().iter().map(|request| request["path"].as_str().unwrap());
    let order: Vec<_> = paths.map(|path| path.rsplit('/').next().unwrap()).collect();
    assert_eq!(order, ["dev", "stage-eu", "stage-us", "prod", "a-lab", "shop"]);
}

#[test]
fn a_pending_refresh_shows_in_the_row() {
    let scene = Server::shared().scene();
    let set = Shop::failed().create(&scene);
    scene.syncdeck().run("refresh appset/shop --yes").exits(0);
    assert_eq!(
        scene.get(&set).unwrap()["metadata"]["annotations"]["argocd.argoproj.io/application-set-refresh"],
        "true"
    );
    scene.syncdeck().run("get appsets").says("(refresh pending) Held at step 2");
}

#[test]
fn syncing_the_blocker_to_a_commit_that_step_one_never_ran_says_so() {
    let said = |shop: &Shop, line| plan(shop, line, 0)["warnings"].to_string();
    let newer = said(&Shop::failed().unaware("dev"), "sync app/stage-eu");
    assert!(newer.contains("2222222, a revision that step 1 of shop never ran") && newer.contains("--apps"), "{newer}");
    assert!(!said(&Shop::failed(), "sync app/stage-eu").contains("never ran"));
    assert!(said(&Shop::failed(), "sync app/stage-eu --revision hotfix").contains("never ran"));
    let ran_before =
        Shop::failed().unaware("dev").app("dev", "Healthy", json!({"status": {"history": [{"revision": NEW}]}}));
    assert!(!said(&ran_before, "sync app/stage-eu").contains("never ran"));
    assert!(said(&Shop::failed(), "sync app/prod").contains("bypasses the order"));
}

#[test]
fn anyone_can_resume_what_another_suspended_and_gates_stay_gates() {
    let scene = Server::shared().scene();
    let shop =
        Shop::rolled_out().waiting("stage-eu").step(2, json!({"maxUpdate": "25%"})).step(3, json!({"maxUpdate": "0%"}));
    let set = shop.create(&scene);
    scene.syncdeck().run("resume appset/shop --yes").exits(3).says("not suspended");
    scene.syncdeck().run("suspend appset/shop --yes --readonly").exits(3);
    assert_eq!(scene.get(&set).unwrap()["spec"], set["spec"]);

    scene.syncdeck().run("suspend appset/shop --yes").exits(0);
    assert_eq!(limits(&scene.get(&set).unwrap()), [json!(0), json!(0), json!("0%")]);
    let why = scene.syncdeck().json("why appset/shop");
    assert_eq!(
        (codes(&why), &why["findings"][0]["evidence"][0]),
        (vec!["rollout-suspended"], &json!("Suspended by oncall."))
    );
    scene.syncdeck().run("suspend appset/shop --yes").exits(3);

    scene.syncdeck().run("resume appset/shop --yes").exits(0);
    let resumed = scene.get(&set).unwrap();
    assert_eq!((&resumed["spec"], &resumed["metadata"]["annotations"]), (&set["spec"], &Value::Null));
}

#[test]
fn resume_follows_steps_that_moved_and_keeps_limits_that_were_rewritten() {
    let scene = Server::shared().scene();
    let set = Shop::rolled_out().step(1, json!({"maxUpdate": 5})).step(2, json!({"maxUpdate": 7})).create(&scene);
    scene.syncdeck().run("suspend appset/shop --yes").exits(0);
    let mut steps = scene.get(&set).unwrap()["spec"]["strategy"]["rollingSync"]["steps"].take();
    steps[2]["maxUpdate"] = 2.into();
    steps.as_array_mut().unwrap().swap(0, 1);
    scene.patch(&set, json!({"spec": {"strategy": {"rollingSync": {"steps": steps}}}}));
    scene.syncdeck().run("resume appset/shop --yes").exits(0);
    assert_eq!(limits(&scene.get(&set).unwrap()), [json!(7), json!(5), json!(2)]);
}

#[test]
fn the_brake_says_what_is_in_flight_and_that_git_will_undo_it() {
    let listed = json!([{"group": "argoproj.io", "kind": "ApplicationSet", "namespace": "argocd", "name": "shop"}]);
    let root = json!({"spec": {"syncPolicy": {"automated": {"selfHeal": true}}}, "status": {"resources": listed}});
    let tracked = json!({"argocd.argoproj.io/tracking-id": "root:argoproj.io/ApplicationSet:argocd/shop"});
    let shop =
        Shop::at_step_two("Pending", behind(ran("Running", NEW))).set(json!({"metadata": {"annotations": tracked}}));
    let warnings = plan(&shop.beside(support::app("root", root)), "suspend appset/shop", 0)["warnings"].to_string();
    assert!(
        warnings.contains("in flight: stage-eu") && warnings.contains("undo this at once: the app root"),
        "{warnings}"
    );
}

#[test]
fn the_brake_refuses_where_it_would_hold_nothing_or_lose_the_old_values() {
    for (changes, why) in [
        (json!({"spec": {"strategy": null}}), "Only a RollingSync set"),
        (json!({"status": {"applicationStatus": null}}), "would hold nothing"),
        (json!({"metadata": {"annotations": {"syncdeck/suspended": "yes"}}}), "does not decode"),
    ] {
        let refusals = plan(&Shop::rolled_out().set(changes), "suspend appset/shop", 3)["refusals"].to_string();
        assert!(refusals.contains(why), "{refusals}");
    }
}
