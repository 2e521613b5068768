//! Rows and findings, where the status misleads.

use serde_json::{Value, json};

use super::samples::*;
use crate::support::Program;

fn row_of(objects: &[Value]) -> String {
    row(&Program::from_objects(objects), "vela")
}

fn false_condition(kind: &str, reason: &str, message: &str) -> Value {
    json!({"status": {"conditions": [{"type": kind, "status": "False", "reason": reason, "message": message}]}})
}

fn sick_service() -> Value {
    let definition = json!({"apiVersion": "apps/v1", "kind": "Deployment"});
    json!({"status": {"services": [{"name": "web", "namespace": "shop", "healthy": false, "message": "Ready:0/1", "workloadDefinition": definition}]}})
}

/// The component `web`, with a pod that waits for this reason.
fn workload(reason: &str) -> [Value; 2] {
    let selector = json!({"matchLabels": {"app.oam.dev/component": "web"}});
    let container = json!({"name": "web", "state": {"waiting": {"reason": reason}}});
    let pod = json!({"spec": {"containers": [{"name": "web", "image": "web:2"}]}, "status": {"containerStatuses": [container]}});
    [
        merged(object("Deployment", "web", "web"), json!({"apiVersion": "apps/v1", "spec": {"selector": selector}})),
        merged(object("Pod", "web-5d8-x7k2p", "web"), pod),
    ]
}

#[test]
fn ready_does_not_mean_healthy() {
    let unhealthy = merged(app(sick_service()), json!({"status": {"status": "unhealthy", "phase": "running"}}));
    assert_eq!(row_of(&[unhealthy]), "attention: component web is unhealthy: Ready:0/1");
}

#[test]
fn an_unhealthy_trait_is_named() {
    let service = json!({"name": "web", "healthy": true, "traits": [{"type": "gateway", "healthy": false, "message": "no address"}]});
    let unhealthy = app(json!({"status": {"status": "unhealthy", "services": [service]}}));
    assert_eq!(row_of(&[unhealthy]), "attention: trait gateway of web is unhealthy: no address");
}

#[test]
fn an_old_synced_error_is_no_present_fault() {
    let error = false_condition("Synced", "ReconcileError", "cannot list trackers");
    assert_eq!(row_of(&[app(error.clone())]), "ok: ");
    let starting = merged(app(error), json!({"status": {"status": "starting"}}));
    assert_eq!(row_of(&[starting]), "failed: the controller cannot start on it: cannot list trackers");
}

#[test]
fn deleting_on_a_live_app_names_the_stuck_object_and_not_the_first() {
    let waits = app(false_condition("Ready", "Deleting", "Waiting for ConfigMap first to delete."));
    let (first, now) = (object("ConfigMap", "first", "old"), "2027-01-02T18:00:00Z");
    let stuck = merged(
        object("ConfigMap", "stuck", "old"),
        json!({"metadata": {"deletionTimestamp": now, "finalizers": ["example.com/hold"]}}),
    );
    let marked = merged(tracker(1, [entry(&first), entry(&stuck)]), json!({"metadata": {"deletionTimestamp": now}}));
    assert_eq!(
        row_of(&[waits.clone(), marked, first, stuck]),
        "attention: an update waits for ConfigMap/stuck, held by the finalizer example.com/hold"
    );
    assert_eq!(row_of(&[waits, tracker(2, [])]), "ok: ", "the condition outlives its object");
}

#[test]
fn a_step_that_is_retried_has_not_failed() {
    let failing = |reason| {
        json!([merged(step("prepare", "failed", reason), json!({"message": "Found 1 errors. [(no such host)]"}))])
    };
    assert_eq!(
        row_of(&[under_way(failing("Execute"), json!({}))]),
        "progressing: step prepare is being retried: no such host"
    );
    let given_up = under_way(failing("FailedAfterRetries"), json!({"terminated": true, "finished": true}));
    assert_eq!(row_of(&[given_up]), "failed: step prepare failed: no such host");
}

#[test]
fn progress_counts_the_steps_not_reached() {
    let program = Program::from_objects(&[at_gate()]);
    assert_eq!(program.json("get vela")[0]["steps"], "1/3");
    let rollout = program.json("rollout vela/shop");
    assert_eq!((&rollout["currentStep"], &rollout["steps"][2]["phase"]), (&json!(2), &json!("not reached")));
}

