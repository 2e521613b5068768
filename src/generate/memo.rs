//! Remembers a result for as long as everything that was read to make it stays the same.
//!
//! A page or a row is made again whenever any app of the set changes, which is far more often than the generators'
//! inputs do. Checking means asking the world the same questions again, so the caller still follows their answers.

use std::{
    any::Any,
    collections::BTreeMap,
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use crate::{
    api::Object,
    model::{Read, Ref, Row, Str, Time, Type},
    world::{AnyProbe, Context, Objects, Options, Query, Rows, Shared, Source, World},
};

/// One result for each object.
pub(super) struct Memo<T: ?Sized> {
    entries: Mutex<BTreeMap<Ref, Entry<T>>>,
    /// How long an unused entry is kept.
    patience: Duration,
}

/// With the time of its last use.
type Entry<T> = (Instant, Arc<Remembered<T>>);

struct Remembered<T: ?Sized> {
    input: Box<str>,
    trace: Vec<Asked>,
    result: Read<Arc<T>>,
}

/// A question and its answer. Answers are held weakly, and only to be told from later ones.
enum Asked {
    Objects(Str, Query, bool, Read<Vec<Weak<Object>>>),
    Probe(Str, Arc<dyn AnyProbe>, Read<Weak<dyn Any + Send + Sync>>),
    Options(Arc<Options>),
    /// Something that cannot be compared.
    Other,
}

impl<T: ?Sized> Memo<T> {
    pub const fn new(patience: Duration) -> Self {
        Self { entries: Mutex::new(BTreeMap::new()), patience }
    }

    /// `input` is whatever else the result depends on.
    pub fn get(
        &self,
        about: &Ref,
        input: &str,
        world: &World,
        make: impl FnOnce(&World) -> Read<Arc<T>>,
    ) -> Read<Arc<T>> {
        let source = world.source();
        let known = self.entries.lock().get(about).map(|(_, known)| known.clone());
        let current =
            known.filter(|known| *known.input == *input && known.trace.iter().all(|asked| asked.holds(source)));
        let current = current.unwrap_or_else(|| {
            let tracer = Tracer { source, trace: Mutex::default() };
            let result = make(&World::new(&tracer, world.context()));
            Arc::new(Remembered { input: input.into(), trace: tracer.trace.into_inner(), result })
        });
        let mut entries = self.entries.lock();
        if !entries.contains_key(about) {
            entries.retain(|_, (used, _)| used.elapsed() < self.patience);
        }
        entries.insert(about.clone(), (Instant::now(), current.clone()));
        current.result.clone()
    }
}

impl Asked {
    fn holds(&self, source: &dyn Source) -> bool {
        match self {
            Self::Objects(context, query, aside, then) => {
                same(then, &source.objects(context, query.clone(), *aside), |then, now| {
                    then.iter().map(Weak::as_ptr).eq(now.iter().map(Arc::as_ptr))
                })
            }
            Self::Probe(context, probe, then) => same(then, &source.probe(context, probe.clone()), |then, now| {
                std::ptr::addr_eq(then.as_ptr(), Arc::as_ptr(now))
            }),
            Self::Options(then) => Arc::ptr_eq(then, &source.options()),
            Self::Other => false,
        }
    }
}

fn same<A, B>(then: &Read<A>, now: &Read<B>, equal: impl FnOnce(&A, &B) -> bool) -> bool {
    match (then, now) {
        (Ok(then), Ok(now)) => equal(then, now),
        _ => then.as_ref().err() == now.as_ref().err(),
    }
}

struct Tracer<'a> {
    source: &'a dyn Source,
    trace: Mutex<Vec<Asked>>,
}

impl Tracer<'_> {
    fn note(&self, asked: Asked) {
        self.trace.lock().push(asked);
    }
}

impl Source for Tracer<'_> {
    fn now(&self) -> Time {
        self.note(Asked::Other);
        self.source.now()
    }

    fn recheck_at(&self, time: Time) {
        self.note(Asked::Other);
        self.source.recheck_at(time);
    }

    fn is_snapshot(&self) -> bool {
        self.source.is_snapshot()
    }

    fn options(&self) -> Arc<Options> {
        let options = self.source.options();
        self.note(Asked::Options(options.clone()));
        options
    }

    fn contexts(&self) -> &[Context] {
        self.source.contexts()
    }

    fn objects(&self, context: &str, query: Query, aside: bool) -> Read<Objects> {
        let answer = self.source.objects(context, query.clone(), aside);
        let held = answer.clone().map(|objects| objects.iter().map(Arc::downgrade).collect());
        self.note(Asked::Objects(context.into(), query, aside, held));
        answer
    }

    fn rows(&self, context: &str, ty: &Type, which: Rows) -> Read<Vec<Arc<Row>>> {
        self.note(Asked::Other);
        self.source.rows(context, ty, which)
    }

    fn probe(&self, context: &str, probe: Arc<dyn AnyProbe>) -> Read<Shared> {
        let answer = self.source.probe(context, probe.clone());
        self.note(Asked::Probe(context.into(), probe, answer.clone().map(|shared| Arc::downgrade(&shared))));
        answer
    }

    fn kept(&self, about: &Ref) -> Option<Shared> {
        self.note(Asked::Other);
        self.source.kept(about)
    }
}
