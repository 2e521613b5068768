//! A TOML file in which every key and value knows its line, so that any mistake can be pointed at.

use std::{
    fs::File,
    io::{self, Read},
    path::Path,
    sync::Arc,
};

use toml::de::{DeTable, DeValue};

use crate::text;

/// The format of settings, themes and saved state that this program reads and writes.
pub const FORMAT_VERSION: i64 = 1;

const MAX_FILE_BYTES: usize = 1 << 20;

/// A mistake in one of the user's files, as `FILE:LINE: cause`.
#[derive(Debug, thiserror::Error)]
#[error("{}", text::safe(.0))]
pub struct Error(String);

impl Error {
    pub fn in_file(path: &Path, cause: impl std::fmt::Display) -> Self {
        Self(format!("{}: {cause}", path.display()))
    }
}

/// A word from a file, with its place.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Word {
    pub text: String,
    file: Arc<str>,
    line: usize,
}

impl Word {
    pub fn error(&self, cause: impl std::fmt::Display) -> Error {
        Error(format!("{}:{}: {cause}", self.file, self.line))
    }

    /// The error for a word that is none of the valid ones. `what` is their noun: "theme".
    pub fn unknown<'a>(&self, what: &str, valid: impl IntoIterator<Item = &'a str>) -> Error {
        let word = text::clip(&self.text, 60);
        let hint = text::nearest(&word, valid).map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
        self.error(format!("unknown {what} `{word}`{hint}"))
    }

    /// The variant that this word names.
    pub fn choice<T: std::str::FromStr + strum::VariantNames>(&self, what: &str) -> Result<T, Error> {
        self.text.parse().map_err(|_| self.unknown(what, T::VARIANTS.iter().copied()))
    }
}

/// A key and its value. An item of a list carries the list's key.
#[derive(Debug)]
pub struct Entry {
    pub key: Word,
    value: Value,
}

#[derive(Debug)]
enum Value {
    Text(String),
    /// A number or a date, as it was written.
    Bare(String),
    Flag(bool),
    List(Vec<Entry>),
    Table(Vec<Entry>),
}

impl Entry {
    pub fn word(&self) -> Result<Word, Error> {
        match &self.value {
            Value::Text(text) | Value::Bare(text) => Ok(Word { text: text.clone(), ..self.key.clone() }),
            _ => Err(self.must_be("text in quotes")),
        }
    }

    pub fn text(&self) -> Result<String, Error> {
        Ok(self.word()?.text)
    }

    pub fn flag(&self) -> Result<bool, Error> {
        match self.value {
            Value::Flag(flag) => Ok(flag),
            _ => Err(self.must_be("true or false, without quotes")),
        }
    }

    /// The items of a list. A lone value counts as a list of one.
    pub fn items(&self) -> &[Entry] {
        match &self.value {
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    pub fn words(&self) -> Result<Vec<Word>, Error> {
        self.items().iter().map(Self::word).collect()
    }

    pub fn texts<C: FromIterator<String>>(&self) -> Result<C, Error> {
        self.items().iter().map(Self::text).collect()
    }

    pub fn table(&self) -> Result<&[Entry], Error> {
        match &self.value {
            Value::Table(entries) => Ok(entries),
            _ => Err(self.must_be(&format!("a table, starting with the line [{}]", self.key.text))),
        }
    }

    /// A table whose values are all text.
    pub fn pairs<C: FromIterator<(String, String)>>(&self) -> Result<C, Error> {
        self.table()?.iter().map(|entry| Ok((entry.key.text.clone(), entry.text()?))).collect()
    }

    fn must_be(&self, shape: &str) -> Error {
        let is_dotted =
            matches!(&self.value, Value::Table(entries) if entries.iter().any(|entry| entry.key.line == self.key.line));
        let hint = if is_dotted { " (a name with dots needs quotes)" } else { "" };
        self.key.error(format!("`{}` must be {shape}{hint}", self.key.text))
    }
}

/// The file's entries. A file that does not exist has none.
pub fn read(path: &Path) -> Result<Vec<Entry>, Error> {
    let mut bytes = Vec::new();
    match File::open(path).and_then(|file| file.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        Err(error) => Err(Error::in_file(path, error)),
        Ok(size) if size > MAX_FILE_BYTES => Err(Error::in_file(path, "larger than the limit of 1 MiB")),
        Ok(_) => parse(&path.to_string_lossy(), &bytes),
    }
}

/// The entries in the order written, less `version`, which is checked here.
pub fn parse(file: &str, bytes: &[u8]) -> Result<Vec<Entry>, Error> {
    let source = Source { file: file.into(), bytes, line_ends: memchr::memchr_iter(b'\n', bytes).collect() };
    let text = str::from_utf8(bytes)
        .map_err(|error| source.word("", error.valid_up_to()).error("not UTF-8 text; save the file as UTF-8"))?;
    let table = DeTable::parse(text).map_err(|error| source.syntax_error(&error))?;
    let (versions, entries): (Vec<_>, Vec<_>) =
        source.entries(table.get_ref()).into_iter().partition(|entry| entry.key.text == "version");
    versions.iter().try_for_each(check_version)?;
    Ok(entries)
}

fn check_version(entry: &Entry) -> Result<(), Error> {
    let version = entry.word()?;
    if version.text.parse() == Ok(FORMAT_VERSION) {
        return Ok(());
    }
    Err(version.error(format!("this syncdeck reads format version {FORMAT_VERSION}, not {}", version.text)))
}

struct Source<'a> {
    file: Arc<str>,
    bytes: &'a [u8],
    line_ends: Vec<usize>,
}

impl Source<'_> {
    fn word(&self, text: &str, offset: usize) -> Word {
        Word {
            text: text.to_owned(),
            file: self.file.clone(),
            line: self.line_ends.partition_point(|&end| end < offset) + 1,
        }
    }

    /// Quotes the place with invisible characters spelt out, since a pasted no-break space looks like no mistake.
    fn syntax_error(&self, error: &toml::de::Error) -> Error {
        let start = error.span().map_or(0, |span| span.start);
        let rest = String::from_utf8_lossy(self.bytes.get(start..).unwrap_or_default());
        let place = match text::clip(rest.lines().next().unwrap_or_default(), 30) {
            place if place.is_empty() => "the end of the line".to_owned(),
            place => format!("{place:?}"),
        };
        self.word("", start).error(format!("{}, at {place}", error.message()))
    }

    fn entries(&self, table: &DeTable) -> Vec<Entry> {
        let mut entries: Vec<_> =
            table.iter().map(|(key, value)| self.entry(self.word(key.get_ref(), key.span().start), value)).collect();
        entries.sort_by_key(|entry| entry.key.line);
        entries
    }

    fn entry(&self, key: Word, value: &toml::Spanned<DeValue>) -> Entry {
        let value = match value.get_ref() {
            DeValue::String(text) => Value::Text(text.to_string()),
            DeValue::Boolean(flag) => Value::Flag(*flag),
            DeValue::Table(table) => Value::Table(self.entries(table)),
            DeValue::Array(items) => Value::List(
                items.iter().map(|item| self.entry(self.word(&key.text, item.span().start), item)).collect(),
            ),
            _ => Value::Bare(String::from_utf8_lossy(self.bytes.get(value.span()).unwrap_or_default()).into_owned()),
        };
        Entry { key, value }
    }
}
