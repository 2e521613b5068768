//! Fates, the rules that explain them, and prune.

use serde_json::{Value, json};

use super::samples::*;
use crate::support::Program;

fn config(name: &str) -> Value {
    object("ConfigMap", name, name)
}

fn of_release(app: Value, release: &str) -> Value {
    merged(app, json!({"metadata": {"annotations": {"oam.dev/kubevela-version": release}}}))
}

/// `old` is only in the outdated tracker; `web` is in that and in `current`.
fn two_versions(app: Value, current: impl Fn(Value) -> Value) -> Program {
    let (old, web) = (config("old"), config("web"));
    Program::from_objects(&[app, tracker(1, [entry(&old), entry(&web)]), current(tracker(2, [entry(&web)])), old, web])
}

#[test]
fn the_tracker_decides_and_not_todays_rule() {
    let (web, archive, cache) = (config("web"), config("archive"), config("cache"));
    let late = with_policy(json!({"rules": [{"selector": {"componentNames": ["web"]}, "strategy": "never"}]}));
    let root = tracker(0, [merged(entry(&archive), json!({"skipGC": true})), entry(&cache)]);
    let program = Program::from_objects(&[late, root, tracker(2, [entry(&web), entry(&cache)]), web, archive, cache]);
    assert_eq!(fates(&program), ["archive kept/kept", "cache kept/deleted", "web deleted/deleted"]);
    assert_eq!(codes(&program, "vela/shop"), ["rule-disagrees-with-tracker"; 3]);
    program.run("resources vela/shop").says("though retention rule 1 says never");
}

#[test]
fn a_row_tells_a_rule_fault_and_needs_attention_where_that_leaves_an_object_unprotected() {
    let web = config("web");
    let row_with = |app: Value, tracker: Value| row(&Program::from_objects(&[app, tracker, web.clone()]), "vela");
    let never = |selector: Value| with_policy(json!({"rules": [{"selector": selector, "strategy": "never"}]}));
    let current = || compressed(tracker(2, [entry(&web)]), "zstd", zstd);
    assert_eq!(
        row_with(never(json!({"componentNames": ["web"]})), current()),
        "attention: ConfigMap/web: recorded under onAppUpdate, but retention rule 1 says never"
    );
    assert_eq!(
        row_with(never(json!({"componentNames": ["wbe"]})), current()),
        "attention: retention rule 1 (componentNames: wbe) matches nothing"
    );
    assert_eq!(
        row_with(never(json!({"resourceTypes": ["Secret"]})), current()),
        "ok: retention rule 1 (resourceTypes: Secret) matches nothing"
    );
    assert_eq!(
        row_with(app(json!({})), tracker(0, [entry(&web)])),
        "ok: ConfigMap/web: recorded under onAppDelete, but no rule protects it now"
    );
    assert_eq!(
        row_with(app(json!({"metadata": {"uid": "app-2"}})), current()),
        "failed: ResourceTracker/shop-v2-shop belongs to an earlier app of the same name"
    );
}

#[test]
fn live_ownership_has_the_last_word() {
    let objects = [
        merged(config("foreign"), json!({"metadata": {"labels": {"app.oam.dev/namespace": "other"}}})),
        merged(
            config("shared"),
            json!({"metadata": {"annotations": {"app.oam.dev/shared-by": "shop/shop,other/app"}}}),
        ),
        merged(
            config("inherited"),
            json!({"metadata": {"labels": {"app.oam.dev/name": "other"}, "annotations": {"app.oam.dev/shared-by": "shop/shop"}}}),
        ),
    ];
    let remote = merged(entry(&config("remote")), json!({"cluster": "eu-1"}));
    let current = tracker(2, objects.iter().map(entry).chain([remote]));
    let program = Program::from_objects(&[&[app(json!({})), current][..], &objects].concat());
    assert_eq!(
        fates(&program),
        ["foreign kept/kept", "inherited deleted/deleted", "remote unknown/unknown", "shared kept/kept"]
    );
}

