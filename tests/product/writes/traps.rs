//! The ways in which a write straight to an Application goes wrong, each shown not to by its plan.

use super::*;

const SYNC_OPTIONS: &str = "argocd.argoproj.io/sync-options";

/// `cart` in `argocd`, with its project and whatever else is given.
fn files(changes: Value, others: &[Value]) -> Program {
    let meta = json!({"metadata": {"namespace": "argocd", "uid": "u1", "resourceVersion": "7"}});
    let mut objects = vec![merged(app("cart", meta), changes)];
    if !others.iter().any(|other| other["metadata"]["name"] == "default") {
        objects.push(project("default", json!({})));
    }
    Program::from_objects(&[&objects, others].concat())
}

fn project(name: &str, changes: Value) -> Value {
    object("argoproj.io/v1alpha1", "AppProject", "argocd", name, changes)
}

fn controller(version: &str) -> Value {
    let pod =
        json!({"spec": {"containers": [{"name": "controller", "image": format!("example.com/argocd:{version}")}]}});
    object("apps/v1", "StatefulSet", "argocd", "argocd-application-controller", json!({"spec": {"template": pod}}))
}

fn resources(entries: impl IntoIterator<Item = Value>) -> Value {
    json!({"status": {"resources": Value::from_iter(entries)}})
}

fn allowed(program: &Program, line: &str) -> Value {
    program.json(&format!("{line} --plan"))
}

#[track_caller]
fn refuses(program: &Program, line: &str, why: &str) -> Value {
    let plan = program.run(&format!("{line} --plan -o json")).exits(3).json();
    assert!(plan["allowed"] == false && plan["refusals"].to_string().contains(why), "{plan:#}");
    plan
}

fn sync_of(plan: &Value) -> &Value {
    &plan["requests"][0]["body"]["operation"]["sync"]
}

fn names(list: &Value) -> Vec<&str> {
    list.as_array().unwrap().iter().map(|each| each["name"].as_str().unwrap()).collect()
}

#[track_caller]
fn warns(plan: &Value, text: &str) {
    assert!(plan["warnings"].to_string().contains(text), "{plan:#}");
}

#[test]
fn the_old_state_is_cleared_and_the_write_is_conditional() {
    let last = json!({"phase": "Succeeded", "operation": {"sync": {"prune": true, "dryRun": true, "resources": [{"name": "a"}]}}});
    let plan = allowed(&files(json!({"status": {"operationState": last}}), &[]), "sync app/cart");
    let body = &plan["requests"][0]["body"];
    assert_eq!(body["status"], json!({"operationState": null}));
    assert!(body["metadata"]["resourceVersion"].as_str().is_some_and(|version| !version.is_empty()));
    assert_eq!(sync_of(&plan).as_object().unwrap().keys().collect::<Vec<_>>(), ["revision", "source", "syncStrategy"]);
}

#[test]
fn options_and_retry_are_copied_but_retry_never_refreshes() {
    let retry = json!({"limit": 2, "backoff": {"duration": "17s"}});
    let policy = json!({"syncOptions": ["ServerSideApply=true", "Validate=true"], "retry": merged(retry.clone(), json!({"refresh": true}))});
    let plan =
        allowed(&files(json!({"spec": {"syncPolicy": policy}}), &[]), "sync app/cart --sync-option Validate=false");
    assert_eq!(sync_of(&plan)["syncOptions"], json!(["ServerSideApply=true", "Validate=false"]));
    assert_eq!(plan["requests"][0]["body"]["operation"]["retry"], retry);
}

#[test]
fn a_branch_is_pinned_to_the_commit_that_was_compared() {
    let program = files(json!({}), &[]);
    for line in ["sync app/cart", "sync app/cart --revision main", "sync app/cart --revision 9f2c1ab"] {
        assert_eq!(sync_of(&allowed(&program, line))["revision"], REVISION);
    }
    warns(&allowed(&program, "sync app/cart --revision hotfix"), "resolved only when the sync starts");
    refuses(&files(json!({"spec": {"source": {"path": "moved"}}}), &[]), "sync app/cart", "spec has changed");
    refuses(&files(json!({"status": null}), &[]), "sync app/cart", "no revision to pin");
    let oversized = json!({"status": {"conditions": [{"type": "UnknownError", "message": "too large"}]}});
    refuses(&files(oversized, &[]), "sync app/cart", "comparison is current");
}

