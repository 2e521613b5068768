//! Reads what `--from` names: files, folders, standard input and recordings.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Read},
    path::{Path, PathBuf},
};

use itertools::Itertools;

use super::{LaunchError, recording};
use crate::{
    api::Object,
    model::{Ref, Time},
    offline::{self, Store},
    text,
    world::Shared,
};

const LARGEST_FILE: u64 = 1 << 30;
const TOO_LARGE: &str = "it is larger than 1 GiB";
const EXTENSIONS: [&str; 3] = ["yaml", "yml", "json"];
const DEEPEST_FOLDER: usize = 16;

/// What `--from` holds.
#[derive(Default)]
pub(super) struct Saved {
    pub store: Store,
    pub newest: Option<Time>,
    pub recorded_until: Option<Time>,
    pub kept: Vec<(Ref, Shared)>,
}

type Cause = Box<dyn std::error::Error>;

impl Saved {
    pub fn read(paths: &[PathBuf], at: Option<Time>) -> Result<Self, LaunchError> {
        let mut saved = Self::default();
        paths.iter().try_for_each(|path| saved.add_path(path, at, 0))?;
        if at.is_some() && saved.recorded_until.is_none() {
            return Err(LaunchError::NoRecording);
        }
        Ok(saved)
    }

    fn add_path(&mut self, path: &Path, at: Option<Time>, depth: usize) -> Result<(), LaunchError> {
        let failed = |cause: Cause| LaunchError::File { path: path.to_owned(), cause: cause.to_string() };
        if path == Path::new("-") {
            return self.add(io::stdin().lock(), at).map_err(failed);
        }
        if !path.is_dir() {
            return open_within_limit(path).and_then(|file| self.add(BufReader::new(file), at)).map_err(failed);
        }
        if depth > DEEPEST_FOLDER {
            return Err(failed(format!("folders are nested more than {DEEPEST_FOLDER} deep").into()));
        }
        let entries =
            fs::read_dir(path).and_then(|entries| entries.map_ok(|entry| entry.path()).collect::<io::Result<Vec<_>>>());
        let is_hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        let has_objects = |path: &Path| {
            path.extension().is_some_and(|found| EXTENSIONS.iter().any(|each| found.eq_ignore_ascii_case(each)))
        };
        let wanted = entries
            .map_err(|error| failed(error.into()))?
            .into_iter()
            .filter(|path| !is_hidden(path) && (path.is_dir() || has_objects(path)));
        wanted.sorted().try_for_each(|path| self.add_path(&path, at, depth + 1))
    }

    fn add(&mut self, mut input: impl BufRead, at: Option<Time>) -> Result<(), Cause> {
        if recording::is_recording(input.fill_buf()?) {
            let replay = recording::open(input, at)?;
            for value in replay.objects {
                self.store.load(
                    value["apiVersion"].as_str().unwrap_or_default(),
                    Object::from_value(offline::CONTEXT, &value)?,
                );
            }
            self.kept.extend(replay.kept);
            self.recorded_until = self.recorded_until.max(Some(replay.now));
            return Ok(());
        }
        let mut bytes = Vec::new();
        if input.take(LARGEST_FILE + 1).read_to_end(&mut bytes)? as u64 > LARGEST_FILE {
            return Err(TOO_LARGE.into());
        }
        let text = text::decode(&bytes).ok_or("it is neither UTF-8 nor UTF-16")?;
        for (api_version, object) in offline::objects_in(&text)? {
            self.newest = self.newest.max(offline::newest_time(&object));
            self.store.load(&api_version, object);
        }
        Ok(())
    }
}

fn open_within_limit(path: &Path) -> Result<File, Cause> {
    let file = File::open(path)?;
    if file.metadata()?.len() > LARGEST_FILE { Err(TOO_LARGE.into()) } else { Ok(file) }
}
