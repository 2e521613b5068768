//! Reads commits and files from a local clone, or from a cache that holds only what was asked for: one commit deep,
//! with no file that is not read.

use std::{
    collections::{BTreeMap, HashSet},
    fs::{DirBuilder, File},
    os::unix::fs::DirBuilderExt,
    path::{Path, PathBuf},
    sync::Arc,
};

use etcetera::BaseStrategy;
use itertools::Itertools;
use parking_lot::Mutex;

use super::{
    Location,
    command::Git,
    revision::{References, is_full_id, is_short_id},
    tree::{Blob, Entry, Tree},
};

/// The error is git's own complaint.
type Outcome<T> = Result<T, String>;

pub(super) struct Repository<'a> {
    location: &'a Location,
    directory: PathBuf,
    queue: Arc<Queue>,
}

/// Those who read one repository at once take turns, and each turn fetches what all of them want.
#[derive(Default)]
struct Queue {
    turn: tokio::sync::Mutex<()>,
    /// Files by their commit.
    wanted: Mutex<BTreeMap<String, HashSet<Blob>>>,
}

const FETCH: &[&str] =
    &["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none"];

impl<'a> Repository<'a> {
    pub async fn open(location: &'a Location) -> Outcome<Self> {
        static QUEUES: Mutex<BTreeMap<PathBuf, Arc<Queue>>> = Mutex::new(BTreeMap::new());
        let directory = match location {
            Location::Local(directory) => directory.clone(),
            Location::Remote(url) => cache_directory(url)?,
        };
        let queue = QUEUES.lock().entry(directory.clone()).or_default().clone();
        let repository = Self { location, directory, queue };
        if location.is_remote() {
            repository.create_cache().await?;
        }
        Ok(repository)
    }

    async fn create_cache(&self) -> Outcome<()> {
        let _turn = self.queue.turn.lock().await;
        if !self.directory.join("objects").exists() {
            let _lock = lock(&self.directory).await?;
            self.local().text(&["init", "--quiet", "--bare", "--template="]).await?;
        }
        Ok(())
    }

    /// Finds and fetches the commit. `None` if the repository has no such revision.
    pub async fn commit(&self, revision: &str) -> Outcome<Option<String>> {
        let id = if is_full_id(revision) {
            revision.to_lowercase()
        } else {
            let listing = if self.location.is_remote() {
                self.remote().text(&["ls-remote", "origin"]).await?
            } else {
                self.local().text(&["show-ref", "--head", "--dereference"]).await?
            };
            match References::parse(&listing).resolve(revision) {
                Some(id) => id.to_owned(),
                None if is_short_id(revision) => return self.search(revision).await,
                None => return Ok(None),
            }
        };
        let _turn = self.queue.turn.lock().await;
        if self.location.is_remote() && self.find(&id).await.is_none() {
            self.fetch(&["--depth=1", "origin", &format!("+{id}:refs/commits/{id}")], "").await?;
        }
        Ok(self.find(&id).await)
    }

    /// A server is asked for whole ids only, so a short one takes the history.
    async fn search(&self, short_id: &str) -> Outcome<Option<String>> {
        let _turn = self.queue.turn.lock().await;
        if self.location.is_remote() && self.find(short_id).await.is_none() {
            let depth = format!("--depth={}", i32::MAX);
            self.fetch(&[&depth, "origin", "+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*"], "").await?;
        }
        Ok(self.find(short_id).await)
    }

    async fn find(&self, id: &str) -> Option<String> {
        let found = self.local().text(&["rev-parse", "--quiet", "--verify", &format!("{id}^{{commit}}")]).await;
        found.ok().map(|line| line.trim().to_owned())
    }

    pub async fn tree(&self, commit: String) -> Outcome<Tree> {
        let listing = self.local().text(&["ls-tree", "-r", "-t", "-z", "--full-tree", &commit]).await?;
        let (mut entries, mut links, mut link_blobs) = (BTreeMap::new(), Vec::new(), Vec::new());
        for (facts, path) in listing.split('\0').filter_map(|line| line.split_once('\t')) {
            let entry = match facts.split(' ').collect_tuple() {
                Some(("120000", _, id)) => {
                    links.push(path.to_owned());
                    link_blobs.push(id.into());
                    continue;
                }
                Some((_, "blob", id)) => Entry::File(id.into()),
                Some((_, "commit", _)) => Entry::Submodule,
                _ => Entry::Directory,
            };
            entries.insert(path.to_owned(), entry);
        }
        let targets = self.contents(&commit, &link_blobs).await?;
        entries.extend(
            links.into_iter().zip(targets.iter().map(|target| Entry::Link(String::from_utf8_lossy(target).into()))),
        );
        Ok(Tree::new(self.location.clone(), commit, entries))
    }

