//! Each situation gets its code, its state and its sentence, the same in `why` and in the row.

use serde_json::{Value, json};

use super::objects::*;
use crate::support::{Program, REVISION};

/// Returns the findings.
#[track_caller]
fn check(objects: &[Value], code: &str, state: &str, summary: &str) -> Value {
    let program = Program::from_objects(objects);
    let (findings, row) = (program.json("why app/shop")["findings"].take(), program.json("get app shop")[0].take());
    assert_eq!((&findings[0]["code"], &findings[0]["summary"]), (&json!(code), &json!(summary)), "{findings:#}");
    assert_eq!((&row["state"], &row["why"]), (&json!(state), &json!(summary)), "{findings:#}");
    assert_ne!(findings[0]["next"], "");
    findings
}

#[test]
fn a_failed_hook_is_explained_by_its_pod() {
    let failed = |state| [failed_in_hook(), job("migrate", "Failed"), pod("migrate", state)];
    check(&failed(exited(3)), "hook-exited", "failed", "PreSync hook migrate exited 3");
    check(&failed(exited(137)), "hook-oom-killed", "failed", "PreSync hook migrate was OOM-killed");
    let conditions = json!([{"type": "Failed", "status": "True", "reason": "DeadlineExceeded"}]);
    let late =
        merged(job("migrate", ""), json!({"spec": {"activeDeadlineSeconds": 8}, "status": {"conditions": conditions}}));
    check(
        &[failed_in_hook(), late],
        "hook-deadline-exceeded",
        "failed",
        "PreSync hook migrate exceeded its deadline of 8s",
    );
}

#[test]
fn of_a_deleted_hook_only_this_operations_events_are_shown() {
    let events = [
        warning("Job", "migrate", 2, "Older", "last sync"),
        warning("Job", "migrate", 20, "BackoffLimitExceeded", "limit"),
    ];
    let objects = [&[failed_in_hook()][..], &events].concat();
    let evidence =
        check(&objects, "hook-failed", "failed", "PreSync hook migrate failed, and its log is gone")[0]["evidence"]
            .to_string();
    assert!(
        evidence.contains("HookFailed") && evidence.contains("BackoffLimitExceeded") && !evidence.contains("Older"),
        "{evidence}"
    );
}

#[test]
fn a_job_from_an_earlier_sync_is_a_leftover_and_not_a_run() {
    let annotations = json!({"argocd.argoproj.io/hook-delete-policy": "HookSucceeded"});
    let old = merged(
        job("migrate", "Failed"),
        json!({"metadata": {"creationTimestamp": "2027-01-04T09:00:00Z", "annotations": annotations}}),
    );
    let objects = [failed_in_hook(), old, pod("migrate", exited(1))];
    check(
        &objects,
        "leftover-hook",
        "failed",
        "PreSync hook migrate did not run: a Job left over from an earlier sync is in its way",
    );
    let hook = &Program::from_objects(&objects).json("hooks app/shop")["attempts"][0]["hooks"][0];
    assert_eq!((&hook["exitCode"], &hook["resultTakenFrom"]), (&Value::Null, &json!("earlier operation")));
}

#[test]
fn a_hook_that_will_never_end_needs_attention_and_one_at_work_does_not() {
    let stuck = |more: Value, code, summary: &str| {
        check(
            &[waiting_for_hook(), job("migrate", ""), more],
            code,
            "attention",
            &format!("PreSync hook migrate {summary}"),
        );
    };
    stuck(
        pod("migrate", waiting("ImagePullBackOff")),
        "hook-cannot-pull",
        "cannot pull its image images.example.com/shop:2",
    );
    let unscheduled =
        json!({"status": {"containerStatuses": [], "conditions": [{"type": "PodScheduled", "status": "False"}]}});
    stuck(merged(pod("migrate", json!({})), unscheduled), "hook-unschedulable", "cannot be scheduled");
    let refusal = warning(
        "Job",
        "migrate",
        13,
        "FailedCreate",
        "Error creating: pods \"migrate-a\" is forbidden: exceeded quota",
    );
    stuck(refusal, "hook-cannot-create-pods", "cannot create pods: exceeded quota");
    let creating = merged(pod("migrate", waiting("ContainerCreating")), json!({"status": {"phase": "Pending"}}));
    let unmounted = [
        waiting_for_hook(),
        job("migrate", ""),
        creating,
        warning("Pod", "migrate-x7k2p", 20, "FailedMount", "no such secret"),
    ];
    check(&unmounted, "hook-cannot-start", "attention", "PreSync hook migrate cannot start (FailedMount)");
    check(
        &[waiting_for_hook()],
        "hook-missing",
        "attention",
        "the sync waits for PreSync hook migrate, which no longer exists",
    );
    let working = merged(pod("migrate", json!({"running": {}})), json!({"spec": {"restartPolicy": "Never"}}));
    check(
        &[waiting_for_hook(), job("migrate", ""), working],
        "hook-running",
        "progressing",
        "PreSync hook migrate is running",
    );
}

