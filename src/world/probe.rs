//! Questions that take I/O to answer and are not about objects.

use std::{
    any::Any,
    hash::{Hash, Hasher},
    sync::Arc,
    time::Duration,
};

use futures::{FutureExt, future::BoxFuture};
use serde_json::Value;

use super::Shared;
use crate::{
    api::{Object, Query},
    cluster::{Cluster, Fault, Served},
    model::{Location, Read, Request, Type},
};

/// The value is the question: equal probes share one answer, so put in it whatever the answer depends on.
/// A probe that nobody waits for any more is cancelled. A failure is asked again after a few seconds.
pub trait Probe: Eq + Hash + Send + Sync + 'static {
    type Answer: Send + Sync + 'static;

    /// Whether it contacts something other than the cluster. Only an open page or a command starts such a
    /// probe; a list's rows get an answer that is already there, or `Unread::NotAsked`.
    fn leaves_cluster(&self) -> bool {
        false
    }

    /// How long the answer holds. It is then asked again, and the old one stands meanwhile.
    fn lifetime(&self) -> Duration {
        Duration::from_secs(60)
    }

    fn run(&self, cluster: &Cluster) -> impl Future<Output = Read<Self::Answer>> + Send;
}

/// A [`Probe`] of any type, as a key.
pub trait AnyProbe: Any + Send + Sync {
    fn is_outside(&self) -> bool;
    fn holds_for(&self) -> Duration;
    fn answer<'a>(&'a self, cluster: &'a Cluster) -> BoxFuture<'a, Read<Shared>>;
    fn same_as(&self, other: &dyn Any) -> bool;
    fn feed(&self, hasher: &mut dyn Hasher);
}

impl<P: Probe> AnyProbe for P {
    fn is_outside(&self) -> bool {
        self.leaves_cluster()
    }

    fn holds_for(&self) -> Duration {
        self.lifetime()
    }

    fn answer<'a>(&'a self, cluster: &'a Cluster) -> BoxFuture<'a, Read<Shared>> {
        self.run(cluster).map(|read| read.map(|answer| Arc::new(answer) as Shared)).boxed()
    }

    fn same_as(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn feed(&self, mut hasher: &mut dyn Hasher) {
        self.hash(&mut hasher);
    }
}

impl PartialEq for dyn AnyProbe {
    fn eq(&self, other: &Self) -> bool {
        self.same_as(other)
    }
}

impl Eq for dyn AnyProbe {}

impl Hash for dyn AnyProbe {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.feed(hasher);
    }
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Discover(pub Type);

impl Probe for Discover {
    type Answer = Served;

    async fn run(&self, cluster: &Cluster) -> Read<Served> {
        Ok(cluster.discover(&self.0).await?)
    }
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct WhoAmI;

impl Probe for WhoAmI {
    type Answer = String;

    async fn run(&self, cluster: &Cluster) -> Read<String> {
        Ok(cluster.user().await?)
    }
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct May(pub &'static str, pub Location);

impl Probe for May {
    type Answer = bool;

    async fn run(&self, cluster: &Cluster) -> Read<bool> {
        Ok(cluster.may(self.0, &self.1).await?)
    }
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct DryRun(pub Request);

impl Probe for DryRun {
    type Answer = Result<Value, String>;

    async fn run(&self, cluster: &Cluster) -> Read<Self::Answer> {
        match cluster.dry_run(&self.0).await {
            Ok(stored) => Ok(Ok(stored)),
            Err(Fault::Api { code: 400 | 422, message, .. }) => Ok(Err(message)),
            Err(fault) => Err(fault.into()),
        }
    }
}

#[derive(PartialEq, Eq, Hash)]
pub(super) struct Mentioning(pub Query, pub Vec<String>);

impl Probe for Mentioning {
    type Answer = Vec<Arc<Object>>;

    async fn run(&self, cluster: &Cluster) -> Read<Self::Answer> {
        let quoted: Vec<_> = self.1.iter().map(|string| Value::from(string.as_str()).to_string()).collect();
        let mut found = Vec::new();
        let keep = |object: Arc<Object>| {
            found.extend(quoted.iter().any(|each| object.json().contains(each)).then_some(object))
        };
        cluster.scan(&self.0, keep).await?;
        Ok(found)
    }
}
