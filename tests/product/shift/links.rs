//! Whatever the link does, the dashboard says when it is stale, and afterwards equals the server.

use std::{collections::BTreeMap, process::Command};

use serde_json::{Value, json};

use crate::support::{Asked, Program, Proxy, Scene, Server, Terminal, Treat, app, eventually};

const SELECTED: &str = "fleet-selected";

/// A dashboard behind a proxy, and the apps that it ought to show.
struct Shift<'a> {
    scene: Scene<'a>,
    proxy: Proxy,
    terminal: Terminal,
    apps: BTreeMap<String, Value>,
    random: fastrand::Rng,
}

#[derive(Clone, Copy, Debug)]
enum Trouble {
    Silence,
    Sleep,
    GoneOnOpening,
    GoneInsideAWatch,
    TooManyRequests,
    EmptyAnswers,
    CutOffLists,
    Outage,
}

impl<'a> Shift<'a> {
    fn begin(scene: Scene<'a>, seed: u64, flags: &str) -> Self {
        let proxy = Proxy::start(&scene);
        let apps = ["fleet-a", SELECTED, "fleet-z"].map(|name| (name.to_owned(), scene.create(&app(name, json!({})))));
        let terminal = scene.syncdeck().with_kubeconfig(&proxy.kubeconfig(&scene)).terminal(flags, 160, 45);
        let mut shift = Self { scene, proxy, terminal, apps: apps.into(), random: fastrand::Rng::with_seed(seed) };
        shift.expect_the_truth();
        shift.terminal.press("j");
        shift
    }

    /// Creates, changes and deletes apps on both sides of the selected one.
    fn churn(&mut self) {
        for _ in 0..6 {
            let name = format!("fleet-{}", self.random.choice(["a", "b", "c", "d", "w", "x", "y", "z"]).unwrap());
            let status = json!({"sync": {"status": self.random.choice(["Synced", "OutOfSync"])}});
            let now = match self.apps.remove(&name) {
                Some(existing) if self.random.bool() => {
                    self.scene.delete(&existing);
                    continue;
                }
                Some(existing) => self.scene.patch_status(&existing, status),
                None => self.scene.create(&app(&name, json!({"status": status}))),
            };
            self.apps.insert(name, now);
        }
    }

    #[track_caller]
    fn expect_the_truth(&mut self) {
        let truth: BTreeMap<&str, &str> = self
            .apps
            .iter()
            .map(|(name, app)| (name.as_str(), app["status"]["sync"]["status"].as_str().unwrap()))
            .collect();
        self.terminal.wait_until(&format!("{truth:?}, live"), |screen| {
            let rows = screen.lines().filter_map(|line| {
                let mut words = line.split_whitespace().skip_while(|word| !word.starts_with("fleet-"));
                words.next().zip(words.next().filter(|word| word.contains("Sync")))
            });
            screen.contains("live") && rows.collect::<BTreeMap<_, _>>() == truth
        });
    }

    fn suffer(&mut self, trouble: Trouble) {
        let gone = json!({"code": 410, "message": "too old resource version"});
        let watches = |treat: Box<dyn Fn() -> Treat + Send + Sync>| {
            move |asked: &Asked| if asked.is_watch() { treat() } else { Treat::Pass }
        };
        match trouble {
            Trouble::Sleep => return self.sleep(),
            Trouble::Silence => self.proxy.treat(|_| Treat::Ignore),
            Trouble::GoneOnOpening => self.proxy.treat(watches(Box::new(move || Treat::Answer(410, gone.to_string())))),
            Trouble::GoneInsideAWatch => self.proxy.treat(watches(Box::new(move || {
                Treat::Answer(200, json!({"type": "ERROR", "object": gone}).to_string())
            }))),
            Trouble::TooManyRequests => self.proxy.treat(|_| Treat::Answer(429, "slow down".to_owned())),
            Trouble::EmptyAnswers => self.proxy.treat(|_| Treat::Answer(200, String::new())),
            Trouble::CutOffLists => self.proxy.treat(move |asked| {
                if asked.is_watch() { Treat::Answer(410, gone.to_string()) } else { Treat::CutAfter(120) }
            }),
            Trouble::Outage => self.proxy.treat(|_| Treat::LoseRequest),
        }
        match trouble {
            Trouble::Silence => self.proxy.mute_connections(),
            _ => self.proxy.close_connections(),
        }
        self.churn();
        self.terminal.wait_for("stale").wait_for(SELECTED);
        self.proxy.treat(|_| Treat::Pass);
        self.proxy.close_connections();
    }

    /// A laptop's connections die unannounced while it sleeps.
    fn sleep(&mut self) {
        let pid = self.terminal.pid().to_string();
        let signal = |name| assert!(Command::new("kill").args([name, pid.as_str()]).status().unwrap().success());
        signal("-STOP");
        self.proxy.mute_connections();
        self.churn();
        signal("-CONT");
    }

