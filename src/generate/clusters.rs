//! The clusters that Argo CD knows, and whether a destination names one of them.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use super::controller::confirm_namespace;
use crate::{
    api::{
        Object,
        argo::{Destination, IN_CLUSTER, IN_CLUSTER_NAME},
    },
    model::{Read, Unread},
    world::argo::Installation,
};

/// What a cluster Secret says, less its credentials.
pub(super) struct Cluster {
    pub name: Arc<str>,
    pub server: String,
    pub project: String,
    pub secret: Arc<Object>,
}

pub(super) fn registered(installation: &Installation) -> Read<Vec<Cluster>> {
    let secrets = installation.cluster_secrets()?;
    if secrets.is_empty() {
        confirm_namespace(installation)?;
    }
    let clusters = secrets.into_iter().map(|secret| {
        let [name, server, project] = ["name", "server", "project"].map(|key| secret.text(key).unwrap_or_default());
        Cluster { name: name.into(), server, project, secret: secret.object }
    });
    Ok(clusters.collect())
}

/// Judges destinations as the controller does.
pub(super) struct Destinations {
    known: Read<Known>,
    local_enabled: bool,
}

#[derive(Default)]
struct Known {
    servers_by_name: HashMap<Arc<str>, Vec<String>>,
    servers: HashSet<String>,
}

impl Destinations {
    pub fn read(installation: &Installation) -> Read<Self> {
        let (clusters, local) = (registered(installation), installation.setting("cluster.inClusterEnabled"));
        if [clusters.as_ref().err(), local.as_ref().err()].contains(&Some(&Unread::Loading)) {
            return Err(Unread::Loading);
        }
        let known = clusters.map(|clusters| {
            let mut known = Known::default();
            for cluster in clusters {
                let server = cluster.server.trim_end_matches('/');
                known.servers.insert(server.to_owned());
                known.servers_by_name.entry(cluster.name).or_default().push(server.to_owned());
            }
            known
        });
        Ok(Self { known, local_enabled: local.ok().flatten().as_deref() != Some("false") })
    }

    /// What is wrong with the destination, if anything.
    pub fn fault(&self, destination: &Destination) -> Read<Option<String>> {
        let known = || self.known.as_ref().map_err(Clone::clone);
        Ok(match (destination.name.as_str(), destination.server.trim_end_matches('/')) {
            ("", "") => Some("its destination has neither a server nor a name".to_owned()),
            ("", IN_CLUSTER) => {
                (!self.local_enabled).then(|| "its destination is the local cluster, which is disabled".into())
            }
            ("", server) => {
                (!known()?.servers.contains(server)).then(|| format!("no cluster is registered at {server}"))
            }
            (name, "") => {
                let servers = known()?.servers_by_name.get(name).into_iter().flatten();
                match servers.filter(|server| self.local_enabled || *server != IN_CLUSTER).count() {
                    0 if name == IN_CLUSTER_NAME && self.local_enabled => None,
                    0 => Some(format!("no cluster is named {name}")),
                    1 => None,
                    several => Some(format!("{several} clusters are named {name}")),
                }
            }
            _ => Some("its destination has both a server and a name".to_owned()),
        })
    }
}
