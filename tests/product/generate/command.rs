//! The files that `generate -f` takes, and the forms in which it prints.

use super::*;

const CART: &str = "generators: [{list: {elements: [{name: cart}]}}]";

#[test]
fn yaml_is_one_application_or_a_list_of_them() {
    let program = offline(&[]);
    for count in [0, 1, 250] {
        let elements: Vec<_> = (0..count).map(|at| json!({"name": format!("app-{at}")})).collect();
        let report = generate_with(&program, &json!({"generators": [{"list": {"elements": elements}}]}).to_string())
            .exits(0)
            .json();
        let printed = parsed(&program.run("generate -f set.json -o yaml").exits(0).stdout);
        assert_eq!(names(&report).len(), count);
        assert_eq!(if count == 1 { json!([printed]) } else { printed }, report["applications"]);
    }
}

#[test]
fn every_set_of_an_untidy_file_is_evaluated() {
    let mut other = set("generators: [{list: {elements: [{name: search}]}}]");
    other["metadata"]["name"] = "other".into();
    let text = format!(
        "\u{feff}# sets\n---\n---\n{}---\nkind: ConfigMap\n---\n{}",
        yaml::write(&set(CART)),
        yaml::write(&other)
    );
    let program = offline(&[]);
    program.write("sets.yaml", text.replace('\n', "\r\n"));
    assert_eq!(actions(&program.json("generate -f sets.yaml")), "create cart, create search");
    program.write("sets.yaml", utf_16(&text[3..]));
    assert_eq!(actions(&program.json("generate -f sets.yaml")), "create cart, create search");
}

#[test]
fn bad_input_exits_2_and_names_the_cause() {
    let program = offline(&[]);
    program.run("generate -f absent.yaml").exits(2).says("absent.yaml");
    program.run("generate app/cart").exits(2).says("only an ApplicationSet");
    program.run("generate appset/absent").exits(2).says("no appset named absent");
    for (text, cause) in [
        ("a: b: c", "line 1"),
        ("kind: ConfigMap", r#"no ApplicationSet, only "ConfigMap""#),
        ("kind: ApplicationSet", "has no metadata.name"),
    ] {
        program.write("bad.yaml", text);
        program.run("generate -f bad.yaml").exits(2).says(cause);
    }
    for (spec, cause) in [
        ("{}".to_owned(), "spec.generators is missing"),
        (format!("{{{CART}, goTemplate: maybe}}"), "spec.goTemplate"),
        (format!("{{{CART}, preservedFields: {{labels: [a, [b]]}}}}"), "spec.preservedFields.labels[1]"),
        (
            format!("{{{CART}, template: {{spec: {{syncPolicy: {{automated: {{prune: 'true'}}}}}}}}}}"),
            "automated.prune must be true or false",
        ),
    ] {
        generate_with(&program, &spec).exits(2).says(cause);
    }
}

#[test]
fn what_is_assumed_or_silently_dropped_is_said() {
    let report = generate("{generators: [{lsit: {}}], template: {spec: {sorce: {}}}}", &[]).exits(0).json();
    let warnings = report["warnings"].to_string();
    for said in
        ["spec.generators[0] holds no generator", "spec.template.spec.sorce is no field", "Assuming Argo CD 3.5.1"]
    {
        assert!(warnings.contains(said), "{warnings}");
    }
}

#[test]
fn a_set_outside_the_controllers_namespaces_changes_nothing() {
    let run = |namespaces: &str| {
        let program = offline(&[settings(&format!("applicationsetcontroller.namespaces: '{namespaces}'"))]);
        generate_with(&program.args(["--argocd-namespace", "argocd", "-n", "team-a"]), CART)
    };
    assert_eq!(each(&run("ops, team-*").exits(0).json(), "applications", "/metadata/namespace"), ["team-a"]);
    assert_eq!(actions(&run("ops").exits(1).says("does not serve sets in team-a").json()), "");
}

#[test]
fn parameters_reach_the_terminal_as_text_and_without_passwords() {
    let program = offline(&[]);
    generate_with(
        &program,
        r#"generators: [{list: {elements: [{name: cart, note: "\e[2J\u202e", url: "https://ci:hunter2@example.com"}]}}]"#,
    );
    for output in ["text", "json"] {
        let printed = program.run(&format!("generate -f set.json -o {output}")).exits(0).says("example.com").stdout;
        assert!(!printed.contains(['\u{1b}', '\u{202e}']) && !printed.contains("hunter2"), "{printed}");
    }
}
