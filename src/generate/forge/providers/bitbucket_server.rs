//! Bitbucket Server and Data Center. The controller addresses a repository by its name, not its slug.

use futures::future::try_join_all;

use super::{BranchLayout, clone_link};
use crate::{
    generate::forge::{
        Outcome,
        http::{Item, Paging},
        pulls::{Layout, PullRequest, PullRequests},
        repositories::{Branch, Repositories, Repository},
        visit::Visit,
    },
    template::Param,
};

const FULL_PAGES: &[(&str, &str)] = &[("limit", "100")];
const BRANCH: BranchLayout = BranchLayout { name: "/displayId", sha: "/latestCommit" };
const PULL: Layout = Layout {
    number: "/id",
    branch: "/fromRef/displayId",
    target: "/toRef/displayId",
    sha: "/fromRef/latestCommit",
    author: "/author/user/name",
    labels: |_| Some(Vec::new()),
};

pub struct BitbucketServer<'a> {
    pub visit: &'a Visit<'a>,
}

impl BitbucketServer<'_> {
    /// One without a default branch is skipped even under `allBranches`.
    async fn repository(&self, item: &Item) -> Outcome<Option<Repository>> {
        let repository = Repository {
            organization: item.required("/project/key")?,
            name: item.required("/name")?,
            id: Param::Int(item.number("/id")?),
            url: clone_link(item, self.visit.by_protocol("ssh", "http")?).unwrap_or_default(),
            default_branch: String::new(),
            labels: Vec::new(),
        };
        if self.visit.source.all_branches && self.default_branch(&repository).await?.is_none() {
            self.visit.skip(&repository.name, "has no default branch");
            return Ok(None);
        }
        Ok(Some(repository))
    }
}

impl Repositories for BitbucketServer<'_> {
    async fn list(&self) -> Outcome<Vec<Repository>> {
        let items = self
            .visit
            .client
            .list(&["projects", &self.visit.source.project, "repos"], FULL_PAGES, Paging::Offset)
            .await?;
        Ok(try_join_all(items.iter().map(|item| self.repository(item))).await?.into_iter().flatten().collect())
    }

    async fn default_branch(&self, repository: &Repository) -> Outcome<Option<Branch>> {
        let path = ["projects", &repository.organization, "repos", &repository.name, "branches", "default"];
        // An empty repository answers with no body.
        BRANCH.read_if_found(self.visit.client.get(&path, &[]).await?.found()?.filter(|reply| !reply.body.is_empty()))
    }

    async fn branches(&self, repository: &Repository) -> Outcome<Vec<Branch>> {
        let path = ["projects", &repository.organization, "repos", &repository.name, "branches"];
        BRANCH.read_all(&self.visit.client.list(&path, FULL_PAGES, Paging::Offset).await?)
    }

    async fn has_path(&self, repository: &Repository, branch: &Branch, path: &str) -> Outcome<bool> {
        let query = [FULL_PAGES, &[("at", &branch.name), ("type", "true")]].concat();
        self.visit
            .client
            .finds(&["projects", &repository.organization, "repos", &repository.name, "browse"], path, &query)
            .await
    }
}

impl PullRequests for BitbucketServer<'_> {
    async fn pull_requests(&self) -> Outcome<Option<Vec<PullRequest>>> {
        let Visit { client, source, .. } = self.visit;
        let path = ["projects", &source.project, "repos", &source.repo, "pull-requests"];
        PULL.read_all(client.list_if_found(&path, FULL_PAGES, Paging::Offset).await?)
    }
}
