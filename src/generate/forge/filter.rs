//! A generator's `filters`. The fields of one filter must all hold, and it is enough to pass one filter.

use regex::Regex;

use super::{Outcome, pulls::PullRequest, repositories::Repository, spec};
use crate::template;

/// Each `rejects_` method gives the filter's objection, if it has one.
pub struct Filter<'a> {
    index: usize,
    pub spec: &'a spec::Filter,
    repository: Pattern<'a>,
    label: Pattern<'a>,
    branch: Pattern<'a>,
    target_branch: Pattern<'a>,
    title: Pattern<'a>,
}

impl<'a> Filter<'a> {
    pub fn compile_all(specs: &'a [spec::Filter]) -> Outcome<Vec<Self>> {
        let compile = |(index, spec): (usize, &'a spec::Filter)| {
            Ok(Self {
                index,
                spec,
                repository: Pattern::new("repositoryMatch", &spec.repository_match)?,
                label: Pattern::new("labelMatch", &spec.label_match)?,
                branch: Pattern::new("branchMatch", &spec.branch_match)?,
                target_branch: Pattern::new("targetBranchMatch", &spec.target_branch_match)?,
                title: Pattern::new("titleMatch", &spec.title_match)?,
            })
        };
        specs.iter().enumerate().map(compile).collect()
    }

    pub fn is_about_repositories(&self) -> bool {
        self.spec.repository_match.is_some() || self.spec.label_match.is_some()
    }

    pub fn is_about_branches(&self) -> bool {
        self.spec.branch_match.is_some() || self.spec.paths_exist.is_some() || self.spec.paths_do_not_exist.is_some()
    }

    pub fn rejects_repository(&self, repository: &Repository) -> Option<String> {
        let why = self.repository.rejects(&[&repository.name]).or_else(|| self.label.rejects(&repository.labels))?;
        Some(self.objection(&why))
    }

    pub fn rejects_branch(&self, name: &str) -> Option<String> {
        self.branch.rejects(&[name]).map(|why| self.objection(&why))
    }

    pub fn rejects_pull(&self, pull: &PullRequest) -> Option<String> {
        let fields = [(&self.branch, &pull.branch), (&self.target_branch, &pull.target), (&self.title, &pull.title)];
        fields.into_iter().find_map(|(pattern, text)| pattern.rejects(&[text])).map(|why| self.objection(&why))
    }

    pub fn objection(&self, why: &str) -> String {
        format!("fails filters[{}]: {why}", self.index)
    }
}

/// What the filters say against something, unless one of them lets it pass or there are none.
pub fn rejection(objections: impl IntoIterator<Item = Option<String>>) -> Option<String> {
    let all: Vec<_> = objections.into_iter().collect::<Option<_>>()?;
    (!all.is_empty()).then(|| all.join("; "))
}

/// One of a filter's regular expressions, which may be absent.
struct Pattern<'a> {
    field: &'static str,
    compiled: Option<(&'a str, Regex)>,
}

impl<'a> Pattern<'a> {
    fn new(field: &'static str, source: &'a Option<String>) -> Outcome<Self> {
        let compiled = source.as_deref().map(|source| template::regex::compile(source).map(|regex| (source, regex)));
        Ok(Self { field, compiled: compiled.transpose()? })
    }

    /// Why, if none of the texts matches.
    fn rejects(&self, texts: &[impl AsRef<str>]) -> Option<String> {
        let (source, regex) = self.compiled.as_ref()?;
        (!texts.iter().any(|text| regex.is_match(text.as_ref())))
            .then(|| format!("{} {source} does not match", self.field))
    }
}
