//! The rows of `scmProvider`: one for each branch that passes the filters.

use futures::future::try_join_all;

use super::{
    Outcome,
    filter::{self, Filter},
    shortened,
    visit::Visit,
};
use crate::template::{self, Param, Params};

pub struct Repository {
    pub organization: String,
    pub name: String,
    pub id: Param,
    pub url: String,
    pub default_branch: String,
    pub labels: Vec<String>,
}

pub struct Branch {
    pub name: String,
    pub sha: String,
}

/// A forge that lists repositories.
pub trait Repositories: Sync {
    fn list(&self) -> impl Future<Output = Outcome<Vec<Repository>>> + Send;

    /// `None` where the controller takes a missing branch for no row rather than for an error.
    fn default_branch(&self, repository: &Repository) -> impl Future<Output = Outcome<Option<Branch>>> + Send;

    fn branches(&self, repository: &Repository) -> impl Future<Output = Outcome<Vec<Branch>>> + Send;

    fn has_path(
        &self,
        repository: &Repository,
        branch: &Branch,
        path: &str,
    ) -> impl Future<Output = Outcome<bool>> + Send;
}

pub async fn rows(forge: impl Repositories, visit: &Visit<'_>) -> Outcome<Vec<Params>> {
    let (by_branch, mut by_repository): (Vec<_>, Vec<_>) =
        Filter::compile_all(&visit.generator.filters)?.into_iter().partition(Filter::is_about_branches);
    by_repository.retain(Filter::is_about_repositories);
    let search = Search { forge, visit, by_repository, by_branch };
    let repositories = search.forge.list().await?;
    Ok(try_join_all(repositories.iter().map(|repository| search.rows_of(repository))).await?.concat())
}

/// A row must pass one of the repository filters and one of the branch filters, where there are any.
struct Search<'a, F> {
    forge: F,
    visit: &'a Visit<'a>,
    by_repository: Vec<Filter<'a>>,
    by_branch: Vec<Filter<'a>>,
}

impl<F: Repositories> Search<'_, F> {
    async fn rows_of(&self, repository: &Repository) -> Outcome<Vec<Params>> {
        let objections = self.by_repository.iter().map(|filter| filter.rejects_repository(repository));
        if let Some(why) = filter::rejection(objections) {
            self.visit.leave_out(format!("repository {}", repository.name), why);
            return Ok(Vec::new());
        }
        let branches = self.branches(repository).await?;
        let verdicts = try_join_all(branches.iter().map(|branch| self.passes(repository, branch))).await?;
        Ok(branches
            .iter()
            .zip(verdicts)
            .filter(|(_, passes)| *passes)
            .map(|(branch, _)| row(repository, branch))
            .collect())
    }

    async fn branches(&self, repository: &Repository) -> Outcome<Vec<Branch>> {
        let (branches, lack) = match self.visit.source.all_branches {
            true => (self.forge.branches(repository).await?, "has no branches"),
            false => (Vec::from_iter(self.forge.default_branch(repository).await?), "lacks its default branch"),
        };
        if branches.is_empty() {
            self.visit.skip(&repository.name, lack);
        }
        Ok(branches)
    }

    async fn passes(&self, repository: &Repository, branch: &Branch) -> Outcome<bool> {
        let mut objections = Vec::new();
        for filter in &self.by_branch {
            match self.objection(filter, repository, branch).await? {
                Some(why) => objections.push(why),
                None => return Ok(true),
            }
        }
        if !objections.is_empty() {
            self.visit.leave_out(format!("branch {} of {}", branch.name, repository.name), objections.join("; "));
        }
        Ok(objections.is_empty())
    }

    async fn objection(
        &self,
        filter: &Filter<'_>,
        repository: &Repository,
        branch: &Branch,
    ) -> Outcome<Option<String>> {
        if let Some(why) = filter.rejects_repository(repository).or_else(|| filter.rejects_branch(&branch.name)) {
            return Ok(Some(why));
        }
        for (paths, must_exist) in [(&filter.spec.paths_exist, true), (&filter.spec.paths_do_not_exist, false)] {
            for path in paths.as_deref().unwrap_or_default() {
                if self.forge.has_path(repository, branch, path.trim_end_matches('/')).await? != must_exist {
                    let state = if must_exist { "does not exist" } else { "exists" };
                    return Ok(Some(filter.objection(&format!("{path} {state}"))));
                }
            }
        }
        Ok(None)
    }
}

fn row(repository: &Repository, branch: &Branch) -> Params {
    let texts: [(&str, &str); 9] = [
        ("organization", &repository.organization),
        ("repository", &repository.name),
        ("url", &repository.url),
        ("labels", &repository.labels.join(",")),
        ("branch", &branch.name),
        ("branchNormalized", &template::normalize(&branch.name)),
        ("sha", &branch.sha),
        ("short_sha", shortened(&branch.sha, 8)),
        ("short_sha_7", shortened(&branch.sha, 7)),
    ];
    texts
        .into_iter()
        .map(|(key, text)| (key.into(), text.into()))
        .chain([("repository_id".into(), repository.id.clone())])
        .collect()
}
