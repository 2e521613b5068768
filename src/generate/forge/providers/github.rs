//! GitHub and GitHub Enterprise.

use super::BranchLayout;
use crate::{
    generate::forge::{
        Outcome,
        http::Paging,
        pulls::{self, Layout, PullRequest, PullRequests},
        repositories::{Branch, Repositories, Repository},
        visit::Visit,
    },
    template::Param,
};

pub const FULL_PAGES: &[(&str, &str)] = &[("per_page", "100")];
const BRANCH: BranchLayout = BranchLayout { name: "/name", sha: "/commit/sha" };
/// Gitea's too.
pub const PULL: Layout = Layout {
    number: "/number",
    branch: "/head/ref",
    target: "/base/ref",
    sha: "/head/sha",
    author: "/user/login",
    labels: |pull| Some(pull.texts("/labels", "/name")).filter(|labels| !labels.is_empty()),
};

pub struct GitHub<'a> {
    pub visit: &'a Visit<'a>,
}

impl Repositories for GitHub<'_> {
    async fn list(&self) -> Outcome<Vec<Repository>> {
        let (Visit { client, source, .. }, mut repositories) = (self.visit, Vec::new());
        for item in client.list(&["orgs", &source.owner, "repos"], FULL_PAGES, Paging::Headers).await? {
            let repository = Repository {
                organization: item.required("/owner/login")?,
                name: item.required("/name")?,
                id: Param::Int(item.number("/id")?),
                url: item.text(self.visit.by_protocol("/ssh_url", "/clone_url")?),
                default_branch: item.text("/default_branch"),
                labels: item.texts("/topics", ""),
            };
            repositories.extend(super::unless_archived(repository, &item, self.visit));
        }
        Ok(repositories)
    }

    async fn default_branch(&self, repository: &Repository) -> Outcome<Option<Branch>> {
        let path = ["repos", &repository.organization, &repository.name, "branches", &repository.default_branch];
        BRANCH.read_if_found(self.visit.client.get(&path, &[]).await?.found()?)
    }

    async fn branches(&self, repository: &Repository) -> Outcome<Vec<Branch>> {
        let path = ["repos", &repository.organization, &repository.name, "branches"];
        BRANCH.read_all(&self.visit.client.list(&path, FULL_PAGES, Paging::Headers).await?)
    }

    async fn has_path(&self, repository: &Repository, branch: &Branch, path: &str) -> Outcome<bool> {
        self.visit
            .client
            .finds(&["repos", &repository.organization, &repository.name, "contents"], path, &[("ref", &branch.name)])
            .await
    }
}

impl PullRequests for GitHub<'_> {
    async fn pull_requests(&self) -> Outcome<Option<Vec<PullRequest>>> {
        let Visit { client, source, .. } = self.visit;
        let items =
            client.list_if_found(&["repos", &source.owner, &source.repo, "pulls"], FULL_PAGES, Paging::Headers).await?;
        Ok(PULL.read_all(items)?.map(|all| pulls::with_labels(all, self.visit)))
    }
}
