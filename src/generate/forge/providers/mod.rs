//! What to ask each forge, and where its replies keep things. The quirks are the controller's.

pub mod aws;
mod azure;
mod bitbucket_cloud;
mod bitbucket_server;
mod gitea;
mod github;
pub mod github_app;
mod gitlab;

use url::Url;

pub use self::{
    aws::CodeCommit, azure::Azure, bitbucket_cloud::BitbucketCloud, bitbucket_server::BitbucketServer, gitea::Gitea,
    github::GitHub, gitlab::GitLab,
};
use super::{
    Outcome,
    access::parse_url,
    http::{Item, Reply},
    repositories::{Branch, Repository},
    spec::Provider,
    visit::Visit,
};

/// The root of the REST API, from a set's `api`. If that is empty, the provider's public service, where it has one.
pub fn base_url(provider: Provider, api: &str) -> Outcome<Url> {
    let mut url = parse_url(match (provider, api) {
        (Provider::GitHub, "") => "https://api.github.com",
        (Provider::GitLab, "") => "https://gitlab.com",
        (Provider::BitbucketCloud, "") => "https://api.bitbucket.org/2.0",
        (Provider::Azure, "") => "https://dev.azure.com",
        _ => api,
    })?;
    let (host, path) = (url.host_str().unwrap_or_default(), url.path().trim_end_matches('/'));
    let ending_in = |suffix: &str| [path.strip_suffix(suffix).unwrap_or(path), suffix].concat();
    let root = match provider {
        Provider::GitHub if !host.starts_with("api.") && !host.contains(".api.") => ending_in("/api/v3"),
        Provider::GitLab => ending_in("/api/v4"),
        Provider::Gitea => format!("{path}/api/v1"),
        Provider::BitbucketServer => ending_in("/rest") + "/api/1.0",
        _ => path.to_owned(),
    };
    url.set_path(&root);
    Ok(url)
}

/// Where a forge's JSON keeps a branch's name and its commit.
struct BranchLayout {
    name: &'static str,
    sha: &'static str,
}

impl BranchLayout {
    fn read(&self, item: &Item) -> Outcome<Branch> {
        Ok(Branch { name: item.required(self.name)?, sha: item.required(self.sha)? })
    }

    fn read_all(&self, items: &[Item]) -> Outcome<Vec<Branch>> {
        items.iter().map(|item| self.read(item)).collect()
    }

    fn read_if_found(&self, reply: Option<Reply>) -> Outcome<Option<Branch>> {
        reply.map(|reply| self.read(&reply.json()?)).transpose()
    }
}

/// Bitbucket's clone link for a protocol.
fn clone_link(repository: &Item, protocol: &str) -> Option<String> {
    let links = repository.0.pointer("/links/clone")?.as_array()?;
    Some(links.iter().find(|link| link["name"] == protocol)?["href"].as_str()?.to_owned())
}

fn unless_archived(repository: Repository, item: &Item, visit: &Visit) -> Option<Repository> {
    if visit.source.exclude_archived_repos && item.is("/archived") {
        visit.leave_out(format!("repository {}", repository.name), "is archived, and excludeArchivedRepos is set");
        return None;
    }
    Some(repository)
}
