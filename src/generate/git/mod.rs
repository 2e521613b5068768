//! Git repositories, as questions to the world.

mod command;
mod glob;
mod location;
mod repository;
mod revision;
mod tree;

use std::{sync::Arc, time::Duration};

pub(super) use glob::{Dialect, Glob};
pub(super) use location::Location;
use repository::Repository;
use serde_json::Value;
use tree::Blob;
pub(super) use tree::Tree;

use super::{Cause, pace::LONG};
use crate::{
    cluster::Cluster,
    model::{Read, Unread},
    text::{self, yaml},
    world::{Probe, World},
};

/// The paths at a revision, which is looked up again after `lifetime`.
pub(super) fn tree(location: Location, revision: &str, lifetime: Duration, world: &World) -> Result<Arc<Tree>, Cause> {
    world.probe(Listing { location, revision: revision.to_owned(), lifetime })?.as_ref().clone()
}

/// These files of the tree as YAML, in order.
pub(super) fn documents<'a>(
    tree: &Tree,
    blobs: impl Iterator<Item = &'a Blob>,
    world: &World,
) -> Read<Arc<Vec<Result<Value, Cause>>>> {
    world.probe(Documents {
        location: tree.location.clone(),
        commit: tree.commit.clone(),
        blobs: blobs.cloned().collect(),
    })
}

/// A commit's subject, author and date, in one line.
pub fn describe_commit(repo_url: &str, sha: &str, world: &World) -> Read<String> {
    if !revision::is_short_id(sha) {
        return Err(Unread::Failed(format!("{sha} is not a commit id")));
    }
    if let Some(known) = &world.options().known_commits {
        let line = known.iter().find(|(id, _)| id.starts_with(sha)).map(|(_, line)| line.clone());
        return line.ok_or_else(|| Unread::Missing(format!("there is no commit {sha}")));
    }
    let location = Location::of(repo_url, world).map_err(Unread::failed)?;
    Ok(world.probe(Description { location, sha: sha.to_owned() })?.to_string())
}

fn unreadable(location: &Location) -> impl Fn(String) -> Unread {
    move |complaint| Unread::Failed(format!("{location} cannot be read: {complaint}"))
}

#[derive(PartialEq, Eq, Hash)]
struct Listing {
    location: Location,
    revision: String,
    lifetime: Duration,
}

impl Probe for Listing {
    type Answer = Result<Arc<Tree>, Cause>;

    fn leaves_cluster(&self) -> bool {
        self.location.is_remote()
    }

    fn lifetime(&self) -> Duration {
        self.lifetime
    }

    async fn run(&self, _: &Cluster) -> Read<Self::Answer> {
        let read = async {
            let repository = Repository::open(&self.location).await?;
            let absent = || format!("{} has no revision {}", self.location, self.revision);
            Ok(match repository.commit(&self.revision).await? {
                Some(commit) => Ok(Arc::new(repository.tree(commit).await?)),
                None if self.location.is_remote() => Err(Cause::Fails(absent())),
                // The repository itself may have what a clone lacks.
                None => Err(Cause::unknown(absent())),
            })
        };
        read.await.map_err(unreadable(&self.location))
    }
}

#[derive(PartialEq, Eq, Hash)]
struct Documents {
    location: Location,
    commit: String,
    blobs: Vec<Blob>,
}

impl Probe for Documents {
    type Answer = Vec<Result<Value, Cause>>;

    fn leaves_cluster(&self) -> bool {
        self.location.is_remote()
    }

    fn lifetime(&self) -> Duration {
        LONG
    }

    async fn run(&self, _: &Cluster) -> Read<Self::Answer> {
        let read = async { Repository::open(&self.location).await?.contents(&self.commit, &self.blobs).await };
        let contents = read.await.map_err(unreadable(&self.location))?;
        let parsed = tokio::task::spawn_blocking(move || contents.iter().map(|content| document(content)).collect());
        parsed.await.map_err(Unread::failed)
    }
}

fn document(content: &[u8]) -> Result<Value, Cause> {
    let text = text::decode(content).ok_or_else(|| Cause::fails("the file is not text"))?;
    yaml::read(&text).map_err(|error| Cause::of_yaml("the file", &error))
}

#[derive(PartialEq, Eq, Hash)]
struct Description {
    location: Location,
    sha: String,
}

impl Probe for Description {
    type Answer = String;

    fn leaves_cluster(&self) -> bool {
        self.location.is_remote()
    }

    fn lifetime(&self) -> Duration {
        LONG
    }

    async fn run(&self, _: &Cluster) -> Read<String> {
        let read = async {
            let repository = Repository::open(&self.location).await?;
            let commit = repository.commit(&self.sha).await?.ok_or_else(|| format!("it has no commit {}", self.sha))?;
            repository.describe(&commit).await
        };
        read.await.map_err(unreadable(&self.location))
    }
}
