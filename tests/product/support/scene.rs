//! One test's part of a server: a namespace, which is also Argo CD's.

use std::{
    ops::Deref,
    sync::atomic::{AtomicUsize, Ordering},
};

use serde_json::{Value, json};

use super::{Program, Server, crds, eventually};

/// The revision at which `app` is synced.
pub const REVISION: &str = "9f2c1ab5d3e8f6a7b0c4d2e1f9a8b7c6d5e4f3a2";

/// Dereferences to its server, for `get`, `patch` and the rest.
pub struct Scene<'a> {
    server: &'a Server,
    pub namespace: String,
}

impl Server {
    /// A new namespace, with the project `default` in it.
    pub fn scene(&self) -> Scene<'_> {
        static COUNT: AtomicUsize = AtomicUsize::new(0);
        let scene = Scene { server: self, namespace: format!("scene-{:03}", COUNT.fetch_add(1, Ordering::Relaxed)) };
        scene.create(&json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": scene.namespace}}));
        scene.create(&json!({"apiVersion": "argoproj.io/v1alpha1", "kind": "AppProject", "metadata": {"name": "default"}, "spec": {}}));
        scene
    }
}

impl Scene<'_> {
    /// Creates the object here, unless it names a namespace or has none.
    #[track_caller]
    pub fn create(&self, object: &Value) -> Value {
        let mut object = object.clone();
        if object["metadata"]["namespace"].is_null() && crds::is_namespaced(object["kind"].as_str().unwrap()) {
            object["metadata"]["namespace"] = json!(self.namespace);
        }
        self.server.create(&object)
    }

    /// The program as an administrator, limited to this namespace.
    pub fn syncdeck(&self) -> Program {
        Program::on(&self.kubeconfig()).args(["-n", &self.namespace, "--argocd-namespace", &self.namespace])
    }

    /// A user with these RBAC rules in this namespace and no other right. Pass the name to `--as`.
    pub fn user(&self, name: &str, rules: Value) -> String {
        let (user, api_version) = (format!("{name}-of-{}", self.namespace), "rbac.authorization.k8s.io/v1");
        let first = rules[0].clone();
        self.create(&json!({"apiVersion": api_version, "kind": "Role", "metadata": {"name": name}, "rules": rules}));
        self.create(&json!({
            "apiVersion": api_version, "kind": "RoleBinding", "metadata": {"name": name},
            "roleRef": {"kind": "Role", "name": name}, "subjects": [{"kind": "User", "name": user}],
        }));
        let attributes = json!({
            "namespace": self.namespace, "verb": first["verbs"][0], "group": first["apiGroups"][0],
            "resource": first["resources"][0], "name": first["resourceNames"][0],
        });
        let review = json!({"spec": {"user": user, "resourceAttributes": attributes}});
        let is_allowed = || {
            self.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", &review).unwrap()["status"]["allowed"]
                == true
        };
        eventually("the role to take effect", || is_allowed().then_some(()));
        user
    }
}

impl Deref for Scene<'_> {
    type Target = Server;

    fn deref(&self) -> &Server {
        self.server
    }
}

/// A Synced, Healthy, just reconciled Application, with `changes` merged in.
pub fn app(name: &str, changes: Value) -> Value {
    let source = json!({"repoURL": "https://git.example.com/shop.git", "path": name, "targetRevision": "main"});
    let destination = json!({"server": "https://kubernetes.default.svc", "namespace": "shop"});
    let mut app = json!({
        "apiVersion": "argoproj.io/v1alpha1", "kind": "Application", "metadata": {"name": name},
        "spec": {"project": "default", "source": source, "destination": destination},
        "status": {
            "sync": {"status": "Synced", "revision": REVISION, "comparedTo": {"source": source, "destination": destination}},
            "health": {"status": "Healthy"},
            "reconciledAt": syncdeck::text::timestamp(chrono::Utc::now()),
        },
    });
    json_patch::merge(&mut app, &changes);
    app
}
