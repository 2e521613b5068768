//! Each provider's requests, fields and paging.

use serde_json::{Value, json};

use super::{
    GITHUB_PULLS, TOKEN,
    forge::{Forge, reply},
    generate, github_pull, github_pulls, program, rows, token_ref,
};
use crate::support::Ran;

const BRANCH: &[&str] = &["organization", "repository", "branch", "short_sha", "url"];
const PULL: &[&str] = &["number", "branch_slug", "target_branch", "head_short_sha_7", "author", "labels"];

fn run(generator: Value, forge: &Forge) -> Ran {
    generate(&program(generator, &[]), Some(forge))
}

fn basic(login: &str) -> String {
    format!("authorization: Basic {}", data_encoding::BASE64.encode(format!("{login}:{TOKEN}").as_bytes()))
}

#[test]
fn github_repositories_pass_one_filter_of_each_kind() {
    let forge = Forge::start();
    let repository = |name: &str, topic: &str| json!({"id": 1, "name": name, "owner": {"login": "acme"}, "topics": [topic], "clone_url": "web"});
    let branches = json!(["main", "rel/1", "rel/2"].map(|name| json!({"name": name, "commit": {"sha": "0123456789"}})));
    forge
        .answers(
            "/api/v3/orgs/acme/repos",
            reply(200, "Link: <?per_page=100&page=2>; rel=\"next\"\r\n", json!([repository("docs", "text")])),
        )
        .has("/api/v3/orgs/acme/repos page=2", json!([repository("cart", "deploy")]))
        .has("/api/v3/repos/acme/cart/branches", branches)
        .has("/api/v3/repos/acme/cart/contents/k8s/a%20b", json!({}))
        .has("/api/v3/repos/acme/cart/contents/frozen ref=rel%2F1", json!({}));
    let filters = json!([{"labelMatch": "^dep"}, {"branchMatch": "^rel", "pathsExist": ["k8s/a b/"], "pathsDoNotExist": ["frozen"]}]);
    let github = json!({"api": forge.url, "organization": "acme", "allBranches": true, "tokenRef": token_ref()});
    let ran = run(json!({"scmProvider": {"github": github, "filters": filters, "cloneProtocol": "https"}}), &forge);
    assert_eq!(rows(ran, BRANCH), ["acme cart rel/2 01234567 web"]);
    forge.always_saw(&format!("authorization: Bearer {TOKEN}"));
}

