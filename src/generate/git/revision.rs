//! Which commit a revision names, by the repo-server's rules.

use std::collections::BTreeMap;

use crate::template::semver::{Constraint, Version};

/// A repository's references by name, each with the commit to which it leads.
pub(super) struct References(BTreeMap<String, String>);

impl References {
    /// From the lines of `ls-remote` or `show-ref`, where an annotated tag is followed by its commit.
    pub fn parse(listing: &str) -> Self {
        let pairs = listing.lines().filter_map(|line| line.split_once([' ', '\t'])).filter(|(id, _)| is_full_id(id));
        Self(pairs.map(|(id, name)| (name.trim_end_matches("^{}").to_owned(), id.to_owned())).collect())
    }

    pub fn resolve(&self, revision: &str) -> Option<&str> {
        let name = if revision.is_empty() { "HEAD" } else { self.highest_tag(revision).unwrap_or(revision) };
        // A clone knows most branches only as its origin's.
        let tracking = format!("refs/remotes/origin/{}", name.trim_start_matches("refs/heads/"));
        let mut names = ["", "refs/heads/", "refs/tags/", "refs/"]
            .map(|prefix| format!("{prefix}{name}"))
            .into_iter()
            .chain([tracking]);
        let by_id = || self.0.values().find(|id| is_short_id(name) && id.starts_with(&name.to_lowercase()));
        names.find_map(|name| self.0.get(&name)).or_else(by_id).map(String::as_str)
    }

    /// The highest tag that the revision admits, if it is a constraint and not itself a version.
    fn highest_tag(&self, revision: &str) -> Option<&str> {
        let constraint = Constraint::parse(revision).filter(|_| Version::parse(revision).is_none())?;
        let tags = self.0.keys().filter_map(|name| name.strip_prefix("refs/tags/"));
        let versions = tags.filter_map(|tag| Some((Version::parse(tag)?, tag)));
        versions
            .filter(|(version, _)| constraint.allows(version))
            .rev()
            .max_by(|(one, _), (other, _)| one.cmp(other))
            .map(|(_, tag)| tag)
    }
}

pub(super) fn is_full_id(text: &str) -> bool {
    matches!(text.len(), 40 | 64) && is_short_id(text)
}

pub(super) fn is_short_id(text: &str) -> bool {
    text.len() >= 7 && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
