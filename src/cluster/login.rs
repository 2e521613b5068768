//! Builds a context's client, and builds it again when its credentials run out.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use chrono::{TimeDelta, Utc};
use kube::{
    Client, Config,
    config::{KubeConfigOptions, Kubeconfig},
};
use tokio::sync::Mutex;

use super::{Fault, fault::root_cause, plugin};
use crate::model::Time;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Every watch notices a dead token at once; one new login serves them all.
const BETWEEN_LOGINS: Duration = Duration::from_secs(2);

/// A service account's token is replaced on disk well before it expires.
const TOKEN_FILE_HOLDS: TimeDelta = TimeDelta::minutes(1);

pub(super) struct Login {
    origin: Origin,
    impersonate: Option<String>,
    session: Mutex<Option<Session>>,
}

enum Origin {
    Context(Arc<Kubeconfig>, String),
    ServiceAccount(Box<Config>),
    InProcess(Client),
}

struct Session {
    client: Result<Client, Fault>,
    made: Instant,
    expires: Option<Time>,
}

impl Login {
    pub fn context(kubeconfig: Arc<Kubeconfig>, name: &str, impersonate: Option<String>) -> Self {
        Self { origin: Origin::Context(kubeconfig, name.to_owned()), impersonate, session: Mutex::default() }
    }

    pub fn service_account(config: Config, impersonate: Option<String>) -> Self {
        Self { origin: Origin::ServiceAccount(config.into()), impersonate, session: Mutex::default() }
    }

    pub fn ready(client: Client) -> Self {
        Self { origin: Origin::InProcess(client), impersonate: None, session: Mutex::default() }
    }

    pub async fn client(&self, may_prompt: bool) -> Result<Client, Fault> {
        let mut session = self.session.lock().await;
        if let Some(current) = session.as_ref().filter(|session| session.holds()) {
            return current.client.clone();
        }
        // Boxed, or every request's future would have room for a whole login.
        let built = Box::pin(self.build(may_prompt)).await;
        let expires = built.as_ref().ok().and_then(|(_, expires)| *expires);
        session
            .insert(Session { client: built.map(|(client, _)| client), made: Instant::now(), expires })
            .client
            .clone()
    }

    /// The server refused the credentials. Returns whether the next request could carry others.
    pub async fn expire(&self) -> bool {
        self.session.lock().await.take_if(|session| session.made.elapsed() > BETWEEN_LOGINS);
        !matches!(self.origin, Origin::InProcess(_))
    }

    async fn build(&self, may_prompt: bool) -> Result<(Client, Option<Time>), Fault> {
        let unusable =
            |error: &(dyn std::error::Error + 'static)| Fault::Login(format!("cannot log in: {}", root_cause(error)));
        let mut config = match &self.origin {
            Origin::InProcess(client) => return Ok((client.clone(), None)),
            Origin::ServiceAccount(config) => config.as_ref().clone(),
            Origin::Context(kubeconfig, name) => {
                let options = KubeConfigOptions { context: Some(name.clone()), ..Default::default() };
                Config::from_custom_kubeconfig(kubeconfig.as_ref().clone(), &options)
                    .await
                    .map_err(|error| unusable(&error))?
            }
        };
        // kube would retry in silence, and the header must say at once that the data is stale.
        config.default_retry = false;
        config.connect_timeout = Some(CONNECT_TIMEOUT);
        // A log may be quiet for hours.
        config.write_timeout = None;
        config.headers.push((
            http::header::USER_AGENT,
            http::HeaderValue::from_static(concat!("syncdeck/", env!("CARGO_PKG_VERSION"))),
        ));
        if self.impersonate.is_some() {
            config.auth_info.impersonate.clone_from(&self.impersonate);
        }
        let user = &mut config.auth_info;
        let expires = match user.token_file.take() {
            // kube would send the line break that ends a file saved by hand.
            Some(path) => {
                let token = tokio::fs::read_to_string(&path).await;
                let token =
                    token.map_err(|error| Fault::Login(format!("cannot read the token file {path}: {error}")))?;
                (user.token, user.exec) = (Some(token.trim().into()), None);
                Some(Utc::now() + TOKEN_FILE_HOLDS)
            }
            None => plugin::resolve(user, may_prompt).await.map_err(Fault::Login)?,
        };
        Ok((Client::try_from(config).map_err(|error| unusable(&error))?, expires))
    }
}

impl Session {
    fn holds(&self) -> bool {
        let usable = self.client.is_ok() && self.expires.is_none_or(|end| Utc::now() + TimeDelta::seconds(10) < end);
        usable || self.made.elapsed() < BETWEEN_LOGINS
    }
}
