//! Each write to an app, from the command line to a real API server. The test plays the controller.

use std::thread;

use super::*;
use crate::support::USER;

#[test]
fn a_refresh_sets_its_annotation_and_posts_no_event() {
    let scene = Server::shared().scene();
    let app = cart(&scene, json!({}));
    scene.syncdeck().run("refresh app/cart --hard --yes").exits(0);
    scene.syncdeck().run("refresh app/cart --yes").exits(0);
    assert_eq!(scene.get(&app).unwrap()["metadata"]["annotations"], json!({REFRESH: "hard"}));
    assert_eq!(events(&scene), [] as [Value; 0]);
}

#[test]
fn a_sync_refreshes_deploys_the_new_commit_is_audited_and_exits_with_its_result() {
    let scene = Server::shared().scene();
    let app = cart(
        &scene,
        json!({"status": {"operationState": {"phase": "Succeeded", "operation": {"sync": {"prune": true}}}}}),
    );
    for (phase, code) in [("Succeeded", 0), ("Failed", 1)] {
        let asked = thread::scope(|threads| {
            threads.spawn(|| {
                scene.syncdeck().run("sync app/cart --yes --reason INC-42").exits(code).says("the last word")
            });
            answer_refresh(&scene, &app, NEWER);
            finish_operation(&scene, &app, phase, "the last word")
        });
        assert_eq!(asked["operation"]["sync"]["revision"], NEWER);
        assert_eq!(asked["operation"]["initiatedBy"], json!({"username": USER}));
        assert_eq!(asked["operation"]["info"][0], json!({"name": "reason", "value": "INC-42"}));
        assert!(asked["status"]["operationState"].is_null());
    }
    let event = &events(&scene)[0];
    assert_eq!(event["message"], format!("{USER} initiated sync to main ({NEWER})"));
    assert_eq!(
        (&event["reason"], &event["involvedObject"]["uid"]),
        (&json!("OperationStarted"), &app["metadata"]["uid"])
    );
    assert_eq!(event["metadata"]["annotations"]["dest-namespace"], scene.namespace);
}

#[test]
fn a_sync_that_is_no_longer_followed_is_unknown_and_goes_on() {
    let scene = Server::shared().scene();
    let app = cart(&scene, json!({}));
    let mut command = scene.syncdeck().terminal("sync app/cart --yes --no-refresh", 120, 30);
    command.wait_for("waiting for Argo CD to start").press("\x03").wait_for("the operation goes on");
    assert_eq!(command.exit_code(), 4);
    scene.syncdeck().run("wait app/cart --timeout 1ms").exits(4).says("time ran out");
    assert!(scene.get(&app).unwrap()["operation"].is_object());
}

