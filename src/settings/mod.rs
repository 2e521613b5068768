//! The user's files: `config.toml`, which is only ever read, and the state that the dashboard saves.

pub mod document;
mod state;
mod step_out;

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use document::Entry;
pub use document::{Error, Word};
use etcetera::BaseStrategy;
use state::State;
pub use step_out::StepOut;

#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub readonly_contexts: Vec<String>,
    /// An Argo CD destination's name or server URL, and the kubeconfig context that reaches it.
    pub destinations: BTreeMap<String, String>,
    pub allowed_hosts: BTreeSet<String>,
    pub argocd_namespace: Option<String>,
    /// The web UI's address, where `argocd-cm` does not give it.
    pub argocd_url: Option<String>,
    pub theme: Option<Word>,
    /// The picker's choice, which stands in for `theme` until that is edited.
    pub picked_theme: Option<String>,
    pub colors: Depth,
    pub ascii: bool,
    pub mouse: bool,
    pub bell: bool,
    pub keys: Vec<Binding>,
    pub columns: Vec<Columns>,
    /// Those of `config.toml` and those saved from the dashboard.
    pub filters: BTreeMap<String, String>,
    pub commands: Vec<StepOut>,
    /// Where the user's own themes are.
    pub themes_folder: Option<PathBuf>,
    /// The names under `[filters]`, which saving must not shadow.
    written_filters: Vec<Word>,
    state_file: Option<PathBuf>,
}

/// How many colours the terminal shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase")]
pub enum Depth {
    #[default]
    Auto,
    TrueColor,
    #[strum(serialize = "256")]
    Indexed,
    #[strum(serialize = "16")]
    Basic,
    None,
}

/// The keys for a command, as written. The keymap gives them meaning.
#[derive(Clone, Debug)]
pub struct Binding {
    pub command: Word,
    pub keys: Vec<Word>,
}

/// Further columns for a kind's list, as written.
#[derive(Clone, Debug)]
pub struct Columns {
    pub kind: Word,
    pub ids: Vec<Word>,
}

#[derive(strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
enum Key {
    Version,
    ReadonlyContexts,
    Destinations,
    AllowedHosts,
    ArgocdNamespace,
    ArgocdUrl,
    Theme,
    Colors,
    Ascii,
    Mouse,
    Bell,
    Keys,
    Columns,
    Filters,
    Commands,
}

impl Settings {
    /// Reads the user's files. With none, or no home folder, every setting has its default.
    pub fn load() -> Result<Self, Error> {
        let Ok(folders) = etcetera::choose_base_strategy() else { return Self::from_entries(&[]) };
        let state = folders.state_dir().unwrap_or_else(|| folders.data_dir());
        Self::load_from(&folders.config_dir().join("syncdeck"), &state.join("syncdeck"))
    }

    pub fn load_from(config_folder: &Path, state_folder: &Path) -> Result<Self, Error> {
        let mut settings = Self::from_entries(&document::read(&config_folder.join("config.toml"))?)?;
        let state_file = state_folder.join("state.toml");
        let state = State::read(&state_file)?;
        settings.picked_theme = state.theme.filter(|_| state.picked_over == settings.written_theme());
        settings.filters = state.filters.into_iter().chain(settings.filters).collect();
        settings.themes_folder = Some(config_folder.join("themes"));
        settings.state_file = Some(state_file);
        Ok(settings)
    }

    /// Settings from the text of a `config.toml`, with nowhere to save.
    #[cfg(test)]
    pub fn parse(text: &str) -> Result<Self, Error> {
        Self::from_entries(&document::parse("config.toml", text.as_bytes())?)
    }

    fn from_entries(entries: &[Entry]) -> Result<Self, Error> {
        let mut settings = Self { mouse: true, ..Self::default() };
        entries.iter().try_for_each(|entry| settings.set(entry))?;
        Ok(settings)
    }

