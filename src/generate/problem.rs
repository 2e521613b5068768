//! What keeps a set from being evaluated or applied, and where.

use std::fmt;

use crate::{
    model::Unread,
    template::{self, Position},
    text::{self, yaml},
};

/// The difference matters: a failure means that nothing changes, while an unknown may hide any change at all.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Cause {
    /// The controller fails on it too.
    #[error("{0}")]
    Fails(String),
    #[error("cannot be evaluated: {0}")]
    Unknown(#[from] Unread),
    #[error("cannot be evaluated without sending a credential to {host}; allow that with --allow-host {host}")]
    NeedsConsent { host: String, question: String },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    pub cause: Cause,
    /// The field of the set, such as `spec.template.metadata.name`, or the Application that is concerned.
    pub field: Box<str>,
    /// Within the field's text.
    pub position: Option<Position>,
    /// The rows on which it showed, from 0.
    pub rows: Vec<usize>,
    /// Whether it arose in a generator, so that its rows are that generator's and not the set's.
    pub is_of_generator: bool,
}

impl Cause {
    pub(super) fn fails(message: impl ToString) -> Self {
        Self::Fails(message.to_string())
    }

    pub(super) fn unknown(message: impl ToString) -> Self {
        Self::Unknown(Unread::failed(message))
    }

    /// For text that does not read as YAML.
    pub(super) fn of_yaml(what: &str, error: &yaml::Error) -> Self {
        let message = format!("{what} is not valid YAML: {error}");
        if error.beyond_limit { Self::unknown(message) } else { Self::Fails(message) }
    }

    pub(super) fn at(self, field: impl AsRef<str>) -> Problem {
        Problem { cause: self, field: field.as_ref().into(), position: None, rows: Vec::new(), is_of_generator: false }
    }

    pub fn is_unknown(&self) -> bool {
        !matches!(self, Self::Fails(_))
    }

    pub fn is_loading(&self) -> bool {
        *self == Self::Unknown(Unread::Loading)
    }
}

impl Problem {
    pub(super) fn of_template(field: &str, error: template::Error) -> Self {
        Self { position: error.position, ..Cause::from(error).at(field) }
    }

    pub(super) fn in_row(self, row: usize) -> Self {
        Self { rows: vec![row], ..self }
    }

    /// Puts the path of an enclosing field in front, unless its own starts at the top of the set.
    pub(super) fn under(self, path: &str) -> Self {
        let field = match &*self.field {
            "" => path.to_owned(),
            whole if whole.starts_with("spec.") => return self,
            inner => format!("{path}.{inner}"),
        };
        Self { field: field.into(), ..self }
    }

    /// `spec.template.metadata.name, line 1, column 4, row 3`.
    pub fn place(&self) -> String {
        let position = self.position.map(|at| format!(", line {}, column {}", at.line, at.column));
        let numbers = text::some_of(self.rows.iter().map(|row| row + 1), 3);
        let rows = match self.rows.len() {
            0 => String::new(),
            1 => format!(", row {numbers}"),
            _ => format!(", rows {numbers}"),
        };
        format!("{}{}{rows}", self.field, position.unwrap_or_default())
    }
}

impl From<template::Error> for Cause {
    fn from(error: template::Error) -> Self {
        if error.go_fails_too() { Self::Fails(error.message) } else { Self::unknown(error.message) }
    }
}

impl From<Cause> for Problem {
    fn from(cause: Cause) -> Self {
        cause.at("")
    }
}

impl From<Unread> for Problem {
    fn from(unread: Unread) -> Self {
        Cause::Unknown(unread).into()
    }
}

impl From<Problem> for Unread {
    fn from(problem: Problem) -> Self {
        match problem.cause {
            Cause::Unknown(unread) => unread,
            _ => Self::failed(problem),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place(), self.cause)
    }
}
