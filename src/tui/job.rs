//! Work that runs off the drawing thread and leaves its latest result for a view to pick up.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::{sync::Notify, task::AbortHandle};

/// Dropping it cancels the work.
pub struct Job<T> {
    latest: Arc<Mutex<Option<T>>>,
    task: AbortHandle,
}

/// The working end of a [`Job`].
pub struct Reporter<T> {
    latest: Arc<Mutex<Option<T>>>,
    wake: Arc<Notify>,
}

impl<T> Reporter<T> {
    /// Replaces whatever the view has not picked up yet.
    pub fn report(&self, value: T) {
        *self.latest.lock() = Some(value);
        self.wake.notify_one();
    }
}

impl<T: Send + 'static> Job<T> {
    pub fn reporting<F>(wake: &Arc<Notify>, work: impl FnOnce(Reporter<T>) -> F) -> Self
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let latest = Arc::default();
        let task = tokio::spawn(work(Reporter { latest: Arc::clone(&latest), wake: wake.clone() }));
        Self { latest, task: task.abort_handle() }
    }

    pub fn once(wake: &Arc<Notify>, work: impl Future<Output = T> + Send + 'static) -> Self {
        Self::reporting(wake, |reporter| async move { reporter.report(work.await) })
    }

    /// For work that keeps a thread busy. It cannot be interrupted, but can ask whether its answer is still awaited.
    pub fn blocking(wake: &Arc<Notify>, work: impl FnOnce(&dyn Fn() -> bool) -> T + Send + 'static) -> Self {
        let latest = Arc::default();
        let reporter = Reporter { latest: Arc::clone(&latest), wake: wake.clone() };
        let task = tokio::task::spawn_blocking(move || {
            reporter.report(work(&|| Arc::strong_count(&reporter.latest) > 1));
        });
        Self { latest, task: task.abort_handle() }
    }

    /// The answer of a job that gives only one, which ends it.
    pub fn finish(job: &mut Option<Self>) -> Option<T> {
        job.as_ref()?.take().inspect(|_| *job = None)
    }

    pub fn take(&self) -> Option<T> {
        self.latest.lock().take()
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.task.abort();
    }
}
