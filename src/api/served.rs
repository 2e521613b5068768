//! Where a server holds a kind.

use std::sync::LazyLock;

use crate::{
    model::{Location, Str, Type},
    text,
};

/// Kinds that every cluster serves at `v1`, by group, and whether they are namespaced.
const BUILT_IN: &[(&str, &[&str], bool)] = &[
    ("", &["Pod", "Event", "ConfigMap", "Secret", "Service", "ServiceAccount", "PersistentVolumeClaim"], true),
    ("", &["Namespace", "PersistentVolume"], false),
    ("apps", &["Deployment", "ReplicaSet", "StatefulSet", "DaemonSet"], true),
    ("batch", &["Job", "CronJob"], true),
    ("networking.k8s.io", &["Ingress"], true),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Served {
    pub ty: Type,
    pub version: Str,
    pub plural: Str,
    pub namespaced: bool,
}

impl Served {
    /// With the plural that follows from the kind's name.
    pub fn regular(ty: Type, version: &str, namespaced: bool) -> Self {
        Self { plural: text::plural_of_kind(&ty.kind).into(), ty, version: version.into(), namespaced }
    }

    pub fn built_in() -> &'static [Self] {
        static ALL: LazyLock<Vec<Served>> = LazyLock::new(|| {
            let kinds = BUILT_IN.iter().flat_map(|&(group, kinds, namespaced)| {
                kinds.iter().map(move |kind| Served::regular(Type::known(group, kind), "v1", namespaced))
            });
            kinds.collect()
        });
        &ALL
    }

    pub fn api_version(&self) -> String {
        self.ty.api_version(&self.version)
    }

    pub fn locate(&self, context: &str, namespace: &str, name: &str) -> Location {
        Location {
            context: context.into(),
            group: self.ty.group.clone(),
            version: self.version.clone(),
            plural: self.plural.clone(),
            namespace: if self.namespaced { namespace.into() } else { Str::default() },
            name: name.into(),
            subresource: None,
        }
    }
}
