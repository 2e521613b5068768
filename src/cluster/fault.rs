//! Why a request failed.

use std::{error::Error, time::Duration};

use serde::Deserialize;

use crate::{model::Unread, text};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// The server answered, and said no.
    #[error("{message}")]
    Api { code: u16, message: String, retry_after: Option<Duration> },
    /// No whole answer came, so a write may or may not have happened.
    #[error("{0}")]
    Unreachable(String),
    /// Nothing was sent, for lack of credentials.
    #[error("{0}")]
    Login(String),
    #[error("{0}")]
    NotInstalled(String),
    #[error("{0}")]
    ReadOnly(String),
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct Status {
    pub code: u16,
    pub message: String,
}

impl Fault {
    pub(super) fn refusal(code: u16, body: &[u8], retry_after_seconds: Option<u64>) -> Self {
        let said = serde_json::from_slice::<Status>(body).map(|status| status.message);
        let message = match (code, said) {
            (401, _) => "the server does not accept these credentials: log in again".to_owned(),
            (_, Ok(message)) if !message.is_empty() => message,
            _ => format!("the server answered {code}: {}", text::clip(String::from_utf8_lossy(body).trim(), 200)),
        };
        Self::Api { code, message, retry_after: retry_after_seconds.map(Duration::from_secs) }
    }

    pub(super) fn garbled(cause: impl std::fmt::Display) -> Self {
        Self::Unreachable(format!("the server's answer could not be read: {cause}"))
    }

    /// The HTTP status, if the server gave one.
    pub fn code(&self) -> Option<u16> {
        match self {
            Self::Api { code, .. } => Some(*code),
            _ => None,
        }
    }

    pub fn is_forbidden(&self) -> bool {
        self.code() == Some(403)
    }
}

impl From<Fault> for Unread {
    fn from(fault: Fault) -> Self {
        match fault {
            Fault::Api { code: 403, message, .. } => Self::Forbidden(message),
            Fault::Api { code: 404, message, .. } => Self::Missing(message),
            Fault::NotInstalled(message) => Self::NotInstalled(message),
            other => Self::failed(other),
        }
    }
}

/// The innermost error, which is the one that says "connection refused".
pub(super) fn root_cause(error: &(dyn Error + 'static)) -> String {
    std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error).to_string()
}
