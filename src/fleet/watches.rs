//! Watches of related objects, shared by all who need them.
//!
//! Each watch is a connection, so when many are wanted of one kind, a wider one serves them all.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    future::pending,
    sync::{Arc, Weak},
    time::Duration,
};

use parking_lot::Mutex;
use tokio::sync::watch;

use super::{Fleet, signal::Task};
use crate::{
    api::{Object, Query, Typed, core::Secret},
    cluster::{Change, Cluster, Following, Progress},
    model::{Read, Ref, Str, Type, Unread},
    systems::Kind,
};

const WATCHES_OF_A_KIND: usize = 16;
const RETRY: Duration = Duration::from_secs(5);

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
pub(super) struct Watches {
    open: Mutex<HashMap<(Str, Type), Siblings>>,
    /// Those who follow one listed object, and so can be served from its list.
    mirrors: Mutex<HashMap<Ref, Vec<Weak<Subscriber>>>>,
}

/// The watches of one kind in one context.
type Siblings = HashMap<Query, Weak<Watch>>;

struct Watch {
    query: Query,
    contents: Arc<Mutex<Contents>>,
    outcome: watch::Receiver<Read<()>>,
    _task: Task,
}

#[derive(Default)]
struct Contents {
    objects: BTreeMap<Name, Arc<Object>>,
    /// During a list, what it has not brought again yet.
    unseen: HashSet<Name>,
    /// By the namespace that they ask for.
    subscribers: HashMap<Str, Vec<Weak<Subscriber>>>,
}

impl Fleet {
    pub(super) fn attach(&self, context: &str, query: Query, tell: impl Fn(Notice) + Send + Sync + 'static) -> Task {
        let (fleet, cluster) = (self.clone(), self.cluster(context));
        Task::spawn(async move {
            let cluster = match cluster {
                Ok(cluster) => cluster,
                Err(unread) => return tell(Notice::Outcome(&Err(unread))),
            };
            let list = fleet.running_list(&cluster.context().name, &query.ty);
            match query.name() {
                Some(name) if list.is_some_and(|list| list.covers(&query.namespace)) => {
                    let key = Ref {
                        context: cluster.context().name.clone(),
                        ty: query.ty.clone(),
                        namespace: query.namespace.clone(),
                        name: name.into(),
                    };
                    fleet.0.watches.mirror(&cluster, key, tell).await;
                }
                _ => fleet.0.watches.serve(&cluster, Arc::new(Subscriber { query, tell: Box::new(tell) })).await,
            }
        })
    }
}

impl Watches {
    async fn serve(&self, cluster: &Cluster, subscriber: Arc<Subscriber>) {
        let widest = self.open(cluster, &subscriber.query, true);
        let mut outcome = widest.outcome.clone();
        let is_refused = widest.query != subscriber.query
            && outcome
                .wait_for(|read| *read != Err(Unread::Loading))
                .await
                .is_ok_and(|read| matches!(*read, Err(Unread::Forbidden(_))));
        let watch = if is_refused { self.open(cluster, &subscriber.query, false) } else { widest.clone() };
        watch.add(&subscriber);
        pending().await
    }

    fn open(&self, cluster: &Cluster, query: &Query, may_widen: bool) -> Arc<Watch> {
        let mut open = self.open.lock();
        let siblings = open.entry((cluster.context().name.clone(), query.ty.clone())).or_default();
        siblings.retain(|_, watch| watch.strong_count() > 0);
        let [namespace_wide, cluster_wide] =
            [&query.namespace, ""].map(|namespace| Query::new(query.ty.clone(), namespace));
        let covering = [query, &namespace_wide, &cluster_wide].into_iter().take(if may_widen { 3 } else { 1 });
        if let Some(watch) = covering.filter_map(|each| siblings.get(each)).find_map(Weak::upgrade) {
            return watch;
        }
        // Every Secret would be more than we need to know, and every Application more than we can hold.
        let may_widen = may_widen && query.ty != Secret::TYPE && Kind::of(&query.ty).is_none();
        let neighbours = siblings.keys().filter(|each| each.namespace == query.namespace).count();
        let chosen = match may_widen && siblings.len() >= WATCHES_OF_A_KIND {
            true if neighbours >= WATCHES_OF_A_KIND / 2 => namespace_wide,
            true => cluster_wide,
            false => query.clone(),
        };
        let watch = Arc::new(Watch::start(cluster.clone(), chosen.clone()));
        siblings.insert(chosen, Arc::downgrade(&watch));
        watch
    }

