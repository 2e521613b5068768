//! Every other feature, through the command line and the dashboard, on a small input and a large one.

use std::time::{Duration, Instant};

use futures::{AsyncBufReadExt, StreamExt};
use itertools::Itertools;
use serde_json::{Value, json};

use crate::{
    fleet::{self, NAMESPACE, object},
    measure::{self, is_loaded, median, show_time},
    support::{Link, Program, Relay, Server, Terminal, path_of, syncdeck, wait_on},
};

/// Seconds on the command line, seconds in the dashboard, and the dashboard as the job left it.
type Timed = (f64, f64, Terminal);
type Job = (&'static str, &'static str, [usize; 2], fn(&Server, usize) -> Timed);

const JOBS: &[Job] = &[
    ("tree", "Open an app's resources", [20, 2000], tree),
    ("rollout", "Open a rollout, by apps", [50, 5000], rollout),
    ("log", "Open a hook's log at its end, by kB", [100, 100_000], log),
    ("file", "Open a `--from` file, by apps of 13 kB", [100, 10_000], file),
    ("generate", "Evaluate generators, by apps", [100, 10_000], generate),
    ("bulk", "Refresh, plan and sync in bulk, by apps", [10, 1000], bulk),
    ("hooks", "Explain hooks that fail at once", [5, 500], hooks),
    ("vela", "List KubeVela apps", [20, 2000], vela),
    ("link", "List apps over a link with 100 ms of delay", [20, 1000], link),
];

/// `only` limits the jobs to those named.
pub fn run(only: &[String]) {
    println!("| Job | Size | Command line | Dashboard | Its peak memory |\n|---|---|---|---|---|");
    for (_, what, sizes, job) in
        JOBS.iter().filter(|(name, ..)| only.is_empty() || only.iter().any(|each| each == name))
    {
        for &size in sizes {
            let server = fleet::start_server();
            let (command, dashboard, terminal) = job(&server, size);
            let (size, peak) = (syncdeck::text::count(size), measure::mebibytes(&terminal, "VmHWM"));
            println!("| {what} | {size} | {} | {} | {peak:.0} MiB |", show_time(command), show_time(dashboard));
        }
    }
}

fn program(server: &Server) -> Program {
    Program::on(&server.kubeconfig())
}

fn command(program: &Program, line: &str) -> f64 {
    median(3, || measure::command(program, line))
}

/// The command, and the keys in a dashboard that has loaded.
fn with_keys(program: &Program, line: &str, opening: &str, keys: &str, wanted: &str) -> Timed {
    let command = command(program, line);
    let mut terminal = program.terminal(opening, 160, 45);
    terminal.wait_until("the lists", is_loaded);
    (command, measure::after_keys(&mut terminal, keys, |screen| screen.contains(wanted) && is_loaded(screen)), terminal)
}

/// The command, and the dashboard from its start. The keys follow the first text on its screen.
fn from_start(program: &Program, line: &str, (ready, keys): (&str, &str), shows: impl Fn(&str) -> bool) -> Timed {
    let (command, start) = (command(program, line), Instant::now());
    let mut terminal = program.terminal("", 160, 45);
    terminal.wait_for(ready).press(keys);
    (command, measure::until(&terminal, start, shows), terminal)
}

/// An app at rest that deploys to Argo CD's own namespace.
fn local_app(index: usize, changes: Value) -> Value {
    let destination = json!({"namespace": NAMESPACE});
    let mut app = crate::support::app(
        &fleet::name(index),
        json!({"spec": {"destination": destination}, "status": {"sync": {"comparedTo": {"destination": destination}}}}),
    );
    json_patch::merge(&mut app, &changes);
    object("argoproj.io/v1alpha1", "Application", NAMESPACE, &fleet::name(index), app)
}

fn tree(server: &Server, size: usize) -> Timed {
    let names = (0..size).map(|number| format!("map-{number:04}")).collect_vec();
    for name in &names {
        server.create(&json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"namespace": NAMESPACE, "name": name}, "data": {"key": "x".repeat(1000)}}));
    }
    let resources = names.iter().map(
        |name| json!({"version": "v1", "kind": "ConfigMap", "namespace": NAMESPACE, "name": name, "status": "Synced"}),
    );
    fleet::load(server, [local_app(0, json!({"status": {"resources": resources.collect_vec()}}))]);
    with_keys(&program(server), "resources app/app-00000", "open app/app-00000", "3", "map-0001")
}

