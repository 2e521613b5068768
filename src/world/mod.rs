//! How a pure function reads the cluster.
//!
//! A [`World`] never waits. It answers from what is already known, or with [`Unread::Loading`], and notes what was
//! asked. `fleet` fetches that and runs the function again, and again whenever any of it changes. Ask for independent
//! things before the first `?`, so that they are fetched together.

pub mod argo;
mod options;
mod probe;
pub mod redis;

use std::{any::Any, sync::Arc};

pub use options::Options;
pub use probe::{AnyProbe, Probe};

pub use crate::{api::Query, cluster::Context};
use crate::{
    api::{Live, Object, Typed},
    model::{Location, Read, Ref, Request, Row, Str, Time, Type, Unread},
};

pub type Objects = Arc<[Arc<Object>]>;
/// A value of any type: a probe's answer, or something kept about an object.
pub type Shared = Arc<dyn Any + Send + Sync>;

/// Which rows of a listed kind.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Rows {
    All,
    /// Those in this namespace whose controlling owner has this name.
    OwnedBy {
        namespace: Str,
        owner: Str,
    },
}

/// What `fleet` provides behind a [`World`].
pub trait Source: Sync {
    fn now(&self) -> Time;
    fn recheck_at(&self, time: Time);
    fn is_snapshot(&self) -> bool;
    fn options(&self) -> Arc<Options>;
    fn contexts(&self) -> &[Context];
    fn objects(&self, context: &str, query: Query, aside: bool) -> Read<Objects>;
    fn rows(&self, context: &str, ty: &Type, which: Rows) -> Read<Vec<Arc<Row>>>;
    fn probe(&self, context: &str, probe: Arc<dyn AnyProbe>) -> Read<Shared>;
    fn kept(&self, about: &Ref) -> Option<Shared>;
}

/// One kubeconfig context, as far as it is known.
#[derive(Clone)]
pub struct World<'a> {
    source: &'a dyn Source,
    context: Str,
    aside: bool,
}

impl<'a> World<'a> {
    pub fn new(source: &'a dyn Source, context: &str) -> Self {
        Self { source, context: context.into(), aside: false }
    }

