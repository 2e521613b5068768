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
    pub field: String,
    /// Within the field's text.
    pub position: Option<Position>,
    /// The rows on which it showed, from 0.
    pub rows: Vec<usize>,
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

    pub(super) fn at(self, field: impl Into<String>) -> Problem {
        Problem { cause: self, field: field.into(), position: None, rows: Vec::new() }
    }

    pub fn is_unknown(&self) -> bool {
        !matches!(self, Self::Fails(_))
    }

    pub fn is_loading(&self) -> bool {
        *self == Self::Unknown(Unread::Loading)
    }
}

impl Problem {
    pub(super) fn of_template(field: &str, error: &template::Error) -> Self {
        let cause = if error.go_fails_too() { Cause::fails(&error.message) } else { Cause::unknown(&error.message) };
        Self { position: error.position, ..cause.at(field) }
    }

    pub(super) fn in_row(self, row: usize) -> Self {
        Self { rows: vec![row], ..self }
    }

    /// Puts the path of an enclosing field in front.
    pub(super) fn under(self, path: &str) -> Self {
        let field = if self.field.is_empty() { path.to_owned() } else { format!("{path}.{}", self.field) };
        Self { field, ..self }
    }

    /// Whether its rows are the set's, and not those of one generator.
    pub fn is_about_apps(&self) -> bool {
        !self.field.starts_with("spec.generators") || self.field.split('.').nth(3) == Some("template")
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

impl From<&Problem> for Unread {
    fn from(problem: &Problem) -> Self {
        match &problem.cause {
            Cause::Unknown(unread) => unread.clone(),
            _ => Self::failed(problem),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.place(), self.cause)
    }
}
