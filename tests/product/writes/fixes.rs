//! Deleting, restarting and releasing an app's live objects, and deleting the app.

use std::sync::atomic::{AtomicBool, Ordering};

use super::*;
use crate::support::{Proxy, Treat, USER};

const HOOK_FINALIZER: &str = "argocd.argoproj.io/hook-finalizer";
const CASCADE: &str = "resources-finalizer.argocd.argoproj.io";

fn pod_template(restart_policy: &str) -> Value {
    let spec =
        json!({"restartPolicy": restart_policy, "containers": [{"name": "main", "image": "example.com/main:1"}]});
    json!({"metadata": {"labels": {"app": "web"}}, "spec": spec})
}

fn hook(scene: &Scene, finalizers: Value) -> (Value, Value) {
    let fields = json!({"metadata": {"finalizers": finalizers}, "spec": {"template": pod_template("Never")}});
    let job = scene.create(&object("batch/v1", "Job", &scene.namespace, "db-migrate", fields));
    let status = json!({"status": {"resources": [listed(&job, json!({"hook": true, "requiresPruning": true}))]}});
    (job, status)
}

#[test]
fn a_leftover_job_is_deleted() {
    let scene = Server::shared().scene();
    let (job, status) = hook(&scene, json!([]));
    cart(&scene, status);
    scene.syncdeck().run("delete app/cart --resource job/db-migrate --yes").exits(0).says("runs it afresh");
    assert_eq!(scene.get(&job), None);
    assert_eq!(events(&scene)[0]["message"], format!("{USER} deleted resource batch/Job 'db-migrate'"));
    scene.syncdeck().run("delete app/cart --resource job/db-migrate --yes").exits(3).says("does not exist");
}

#[test]
fn a_hook_deleted_by_hand_is_released_from_one_finalizer() {
    let scene = Server::shared().scene();
    let (job, status) = hook(&scene, json!([HOOK_FINALIZER, "example.com/other"]));
    cart(&scene, merged(running("waiting for completion of hook", json!({})), status));
    scene.delete(&job);
    let run = |line: &str| scene.syncdeck().run(&format!("{line} --resource Job/db-migrate"));
    run("delete app/cart --yes")
        .exits(3)
        .says(&format!("syncdeck remove-finalizer app/cart {HOOK_FINALIZER} --resource Job/db-migrate"));
    run(&format!("remove-finalizer app/cart {HOOK_FINALIZER} --yes")).exits(3).says("--confirm cart");
    run("remove-finalizer app/cart example.com/typo --confirm cart").exits(3).says("has no finalizer");
    run(&format!("remove-finalizer app/cart {HOOK_FINALIZER} --confirm cart"))
        .exits(0)
        .says("skips recording the hook's result");
    assert_eq!(scene.get(&job).unwrap()["metadata"]["finalizers"], json!(["example.com/other"]));
    run("remove-finalizer app/cart example.com/other --confirm cart").exits(0).says("goes at once");
    assert_eq!(scene.get(&job), None);
}

