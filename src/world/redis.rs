//! Reads what the application controller caches in Redis: each app's comparison and its resource tree.
//!
//! The same Redis holds Secrets in the clear under other keys. So this module sends only `GET` and `AUTH`, and builds
//! its keys from [`Key`] alone.

use std::{
    hash::{Hash, Hasher},
    io::Read as _,
    marker::PhantomData,
    sync::Arc,
    time::Duration,
};

use flate2::read::GzDecoder;
use redis::{AsyncConnectionConfig, RedisConnectionInfo, RedisError, aio::MultiplexedConnection};
use serde::{Deserialize, de::DeserializeOwned};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpStream,
    sync::Semaphore,
    task::JoinSet,
};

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

const PORT: u16 = 6379;
/// The version of the cache's format, which is not Argo CD's.
const FORMAT: &str = "1.8.3";
const PATIENCE: Duration = Duration::from_secs(20);
const MOST_BYTES: u64 = 128 << 20;
const MOST_SHARDS: u32 = 1000;
/// In order of preference: in an HA installation only the proxy knows which replica leads.
const POD_NAMES: [&str; 2] = ["argocd-redis-ha-haproxy", "argocd-redis"];

/// Each connection may be a port-forward, which the API server must carry.
static CONNECTIONS: Semaphore = Semaphore::const_new(4);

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

/// Has no `Debug`, so that the password cannot reach a message.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Server {
    route: Route,
    /// Or why there is none.
    password: Result<String, String>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Route {
    Direct(String),
    Forward(Ref),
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
        let _turn = CONNECTIONS.acquire().await;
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
        let _turn = CONNECTIONS.acquire().await;
        let mut connection = Connection::open(server, cluster).await?;
        let mut tree: Shard = connection.entry(Key::Tree(instance, 0)).await?.decode()?;
        for shard in 1..tree.shards_count.min(MOST_SHARDS) {
            tree.nodes.extend(connection.entry(Key::Tree(instance, shard)).await?.decode::<Shard>()?.nodes);
        }
        Ok(tree.nodes)
    }
}

#[derive(Clone, Copy)]
enum Key<'a> {
    Comparison(&'a str),
    Tree(&'a str, u32),
}

impl std::fmt::Display for Key<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Comparison(app) => write!(f, "app|managed-resources|{app}|{FORMAT}"),
            Self::Tree(app, 0) => write!(f, "app|resources-tree|{app}|{FORMAT}"),
            Self::Tree(app, shard) => write!(f, "app|resources-tree|{app}|{shard}|{FORMAT}"),
        }
    }
}

enum Stored {
    Gzip(Vec<u8>),
    Plain(Vec<u8>),
    Missing,
}

impl Stored {
    fn decode<T: DeserializeOwned>(self) -> Read<T> {
        let broken =
            |cause: &dyn std::fmt::Display| Unread::Failed(format!("the entry in Redis does not decode: {cause}"));
        let json = match self {
            Self::Plain(json) => json,
            Self::Gzip(packed) => {
                let mut json = Vec::new();
                GzDecoder::new(&packed[..])
                    .take(MOST_BYTES + 1)
                    .read_to_end(&mut json)
                    .map_err(|error| broken(&error))?;
                json
            }
            Self::Missing => {
                return Err(Unread::Missing(
                    "its key is missing from Redis; a refresh does not bring it back, the next change to the app does"
                        .into(),
                ));
            }
        };
        if json.len() as u64 > MOST_BYTES {
            return Err(broken(&format_args!("it is over {} MiB", MOST_BYTES >> 20)));
        }
        // The parser's own message can quote the text, which may be a manifest.
        serde_json::from_slice(&json)
            .map_err(|error| broken(&format_args!("unexpected JSON at column {}", error.column())))
    }
}

struct Connection<'a> {
    redis: MultiplexedConnection,
    server: &'a Server,
    /// Drives the socket, until this is dropped.
    _driver: JoinSet<()>,
}

impl<'a> Connection<'a> {
    async fn open(server: &'a Server, cluster: &Cluster) -> Read<Self> {
        match &server.route {
            Route::Forward(pod) => Self::over(cluster.port_forward(pod, PORT).await?, server).await,
            Route::Direct(address) => {
                let connected = tokio::time::timeout(PATIENCE, TcpStream::connect(address)).await;
                let stream = connected.unwrap_or_else(|late| Err(late.into()));
                Self::over(
                    stream.map_err(|error| Unread::Failed(format!("cannot reach Redis at {address}: {error}")))?,
                    server,
                )
                .await
            }
        }
    }

    async fn over(stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static, server: &'a Server) -> Read<Self> {
        let quiet = RedisConnectionInfo::default().set_skip_set_lib_name();
        let config = AsyncConnectionConfig::new().set_response_timeout(Some(PATIENCE));
        let (redis, driver) = MultiplexedConnection::new_with_config(&quiet, stream, config).await.map_err(failed)?;
        let mut task = JoinSet::new();
        task.spawn(driver);
        Ok(Self { redis, server, _driver: task })
    }

    async fn entry(&mut self, key: Key<'_>) -> Read<Stored> {
        Ok(match self.get(&format!("{key}.gz")).await? {
            Some(packed) => Stored::Gzip(packed),
            None => self.get(&key.to_string()).await?.map_or(Stored::Missing, Stored::Plain),
        })
    }

    /// The password goes only to a server that asks for one.
    async fn get(&mut self, key: &str) -> Read<Option<Vec<u8>>> {
        let mut get = redis::cmd("GET");
        get.arg(key);
        match get.query_async(&mut self.redis).await {
            Err(error) if error.code() == Some("NOAUTH") => {
                let password = self.server.password.as_ref();
                let password = password.map_err(|why| Unread::Failed(format!("Redis wants a password, and {why}")))?;
                let accepted = redis::cmd("AUTH").arg(password).exec_async(&mut self.redis).await;
                accepted.map_err(|_| Unread::failed("Redis did not accept the password in the Secret argocd-redis"))?;
                get.query_async(&mut self.redis).await.map_err(failed)
            }
            answer => answer.map_err(failed),
        }
    }
}

fn failed(error: RedisError) -> Unread {
    Unread::Failed(format!("Redis did not answer: {error}"))
}