#[test]
fn several_sources_are_pinned_in_order() {
    let sources = json!([{"repoURL": "https://charts.example.com", "chart": "cart"}, {"repoURL": "https://git.example.com/v", "ref": "v"}]);
    let sync = json!({"revision": null, "revisions": ["1.4.7", REVISION], "comparedTo": {"source": {"repoURL": ""}, "sources": sources}});
    let changes = json!({"spec": {"source": null, "sources": sources}, "status": {"sync": sync}});
    let program = files(changes.clone(), &[]);
    let plan = allowed(&program, &format!("sync app/cart --revisions {OLDER} --source-positions 2"));
    assert_eq!((&sync_of(&plan)["revisions"], &sync_of(&plan)["sources"]), (&json!(["1.4.7", OLDER]), &sources));
    program.run("sync app/cart --revision v2 --plan").exits(2).says("several sources");
    refuses(&program, "sync app/cart --revisions v2 --source-positions 3", "has 2 sources");
    warns(&allowed(&files(changes, &[controller("v2.11.3")]), "sync app/cart"), "cannot pin several sources");
}

#[test]
fn a_hydrator_syncs_the_hydrated_branch_and_only_it_is_asked_to_hydrate() {
    let hydrator = json!({
        "drySource": {"repoURL": "https://git.example.com/shop.git", "path": "dry", "targetRevision": "main"},
        "syncSource": {"path": "cart", "targetBranch": "env/prod"},
    });
    let compared = json!({"sync": {"comparedTo": {"source": {"targetRevision": "env/prod"}}}});
    let program = files(json!({"spec": {"source": null, "sourceHydrator": hydrator}, "status": compared}), &[]);
    let source = json!({"repoURL": "https://git.example.com/shop.git", "path": "cart", "targetRevision": "env/prod"});
    assert_eq!(sync_of(&allowed(&program, "sync app/cart"))["source"], source);
    assert!(allowed(&program, "refresh app/cart")["requests"].to_string().contains("hydrate"));
    assert!(!allowed(&files(json!({}), &[]), "refresh app/cart")["requests"].to_string().contains("hydrate"));
}

#[test]
fn the_guards_that_the_controller_lacks_are_ours() {
    let busy = files(merged(history(), running("waiting", json!({}))), &[]);
    let deleting = files(merged(history(), json!({"metadata": {"deletionTimestamp": STARTED}})), &[]);
    for line in ["sync app/cart", "sync app/cart --dry-run", "prune app/cart", "rollback app/cart 4"] {
        assert_eq!(refuses(&busy, line, "in progress")["requests"], json!([]));
        refuses(&deleting, line, "being deleted");
    }
    let automated = files(merged(history(), json!({"spec": {"syncPolicy": {"automated": {}}}})), &[]);
    refuses(&automated, "rollback app/cart 4", "Auto-sync");
    refuses(&automated, &format!("sync app/cart --revision {OLDER}"), "Auto-sync");
    allowed(&automated, &format!("sync app/cart --revision {REVISION}"));
    let parameters = object(
        "v1",
        "ConfigMap",
        "argocd",
        "argocd-cmd-params-cm",
        json!({"data": {"server.sync.replace.allowed": "false"}}),
    );
    refuses(&files(json!({}), &[parameters]), "sync app/cart --replace", "Replace=true is disabled");
    refuses(&files(json!({"spec": {"project": "gone"}}), &[]), "sync app/cart", "project gone does not exist");
    refuses(&files(history(), &[]), "rollback app/cart 0", "it has 4, 5");
    refuses(&files(json!({}), &[]), "terminate app/cart", "No operation");
}

