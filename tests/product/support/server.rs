//! A real etcd and kube-apiserver on loopback.

use std::{
    fs,
    path::PathBuf,
    sync::{LazyLock, Mutex, OnceLock, mpsc},
};

use data_encoding::BASE64;
use kube::config::{Config, KubeConfigOptions, Kubeconfig};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use super::{
    crds,
    daemon::{Daemon, free_port},
    eventually,
    kubelet::Kubelet,
    pki::Authority,
};

/// The administrator's name, and the name of the kubeconfig's context.
pub const USER: &str = "oncall";
pub const CONTEXT: &str = "test";
pub const TOKEN: &str = "token-of-oncall";

/// Lets blocking tests and async ones use the same calls.
pub fn wait_on<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> T {
    static RUNTIME: LazyLock<Runtime> = LazyLock::new(|| Runtime::new().unwrap());
    let (sender, receiver) = mpsc::channel();
    RUNTIME.spawn(async move { sender.send(work.await) });
    receiver.recv().unwrap()
}

pub struct Server {
    pub port: u16,
    pub authority: Authority,
    /// etcd's own address.
    pub store: String,
    pub client: kube::Client,
    kubelet: OnceLock<Kubelet>,
    arguments: Vec<String>,
    folder: PathBuf,
    api: Mutex<Option<Daemon>>,
    _etcd: Daemon,
    _cleaner: Daemon,
}

