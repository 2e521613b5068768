//! Reads what the application controller caches in Redis: each app's comparison and its resource tree.

mod connection;

use std::{
    hash::{Hash, Hasher},
    marker::PhantomData,
    sync::Arc,
    time::Duration,
};

use connection::{Connection, Key, Route, Server};
use serde::Deserialize;

use super::{Probe, Query, World, argo::Installation};
use crate::{
    api::{
        Selector, Typed,
        argo::{HealthStatus, ResourceId},
        core::{Pod, PodPhase, Secret},
    },
    cluster::Cluster,
    model::{Read, Ref, Str, Unread},
};

const MOST_SHARDS: u32 = 1000;
/// In order of preference: in an HA installation only the proxy knows which replica leads.
const POD_NAMES: [&str; 2] = ["argocd-redis-ha-haproxy", "argocd-redis"];

/// One resource of a comparison. Each state is JSON, and `null` for none.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Compared {
    #[serde(flatten)]
    pub id: ResourceId,
    pub hook: bool,
    /// Not set on a resource that is to be pruned.
    pub modified: bool,
    pub target_state: String,
    pub normalized_live_state: String,
    pub predicted_live_state: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CachedNode {
    #[serde(flatten)]
    pub id: ResourceId,
    /// Empty for a resource that is only in Git.
    pub uid: Str,
    pub resource_version: Str,
    pub parent_refs: Vec<ResourceId>,
    pub health: Option<HealthStatus>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Shard {
    nodes: Vec<CachedNode>,
    shards_count: u32,
}

/// An app as the cache names it, with whatever should make its answer be read again when it changes.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Wanted {
    pub instance: Str,
    pub stamp: String,
}

/// One installation's Redis.
pub struct Cache<'a> {
    world: World<'a>,
    server: Server,
}

impl<'a> Cache<'a> {
    pub fn of(installation: &Installation<'a>) -> Read<Self> {
        let Installation { world, namespace } = installation;
        let route = match &world.options().argocd_redis {
            Some(address) => Ok(Route::Direct(address.clone())),
            None if world.is_snapshot() => {
                return Err(Unread::failed("files hold no Redis; name a reachable one with --argocd-redis"));
            }
            None => find_pod(namespace, world).map(Route::Forward),
        };
        let password = match world.get::<Secret>(namespace, "argocd-redis") {
            Err(Unread::Loading) => return Err(Unread::Loading),
            Err(unread) => Err(unread.to_string()),
            Ok(secret) => secret
                .and_then(|it| it.text("auth"))
                .ok_or(format!("{namespace} has no Secret argocd-redis with a key auth")),
        };
        Ok(Self { world: world.clone(), server: Server { route: route?, password } })
    }

    /// The apps' comparisons over one connection, each boiled down to a `T` once, as it arrives.
    pub fn comparisons<T: Digest>(&self, apps: Vec<Wanted>) -> Read<Arc<Vec<Read<T>>>> {
        self.world.probe(Comparisons { question: (self.server.clone(), apps), digest: PhantomData })
    }

    pub fn tree(&self, instance: Str) -> Read<Arc<Vec<CachedNode>>> {
        self.world.probe(Tree(self.server.clone(), instance))
    }
}

fn find_pod(namespace: &str, world: &World) -> Read<Ref> {
    const NAME: &str = "app.kubernetes.io/name";
    let lists = POD_NAMES
        .map(|name| world.select::<Pod>(Query::new(Pod::TYPE, namespace).labels(Selector::equal([(NAME, name)]))));
    for pods in lists {
        let is_up = |pod: &Pod| pod.status.phase == PodPhase::Running;
        if let Some(pod) = pods?.iter().find(|pod| is_up(pod) && pod.meta().deletion_timestamp.is_none()) {
            return Ok(pod.key().clone());
        }
    }
    Err(Unread::Failed(format!("no Redis pod is running in {namespace}; name a reachable Redis with --argocd-redis")))
}

/// What is kept of a comparison, which holds every manifest four times over.
pub trait Digest: Sized + Send + Sync + 'static {
    fn of(comparison: Vec<Compared>) -> Read<Self>;
}

struct Comparisons<T> {
    question: (Server, Vec<Wanted>),
    digest: PhantomData<T>,
}

impl<T> PartialEq for Comparisons<T> {
    fn eq(&self, other: &Self) -> bool {
        self.question == other.question
    }
}

impl<T> Eq for Comparisons<T> {}

impl<T> Hash for Comparisons<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.question.hash(hasher);
    }
}

impl<T: Digest> Probe for Comparisons<T> {
    type Answer = Vec<Read<T>>;

    fn lifetime(&self) -> Duration {
        Duration::from_secs(20)
    }

    async fn run(&self, cluster: &Cluster) -> Read<Self::Answer> {
        let (server, apps) = &self.question;

        let mut connection = Connection::open(server, cluster).await?;
        let mut answers = Vec::new();
        for app in apps {
            let entry = connection.entry(Key::Comparison(&app.instance)).await?;
            answers.push(entry.decode::<Option<_>>().and_then(|comparison| T::of(comparison.unwrap_or_default())));
        }
        Ok(answers)
    }
}

#[derive(PartialEq, Eq, Hash)]
struct Tree(Server, Str);

impl Probe for Tree {
    type Answer = Vec<CachedNode>;

    fn lifetime(&self) -> Duration {
        Duration::from_secs(10)
    }

    async fn run(&self, cluster: &Cluster) -> Read<Self::Answer> {
        let Self(server, instance) = self;

        let mut connection = Connection::open(server, cluster).await?;
        let mut tree: Shard = connection.entry(Key::Tree(instance, 0)).await?.decode()?;
        for shard in 1..tree.shards_count.min(MOST_SHARDS) {
            tree.nodes.extend(connection.entry(Key::Tree(instance, shard)).await?.decode::<Shard>()?.nodes);
        }
        Ok(tree.nodes)
    }
}
