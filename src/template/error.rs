//! Why a template gave no text.

use std::fmt;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
    pub position: Option<Position>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    Parse,
    Execute,
    /// A map lacks the key under `missingkey=error`, or the value has no such field.
    MissingKey,
    /// Go has an answer that we cannot reproduce, such as the time of day.
    Unsupported,
    /// The template is too costly for us, though perhaps not for Go.
    Limit,
}

/// Both count from 1, and the column counts characters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Error {
    /// Otherwise the output cannot be evaluated, and nothing is known about it.
    pub fn go_fails_too(&self) -> bool {
        !matches!(self.kind, ErrorKind::Unsupported | ErrorKind::Limit)
    }

    pub(super) fn new(kind: ErrorKind, message: impl ToString) -> Self {
        Self { kind, message: message.to_string(), position: None }
    }

    pub(super) fn failed(message: impl ToString) -> Self {
        Self::new(ErrorKind::Execute, message)
    }

    pub(super) fn unsupported(message: impl ToString) -> Self {
        Self::new(ErrorKind::Unsupported, message)
    }

    pub(super) fn limit(message: impl ToString) -> Self {
        Self::new(ErrorKind::Limit, message)
    }

    /// Places the error at a byte of the source, unless it already has a place.
    pub(super) fn at(mut self, source: &str, offset: usize) -> Self {
        self.position.get_or_insert_with(|| {
            let before = source.get(..offset).unwrap_or(source);
            let line = before.rsplit('\n').next().unwrap_or_default();
            Position { line: before.matches('\n').count() + 1, column: line.chars().count() + 1 }
        });
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.position {
            Some(Position { line, column }) => write!(f, "{line}:{column}: {}", self.message),
            None => f.write_str(&self.message),
        }
    }
}

impl std::error::Error for Error {}