impl Server {
    /// The one that most tests share, each in a `Scene` of its own.
    pub fn shared() -> &'static Self {
        static SHARED: LazyLock<Server> = LazyLock::new(Server::start);
        &SHARED
    }

    /// For a test that stops the server, changes its CRDs or needs it empty.
    pub fn start() -> Self {
        let (folder, cleaner) = Daemon::folder();
        let (port, authority) = (free_port(), Authority::generate());
        let identity = authority.issue("server");
        let tokens = format!("{TOKEN},{USER},{USER},system:masters\n");
        for (name, text) in [
            ("ca.crt", &authority.pem()),
            ("tls.crt", &identity.certificate),
            ("tls.key", &identity.key),
            ("tokens.csv", &tokens),
        ] {
            fs::write(folder.join(name), text).unwrap();
        }
        let [store, peer] = [free_port(), free_port()].map(|port| format!("http://127.0.0.1:{port}"));
        let words = |line: String| line.split_whitespace().map(String::from).collect::<Vec<_>>();
        let etcd = words(format!(
            "--data-dir=etcd --unsafe-no-fsync --quota-backend-bytes=8589934592 --listen-client-urls={store} --advertise-client-urls={store}
             --listen-peer-urls={peer} --initial-advertise-peer-urls={peer} --initial-cluster=default={peer}"
        ));
        let arguments = words(format!(
            "--etcd-servers={store} --bind-address=127.0.0.1 --advertise-address=127.0.0.1 --secure-port={port} --endpoint-reconciler-type=none
             --tls-cert-file=tls.crt --tls-private-key-file=tls.key --client-ca-file=ca.crt --token-auth-file=tokens.csv --authorization-mode=RBAC
             --service-account-issuer=https://127.0.0.1 --service-account-key-file=tls.crt --service-account-signing-key-file=tls.key
             --service-cluster-ip-range=10.96.0.0/16 --disable-admission-plugins=ServiceAccount --kubelet-preferred-address-types=InternalIP"
        ));
        let kubeconfig = Kubeconfig::from_yaml(&kubeconfig(port, &authority).to_string()).unwrap();
        let client = wait_on(async {
            Config::from_custom_kubeconfig(kubeconfig, &KubeConfigOptions::default()).await.unwrap().try_into().unwrap()
        });
        let etcd = Daemon::start("etcd", &etcd, &folder);
        let server = Self {
            port,
            authority,
            store,
            client,
            kubelet: OnceLock::new(),
            arguments,
            folder,
            api: Mutex::default(),
            _etcd: etcd,
            _cleaner: cleaner,
        };
        server.start_api();
        server.install_crds();
        server
    }

    pub fn start_api(&self) {
        *self.api.lock().unwrap() = Some(Daemon::start("kube-apiserver", &self.arguments, &self.folder));
        eventually("the API server", || self.request("GET", "/readyz", &Value::Null).ok());
    }

    pub fn stop_api(&self) {
        self.api.lock().unwrap().take();
    }

    /// Installs those that are missing, and waits until all are served.
    pub fn install_crds(&self) {
        crds::all().for_each(|crd| drop(self.request("POST", &collection_of(&crd), &crd)));
        for crd in crds::all() {
            let (spec, text) = (&crd["spec"], |value: &Value| value.as_str().unwrap().to_owned());
            let (root, plural) = (
                format!("/apis/{}/{}", text(&spec["group"]), text(&spec["versions"][0]["name"])),
                text(&spec["names"]["plural"]),
            );
            eventually("a CRD", || {
                self.request("GET", &format!("{root}/{plural}?resourceVersion=0"), &Value::Null).ok()?;
                self.request("GET", &root, &Value::Null).ok()?["resources"]
                    .as_array()?
                    .iter()
                    .any(|each| each["name"] == *plural)
                    .then_some(())
            });
        }
    }

    /// An administrator's, as JSON to change at will.
    pub fn kubeconfig(&self) -> Value {
        kubeconfig(self.port, &self.authority)
    }

    /// A `PATCH` is a merge patch. The error holds the status, which is 0 if there was no answer.
    pub fn request(&self, method: &str, path: &str, body: &Value) -> Result<Value, (u16, String)> {
        let content_type = if method == "PATCH" { "application/merge-patch+json" } else { "application/json" };
        let body = if body.is_null() { Vec::new() } else { body.to_string().into_bytes() };
        let request =
            http::Request::builder().method(method).uri(path).header("content-type", content_type).body(body).unwrap();
        let client = self.client.clone();
        match wait_on(async move { client.request_text(request).await }) {
            Ok(text) => Ok(serde_json::from_str(&text).unwrap_or(Value::String(text))),
            Err(kube::Error::Api(status)) => Err((status.code, status.message)),
            Err(error) => Err((0, error.to_string())),
        }
    }

    /// Creates the object, status included, and returns it as stored.
    #[track_caller]
    pub fn create(&self, object: &Value) -> Value {
        let created = self.request("POST", &collection_of(object), object).unwrap();
        if object["status"].is_null() || created["status"] == object["status"] {
            created
        } else {
            self.patch_status(&created, object["status"].clone())
        }
    }

    /// The present version of an object, which need only state its type, namespace and name.
    pub fn get(&self, object: &Value) -> Option<Value> {
        match self.request("GET", &path_of(object), &Value::Null) {
            Err((404, _)) => None,
            found => Some(found.unwrap()),
        }
    }

    #[track_caller]
    pub fn patch(&self, object: &Value, patch: Value) -> Value {
        self.request("PATCH", &path_of(object), &patch).unwrap()
    }

    /// Through the status subresource if the kind has one.
    #[track_caller]
    pub fn patch_status(&self, object: &Value, status: Value) -> Value {
        let patch = json!({"status": status});
        match self.request("PATCH", &format!("{}/status", path_of(object)), &patch) {
            Err((404, _)) => self.patch(object, patch),
            patched => patched.unwrap(),
        }
    }

    /// At once: no kubelet or garbage collector runs.
    #[track_caller]
    pub fn delete(&self, object: &Value) {
        self.request("DELETE", &path_of(object), &json!({"gracePeriodSeconds": 0, "propagationPolicy": "Background"}))
            .unwrap();
    }

    /// Serves the logs of pods whose `spec.nodeName` is `node`.
    pub fn kubelet(&self) -> &Kubelet {
        self.kubelet.get_or_init(|| Kubelet::start(self))
    }
}

fn kubeconfig(port: u16, authority: &Authority) -> Value {
    let cluster = json!({"server": format!("https://127.0.0.1:{port}"), "certificate-authority-data": BASE64.encode(authority.pem().as_bytes())});
    json!({
        "apiVersion": "v1", "kind": "Config", "current-context": CONTEXT,
        "clusters": [{"name": CONTEXT, "cluster": cluster}],
        "users": [{"name": USER, "user": {"token": TOKEN}}],
        "contexts": [{"name": CONTEXT, "context": {"cluster": CONTEXT, "user": USER}}],
    })
}

pub fn collection_of(object: &Value) -> String {
    let (api_version, kind) = (object["apiVersion"].as_str().unwrap(), object["kind"].as_str().unwrap());
    let root = if api_version.contains('/') { "apis" } else { "api" };
    let scope = object["metadata"]["namespace"]
        .as_str()
        .map(|namespace| format!("/namespaces/{namespace}"))
        .unwrap_or_default();
    format!("/{root}/{api_version}{scope}/{}", syncdeck::text::plural_of_kind(kind))
}

pub fn path_of(object: &Value) -> String {
    format!("{}/{}", collection_of(object), object["metadata"]["name"].as_str().unwrap())
}
