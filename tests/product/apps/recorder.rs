//! The race against Argo CD's delete, on a real API server. The tests play the controllers.

use std::{
    fs,
    io::Read,
    os::unix::fs::PermissionsExt,
    process::{Child, Stdio},
    thread,
};

use chrono::{DateTime, SubsecRound, Utc};
use serde_json::{Value, json};
use syncdeck::text::timestamp;

use super::objects::{exited, hook_result, merged, pod_status};
use crate::support::{Program, REVISION, Scene, Server, app, eventually};

/// `syncdeck record`, killed when the test ends.
struct Recorder {
    program: Program,
    process: Child,
}

impl Recorder {
    fn start(scene: &Scene) -> Self {
        let program = scene.syncdeck();
        let process = program.command("record night.rec").stderr(Stdio::null()).spawn().unwrap();
        Self { program, process }
    }

    /// What is on the disk so far, unpacked.
    fn text(&self) -> String {
        let (bytes, mut text) = (fs::read(self.program.home().join("night.rec")).unwrap_or_default(), Vec::new());
        let packed = bytes.splitn(2, |&byte| byte == b'\n').nth(1).unwrap_or_default();
        let _cut = flate2::read::GzDecoder::new(packed).read_to_end(&mut text);
        String::from_utf8_lossy(&text).into_owned()
    }

    /// Looks again each time the file has grown.
    fn wait_until(&self, what: &str, holds: impl Fn() -> bool) {
        let mut length = 0;
        eventually(what, || {
            let now = fs::metadata(self.program.home().join("night.rec")).ok()?.len();
            (std::mem::replace(&mut length, now) < now && holds()).then_some(())
        });
    }

    fn wait_for(&self, text: &str, times: usize) {
        self.wait_until(&format!("{text} in the recording"), || self.text().matches(text).count() >= times);
    }

