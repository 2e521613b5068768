//! Generated Applications against live ones.

use super::*;

const THREE: &str = "generators: [{list: {elements: [{name: added}, {name: drifted}, {name: same}]}}]";

fn live() -> Vec<Value> {
    vec![owned("same", "{}"), owned("drifted", "spec: {source: {path: old}}"), owned("dropped", "{}")]
}

#[track_caller]
fn changes(spec: &str, objects: &[Value]) -> String {
    actions(&generate(spec, objects).exits(0).json())
}

/// What becomes of one live app, under a set that generates it.
#[track_caller]
fn action_on(app: &str, spec: &str) -> String {
    let all = changes(&format!("{{generators: [{{list: {{elements: [{{name: a}}]}}}}], {spec}}}"), &[owned("a", app)]);
    all.trim_end_matches(" a").to_owned()
}

#[test]
fn each_policy_withholds_its_writes() {
    for (policy, expected) in [
        ("sync", "delete dropped, update drifted, create added, unchanged same"),
        ("create-update", "keep dropped, update drifted, create added, unchanged same"),
        ("create-delete", "delete dropped, create added, keep drifted, unchanged same"),
        ("create-only", "keep dropped, create added, keep drifted, unchanged same"),
    ] {
        assert_eq!(changes(&format!("{{{THREE}, syncPolicy: {{applicationsSync: {policy}}}}}"), &live()), expected);
    }
}

#[test]
fn the_controllers_policy_wins_only_from_its_environment() {
    let spec = format!("{{{THREE}, syncPolicy: {{applicationsSync: sync}}}}");
    let under = |spec: &str, setting: Value| changes(spec, &[live(), vec![setting]].concat());
    assert!(under(&spec, settings("applicationsetcontroller.policy: create-only")).starts_with("keep dropped"));
    assert!(under(&spec, controller("3.5.1", &["--policy", "create-only"])).starts_with("delete dropped"));
    assert!(under(THREE, controller("3.5.1", &["--policy=create-only"])).starts_with("keep dropped"));
}

#[test]
fn an_update_lists_its_fields_and_a_deletion_the_fate_of_its_workloads() {
    let more = [
        owned("bare", "metadata: {finalizers: null}"),
        owned("lost", "spec: {destination: {server: 'https://gone.example.com'}}"),
    ];
    let report = generate(THREE, &[live(), more.into()].concat()).exits(0).json();
    assert_eq!(each(&report, "changes", "/name")[..4], ["bare", "dropped", "lost", "drifted"]);
    assert_eq!(each(&report, "changes", "/workloads")[..3], ["kept", "deleted", "kept"]);
    assert_eq!(report["changes"][3]["fields"], parsed("[{field: spec.source.path, live: old, generated: null}]"));
}

#[test]
fn what_the_controller_keeps_or_normalises_is_no_change() {
    let hooked = format!("metadata: {{finalizers: [{FINALIZER}, post-delete-finalizer.argocd.argoproj.io/cleanup]}}");
    for (app, spec, expected) in [
        ("spec: {source: {helm: {}, directory: {jsonnet: {}}}, syncPolicy: {}}", "", "unchanged"),
        ("spec: {syncPolicy: {automated: {}}}", "", "update"),
        ("metadata: {annotations: {argocd.argoproj.io/refresh: hard}}", "", "unchanged"),
        (&hooked, "", "unchanged"),
        ("metadata: {labels: {tier: gold}}", "", "update"),
        ("metadata: {labels: {tier: gold}}", "preservedFields: {labels: [tier]}", "unchanged"),
        ("metadata: {ownerReferences: null}", "syncPolicy: {applicationsSync: create-only}", "update"),
    ] {
        assert_eq!(action_on(app, spec), expected, "{app} {spec}");
    }
}

#[test]
fn rolling_sync_turns_auto_sync_off_as_each_version_does() {
    let spec =
        "{generators: [{list: {elements: [{name: a}]}}], strategy: {type: RollingSync, rollingSync: {steps: [{}]}},
        template: {spec: {syncPolicy: {automated: {prune: true}}}}}";
    let policy = |version| {
        let objects = [controller(version, &["--enable-progressive-syncs"])];
        generate(spec, &objects).exits(0).json()["applications"][0]["spec"]["syncPolicy"].take()
    };
    assert_eq!(policy("3.5.1"), parsed("automated: {prune: true, enabled: false}"));
    assert_eq!(policy("3.2.0"), Value::Null);
}

