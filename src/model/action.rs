//! What a user can ask to have done to an object.

use super::{Ref, Str};

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Refresh { hard: bool, apps: bool },
    Sync(SyncChoices),
    /// Prunes the chosen resources, or with none chosen everything that awaits it.
    Prune { resources: Vec<Chosen> },
    Terminate,
    Rollback { id: i64, prune: bool, dry_run: bool },
    Approve,
    Suspend,
    Resume,
    /// `None` leaves a field as it is, and an empty text unpins it.
    Upgrade { version: Option<String>, channel: Option<String> },
    Delete { cascade: bool },
    /// Deletes one live object that belongs to the target.
    DeleteResource(Ref),
    /// Restarts one workload that belongs to the target.
    Restart(Ref),
    /// Removes a finalizer from the target, or from an object that belongs to it.
    RemoveFinalizer { from: Option<Ref>, finalizer: String },
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct SyncChoices {
    pub prune: bool,
    pub dry_run: bool,
    pub force: bool,
    pub apply_only: bool,
    /// End the operation in progress first.
    pub terminate_first: bool,
    /// Empty for a full sync.
    pub resources: Vec<Chosen>,
    /// Empty for the revisions last compared; otherwise one for each source.
    pub revisions: Vec<String>,
    /// `None` for the spec's own.
    pub options: Option<Vec<String>>,
    pub reason: String,
}

/// A resource picked for a sync or a prune. With no namespace, the name must match only one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Chosen {
    pub group: Str,
    pub kind: Str,
    pub namespace: Option<Str>,
    pub name: Str,
}

impl Action {
    pub const REFRESH: Self = Self::Refresh { hard: false, apps: false };
    pub const PRUNE: Self = Self::Prune { resources: Vec::new() };

    pub fn sync() -> Self {
        Self::Sync(SyncChoices::default())
    }

    /// The command that asks for it.
    pub fn verb(&self) -> &'static str {
        match self {
            Self::Refresh { .. } => "refresh",
            Self::Sync(_) => "sync",
            Self::Prune { .. } => "prune",
            Self::Terminate => "terminate",
            Self::Rollback { .. } => "rollback",
            Self::Approve => "approve",
            Self::Suspend => "suspend",
            Self::Resume => "resume",
            Self::Upgrade { .. } => "upgrade",
            Self::Delete { .. } | Self::DeleteResource(_) => "delete",
            Self::Restart(_) => "restart",
            Self::RemoveFinalizer { .. } => "remove-finalizer",
        }
    }
}

impl From<&Ref> for Chosen {
    fn from(object: &Ref) -> Self {
        let Ref { ty, namespace, name, .. } = object.clone();
        Self { group: ty.group, kind: ty.kind, namespace: Some(namespace), name }
    }
}