#[test]
fn a_hook_in_a_cluster_that_no_context_reaches_is_not_looked_for_here() {
    let remote = merged(failed_in_hook(), json!({"spec": {"destination": {"server": "https://eu.example.com"}}}));
    let namesake = [remote, job("migrate", "Failed"), pod("migrate", exited(3))];
    let findings = check(&namesake, "hook-failed", "failed", "PreSync hook migrate failed").to_string();
    assert!(
        findings.contains("no kubeconfig context is known to reach https://eu.example.com")
            && !findings.contains("gone"),
        "{findings}"
    );
}

#[test]
fn a_back_off_tells_its_cause_and_the_real_wait() {
    let retry = json!({"retry": {"limit": 3, "backoff": {"duration": "10m", "maxDuration": "1h"}}});
    let state = json!({"phase": "Running", "retryCount": 1, "operation": retry});
    let app = merged(failed_in_hook(), json!({"operation": {"sync": {}}, "status": {"operationState": state}}));
    let objects = [app, job("migrate", "Failed"), pod("migrate", exited(9))];
    check(&objects, "hook-exited", "progressing", "PreSync hook migrate exited 9; retry 1 of 3 in 20m");
}

#[test]
fn a_refused_apply_is_told_by_its_kind_of_refusal() {
    let refused = |message: &str| {
        let result = json!({"group": "example.com", "kind": "Widget", "name": "a", "status": "SyncFailed", "syncPhase": "Sync", "message": message});
        syncing("Failed", "one or more objects failed to apply", json!([result]))
    };
    check(
        &[refused("error when patching \"/dev/shm/1\": spec.size: field is immutable")],
        "immutable-field",
        "failed",
        "Widget/a was refused: spec.size: field is immutable",
    );
    check(
        &[refused("namespaces \"shop\" not found")],
        "namespace-missing",
        "failed",
        "Widget/a was refused: namespaces \"shop\" not found",
    );
    let crd = json!({"kind": "CustomResourceDefinition", "name": "widgets.example.com", "status": "OutOfSync"});
    let unknown = merged(
        refused("The Kubernetes API could not find example.com/Widget"),
        json!({"status": {"resources": [crd]}}),
    );
    let summary = "Widget/a has an unknown kind: the destination does not serve Widget.example.com in that version";
    let next = check(&[unknown], "unknown-kind", "failed", summary)[0]["next"].to_string();
    assert!(next.contains("widgets.example.com") && next.contains("SkipDryRunOnMissingResource=true"), "{next}");
}

#[test]
fn an_unhealthy_resource_is_named_with_its_pods_trouble() {
    let (web, listed) = deployment("web");
    let crashing = merged(
        pod_status(waiting("CrashLoopBackOff"))["containerStatuses"][0].clone(),
        json!({"lastState": exited(2), "restartCount": 4}),
    );
    let pod = merged(pod("web", json!({})), json!({"status": {"containerStatuses": [crashing]}}));
    let app = |health| shop(json!({"status": {"health": {"status": health}, "resources": [listed]}}));
    check(
        &[app("Progressing"), web.clone(), pod.clone()],
        "stuck-progressing",
        "attention",
        "Deployment/web is in a crash loop (exit 2)",
    );
    let overdue = json!({"status": {"conditions": [{"type": "Progressing", "reason": "ProgressDeadlineExceeded"}]}});
    check(
        &[app("Degraded"), merged(web.clone(), overdue), pod.clone()],
        "degraded",
        "failed",
        "Deployment/web is in a crash loop (exit 2)",
    );
    let result = merged(listed.clone(), json!({"syncPhase": "Sync", "hookPhase": "Running"}));
    let waiting = merged(
        syncing("Running", "waiting for healthy state of apps/Deployment/web", json!([result])),
        json!({"status": {"resources": [listed]}}),
    );
    check(&[waiting, web, pod], "wave-waits", "attention", "wave 0 waits: Deployment/web is in a crash loop (exit 2)");
}

