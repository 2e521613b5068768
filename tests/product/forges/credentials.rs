//! Where a credential may go.

use serde_json::json;

use super::{
    GITHUB_PULLS, TOKEN,
    forge::{Forge, reply},
    generate, github_pull, github_pulls, object, program, rows, token_ref,
};
use crate::support::Authority;

#[test]
fn a_token_goes_only_to_an_allowed_host_and_port() {
    let (forge, other) = (Forge::start(), Forge::start());
    let program = program(github_pulls(forge.has(GITHUB_PULLS, json!([]))), &[]);
    for allowed in [None, Some(&other)] {
        generate(&program, allowed).exits(4).says(&format!("--allow-host {}", forge.address));
    }
    assert_eq!(forge.asked(), [""; 0]);
    program.write(".config/syncdeck/config.toml", "allowed_hosts = ['127.0.0.1']");
    generate(&program, None).exits(0);
    forge.always_saw(TOKEN);
}

#[test]
fn neither_a_redirect_nor_a_next_link_leads_elsewhere() {
    let (forge, elsewhere) = (Forge::start(), Forge::start());
    forge
        .answers(GITHUB_PULLS, reply(301, "Location: /renamed\r\n", ""))
        .has("/renamed", json!([github_pull(1, "a", &[])]))
        .has("/repositories/acme/cart/pullrequests", json!({"values": [], "next": elsewhere.url}));
    let github = program(github_pulls(&forge), &[]);
    assert_eq!(rows(generate(&github, Some(&forge)), &["number"]), ["1"]);
    forge.answers("/renamed", reply(302, &format!("Location: {}\r\n", elsewhere.url), ""));
    generate(&github, Some(&forge)).exits(4).says("redirect");
    let cloud = json!({"api": forge.url, "owner": "acme", "repo": "cart", "bearerToken": {"tokenRef": token_ref()}});
    generate(&program(json!({"pullRequest": {"bitbucket": cloud}}), &[]), Some(&forge)).exits(4).says("another host");
    assert_eq!(elsewhere.asked(), [""; 0]);
}

#[test]
fn the_users_own_token_goes_only_to_the_host_that_it_is_for() {
    let forge = Forge::start();
    let mut generator = github_pulls(forge.has(GITHUB_PULLS, json!([])));
    generator["pullRequest"]["github"]["tokenRef"] = json!(null);
    let program =
        program(generator, &[]).env("GITHUB_TOKEN", "own-public").env("GH_ENTERPRISE_TOKEN", "own-enterprise");
    generate(&program, Some(&forge)).exits(0);
    assert!(!forge.asked()[0].contains("authorization"));
    generate(&program.env("GH_HOST", &forge.url), None).exits(0).says("your GH_ENTERPRISE_TOKEN");
    assert!(forge.asked()[1].contains("Bearer own-enterprise"));
}

#[test]
fn a_certificate_is_checked_unless_the_user_allowed_the_host() {
    let authority = Authority::generate();
    let forge = Forge::serving(Some(authority.issue("forge").server_config()));
    forge.has("/api/v4/projects/1/merge_requests", json!([]));
    let with = |key: &str, value| {
        let authorities = object("ConfigMap", "authorities", json!({"pem": authority.pem()}));
        program(json!({"pullRequest": {"gitlab": {"api": forge.url, "project": "1", key: value}}}), &[authorities])
    };
    generate(&with("insecure", json!(false)), Some(&forge)).exits(4).says("ertificate");
    generate(&with("insecure", json!(true)), None).exits(4).says("--allow-host");
    assert_eq!(forge.asked(), [""; 0]);
    generate(&with("insecure", json!(true)), Some(&forge)).exits(0);
    generate(&with("caRef", json!({"configMapName": "authorities", "key": "pem"})), Some(&forge)).exits(0);
}

#[test]
fn a_github_app_finds_its_installation_and_sends_only_tokens() {
    let forge = Forge::start();
    let key = std::process::Command::new("openssl").args(["genrsa", "2048"]).output().unwrap().stdout;
    let app = super::secret("app", &[("githubAppID", "11"), ("githubAppPrivateKey", &String::from_utf8(key).unwrap())]);
    forge
        .has(
            "/api/v3/app/installations Bearer eyJ",
            json!([{"id": 1, "account": {"login": "other"}}, {"id": 2, "account": {"login": "acme"}}]),
        )
        .has("/api/v3/app/installations/2/access_tokens POST Bearer eyJ", json!({"token": "of-the-installation"}))
        .has(&format!("{GITHUB_PULLS} of-the-installation"), json!([github_pull(1, "a", &[])]));
    let github =
        json!({"api": format!("{}/api/v3", forge.url), "owner": "acme", "repo": "cart", "appSecretName": "app"});
    let program = program(json!({"pullRequest": {"github": github}}), &[app]);
    generate(&program, None).exits(4).says("--allow-host");
    assert_eq!(rows(generate(&program, Some(&forge)), &["number"]), ["1"]);
}

#[test]
fn the_dashboard_sends_nothing_until_the_generators_are_opened_and_the_host_allowed() {
    let forge = Forge::start();
    let program = program(github_pulls(forge.has(GITHUB_PULLS, json!([github_pull(7, "preview-me", &[])]))), &[]);
    let mut terminal = program.terminal("open appset/previews", 140, 50);
    terminal.wait_for("Generators").press("3").wait_for("would send a credential").press("\r");
    terminal.wait_for("encrypted.").wait_for("y allow");
    assert_eq!(forge.asked(), [""; 0]);
    terminal.press("y").wait_for("1 to create").wait_for("Fetched at");
    assert_eq!(forge.asked().len(), 1);
}
