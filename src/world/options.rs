//! What the user's flags and settings say about where things are.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
};

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub argocd_namespace: Option<String>,
    /// The web UI's address, in place of the one in `argocd-cm`.
    pub argocd_url: Option<String>,
    /// A Redis that is already reachable, as `HOST:PORT`.
    pub argocd_redis: Option<String>,
    /// An Argo CD destination's name or server URL, and the kubeconfig context that reaches it.
    pub destinations: BTreeMap<String, String>,
    /// `HOST` or `HOST:PORT` to which generators may send credentials.
    pub allowed_hosts: BTreeSet<String>,
    /// A repository's URL, and the local clone to read in its place.
    pub local_repos: BTreeMap<String, PathBuf>,
    /// Stands in for Git in the demo: each commit's description, by its id. While it is set, no repository is contacted.
    pub known_commits: Option<BTreeMap<String, String>>,
}