#[test]
fn github_pull_requests_need_every_label_and_one_filter() {
    let forge = Forge::start();
    let pulls = [
        github_pull(1, "Feat/Ünï_&_co", &["a", "b"]),
        github_pull(2, "fix", &["a"]),
        github_pull(3, "wip", &["a", "b"]),
    ];
    let mut generator = github_pulls(forge.has(GITHUB_PULLS, json!(pulls)));
    generator["pullRequest"]["github"]["labels"] = json!(["a", "b"]);
    generator["pullRequest"]["filters"] =
        json!([{"branchMatch": "^fix"}, {"branchMatch": "^Feat", "titleMatch": "Change"}]);
    let ran = run(generator, &forge).says("pull request #2 (fix)").says("lacks the label b");
    let ran = ran.says("fails filters[0]: branchMatch ^fix does not match; fails filters[1]");
    assert_eq!(rows(ran, PULL), [r#"1 feat-uni-and-co main 0123456 oncall ["a","b"]"#]);
}

#[test]
fn gitlab_stops_where_the_total_is_missing_and_says_so() {
    let forge = Forge::start();
    let project = json!({"id": 7, "path": "cart", "namespace": {"full_path": "acme/web"}, "default_branch": "rel/1", "ssh_url_to_repo": "ssh"});
    forge
        .answers(
            "/api/v4/groups/acme%2Fweb/projects include_subgroups=true",
            reply(200, "X-Page: 1\r\nX-Next-Page: 2\r\n", json!([project])),
        )
        .has("/api/v4/projects/7/repository/branches/rel%2F1", json!({"name": "rel/1", "commit": {"id": "abc"}}))
        .has("/api/v4/projects/7/repository/tree path=k8s", json!([]));
    let gitlab = json!({"api": forge.url, "group": "acme/web", "includeSubgroups": true, "tokenRef": token_ref()});
    let ran = run(json!({"scmProvider": {"gitlab": gitlab, "filters": [{"pathsExist": ["k8s"]}]}}), &forge);
    assert_eq!(rows(ran.says("reads only the first 1 projects"), BRANCH), ["acme/web cart rel/1 abc ssh"]);
    forge.always_saw(&format!("private-token: {TOKEN}"));
}

#[test]
fn gitlab_is_asked_for_the_state_and_labels() {
    let forge = Forge::start();
    let request = json!({"iid": 4, "source_branch": "a", "target_branch": "b", "sha": "c", "author": {"username": "oncall"}, "labels": []});
    forge.has("/api/v4/projects/12/merge_requests labels=x%2Cy state=merged", json!([request]));
    let gitlab = json!({"api": forge.url, "project": "12", "labels": ["x", "y"], "pullRequestState": "merged"});
    assert_eq!(rows(run(json!({"pullRequest": {"gitlab": gitlab}}), &forge), PULL), ["4 a b c oncall []"]);
}

#[test]
fn gitea_gives_its_first_page_and_a_warning() {
    let forge = Forge::start();
    forge.answers(
        "/api/v1/repos/acme/cart/pulls state=open",
        reply(200, "X-Total-Count: 2\r\n", json!([github_pull(1, "a", &[])])),
    );
    let gitea = json!({"api": forge.url, "owner": "acme", "repo": "cart", "tokenRef": token_ref()});
    let ran = run(json!({"pullRequest": {"gitea": gitea}}), &forge).says("only the first 1 pull requests");
    assert_eq!(rows(ran, PULL), ["1 a main 0123456 oncall null"]);
    forge.always_saw(&format!("authorization: token {TOKEN}"));
}

#[test]
fn bitbucket_server_pages_by_offset_and_skips_an_empty_repository() {
    let forge = Forge::start();
    let repository = |name: &str| json!({"id": 1, "name": name, "project": {"key": "WEB"}, "links": {"clone": [{"name": "ssh", "href": "ssh"}]}});
    forge
        .has(
            "/rest/api/1.0/projects/WEB/repos",
            json!({"values": [repository("empty")], "isLastPage": false, "nextPageStart": 1}),
        )
        .has("/rest/api/1.0/projects/WEB/repos start=1", json!({"values": [repository("cart")], "isLastPage": true}))
        .has(
            "/rest/api/1.0/projects/WEB/repos/cart/branches/default",
            json!({"displayId": "main", "latestCommit": "abc"}),
        );
    let server =
        json!({"api": forge.url, "project": "WEB", "basicAuth": {"username": "oncall", "passwordRef": token_ref()}});
    let ran = run(json!({"scmProvider": {"bitbucketServer": server}}), &forge).says("empty gives no row");
    assert_eq!(rows(ran, BRANCH), ["WEB cart main abc ssh"]);
    forge.always_saw(&basic("oncall"));
}

#[test]
fn bitbucket_cloud_follows_next() {
    let (forge, path) = (Forge::start(), "/2.0/repositories/acme/cart/pullrequests");
    let pull = |id: u32| json!({"id": id, "source": {"branch": {"name": "a"}, "commit": {"hash": "b"}}});
    forge
        .has(path, json!({"values": [pull(1)], "next": format!("{}{path}?page=2", forge.url)}))
        .has(&format!("{path} page=2"), json!({"values": [pull(2)]}));
    let cloud = json!({"api": format!("{}/2.0", forge.url), "owner": "acme", "repo": "cart", "bearerToken": {"tokenRef": token_ref()}});
    assert_eq!(rows(run(json!({"pullRequest": {"bitbucket": cloud}}), &forge), &["number"]), ["1", "2"]);
    forge.always_saw(&format!("authorization: Bearer {TOKEN}"));
}

#[test]
fn azure_keeps_one_repository_of_the_project() {
    let (forge, path) = (Forge::start(), "/acme/shop/_apis/git/pullrequests");
    let pull = |id: u32, repository: &str| {
        json!({
            "pullRequestId": id, "repository": {"name": repository}, "sourceRefName": "refs/heads/a", "targetRefName": "refs/heads/b",
            "lastMergeSourceCommit": {"commitId": "c"}, "createdBy": {"uniqueName": "oncall@example.com"},
        })
    };
    forge
        .has(path, json!({"value": [pull(1, "docs"), pull(2, "cart")]}))
        .has(&format!("{path} skip=2"), json!({"value": [pull(3, "cart")]}));
    let azure =
        json!({"api": forge.url, "organization": "acme", "project": "shop", "repo": "cart", "tokenRef": token_ref()});
    let ran = run(json!({"pullRequest": {"azuredevops": azure}}), &forge).says("only the first 2 pull requests");
    assert_eq!(rows(ran, PULL), ["2 a b c oncall []"]);
    forge.always_saw(&basic(""));
}

#[test]
fn codecommit_is_signed_with_the_role_that_the_users_profile_assumes() {
    let forge = Forge::start();
    let keys = "<AccessKeyId>ROLEKEY</AccessKeyId><SecretAccessKey>role-secret</SecretAccessKey><SessionToken>session</SessionToken>";
    let metadata = json!({"accountId": "12", "repositoryName": "cart", "defaultBranch": "main", "cloneUrlSsh": "ssh"});
    forge
        .answers("/ Action=AssumeRole Credential=OWNKEY/ /eu-west-1/sts/", reply(200, "", keys))
        .has("/ .ListRepositories Credential=ROLEKEY/", json!({"repositories": [], "nextToken": "more"}))
        .has("/ .ListRepositories more", json!({"repositories": [{"repositoryName": "cart"}]}))
        .has("/ .GetRepository /eu-west-1/codecommit/ x-amz-security-token", json!({"repositoryMetadata": metadata}));
    let generator =
        json!({"scmProvider": {"awsCodeCommit": {"region": "eu-west-1", "role": "arn:aws:iam::12:role/reader"}}});
    let program = program(generator, &[]).env("AWS_ENDPOINT_URL", &forge.url).env("AWS_PROFILE", "work");
    program.write(
        ".aws/credentials",
        "[default]\r\n[work]\r\naws_access_key_id = OWNKEY\r\naws_secret_access_key=own-secret\r\n",
    );
    assert_eq!(rows(generate(&program, None).says("your AWS identity"), BRANCH), ["12 cart main  ssh"]);
}