#[test]
fn lists_combine_as_the_release_has_it_and_the_first_rule_wins() {
    let rules = json!({"rules": [
        {"selector": {}, "strategy": "never"},
        {"selector": {"componentNames": ["web"], "resourceTypes": ["Secret"]}, "strategy": "onAppDelete"},
        {"selector": {"componentTypes": [""]}, "strategy": "never"},
        {"selector": {"resourceNames": ["other", "web"]}, "strategy": "onAppUpdate"},
    ]});
    let web = config("web");
    for (release, rule) in [("v1.4.14", "rule 2"), ("v1.5.0", "rule 2"), ("v1.5.2", "rule 4"), ("v1.10.9", "rule 4")] {
        let program = Program::from_objects(&[
            of_release(with_policy(rules.clone()), release),
            tracker(2, [entry(&web)]),
            web.clone(),
        ]);
        assert!(program.json("resources vela/shop")[0]["rule"].as_str().unwrap().contains(rule), "{release}");
    }
}

#[test]
fn every_selector_list_is_matched_against_its_own_label() {
    let labels = json!({"workload.oam.dev/type": "worker", "app.oam.dev/resourceType": "TRAIT", "trait.oam.dev/type": "storage"});
    let web = merged(object("ConfigMap", "files", "web"), json!({"metadata": {"labels": labels}}));
    let lists = ["componentNames", "componentTypes", "oamTypes", "traitTypes", "resourceTypes", "resourceNames"];
    let values = ["web", "worker", "TRAIT", "storage", "ConfigMap", "files"];
    let rule = |(list, value): (&&str, &&str)| json!({"selector": {*list: [value]}, "strategy": "onAppUpdate"});
    let findings = |shift| {
        let rules: Vec<_> = lists.iter().zip(values.iter().cycle().skip(shift)).map(rule).collect();
        codes(
            &Program::from_objects(&[with_policy(json!({"rules": rules})), tracker(2, [entry(&web)]), web.clone()]),
            "vela/shop",
        )
    };
    assert_eq!(findings(0), [""; 0]);
    assert_eq!(findings(1), ["rule-matches-nothing"; 6]);
}

#[test]
fn orphan_keeps_the_object_only_in_recent_releases() {
    let app = with_policy(json!({"rules": [{"selector": {"componentNames": ["web"]}, "propagation": "orphan"}]}));
    let web = config("web");
    let controller = |tag: &str| {
        let metadata =
            json!({"name": "core", "namespace": "vela-system", "labels": {"app.kubernetes.io/name": "vela-core"}});
        json!({"apiVersion": "v1", "kind": "Pod", "metadata": metadata, "spec": {"containers": [{"image": format!("example.com/vela-core:{tag}")}]}})
    };
    for (first, running, fate) in [
        ("v1.10.2", "latest", "kept"),
        ("v1.9.0", "latest", "unknown"),
        ("v1.9.0", "v1.10.1", "deleted"),
        ("v1.9.0", "v1.10.2", "kept"),
    ] {
        let objects = [of_release(app.clone(), first), tracker(2, [entry(&web)]), web.clone(), controller(running)];
        assert_eq!(fates(&Program::from_objects(&objects)), [format!("web {fate}/{fate}")], "{first} {running}");
    }
}

#[test]
fn dependents_are_deleted_first() {
    let components = json!([
        {"name": "db", "outputs": [{"name": "address"}]},
        {"name": "api", "inputs": [{"from": "address"}]},
        {"name": "web", "dependsOn": ["api", "db", "absent"]},
        {"name": "docs"},
        {"name": "loop", "dependsOn": ["loop"]},
    ]);
    let app = merged(with_policy(json!({"order": "dependency"})), json!({"spec": {"components": components}}));
    Program::from_objects(&[app])
        .run("resources vela/shop")
        .exits(0)
        .says("docs, web → api → db → 1 component that a cycle");
}

#[test]
fn a_compressed_tracker_reads_like_a_plain_one() {
    let legacy = with_policy(json!({"keepLegacyResource": true}));
    for (kind, pack) in [("gzip", gzip as fn(&[u8]) -> _), ("zstd", zstd)] {
        let program = two_versions(legacy.clone(), |current| compressed(current, kind, pack));
        assert_eq!(fates(&program), ["old kept/deleted", "web kept/deleted"]);
        assert_eq!(deletes(&program.json("prune vela/shop --plan")), ["old", "shop-v1-shop"]);
    }
    let empty = two_versions(legacy, |current| compressed(current, "zstd", |_| zstd(b"null")));
    assert_eq!(deletes(&empty.json("prune vela/shop --plan")), ["old", "shop-v1-shop", "web"]);
}