#[test]
fn a_global_projects_window_refuses_and_says_when_it_opens() {
    let window = json!({"kind": "deny", "schedule": "0 22 * * *", "duration": "8h", "timeZone": "America/Lima", "namespaces": ["sh*"]});
    let globals = "- projectName: freeze\n  labelSelector:\n    matchLabels: {tier: prod}\n";
    let with_tier = |tier: &str| {
        let others = [
            project("default", json!({"metadata": {"labels": {"tier": tier}}})),
            project("freeze", json!({"spec": {"syncWindows": [window]}})),
            object("v1", "ConfigMap", "argocd", "argocd-cm", json!({"data": {"globalProjects": globals}})),
        ];
        files(merged(history(), json!({"status": {"reconciledAt": "2027-01-04T04:00:00Z"}})), &others)
    };
    refuses(
        &with_tier("prod"),
        "sync app/cart",
        "of project freeze is active; it opens in 7h, on Mon 2027-01-04 11:00 UTC",
    );
    refuses(&with_tier("prod"), "rollback app/cart 4", "sync window");
    allowed(&with_tier("dev"), "sync app/cart");
}

#[test]
fn only_prune_false_protects_and_hooks_are_never_pruned() {
    let going = [
        config_map("shop", "extraneous", json!({"argocd.argoproj.io/compare-options": "IgnoreExtraneous"})),
        config_map("shop", "helm-keep", json!({"helm.sh/resource-policy": "keep"})),
        config_map("shop", "no-delete", json!({SYNC_OPTIONS: "Delete=false"})),
    ];
    let spared = [
        config_map("shop", "pinned", json!({SYNC_OPTIONS: "Validate=false, Prune=false"})),
        config_map("shop", "skipped", json!({"argocd.argoproj.io/hook": "Skip"})),
    ];
    let (hook, kept) = (config_map("shop", "hook", json!({})), config_map("shop", "kept", json!({})));
    let others =
        [listed(&hook, json!({"hook": true, "requiresPruning": true, "status": null})), listed(&kept, json!({}))];
    let changes = resources(going.iter().chain(&spared).map(left_git).chain(others));
    let program = files(changes, &[&going[..], &spared, &[hook, kept]].concat());
    let plan = allowed(&program, "prune app/cart");
    assert_eq!(names(&plan["deletes"]), ["extraneous", "helm-keep", "no-delete"]);
    assert_eq!(names(&sync_of(&plan)["resources"]), names(&plan["deletes"]));
    assert_eq!(plan["confirm"], Value::Null);
    assert_eq!(allowed(&program, "sync app/cart --prune")["deletes"], plan["deletes"]);
    assert_eq!(allowed(&program, "sync app/cart --prune --dry-run")["deletes"], json!([]));
    program.run("prune app/cart --plan").says("ConfigMap/pinned   Prune=false on the object");
    assert_eq!(refuses(&program, "prune app/cart --resource ConfigMap/pinned", "protected")["requests"], json!([]));
}

#[test]
fn the_apps_own_prune_false_protects_only_from_3_4() {
    let old = config_map("shop", "old", json!({}));
    let changes =
        merged(resources([left_git(&old)]), json!({"spec": {"syncPolicy": {"syncOptions": ["Prune=false"]}}}));
    let on = |version| allowed(&files(changes.clone(), &[old.clone(), controller(version)]), "sync app/cart --prune");
    assert_eq!(on("v3.4.0")["deletes"], json!([]));
    assert_eq!(names(&on("v3.3.9")["deletes"]), ["old"]);
    refuses(
        &files(changes.clone(), std::slice::from_ref(&old)),
        "sync app/cart --prune",
        "Could not tell Argo CD's version",
    );
}

#[test]
fn a_render_error_refuses_a_prune_but_not_a_rollback() {
    let live = config_map("shop", "settings", json!({}));
    let status = json!({
        "sync": {"status": "Unknown"},
        "conditions": [{"type": "ComparisonError", "message": "bad YAML"}],
        "resources": [listed(&live, json!({"status": "Unknown", "requiresPruning": true}))],
    });
    let program = files(merged(history(), json!({"status": status})), &[live]);
    assert_eq!(refuses(&program, "prune app/cart", "bad YAML")["deletes"], json!([]));
    refuses(&program, "sync app/cart --prune", "bad YAML");
    allowed(&program, "rollback app/cart 4");
}