#[test]
fn the_total_is_unknown_when_the_spec_is_not_what_runs() {
    let program = Program::from_objects(&[under_way(json!([step("from-elsewhere", "running", "")]), json!({}))]);
    assert_eq!(program.json("get vela")[0]["steps"], "0/?");
}

#[test]
fn a_timed_pause_needs_nobody() {
    let mut timed = at_gate();
    assert_eq!(row_of(&[timed.clone()]), "attention: suspended at step gate, which awaits approval");
    timed["spec"]["workflow"]["steps"][1]["properties"] = json!({"duration": "10m"});
    assert!(row_of(&[timed]).starts_with("progressing: suspended for 10m"));
}

#[test]
fn a_step_that_waits_for_ever_gets_its_cause_from_the_pod() {
    let waiting = merged(under_way(json!([step("web", "running", "Wait")]), json!({})), sick_service());
    let with = |reason| row_of(&[&[waiting.clone()][..], &workload(reason)].concat());
    assert_eq!(with("ImagePullBackOff"), "failed: component web cannot pull its image web:2");
    assert!(with("ContainerCreating").starts_with("progressing: "));
}

#[test]
fn why_sees_a_crash_before_kubevela_does() {
    let mut running = app(sick_service());
    running["status"]["services"][0]["healthy"] = json!(true);
    let program = Program::from_objects(&[&[running][..], &workload("CrashLoopBackOff")].concat());
    assert_eq!(codes(&program, "vela/shop"), ["crash-loop"]);
}

#[test]
fn a_status_older_than_its_spec_is_marked() {
    let edited = app(json!({"metadata": {"generation": 3, "creationTimestamp": "2027-01-02T18:00:00Z"}}));
    assert_eq!(
        row_of(std::slice::from_ref(&edited)),
        "unknown: the status describes generation 2, and the spec is at 3"
    );
    let paused = Program::from_objects(&[merged(
        edited,
        json!({"metadata": {"labels": {"controller.core.oam.dev/pause": "true"}}}),
    )]);
    assert_eq!(row(&paused, "vela"), "attention: paused, so its newer spec is not applied");
    paused.run("sync vela/shop --plan").exits(3).says("controller.core.oam.dev/pause");
}

#[test]
fn an_edit_that_removed_everything_shows_though_the_app_says_running() {
    let web = object("ConfigMap", "web", "web");
    let bumped = app(
        json!({"metadata": {"generation": 3}, "status": {"observedGeneration": 3, "appliedResources": [entry(&web)]}}),
    );
    // Its name starts like one of this app's, but its labels say otherwise.
    let neighbours =
        merged(tracker(3, [entry(&web)]), json!({"metadata": {"labels": {"app.oam.dev/name": "shop-v3"}}}));
    assert_eq!(
        row_of(&[bumped.clone(), neighbours]),
        "failed: says running, but its tracker is gone, and with it ConfigMap/web"
    );
    assert!(row_of(&[bumped.clone(), tracker(2, [entry(&web)])]).starts_with("attention: only outdated trackers"));
    assert_eq!(row_of(&[bumped, tracker(3, [entry(&web)])]), "ok: ");
}

#[test]
fn an_edit_that_does_not_parse_has_lost_nothing() {
    let web = object("ConfigMap", "web", "web");
    let status = json!({"status": "rendering", "observedGeneration": 3, "appliedResources": [entry(&web)]});
    let broken = app(false_condition("Parsed", "ReconcileError", "no trait scalr"));
    let broken = merged(broken, json!({"metadata": {"generation": 3}, "status": status}));
    let program = Program::from_objects(&[broken, tracker(2, [entry(&web)]), web]);
    assert_eq!(codes(&program, "vela/shop"), ["cannot-parse-spec"]);
}

#[test]
fn a_failed_run_that_collects_garbage_says_so() {
    let run = json!({"status": "failed", "terminated": true, "steps": [step("web", "failed", "Timeout")]});
    let failed = json!({"status": {"status": "workflowFailed", "workflow": run}});
    let program = Program::from_objects(&[merged(with_policy(json!({"continueOnFailure": true})), failed)]);
    assert_eq!(codes(&program, "vela/shop"), ["step-timed-out", "collected-after-failure"]);
}

#[test]
fn the_row_of_an_app_that_was_never_edited_does_not_miss_trackers_that_files_leave_out() {
    let applied = json!({"observedGeneration": 1, "appliedResources": [entry(&object("ConfigMap", "web", "web"))]});
    assert_eq!(row_of(&[app(json!({"metadata": {"generation": 1}, "status": applied}))]), "ok: ");
}