#[test]
fn a_workload_restarts_and_only_its_own_pods_can_be_deleted() {
    let scene = Server::shared().scene();
    let spec = json!({"spec": {"selector": {"matchLabels": {"app": "web"}}, "template": pod_template("Always")}});
    let web = scene.create(&object("apps/v1", "Deployment", &scene.namespace, "web", spec.clone()));
    let owned_by = |owner: &Value| {
        let (name, uid) = (&owner["metadata"]["name"], &owner["metadata"]["uid"]);
        json!({"metadata": {"ownerReferences": [{"apiVersion": "apps/v1", "kind": owner["kind"], "name": name, "uid": uid, "controller": true}]}})
    };
    let replicas =
        scene.create(&object("apps/v1", "ReplicaSet", &scene.namespace, "web-1", merged(spec, owned_by(&web))));
    let pod = scene.create(&object(
        "v1",
        "Pod",
        &scene.namespace,
        "web-1-a",
        merged(pod_template("Always"), owned_by(&replicas)),
    ));
    let stranger = scene.create(&object("v1", "Pod", &scene.namespace, "stranger", pod_template("Always")));
    cart(&scene, json!({"status": {"resources": [listed(&web, json!({}))]}}));

    scene.syncdeck().run("restart deployment/web --yes").exits(0);
    assert!(
        scene.get(&web).unwrap()["spec"]["template"]["metadata"]["annotations"]["kubectl.kubernetes.io/restartedAt"]
            .is_string()
    );
    scene.syncdeck().run("restart app/cart --resource Pod/web-1-a --yes").exits(3).says("Only a Deployment");
    scene.syncdeck().run("delete app/cart --resource Pod/stranger --yes").exits(3).says("does not belong to cart");
    scene.syncdeck().run("delete app/cart --resource Pod/web-1-a --yes").exits(0).says("ReplicaSet/web-1 controls it");
    assert_eq!((scene.get(&pod).is_some(), scene.get(&stranger).is_some()), (false, true));
}

#[test]
fn deleting_an_app_cascades_and_lists_what_goes() {
    let scene = Server::shared().scene();
    let maps = [
        ("goes", json!({"argocd.argoproj.io/sync-options": "Prune=false"})),
        ("helm-keep", json!({"helm.sh/resource-policy": "keep"})),
        ("no-delete", json!({"argocd.argoproj.io/sync-options": "Delete=false"})),
    ];
    let resources = maps
        .map(|(name, annotations)| listed(&scene.create(&config_map(&scene.namespace, name, annotations)), json!({})));
    let app =
        cart(&scene, json!({"metadata": {"finalizers": ["example.com/other"]}, "status": {"resources": resources}}));
    let plan = scene.syncdeck().json("delete app/cart --plan");
    assert_eq!(
        plan["deletes"].as_array().unwrap().iter().map(|each| &each["name"]).collect::<Vec<_>>(),
        ["cart", "goes"]
    );
    scene.syncdeck().run("delete app/cart --yes").exits(3);
    scene.syncdeck().run("delete app/cart --confirm cart").exits(0);
    let held = scene.get(&app).unwrap();
    assert!(held["metadata"]["deletionTimestamp"].is_string());
    assert_eq!(held["metadata"]["finalizers"], json!(["example.com/other", CASCADE]));
    scene
        .syncdeck()
        .run(&format!("remove-finalizer app/cart {CASCADE} --confirm cart"))
        .exits(0)
        .says("stay in the cluster");
    assert_eq!(scene.get(&app).unwrap()["metadata"]["finalizers"], json!(["example.com/other"]));
}

#[test]
fn without_a_cascade_the_finalizer_is_gone_at_the_moment_of_deletion() {
    let scene = Server::shared().scene();
    let app = cart(&scene, json!({"metadata": {"finalizers": [format!("{CASCADE}/foreground")]}}));
    let plan = scene.syncdeck().json("delete app/cart --cascade=false --plan");
    assert_eq!(plan["requests"][0]["body"]["metadata"]["finalizers"], json!([]));

    // A set puts the finalizer back as soon as it sees it gone, which would make the deletion cascade.
    let (proxy, original, is_first) = (Proxy::start(&scene), app.clone(), AtomicBool::new(true));
    proxy.treat(move |asked| {
        if asked.method == "DELETE" && is_first.swap(false, Ordering::Relaxed) {
            let restore = json!({"metadata": {"finalizers": original["metadata"]["finalizers"]}});
            tokio::task::block_in_place(|| Server::shared().patch(&original, restore));
        }
        Treat::Pass
    });
    scene
        .syncdeck()
        .with_kubeconfig(&proxy.kubeconfig(&scene))
        .run("delete app/cart --cascade=false --confirm cart")
        .exits(0);
    assert_eq!(scene.get(&app), None);
}