#[test]
fn a_tracker_that_does_not_decode_hides_every_fate_and_turns_prune_off() {
    let megabyte = gzip(&vec![b' '; 1 << 20]);
    let cases: [(&str, Vec<u8>, &str); 4] = [
        ("zstd", zstd(b"[]")[..6].to_vec(), "damaged"),
        ("gzip", gzip(br#"["hunter2"]"#), "damaged"),
        ("lz4", Vec::new(), "neither gzip nor zstd"),
        ("gzip", megabyte.repeat(65), "more than 64 MiB"),
    ];
    for (kind, data, cause) in cases {
        let program = two_versions(app(json!({})), |current| compressed(current, kind, |_| data.clone()));
        assert_eq!(fates(&program), ["old unknown/unknown", "web unknown/unknown"]);
        let refused = program.run("prune vela/shop --plan --ignore-unknown").exits(3).says(cause);
        assert!(!refused.stdout.contains("hunter2"));
        assert!(row(&program, "vela").starts_with("unknown: ResourceTracker shop-v2-shop cannot be read"));
    }
}

#[test]
fn the_publish_version_and_not_the_highest_generation_makes_a_tracker_current() {
    let published = |value: Value, version| {
        merged(value, json!({"metadata": {"annotations": {"app.oam.dev/publishVersion": version}}}))
    };
    let (web, newer) = (config("web"), config("newer"));
    let trackers = [published(tracker(1, [entry(&web)]), "spring"), published(tracker(2, [entry(&newer)]), "summer")];
    let program = Program::from_objects(&[&[published(app(json!({})), "spring"), web, newer][..], &trackers].concat());
    assert_eq!(deletes(&program.json("prune vela/shop --plan")), ["newer", "shop-v2-shop"]);
    program.run("sync vela/shop --plan").exits(0).says("replays the published version spring");
}

#[test]
fn prune_waits_for_a_run_that_succeeded() {
    let failed = under_way(json!([]), json!({"status": "failed", "terminated": true, "finished": true}));
    for (app, refusal) in [
        (at_gate(), "has not succeeded"),
        (failed, "has not succeeded"),
        (app(json!({"metadata": {"generation": 3}})), "has not seen the present spec"),
        (app(json!({"metadata": {"generation": 3}, "status": {"observedGeneration": 3}})), "no current tracker"),
        (app(json!({"metadata": {"uid": "app-2"}})), "earlier app"),
    ] {
        two_versions(app, |current| current).run("prune vela/shop --plan").exits(3).says(refusal);
    }
}

#[test]
fn resume_warns_of_what_the_update_drops() {
    let warnings = two_versions(at_gate(), |_| tracker(2, [])).json("resume vela/shop --plan")["warnings"].to_string();
    assert!(warnings.contains("ConfigMap/old") && !warnings.contains("ConfigMap/web"), "{warnings}");
}

#[test]
fn no_output_holds_a_secret() {
    let secret = merged(object("Secret", "login", "web"), json!({"stringData": {"password": "hunter2"}}));
    let packed = compressed(tracker(1, [entry(&secret)]), "gzip", gzip);
    let data = packed["spec"]["compression"]["data"].as_str().unwrap().to_owned();
    let context = merged(config("workflow-shop-context"), json!({"data": {"vars": "token: hunter2"}}));
    let app = app(json!({"status": {"workflow": {"contextBackend": {"name": "workflow-shop-context"}}}}));
    let objects = [app, packed, tracker(2, [entry(&secret)]), secret, context];
    let program = Program::from_objects(&objects);
    let commands = [
        "resources vela/shop",
        "why vela/shop",
        "rollout vela/shop",
        "prune vela/shop --plan",
        "delete vela/shop --plan",
    ];
    let printed = commands
        .iter()
        .flat_map(|line| ["text", "json"].map(|format| program.run(&format!("{line} -o {format}")).exits(0).stdout));
    let as_yaml = objects.iter().cloned().map(|mut object| {
        syncdeck::text::mask_value(&mut object);
        object.to_string()
    });
    for output in printed.chain(as_yaml) {
        assert!(!output.contains("hunter2") && !output.contains(&data), "{output}");
    }
}
