//! The one way in which generators speak HTTP: credentials, time-outs, limits and redirects are all handled here.

mod paging;
mod reply;
mod traffic;

use std::{error::Error, path::Path, time::Duration};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::{Certificate, ClientBuilder, Method, RequestBuilder, header::HeaderValue, redirect::Policy};
use url::Url;

pub use self::{
    paging::{MAX_PAGES, Paging},
    reply::{Item, Reply},
    traffic::answered_requests,
};
use super::{Outcome, providers::aws};
use crate::{generate::Cause, text::MASK};

const TIMEOUT: Duration = Duration::from_secs(30);
const MAX_REDIRECTS: usize = 5;
const MAX_REPLY_MIB: usize = 64;
/// A secret shorter than this could occur in a good reply by chance, so only error replies are searched for it.
const DISTINCTIVE_LENGTH: usize = 16;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

/// Has no `Debug`, so that no credential can reach a message.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Endpoint {
    pub base: Url,
    pub credential: Credential,
    pub trust: Trust,
    pub timeout: Duration,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Credential {
    None,
    Header { name: &'static str, scheme: &'static str, token: String },
    Basic { user: String, password: String },
    Aws(aws::Identity),
}

/// Whose certificates are accepted.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Trust {
    System,
    /// Authorities, in PEM.
    Only(String),
    Anyone,
}

impl Endpoint {
    pub fn new(base: Url, credential: Credential, trust: Trust) -> Outcome<Self> {
        match &credential {
            Credential::Header { token, .. } if HeaderValue::from_str(token).is_err() => {
                Err(Cause::fails("the token cannot be sent, since it holds a line break or another control character"))
            }
            _ => Ok(Self { base, credential, trust, timeout: TIMEOUT }),
        }
    }
}

impl Credential {
    pub fn bearer(token: String) -> Self {
        Self::Header { name: "authorization", scheme: "Bearer ", token }
    }

    /// Each form in which a server could echo it.
    fn secrets(&self) -> Vec<String> {
        match self {
            Self::None => Vec::new(),
            Self::Header { token, .. } => vec![token.clone()],
            Self::Basic { user, password } => {
                vec![data_encoding::BASE64.encode(format!("{user}:{password}").as_bytes()), password.trim().to_owned()]
            }
            Self::Aws(identity) => identity.secrets(),
        }
    }
}

/// Talks to one origin, and to no other whatever a reply says.
pub struct Client {
    http: reqwest::Client,
    base: Url,
    pub credential: Credential,
    timeout: Duration,
    _counted: traffic::Fetching,
}

impl Client {
    pub fn new(endpoint: &Endpoint) -> Outcome<Self> {
        Self::with(endpoint, reqwest::Client::builder())
    }

    /// Connects to the socket, whatever the endpoint's address.
    pub fn through(socket: &Path, endpoint: &Endpoint) -> Outcome<Self> {
        Self::with(endpoint, reqwest::Client::builder().unix_socket(socket))
    }

    fn with(endpoint: &Endpoint, builder: ClientBuilder) -> Outcome<Self> {
        let Endpoint { base, credential, trust, timeout } = endpoint.clone();
        let unusable = |error: reqwest::Error| Cause::unknown(format!("cannot set up TLS: {}", cause(&error)));
        let builder = match trust {
            // Plain HTTP must not depend on the system having certificates.
            _ if base.scheme() == "http" => builder.tls_certs_only([]),
            Trust::System => builder,
            Trust::Only(pem) => builder.tls_certs_only(Certificate::from_pem_bundle(pem.as_bytes()).map_err(unusable)?),
            Trust::Anyone => builder.tls_danger_accept_invalid_certs(true),
        };
        let redirects = Policy::custom(|attempt| {
            let stays = attempt.previous().iter().all(|earlier| earlier.origin() == attempt.url().origin());
            if stays && attempt.previous().len() <= MAX_REDIRECTS { attempt.follow() } else { attempt.stop() }
        });
        let agent = concat!("syncdeck/", env!("CARGO_PKG_VERSION"));
        let http = builder.redirect(redirects).timeout(timeout).user_agent(agent).build().map_err(unusable)?;
        Ok(Self { http, base, credential, timeout, _counted: traffic::Fetching::start() })
    }

