//! What a user can ask to have done to an object.

use std::{fmt, str::FromStr};

use itertools::Itertools;

use super::{Ref, Str};

#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    Refresh {
        hard: bool,
        apps: bool,
    },
    Sync(SyncChoices),
    /// Prunes the chosen resources, or with none chosen everything that awaits it.
    Prune {
        resources: Vec<Chosen>,
    },
    Terminate,
    Rollback {
        id: i64,
        prune: bool,
        dry_run: bool,
    },
    Approve,
    Suspend,
    Resume,
    /// `None` leaves a field as it is, and an empty text unpins it.
    Upgrade {
        version: Option<String>,
        channel: Option<String>,
    },
    Delete {
        cascade: bool,
    },
    /// Deletes one live object that belongs to the target.
    DeleteResource(Ref),
    /// Restarts one workload that belongs to the target.
    Restart(Ref),
    /// Removes a finalizer from the target, or from an object that belongs to it.
    RemoveFinalizer {
        from: Option<Ref>,
        finalizer: String,
    },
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
    /// Left out of `resources`, or of all the app's resources if that is empty.
    pub excluded: Vec<Chosen>,
    /// By source. One that is missing or empty stays as last compared.
    pub revisions: Vec<String>,
    /// `None` for the spec's own.
    pub options: Option<Vec<String>>,
    /// Added to those, each in place of one with the same key.
    pub more_options: Vec<String>,
    pub reason: String,
}

/// A resource picked for a sync or a prune. `*` matches any group, kind or name.
/// With no namespace, a name must not exist in two.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Chosen {
    pub group: Str,
    pub kind: Str,
    pub namespace: Option<Str>,
    pub name: Str,
}

impl Action {
    pub const REFRESH: Self = Self::Refresh { hard: false, apps: false };
    pub const HARD_REFRESH: Self = Self::Refresh { hard: true, apps: false };
    /// With the version and the channel yet to be chosen.
    pub const UPGRADE: Self = Self::Upgrade { version: None, channel: None };
    pub const PRUNE: Self = Self::Prune { resources: Vec::new() };

    pub fn sync() -> Self {
        Self::Sync(SyncChoices::default())
    }

    /// The object that it changes, where that is not the target itself.
    pub fn resource(&self) -> Option<&Ref> {
        match self {
            Self::DeleteResource(resource) | Self::Restart(resource) => Some(resource),
            Self::RemoveFinalizer { from, .. } => from.as_ref(),
            _ => None,
        }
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

impl Chosen {
    pub const ANY: &str = "*";

    pub fn matches(&self, group: &str, kind: &str, namespace: &str, name: &str) -> bool {
        let fits = |wanted: &str, is_equal: bool| is_equal || wanted == Self::ANY;
        fits(&self.name, self.name == name)
            && fits(&self.kind, self.kind.eq_ignore_ascii_case(kind))
            && fits(&self.group, self.group == group)
            && self.namespace.as_ref().is_none_or(|wanted| wanted == namespace)
    }

    pub fn names(&self, object: &Ref) -> bool {
        self.matches(&object.ty.group, &object.ty.kind, &object.namespace, &object.name)
    }
}

impl FromStr for Chosen {
    type Err = String;

    /// Reads `GROUP:KIND:[NAMESPACE/]NAME`, as `argocd` does, or `KIND/[NAMESPACE/]NAME` for any group.
    fn from_str(text: &str) -> Result<Self, String> {
        let malformed = || format!("{text:?} is not KIND/NAME, KIND/NAMESPACE/NAME or GROUP:KIND:[NAMESPACE/]NAME");
        // The names of roles hold colons, so the first separator decides the form.
        let (group, kind, rest) = match text.split_once('/') {
            Some((kind, rest)) if !kind.contains(':') => (Self::ANY, kind, rest),
            _ => text.splitn(3, ':').collect_tuple().ok_or_else(malformed)?,
        };
        let (namespace, name) = rest.split_once('/').map_or((None, rest), |(namespace, name)| (Some(namespace), name));
        if kind.is_empty() || name.is_empty() || name.contains('/') || namespace == Some("") {
            return Err(malformed());
        }
        Ok(Self { group: group.into(), kind: kind.into(), namespace: namespace.map(Str::from), name: name.into() })
    }
}

impl fmt::Display for Chosen {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.kind, self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_resource_is_read_in_either_form() {
        let read = |text: &str| {
            let Chosen { group, kind, namespace, name } = text.parse().ok()?;
            Some(format!("{group}|{kind}|{}|{name}", namespace.unwrap_or_default()))
        };
        assert_eq!(read(":ConfigMap:routes").unwrap(), "|ConfigMap||routes");
        assert_eq!(read("apps:Deployment:shop/web").unwrap(), "apps|Deployment|shop|web");
        assert_eq!(read("job/shop/migrate").unwrap(), "*|job|shop|migrate");
        assert_eq!(read("ClusterRole/system:view").unwrap(), "*|ClusterRole||system:view");
        for bad in ["", "web", "apps:Deployment", "::web", "Job/", "Job//web", "Job/a/b/c"] {
            assert_eq!(read(bad), None, "{bad}");
        }
    }
}
