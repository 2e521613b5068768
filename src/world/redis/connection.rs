//! One connection to Redis, and its entries.
//!
//! The same Redis holds Secrets in the clear under other keys. So this sends only `GET` and `AUTH`, and builds its
//! keys from [`Key`] alone.

use std::{io::Read as _, time::Duration};

use flate2::read::GzDecoder;
use redis::{AsyncConnectionConfig, RedisConnectionInfo, RedisError, aio::MultiplexedConnection};
use serde::de::DeserializeOwned;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::TcpStream,
    sync::{Semaphore, SemaphorePermit},
    task::JoinSet,
};

use crate::{
    cluster::Cluster,
    model::{Read, Ref, Unread},
};

const PORT: u16 = 6379;
/// The version of the cache's format, which is not Argo CD's.
const FORMAT: &str = "1.8.3";
const PATIENCE: Duration = Duration::from_secs(20);
const MOST_BYTES: u64 = 128 << 20;

/// Each connection may be a port-forward, which the API server must carry.
static CONNECTIONS: Semaphore = Semaphore::const_new(4);

/// Has no `Debug`, so that the password cannot reach a message.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Server {
    pub route: Route,
    /// Or why there is none.
    pub password: Result<String, String>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Route {
    Direct(String),
    Forward(Ref),
}

#[derive(Clone, Copy)]
pub enum Key<'a> {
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

pub enum Stored {
    Gzip(Vec<u8>),
    Plain(Vec<u8>),
    Missing,
}

impl Stored {
    pub fn decode<T: DeserializeOwned>(self) -> Read<T> {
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

pub struct Connection<'a> {
    redis: MultiplexedConnection,
    server: &'a Server,
    /// Drives the socket, until this is dropped.
    _driver: JoinSet<()>,
    _turn: SemaphorePermit<'static>,
}

impl<'a> Connection<'a> {
    pub async fn open(server: &'a Server, cluster: &Cluster) -> Read<Self> {
        let turn = CONNECTIONS.acquire().await.expect("the semaphore is never closed");
        let (redis, driver) = match &server.route {
            Route::Forward(pod) => speak_over(cluster.port_forward(pod, PORT).await?).await?,
            Route::Direct(address) => speak_over(dial(address).await?).await?,
        };
        Ok(Self { redis, server, _driver: driver, _turn: turn })
    }

    pub async fn entry(&mut self, key: Key<'_>) -> Read<Stored> {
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

async fn dial(address: &str) -> Read<TcpStream> {
    let connected = tokio::time::timeout(PATIENCE, TcpStream::connect(address)).await;
    let stream = connected.unwrap_or_else(|late| Err(late.into()));
    stream.map_err(|error| Unread::Failed(format!("cannot reach Redis at {address}: {error}")))
}

async fn speak_over(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
) -> Read<(MultiplexedConnection, JoinSet<()>)> {
    let quiet = RedisConnectionInfo::default().set_skip_set_lib_name();
    let config = AsyncConnectionConfig::new().set_response_timeout(Some(PATIENCE));
    let (redis, driver) = MultiplexedConnection::new_with_config(&quiet, stream, config).await.map_err(failed)?;
    Ok((redis, JoinSet::from_iter([driver])))
}

fn failed(error: RedisError) -> Unread {
    Unread::Failed(format!("Redis did not answer: {error}"))
}
