//! The rows of `pullRequest`: one for each pull request that has the labels and passes a filter.

use super::{
    Outcome,
    filter::{self, Filter},
    http::Item,
    shortened,
    visit::Visit,
};
use crate::{
    generate::Cause,
    template::{self, Param, Params},
};

const SLUG_LENGTH: usize = 50;

pub struct PullRequest {
    pub number: i64,
    pub title: String,
    pub branch: String,
    pub target: String,
    pub sha: String,
    pub author: String,
    /// `None` is Go's nil list.
    pub labels: Option<Vec<String>>,
}

/// A forge that lists pull requests.
pub trait PullRequests: Sync {
    /// `None` if the repository is not found.
    fn pull_requests(&self) -> impl Future<Output = Outcome<Option<Vec<PullRequest>>>> + Send;
}

/// Where a forge's JSON keeps each part of a pull request.
pub struct Layout {
    pub number: &'static str,
    pub branch: &'static str,
    pub target: &'static str,
    pub sha: &'static str,
    pub author: &'static str,
    pub labels: fn(&Item) -> Option<Vec<String>>,
}

impl Layout {
    pub fn read(&self, item: &Item) -> Outcome<PullRequest> {
        Ok(PullRequest {
            number: item.number(self.number)?,
            title: item.text("/title"),
            branch: item.required(self.branch)?,
            target: item.text(self.target),
            sha: item.text(self.sha),
            author: item.text(self.author),
            labels: (self.labels)(item),
        })
    }

    pub fn read_all(&self, items: Option<Vec<Item>>) -> Outcome<Option<Vec<PullRequest>>> {
        items.map(|items| items.iter().map(|item| self.read(item)).collect()).transpose()
    }
}

/// Leaves out those that lack one of the set's `labels`, for forges that cannot be asked to.
pub fn with_labels(mut pulls: Vec<PullRequest>, visit: &Visit) -> Vec<PullRequest> {
    pulls.retain(|pull| {
        let lacking = visit.source.labels.iter().find(|label| !pull.labels.iter().flatten().any(|each| each == *label));
        lacking.map(|label| visit.leave_out(pull.name(), format!("lacks the label {label}"))).is_none()
    });
    pulls
}

pub async fn rows(forge: impl PullRequests, visit: &Visit<'_>, is_go: bool) -> Outcome<Vec<Params>> {
    let filters = Filter::compile_all(&visit.generator.filters)?;
    let Some(mut pulls) = forge.pull_requests().await? else {
        let missing = format!(
            "{} answers 404: the repository does not exist, or is hidden from this credential",
            visit.client.host()
        );
        if !visit.generator.continue_on_repo_not_found_error {
            return Err(Cause::unknown(missing));
        }
        visit.warn(format!("{missing}; under continueOnRepoNotFoundError that means no rows"));
        return Ok(Vec::new());
    };
    pulls.retain(|pull| {
        let rejection = filter::rejection(filters.iter().map(|filter| filter.rejects_pull(pull)));
        rejection.map(|why| visit.leave_out(pull.name(), why)).is_none()
    });
    Ok(pulls.iter().map(|pull| pull.row(is_go)).collect())
}

impl PullRequest {
    fn name(&self) -> String {
        format!("pull request #{} ({})", self.number, self.branch)
    }

    fn row(&self, is_go: bool) -> Params {
        let slug = |branch: &str| template::slug(&branch.replace('_', "-"), SLUG_LENGTH);
        let texts: [(&str, &str); 10] = [
            ("number", &self.number.to_string()),
            ("title", &self.title),
            ("author", &self.author),
            ("branch", &self.branch),
            ("branch_slug", &slug(&self.branch)),
            ("target_branch", &self.target),
            ("target_branch_slug", &slug(&self.target)),
            ("head_sha", &self.sha),
            ("head_short_sha", shortened(&self.sha, 8)),
            ("head_short_sha_7", shortened(&self.sha, 7)),
        ];
        let labels = self.labels.clone().map_or(Param::Texts(None), Param::texts);
        texts
            .into_iter()
            .map(|(key, text)| (key.into(), text.into()))
            .chain(is_go.then(|| ("labels".into(), labels)))
            .collect()
    }
}
