//! Other writers, and replies that never come.

use std::{
    collections::HashMap,
    sync::{Arc, mpsc},
    thread,
};

use itertools::Itertools;
use parking_lot::Mutex;
use syncdeck::{
    api::Query,
    fleet::{Change, ListStatus, write::Verdict},
    model::{Action, SyncChoices},
    systems::Kind,
};

use super::*;
use crate::support::{Proxy, Treat, path_of, wait_on};

const OPERATORS: usize = 2;
const PLANS: usize = 1000;

/// What the user confirms: the request's sync, and what it deletes.
#[derive(Debug, PartialEq)]
struct Shown {
    sync: Value,
    deletes: Vec<String>,
}

/// Changes the app while each plan is being run: noise, its revision, its options, its prune set, or an operation.
fn interfere(scene: &Scene, app: &Value, maps: &[Value; 2], confirmations: mpsc::Receiver<()>) {
    let mut random = fastrand::Rng::with_seed(11);
    for () in confirmations {
        // The read also puts the change between the plan's read and its write.
        let seen = scene.get(app).unwrap();
        let patch = match random.u8(..20) {
            0 => json!({"status": {"sync": {"revision": random.choice([OLDER, NEWER, REVISION])}}}),
            1 => json!({"spec": {"syncPolicy": {"syncOptions": [format!("PruneLast={}", random.bool())]}}}),
            2 => json!({"status": {"resources": maps.iter().take(random.usize(..=2)).map(left_git).collect_vec()}}),
            3..7 if seen["operation"].is_null() => {
                let start = json!({"metadata": {"resourceVersion": seen["metadata"]["resourceVersion"]}, "operation": {"rival": true}});
                if scene.request("PATCH", &path_of(app), &start).is_err() {
                    continue;
                }
                json!({"operation": null})
            }
            _ => json!({"status": {"noise": random.u32(..)}}),
        };
        scene.patch(app, patch);
    }
}

/// Confirms plans, keeping each preview until it is turned down. Returns the previews by reason, and the outcomes.
fn operate(
    scene: &Scene,
    app: &Value,
    writer: &Writer,
    operator: usize,
    rival: mpsc::Sender<()>,
) -> (HashMap<String, Shown>, Vec<&'static str>) {
    let (mut previews, mut outcomes, mut kept) = (HashMap::new(), Vec::new(), None);
    while outcomes.len() < PLANS / OPERATORS {
        let preview = kept.take().unwrap_or_else(|| {
            let (writer, target, reason) =
                (writer.clone(), app_ref(scene, "cart"), format!("{operator}-{}", outcomes.len()));
            let action = Action::Sync(SyncChoices { prune: true, reason: reason.clone(), ..SyncChoices::default() });
            let preview = wait_on(async move { writer.prepare(&[target], &action).await });
            let plan = preview.plans().next().unwrap();
            let deletes = plan.deletes.iter().map(|deletion| deletion.object.name.to_string()).collect();
            previews.insert(reason, Shown { sync: plan.requests[0].body["operation"]["sync"].clone(), deletes });
            preview
        });
        if preview.verdict() != Verdict::Allowed {
            continue;
        }
        rival.send(()).unwrap();
        let outcome = outcome_of(writer, &preview);
        if outcome == "done" {
            scene.patch(app, json!({"operation": null}));
        }
        kept = Some(preview).filter(|_| outcome != "changed");
        outcomes.push(outcome);
    }
    (previews, outcomes)
}

fn outcome_of(writer: &Writer, preview: &Preview) -> &'static str {
    let (writer, preview) = (writer.clone(), preview.clone());
    wait_on(async move {
        let mut run = writer.run(&preview, Approval::default());
        loop {
            let report = run.changed().await;
            if report.is_finished() {
                return report.results().next().unwrap().1.word();
            }
        }
    })
}

