//! Reading, mistakes and saving.

use std::fs;

use super::*;

/// The complete example in the manual.
fn example() -> &'static str {
    include_str!("../../docs/settings.md").split("```toml\n").nth(1).unwrap().split("```").next().unwrap()
}

#[test]
fn the_manuals_example_reads_the_same_however_it_is_saved() {
    let settings = Settings::parse(example()).unwrap();
    assert_eq!(settings.readonly_contexts, ["prod-eu"]);
    assert_eq!(settings.destinations["https://eu-1.k8s.example.com"], "prod-eu");
    assert_eq!(settings.filters["mine"], "project=shop health=Degraded");
    assert_eq!(settings.keys[0].keys[0].text, "S");
    for variant in [format!("\u{feff}{}", example()), example().replace('\n', "\r\n"), example().trim_end().to_owned()]
    {
        assert_eq!(format!("{:?}", Settings::parse(&variant).unwrap()), format!("{settings:?}"));
    }
    for empty in ["", "\u{feff}", "\r\n# nothing\r\n"] {
        let settings = Settings::parse(empty).unwrap();
        assert!(settings.mouse && !settings.bell && settings.theme.is_none());
    }
}

#[test]
fn a_mistake_names_its_line_and_the_way_out() {
    let cases = [
        ("\nreadonly_context = ['a']", "2: unknown setting `readonly_context`; did you mean `readonly_contexts`?"),
        ("colors = 'true-colour'", "1: unknown colour depth `true-colour`; did you mean `truecolor`?"),
        ("mouse = 'no'", "1: `mouse` must be true or false, without quotes"),
        ("version = 2\nnew = 1", "1: this syncdeck reads format version 1, not 2"),
        ("allowed_hosts = [\n'a',\n'https://b']", "3: an allowed host is HOST or HOST:PORT"),
        ("argocd_url = 'file:///etc'", "1: `argocd_url` must start with https://"),
        ("[destinations]\nreadonly_contexts = 'prod'", "2: `readonly_contexts` is under [destinations]; move it"),
        ("[destinations]\neu.example = 'prod'", "2: `eu` must be text in quotes (a name with dots needs quotes)"),
        (
            "[[commands]]\nname = 'a'\nrun = ['b', '{namspace}']",
            "3: unknown placeholder `namspace`; did you mean `namespace`?",
        ),
        ("[[commands]]\nname = 'a'\nrun = 'stern {name}'", "3: `run` is a list that starts with a fixed program"),
        (
            "[[commands]]\nname = 'a'\nrun = ['/bin/sh', '-c', 'echo {name}']",
            "3: a shell would run cluster text as code",
        ),
        ("\n[[commands]]\nname = 'a'", "2: a command needs a `name` and `run"),
        ("bell = true\nbell = false", "2: duplicate key"),
        (
            "bell = true\r\n\r\ntheme =\u{a0}1",
            r#"3: string values must be quoted, expected literal string, at "\u{a0}1""#,
        ),
    ];
    for (text, expected) in cases {
        let message = Settings::parse(text).unwrap_err().to_string();
        assert!(message.starts_with(&format!("config.toml:{expected}")), "{message}");
    }
    assert!(Settings::parse(&format!("keys = {}", "[".repeat(100_000))).is_err());
}

#[test]
fn a_name_from_the_cluster_stays_one_argument_and_never_an_option() {
    let settings =
        Settings::parse("[[commands]]\nname = 'logs'\nrun = ['stern', '--context={context}', '{name}']").unwrap();
    let arguments = |name| settings.commands[0].arguments("-prod", "shop", "Pod", name);
    assert_eq!(arguments("a; rm {kind}").unwrap(), ["stern", "--context=-prod", "a; rm {kind}"]);
    assert!(arguments("--kubeconfig=x").unwrap_err().contains("for an option"));
}

#[test]
fn saving_leaves_the_users_file_alone_and_keeps_what_another_run_saved() {
    let folder = tempfile::tempdir().unwrap();
    let (config, written) =
        (folder.path().join("config.toml"), "# mine\ntheme = 'nord'\n[filters]\nshop = 'project=shop'\n");
    fs::write(&config, written).unwrap();
    let load = || Settings::load_from(folder.path(), &folder.path().join("state")).unwrap();
    let (mut one, mut other) = (load(), load());
    one.save_filter("odd \"name\"", "a\\b").unwrap();
    one.save_filter("brief", "x").unwrap();
    other.save_theme("dracula").unwrap();
    other.save_filter("brief", "").unwrap();
    assert!(
        one.save_filter("shop", "x")
            .unwrap_err()
            .to_string()
            .contains("config.toml:4: the filter `shop` is defined here")
    );

    assert_eq!(fs::read_to_string(&config).unwrap(), written);
    assert_eq!(load().filters.into_values().collect::<Vec<_>>(), ["a\\b", "project=shop"]);
    assert_eq!(load().picked_theme.as_deref(), Some("dracula"));
    fs::write(&config, "theme = 'light'").unwrap();
    assert_eq!(load().picked_theme, None, "an edit of the file is the newer choice");
}