    fn expect_the_selection_kept(&mut self) {
        self.terminal.press("y").wait_for(&format!("name: {SELECTED}"));
    }
}

#[test]
fn after_any_trouble_the_list_equals_the_server() {
    use Trouble::*;
    std::thread::scope(|shifts| {
        for seed in 1..=2 {
            shifts.spawn(move || {
                let mut shift = Shift::begin(Server::shared().scene(), seed, "");
                let mut troubles = [
                    Silence,
                    Sleep,
                    GoneOnOpening,
                    GoneInsideAWatch,
                    TooManyRequests,
                    EmptyAnswers,
                    CutOffLists,
                    Outage,
                ];
                shift.random.shuffle(&mut troubles);
                for trouble in troubles {
                    println!("seed {seed}: {trouble:?}");
                    shift.suffer(trouble);
                    shift.expect_the_truth();
                }
                shift.expect_the_selection_kept();
            });
        }
    });
}

#[test]
fn retries_back_off() {
    let shift = Shift::begin(Server::shared().scene(), 3, "");
    let tries = std::sync::Arc::new(std::sync::Mutex::new(Vec::new()));
    let noted = tries.clone();
    shift.proxy.treat(move |asked| {
        if asked.is_watch() && asked.path.contains("argoproj.io") && asked.path.contains("/applications?") {
            noted.lock().unwrap().push(std::time::Instant::now());
        }
        Treat::Answer(200, String::new())
    });
    shift.proxy.close_connections();
    let tries = eventually("four tries", || Some(tries.lock().unwrap().clone()).filter(|tries| tries.len() >= 4));
    // A slow machine only makes the pause longer.
    assert!(tries[3] - tries[2] > std::time::Duration::from_millis(700), "{tries:?}");
}

#[test]
fn rights_can_be_revoked_and_restored() {
    let scene = Server::shared().scene();
    let rules =
        json!([{"apiGroups": ["argoproj.io"], "resources": ["applications"], "verbs": ["get", "list", "watch"]}]);
    let user = scene.user("reader", rules.clone());
    let role = json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": "reader", "namespace": scene.namespace}});
    let mut shift = Shift::begin(scene, 4, &format!("--as {user}"));
    shift.scene.patch(&role, json!({"rules": []}));
    shift.terminal.wait_for("stale").wait_for("forbidden");
    shift.churn();
    shift.scene.patch(&role, json!({"rules": rules}));
    shift.expect_the_truth();
    shift.expect_the_selection_kept();
}

#[test]
fn the_server_can_restart_and_crds_can_come_and_go() {
    let server = Server::start();
    let mut shift = Shift::begin(server.scene(), 5, "");
    server.stop_api();
    shift.terminal.wait_for("stale");
    server.start_api();
    server.install_crds();
    shift.churn();
    shift.expect_the_truth();
    shift.expect_the_selection_kept();

    let mut terminal = shift.scene.syncdeck().terminal("", 160, 45);
    terminal.wait_for(SELECTED);
    let crd = json!({"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", "metadata": {"name": "applications.argoproj.io"}});
    server.delete(&crd);
    terminal.wait_until("no apps", |screen| !screen.contains(SELECTED));
    eventually("the CRD to go", || {
        shift.scene.syncdeck().run("get apps").stderr.contains("not installed").then_some(())
    });
    server.install_crds();
    shift.scene.create(&app("reinstalled", json!({})));
    terminal.wait_for("reinstalled");
}

#[test]
fn a_dead_cluster_delays_no_other() {
    let scene = Server::shared().scene();
    scene.create(&app("cart", json!({})));
    let (dead, mut kubeconfig) = (Proxy::start(&scene), scene.kubeconfig());
    dead.treat(|_| Treat::Ignore);
    let mut add = |key: &str, entry: Value| kubeconfig[key].as_array_mut().unwrap().push(entry);
    add("clusters", json!({"name": "dead", "cluster": dead.kubeconfig(&scene)["clusters"][0]["cluster"]}));
    add("contexts", json!({"name": "dead", "context": {"cluster": "dead", "user": "oncall"}}));
    let program: Program =
        scene.syncdeck().with_kubeconfig(&kubeconfig).args(["--context", "dead", "--context", "test"]);
    let mut terminal = program.terminal("", 160, 45);
    assert!(
        !terminal.wait_for("cart").screen().contains("no answer"),
        "the rows came only once the dead cluster had timed out"
    );
    dead.treat(|_| Treat::LoseRequest);
    program.run("get apps").exits(0).says("cart").says("unknown: Apps in dead");
}