#[test]
fn drift_needs_a_person_unless_auto_sync_will_mend_it() {
    let drifted = |automated: Value, last_synced: &str, requires_pruning: bool| {
        let app = syncing("Succeeded", "", json!([]));
        let resource =
            json!({"kind": "ConfigMap", "name": "flags", "status": "OutOfSync", "requiresPruning": requires_pruning});
        let result = json!({"syncResult": {"revision": last_synced, "source": app["spec"]["source"]}});
        let project = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "AppProject", "metadata": {"name": "default", "namespace": "argocd"}});
        [
            merged(
                app,
                json!({"spec": {"syncPolicy": {"automated": automated}}, "status": {"resources": [resource], "operationState": result}}),
            ),
            project,
        ]
    };
    let manual = check(
        &drifted(json!({"enabled": false}), "older", false),
        "out-of-sync",
        "attention",
        "out of sync, and auto-sync is off",
    );
    assert_eq!(manual[0]["severity"], "info");
    check(&drifted(json!(null), "older", true), "awaits-prune", "attention", "1 resource to prune");
    check(&drifted(json!({}), "older", false), "auto-sync-due", "progressing", "out of sync; auto-sync will act");
    check(
        &drifted(json!({"selfHeal": true}), REVISION, false),
        "auto-sync-due",
        "progressing",
        "out of sync; auto-sync will act",
    );
    check(
        &drifted(json!({}), REVISION, false),
        "drifted",
        "attention",
        "ConfigMap/flags drifted, and self-heal is off",
    );
    check(&drifted(json!({}), "older", true), "awaits-prune", "attention", "auto-sync does not prune ConfigMap/flags");
}

#[test]
fn what_a_prune_has_spared_is_not_offered_for_pruning_again() {
    let skipped = |message: &str| {
        let result = json!({"kind": "ConfigMap", "name": "keys", "status": "PruneSkipped", "message": message});
        let listed = json!({"kind": "ConfigMap", "name": "keys", "status": "OutOfSync", "requiresPruning": true});
        [merged(syncing("Succeeded", "", json!([result])), json!({"status": {"resources": [listed]}}))]
    };
    check(&skipped("ignored (requires pruning)"), "awaits-prune", "attention", "1 resource to prune");
    check(
        &skipped("ignored (no prune)"),
        "awaits-prune",
        "attention",
        "Prune=false keeps ConfigMap/keys, no longer in Git",
    );
}

#[test]
fn a_silent_controller_does_not_look_green_unless_it_is_set_to_be_silent() {
    let app = shop(json!({"status": {"reconciledAt": "2027-01-04T07:00:00Z"}}));
    let settings = |period: &str| {
        let metadata = json!({"name": "argocd-cm", "namespace": "argocd", "creationTimestamp": at(0)});
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"timeout.reconciliation": period}})
    };
    check(&[app.clone(), settings("120s")], "not-reconciled", "unknown", "not reconciled for 3h");
    for period in ["1h", "0"] {
        assert_eq!(Program::from_objects(&[app.clone(), settings(period)]).json("get app shop")[0]["state"], "ok");
    }
    let refreshing = shop(json!({"metadata": {"annotations": {"argocd.argoproj.io/refresh": "normal"}}}));
    check(&[refreshing], "refresh-pending", "progressing", "refresh pending");
}

#[test]
fn a_deletion_names_what_holds_it() {
    let deleted = |finalizer: &str| json!({"deletionTimestamp": at(10), "finalizers": [finalizer]});
    let listed = json!({"kind": "ConfigMap", "namespace": "shop", "name": "index", "status": "Synced", "requiresDeletionConfirmation": true});
    let app =
        shop(json!({"metadata": deleted("resources-finalizer.argocd.argoproj.io"), "status": {"resources": [listed]}}));
    let map = |metadata| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": merged(json!({"name": "index", "namespace": "shop"}), metadata)});
    let summary = "deletion waits for ConfigMap/index: the finalizer example.com/drain holds it";
    check(&[app.clone(), map(deleted("example.com/drain"))], "held-by-finalizer", "attention", summary);
    let gated = map(json!({"annotations": {"argocd.argoproj.io/sync-options": "Delete=confirm"}}));
    check(
        &[app, gated],
        "awaits-delete-approval",
        "attention",
        "deletion waits for approval to delete ConfigMap/index",
    );
}