    /// For a wrapper that notes what a function reads.
    pub fn source(&self) -> &'a dyn Source {
        self.source
    }

    pub fn context(&self) -> &str {
        &self.context
    }

    /// Every context of the kubeconfig.
    pub fn contexts(&self) -> &'a [Context] {
        self.source.contexts()
    }

    /// The same world, seen from another context.
    pub fn at(&self, context: &str) -> Self {
        Self { context: context.into(), ..self.clone() }
    }

    /// For settings that every row reads: a later change to what is read through this does not run the caller
    /// again, so the row need not keep its object.
    pub fn aside(&self) -> Self {
        Self { aside: true, ..self.clone() }
    }

    pub fn options(&self) -> Arc<Options> {
        self.source.options()
    }

    /// Whether the objects come from files: time stands still, nothing can be written, no grace period applies.
    pub fn is_snapshot(&self) -> bool {
        self.source.is_snapshot()
    }

    pub fn now(&self) -> Time {
        self.source.now()
    }

    /// Asks to be run again at that time, because the answer will change though no object does.
    pub fn recheck_at(&self, time: Time) {
        self.source.recheck_at(time);
    }

    /// Whether a grace period is over; if not, the caller is run again when it is. Files wait for none.
    pub fn has_passed(&self, deadline: Time) -> bool {
        let passed = self.is_snapshot() || deadline <= self.now();
        if !passed {
            self.recheck_at(deadline);
        }
        passed
    }

    pub fn refer(&self, ty: Type, namespace: &str, name: &str) -> Ref {
        Ref { context: self.context.clone(), ty, namespace: namespace.into(), name: name.into() }
    }

    /// The matching objects, by namespace and name. A kind that is not installed has none.
    /// Equal queries share one watch, so for rows prefer a whole namespace to many single objects.
    pub fn objects(&self, query: Query) -> Read<Objects> {
        match self.source.objects(&self.context, query, self.aside) {
            Err(Unread::NotInstalled(_)) => Ok(Objects::default()),
            read => read,
        }
    }

    /// One object, in the context that the reference names. A cluster-scoped kind ignores the namespace.
    pub fn object(&self, object: &Ref) -> Read<Option<Arc<Object>>> {
        Ok(self.at(&object.context).objects(Query::one(object))?.first().cloned())
    }

    /// Like [`Self::object`], for one that must exist.
    pub fn existing(&self, object: &Ref) -> Read<Arc<Object>> {
        self.object(object)?.ok_or_else(|| Unread::Missing(format!("{object} does not exist in {}", object.context)))
    }

    pub fn get<T: Typed>(&self, namespace: &str, name: &str) -> Read<Option<Live<T>>> {
        self.object(&self.refer(T::TYPE, namespace, name))?.map(|object| object.typed()).transpose()
    }

    /// Every `T` in the namespace, or with `""` in the cluster.
    pub fn list<T: Typed>(&self, namespace: &str) -> Read<Vec<Live<T>>> {
        self.select(Query::new(T::TYPE, namespace))
    }

    pub fn select<T: Typed>(&self, query: Query) -> Read<Vec<Live<T>>> {
        self.objects(query)?.iter().map(Object::typed).collect()
    }

    /// Rows of a listed kind, by namespace and name, none of them brief. Far cheaper than its objects.
    pub fn rows(&self, ty: &Type, which: Rows) -> Read<Vec<Arc<Row>>> {
        self.source.rows(&self.context, ty, which)
    }

    /// The answer to anything that is not an object: a repository's files, a cached diff, a dry run.
    pub fn probe<P: Probe>(&self, probe: P) -> Read<Arc<P::Answer>> {
        let answer = self.source.probe(&self.context, Arc::new(probe))?;
        Ok(answer.downcast().expect("a probe is stored under its own type"))
    }

    /// What was kept about an object while it was watched, such as its hooks' logs.
    pub fn kept<T: Any + Send + Sync>(&self, about: &Ref) -> Option<Arc<T>> {
        self.source.kept(about)?.downcast().ok()
    }

    /// Where requests for the object go. Fails with [`Unread::NotInstalled`] if its kind is not served.
    pub fn locate(&self, object: &Ref) -> Read<Location> {
        let served = self.at(&object.context).probe(probe::Discover(object.ty.clone()))?;
        Ok(served.locate(&object.context, &object.namespace, &object.name))
    }

    /// The kind that an API group serves under this plural.
    pub fn kind_of_plural(&self, group: &str, plural: &str) -> Read<Type> {
        Ok(self.probe(probe::Discover(Type::new(group, plural)))?.ty.clone())
    }

    /// The objects whose JSON holds one of these strings. It reads the whole kind once, and keeps only those.
    pub fn mentioning(&self, query: Query, strings: Vec<String>) -> Read<Arc<Vec<Arc<Object>>>> {
        self.probe(probe::Mentioning(query, strings))
    }

    /// The Kubernetes user's name.
    pub fn user(&self) -> Read<String> {
        Ok(self.probe(probe::WhoAmI)?.to_string())
    }

    /// Whether Kubernetes lets the user do this: `patch`, `delete`, `create`.
    pub fn may(&self, verb: &'static str, location: &Location) -> Read<bool> {
        Ok(*self.at(&location.context).probe(probe::May(verb, location.clone()))?)
    }

    /// What the server would store, or its reason for refusing. `None` for files, where it is skipped.
    pub fn dry_run(&self, request: &Request) -> Read<Option<Result<serde_json::Value, String>>> {
        if self.is_snapshot() {
            return Ok(None);
        }
        Ok(Some(self.at(&request.location.context).probe(probe::DryRun(request.clone()))?.as_ref().clone()))
    }
}