    fn set(&mut self, entry: &Entry) -> Result<(), Error> {
        match entry.key.choice("setting")? {
            Key::Version => {}
            Key::ReadonlyContexts => self.readonly_contexts = entry.texts()?,
            Key::Destinations => self.destinations = without_strays(entry)?.pairs()?,
            Key::AllowedHosts => self.allowed_hosts = entry.words()?.into_iter().map(host).collect::<Result<_, _>>()?,
            Key::ArgocdNamespace => self.argocd_namespace = Some(entry.text()?),
            Key::ArgocdUrl => self.argocd_url = Some(web_address(entry.word()?)?),
            Key::Theme => self.theme = Some(entry.word()?),
            Key::Colors => self.colors = entry.word()?.choice("colour depth")?,
            Key::Ascii => self.ascii = entry.flag()?,
            Key::Mouse => self.mouse = entry.flag()?,
            Key::Bell => self.bell = entry.flag()?,
            Key::Keys => self.keys = lists(without_strays(entry)?, |command, keys| Binding { command, keys })?,
            Key::Columns => self.columns = lists(without_strays(entry)?, |kind, ids| Columns { kind, ids })?,
            Key::Filters => {
                self.filters = without_strays(entry)?.pairs()?;
                self.written_filters = entry.table()?.iter().map(|filter| filter.key.clone()).collect();
            }
            Key::Commands => self.commands = entry.items().iter().map(StepOut::read).collect::<Result<_, _>>()?,
        }
        Ok(())
    }

    /// Remembers a filter under a name. An empty filter forgets the name.
    pub fn save_filter(&mut self, name: &str, filter: &str) -> Result<(), Error> {
        if let Some(written) = self.written_filters.iter().find(|written| written.text == name) {
            return Err(written.error(format!("the filter `{name}` is defined here; edit it, or choose another name")));
        }
        let set = |filters: &mut BTreeMap<String, String>| match filter {
            "" => drop(filters.remove(name)),
            _ => drop(filters.insert(name.to_owned(), filter.to_owned())),
        };
        State::update(self.state_file.as_deref(), |state| set(&mut state.filters))?;
        set(&mut self.filters);
        Ok(())
    }

    pub fn save_theme(&mut self, name: &str) -> Result<(), Error> {
        self.picked_theme = Some(name.to_owned());
        State::update(self.state_file.as_deref(), |state| {
            state.theme.clone_from(&self.picked_theme);
            state.picked_over = self.written_theme();
        })
    }

    fn written_theme(&self) -> Option<String> {
        self.theme.as_ref().map(|theme| theme.text.clone())
    }
}

/// Catches a setting written below a table's header, which TOML makes part of that table.
/// Unnoticed, `readonly_contexts` would become a destination and protect nothing.
fn without_strays(table: &Entry) -> Result<&Entry, Error> {
    // Names without an underscore, such as `theme`, may also be those of commands and filters.
    let is_setting = |name: &str| name.contains('_') && name.parse::<Key>().is_ok();
    match table.table()?.iter().find(|entry| is_setting(&entry.key.text)) {
        Some(Entry { key, .. }) => {
            Err(key.error(format!("`{}` is under [{}]; move it above the first table", key.text, table.key.text)))
        }
        None => Ok(table),
    }
}

fn lists<T>(table: &Entry, make: impl Fn(Word, Vec<Word>) -> T) -> Result<Vec<T>, Error> {
    table.table()?.iter().map(|entry| Ok(make(entry.key.clone(), entry.words()?))).collect()
}

fn host(word: Word) -> Result<String, Error> {
    match word.text.parse::<http::uri::Authority>() {
        Ok(_) if !word.text.contains(['@', '*']) => Ok(word.text),
        _ => Err(word.error("an allowed host is HOST or HOST:PORT, with no scheme, path or wildcard")),
    }
}

fn web_address(word: Word) -> Result<String, Error> {
    match url::Url::parse(&word.text) {
        Ok(url) if matches!(url.scheme(), "http" | "https") => Ok(word.text),
        _ => Err(word.error("`argocd_url` must start with https:// or http://")),
    }
}

#[cfg(test)]
mod tests;
