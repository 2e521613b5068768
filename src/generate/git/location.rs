//! Where a repository is read from.

use std::{fmt, path::PathBuf, sync::LazyLock};

use regex::Regex;

use crate::{generate::Cause, text, world::World};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    /// A clone that the user named in place of the URL.
    Local(PathBuf),
    Remote(String),
}

impl Location {
    /// Anyone may have written the URL, so it must name another machine: no path, option or helper program.
    pub fn of(url: &str, world: &World) -> Result<Self, Cause> {
        static REMOTE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?-u)^(?:(?:https?|ssh|git)://(?:[\w%][!-.0-~]*@)?[\w\[]|\w[\w.-]*@\w[\w.-]*:[\w/~])[!-~]*$")
                .expect("the pattern is valid")
        });
        let options = world.options();
        match options.local_repos.iter().find(|(each, _)| canonical(each) == canonical(url)) {
            Some((_, directory)) => Ok(Self::Local(directory.clone())),
            None if options.known_commits.is_some() => Err(Cause::unknown("the demo reads no repository")),
            None if url.is_empty() => Err(Cause::fails("it has no repoURL")),
            None if REMOTE.is_match(url) && !url.contains("{{") => Ok(Self::Remote(url.to_owned())),
            None => Err(Cause::unknown(format!(
                "{} is not an HTTP, SSH or git URL; to read a local clone, pass --repo URL=DIR",
                text::mask_urls(url)
            ))),
        }
    }

    pub fn is_remote(&self) -> bool {
        matches!(self, Self::Remote(_))
    }
}

/// As Argo CD compares URLs, for which `git@host:path` is `ssh://git@host/path`.
fn canonical(url: &str) -> String {
    let url = url.trim().trim_end_matches('/').trim_end_matches(".git").to_lowercase();
    if url.contains("://") { url } else { format!("ssh://{}", url.replacen(':', "/", 1)) }
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Local(directory) => write!(f, "the clone in {}", directory.display()),
            Self::Remote(url) => f.write_str(&text::mask_urls(url)),
        }
    }
}
