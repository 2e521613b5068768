//! The rows that each generator gives.

use super::*;

fn fleet() -> [Value; 3] {
    [cluster("eu-1", "{env: prod}"), cluster("eu-2", "{env: dev}"), cluster("eu-3", "{}")]
}

#[test]
fn a_selector_says_why_it_leaves_each_cluster_out() {
    let report = generate("generators: [{clusters: {selector: {matchLabels: {env: prod}}}}]", &fleet()).exits(0).json();
    assert_eq!(names(&report), ["eu-1"]);
    assert_eq!(each(&report, "leftOut", "/subject"), ["cluster eu-2", "cluster eu-3", "cluster in-cluster"]);
    assert_eq!(
        each(&report, "leftOut", "/reason")[..2],
        ["has env=dev, and the selector needs env=prod", "lacks label env, and the selector needs env=prod"]
    );
}

#[test]
fn the_local_cluster_comes_last_and_has_no_metadata() {
    let report = generate("generators: [{clusters: {values: {at: 'at {{.name}}'}}}]", &fleet()).exits(0).json();
    assert_eq!(names(&report), ["eu-1", "eu-2", "eu-3", "in-cluster"]);
    let local = "{name: in-cluster, nameNormalized: in-cluster, server: 'https://kubernetes.default.svc', project: '', values: {at: at in-cluster}}";
    assert_eq!(report["parameters"][3], parsed(local));
}

#[test]
fn a_copy_of_a_cluster_secret_reaches_no_output() {
    let mut secret = cluster("eu-1", "{}");
    let applied = json!({"kind": "Secret", "stringData": {"config": "hunter2"}}).to_string();
    secret["metadata"]["annotations"] =
        json!({"kubectl.kubernetes.io/last-applied-configuration": applied, "example.com/original": applied});
    let program = offline(&[secret]);
    generate_with(
        &program,
        "{generators: [{clusters: {}}], template: {metadata: {annotations: {row: '{{toJson .}}'}}}}",
    )
    .exits(0);
    for output in ["text", "json", "yaml"] {
        let ran = program.run(&format!("generate -f set.json -o {output}")).exits(0).says("eu-1");
        assert!(!ran.stdout.contains("hunter2"), "{}", ran.stdout);
    }
}

#[test]
fn a_matrix_renders_its_second_child_with_each_row_and_the_first_child_wins() {
    let spec = "generators: [{matrix: {generators: [
        {list: {elements: [{env: prod, image: {tag: stable}}, {env: dev, name: mine}]}},
        {clusters: {selector: {matchLabels: {env: '{{.env}}'}}, values: {outer: '{{.env}}', own: '{{.server}}'}}}]}}]";
    let report = generate(spec, &fleet()).exits(0).json();
    assert_eq!(names(&report), ["eu-1", "mine"]);
    assert_eq!(report["parameters"][0]["values"], parsed("{outer: prod, own: 'https://eu-1.example.com'}"));
}

#[test]
fn the_second_childs_values_follow_the_controllers_version() {
    let spec = "generators: [{matrix: {generators: [{list: {elements: [{env: prod}]}}, {clusters: {values: {outer: '{{.env}}', own: '{{.name}}'}}}]}}]";
    for (version, values) in [
        ("3.3.0", "{outer: prod, own: <no value>}"),
        ("3.4.2", "{outer: <no value>, own: in-cluster}"),
        ("3.4.4", "{outer: prod, own: in-cluster}"),
    ] {
        assert_eq!(
            generate(spec, &[controller(version, &[])]).exits(0).json()["parameters"][0]["values"],
            parsed(values),
            "{version}"
        );
    }
}

#[test]
fn old_controllers_drop_nested_selectors_unless_asked() {
    let spec = |apply: bool| {
        format!("{{applyNestedSelectors: {apply}, generators: [{{matrix: {{generators: [{{list: {{elements: [{{a: a}}]}}}}, {{matrix: {{generators: [
            {{list: {{elements: [{{b: b}}]}}}},
            {{list: {{elements: [{{name: cart}}, {{name: search}}]}}, selector: {{matchLabels: {{name: cart}}}}}}]}}}}]}}}}]}}")
    };
    let old = offline(&[controller("2.14.3", &[])]);
    assert_eq!(names(&generate_with(&old, &spec(true)).exits(0).json()), ["cart"]);
    assert_eq!(names(&generate_with(&old, &spec(false)).exits(0).json()), ["cart", "search"]);
    old.run("generate -f set.json").says("Its selector is dropped");
    assert_eq!(names(&generate(&spec(false), &[controller("3.0.0", &[])]).exits(0).json()), ["cart"]);
}

