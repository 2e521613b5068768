//! The kubeconfig's contexts, each opened when first needed.

use std::{collections::HashMap, path::PathBuf, sync::Arc};

use itertools::Itertools;
use kube::config::Kubeconfig;
use parking_lot::Mutex;

use super::{Cluster, Context, login::Login};
use crate::{
    model::{Read, Str, Unread},
    text,
};

/// The name of the only context when running in a Pod with no kubeconfig.
const SERVICE_ACCOUNT: &str = "in-cluster";

/// How the user asked to reach clusters.
#[derive(Clone, Debug, Default)]
pub struct Access {
    pub kubeconfig: Option<PathBuf>,
    pub impersonate: Option<String>,
    pub read_only: bool,
    pub read_only_contexts: Vec<String>,
}

#[derive(Debug, thiserror::Error)]
pub enum KubeconfigError {
    #[error("no kubeconfig was found: set KUBECONFIG, pass --kubeconfig, or try `syncdeck --demo`")]
    NotFound,
    #[error("cannot read the kubeconfig {}: {cause}; fix it, or pass another with --kubeconfig", path.display())]
    Unreadable { path: PathBuf, cause: String },
    #[error("the kubeconfig has no current context: pass --context with one of {0}")]
    NoCurrentContext(String),
    #[error("the kubeconfig has no context `{name}`: pass --context with one of {known}")]
    UnknownContext { name: String, known: String },
}

pub struct Clusters {
    contexts: Vec<Context>,
    current: Option<Str>,
    kubeconfig: Arc<Kubeconfig>,
    access: Access,
    opened: Mutex<HashMap<Str, Cluster>>,
}

impl Clusters {
    pub fn load(access: Access) -> Result<Self, KubeconfigError> {
        let kubeconfig = merged(&access)?;
        let contexts: Vec<_> = kubeconfig.contexts.iter().filter_map(|named| describe(&kubeconfig, named)).collect();
        if contexts.is_empty() {
            let config = kube::Config::incluster().map_err(|_| KubeconfigError::NotFound)?;
            let (server, namespace) = (config.cluster_url.to_string(), config.default_namespace.as_str().into());
            let context = Context { name: SERVICE_ACCOUNT.into(), server, namespace };
            let login = Login::service_account(config, access.impersonate.clone());
            return Ok(Self::only(Cluster::new(context, login, access.read_only_reason(SERVICE_ACCOUNT))));
        }
        let current = kubeconfig.current_context.as_deref().filter(|name| !name.is_empty()).map(Str::from);
        Ok(Self { contexts, current, kubeconfig: kubeconfig.into(), access, opened: Mutex::default() })
    }

    /// One context, served in this process.
    pub fn in_process(name: &str, client: kube::Client, read_only: Option<String>) -> Self {
        let context = Context { name: name.into(), server: String::new(), namespace: "default".into() };
        Self::only(Cluster::new(context, Login::ready(client), read_only))
    }

    fn only(cluster: Cluster) -> Self {
        let context = cluster.context().clone();
        Self {
            current: Some(context.name.clone()),
            opened: Mutex::new(HashMap::from([(context.name.clone(), cluster)])),
            contexts: vec![context],
            kubeconfig: Arc::default(),
            access: Access::default(),
        }
    }

    pub fn contexts(&self) -> &[Context] {
        &self.contexts
    }

    /// `None` where the contexts are not a kubeconfig's.
    pub fn access(&self) -> Option<&Access> {
        (!self.kubeconfig.contexts.is_empty()).then_some(&self.access)
    }

    /// The contexts named, checked; with none named, the current one.
    pub fn choose(&self, named: &[String]) -> Result<Vec<Str>, KubeconfigError> {
        let known = || text::some_of(self.contexts.iter().map(|context| &context.name), 12);
        let chosen: Vec<Str> = match named {
            [] => vec![self.current.clone().ok_or_else(|| KubeconfigError::NoCurrentContext(known()))?],
            named => named.iter().map(Str::from).unique().collect(),
        };
        match chosen.iter().find(|&name| self.contexts.iter().all(|context| context.name != name)) {
            Some(name) => Err(KubeconfigError::UnknownContext { name: name.to_string(), known: known() }),
            None => Ok(chosen),
        }
    }

    pub fn get(&self, name: &str) -> Read<Cluster> {
        let context = self.contexts.iter().find(|context| context.name == name);
        let context = context.ok_or_else(|| Unread::Failed(format!("the kubeconfig has no context `{name}`")))?;
        let open = || {
            let login = Login::context(self.kubeconfig.clone(), name, self.access.impersonate.clone());
            Cluster::new(context.clone(), login, self.access.read_only_reason(name))
        };
        Ok(self.opened.lock().entry(name.into()).or_insert_with(open).clone())
    }
}

impl Access {
    pub fn read_only_reason(&self, context: &str) -> Option<String> {
        if self.read_only {
            return Some("syncdeck was started with --readonly".to_owned());
        }
        self.read_only_contexts
            .iter()
            .any(|each| each == context)
            .then(|| format!("the settings make {context} read-only"))
    }
}

/// As kubectl does: the flag, else each file of `KUBECONFIG` that exists, else `~/.kube/config`.
fn merged(access: &Access) -> Result<Kubeconfig, KubeconfigError> {
    let paths: Vec<PathBuf> = match (&access.kubeconfig, std::env::var_os("KUBECONFIG").filter(|list| !list.is_empty()))
    {
        (Some(path), _) => vec![path.clone()],
        (None, Some(list)) => std::env::split_paths(&list).filter(|path| path.exists()).collect(),
        (None, None) => std::env::home_dir()
            .map(|home| home.join(".kube/config"))
            .into_iter()
            .filter(|path| path.exists())
            .collect(),
    };
    paths.into_iter().try_fold(Kubeconfig::default(), |merged, path| {
        Kubeconfig::read_from(&path).and_then(|next| merged.merge(next)).map_err(|error| {
            // A YAML error goes on to quote the file, tokens and all.
            let cause = super::fault::root_cause(&error).lines().next().unwrap_or_default().to_owned();
            KubeconfigError::Unreadable { path, cause }
        })
    })
}

fn describe(kubeconfig: &Kubeconfig, named: &kube::config::NamedContext) -> Option<Context> {
    let context = named.context.as_ref()?;
    let cluster = kubeconfig.clusters.iter().find(|cluster| cluster.name == context.cluster);
    Some(Context {
        name: named.name.as_str().into(),
        server: cluster.and_then(|named| named.cluster.as_ref()?.server.clone()).unwrap_or_default(),
        namespace: context.namespace.as_deref().filter(|namespace| !namespace.is_empty()).unwrap_or("default").into(),
    })
}