#[test]
fn ignore_rules_hide_exactly_what_they_point_at() {
    let app = "spec: {info: [{name: x, value: '1'}, {name: a, value: '1'}, {name: z, value: '1'}]}";
    for (rule, expected) in [
        ("jsonPointers: [/spec/info/2, /spec/info/1, /spec/info/0/name, /spec/absent]", "unchanged"),
        ("jsonPointers: [/spec/info/0]", "update"),
        ("name: other, jsonPointers: [/spec/info]", "update"),
        (r#"jqPathExpressions: ['.spec.info[] | select(.name == "z" or (.name | test("^x")))']"#, "unchanged"),
        (
            "jqPathExpressions: ['.spec.sources[].path', '.spec.absent.deeper, .spec.info[1:], .spec.info[0]']",
            "unchanged",
        ),
        ("jqPathExpressions: ['.spec.info[-1]']", "update"),
    ] {
        let spec = format!(
            "template: {{spec: {{info: [{{name: a, value: '1'}}]}}}}, ignoreApplicationDifferences: [{{{rule}}}]"
        );
        assert_eq!(action_on(app, &spec), expected, "{rule}");
    }
}

#[test]
fn a_jq_expression_that_might_never_end_is_not_run() {
    let with = |expression: &str| {
        let rules = json!([{"jqPathExpressions": [expression]}]);
        generate(&format!("{{{THREE}, ignoreApplicationDifferences: {rules}}}"), &live())
    };
    for expression in ["def f: f; f", "repeat(.)", "select(\"a\" * 1e12)", &["(.,.)"; 20].join("|")] {
        with(expression).exits(4).says("not supported");
    }
    assert_eq!(actions(&with(".spec[[").exits(1).says("does not parse").json()), "keep dropped, create added");
}

#[test]
fn an_invalid_app_is_passed_over_but_a_refused_one_also_stops_deletions() {
    let with = |element: &str| {
        let spec = format!("{{generators: [{{list: {{elements: [{{name: fine}}, {element}]}}}}], template: {{
            metadata: {{labels: {{tag: '{{{{.tag | default \"\"}}}}'}}}}, spec: {{project: '{{{{.project | default \"default\"}}}}'}}}}}}");
        generate(
            &spec,
            &[
                owned("dropped", "{}"),
                owned("taken", "metadata: {ownerReferences: [{kind: ApplicationSet, name: other, controller: true}]}"),
            ],
        )
    };
    for (element, error, expected) in [
        ("{name: b, project: gone}", "does not exist", "delete dropped, create fine"),
        ("{name: fine}", "has the same name", "delete dropped"),
        ("{name: Bad_Name}", "the name is not valid", "keep dropped, create fine"),
        ("{name: b, tag: a/b}", "label tag cannot be", "keep dropped, create fine"),
        ("{name: taken}", "already belongs to ApplicationSet other", "keep dropped, create fine"),
    ] {
        assert_eq!(actions(&with(element).exits(1).says(error).json()), expected, "{element}");
    }
}

#[test]
fn a_changed_value_of_an_embedded_secret_is_masked() {
    let with = |password: &str| {
        let secret = format!("{{kind: Secret, stringData: {{password: {password}}}, data: {{key: {password}}}}}");
        format!("spec: {{source: {{helm: {{valuesObject: {{extraObjects: [{secret}]}}}}}}}}")
    };
    let spec = format!("{{generators: [{{list: {{elements: [{{name: a}}]}}}}], template: {{{}}}}}", with("hunter2"));
    let ran = generate(&spec, &[owned("a", &with("hunter1"))]).exits(0).says("extraObjects[0].stringData.password");
    assert!(!ran.stdout.contains("hunter"), "{}", ran.stdout);
}

#[test]
fn flags_are_read_as_the_controller_reads_them() {
    let labelled = || owned("drifted", "metadata: {labels: {a: x, b: x}}");
    let under = |flags: &[&str]| generate(THREE, &[labelled(), controller("3.5.1", flags)]).exits(0);
    let action = |flags: &[&str]| each(&under(flags).json(), "changes", "/action").join(" ");
    assert_eq!(action(&["--preserved-labels", "a", "--preserved-labels=b"]), "create create unchanged");
    assert_eq!(action(&["--policy=sync", "--policy", "create-only"]), "create create keep");
    under(&["--dry-run=1"]).says("makes dry runs");
    under(&["--policy=$(POLICY)"]).says("Assuming the policy sync");
}