    fn replay(&self, line: &str) -> Value {
        self.program.json(&format!("--from night.rec {line}"))
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

/// An app whose sync has begun and names no hook yet.
fn syncing(scene: &Scene, name: &str) -> Value {
    let operation = json!({"sync": {"revision": REVISION}, "retry": {"limit": 2}});
    let state = json!({"operation": operation, "phase": "Running", "startedAt": timestamp(Utc::now())});
    let destination = json!({"destination": {"namespace": scene.namespace}});
    scene.create(&app(name, json!({"spec": destination, "operation": operation, "status": {"operationState": state}})))
}

fn hook_metadata(name: &str, app: &str, phase: &str) -> Value {
    json!({"name": name, "annotations": {
        "argocd.argoproj.io/hook": phase,
        "argocd.argoproj.io/hook-delete-policy": "BeforeHookCreation,HookFailed",
        "argocd.argoproj.io/tracking-id": format!("{app}:batch/Job:any/{name}"),
    }})
}

fn pod_spec() -> Value {
    let env = json!([{"name": "DB_PASSWORD", "value": "hunter2"}]);
    json!({"nodeName": "node", "restartPolicy": "Never", "containers": [{"name": "main", "image": "images.example.com/migrate:1", "env": env}]})
}

fn start_pod(scene: &Scene, metadata: Value, log: &str) -> Value {
    let pod = scene.create(&json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": pod_spec()}));
    scene.kubelet().write(&pod, "main", log);
    scene.patch_status(&pod, pod_status(json!({"running": {}})))
}

fn exit(scene: &Scene, pod: &Value, code: i32) {
    scene.kubelet().finish(pod, "main");
    scene.patch_status(
        pod,
        pod_status(merged(exited(code), json!({"terminated": {"finishedAt": timestamp(Utc::now())}}))),
    );
}

/// A Job named `migrate` and its running pod.
fn start_job(scene: &Scene, phase: &str, pod_name: &str, log: &str) -> (Value, Value) {
    let metadata = hook_metadata("migrate", "billing", phase);
    let job = scene.create(&json!({"apiVersion": "batch/v1", "kind": "Job", "metadata": metadata, "spec": {"template": {"spec": pod_spec()}}}));
    let owner = json!({"apiVersion": "batch/v1", "kind": "Job", "name": "migrate", "uid": job["metadata"]["uid"], "controller": true});
    let pod = start_pod(scene, json!({"name": pod_name, "ownerReferences": [owner]}), log);
    (job, pod)
}

/// As `HookFailed` does it: the hook goes first.
fn fail_and_delete(scene: &Scene, (job, pod): &(Value, Value), code: i32) {
    exit(scene, pod, code);
    let conditions = ["FailureTarget", "Failed"]
        .map(|kind| json!({"type": kind, "status": "True", "reason": "BackoffLimitExceeded"}));
    scene.patch_status(job, json!({"startTime": job["metadata"]["creationTimestamp"], "conditions": conditions}));
    scene.delete(pod);
    scene.delete(job);
}

/// Reports the failure of an attempt, and begins the next one if there is one.
fn end_attempt(scene: &Scene, app: &Value, number: u32) {
    let result = merged(
        hook_result("migrate", "PreSync", "Failed", "Job has reached the specified backoff limit"),
        json!({"namespace": scene.namespace}),
    );
    let ended: DateTime<Utc> = Utc::now().trunc_subsecs(0);
    let state = json!({"finishedAt": timestamp(ended), "message": "failed", "syncResult": {"revision": REVISION, "resources": [result]}});
    if number == 3 {
        scene.patch(
            app,
            json!({"operation": null, "status": {"operationState": merged(state, json!({"phase": "Failed"}))}}),
        );
        return;
    }
    scene.patch(app, json!({"status": {"operationState": merged(state, json!({"retryCount": number}))}}));
    eventually("the back-off, which is at least a second", || (Utc::now().trunc_subsecs(0) > ended).then_some(()));
    scene.patch(app, json!({"status": {"operationState": {"finishedAt": null, "message": format!("Retrying operation. Attempt #{number}")}}}));
}

#[test]
fn every_attempt_keeps_its_log_though_the_app_names_the_hook_only_after_deleting_it() {
    let scene = Server::shared().scene();
    let recorder = Recorder::start(&scene);
    let app = syncing(&scene, "billing");
    let mut during_first = None;
    for number in 1..=3 {
        let log =
            format!("connecting to postgres://app:hunter2@db.example.com\n\u{1b}[31mERROR\u{1b}[0m in run {number}");
        let hook = start_job(&scene, "PreSync", &format!("migrate-{number}"), &log);
        recorder.wait_for(&format!("in run {number}"), 1);
        during_first.get_or_insert(Utc::now());
        fail_and_delete(&scene, &hook, 10 + number as i32);
        end_attempt(&scene, &app, number);
    }
    let summary = "PreSync hook migrate exited 13";
    recorder.wait_until("the failure and the deletion", || {
        let finding = recorder.replay("why app/billing")["findings"][0].take();
        finding["severity"] == "error"
            && finding["summary"] == summary
            && finding.to_string().contains("deleted by HookFailed; its log is kept")
    });
    let attempts = recorder.replay("hooks app/billing")["attempts"].take();
    assert_eq!(attempts.as_array().unwrap().len(), 3, "{attempts:#}");
    for (attempt, number) in attempts.as_array().unwrap().iter().zip(1..) {
        let log = format!("connecting to postgres://app:••••@db.example.com\nERROR in run {number}\n");
        assert_eq!(
            (&attempt["hooks"][0]["exitCode"], &attempt["hooks"][0]["log"]),
            (&json!(10 + number), &json!(log)),
            "{attempts:#}"
        );
    }
    let then = recorder.replay(&format!("--at {} get app billing", during_first.unwrap().to_rfc3339()));
    assert_eq!(then[0]["why"], "PreSync hook migrate is running");
    assert!(!recorder.text().contains("hunter2"));
    assert_eq!(fs::metadata(recorder.program.home().join("night.rec")).unwrap().permissions().mode() & 0o777, 0o600);
    recorder.program.run("record night.rec").exits(2).says("never overwrites");
}

#[test]
fn a_retry_that_ran_nothing_is_not_shown_as_a_run() {
    let scene = Server::shared().scene();
    let recorder = Recorder::start(&scene);
    let app = syncing(&scene, "billing");
    let hook = start_job(&scene, "PreSync", "migrate-1", "the only run");
    recorder.wait_for("the only run", 1);
    fail_and_delete(&scene, &hook, 5);
    (1..=3).for_each(|number| end_attempt(&scene, &app, number));
    let told = |attempt: &Value| {
        json!([attempt["phase"], attempt["hooks"][0]["exitCode"], attempt["hooks"][0]["resultTakenFrom"]])
    };
    let taken_over = json!(["Failed", null, "earlier attempt"]);
    let expected = [json!(["Failed", 5, null]), taken_over.clone(), taken_over];
    recorder.wait_until("three attempts", || {
        recorder.replay("hooks app/billing")["attempts"].as_array().unwrap().iter().map(told).eq(expected.clone())
    });
    assert_eq!(recorder.replay("get app billing")[0]["why"], "PreSync hook migrate exited 5");
}

#[test]
fn a_restarted_container_keeps_each_life_and_a_delete_hook_is_followed_after_its_app_has_gone() {
    let scene = Server::shared().scene();
    let recorder = Recorder::start(&scene);
    let held = json!({"metadata": {"finalizers": ["post-delete-finalizer.argocd.argoproj.io"]}, "spec": {"destination": {"namespace": scene.namespace}}});
    let app = scene.create(&app("billing", held));
    scene.delete(&app);
    let (_, pod) = start_job(&scene, "PostDelete", "migrate-1", "first life");
    recorder.wait_for("first life", 1);
    scene.patch(&app, json!({"metadata": {"finalizers": null}}));
    recorder.wait_for(r#"{"delete":{"context":"test","group":"argoproj.io","kind":"Application""#, 1);
    scene.kubelet().finish(&pod, "main");
    scene.kubelet().write(&pod, "main", "second life");
    let mut status = pod_status(json!({"running": {}}));
    status["containerStatuses"][0] =
        merged(status["containerStatuses"][0].take(), json!({"restartCount": 1, "lastState": exited(1)}));
    scene.patch_status(&pod, status);
    recorder.wait_for(r#""restart":1},"lost":0"#, 1);
    assert!(recorder.text().contains("second life"));
    scene.kubelet().finish(&pod, "main");
}

#[test]
fn five_hundred_syncs_at_once_open_a_bounded_number_of_streams_and_lose_no_failure() {
    const APPS: usize = 500;
    let scene = Server::shared().scene();
    let recorder = Recorder::start(&scene);
    let in_parallel = |work: &(dyn Fn(usize) + Sync)| {
        thread::scope(|scope| {
            (0..4).for_each(|first| drop(scope.spawn(move || (first..APPS).step_by(4).for_each(work))))
        });
    };
    let name = |number| format!("app-{number:03}");
    in_parallel(&|number| {
        syncing(&scene, &name(number));
        start_pod(
            &scene,
            hook_metadata(&name(number), &name(number), "PreSync"),
            &format!("output of {}", name(number)),
        );
    });
    recorder.wait_for("output of app-", 40);
    let running_pods = || {
        recorder.text().lines().filter(|line| line.contains(r#"{"pod":{"#) && line.contains(r#""running":{"#)).count()
    };
    recorder.wait_until("every pod to be seen running", || running_pods() >= APPS);
    assert_eq!(recorder.text().matches(r#"{"log":{"#).count(), 40);
    let pod = |number| json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": scene.namespace, "name": name(number)}});
    in_parallel(&|number| exit(&scene, &pod(number), 1));
    recorder.wait_for("output of app-", APPS);
    let text = recorder.text();
    assert!((0..APPS).all(|number| text.matches(&format!("output of {}", name(number))).count() == 1));
}
