//! Bitbucket Server and Data Center. The controller addresses a repository by its name, not its slug.

use futures::future::try_join_all;

use super::{BranchLayout, clone_link};
use crate::{
    generate::forge::{
        Outcome,
        fetch::Visit,
        http::{Item, Paging},
        pulls::{Layout, PullRequest, PullRequests},
        repositories::{Branch, Repositories, Repository},
    },
    template::Param,
};

const FULL_PAGES: &[(&str, &str)] = &[("limit", "100")];
const BRANCH: BranchLayout = BranchLayout("/displayId", "/latestCommit");
const PULL: Layout = Layout {
    number: "/id",
    branch: "/fromRef/displayId",
    target: "/toRef/displayId",
    sha: "/fromRef/latestCommit",
    author: "/author/user/name",
    labels: |_| Some(Vec::new()),
};

pub struct BitbucketServer<'a>(pub &'a Visit<'a>);

impl BitbucketServer<'_> {
    /// One without a default branch is skipped even under `allBranches`.
    async fn repository(&self, item: &Item) -> Outcome<Option<Repository>> {
        let repository = Repository {
            organization: item.required("/project/key")?,
            name: item.required("/name")?,
            id: Param::Int(item.number("/id")?),
            url: clone_link(item, self.0.by_protocol("ssh", "http")?).unwrap_or_default(),
            default_branch: String::new(),
            labels: Vec::new(),
        };
        if self.0.source.all_branches && self.default_branch(&repository).await?.is_none() {
            self.0.skip(&repository.name, "it has no default branch");
            return Ok(None);
        }
        Ok(Some(repository))
    }
}

impl Repositories for BitbucketServer<'_> {
    async fn list(&self) -> Outcome<Vec<Repository>> {
        let items =
            self.0.client.list(&["projects", &self.0.source.project, "repos"], FULL_PAGES, Paging::Offset).await?;
        Ok(try_join_all(items.iter().map(|item| self.repository(item))).await?.into_iter().flatten().collect())
    }

    async fn default_branch(&self, repository: &Repository) -> Outcome<Option<Branch>> {
        let path = ["projects", &repository.organization, "repos", &repository.name, "branches", "default"];
        // An empty repository answers with no body.
        BRANCH.read_if_found(self.0.client.get(&path, &[]).await?.found()?.filter(|reply| !reply.body.is_empty()))
    }

    async fn branches(&self, repository: &Repository) -> Outcome<Vec<Branch>> {
        let path = ["projects", &repository.organization, "repos", &repository.name, "branches"];
        BRANCH.read_all(&self.0.client.list(&path, FULL_PAGES, Paging::Offset).await?)
    }

    async fn has_path(&self, repository: &Repository, branch: &Branch, path: &str) -> Outcome<bool> {
        let query = [FULL_PAGES, &[("at", &branch.name), ("type", "true")]].concat();
        self.0
            .client
            .finds(&["projects", &repository.organization, "repos", &repository.name, "browse"], path, &query)
            .await
    }
}

impl PullRequests for BitbucketServer<'_> {
    async fn pull_requests(&self) -> Outcome<Option<Vec<PullRequest>>> {
        let Visit { client, source, .. } = self.0;
        let path = ["projects", &source.project, "repos", &source.repo, "pull-requests"];
        PULL.read_all(client.list_if_found(&path, FULL_PAGES, Paging::Offset).await?)
    }
}
