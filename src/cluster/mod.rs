//! One API server: logging in, discovery, reading, watching, logs, port-forwards and the one function that writes.

mod discovery;
mod fault;
mod follow;
mod json_stream;
mod kubeconfig;
mod login;
mod plugin;
mod pods;
mod read;
mod table;
mod write;

use std::{sync::Arc, time::Duration};

use bytes::Bytes;

pub use fault::Fault;
pub use follow::{Change, Following, Progress};
use http::{Response, StatusCode, header};
use kube::client::Body;
pub use kubeconfig::{Access, Clusters, KubeconfigError};
pub use pods::LogQuery;
use read::Freshness;
use serde::de::DeserializeOwned;
pub use table::BriefObject;
use tokio::{sync::Semaphore, time::timeout};

pub use crate::api::{Query, Served};
use crate::model::{Ref, Str, Type};

/// How long a request may go unanswered. A large list can take the server this long to begin.
const PATIENCE: Duration = Duration::from_secs(60);
/// Reads in flight at once, so that a fleet full of trouble does not flood the server.
const READS_AT_ONCE: usize = 24;

/// A context of the kubeconfig.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Context {
    pub name: Str,
    pub server: String,
    pub namespace: Str,
}

#[derive(Clone)]
pub struct Cluster(Arc<Inner>);

struct Inner {
    context: Context,
    login: login::Login,
    read_only: Option<String>,
    discovery: discovery::Discovered,
    reads: Semaphore,
}

type HttpRequest = http::Request<Vec<u8>>;

impl Cluster {
    fn new(context: Context, login: login::Login, read_only: Option<String>) -> Self {
        let reads = Semaphore::new(READS_AT_ONCE);
        Self(Arc::new(Inner { context, login, read_only, discovery: Default::default(), reads }))
    }

    pub fn context(&self) -> &Context {
        &self.0.context
    }

    pub fn refer(&self, ty: &Type, namespace: &str, name: &str) -> Ref {
        Ref { context: self.context().name.clone(), ty: ty.clone(), namespace: namespace.into(), name: name.into() }
    }

    /// Lets a credential plugin use the terminal. Call it before the dashboard takes over; later logins cannot prompt.
    pub async fn log_in_at_terminal(&self) -> Result<(), Fault> {
        self.0.login.client(true).await.map(drop)
    }

    async fn client(&self) -> Result<kube::Client, Fault> {
        self.0.login.client(false).await
    }

    /// Sends a request and returns its body as it arrives, or the server's refusal.
    async fn send(&self, request: HttpRequest, patience: Duration) -> Result<Body, Fault> {
        let mut response = self.exchange(request.clone(), patience).await?;
        // The server did nothing with a request that it could not authenticate, so even a write can go again.
        if response.status() == StatusCode::UNAUTHORIZED && self.0.login.expire().await {
            response = self.exchange(request, patience).await?;
        }
        let (head, body) = response.into_parts();
        if head.status.is_success() {
            return Ok(body);
        }
        let retry_after = head.headers.get(header::RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        Err(Fault::refusal(head.status.as_u16(), &self.collect(body).await.unwrap_or_default(), retry_after))
    }

    async fn exchange(&self, request: HttpRequest, patience: Duration) -> Result<Response<Body>, Fault> {
        let client = self.client().await?;
        let response =
            timeout(patience, client.send(request.map(Body::from))).await.map_err(|_| self.silent(patience))?;
        response.map_err(|error| self.broken(&error))
    }

    async fn collect(&self, body: Body) -> Result<Bytes, Fault> {
        timeout(PATIENCE, body.collect_bytes())
            .await
            .map_err(|_| self.silent(PATIENCE))?
            .map_err(|error| self.broken(&error))
    }

    /// For requests that the server answers at once, with a small document.
    async fn call<T: DeserializeOwned>(&self, request: HttpRequest) -> Result<T, Fault> {
        let body = self.collect(self.send(request, follow::SILENCE).await?).await?;
        serde_json::from_slice(&body).map_err(Fault::garbled)
    }

    fn silent(&self, waited: Duration) -> Fault {
        Fault::Unreachable(format!("no answer from {} for {}s", self.context().server, waited.as_secs()))
    }

    fn broken(&self, error: &(dyn std::error::Error + 'static)) -> Fault {
        Fault::Unreachable(format!("cannot reach {}: {}", self.context().server, fault::root_cause(error)))
    }
}

fn get_request(path: &str, parameters: &[(&str, &str)]) -> Result<HttpRequest, Fault> {
    let given = parameters.iter().filter(|(_, value)| !value.is_empty());
    let query = url::form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
    let uri = if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") };
    http::Request::get(uri).body(Vec::new()).map_err(Fault::garbled)
}
