//! What the dashboard saves. It has a file of its own, so that the user's `config.toml` is never rewritten.

use std::{collections::BTreeMap, fs, io, io::Write, path::Path};

use serde::Serialize;

use super::document::{self, Error, FORMAT_VERSION};

#[derive(Debug, Default, Serialize)]
pub struct State {
    version: i64,
    pub theme: Option<String>,
    /// The theme that `config.toml` named when this one was picked.
    pub picked_over: Option<String>,
    pub filters: BTreeMap<String, String>,
}

impl State {
    pub fn read(path: &Path) -> Result<Self, Error> {
        let mut state = Self { version: FORMAT_VERSION, ..Self::default() };
        for entry in document::read(path)? {
            match entry.key.text.as_str() {
                "theme" => state.theme = Some(entry.text()?),
                "picked_over" => state.picked_over = Some(entry.text()?),
                "filters" => state.filters = entry.pairs()?,
                _ => return Err(entry.key.unknown("key", ["version", "theme", "picked_over", "filters"])),
            }
        }
        Ok(state)
    }

    /// Reads the file afresh, so that what another dashboard saved meanwhile is kept.
    pub fn update(path: Option<&Path>, change: impl FnOnce(&mut Self)) -> Result<(), Error> {
        let path = path.ok_or_else(|| Error::in_file(Path::new("state.toml"), "there is no home folder to save in"))?;
        let mut state = Self::read(path)?;
        change(&mut state);
        state.write(path).map_err(|error| Error::in_file(path, error))
    }

    fn write(&self, path: &Path) -> io::Result<()> {
        let folder = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        let mut file = tempfile::NamedTempFile::new_in(folder)?;
        file.write_all(toml::to_string(self).map_err(io::Error::other)?.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    }
}
