//! Facts about an Argo CD installation that several parts need.

use std::fmt;

/// The address by which Argo CD names its own cluster.
pub const IN_CLUSTER: &str = "https://kubernetes.default.svc";
pub const IN_CLUSTER_NAME: &str = "in-cluster";
/// The ConfigMap of its settings.
pub const SETTINGS: &str = "argocd-cm";
/// A Secret describes a cluster if it has this label with the value `cluster`.
pub const SECRET_TYPE_LABEL: &str = "argocd.argoproj.io/secret-type";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Version(pub u32, pub u32, pub u32);

impl Version {
    /// From a tag such as `argocd:v3.5.1-rc1@sha256:…`.
    pub fn of_image(image: &str) -> Option<Self> {
        let tag = image.split('@').next()?.rsplit('/').next()?.split_once(':')?.1;
        let mut numbers = tag.trim_start_matches('v').split(['.', '-', '+']).map(str::parse);
        Some(Self(numbers.next()?.ok()?, numbers.next()?.ok()?, numbers.next().and_then(Result::ok).unwrap_or(0)))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0, self.1, self.2)
    }
}