#[test]
fn a_comparison_error_is_cut_down_to_its_cause_without_its_password() {
    let message = "Failed to load target state: rpc error: code = Unknown desc = failed to list refs: https://ci:hunter2@git.example.com";
    let app = shop(
        json!({"status": {"sync": {"status": "Unknown"}, "conditions": [{"type": "ComparisonError", "message": message}]}}),
    );
    let summary = "cannot read the repository: failed to list refs: https://ci:••••@git.example.com";
    assert!(!check(&[app], "repository-unreachable", "failed", summary).to_string().contains("hunter2"));
}

#[test]
fn an_app_that_waits_for_its_step_does_not_invite_a_sync() {
    let owner = json!([{"kind": "ApplicationSet", "name": "shops", "controller": true}]);
    let app = |health| {
        shop(
            json!({"metadata": {"ownerReferences": owner}, "status": {"sync": {"status": "OutOfSync"}, "health": {"status": health}}}),
        )
    };
    let set = |step: &str| {
        json!({
            "apiVersion": "argoproj.io/v1alpha1", "kind": "ApplicationSet", "metadata": {"name": "shops", "namespace": "argocd"},
            "spec": {"strategy": {"type": "RollingSync", "rollingSync": {"steps": [{}, {}]}}},
            "status": {"applicationStatus": [{"application": "shop", "status": "Waiting", "step": step}]},
        })
    };
    for health in ["Healthy", "Missing"] {
        check(&[app(health), set("2")], "awaits-turn", "progressing", "waits for its turn in step 2 of shops");
    }
    check(&[app("Healthy"), set("-1")], "in-no-step", "attention", "matches no step of shops, so nothing will sync it");
}

#[test]
fn a_deletion_error_that_the_controller_has_got_past_is_no_failure() {
    let deleting = |finalizer: &str, message: &str| {
        let metadata = json!({"deletionTimestamp": at(10), "finalizers": [format!("{finalizer}.argocd.argoproj.io")]});
        [shop(json!({"metadata": metadata, "status": {"conditions": [{"type": "DeletionError", "message": message}]}}))]
    };
    let hook_failed = "error executing pre-delete hooks: PreDelete hook(s) failed: shop/export";
    let summary = "deletion is stuck: PreDelete hook(s) failed: shop/export";
    check(&deleting("pre-delete-finalizer", hook_failed), "deletion-failed", "failed", summary);
    for past in [hook_failed, "configmaps \"settings\" not found"] {
        check(&deleting("post-delete-finalizer", past), "deleting", "progressing", "being deleted");
    }
}

#[test]
fn a_workflow_hook_is_explained_by_its_pods_init_containers_included() {
    let mut app = failed_in_hook();
    let result = &mut app["status"]["operationState"]["syncResult"]["resources"][0];
    *result = merged(result.take(), json!({"group": "argoproj.io", "kind": "Workflow"}));
    let workflow = json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "Workflow", "status": {"phase": "Failed"}});
    let init = json!({"status": {"initContainerStatuses": [{"name": "fetch", "state": exited(4)}]}});
    let objects = [app, merged(job("migrate", ""), workflow), merged(pod("migrate", waiting("PodInitializing")), init)];
    let findings = check(&objects, "hook-exited", "failed", "PreSync hook migrate exited 4");
    assert_eq!(findings[0]["evidence"][0], "Pod migrate-x7k2p, container fetch: exited 4");
}

#[test]
fn a_time_at_either_end_of_the_calendar_is_no_crash() {
    for time in ["+262142-12-31T23:59:59Z", "-262143-01-01T00:00:00Z"] {
        let app = shop(json!({"status": {"health": {"status": "Progressing", "lastTransitionTime": time}}}));
        assert_eq!(Program::from_objects(&[app]).json("get app shop")[0]["health"], "Progressing");
        let syncing = merged(failed_in_hook(), json!({"status": {"operationState": {"startedAt": time}}}));
        Program::from_objects(&[syncing, job("migrate", "Failed")]).run("why app/shop").exits(0).says("migrate");
    }
}
