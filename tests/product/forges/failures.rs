//! A request that fails never reads as fewer rows.

use serde_json::json;

use super::{
    GITHUB_PULLS, TOKEN,
    forge::{Forge, reply},
    generate, github_pull, github_pulls, program, rows, set,
};

const NEXT: &str = "Link: <?page=2>; rel=\"next\"\r\n";

#[test]
fn a_bad_second_page_leaves_the_whole_generator_unknown() {
    let second_pages = [
        (reply(401, "", json!({"message": format!("{TOKEN} is wrong")})), "401 Unauthorized: •••• is wrong"),
        (reply(403, "", ""), "403"),
        (reply(404, "", ""), "404"),
        (reply(429, "Retry-After: 60\r\n", ""), "429"),
        (reply(203, "", "<html>"), "203"),
        (reply(200, "", ""), "malformed"),
        (reply(200, "", "{}"), "malformed"),
        (reply(200, "", "[{}]"), "malformed"),
        (reply(200, "", "[]   ").replace("   ", ""), "cut off"),
        (reply(200, NEXT, "[]"), "the pages repeat"),
    ];
    for (second_page, cause) in second_pages {
        let forge = Forge::start();
        forge
            .answers(GITHUB_PULLS, reply(200, NEXT, json!([github_pull(1, "a", &[])])))
            .answers(&format!("{GITHUB_PULLS} page=2"), second_page);
        let answer = generate(&program(github_pulls(&forge), &[]), Some(&forge)).exits(4).says(cause).json();
        assert_eq!(answer["applications"], json!([]), "{cause}");
    }
}

#[test]
fn a_missing_repository_means_no_rows_only_if_the_set_says_so() {
    let forge = Forge::start();
    let mut generator = github_pulls(&forge);
    generate(&program(generator.clone(), &[]), Some(&forge)).exits(4).says("404");
    generator["pullRequest"]["continueOnRepoNotFoundError"] = json!(true);
    let ran = generate(&program(generator, &[]), Some(&forge)).says("continueOnRepoNotFoundError");
    assert_eq!(rows(ran, &["number"]), [""; 0]);
}

#[test]
fn what_the_controller_refuses_is_not_asked_for() {
    let forge = Forge::start();
    let mut generator = github_pulls(&forge);
    let settings = super::object(
        "ConfigMap",
        "argocd-cmd-params-cm",
        json!({"applicationsetcontroller.enable.tokenref.strict.mode": "true"}),
    );
    generate(&program(generator.clone(), &[settings]), Some(&forge)).exits(1).says("scm-creds");
    generator["pullRequest"]["filters"] = json!([{"branchMatch": "(?!main)"}]);
    generate(&program(generator, &[]), Some(&forge)).exits(1).says("regular expression");
    assert_eq!(forge.asked(), [""; 0]);
}

#[test]
fn a_name_cannot_change_the_request() {
    let forge = Forge::start();
    let mut generator = github_pulls(&forge);
    for name in ["..", "a/../b?c#d"] {
        generator["pullRequest"]["github"]["repo"] = json!(name);
        generate(&program(generator.clone(), &[]), Some(&forge)).exits(4);
    }
    forge.always_saw("GET /api/v3/repos/acme/a%2F..%2Fb%3Fc%23d/pulls?per_page=100 ");
}

#[test]
fn a_host_that_set_a_rate_limit_is_left_alone() {
    for (status, headers) in [(429, "Retry-After: 600\r\n"), (403, "X-RateLimit-Remaining: 0\r\n")] {
        let forge = Forge::start();
        forge.answers(GITHUB_PULLS, reply(status, headers, "slow down"));
        let program = program(github_pulls(&forge), &[]).args(["--allow-host", &forge.address]);
        let mut terminal = program.terminal("open appset/previews", 200, 50);
        terminal.wait_for("Generators").press("3").wait_for("slow down").press("e").wait_for("apiVersion: argoproj.io");
        // Only the first document counts, so this one stands for the whole.
        let draft = set(github_pulls(&forge)).to_string().replace("cart", "search");
        terminal.press(&format!("\x1b[200~{draft}\n---\n\x1b[201~")).wait_for("has set a rate limit");
        assert_eq!(forge.asked().len(), 1);
    }
}
