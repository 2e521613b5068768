//! Serves those who follow one listed object from its list, which is watched anyway.

use std::{
    collections::HashMap,
    future::pending,
    sync::{Arc, Weak},
    time::Duration,
};

use parking_lot::Mutex;

use super::{Notice, name_of};
use crate::{
    api::{Object, Typed, argo::Application},
    cluster::{Change, Cluster},
    fleet::list::List,
    model::{Read, Ref, Unread},
};

const RETRY: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(in crate::fleet) struct Mirrors(Mutex<HashMap<Ref, Vec<Weak<Mirror>>>>);

struct Mirror {
    tell: Box<dyn Fn(Notice) + Send + Sync>,
    /// Once the list has sent a version, one that was read on the side may be older.
    has_heard: Mutex<bool>,
}

impl Mirrors {
    /// Takes the object from the list, or reads it once if the list did not keep it. Never returns.
    pub(super) async fn serve(
        &self,
        cluster: &Cluster,
        list: &List,
        key: Ref,
        tell: impl Fn(Notice) + Send + Sync + 'static,
    ) {
        let mirror = Arc::new(Mirror { tell: Box::new(tell), has_heard: Mutex::new(false) });
        self.add(&key, &mirror);
        // The list is about to bring it, but nobody should wait for a fleet's worth of Applications.
        if key.ty != Application::TYPE {
            list.until_loaded().await;
        }
        while !*mirror.has_heard.lock() {
            let read = match list.kept_object(&name_of(&key)) {
                Some(object) => Ok(Some(object)),
                // Boxed, since thousands of these tasks wait for good.
                None => Box::pin(cluster.get(&key)).await.map_err(Unread::from),
            };
            if mirror.offer(read) {
                break;
            }
            tokio::time::sleep(RETRY).await;
        }
        pending().await
    }

    /// Passes on a change that a list saw.
    pub fn reflect(&self, change: &Change) {
        let mirrors = self.0.lock().get(&change.object().key).cloned();
        for mirror in mirrors.iter().flatten().filter_map(Weak::upgrade) {
            *mirror.has_heard.lock() = true;
            (mirror.tell)(Notice::Changed(change));
            (mirror.tell)(Notice::Outcome(&Ok(())));
        }
    }

    fn add(&self, key: &Ref, mirror: &Arc<Mirror>) {
        let is_alive = |mirror: &Weak<Mirror>| mirror.strong_count() > 0;
        let mut all = self.0.lock();
        // Only before the map grows, so that tidying costs no more than adding.
        if all.len() == all.capacity() {
            all.retain(|_, mirrors| mirrors.iter().any(is_alive));
        }
        let mirrors = all.entry(key.clone()).or_default();
        mirrors.retain(is_alive);
        mirrors.push(Arc::downgrade(mirror));
    }
}

impl Mirror {
    /// Tells what was read on the side, unless the list has spoken since. False if it must be read again.
    fn offer(&self, read: Read<Option<Arc<Object>>>) -> bool {
        let has_heard = self.has_heard.lock();
        if !*has_heard {
            if let Ok(Some(object)) = &read {
                (self.tell)(Notice::Changed(&Change::Applied(object.clone())));
            }
            (self.tell)(Notice::Outcome(&read.clone().map(drop)));
        }
        *has_heard || read.is_ok()
    }
}
