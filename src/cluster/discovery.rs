//! Finds the version and plural under which a server holds a kind, one API group at a time.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use futures::future::try_join_all;
use parking_lot::Mutex;
use serde::Deserialize;

use super::{Cluster, Fault, get_request};
use crate::model::{Location, Str, Type};

/// How long "not installed" is believed.
const ABSENCE_HOLDS: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Served {
    pub ty: Type,
    pub version: Str,
    pub plural: Str,
    pub namespaced: bool,
}

impl Served {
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

/// Each group has its own lock, so that those who need it share one round of requests.
#[derive(Default)]
pub(super) struct Discovered(Mutex<HashMap<Str, Arc<tokio::sync::Mutex<Option<Group>>>>>);

struct Group {
    kinds: Result<Vec<Served>, Fault>,
    read: Instant,
}

#[derive(Deserialize)]
struct Versions {
    /// The preferred one first.
    versions: Vec<Version>,
}

#[derive(Deserialize)]
struct Version {
    version: Str,
}

#[derive(Deserialize)]
struct Resources {
    resources: Vec<Resource>,
}

#[derive(Deserialize)]
struct Resource {
    name: Str,
    kind: Str,
    namespaced: bool,
}

impl Cluster {
    /// A plural may stand in for the kind.
    pub async fn discover(&self, ty: &Type) -> Result<Served, Fault> {
        let asked = Instant::now();
        let slot = self.0.discovery.0.lock().entry(ty.group.clone()).or_default().clone();
        let mut slot = slot.lock().await;
        let find = |group: &Group| {
            let found = group
                .kinds
                .as_ref()
                .map_err(Fault::clone)?
                .iter()
                .find(|served| served.ty == *ty || served.plural == ty.kind)
                .cloned();
            found.ok_or_else(|| Fault::NotInstalled(format!("{ty} is not installed in {}", self.context().name)))
        };
        match slot.as_ref().map(|group| (find(group), group.read)) {
            Some((Ok(served), _)) => Ok(served),
            Some((Err(absent @ Fault::NotInstalled(_)), read)) if read.elapsed() < ABSENCE_HOLDS => Err(absent),
            Some((Err(fault), read)) if read > asked => Err(fault),
            _ => find(slot.insert(Group { kinds: self.read_group(&ty.group).await, read: Instant::now() })),
        }
    }

    /// A path that discovery gave is gone: the CRD was removed, or serves another version now.
    pub(super) fn rediscover(&self, ty: &Type) {
        self.0.discovery.0.lock().remove(&ty.group);
    }

    async fn read_group(&self, group: &str) -> Result<Vec<Served>, Fault> {
        let path =
            |version: &str| Location { group: group.into(), version: version.into(), ..Location::default() }.path();
        let read = async {
            let versions = match group {
                "" => vec![Version { version: "v1".into() }],
                _ => self.call::<Versions>(get_request(&path(""), &[])?).await?.versions,
            };
            let kinds = try_join_all(versions.iter().map(|Version { version }| async move {
                let Resources { resources } = self.call(get_request(&path(version), &[])?).await?;
                let served =
                    resources.into_iter().filter(|resource| !resource.name.contains('/')).map(|resource| Served {
                        ty: Type::new(group, &resource.kind),
                        version: version.clone(),
                        plural: resource.name,
                        namespaced: resource.namespaced,
                    });
                Ok::<Vec<_>, Fault>(served.collect())
            }));
            Ok(kinds.await?.concat())
        };
        match read.await {
            Err(Fault::Api { code: 404, .. }) => Ok(Vec::new()),
            read => read,
        }
    }
}
