//! The pretend controllers answer each write as the real ones do, on a clock that the test winds.

use serde_json::{Value, json};

use super::*;
use crate::{
    api::{
        Typed,
        argo::Application,
        core::{DEPLOYMENT, JOB, Pod},
    },
    model::Type,
};

impl Demo {
    fn app(&self, name: &str) -> Value {
        self.stage.store.get(&app(name)).map(|app| app.parse_as().unwrap()).unwrap_or_default()
    }

    fn names(&self, ty: Type, namespace: &str) -> Vec<String> {
        self.stage.list(ty, namespace).iter().map(|object| object.meta.name.to_string()).collect()
    }

    fn pass(&mut self, seconds: usize) {
        (0..seconds).for_each(|_| self.tick(self.stage.now + TimeDelta::seconds(1)));
    }

    fn write(&mut self, target: &Ref, patch: Value, seconds: usize) {
        self.stage.store.patch(target, patch).unwrap();
        self.pass(seconds);
    }

    fn sync(&mut self, name: &str, sync: Value) {
        self.write(&app(name), json!({"operation": {"sync": sync}, "status": {"operationState": null}}), 15);
    }

    /// Sync status, health and the operation's phase.
    fn standing(&self, name: &str) -> String {
        let status = &self.app(name)["status"];
        [&status["sync"]["status"], &status["health"]["status"], &status["operationState"]["phase"]]
            .map(stage::word)
            .join(" ")
    }
}

fn app(name: &str) -> Ref {
    stage::key(Application::TYPE, argo::NAMESPACE, name)
}

const AT_REST: &str = "Synced Healthy Succeeded";

#[test]
fn the_rollout_is_held_by_its_hook_then_by_the_brake_and_then_ends() {
    let mut demo = Demo::with_past(Utc::now());
    demo.pass(30);
    assert_eq!(demo.standing("checkout-staging-eu"), "OutOfSync Healthy Failed");
    let strategy = stage::body(&demo.stage.store.get(&held_set()).unwrap())["spec"]["strategy"].clone();
    let mut braked = strategy.clone();
    braked["rollingSync"]["steps"][2]["maxUpdate"] = 0.into();
    demo.write(&held_set(), json!({"spec": {"strategy": braked}}), 0);
    demo.sync("checkout-staging-eu", json!({}));
    assert_eq!(demo.standing("checkout-staging-eu"), AT_REST);
    assert_eq!(demo.standing("checkout-prod-ap"), "OutOfSync Healthy Succeeded");

    demo.write(&held_set(), json!({"spec": {"strategy": strategy}}), 3);
    let production = ["ap", "eu", "sa", "us"].map(|site| format!("checkout-prod-{site}"));
    assert_eq!(production.iter().filter(|name| demo.standing(name).ends_with("Running")).count(), 2);
    demo.pass(30);
    assert!(production.iter().all(|name| demo.standing(name) == AT_REST));
}

#[test]
fn each_trouble_ends_with_its_remedy() {
    let mut demo = Demo::with_past(Utc::now());
    assert_eq!(demo.standing("storefront"), "OutOfSync Healthy Running");
    demo.write(&app("storefront"), json!({"status": {"operationState": {"phase": "Terminating"}}}), 1);
    assert_eq!(demo.app("storefront")["status"]["operationState"]["message"], "Operation terminated");
    demo.sync("storefront", json!({}));
    assert_eq!(demo.standing("storefront"), AT_REST);

    assert_eq!(demo.standing("recommendations"), "Synced Degraded Succeeded");
    let first = demo.app("recommendations")["status"]["history"][0]["revision"].clone();
    demo.sync("recommendations", json!({"revision": first, "syncStrategy": {"apply": {}}}));
    assert_eq!(demo.standing("recommendations"), "OutOfSync Healthy Succeeded");
    assert_eq!(demo.names(Pod::TYPE, "recommendations").len(), 2);

    for harmless in [json!({}), json!({"prune": true, "dryRun": true})] {
        demo.sync("inventory", harmless);
        assert_eq!(demo.names(Type::known("", "PersistentVolumeClaim"), "inventory"), ["stock-cache-data"]);
    }
    demo.sync("inventory", json!({"prune": true}));
    assert_eq!(demo.standing("inventory"), AT_REST);

    let billing = demo.app("billing");
    assert_eq!(billing["status"]["operationState"]["retryCount"], 2);
    assert_eq!(billing["status"]["conditions"][0]["type"], "SyncError");
    assert!(demo.names(JOB, "billing").is_empty(), "HookFailed leaves no hook");
}

#[test]
fn a_deletion_cascades_and_a_parent_brings_its_child_back() {
    let mut demo = Demo::with_past(Utc::now());
    let cart = demo.app("cart")["metadata"]["uid"].clone();
    ["inventory", "cart"].iter().for_each(|name| demo.stage.store.delete(&app(name)));
    demo.write(&app("accounts"), json!({"metadata": {"annotations": {"argocd.argoproj.io/refresh": "hard"}}}), 15);
    assert!(demo.app("inventory").is_null() && demo.names(Pod::TYPE, "inventory").is_empty());
    assert_ne!(demo.app("cart")["metadata"]["uid"], cart);
    assert_eq!((demo.standing("cart").as_str(), demo.names(DEPLOYMENT, "cart").len()), (AT_REST, 1));
    assert!(demo.app("accounts")["metadata"]["annotations"]["argocd.argoproj.io/refresh"].is_null());
}
