//! Tells whoever read something that it has changed.

use std::{
    collections::HashMap,
    hash::Hash,
    sync::{Arc, Weak},
};

use parking_lot::Mutex;
use tokio::sync::Notify;

pub(super) trait Listener: Send + Sync {
    fn wake(&self);
}

impl Listener for Notify {
    fn wake(&self) {
        self.notify_one();
    }
}

/// Wakes each listener once. One that is still interested listens again when it reads again.
#[derive(Default)]
pub(super) struct Signal(Mutex<HashMap<usize, Weak<dyn Listener>>>);

impl Signal {
    pub fn listen(&self, listener: &Arc<dyn Listener>) {
        let mut listeners = self.0.lock();
        // Before the map grows, so that a signal that is never raised does not gather dead listeners.
        if listeners.len() == listeners.capacity() {
            listeners.retain(|_, listener| listener.strong_count() > 0);
        }
        listeners.insert(Arc::as_ptr(listener).addr(), Arc::downgrade(listener));
    }

    pub fn raise(&self) {
        let listeners = std::mem::take(&mut *self.0.lock());
        listeners.values().filter_map(Weak::upgrade).for_each(|listener| listener.wake());
    }

    fn is_heard(&self) -> bool {
        self.0.lock().values().any(|listener| listener.strong_count() > 0)
    }
}

/// A signal for each key.
pub(super) struct Signals<K>(Mutex<HashMap<K, Signal>>);

impl<K> Default for Signals<K> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash> Signals<K> {
    pub fn listen(&self, key: K, listener: &Arc<dyn Listener>) {
        let mut signals = self.0.lock();
        if signals.len() == signals.capacity() {
            signals.retain(|_, signal| signal.is_heard());
        }
        signals.entry(key).or_default().listen(listener);
    }

    pub fn raise(&self, key: &K) {
        let signal = self.0.lock().remove(key);
        signal.iter().for_each(Signal::raise);
    }
}

/// Background work that stops when this is dropped.
#[must_use]
#[derive(Debug)]
pub struct Task(tokio::task::AbortHandle);

impl Task {
    pub fn spawn(work: impl Future<Output = ()> + Send + 'static) -> Self {
        Self(tokio::spawn(work).abort_handle())
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.0.abort();
    }
}