    /// Reads the object once, and takes its later versions from the list that is watched anyway.
    async fn mirror(&self, cluster: &Cluster, key: Ref, tell: impl Fn(Notice) + Send + Sync + 'static) {
        let (tell, heard) = (Arc::new(tell), Arc::new(Mutex::new(false)));
        let from_list = {
            let (tell, heard) = (tell.clone(), heard.clone());
            move |notice: Notice| {
                *heard.lock() = true;
                tell(notice);
                tell(Notice::Outcome(&Ok(())));
            }
        };
        let subscriber = Arc::new(Subscriber { query: Query::one(&key), tell: Box::new(from_list) });
        {
            let mut mirrors = self.mirrors.lock();
            mirrors.retain(|_, subscribers| {
                subscribers.retain(|subscriber| subscriber.strong_count() > 0);
                !subscribers.is_empty()
            });
            mirrors.entry(key.clone()).or_default().push(Arc::downgrade(&subscriber));
        }
        loop {
            let read = cluster.get(&key).await;
            let is_done = {
                let heard = heard.lock();
                if !*heard {
                    read.iter().flatten().for_each(|object| tell(Notice::Changed(&Change::Applied(object.clone()))));
                    tell(Notice::Outcome(&read.clone().map(drop).map_err(Unread::from)));
                }
                *heard || read.is_ok()
            };
            if is_done {
                return pending().await;
            }
            tokio::time::sleep(RETRY).await;
        }
    }

    /// Passes on a change that a list saw.
    pub fn reflect(&self, change: &Change) {
        let subscribers = self.mirrors.lock().get(&change.object().key).cloned();
        subscribers
            .iter()
            .flatten()
            .filter_map(Weak::upgrade)
            .for_each(|subscriber| (subscriber.tell)(Notice::Changed(change)));
    }
}

impl Watch {
    fn start(cluster: Cluster, query: Query) -> Self {
        let contents = Arc::<Mutex<Contents>>::default();
        let (report, outcome) = watch::channel(Err(Unread::Loading));
        let (shared, followed) = (contents.clone(), query.clone());
        let take = move |progress| {
            let mut contents = shared.lock();
            if let Some(now) = contents.take(progress).filter(|now| *now != *report.borrow()) {
                contents.everyone().for_each(|subscriber| (subscriber.tell)(Notice::Outcome(&now)));
                let _before = report.send_replace(now);
            }
        };
        Self {
            query,
            contents,
            outcome,
            _task: Task::spawn(async move { cluster.follow(&followed, Following::Plainly, take).await }),
        }
    }

    fn add(&self, subscriber: &Arc<Subscriber>) {
        let mut contents = self.contents.lock();
        for object in contents.objects.values().filter(|object| subscriber.query.matches(object)) {
            (subscriber.tell)(Notice::Changed(&Change::Applied(object.clone())));
        }
        (subscriber.tell)(Notice::Outcome(&self.outcome.borrow()));
        let neighbours = contents.subscribers.entry(subscriber.query.namespace.clone()).or_default();
        neighbours.retain(|each| each.strong_count() > 0);
        neighbours.push(Arc::downgrade(subscriber));
    }
}

impl Contents {
    /// Returns how the watch stands, if this tells.
    fn take(&mut self, progress: Progress) -> Option<Read<()>> {
        match progress {
            Progress::Listing => self.unseen = self.objects.keys().cloned().collect(),
            Progress::Changed(change) => self.change(&change),
            Progress::Listed => {
                let gone: Vec<_> = std::mem::take(&mut self.unseen)
                    .iter()
                    .filter_map(|name| self.objects.get(name))
                    .cloned()
                    .collect();
                gone.into_iter().for_each(|object| self.change(&Change::Deleted(object)));
                return Some(Ok(()));
            }
            Progress::Current => return Some(Ok(())),
            Progress::Broken(fault) => return Some(Err(fault.into())),
            Progress::Brief(_) | Progress::Counted => {}
        }
        None
    }

    fn change(&mut self, change: &Change) {
        let object = change.object();
        let name = name_of(&object.key);
        self.unseen.remove(&name);
        let before = match change {
            Change::Applied(_) => self.objects.insert(name, object.clone()),
            Change::Deleted(_) => self.objects.remove(&name),
        };
        let concerned: Vec<_> = match object.key.namespace.as_str() {
            "" => self.everyone().collect(),
            namespace => [namespace, ""]
                .iter()
                .filter_map(|each| self.subscribers.get(*each))
                .flatten()
                .filter_map(Weak::upgrade)
                .collect(),
        };
        for subscriber in concerned {
            if subscriber.query.matches(object) {
                (subscriber.tell)(Notice::Changed(change));
            } else if before.as_ref().is_some_and(|before| subscriber.query.matches(before)) {
                (subscriber.tell)(Notice::Changed(&Change::Deleted(object.clone())));
            }
        }
    }

    fn everyone(&self) -> impl Iterator<Item = Arc<Subscriber>> {
        self.subscribers.values().flatten().filter_map(Weak::upgrade)
    }
}