    /// The contents of these files of the commit, in order.
    pub async fn contents(&self, commit: &str, blobs: &[Blob]) -> Outcome<Vec<Vec<u8>>> {
        if blobs.is_empty() {
            return Ok(Vec::new());
        }
        if self.location.is_remote() {
            self.queue.wanted.lock().entry(commit.to_owned()).or_default().extend(blobs.iter().cloned());
        }
        let _turn = self.queue.turn.lock().await;
        self.fetch_wanted(commit).await?;
        let batch = self.local().run(&["cat-file", "--batch"], &(blobs.iter().join("\n") + "\n")).await?;
        let mut rest = batch.as_slice();
        blobs.iter().map(|blob| next_in_batch(&mut rest).ok_or_else(|| format!("the file {blob} is missing"))).collect()
    }

    async fn fetch_wanted(&self, commit: &str) -> Outcome<()> {
        let wanted = self.queue.wanted.lock().get(commit).cloned().unwrap_or_default();
        if wanted.is_empty() {
            return Ok(());
        }
        let objects =
            self.local().text(&["rev-list", "--objects", "--no-object-names", "--missing=print", "-1", commit]).await?;
        let missing =
            objects.lines().filter_map(|line| line.strip_prefix('?')).filter(|id| wanted.contains(*id)).join("\n");
        if !missing.is_empty() {
            self.fetch(&["--stdin", "origin"], &(missing + "\n")).await?;
        }
        if let Some(still) = self.queue.wanted.lock().get_mut(commit) {
            still.retain(|blob| !wanted.contains(blob));
        }
        Ok(())
    }

    /// The subject, the author and the date, in one line.
    pub async fn describe(&self, commit: &str) -> Outcome<String> {
        let line =
            self.local().text(&["log", "-1", "--no-show-signature", "--format=%s (%an, %as)", commit, "--"]).await?;
        Ok(line.trim().to_owned())
    }

    async fn fetch(&self, arguments: &[&str], input: &str) -> Outcome<()> {
        let _lock = lock(&self.directory).await?;
        // Telling the server which commits we have would make it think that we have their files.
        let arguments = [&["-c", "fetch.negotiationAlgorithm=noop"], FETCH, arguments].concat();
        self.remote().run(&arguments, input).await.map(drop)
    }

    fn local(&self) -> Git {
        let git = Git::at(&self.directory);
        if self.location.is_remote() { git.bare() } else { git }
    }

    fn remote(&self) -> Git {
        match self.location {
            Location::Remote(url) => self.local().with_origin(url),
            Location::Local(_) => self.local(),
        }
    }
}

/// Takes `ID TYPE SIZE\nCONTENT\n` off the output of `cat-file --batch`.
fn next_in_batch(rest: &mut &[u8]) -> Option<Vec<u8>> {
    let (header, body) = rest.split_at(memchr::memchr(b'\n', rest)? + 1);
    let size = str::from_utf8(header).ok()?.split_whitespace().nth(2)?.parse().ok()?;
    let (content, after) = body.split_at_checked(size)?;
    *rest = after.get(1..)?;
    Some(content.to_vec())
}

fn cache_directory(url: &str) -> Outcome<PathBuf> {
    let cache = etcetera::choose_base_strategy().map_err(|error| error.to_string())?.cache_dir();
    let digest = ring::digest::digest(&ring::digest::SHA256, url.as_bytes());
    let directory = cache.join("syncdeck/git").join(data_encoding::HEXLOWER.encode(&digest.as_ref()[..16]));
    let created = DirBuilder::new().recursive(true).mode(0o700).create(&directory);
    created.map_err(|error| format!("{} cannot be made: {error}", directory.display()))?;
    Ok(directory)
}

/// Keeps another syncdeck from writing to the cache until the file is dropped.
async fn lock(directory: &Path) -> Outcome<File> {
    let path = directory.join("syncdeck.lock");
    let locked = tokio::task::spawn_blocking(|| File::create(path).and_then(|file| file.lock().map(|()| file))).await;
    locked
        .map_err(|error| error.to_string())?
        .map_err(|error| format!("{} cannot be locked: {error}", directory.display()))
}
