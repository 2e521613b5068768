//! One watch: the objects that it holds, and who is told of their changes.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::{Arc, Weak},
};

use parking_lot::Mutex;
use tokio::sync::watch;

use super::{Name, Notice, Subscriber, name_of};
use crate::{
    api::{Object, Query},
    cluster::{Change, Cluster, Following, Progress},
    fleet::signal::Task,
    model::{Read, Str, Unread},
};

pub(super) struct Watch {
    pub query: Query,
    outcome: watch::Sender<Read<()>>,
    contents: Mutex<Contents>,
}

#[derive(Default)]
struct Contents {
    objects: BTreeMap<Name, Arc<Object>>,
    /// During a list, what it has not brought again yet.
    unseen: HashSet<Name>,
    /// By the namespace that they ask for.
    subscribers: HashMap<Str, Vec<Weak<Subscriber>>>,
    /// The watches that this one covers, and has yet to take over from.
    narrower: Vec<Weak<Watch>>,
    upstream: Option<Upstream>,
}

enum Upstream {
    Server {
        _following: Task,
    },
    /// A wider watch has taken over.
    Heir(Arc<Watch>),
}

impl Watch {
    pub fn start(cluster: Cluster, query: Query, narrower: Vec<Weak<Self>>) -> Arc<Self> {
        let contents = Mutex::new(Contents { narrower, ..Contents::default() });
        let watch =
            Arc::new(Self { query: query.clone(), outcome: watch::Sender::new(Err(Unread::Loading)), contents });
        let weak = Arc::downgrade(&watch);
        let take = move |progress| {
            if let Some(watch) = weak.upgrade() {
                watch.take(progress);
            }
        };
        let _following = Task::spawn(async move { cluster.follow(&query, Following::Plainly, take).await });
        watch.contents.lock().upstream = Some(Upstream::Server { _following });
        watch
    }

    /// Waits for the server's first answer.
    pub async fn is_forbidden(&self) -> bool {
        let mut outcome = self.outcome.subscribe();
        let first = outcome.wait_for(|read| *read != Err(Unread::Loading)).await;
        first.is_ok_and(|read| matches!(*read, Err(Unread::Forbidden(_))))
    }

    pub fn add(&self, subscriber: &Arc<Subscriber>) {
        let mut contents = self.contents.lock();
        if let Some(heir) = contents.heir() {
            // The wider watch is always locked first.
            drop(contents);
            return heir.add(subscriber);
        }
        for object in contents.matching(&subscriber.query) {
            (subscriber.tell)(Notice::Changed(&Change::Applied(object.clone())));
        }
        (subscriber.tell)(Notice::Outcome(&self.outcome.borrow()));
        let neighbours = contents.subscribers.entry(subscriber.query.namespace.clone()).or_default();
        neighbours.retain(|each| each.strong_count() > 0);
        neighbours.push(Arc::downgrade(subscriber));
    }

    fn take(self: &Arc<Self>, progress: Progress) {
        let mut contents = self.contents.lock();
        if contents.heir().is_some() {
            return;
        }
        let Some(outcome) = contents.take(progress) else { return };
        if outcome.is_ok() {
            let mut narrower = std::mem::take(&mut contents.narrower);
            narrower.retain(|each| each.upgrade().is_some_and(|each| !self.take_over(&mut contents, &each)));
            contents.narrower = narrower;
        }
        if outcome != *self.outcome.borrow() {
            contents.everyone().for_each(|subscriber| (subscriber.tell)(Notice::Outcome(&outcome)));
            let _before = self.outcome.send_replace(outcome);
        }
    }

    /// Ends a narrower watch and serves its subscribers, at a moment when both hold the same versions of the same
    /// objects: then nobody misses a change. False if this is no such moment.
    fn take_over(self: &Arc<Self>, own: &mut Contents, narrow: &Self) -> bool {
        let mut theirs = narrow.contents.lock();
        if theirs.heir().is_some() {
            return true;
        }
        let version = |object: &Arc<Object>| (name_of(&object.key), object.meta.resource_version.clone());
        let agree = || own.matching(&narrow.query).map(version).eq(theirs.objects.values().map(version));
        if narrow.outcome.borrow().is_err() || !agree() {
            return false;
        }
        let emptied = Contents { upstream: Some(Upstream::Heir(self.clone())), ..Contents::default() };
        for (namespace, subscribers) in std::mem::replace(&mut *theirs, emptied).subscribers {
            own.subscribers.entry(namespace).or_default().extend(subscribers);
        }
        true
    }
}

impl Contents {
    fn heir(&self) -> Option<Arc<Watch>> {
        match &self.upstream {
            Some(Upstream::Heir(heir)) => Some(heir.clone()),
            _ => None,
        }
    }

    /// By namespace and name.
    fn matching<'a>(&'a self, query: &'a Query) -> impl Iterator<Item = &'a Arc<Object>> {
        // A kind without namespaces ignores the one asked for.
        let has_namespaces = self.objects.keys().next().is_some_and(|(namespace, _)| !namespace.is_empty());
        let wanted = if has_namespaces { query.namespace.as_str() } else { "" };
        let from_namespace = self.objects.range((Str::from(wanted), Str::default())..);
        let within = from_namespace.take_while(move |((namespace, _), _)| wanted.is_empty() || namespace == wanted);
        within.map(|(_, object)| object).filter(|object| query.matches(object))
    }

    /// Returns how the watch stands, if this tells.
    fn take(&mut self, progress: Progress) -> Option<Read<()>> {
        match progress {
            Progress::Listing => self.unseen = self.objects.keys().cloned().collect(),
            Progress::Changed(change) => self.change(&change),
            Progress::Listed => {
                let unseen = std::mem::take(&mut self.unseen);
                let gone: Vec<_> = unseen.iter().filter_map(|name| self.objects.get(name)).cloned().collect();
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