    pub fn base(&self) -> &Url {
        &self.base
    }

    pub fn host(&self) -> String {
        self.base.origin().ascii_serialization()
    }

    /// Each segment stays one segment, whatever it holds.
    pub fn url(&self, segments: &[&str], query: &[(&str, &str)]) -> Outcome<Url> {
        if segments.iter().any(|segment| matches!(*segment, "." | "..")) {
            return Err(Cause::unknown(
                "a name or path holds `.` or `..` as a segment, which would change the request",
            ));
        }
        let path: String =
            segments.iter().map(|segment| format!("/{}", utf8_percent_encode(segment, RESERVED))).collect();
        let mut url = self.base.clone();
        url.set_path(&[self.base.path().trim_end_matches('/'), &path].concat());
        if !query.is_empty() {
            url.query_pairs_mut().extend_pairs(query);
        }
        Ok(url)
    }

    pub async fn get(&self, segments: &[&str], query: &[(&str, &str)]) -> Outcome<Reply> {
        self.send(self.request(Method::GET, self.url(segments, query)?)).await
    }

    /// Whether there is anything at a file's path below these segments.
    pub async fn finds(&self, segments: &[&str], path: &str, query: &[(&str, &str)]) -> Outcome<bool> {
        let segments: Vec<&str> = segments.iter().copied().chain(path.split('/')).collect();
        Ok(self.get(&segments, query).await?.found()?.is_some())
    }

    pub fn request(&self, method: Method, url: Url) -> RequestBuilder {
        // Bitbucket Server wants the last two with a credential, and the others ignore them.
        let headers =
            [("accept", "application/json"), ("x-atlassian-token", "no-check"), ("x-requested-with", "XMLHttpRequest")];
        headers.into_iter().fold(self.http.request(method, url), |request, (name, value)| request.header(name, value))
    }

    /// Any status is a reply; only getting none is a failure.
    pub async fn send(&self, request: RequestBuilder) -> Outcome<Reply> {
        let mut request = match &self.credential {
            Credential::Header { name, scheme, token } => request.header(*name, format!("{scheme}{token}")),
            Credential::Basic { user, password } => request.basic_auth(user, Some(password)),
            Credential::None | Credential::Aws(_) => request,
        }
        .build()
        .map_err(|error| Cause::unknown(cause(&error.without_url())))?;
        if request.url().origin() != self.base.origin() {
            return Err(Cause::unknown(format!("{} points to another host, which is not followed", self.host())));
        }
        let _turn = traffic::turn(&self.host()).await?;
        if let Credential::Aws(identity) = &self.credential {
            identity.sign(&mut request)?;
        }
        let asked = reply::shown(request.url());
        let reply = self.exchange(request).await.map_err(|cause| Cause::unknown(format!("{asked}: {cause}")))?;
        traffic::note(&self.host(), &reply);
        Ok(reply)
    }

    async fn exchange(&self, request: reqwest::Request) -> Result<Reply, String> {
        let url = request.url().clone();
        let explain = |error: reqwest::Error| match error.is_timeout() {
            true => format!("no answer in {} s", self.timeout.as_secs()),
            false => cause(&error.without_url()),
        };
        let (mut response, mut body) = (self.http.execute(request).await.map_err(explain)?, Vec::new());
        while let Some(chunk) =
            response.chunk().await.map_err(|error| format!("the reply was cut off: {}", explain(error)))?
        {
            body.extend_from_slice(&chunk);
            if body.len() > MAX_REPLY_MIB << 20 {
                return Err(format!("the reply exceeds {MAX_REPLY_MIB} MiB"));
            }
        }
        let shortest = if response.status().is_success() { DISTINCTIVE_LENGTH } else { 1 };
        let secrets = self.credential.secrets().into_iter().filter(|secret| secret.len() >= shortest);
        let body =
            secrets.fold(String::from_utf8_lossy(&body).into_owned(), |body, secret| body.replace(&secret, MASK));
        Ok(Reply { url, status: response.status(), headers: std::mem::take(response.headers_mut()), body })
    }
}

/// The innermost cause, which is the one that says what happened.
fn cause(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), cause)
}
