//! Saves to a new file in the current folder.

use std::{
    fs::{self, File, OpenOptions},
    io,
    os::unix::fs::OpenOptionsExt,
    path::{Path, PathBuf},
};

use itertools::Itertools;

use crate::model::{Text, Tone};

const MAX_STEM: usize = 80;

/// Writes `STEM.EXTENSION`, or `STEM-2.EXTENSION` and so on, for its owner alone, and returns what to tell the user.
/// It never overwrites. The stem may come from a cluster: only its letters and digits are used.
pub fn to_new_file(stem: &str, extension: &str, write: impl FnOnce(&mut File) -> io::Result<()>) -> Text {
    match save_in(Path::new(""), stem, extension, write) {
        Ok(path) => Tone::Good.on(format!("saved to {}", path.display())),
        Err(error) => Tone::Bad.on(format!("not saved: {error}")),
    }
}

fn save_in(
    folder: &Path,
    stem: &str,
    extension: &str,
    write: impl FnOnce(&mut File) -> io::Result<()>,
) -> io::Result<PathBuf> {
    let mut stem = stem.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty()).join("-");
    stem.truncate(MAX_STEM);
    let stem = if stem.is_empty() { "syncdeck" } else { &stem };
    let mut path = folder.join(format!("{stem}.{extension}"));
    let mut copy = 1;
    let mut file = loop {
        match OpenOptions::new().write(true).create_new(true).mode(0o600).open(&path) {
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                copy += 1;
                path = folder.join(format!("{stem}-{copy}.{extension}"));
            }
            opened => break opened?,
        }
    };
    // Half a file would pass for a whole one.
    write(&mut file).inspect_err(|_| drop(fs::remove_file(&path)))?;
    Ok(path)
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn a_name_stays_in_the_folder_and_overwrites_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let save =
            |stem, text: &str| save_in(folder.path(), stem, "log", |file| file.write_all(text.as_bytes())).unwrap();
        assert_eq!(save("../../-etc/pass wd", "first"), folder.path().join("etc-pass-wd.log"));
        assert_eq!(save("etc pass\x1bwd", "second"), folder.path().join("etc-pass-wd-2.log"));
        assert_eq!(save("..", ""), folder.path().join("syncdeck.log"));
        assert_eq!(fs::read_to_string(folder.path().join("etc-pass-wd.log")).unwrap(), "first");
        assert!(save_in(folder.path(), "full", "log", |_| Err(io::ErrorKind::StorageFull.into())).is_err());
        assert!(!folder.path().join("full.log").exists());
    }
}
