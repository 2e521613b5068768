//! The ways of not knowing. None of them is ever shown or used as "none".

pub type Read<T> = Result<T, Unread>;

/// Why something could not be read. Each text is a whole clause that names the thing and the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unread {
    /// Asked for; the caller is run again when the answer arrives.
    #[error("still loading")]
    Loading,
    /// It lies outside the cluster, and the user has not opened anything that needs it.
    #[error("not fetched, since it lies outside the cluster")]
    NotAsked,
    #[error("{0}")]
    Forbidden(String),
    /// The server does not serve the kind, so no such object exists.
    #[error("{0}")]
    NotInstalled(String),
    /// The thing asked for by name does not exist.
    #[error("{0}")]
    Missing(String),
    /// Unreachable, undecodable, or beyond what we can evaluate.
    #[error("{0}")]
    Failed(String),
}

impl Unread {
    pub fn failed(cause: impl ToString) -> Self {
        Self::Failed(cause.to_string())
    }
}