#[test]
fn a_prune_of_a_claim_needs_the_name_and_lists_only_what_goes() {
    let scene = Server::shared().scene();
    let spec = json!({"spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}}});
    let claim = scene.create(&object("v1", "PersistentVolumeClaim", &scene.namespace, "data", spec));
    let pinned = scene.create(&config_map(
        &scene.namespace,
        "pinned",
        json!({"argocd.argoproj.io/sync-options": "Prune=false"}),
    ));
    let app = cart(&scene, json!({"status": {"resources": [left_git(&claim), left_git(&pinned)]}}));
    let prune = |flags: &str| scene.syncdeck().run(&format!("prune app/cart --no-refresh --async {flags}"));
    prune("--yes").exits(3).says("--confirm cart");
    prune("--confirm shop").exits(3).says("not confirmed");
    assert_eq!(scene.get(&app).unwrap(), app);
    prune("--confirm cart").exits(0).says("the volume's data may be lost");
    let sync = &scene.get(&app).unwrap()["operation"]["sync"];
    let only = json!([{"group": "", "kind": "PersistentVolumeClaim", "namespace": scene.namespace, "name": "data"}]);
    assert_eq!((&sync["prune"], &sync["resources"]), (&json!(true), &only));
}

#[test]
fn a_terminate_that_the_controller_overwrites_is_sent_again_and_the_sync_follows() {
    let scene = Server::shared().scene();
    let app = cart(&scene, running("waiting for completion of hook", json!({"revision": OLDER})));
    let is_terminating = |app: &Value| app["status"]["operationState"]["phase"] == "Terminating";
    thread::scope(|threads| {
        threads.spawn(|| scene.syncdeck().run("sync app/cart --terminate --yes --no-refresh --async").exits(0));
        react(&scene, &app, is_terminating, |_| json!({"status": {"operationState": {"phase": "Running"}}}));
        react(&scene, &app, is_terminating, |app| ended(app, "Failed", "Operation terminated"));
    });
    assert_eq!(scene.get(&app).unwrap()["operation"]["sync"]["revision"], REVISION);
    let reasons: Vec<_> = events(&scene).iter().map(|event| event["reason"].clone()).collect();
    assert_eq!(reasons, ["ResourceUpdated", "OperationStarted"]);
}

#[test]
fn auto_sync_that_gets_there_first_after_a_terminate_is_no_error() {
    let scene = Server::shared().scene();
    let app = cart(&scene, running("waiting", json!({"revision": OLDER})));
    let automated = json!({"initiatedBy": {"automated": true}, "sync": {"revision": REVISION}});
    thread::scope(|threads| {
        threads.spawn(|| {
            scene
                .syncdeck()
                .run("sync app/cart --terminate --yes --no-refresh --async")
                .exits(0)
                .says("auto-sync started")
        });
        let replace = |_: &Value| json!({"operation": automated, "status": {"operationState": null}});
        react(&scene, &app, |app| app["status"]["operationState"]["phase"] == "Terminating", replace);
    });
    assert_eq!(scene.get(&app).unwrap()["operation"], automated);
}

#[test]
fn a_terminate_changes_only_the_phase() {
    let scene = Server::shared().scene();
    let app = cart(&scene, running("waiting", json!({})));
    let seen = thread::scope(|threads| {
        threads.spawn(|| scene.syncdeck().run("terminate app/cart --yes").exits(0));
        react(
            &scene,
            &app,
            |app| app["status"]["operationState"]["phase"] == "Terminating",
            |app| ended(app, "Failed", ""),
        )
    });
    assert_eq!(seen["operation"], app["operation"]);
    assert_eq!(seen["status"], merged(app["status"].clone(), json!({"operationState": {"phase": "Terminating"}})));
}

#[test]
fn a_rollback_applies_the_entrys_own_source_without_hooks_or_retry() {
    let scene = Server::shared().scene();
    let app = cart(
        &scene,
        merged(history(), json!({"spec": {"syncPolicy": {"retry": {"limit": 3}, "syncOptions": ["PruneLast=true"]}}})),
    );
    assert_eq!(scene.syncdeck().json("history app/cart")[0]["revisions"], json!([OLDER]));
    scene.syncdeck().run("rollback app cart 4 --yes --async").exits(0);
    let operation = &scene.get(&app).unwrap()["operation"];
    let source = &app["status"]["history"][0]["source"];
    let sync =
        json!({"revision": OLDER, "source": source, "syncOptions": ["PruneLast=true"], "syncStrategy": {"apply": {}}});
    assert_eq!((&operation["sync"], &operation["retry"]), (&sync, &json!({})));
    assert_eq!(events(&scene)[0]["message"], format!("{USER} initiated rollback to 4"));
}

#[test]
fn an_approval_is_dated_at_the_start_of_what_it_approves() {
    let scene = Server::shared().scene();
    let keys = scene.create(&config_map(
        &scene.namespace,
        "keys",
        json!({"argocd.argoproj.io/sync-options": "Prune=confirm"}),
    ));
    let waiting = running("waiting for pruning confirmation of /ConfigMap/keys", json!({"prune": true}));
    let app = cart(&scene, merged(waiting, json!({"status": {"resources": [left_git(&keys)]}})));
    scene.syncdeck().run("approve app/cart --yes").exits(0).says("- ConfigMap/keys");
    assert_eq!(scene.get(&app).unwrap()["metadata"]["annotations"]["argocd.argoproj.io/deletion-approved"], STARTED);
    scene.syncdeck().run("approve app/cart --yes").exits(3).says("Nothing waits");
}

#[test]
fn suspend_and_resume_keep_the_flags() {
    let scene = Server::shared().scene();
    let app = cart(&scene, json!({"spec": {"syncPolicy": {"automated": {"selfHeal": true}}}}));
    for (command, enabled) in [("suspend", false), ("resume", true)] {
        scene.syncdeck().run(&format!("{command} app/cart --yes")).exits(0);
        assert_eq!(
            scene.get(&app).unwrap()["spec"]["syncPolicy"]["automated"],
            json!({"selfHeal": true, "enabled": enabled})
        );
    }
}

#[test]
fn a_crd_that_drops_enabled_has_the_policy_removed_and_restored() {
    let server = Server::start();
    let open = |properties: Value| json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true, "properties": properties});
    let automated = json!({"type": "object", "properties": {"selfHeal": {"type": "boolean"}}});
    let schema = open(json!({"spec": open(json!({"syncPolicy": open(json!({"automated": automated}))}))}));
    let version = json!({"name": "v1alpha1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}});
    let crd = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/applications.argoproj.io";
    server.request("PATCH", crd, &json!({"spec": {"versions": [version]}})).unwrap();
    let scene = server.scene();
    let app = cart(&scene, json!({"spec": {"syncPolicy": {"automated": {"selfHeal": true}}}}));
    let enable = json!({"spec": {"syncPolicy": {"automated": {"enabled": true}}}});
    eventually("the old schema", || Some(()).filter(|()| scene.patch(&app, enable.clone())["spec"] == app["spec"]));

    scene.syncdeck().run("suspend app/cart --yes").exits(0).says("Removes syncPolicy.automated");
    assert_eq!(scene.get(&app).unwrap()["spec"]["syncPolicy"], json!({}));
    scene.syncdeck().run("resume app/cart --yes").exits(0);
    let restored = scene.get(&app).unwrap();
    assert_eq!((&restored["spec"], &restored["metadata"]["annotations"]), (&app["spec"], &Value::Null));
}

#[test]
fn wait_follows_an_app_to_rest_or_to_its_failure() {
    let scene = Server::shared().scene();
    let now = json!({"status": {"operationState": {"startedAt": syncdeck::text::timestamp(chrono::Utc::now())}}});
    let app = cart(&scene, json!({}));
    for (phase, sync, code) in [("Succeeded", "Synced", 0), ("Failed", "OutOfSync", 1)] {
        let started = scene.patch(&app, merged(running("applying", json!({})), now.clone()));
        let mut command = scene.syncdeck().terminal("wait app/cart", 120, 30);
        command.wait_for("◐");
        scene.patch(
            &app,
            merged(ended(&started, phase, "the quota is used up"), json!({"status": {"sync": {"status": sync}}})),
        );
        command.wait_for(if code == 0 { "✓" } else { "the quota is used up" });
        assert_eq!(command.exit_code(), code);
    }
}

#[test]
fn the_history_names_each_commit_that_can_be_read_and_says_why_not_of_the_rest() {
    let clone = tempfile::tempdir().unwrap();
    let git = |line: &str| {
        let line = format!("-C {} -c user.name=oncall -c user.email=oncall@example.com {line}", clone.path().display());
        Program::other("git").run(&line).exits(0).stdout
    };
    git("init");
    git("commit --allow-empty -m 'Raise the limit'");
    let mut app = app("cart", merged(history(), json!({"metadata": {"namespace": "argocd"}})));
    app["status"]["history"][1]["revision"] = git("rev-parse HEAD").trim().into();
    let line = format!("history app/cart --repo https://git.example.com/shop.git={}", clone.path().display());
    Program::from_objects(&[app])
        .run(&line)
        .exits(0)
        .says("Raise the limit (oncall")
        .says("Could not read the commits");
}
