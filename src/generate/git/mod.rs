//! Git repositories, as questions to the world.

mod command;
mod glob;
mod location;
mod repository;
mod revision;
mod tree;

use std::{sync::Arc, time::Duration};

pub use glob::{Dialect, Glob};
pub(super) use location::Location;
use repository::Repository;
use serde_json::Value;
use tree::Blob;
pub(super) use tree::Tree;

use super::Cause;
use crate::{
    cluster::Cluster,
    model::{Read, Unread},
    text::yaml,
    world::{Probe, World},
};

/// The lifetime of what cannot change.
const LONG: Duration = Duration::from_secs(24 * 3600);

/// The paths at a revision, which is looked up again after `requeue`.
pub(super) fn tree(location: Location, revision: &str, requeue: Duration, world: &World) -> Result<Arc<Tree>, Cause> {
    let lifetime = requeue.clamp(Duration::from_secs(10), LONG);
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

/// Is loading for a moment, so that a URL is not contacted letter by letter as it is typed.
pub(super) fn pause(url: &str, world: &World) -> Read<()> {
    world.probe(Pause(url.to_owned())).map(drop)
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
    match (str::from_utf8(content), content) {
        (Ok(text), _) => yaml::read(text).map_err(|error| Cause::of_yaml("the file", &error)),
        (_, [0xff, 0xfe, ..] | [0xfe, 0xff, ..]) => Err(Cause::unknown("the file is in UTF-16")),
        _ => Err(Cause::fails("the file is not text")),
    }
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

#[derive(PartialEq, Eq, Hash)]
struct Pause(String);

impl Probe for Pause {
    type Answer = ();

    fn lifetime(&self) -> Duration {
        LONG
    }

    async fn run(&self, _: &Cluster) -> Read<()> {
        tokio::time::sleep(Duration::from_millis(1500)).await;
        Ok(())
    }
}
