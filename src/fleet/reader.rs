//! Runs a pure function until it has its answer, or for as long as someone is looking.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use tokio::{
    sync::{Notify, mpsc},
    time::{sleep, timeout},
};

use super::{
    Fleet,
    evaluation::{Purpose, Trace},
    related::Related,
    signal::{Listener, Task},
};
use crate::{
    model::{Read, Ref, Str},
    world::World,
};

const FRAME: Duration = Duration::from_millis(16);

/// Reads each thing once, when first asked: what a command or a plan needs. Clones share what was read.
#[derive(Clone)]
pub struct Reader {
    fleet: Fleet,
    related: Arc<Related>,
    purpose: Purpose,
}

#[derive(Debug)]
pub struct Answer<T> {
    pub value: Read<T>,
    /// False while part of it is still loading.
    pub settled: bool,
}

/// A function's answer, anew whenever anything that it read changes.
pub struct Answers<T> {
    receiver: mpsc::Receiver<Answer<T>>,
    _task: Task,
}

impl<T> Answers<T> {
    /// Safe to cancel.
    pub async fn next(&mut self) -> Answer<T> {
        match self.receiver.recv().await {
            Some(answer) => answer,
            None => std::future::pending().await,
        }
    }
}

impl Fleet {
    pub fn reader(&self) -> Reader {
        Reader { fleet: self.clone(), related: Arc::new(Related::once()), purpose: Purpose::Request }
    }

    /// A reader for a command that has one question about one object.
    pub fn glance(&self) -> Reader {
        Reader { purpose: Purpose::Glance, ..self.reader() }
    }

    /// The function's answer from fresh reads.
    pub async fn ask<T: Send + 'static>(
        &self,
        context: &str,
        function: impl Fn(&World) -> Read<T> + Send + Sync + 'static,
    ) -> Read<T> {
        self.reader().ask(context, function).await
    }

    /// The function's answer from shared watches.
    pub fn live<T: Send + 'static>(
        &self,
        context: &str,
        function: impl Fn(&World) -> Read<T> + Send + Sync + 'static,
    ) -> Answers<T> {
        let reader = Reader { fleet: self.clone(), related: self.0.related.clone(), purpose: Purpose::Request };
        let mut runs = Runs::new(reader, context, function);
        let (sender, receiver) = mpsc::channel(1);
        let task = Task::spawn(async move {
            while sender.send(runs.run().await).await.is_ok() {
                // A costly page gets a third of a core at most, and one that is only filling in gets on with it.
                let rest = if runs.trace.is_waiting { runs.took } else { FRAME.max(2 * runs.took) };
                runs.until_changed(rest).await;
            }
        });
        Answers { receiver, _task: task }
    }
}

impl Reader {
    pub async fn ask<T: Send + 'static>(
        &self,
        context: &str,
        function: impl Fn(&World) -> Read<T> + Send + Sync + 'static,
    ) -> Read<T> {
        let mut runs = Runs::new(self.clone(), context, function);
        loop {
            let answer = runs.run().await;
            if answer.settled {
                return answer.value;
            }
            runs.until_changed(runs.took).await;
        }
    }

    /// The next question about this object reads it again.
    pub fn forget(&self, object: &Ref) {
        self.related.forget(object);
    }
}

type Function<T> = dyn Fn(&World) -> Read<T> + Send + Sync;

struct Runs<T> {
    reader: Reader,
    context: Str,
    function: Arc<Function<T>>,
    changed: Arc<Notify>,
    trace: Trace,
    took: Duration,
}

impl<T: Send + 'static> Runs<T> {
    fn new(reader: Reader, context: &str, function: impl Fn(&World) -> Read<T> + Send + Sync + 'static) -> Self {
        let (function, changed) = (Arc::new(function), Arc::default());
        Self { reader, context: context.into(), function, changed, trace: Trace::default(), took: Duration::ZERO }
    }

    async fn run(&mut self) -> Answer<T> {
        let (Reader { fleet, related, purpose }, context, function) =
            (self.reader.clone(), self.context.clone(), self.function.clone());
        let (listener, started): (Arc<dyn Listener>, _) = (self.changed.clone(), Instant::now());
        let run = move || fleet.evaluate(&related, &listener, purpose, &context, |world| function(world));
        let (value, trace) =
            match tokio::task::spawn_blocking(run).await.map_err(tokio::task::JoinError::try_into_panic) {
                Ok(done) => done,
                Err(Ok(panic)) => std::panic::resume_unwind(panic),
                Err(Err(_shutting_down)) => std::future::pending().await,
            };
        (self.trace, self.took) = (trace, started.elapsed());
        Answer { value, settled: !self.trace.is_waiting }
    }

    /// Rests first, so that a burst of changes makes one run.
    async fn until_changed(&self, rest: Duration) {
        if rest > Duration::from_millis(1) {
            sleep(rest).await;
        }
        let recheck = self.trace.recheck_at.map(|at| (at - self.reader.fleet.now()).to_std().unwrap_or_default());
        let _due = timeout(recheck.unwrap_or(Duration::MAX), self.changed.notified()).await;
    }
}
