//! Bitbucket Cloud. The controller reads only the first page of a repository's branches.

use super::{BranchLayout, clone_link};
use crate::generate::{
    Cause,
    forge::{
        Outcome,
        http::{Item, Paging},
        pulls::{Layout, PullRequest, PullRequests},
        repositories::{Branch, Repositories, Repository},
        visit::Visit,
    },
};

const BRANCH: BranchLayout = BranchLayout { name: "/name", sha: "/target/hash" };
const PULL: Layout = Layout {
    number: "/id",
    branch: "/source/branch/name",
    target: "/destination/branch/name",
    sha: "/source/commit/hash",
    author: "/author/nickname",
    labels: |_| None,
};

pub struct BitbucketCloud<'a> {
    pub visit: &'a Visit<'a>,
}

impl BitbucketCloud<'_> {
    fn repository(&self, item: &Item) -> Outcome<Repository> {
        let (name, protocol) = (item.required("/slug")?, self.visit.by_protocol("ssh", "https")?);
        Ok(Repository {
            organization: self.visit.source.owner.clone(),
            id: item.text("/uuid").into(),
            url: clone_link(item, protocol)
                .ok_or_else(|| Cause::fails(format!("{name} has no {protocol} clone link")))?,
            default_branch: item.text("/mainbranch/name"),
            labels: Vec::new(),
            name,
        })
    }
}

impl Repositories for BitbucketCloud<'_> {
    async fn list(&self) -> Outcome<Vec<Repository>> {
        let items = self
            .visit
            .client
            .list(&["repositories", &self.visit.source.owner], &[("role", "member")], Paging::NextUrl)
            .await?;
        items.iter().map(|item| self.repository(item)).collect()
    }

    async fn default_branch(&self, repository: &Repository) -> Outcome<Option<Branch>> {
        let mut path = vec!["repositories", &repository.organization, &repository.name, "refs", "branches"];
        path.extend(repository.default_branch.split('/'));
        BRANCH.read(&self.visit.client.get(&path, &[]).await?.item()?).map(Some)
    }

    async fn branches(&self, repository: &Repository) -> Outcome<Vec<Branch>> {
        let first = self
            .visit
            .client
            .get(&["repositories", &repository.organization, &repository.name, "refs", "branches"], &[])
            .await?;
        let page = self.visit.client.read_on(first, Paging::NextUrl, |_| false).await?;
        if page.has_more {
            self.visit.warn_of_more(page.items.len(), &format!("branches of {}", repository.name));
        }
        BRANCH.read_all(&page.items)
    }

    async fn has_path(&self, repository: &Repository, branch: &Branch, path: &str) -> Outcome<bool> {
        let commit = ["repositories", &repository.organization, &repository.name, "src", &branch.sha];
        self.visit.client.finds(&commit, path, &[("format", "meta")]).await
    }
}

impl PullRequests for BitbucketCloud<'_> {
    async fn pull_requests(&self) -> Outcome<Option<Vec<PullRequest>>> {
        let Visit { client, source, .. } = self.visit;
        PULL.read_all(
            client
                .list_if_found(&["repositories", &source.owner, &source.repo, "pullrequests"], &[], Paging::NextUrl)
                .await?,
        )
    }
}