fn rollout(server: &Server, size: usize) -> Timed {
    fleet::load(server, [fleet::application_set("big", 0..size)]);
    fleet::load(server, (0..size).map(|index| fleet::application(index, "big")));
    with_keys(&program(server), "rollout appset/big", "open appset/big", "2", "Waiting")
}

/// An app whose sync has failed on a Pod hook that is still there.
fn failed_hook(server: &Server, index: usize, log: &str) -> Value {
    let (name, started) = (format!("migrate-{index}"), fleet::now());
    let ended = json!({"name": "main", "image": "migrate", "imageID": "", "ready": false, "restartCount": 0, "state": {"terminated": {"exitCode": 3}}});
    let annotations = json!({"argocd.argoproj.io/hook": "PreSync", "argocd.argoproj.io/tracking-id": format!("{}:/Pod:{NAMESPACE}/{name}", fleet::name(index))});
    let pod = server.create(&json!({
        "apiVersion": "v1", "kind": "Pod", "metadata": {"namespace": NAMESPACE, "name": name, "annotations": annotations},
        "spec": {"nodeName": "node", "restartPolicy": "Never", "containers": [{"name": "main", "image": "migrate"}]},
        "status": {"phase": "Failed", "containerStatuses": [ended]},
    }));
    server.kubelet().write(&pod, "main", log);
    server.kubelet().finish(&pod, "main");
    let hook = json!({"version": "v1", "kind": "Pod", "namespace": NAMESPACE, "name": name, "hookType": "PreSync", "syncPhase": "PreSync", "hookPhase": "Failed"});
    let run = json!({"operation": {"sync": {}}, "phase": "Failed", "startedAt": started, "finishedAt": fleet::now(), "syncResult": {"resources": [hook]}});
    local_app(index, json!({"status": {"sync": {"status": "OutOfSync"}, "operationState": run}}))
}

fn log(server: &Server, kilobytes: usize) -> Timed {
    let lines = (0..kilobytes * 10)
        .map(|number| format!("\x1b[32mINFO\x1b[0m copied row {number:09} of the table orders to its new place\n"));
    fleet::load(server, [failed_hook(server, 0, &(lines.collect::<String>() + "the last line"))]);
    with_keys(&program(server), "hooks app/app-00000", "", "l", "the last line")
}

