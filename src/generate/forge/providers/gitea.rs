//! Gitea and Forgejo. The controller reads the first page of every list, and no more.

use futures::future::try_join_all;

use super::{BranchLayout, github::PULL};
use crate::{
    generate::forge::{
        Outcome,
        http::{Item, Paging, Reply},
        pulls::{self, PullRequest, PullRequests},
        repositories::{Branch, Repositories, Repository},
        visit::Visit,
    },
    template::Param,
};

/// A limit of zero leaves the size to the server.
const FIRST_PAGE: &[(&str, &str)] = &[("limit", "0"), ("page", "1")];
const BRANCH: BranchLayout = BranchLayout { name: "/name", sha: "/commit/id" };

pub struct Gitea<'a> {
    pub visit: &'a Visit<'a>,
}

impl Gitea<'_> {
    async fn items(&self, reply: Reply, what: &str) -> Outcome<Vec<Item>> {
        let total = reply.number_in("x-total-count").unwrap_or(0);
        let page = self.visit.client.read_on(reply, Paging::Headers, |_| false).await?;
        if page.has_more || total > page.items.len() as u64 {
            self.visit.warn_of_more(page.items.len(), what);
        }
        Ok(page.items)
    }

    async fn list_in(&self, repository: &str, what: &str) -> Outcome<Vec<Item>> {
        let reply = self.visit.client.get(&["repos", &self.visit.source.owner, repository, what], FIRST_PAGE).await?;
        // An empty repository's branches are null.
        if reply.status.is_success() && reply.body.trim() == "null" {
            return Ok(Vec::new());
        }
        self.items(reply, &format!("{what} of {repository}")).await
    }

    async fn repository(&self, item: &Item) -> Outcome<Option<Repository>> {
        let name = item.required("/name")?;
        let repository = Repository {
            organization: self.visit.source.owner.clone(),
            id: Param::Int(item.number("/id")?),
            url: item.text(self.visit.by_protocol("/ssh_url", "/html_url")?),
            default_branch: item.text("/default_branch"),
            labels: self.list_in(&name, "labels").await?.iter().map(|label| label.text("/name")).collect(),
            name,
        };
        Ok(super::unless_archived(repository, item, self.visit))
    }
}

impl Repositories for Gitea<'_> {
    async fn list(&self) -> Outcome<Vec<Repository>> {
        let reply = self.visit.client.get(&["orgs", &self.visit.source.owner, "repos"], FIRST_PAGE).await?;
        let items = self.items(reply, "repositories").await?;
        Ok(try_join_all(items.iter().map(|item| self.repository(item))).await?.into_iter().flatten().collect())
    }

    async fn default_branch(&self, repository: &Repository) -> Outcome<Option<Branch>> {
        let path = ["repos", &repository.organization, &repository.name, "branches", &repository.default_branch];
        BRANCH.read(&self.visit.client.get(&path, &[]).await?.item()?).map(Some)
    }

    async fn branches(&self, repository: &Repository) -> Outcome<Vec<Branch>> {
        BRANCH.read_all(&self.list_in(&repository.name, "branches").await?)
    }

    async fn has_path(&self, repository: &Repository, branch: &Branch, path: &str) -> Outcome<bool> {
        let contents = ["repos", &repository.organization, &repository.name, "contents"];
        self.visit.client.finds(&contents, path.strip_prefix('/').unwrap_or(path), &[("ref", &branch.name)]).await
    }
}

impl PullRequests for Gitea<'_> {
    async fn pull_requests(&self) -> Outcome<Option<Vec<PullRequest>>> {
        let Visit { client, source, .. } = self.visit;
        let query = [FIRST_PAGE, &[("state", "open")]].concat();
        let Some(reply) = client.get(&["repos", &source.owner, &source.repo, "pulls"], &query).await?.found()? else {
            return Ok(None);
        };
        Ok(PULL
            .read_all(Some(self.items(reply, "pull requests").await?))?
            .map(|all| pulls::with_labels(all, self.visit)))
    }
}
