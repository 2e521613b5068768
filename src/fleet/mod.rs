//! Live state: the rows of every list, the related objects that explain them, and running a system's pure functions.

mod evaluation;
mod family;
mod feed;
mod launch;
mod list;
mod lookup;
mod reader;
pub mod recorder;
pub mod recording;
mod related;
mod saved;
mod signal;
mod table;
mod watches;
pub mod write;

use std::{collections::HashMap, sync::Arc};

use chrono::Utc;
pub use feed::{Feed, RowChange};
use itertools::Itertools;
pub use launch::{Launch, LaunchError, Origin};
use parking_lot::{Mutex, RwLock};
pub use reader::{Answer, Answers, Reader};
pub use signal::Task as Subscription;
pub use table::ListStatus;

use self::{
    list::List,
    related::Related,
    signal::Signal,
    watches::{Mirrors, Notice, Watches},
};
pub use crate::cluster::{Change, Context};
use crate::{
    api::{Object, Query},
    cluster::{Access, Cluster, Clusters, Following},
    model::{Read, Ref, Str, Time, Type, Unread},
    systems::{self, Kind},
    world::{Options, Shared},
};

#[derive(Clone)]
pub struct Fleet(Arc<Inner>);

type Tap = Box<dyn Fn(&Change) + Send + Sync>;

struct Inner {
    clusters: Clusters,
    /// The contexts whose objects are listed. Others are read only as destinations.
    watched: RwLock<Vec<Str>>,
    /// Empty for all that the user may see.
    namespaces: Vec<Str>,
    /// The time at which files were saved.
    frozen_at: Option<Time>,
    options: RwLock<Arc<Options>>,
    options_changed: Signal,
    lists: Mutex<HashMap<(Str, Type), Arc<List>>>,
    watches: Watches,
    mirrors: Mirrors,
    related: Arc<Related>,
    feeds: feed::Feeds,
    /// `None` if any row may be in sight.
    in_sight: Mutex<Option<Vec<Str>>>,
    taps: RwLock<Vec<Tap>>,
    kept: Mutex<HashMap<Ref, Shared>>,
    kept_changed: signal::Signals<Ref>,
}

impl Fleet {
    pub fn cluster(&self, context: &str) -> Read<Cluster> {
        self.0.clusters.get(context)
    }

    /// Every context of the kubeconfig.
    pub fn contexts(&self) -> &[Context] {
        self.0.clusters.contexts()
    }

    /// How another program would reach the same clusters. `None` for the demo and for files.
    pub fn access(&self) -> Option<&Access> {
        self.0.clusters.access()
    }

    /// The namespaces given with `-n`.
    pub fn named_namespaces(&self) -> &[Str] {
        &self.0.namespaces
    }

    pub fn watched(&self) -> Vec<Str> {
        self.0.watched.read().clone()
    }

    pub fn now(&self) -> Time {
        self.0.frozen_at.unwrap_or_else(Utc::now)
    }

    pub fn is_snapshot(&self) -> bool {
        self.0.frozen_at.is_some()
    }

    /// Follows every listed kind in these contexts, and in no other.
    pub fn watch(&self, contexts: &[Str]) {
        let before = std::mem::replace(&mut *self.0.watched.write(), contexts.to_vec());
        let stays = |context: &Str| before.contains(context) && contexts.contains(context);
        let ended = self.0.lists.lock().extract_if(|(context, _), _| !stays(context)).collect_vec();
        for (_, list) in &ended {
            list.end(self);
        }
        if !ended.is_empty() {
            self.0.related.clear();
        }
        for context in contexts {
            for kind in systems::kinds() {
                // A context that is not in the kubeconfig shows in `status`.
                let _ = self.list(context, kind, Following::WithPreview);
            }
        }
        self.0.feeds.nudge();
    }

    /// How the kind's list stands in each watched context.
    pub fn status(&self, kind: &Kind) -> Vec<(Str, ListStatus)> {
        let status = |context: Str| {
            let status = match (self.running_list(&context, &kind.ty), self.cluster(&context)) {
                (Some(list), _) => list.status(),
                (None, Ok(_)) => ListStatus::Discovering,
                (None, Err(unread)) => ListStatus::Unreadable(unread),
            };
            (context, status)
        };
        self.watched().into_iter().map(status).collect()
    }

    /// The namespaces that the kind's list is limited to, by `-n` or by the user's rights. Empty if it is not.
    pub fn namespaces(&self, kind: &Kind) -> Vec<Str> {
        let lists = self.watched().into_iter().filter_map(|context| self.running_list(&context, &kind.ty));
        lists.flat_map(|list| list.namespaces()).filter(|namespace| !namespace.is_empty()).sorted().dedup().collect()
    }

    /// Names the only rows on screen, whose changes are never kept waiting. `None` puts them all in sight.
    pub fn look_at(&self, names: Option<Vec<Str>>) {
        *self.0.in_sight.lock() = names;
    }

    /// Shows `tap` every version of every listed object, on the task that reads them: it must be quick.
    pub fn tap(&self, tap: impl Fn(&Change) + Send + Sync + 'static) {
        self.0.taps.write().push(Box::new(tap));
    }

    /// Shows `on_change` the matching objects and every later change to them, until the subscription is dropped.
    pub fn subscribe(
        &self,
        context: &str,
        query: Query,
        on_change: impl Fn(&Change) + Send + Sync + 'static,
    ) -> Subscription {
        self.attach(context, query, move |notice| {
            if let Notice::Changed(change) = notice {
                on_change(change);
            }
        })
    }

    /// Everything that is held to explain rows and pages.
    pub fn related(&self) -> Vec<Arc<Object>> {
        self.0.related.objects()
    }

    /// Sets what `World::kept` holds about an object.
    pub fn keep(&self, about: &Ref, value: Option<Shared>) {
        match value {
            Some(value) => self.0.kept.lock().insert(about.clone(), value),
            None => self.0.kept.lock().remove(about),
        };
        self.0.kept_changed.raise(about);
    }

    pub fn all_kept(&self) -> Vec<(Ref, Shared)> {
        self.0.kept.lock().iter().map(|(about, value)| (about.clone(), value.clone())).collect()
    }

    /// Lets generators send credentials to this host for the rest of the run.
    pub fn allow_host(&self, host: &str) {
        Arc::make_mut(&mut self.0.options.write()).allowed_hosts.insert(host.to_owned());
        self.0.options_changed.raise();
    }

    fn show_taps(&self, change: &Change) {
        self.0.taps.read().iter().for_each(|tap| tap(change));
    }

    fn is_out_of_sight(&self, name: &Str) -> bool {
        self.0.in_sight.lock().as_ref().is_some_and(|names| !names.contains(name))
    }

    fn is_watched(&self, context: &str) -> bool {
        self.0.watched.read().iter().any(|each| each == context)
    }

    fn running_list(&self, context: &str, ty: &Type) -> Option<Arc<List>> {
        self.0.lists.lock().get(&(context.into(), ty.clone())).cloned()
    }

    /// The kind's shared list, started if need be.
    fn list(&self, context: &str, kind: &'static Kind, following: Following) -> Result<Arc<List>, Unread> {
        if let Some(list) = self.running_list(context, &kind.ty) {
            return Ok(list);
        }
        let cluster = self.cluster(context)?;
        let start = || List::start(self, kind, cluster, Query::new(kind.ty.clone(), ""), following);
        Ok(self.0.lists.lock().entry((context.into(), kind.ty.clone())).or_insert_with(start).clone())
    }
}