#[test]
fn dangerous_prunes_need_the_name_typed() {
    let child = |name: &str, finalizers: Value| {
        merged(app(name, json!({})), json!({"metadata": {"namespace": "argocd", "finalizers": finalizers}}))
    };
    let kept = listed(&config_map("shop", "kept", json!({})), json!({}));
    for (live, is_dangerous) in [
        (json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "scratch"}}), true),
        (object("v1", "PersistentVolumeClaim", "shop", "data", json!({})), true),
        (child("logging", json!(["resources-finalizer.argocd.argoproj.io/background"])), true),
        (child("tracing", json!([])), false),
    ] {
        let plan =
            allowed(&files(resources([left_git(&live), kept.clone()]), std::slice::from_ref(&live)), "prune app/cart");
        assert_eq!(plan["confirm"] == "cart", is_dangerous, "{plan:#}");
    }
    let last = config_map("shop", "last", json!({}));
    let plan = allowed(&files(resources([left_git(&last)]), std::slice::from_ref(&last)), "prune app/cart");
    warns(&plan, "every one of its resources");
    assert_eq!(plan["confirm"], "cart");
    refuses(&files(history(), &[]), "rollback app/cart 4 --prune", "Could not check what will be pruned");
}

#[test]
fn a_selection_is_never_empty_and_always_has_namespaces() {
    let entries = [("eu", "routes"), ("us", "routes"), ("eu", "flags")];
    let program = files(
        resources(entries.map(|(namespace, name)| listed(&config_map(namespace, name, json!({})), json!({})))),
        &[],
    );
    let chosen = |flags: &str| sync_of(&allowed(&program, &format!("sync app/cart {flags}")))["resources"].clone();
    let flags = json!([{"group": "", "kind": "ConfigMap", "namespace": "eu", "name": "flags"}]);
    assert_eq!(chosen("--resource :ConfigMap:flags"), flags);
    assert_eq!(chosen("--resource '*:*:eu/*' --resource '!configmap/eu/routes'"), flags);
    refuses(&program, "sync app/cart --resource ConfigMap/routes", "more than one resource");
    refuses(&program, "sync app/cart --resource ConfigMap/typo", "not among the resources");
    refuses(&program, "sync app/cart --resource '!*:*:*'", "No resource is left");
    refuses(&program, "prune app/cart", "Nothing awaits pruning");
    warns(&allowed(&program, "sync app/cart --resource '*:*:*'"), "No hook runs");
}

#[test]
fn it_says_when_hooks_will_not_run_and_what_a_dry_run_costs() {
    let changes = json!({"spec": {"syncPolicy": {"automated": {}}}, "status": {"operationState": {"phase": "Failed"}}});
    let dry_run = allowed(&files(changes, &[]), "sync app/cart --dry-run");
    warns(&dry_run, "replaces the record");
    warns(&dry_run, "auto-sync may not deploy");
    let program = files(history(), &[]);
    warns(&allowed(&program, "sync app/cart --strategy apply"), "No hook runs");
    warns(&allowed(&program, "rollback app/cart 4"), "No hook runs");
    assert_eq!(allowed(&program, "sync app/cart")["warnings"], json!([]));
}

#[test]
fn auto_sync_is_turned_off_in_a_way_that_the_version_understands() {
    let automated = json!({"spec": {"syncPolicy": {"automated": {"prune": true}}}});
    let policy = |version| {
        allowed(&files(automated.clone(), &[controller(version)]), "suspend app/cart")["requests"][0]["body"]["spec"]["syncPolicy"].clone()
    };
    assert_eq!(policy("v3.1.0"), json!({"automated": {"enabled": false}}));
    assert_eq!(policy("v3.0.9"), json!({"automated": null}));
    assert_eq!(policy("latest"), json!({"automated": null}));
    let disabled = files(json!({"spec": {"syncPolicy": {"automated": {"enabled": false}}}}), &[]);
    assert_eq!(allowed(&disabled, "suspend app/cart")["requests"], json!([]));
}

