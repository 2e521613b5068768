//! The paths of one commit, and which of them a pattern finds in a checkout of it.

use std::{collections::BTreeMap, ops::Bound, sync::Arc};

use super::{Dialect, Glob, Location};
use crate::generate::Cause;

/// An object's id.
pub type Blob = Arc<str>;

pub struct Tree {
    pub location: Location,
    pub commit: String,
    entries: BTreeMap<String, Entry>,
    /// The paths of the links and submodules, which are few.
    detours: Vec<String>,
}

pub(super) enum Entry {
    File(Blob),
    Directory,
    Link(String),
    Submodule,
}

/// Where a path leads once its links are followed.
enum Target<'a> {
    File(&'a Blob),
    Directory(String),
    InSubmodule,
    Outside,
    Nowhere,
}

/// As many links as Linux follows.
const MOST_LINKS: usize = 40;

impl Tree {
    pub(super) fn new(location: Location, commit: String, mut entries: BTreeMap<String, Entry>) -> Self {
        // The controller looks at a checkout, which has this too.
        entries.insert(".git".to_owned(), Entry::Directory);
        let detours = entries.iter().filter(|(_, entry)| matches!(entry, Entry::Link(_) | Entry::Submodule));
        Self { location, commit, detours: detours.map(|(path, _)| path.clone()).collect(), entries }
    }

    /// Links to directories are not followed.
    pub fn directories(&self, glob: &Glob) -> Result<Vec<&str>, Cause> {
        self.check_submodules(glob)?;
        let directories =
            self.starting_with(glob.prefix()).filter(|(_, entry)| matches!(entry, Entry::Directory | Entry::Submodule));
        Ok(directories.map(|(path, _)| path.as_str()).filter(|path| glob.matches(path)).collect())
    }

    /// Each matching file, under the path by which it matched.
    pub fn files(&self, glob: &Glob) -> Result<Vec<(String, &Blob)>, Cause> {
        let in_checkout = glob.dialect == Dialect::DoubleStar;
        let listed = self.starting_with(glob.prefix()).filter(|(_, entry)| match entry {
            Entry::Directory => in_checkout,
            Entry::File(_) => !glob.needs_directory(),
            Entry::Link(_) | Entry::Submodule => true,
        });
        let mut paths: Vec<String> = listed.map(|(path, _)| path).filter(|path| glob.matches(path)).cloned().collect();
        if in_checkout {
            self.check_submodules(glob)?;
            paths.extend(self.behind_links(glob));
        }
        let mut files = Vec::new();
        for path in paths {
            match self.follow(&path) {
                Target::File(blob) => files.push((path, blob)),
                Target::Outside if in_checkout => {}
                Target::Outside => return Err(Cause::unknown(format!("{path} is a link that leaves the repository"))),
                Target::InSubmodule => return Err(Cause::unknown(format!("{path} is a link into a submodule"))),
                Target::Directory(_) => {
                    return Err(Cause::Fails(format!("the pattern matches {path}, which is a directory")));
                }
                Target::Nowhere => {
                    return Err(Cause::Fails(format!("the pattern matches {path}, a link that leads nowhere")));
                }
            }
        }
        Ok(files)
    }

    fn starting_with(&self, prefix: &str) -> impl Iterator<Item = (&String, &Entry)> {
        let from = self.entries.range::<str, _>((Bound::Included(prefix), Bound::Unbounded));
        from.take_while(move |(path, _)| path.starts_with(prefix))
    }

    fn check_submodules(&self, glob: &Glob) -> Result<(), Cause> {
        let is_submodule = |path: &&String| matches!(self.entries.get(*path), Some(Entry::Submodule));
        match self.detours.iter().filter(is_submodule).find(|path| glob.reaches_into(path)) {
            Some(path) => Err(Cause::unknown(format!("the pattern reaches into the submodule {path}"))),
            None => Ok(()),
        }
    }

    /// The matches that lie in a directory to which a link leads.
    fn behind_links(&self, glob: &Glob) -> Vec<String> {
        let mut found = Vec::new();
        for link in self.detours.iter().filter(|link| glob.reaches_into(link)) {
            if let Target::Directory(real) = self.follow(link) {
                let prefix = if real.is_empty() { real } else { real + "/" };
                let paths = self.starting_with(&prefix).map(|(path, _)| format!("{link}/{}", &path[prefix.len()..]));
                found.extend(paths.filter(|path| glob.matches(path)));
            }
        }
        found
    }

    fn follow(&self, path: &str) -> Target<'_> {
        let (mut reached, mut ahead, mut links): (Vec<&str>, Vec<&str>, _) =
            (Vec::new(), path.rsplit('/').collect(), 0);
        while let Some(segment) = ahead.pop() {
            match segment {
                "" | "." => continue,
                ".." if reached.pop().is_none() => return Target::Outside,
                ".." => continue,
                _ => reached.push(segment),
            }
            match self.entries.get(&reached.join("/")) {
                Some(Entry::File(blob)) if ahead.is_empty() => return Target::File(blob),
                Some(Entry::Submodule) if !ahead.is_empty() => return Target::InSubmodule,
                Some(Entry::Directory | Entry::Submodule) => {}
                Some(Entry::Link(target)) if target.starts_with('/') => return Target::Outside,
                Some(Entry::Link(target)) if links < MOST_LINKS => {
                    links += 1;
                    reached.pop();
                    ahead.extend(target.rsplit('/'));
                }
                _ => return Target::Nowhere,
            }
        }
        Target::Directory(reached.join("/"))
    }
}
