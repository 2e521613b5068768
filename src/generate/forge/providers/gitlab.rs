//! GitLab.

use super::{BranchLayout, github::FULL_PAGES};
use crate::{
    generate::forge::{
        Outcome,
        http::{Item, Paging, Reply},
        pulls::{Layout, PullRequest, PullRequests},
        repositories::{Branch, Repositories, Repository},
        visit::Visit,
    },
    template::Param,
};

const BRANCH: BranchLayout = BranchLayout { name: "/name", sha: "/commit/id" };
const PULL: Layout = Layout {
    number: "/iid",
    branch: "/source_branch",
    target: "/target_branch",
    sha: "/sha",
    author: "/author/username",
    labels: |pull| Some(pull.texts("/labels", "")),
};

pub struct GitLab<'a> {
    pub visit: &'a Visit<'a>,
}

impl GitLab<'_> {
    fn repository(&self, project: &Item) -> Outcome<Repository> {
        let topics = project.texts("/topics", "");
        Ok(Repository {
            organization: project.required("/namespace/full_path")?,
            name: project.required("/path")?,
            id: Param::Int(project.number("/id")?),
            url: project.text(self.visit.by_protocol("/ssh_url_to_repo", "/http_url_to_repo")?),
            default_branch: project.text("/default_branch"),
            labels: if topics.is_empty() { project.texts("/tag_list", "") } else { topics },
        })
    }

    async fn get(&self, repository: &Repository, path: &[&str], query: &[(&str, &str)]) -> Outcome<Option<Reply>> {
        let id = repository.id.to_string();
        self.visit.client.get(&[&["projects", &id, "repository"], path].concat(), query).await?.found()
    }
}

impl Repositories for GitLab<'_> {
    async fn list(&self) -> Outcome<Vec<Repository>> {
        let Visit { client, source, .. } = self.visit;
        let (subgroups, shared) =
            (source.include_subgroups.to_string(), source.include_shared_projects.unwrap_or(true).to_string());
        let mut query =
            [FULL_PAGES, &[("include_subgroups", &subgroups), ("with_shared", &shared), ("topic", &source.topic)]]
                .concat();
        query.extend(source.include_archived_repos.then_some(("archived", "true")));
        let first = client.get(&["groups", &source.owner, "projects"], &query).await?;
        // GitLab leaves out the total for long lists, and the controller then stops.
        let projects = client
            .read_on(first, Paging::Headers, |page| page.number_in("x-page") < page.number_in("x-total-pages"))
            .await?;
        if projects.has_more {
            self.visit.warn_of_more(projects.items.len(), "projects");
        }
        projects.items.iter().map(|project| self.repository(project)).collect()
    }

    async fn default_branch(&self, repository: &Repository) -> Outcome<Option<Branch>> {
        BRANCH.read_if_found(self.get(repository, &["branches", &repository.default_branch], &[]).await?)
    }

    async fn branches(&self, repository: &Repository) -> Outcome<Vec<Branch>> {
        let Some(first) = self.get(repository, &["branches"], FULL_PAGES).await? else { return Ok(Vec::new()) };
        BRANCH.read_all(&self.visit.client.read_on(first, Paging::Headers, |_| true).await?.items)
    }

    async fn has_path(&self, repository: &Repository, branch: &Branch, path: &str) -> Outcome<bool> {
        let at = ("ref", branch.name.as_str());
        Ok(self.get(repository, &["files", path], &[at]).await?.is_some()
            || self.get(repository, &["tree"], &[("path", path), at]).await?.is_some())
    }
}

impl PullRequests for GitLab<'_> {
    async fn pull_requests(&self) -> Outcome<Option<Vec<PullRequest>>> {
        let Visit { client, source, .. } = self.visit;
        let labels = source.labels.join(",");
        let mut query = [FULL_PAGES, &[("labels", &labels), ("state", &source.pull_request_state)]].concat();
        query.retain(|(_, value)| !value.is_empty());
        PULL.read_all(
            client.list_if_found(&["projects", &source.project, "merge_requests"], &query, Paging::Headers).await?,
        )
    }
}