#[test]
fn it_says_when_a_set_or_a_parent_will_undo_a_write() {
    let automated = json!({"spec": {"syncPolicy": {"automated": {"selfHeal": true}}}});
    let owner =
        json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "name": "shop", "controller": true});
    let owned = merged(automated.clone(), json!({"metadata": {"ownerReferences": [owner]}}));
    let set = |spec: Value| [object("argoproj.io/v1alpha1", "ApplicationSet", "argocd", "shop", json!({"spec": spec}))];
    warns(&allowed(&files(owned.clone(), &set(json!({}))), "suspend app/cart"), "set shop will revert");
    warns(&allowed(&files(owned.clone(), &set(json!({}))), "delete app/cart"), "set shop will create it again");
    let ignoring = set(json!({"ignoreApplicationDifferences": [{"jsonPointers": ["/spec/syncPolicy"]}]}));
    assert_eq!(allowed(&files(owned, &ignoring), "suspend app/cart")["warnings"], json!([]));

    let child = json!({"group": "argoproj.io", "kind": "Application", "namespace": "argocd", "name": "cart"});
    let parent = merged(
        app("root", automated.clone()),
        merged(resources([child]), json!({"metadata": {"namespace": "argocd"}})),
    );
    let mark = json!({"argocd.argoproj.io/tracking-id": "root:argoproj.io/Application:argocd/cart"});
    let program = files(merged(automated, json!({"metadata": {"annotations": mark}})), &[parent]);
    warns(&allowed(&program, "suspend app/cart"), "parent app root reverts this at once");
    warns(&allowed(&program, "delete app/cart"), "parent app root will create it again");
}

#[test]
fn a_remote_apps_objects_are_not_looked_for_here() {
    let namesake = config_map("shop", "old", json!({SYNC_OPTIONS: "Prune=false"}));
    let remote = json!({"destination": {"server": "https://eu.example.com"}});
    let changes =
        merged(resources([left_git(&namesake)]), json!({"spec": remote, "status": {"sync": {"comparedTo": remote}}}));
    let program = files(changes, &[namesake]);
    assert_eq!(names(&refuses(&program, "prune app/cart", "upper bound")["deletes"]), ["old"]);
    allowed(&program, "prune app/cart --ignore-unknown");
    program.run("delete app/cart --resource ConfigMap/old --plan").exits(4).says("eu.example.com");
}

#[test]
fn files_cannot_be_written_to_and_a_password_is_not_printed() {
    let source = json!({"source": {"repoURL": "https://ci:hunter2@git.example.com/shop.git"}});
    let program = files(json!({"spec": source, "status": {"sync": {"comparedTo": source}}}), &[]);
    assert!(!allowed(&program, "sync app/cart").to_string().contains("hunter2"));
    program.run("sync app/cart --yes").exits(3).says("come from files");
}

#[test]
fn the_project_of_an_app_in_another_namespace_is_in_the_control_planes() {
    let deny =
        json!({"syncWindows": [{"kind": "deny", "schedule": "* * * * *", "duration": "1h", "applications": ["cart"]}]});
    let namesake = project("default", json!({"metadata": {"namespace": "team"}}));
    let changes = json!({"metadata": {"namespace": "team"}, "status": {"controllerNamespace": "argocd"}});
    refuses(
        &files(changes, &[namesake, project("default", json!({"spec": deny}))]),
        "sync app team/cart",
        "sync window",
    );
}

#[test]
fn every_spelling_of_skip_reconcile_is_warned_of() {
    for spelling in ["true", "True", "1"] {
        let skipped = json!({"metadata": {"annotations": {"argocd.argoproj.io/skip-reconcile": spelling}}});
        warns(&allowed(&files(skipped, &[]), "sync app/cart"), "will not act on this");
    }
}

#[test]
fn a_terminate_names_no_revision_or_age_that_is_not_known() {
    let bare = json!({"operation": {"sync": {}}, "status": {"operationState": {"phase": "Running"}}});
    files(bare, &[]).run("terminate app/cart --plan").exits(0).says("Ends the sync. Nothing is undone");
}
