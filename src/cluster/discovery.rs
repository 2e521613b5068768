//! Finds the version and plural under which a server holds a kind, one API group at a time.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use futures::future::{OptionFuture, try_join_all};
use parking_lot::Mutex;
use serde::Deserialize;

use super::{Cluster, Fault, get_request};
use crate::{
    api::Served,
    model::{Location, Str, Type},
};

/// How long "not installed" is believed.
const ABSENCE_HOLDS: Duration = Duration::from_secs(5);
/// Groups whose version is asked for alongside the list of their versions, which saves a round trip before the first row.
const LIKELY_VERSIONS: [(&str, &str); 2] = [("argoproj.io", "v1alpha1"), ("core.oam.dev", "v1beta1")];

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
        if let Some(served) = Served::built_in().iter().find(|served| served.ty == *ty) {
            return Ok(served.clone());
        }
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
        let read = async {
            if group.is_empty() {
                return self.read_version(group, "v1").await;
            }
            let likely = LIKELY_VERSIONS.iter().find(|(each, _)| *each == group).map(|&(_, version)| version);
            let ahead = OptionFuture::from(likely.map(|version| self.read_version(group, version)));
            let (listed, ahead) = tokio::join!(self.call::<Versions>(get_request(&path_of(group, ""), &[])?), ahead);
            let ahead = &ahead;
            let kinds_in = |Version { version }| async move {
                match ahead {
                    Some(Ok(kinds)) if likely == Some(&version) => Ok(kinds.clone()),
                    _ => self.read_version(group, &version).await,
                }
            };
            Ok(try_join_all(listed?.versions.into_iter().map(kinds_in)).await?.concat())
        };
        match read.await {
            Err(Fault::Api { code: 404, .. }) => Ok(Vec::new()),
            read => read,
        }
    }

    async fn read_version(&self, group: &str, version: &str) -> Result<Vec<Served>, Fault> {
        let Resources { resources } = self.call(get_request(&path_of(group, version), &[])?).await?;
        let served = |Resource { name, kind, namespaced }| Served {
            ty: Type::new(group, &kind),
            version: version.into(),
            plural: name,
            namespaced,
        };
        Ok(resources.into_iter().filter(|resource| !resource.name.contains('/')).map(served).collect())
    }
}

fn path_of(group: &str, version: &str) -> String {
    Location { group: group.into(), version: version.into(), ..Location::default() }.path()
}
