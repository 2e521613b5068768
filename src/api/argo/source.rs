//! Where an app's manifests come from, and at which revisions.

use itertools::{EitherOrBoth, Itertools};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{model::Str, text};

/// Kept whole, since an operation must carry a source's every field.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Source(pub Value);

impl Source {
    pub fn field(&self, key: &str) -> &str {
        self.0[key].as_str().unwrap_or_default()
    }

    pub fn repo_url(&self) -> &str {
        self.field("repoURL")
    }

    pub fn path(&self) -> &str {
        self.field("path")
    }

    pub fn chart(&self) -> &str {
        self.field("chart")
    }

    pub fn target_revision(&self) -> &str {
        Some(self.field("targetRevision")).filter(|revision| !revision.is_empty()).unwrap_or("HEAD")
    }
}

/// `revision` for an app with one source, `revisions` for one with several.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Revisions {
    pub revision: Str,
    pub revisions: Vec<Str>,
}

impl Revisions {
    /// One for each source.
    pub fn all(&self) -> &[Str] {
        if self.revisions.is_empty() && !self.revision.is_empty() {
            std::slice::from_ref(&self.revision)
        } else {
            &self.revisions
        }
    }

    pub fn short(&self) -> String {
        short_revisions(self.all())
    }

    /// With each chosen revision in place of its source's. One that is missing or empty changes nothing.
    pub fn overridden_by(&self, chosen: &[String]) -> Vec<Str> {
        let pick = |pair| match pair {
            EitherOrBoth::Both(own, "") | EitherOrBoth::Left(own) => Some(Str::clone(own)),
            EitherOrBoth::Right("") => None,
            EitherOrBoth::Both(_, chosen) | EitherOrBoth::Right(chosen) => Some(chosen.into()),
        };
        self.all().iter().zip_longest(chosen.iter().map(String::as_str)).filter_map(pick).collect()
    }
}

/// Joined by commas, with commit hashes shortened.
pub fn short_revisions<'a, S: AsRef<str> + ?Sized + 'a>(revisions: impl IntoIterator<Item = &'a S>) -> String {
    revisions.into_iter().map(|revision| text::short_revision(revision.as_ref())).join(",")
}
