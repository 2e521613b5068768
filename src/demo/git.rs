//! Pretend repositories, known by the last part of their URL. Each has one branch.

use std::collections::{BTreeMap, HashMap};

use serde_json::Value;

use super::stage::digest;
use crate::api::argo::Source;

#[derive(Default)]
pub struct Git(HashMap<String, Vec<Commit>>);

pub struct Commit {
    pub sha: String,
    description: String,
    pub manifests: Vec<Value>,
}

impl Git {
    pub fn commit(&mut self, repository: &str, description: String, manifests: Vec<Value>) {
        let commits = self.0.entry(repository.to_owned()).or_default();
        let sha = (0..5).map(|part| format!("{:08x}", digest((repository, commits.len(), part)) as u32)).collect();
        commits.push(Commit { sha, description, manifests });
    }

    /// Every commit's subject, author and date, by its id.
    pub fn descriptions(&self) -> BTreeMap<String, String> {
        self.0.values().flatten().map(|commit| (commit.sha.clone(), commit.description.clone())).collect()
    }

    /// An empty revision is the source's own.
    pub fn resolve(&self, source: &Source, revision: &str) -> Option<&Commit> {
        let commits = self.0.get(source.repo_url().rsplit('/').next()?.trim_end_matches(".git"))?;
        match if revision.is_empty() { source.target_revision() } else { revision } {
            "main" | "HEAD" => commits.last(),
            sha => commits.iter().find(|commit| commit.sha.starts_with(sha)),
        }
    }
}
