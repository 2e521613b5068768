//! Azure DevOps. The controller asks for each list once, without paging.

use super::BranchLayout;
use crate::{
    generate::forge::{
        Outcome,
        http::{Item, Reply},
        pulls::{self, Layout, PullRequest, PullRequests},
        repositories::{Branch, Repositories, Repository},
        visit::Visit,
    },
    template::Param,
};

/// Old enough for Azure DevOps Server 2019, and has every field that is read.
const API_VERSION: (&str, &str) = ("api-version", "5.0");
const NO_REPOSITORY: &str = "GitRepositoryNotFoundException";
const BRANCH: BranchLayout = BranchLayout { name: "/name", sha: "/commit/commitId" };
const PULL: Layout = Layout {
    number: "/pullRequestId",
    branch: "/sourceRefName",
    target: "/targetRefName",
    sha: "/lastMergeSourceCommit/commitId",
    author: "/createdBy/uniqueName",
    labels: |pull| Some(pull.texts("/labels", "/name")),
};

pub struct Azure<'a> {
    pub visit: &'a Visit<'a>,
}

impl Azure<'_> {
    async fn get(&self, path: &[&str], query: &[(&str, &str)]) -> Outcome<Reply> {
        let Visit { client, source, .. } = self.visit;
        client
            .get(&[&[&source.owner, &source.project, "_apis", "git"], path].concat(), &[query, &[API_VERSION]].concat())
            .await
    }

    async fn branch_stats(&self, repository: &Repository, query: &[(&str, &str)]) -> Outcome<Option<Reply>> {
        self.get(&["repositories", &repository.name, "stats", "branches"], query)
            .await?
            .unless("typeKey", &[NO_REPOSITORY])
    }

    /// The one list covers the whole project, so other repositories' pull requests can crowd these out.
    async fn warn_if_more_than(&self, read: usize) {
        let beyond = self.get(&["pullrequests"], &[("$skip", &read.to_string()), ("$top", "1")]).await;
        if beyond.and_then(|reply| reply.item()?.take_list("/value")).is_ok_and(|more| !more.is_empty()) {
            self.visit.warn_of_more(read, "pull requests of the whole project");
        }
    }

    fn pull_request(&self, item: &Item) -> Outcome<Option<PullRequest>> {
        if [PULL.sha, PULL.branch, PULL.target].iter().any(|part| item.text(part).is_empty()) {
            let subject = format!("pull request #{}", item.number(PULL.number)?);
            self.visit.leave_out(subject, "lacks a branch or a merge source commit");
            return Ok(None);
        }
        let pull = PULL.read(item)?;
        let author = pull.author.split('@').next().unwrap_or_default().to_owned();
        Ok(Some(PullRequest { branch: short_name(&pull.branch), target: short_name(&pull.target), author, ..pull }))
    }
}

fn short_name(reference: &str) -> String {
    reference.replacen("refs/heads/", "", 1)
}

impl Repositories for Azure<'_> {
    async fn list(&self) -> Outcome<Vec<Repository>> {
        let mut repositories = Vec::new();
        for item in self.get(&["repositories"], &[]).await?.item()?.take_list("/value")? {
            let (name, default_branch) = (item.required("/name")?, short_name(&item.text("/defaultBranch")));
            if default_branch.is_empty() {
                self.visit.skip(&name, "has no default branch");
                continue;
            }
            let (id, url) = (Param::Opaque(item.required("/id")?.into()), item.required("/remoteUrl")?);
            repositories.push(Repository {
                organization: self.visit.source.owner.clone(),
                name,
                id,
                url,
                default_branch,
                labels: Vec::new(),
            });
        }
        Ok(repositories)
    }

    async fn default_branch(&self, repository: &Repository) -> Outcome<Option<Branch>> {
        BRANCH.read_if_found(self.branch_stats(repository, &[("name", &repository.default_branch)]).await?)
    }

    async fn branches(&self, repository: &Repository) -> Outcome<Vec<Branch>> {
        let Some(reply) = self.branch_stats(repository, &[]).await? else { return Ok(Vec::new()) };
        BRANCH.read_all(&reply.json()?.take_list("/value")?)
    }

    async fn has_path(&self, repository: &Repository, branch: &Branch, path: &str) -> Outcome<bool> {
        let (id, query) = (repository.id.to_string(), [("path", path), ("versionDescriptor.version", &branch.name)]);
        Ok(self
            .get(&["repositories", &id, "items"], &query)
            .await?
            .unless("typeKey", &["GitItemNotFoundException"])?
            .is_some())
    }
}

impl PullRequests for Azure<'_> {
    async fn pull_requests(&self) -> Outcome<Option<Vec<PullRequest>>> {
        let reply = self.get(&["pullrequests"], &[]).await?;
        let Some(reply) = reply.unless("message", &["The following project does not exist"])? else { return Ok(None) };
        let items = reply.json()?.take_list("/value")?;
        self.warn_if_more_than(items.len()).await;
        let ours = items.iter().filter(|item| item.text("/repository/name") == self.visit.source.repo);
        let all = ours.filter_map(|item| self.pull_request(item).transpose()).collect::<Outcome<_>>()?;
        Ok(Some(pulls::with_labels(all, self.visit)))
    }
}
