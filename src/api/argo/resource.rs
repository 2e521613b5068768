//! How Argo CD names an object that it manages.

use serde::{Deserialize, Serialize};

use crate::{
    api::{
        Typed,
        core::{JOB, Pod},
    },
    model::{Chosen, Ref, Str, Type},
};

pub const WORKFLOW: Type = Type::known("argoproj.io", "Workflow");

/// The kinds of hook that run containers.
pub static POD_RUNNERS: [Type; 3] = [JOB, Pod::TYPE, WORKFLOW];

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct ResourceId {
    pub group: Str,
    pub kind: Str,
    pub namespace: Str,
    pub name: Str,
}

impl ResourceId {
    pub fn ty(&self) -> Type {
        Type::new(&self.group, &self.kind)
    }

    pub fn runs_pods(&self) -> bool {
        POD_RUNNERS.contains(&self.ty())
    }
}

impl From<&Ref> for ResourceId {
    fn from(object: &Ref) -> Self {
        let Ref { ty, namespace, name, .. } = object.clone();
        Self { group: ty.group, kind: ty.kind, namespace, name }
    }
}

impl From<&ResourceId> for Chosen {
    fn from(id: &ResourceId) -> Self {
        let ResourceId { group, kind, namespace, name } = id.clone();
        Self { group, kind, namespace: Some(namespace), name }
    }
}

impl std::fmt::Display for ResourceId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.kind, self.name)
    }
}

/// Whether the kinds of this API group come from CRDs, as far as its name tells.
pub fn is_custom_group(group: &str) -> bool {
    group.contains('.') && !group.ends_with(".k8s.io")
}
