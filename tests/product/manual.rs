//! The command reference is the program's own help, and the program fits in beside other tools.

use std::{fmt::Write, fs, path::Path};

use crate::support::{Program, syncdeck};

#[test]
fn the_command_reference_is_current() {
    let help = |command: &str| syncdeck().env("COLUMNS", "120").run(&format!("{command} -h")).exits(0).stdout;
    let overview = help("");
    let mut page = String::from(
        "# Commands\n\nMade from the program's help by `UPDATE_DOCS=1 cargo test`. [Scripting](scripting.md) has the JSON.\n",
    );
    writeln!(page, "\n```text\n{overview}```").unwrap();
    let listed = overview.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    for command in
        listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).filter(|name| !["", "help"].contains(name))
    {
        let own = help(command);
        writeln!(page, "\n## {command}\n\n```text\n{}\n```", own.split("Global options:").next().unwrap().trim_end())
            .unwrap();
    }
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/commands.md");
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, &page).unwrap();
    }
    assert!(page.contains("## sync"));
    assert!(
        fs::read_to_string(path).unwrap() == page,
        "docs/commands.md is out of date: run `UPDATE_DOCS=1 cargo test`"
    );
}

#[test]
fn every_link_in_the_manual_leads_to_a_file() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let link = regex::Regex::new(r"\]\(([^):#]+)(#[^)]*)?\)").unwrap();
    for page in
        fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path()).chain([root.join("README.md")])
    {
        for found in link.captures_iter(&fs::read_to_string(&page).unwrap()) {
            assert!(page.with_file_name(&found[1]).exists(), "{} links to {}", page.display(), &found[1]);
        }
    }
}

#[test]
fn completions_and_the_man_page_need_no_cluster() {
    for shell in ["bash", "zsh", "fish"] {
        syncdeck().run(&format!("completions {shell}")).exits(0).says("rollout");
    }
    syncdeck().run("man").exits(0).says(".TH syncdeck 1");
}

#[test]
fn it_runs_as_a_kubectl_plugin_and_takes_what_k9s_passes() {
    let plugin = syncdeck();
    let link = plugin.home().join("kubectl-syncdeck");
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_syncdeck"), &link).unwrap();
    Program::other(link).terminal("--demo open applications.argoproj.io argocd/cart", 80, 24).wait_for("› cart");
}