#[test]
fn a_thousand_plans_against_a_changing_app_never_differ_from_their_preview_or_overwrite_an_operation() {
    let scene = Server::shared().scene();
    let maps = ["one", "two"].map(|name| scene.create(&config_map(&scene.namespace, name, json!({}))));
    let app =
        cart(&scene, json!({"spec": {"syncPolicy": {"syncOptions": ["PruneLast=true"]}}, "status": {"resources": []}}));
    let versions = Arc::new(Mutex::new(Vec::<Value>::new()));
    let (target, seen) = (app_ref(&scene, "cart"), versions.clone());
    let (writer, _subscription) = wait_on(async move {
        let fleet = fleet_of(&target.namespace);
        let subscription = fleet.subscribe(CONTEXT, Query::one(&target), move |change| {
            if let Change::Applied(object) = change {
                seen.lock().push(object.parse_as().unwrap());
            }
        });
        (Writer::new(fleet), subscription)
    });
    eventually("the watch", || versions.lock().first().cloned());

    let (previews, outcomes): (Vec<_>, Vec<_>) = thread::scope(|threads| {
        let (scene, app, writer) = (&scene, &app, &writer);
        let (rival, confirmations) = mpsc::channel();
        threads.spawn(move || interfere(scene, app, &maps, confirmations));
        let start = |(operator, rival)| threads.spawn(move || operate(scene, app, writer, operator, rival));
        let operators = vec![rival; OPERATORS].into_iter().enumerate().map(start).collect_vec();
        operators.into_iter().map(|operator| operator.join().unwrap()).unzip()
    });
    let last = scene.patch(&app, json!({"status": {"noise": "last"}}));
    eventually("the last version", || versions.lock().last().filter(|&seen| seen["status"] == last["status"]).cloned());

    let (previews, counts) =
        (previews.into_iter().flatten().collect::<HashMap<_, _>>(), outcomes.concat().into_iter().counts());
    let versions = versions.lock();
    let is_our_write = |(before, after): &(&Value, &Value)| {
        after["operation"]["info"].is_array() && after["operation"] != before["operation"]
    };
    let writes = versions.iter().tuple_windows().filter(is_our_write).collect_vec();
    for (before, after) in &writes {
        assert!(before["operation"].is_null(), "overwrote {}", before["operation"]);
        let sync = after["operation"]["sync"].clone();
        assert_eq!(
            (&sync["revision"], &sync["syncOptions"]),
            (&before["status"]["sync"]["revision"], &before["spec"]["syncPolicy"]["syncOptions"])
        );
        let deletes = before["status"]["resources"]
            .as_array()
            .unwrap()
            .iter()
            .map(|each| each["name"].as_str().unwrap().into())
            .collect();
        assert_eq!(Shown { sync, deletes }, previews[after["operation"]["info"][0]["value"].as_str().unwrap()]);
    }
    println!("{} versions, {counts:?}", versions.len());
    assert_eq!(writes.len(), counts["done"]);
    assert!(
        counts.contains_key("changed") && counts.contains_key("refused") && !counts.contains_key("unknown"),
        "{counts:?}"
    );
}

#[test]
fn an_app_created_again_under_the_same_name_is_not_the_one_that_was_chosen() {
    let scene = Server::shared().scene();
    let app = cart(&scene, json!({}));
    let target = app_ref(&scene, "cart");
    let (writer, preview) = wait_on(async move {
        let writer = Writer::new(fleet_of(&target.namespace));
        (writer.clone(), writer.prepare(&[target], &Action::sync()).await)
    });
    scene.delete(&app);
    assert_eq!(outcome_of(&writer, &preview), "refused");
    let again = cart(&scene, json!({}));
    assert_eq!(outcome_of(&writer, &preview), "changed");
    assert_eq!(wait_on(async move { writer.revise(&preview, &Action::sync()).await.verdict() }), Verdict::Refused);
    assert_eq!(scene.get(&again).unwrap(), again);
}

#[test]
fn a_write_whose_reply_is_lost_is_looked_up_and_never_sent_twice() {
    let scene = Server::shared().scene();
    let proxy = Proxy::start(&scene);
    let program = scene.syncdeck().with_kubeconfig(&proxy.kubeconfig(&scene));
    let is_write = |method: &str| matches!(method, "PATCH" | "DELETE");
    let writes = || proxy.asked().iter().filter(|asked| is_write(&asked.method)).count();
    let app = cart(&scene, json!({}));

    proxy.treat(move |asked| if is_write(&asked.method) { Treat::LoseRequest } else { Treat::Pass });
    program.run("sync app/cart --yes --no-refresh --async").exits(4).says("It was not sent again");
    assert_eq!((writes(), scene.get(&app).unwrap()), (1, app.clone()));

    proxy.treat(move |asked| if is_write(&asked.method) { Treat::LoseReply } else { Treat::Pass });
    for line in [
        "sync app/cart --yes --no-refresh --async",
        "resume app/cart --yes",
        "delete app/cart --cascade=false --confirm cart",
    ] {
        program.run(line).exits(0);
    }
    assert_eq!((writes(), events(&scene).len(), scene.get(&app)), (4, 3, None));
}

#[test]
fn a_target_chosen_from_a_stale_list_needs_an_override() {
    let scene = Server::shared().scene();
    let proxy = Proxy::start(&scene);
    cart(&scene, json!({}));
    let (kubeconfig, target) = (proxy.kubeconfig(&scene), app_ref(&scene, "cart"));
    let namespace = target.namespace.clone();
    let fleet = wait_on(async move {
        let fleet = fleet_on(&kubeconfig, &namespace);
        fleet.watch(&fleet.watched());
        fleet
    });
    let verdict_once = |status: fn(&ListStatus) -> bool| {
        eventually("the list's status", || {
            fleet.status(Kind::of(&target.ty)?).iter().any(|(_, each)| status(each)).then_some(())
        });
        let (writer, target) = (Writer::new(fleet.clone()), target.clone());
        wait_on(async move { writer.prepare(&[target], &Action::sync()).await.verdict() })
    };
    assert_eq!(verdict_once(|status| matches!(status, ListStatus::Live)), Verdict::Allowed);
    proxy.treat(
        |asked| if asked.path.contains("/applications?") { Treat::Answer(503, String::new()) } else { Treat::Pass },
    );
    proxy.close_connections();
    assert_eq!(verdict_once(|status| matches!(status, ListStatus::Stale { .. })), Verdict::Unknown);
}
