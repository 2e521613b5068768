//! Watches of related objects, shared by all who need them.
//!
//! Each watch is a connection, so when many are wanted of one kind, a wider one serves them all.

mod mirror;
mod watch;

use std::{
    collections::HashMap,
    future::pending,
    sync::{Arc, Weak},
};

use parking_lot::Mutex;

pub(super) use self::mirror::Mirrors;
use self::watch::Watch;
use super::{Fleet, signal::Task};
use crate::{
    api::{Query, Typed, argo::Application, core::Secret},
    cluster::{Change, Cluster},
    model::{Read, Ref, Str, Type},
};

const WATCHES_OF_A_KIND: usize = 16;

/// An object's namespace and name.
pub(super) type Name = (Str, Str);

pub(super) fn name_of(key: &Ref) -> Name {
    (key.namespace.clone(), key.name.clone())
}

#[derive(Clone, Copy)]
pub(super) enum Notice<'a> {
    Changed(&'a Change),
    /// Every matching object has been shown, or they cannot be read.
    Outcome(&'a Read<()>),
}

struct Subscriber {
    query: Query,
    tell: Box<dyn Fn(Notice) + Send + Sync>,
}

#[derive(Default)]
pub(super) struct Watches(Mutex<HashMap<(Str, Type), Siblings>>);

/// The watches of one kind in one context.
type Siblings = HashMap<Query, Weak<Watch>>;

impl Fleet {
    pub(super) fn attach(&self, context: &str, query: Query, tell: impl Fn(Notice) + Send + Sync + 'static) -> Task {
        let (fleet, cluster) = (self.clone(), self.cluster(context));
        Task::spawn(async move {
            let cluster = match cluster {
                Ok(cluster) => cluster,
                Err(unread) => return tell(Notice::Outcome(&Err(unread))),
            };
            let list = fleet.running_list(&cluster.context().name, &query.ty);
            match query.name().zip(list.filter(|list| list.covers(&query.namespace))) {
                Some((name, list)) => {
                    let key = cluster.refer(&query.ty, &query.namespace, name);
                    fleet.0.mirrors.serve(&cluster, &list, key, tell).await;
                }
                None => fleet.0.watches.serve(&cluster, Arc::new(Subscriber { query, tell: Box::new(tell) })).await,
            }
        })
    }
}

impl Watches {
    async fn serve(&self, cluster: &Cluster, subscriber: Arc<Subscriber>) {
        let widest = self.open(cluster, &subscriber.query, true);
        let is_refused = widest.query != subscriber.query && widest.is_forbidden().await;
        let watch = if is_refused { self.open(cluster, &subscriber.query, false) } else { widest.clone() };
        watch.add(&subscriber);
        pending().await
    }

    fn open(&self, cluster: &Cluster, query: &Query, may_widen: bool) -> Arc<Watch> {
        let mut open = self.0.lock();
        let siblings = open.entry((cluster.context().name.clone(), query.ty.clone())).or_default();
        siblings.retain(|_, watch| watch.strong_count() > 0);
        let covering = scopes_around(query).into_iter().take(if may_widen { 3 } else { 1 });
        if let Some(watch) = covering.filter_map(|each| siblings.get(&each)).find_map(Weak::upgrade) {
            return watch;
        }
        // Every Secret would be more than we need to know, and every Application more than we can hold.
        let may_widen = may_widen && ![Secret::TYPE, Application::TYPE].contains(&query.ty);
        let neighbours = siblings.keys().filter(|each| each.namespace == query.namespace).count();
        let [exact, namespace_wide, cluster_wide] = scopes_around(query);
        let chosen = match may_widen && siblings.len() >= WATCHES_OF_A_KIND {
            true if neighbours >= WATCHES_OF_A_KIND / 2 => namespace_wide,
            true => cluster_wide,
            false => exact,
        };
        let narrower = siblings.iter().filter(|(each, _)| scopes_around(each).contains(&chosen));
        let watch = Watch::start(cluster.clone(), chosen.clone(), narrower.map(|(_, watch)| watch.clone()).collect());
        siblings.insert(chosen, Arc::downgrade(&watch));
        watch
    }
}

/// The query itself, its whole namespace, and the whole cluster.
fn scopes_around(query: &Query) -> [Query; 3] {
    let all_in = |namespace: &str| Query::new(query.ty.clone(), namespace);
    [query.clone(), all_in(&query.namespace), all_in("")]
}
