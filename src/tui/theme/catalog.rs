//! The built-in themes and the user's own, and which of them is in use.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use itertools::Itertools;

use super::{Theme, depth, palette::Palette};
use crate::settings::{
    Depth, Error, Settings, Word,
    document::{self, Entry},
};

macro_rules! built_in {
    ($($name:literal),* $(,)?) => { &[$(($name, include_str!(concat!("../../../themes/", $name, ".toml")))),*] };
}

/// The first is the default.
const BUILT_IN: &[(&str, &str)] = built_in![
    "terminal",
    "dark",
    "light",
    "high-contrast",
    "colorblind",
    "catppuccin",
    "catppuccin-latte",
    "dracula",
    "gruvbox",
    "nord",
    "solarized",
    "solarized-light",
    "tokyo-night",
];

/// Never empty.
#[derive(Debug)]
pub struct Themes {
    pub(super) all: Vec<Theme>,
    pub(super) current: usize,
}

impl Themes {
    pub fn load(settings: &Settings) -> Result<Self, Error> {
        Self::at_depth(settings, depth::detect(settings.colors))
    }

    pub(super) fn at_depth(settings: &Settings, depth: Depth) -> Result<Self, Error> {
        let mut palettes = Palettes::default();
        for (name, text) in BUILT_IN {
            palettes.add(name, &document::parse(name, text.as_bytes())?)?;
        }
        let terminal = palettes.0[0].1;
        let built_in = palettes.clone();
        for path in settings.themes_folder.as_deref().map(theme_files).transpose()?.unwrap_or_default() {
            palettes.add_over(
                &built_in,
                &path.file_stem().unwrap_or_default().to_string_lossy(),
                &document::read(&path)?,
            )?;
        }
        let written = settings.theme.as_ref().map(|name| palettes.named(name)).transpose()?;
        let picked = settings.picked_theme.as_ref().and_then(|name| palettes.position(name));
        // Rounded to 16 colours whose values we cannot know, a palette would lose its contrast.
        let showable = |palette: Palette| match depth {
            Depth::None => Palette::default(),
            Depth::Basic if palette.needs_more_than_16() => terminal,
            _ => palette.reduced(depth),
        };
        let theme = |(name, palette)| Theme { name, palette: showable(palette), depth, ascii: settings.ascii };
        Ok(Self { all: palettes.0.into_iter().map(theme).collect(), current: picked.or(written).unwrap_or(0) })
    }

    pub fn current(&self) -> &Theme {
        &self.all[self.current]
    }
}

#[derive(Clone, Default)]
struct Palettes(Vec<(String, Palette)>);

impl Palettes {
    fn add(&mut self, name: &str, file: &[Entry]) -> Result<(), Error> {
        self.0.push((name.to_owned(), apply(file, Palette::default())?));
        Ok(())
    }

    /// A user's theme starts from the built-in one that it extends, else its namesake, else the default.
    fn add_over(&mut self, built_in: &Self, name: &str, file: &[Entry]) -> Result<(), Error> {
        let base = match file.iter().find(|entry| entry.key.text == "extends") {
            Some(extends) => built_in.named(&extends.word()?)?,
            None => built_in.position(name).unwrap_or(0),
        };
        let palette = apply(file, built_in.0[base].1)?;
        match self.position(name) {
            Some(at) => self.0[at].1 = palette,
            None => self.0.push((name.to_owned(), palette)),
        }
        Ok(())
    }

    fn position(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|(each, _)| each == name)
    }

    fn named(&self, name: &Word) -> Result<usize, Error> {
        self.position(&name.text).ok_or_else(|| name.unknown("theme", self.0.iter().map(|(name, _)| name.as_str())))
    }
}

fn apply(file: &[Entry], base: Palette) -> Result<Palette, Error> {
    file.iter().try_fold(base, |palette, entry| match entry.key.text.as_str() {
        "colors" => palette.overridden(entry),
        "extends" => Ok(palette),
        role if role.parse::<super::Role>().is_ok() => Err(entry.key.error(format!("`{role}` belongs under [colors]"))),
        _ => Err(entry.key.unknown("key", ["version", "extends", "colors"])),
    })
}

fn theme_files(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let is_theme = |path: &PathBuf| {
        let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        path.extension().is_some_and(|extension| extension == "toml") && !is_hidden
    };
    match fs::read_dir(folder).and_then(|files| files.map_ok(|file| file.path()).collect::<io::Result<Vec<_>>>()) {
        Ok(paths) => Ok(paths.into_iter().filter(is_theme).sorted().collect()),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        Err(error) => Err(Error::in_file(folder, error)),
    }
}