fn file(_: &Server, size: usize) -> Timed {
    let program = syncdeck().args(["--from", "fleet.json"]);
    program.write(
        "fleet.json",
        format!(r#"{{"apiVersion": "v1", "kind": "List", "items": [{}]}}"#, fleet::fleet(0..size).join(",")),
    );
    let total = format!("Apps {}", syncdeck::text::count(size));
    from_start(&program, "get apps", ("", ""), |screen| screen.contains(&total) && !screen.contains("loading"))
}

fn generate(server: &Server, size: usize) -> Timed {
    let list = |key: &str, count: usize| json!({"list": {"elements": (0..count).map(|number| json!({key: format!("{key}_{number}")})).collect_vec()}});
    let helm = json!({"releaseName": "{{ .service | normalize | trunc 53 }}", "values": "site: {{ .site | quote }}\nshard: {{ .site | sha256sum | trunc 4 }}"});
    let template = json!({
        "metadata": {"name": "{{ .service | normalize }}-{{ .site | normalize }}", "labels": {"site": "{{ .site | upper }}"}},
        "spec": {
            "project": "default", "destination": {"server": "https://kubernetes.default.svc", "namespace": "{{ .service | normalize }}"},
            "source": {"repoURL": "https://charts.example.com", "chart": "{{ .service }}", "targetRevision": "1.0.0", "helm": helm},
        },
    });
    let spec = json!({"goTemplate": true, "generators": [{"matrix": {"generators": [list("service", size / 10), list("site", 10)]}}], "template": template});
    fleet::load(server, [object("argoproj.io/v1alpha1", "ApplicationSet", NAMESPACE, "grid", json!({"spec": spec}))]);
    with_keys(&program(server), "generate appset/grid -o yaml", "open appset/grid", "3", "service-0-site-0")
}

fn bulk(server: &Server, size: usize) -> Timed {
    let drifted = |index: usize| {
        local_app(
            index,
            json!({"metadata": {"labels": {"half": (index % 2).to_string()}}, "status": {"sync": {"status": "OutOfSync"}}}),
        )
    };
    fleet::load(server, (0..2 * size).map(drifted));
    answer_refreshes(server);
    let command = measure::command(&program(server), "sync -l half=0 --async --yes");
    let mut terminal = program(server).terminal("", 160, 45);
    terminal.wait_until("the lists", is_loaded).press("/half=1\r*");
    let planned = measure::after_keys(&mut terminal, "s", |screen| screen.contains("y confirm"));
    let done = format!("{} done", syncdeck::text::count(size));
    (command, planned + measure::after_keys(&mut terminal, "y", |screen| screen.contains(&done)), terminal)
}

/// All that a sync needs of a controller before it is sent.
fn answer_refreshes(server: &Server) {
    const REFRESH: &str = "argocd.argoproj.io/refresh";
    let client = server.client.clone();
    let request = http::Request::get("/apis/argoproj.io/v1alpha1/applications?watch=true&resourceVersion=0")
        .header("accept-encoding", "identity");
    let answer = |client: kube::Client, line: std::io::Result<String>| async move {
        let event: Value =
            serde_json::from_str(&line.ok().filter(|line| line.contains(&format!("\"{REFRESH}\"")))?).ok()?;
        let patch = json!({"metadata": {"annotations": {REFRESH: null}}, "status": {"reconciledAt": fleet::now()}});
        let request =
            http::Request::patch(path_of(&event["object"])).header("content-type", "application/merge-patch+json");
        client.request_text(request.body(patch.to_string().into()).ok()?).await.ok()
    };
    wait_on(async move {
        let lines = client.request_stream(request.body(Vec::new()).unwrap()).await.unwrap().lines();
        tokio::spawn(lines.map(move |line| answer(client.clone(), line)).buffer_unordered(8).count());
    });
}

fn hooks(server: &Server, size: usize) -> Timed {
    let retrying =
        json!({"operation": {"sync": {}}, "status": {"operationState": {"phase": "Running", "finishedAt": null}}});
    fleet::load(
        server,
        (0..size)
            .map(|index| failed_hook(server, index, "column exists"))
            .update(|app| json_patch::merge(app, &retrying)),
    );
    let last = fleet::name(size - 1);
    from_start(&program(server), "get apps", ("syncdeck", &format!("/{last}\r")), |screen| {
        screen.lines().any(|line| line.contains(&last) && line.contains("exited 3"))
    })
}

fn vela(server: &Server, size: usize) -> Timed {
    let objects = (0..size).flat_map(|index| {
        let (name, revision) = (fleet::name(index), format!("{}-v1", fleet::name(index)));
        let resources = json!([{"apiVersion": "apps/v1", "kind": "Deployment", "namespace": NAMESPACE, "name": name, "component": "web"}]);
        let steps = json!([{"id": "1", "name": "web", "type": "apply-component", "phase": "succeeded"}]);
        let status = json!({
            "status": "running", "observedGeneration": 1, "appliedResources": resources, "services": [{"name": "web", "healthy": true}],
            "workflow": {"appRevision": revision, "status": "succeeded", "finished": true, "steps": steps},
        });
        let app = object("core.oam.dev/v1beta1", "Application", NAMESPACE, &name, json!({"spec": {"components": [{"name": "web", "type": "webservice"}]}, "status": status}));
        let labels = json!({"app.oam.dev/name": name, "app.oam.dev/namespace": NAMESPACE, "app.oam.dev/uid": app["metadata"]["uid"]});
        let tracked = json!({"metadata": {"labels": labels}, "spec": {"type": "versioned", "applicationGeneration": 1, "managedResources": resources}});
        [object("core.oam.dev/v1beta1", "ResourceTracker", "", &format!("{revision}-{NAMESPACE}"), tracked), app]
    });
    fleet::load(server, objects);
    from_start(&program(server), "get vela", ("3:Vela", "3"), |screen| screen.contains("app-0") && is_loaded(screen))
}

fn link(server: &Server, size: usize) -> Timed {
    fleet::load(server, fleet::fleet(0..size));
    let mut kubeconfig = server.kubeconfig();
    let relay = Relay::start(server, Link::Slow(Duration::from_millis(100)));
    kubeconfig["clusters"][0]["cluster"]["server"] = json!(format!("https://127.0.0.1:{}", relay.port));
    from_start(&Program::on(&kubeconfig), "get apps", ("", ""), |screen| screen.contains("app-0"))
}
