//! From rows to Applications.

use super::*;

const TWO: &str = "generators: [{list: {elements: [{name: cart, team: shop}, {name: search}]}}]";

#[track_caller]
fn first_app(spec: &str) -> Value {
    generate(&format!("{{{TWO}, {spec}}}"), &[]).exits(0).json()["applications"][0].take()
}

#[test]
fn keys_and_strings_are_rendered_and_nulls_and_empty_blocks_dropped() {
    let mut with_null =
        set(&format!("{{{TWO}, template: {{spec: {{source: {{kustomize: {{}}, path: '{{{{\"\"}}}}'}}}}}}}}"));
    with_null["spec"]["template"]["spec"]["source"]["helm"] =
        parsed("valuesObject: {'{{.name}}': {size: 2.0, gone: null}}");
    let program = offline(&[]);
    program.write("set.json", with_null.to_string());
    let app = &program.json("generate -f set.json")["applications"][0];
    assert_eq!(
        app["spec"]["source"],
        parsed("{repoURL: 'https://git.example.com/shop.git', helm: {valuesObject: {cart: {size: 2}}}}")
    );
    assert_eq!(app["metadata"], json!({"name": "cart", "namespace": "argocd", "finalizers": [FINALIZER]}));
}

#[test]
fn an_error_points_at_its_field_row_and_position_and_the_parameters_still_show() {
    let spec = format!(
        "{{{TWO}, goTemplateOptions: [missingkey=error], template: {{metadata: {{labels: {{team: 'x{{{{.team}}}}'}}}}}}}}"
    );
    let report =
        generate(&spec, &[]).exits(1).says("spec.template.metadata.labels.team, line 1, column 4, row 2").json();
    assert_eq!(each(&report, "parameters", "/name"), ["cart", "search"]);

    let own = "generators: [{list: {elements: [{name: cart}], template: {metadata: {name: '{{fail \"no\"}}'}}}}]";
    generate(own, &[]).exits(1).says("spec.generators[0].list.template.metadata.name");
}

#[test]
fn what_cannot_be_reproduced_is_unknown_by_name() {
    let program = offline(&[owned("old", "{}")]);
    let spec = format!("{{{TWO}, template: {{metadata: {{annotations: {{id: '{{{{uuidv4}}}}'}}}}}}}}");
    assert_eq!(actions(&generate_with(&program, &spec).exits(4).says("uuidv4").json()), "");
    assert_eq!(program.run("generate -f set.json -o yaml").exits(4).stdout, "");
}

#[test]
fn a_generators_template_wins_except_where_it_is_empty() {
    let spec = "{generators: [{list: {elements: [{name: cart}], template: {metadata: {labels: {a: own, b: ''}}, spec: {revisionHistoryLimit: 0}}}}],
        template: {metadata: {labels: {a: base, b: base, c: base}}, spec: {revisionHistoryLimit: 5}}}";
    let app = &generate(spec, &[]).exits(0).json()["applications"][0];
    assert_eq!(app["metadata"]["labels"], parsed("{a: own, b: base, c: base}"));
    assert_eq!(app["spec"]["revisionHistoryLimit"], 5);
}

#[test]
fn a_patch_merges_maps_replaces_lists_and_keeps_the_project() {
    let app = first_app(
        "template: {spec: {syncPolicy: {automated: {}, syncOptions: [A=1]}}},
         templatePatch: 'spec: {project: other, revisionhistorylimit: 3, syncPolicy: {automated: null, syncOptions: [{{.team}}=2]}}'",
    );
    assert_eq!(app["spec"]["syncPolicy"], parsed("syncOptions: [shop=2]"));
    assert_eq!((&app["spec"]["project"], &app["spec"]["revisionHistoryLimit"]), (&json!("default"), &json!(3)));
    let finalizers =
        |patch: &str| first_app(&format!("templatePatch: 'metadata: {patch}'"))["metadata"]["finalizers"].take();
    assert_eq!(finalizers("{finalizers: [example.com/a]}"), json!(["example.com/a", FINALIZER]));
    assert_eq!(finalizers(&format!("{{$deleteFromPrimitiveList/finalizers: [{FINALIZER}]}}")), Value::Null);
    generate(&format!("{{{TWO}, templatePatch: 'metadata: {{labels: {{wave: 3}}}}'}}"), &[])
        .exits(1)
        .says("metadata.labels.wave must be a string");
}

#[test]
fn changing_a_map_that_the_rows_of_a_matrix_share_reaches_the_later_rows() {
    let annotations = |template: &str| {
        let spec = format!("{{template: {{metadata: {{annotations: {{v: '{template}'}}}}}}, generators: [{{matrix: {{generators: [
            {{list: {{elements: [{{base: {{a: 1}}}}]}}}},
            {{list: {{elements: [{{name: one, more: {{b: 2}}}}, {{name: two, more: {{c: 3}}}}, {{name: three, more: {{}}}}]}}}}]}}}}]}}");
        each(&generate(&spec, &[]).exits(0).json(), "applications", "/metadata/annotations/v")
    };
    assert_eq!(annotations("{{mergeOverwrite .base .more}}"), ["map[a:1 b:2]", "map[a:1 b:2 c:3]", "map[a:1 b:2 c:3]"]);
    assert_eq!(annotations("{{mergeOverwrite (deepCopy .base) .more}}"), ["map[a:1 b:2]", "map[a:1 c:3]", "map[a:1]"]);
}
