use std::collections::{BTreeMap, BTreeSet};
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub readonly_contexts: Vec<String>,
    pub destinations: BTreeMap<String, String>,
    pub allowed_hosts: BTreeSet<String>,
    pub argocd_namespace: Option<String>,
}
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);
impl Settings { pub fn load() -> Result<Self, Error> { Ok(Self::default()) } }