#[test]
fn a_merge_overrides_matching_rows_and_their_siblings_in_a_matrix() {
    let spec = |overrides: &str| {
        format!("generators: [{{merge: {{mergeKeys: [name], generators: [
            {{matrix: {{generators: [{{list: {{elements: [{{image: {{tag: stable}}}}]}}}}, {{list: {{elements: [{{name: dev, size: {{cpu: 1}}}}, {{name: prod, size: {{cpu: 1}}}}]}}}}]}}}},
            {{list: {{elements: {overrides}}}}}]}}}}]")
    };
    let report = generate(&spec("[{name: dev, image: {tag: edge}, size: {cpu: 2}}, {name: qa}]"), &[]).exits(0).json();
    let rows = "[{name: dev, image: {tag: edge}, size: {cpu: 2}}, {name: prod, image: {tag: edge}, size: {cpu: 1}}]";
    assert_eq!(report["parameters"], parsed(rows));
    assert_eq!(each(&report, "leftOut", "/subject"), ["row name=\"qa\" of generator 2"]);
    generate(&spec("[{name: dev, image: {tag: a}}, {name: prod, image: {tag: b}}]"), &[])
        .exits(4)
        .says("lets either win");
}

#[test]
fn decisions_give_rows_for_registered_clusters() {
    let map = parsed(
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: duck}, data: {apiVersion: fleet.example.com/v1, kind: placements, matchKey: site}}",
    );
    let placement = parsed(
        "{apiVersion: fleet.example.com/v1, kind: Placement, metadata: {name: web}, status: {clusters: [{site: eu-1, weight: 2000000}, {site: mars}]}}",
    );
    let objects = [map, placement, cluster("eu-1", "{}")];
    let report =
        generate("generators: [{clusterDecisionResource: {configMapRef: duck, name: web}}]", &objects).exits(0).json();
    assert_eq!(
        report["parameters"],
        parsed("[{name: eu-1, server: 'https://eu-1.example.com', site: eu-1, weight: '2000000'}]")
    );
    generate("generators: [{clusterDecisionResource: {configMapRef: duck, name: db}}]", &objects)
        .exits(1)
        .says("matches");
}

#[test]
fn a_failing_generator_is_named_by_its_field_and_changes_nothing() {
    let list = "{list: {elements: [{name: cart}]}}";
    for (spec, error) in [
        (
            format!("generators: [{list}, {{matrix: {{generators: [{list}]}}}}]"),
            "spec.generators[1].matrix: a matrix needs exactly two",
        ),
        (format!("generators: [{{merge: {{generators: [{list}, {list}]}}}}]"), "spec.generators[0].merge.mergeKeys"),
        (
            format!("generators: [{{matrix: {{generators: [{list}, {{}}]}}}}]"),
            "matrix.generators[1]: this child holds no generator",
        ),
        (
            "{goTemplate: false, generators: [{list: {elements: [{size: 1}]}}]}".into(),
            "list.elements[0]: size must be a string",
        ),
        ("generators: [{clusters: {values: {size: 1}}}]".into(), "clusters: values.size: invalid type"),
        (
            "{goTemplateOptions: [strict], generators: [{clusters: {values: {a: '{{.name}}'}}}]}".into(),
            "\"spec.goTemplateOptions: unrecognized",
        ),
        ("generators: [{list: {elementsYaml: 'a: b'}}]".into(), "list.elementsYaml: it must be a list"),
        ("generators: [{clusters: {}, selector: {matchLabels: {'path[0]': a}}}]".into(), "spec.generators[0].selector"),
    ] {
        let report = generate(&spec, &[owned("old", "{}")]).exits(1).says(error).json();
        assert_eq!((names(&report), actions(&report)), (vec![], String::new()), "{spec}");
    }
}

#[test]
fn too_many_rows_are_unknown() {
    let list = |key: &str| json!({"list": {"elements": (0..500).map(|at| json!({key: at})).collect::<Vec<_>>()}});
    let spec = json!({"generators": [{"matrix": {"generators": [list("a"), list("b")]}}]});
    generate(&spec.to_string(), &[]).exits(4).says("more than 200,000 rows");
}
