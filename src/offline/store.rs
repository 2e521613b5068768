//! The objects and logs that the in-process server holds.

use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    sync::Arc,
};

use chrono::Utc;
use parking_lot::{Mutex, ReentrantMutex};
use serde_json::{Value, json};
use tokio::sync::watch;

use super::CONTEXT;
use crate::{
    api::{Object, Query, Served},
    model::{Ref, Str, Time, Type},
    text,
};

/// Changes that a watch can resume from.
const HISTORY: usize = 4096;

#[derive(Clone, Default)]
pub struct Store {
    held: Arc<Mutex<Held>>,
    /// Held from reading an object to writing it back.
    pub(super) writing: Arc<ReentrantMutex<()>>,
    changed: watch::Sender<()>,
}

#[derive(Default)]
struct Held {
    kinds: BTreeMap<Type, Shelf>,
    version: u64,
    history: VecDeque<Written>,
    logs: HashMap<LogKey, Log>,
}

/// The objects of one kind, by namespace and name.
struct Shelf {
    served: Served,
    objects: BTreeMap<(Str, Str), Arc<Object>>,
}

#[derive(Clone)]
pub(super) struct Written {
    pub version: u64,
    pub object: Arc<Object>,
    pub is_deletion: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct LogKey {
    namespace: Str,
    pod: Str,
    container: Str,
}

#[derive(Default)]
struct Log {
    bytes: Vec<u8>,
    finished: bool,
}

impl Store {
    /// Makes a kind known before it has any object.
    pub fn serve(&self, api_version: &str, kind: &str, namespaced: bool) {
        self.held.lock().shelf(api_version, kind, namespaced);
    }

    /// Takes an object in exactly as it is.
    pub fn load(&self, api_version: &str, object: Object) {
        let key = object.key.clone();
        let mut held = self.held.lock();
        let shelf = held.shelf(api_version, &key.ty.kind, !key.namespace.is_empty());
        shelf.objects.insert((key.namespace, key.name), object.into());
    }

    /// Creates or replaces an object, filling in what a server would: uid, creation time, generation and version.
    /// One that is being deleted goes when its last finalizer does. Returns it as stored.
    pub fn apply(&self, mut object: Value) -> Value {
        let _alone = self.writing.lock();
        let text = |value: &Value| Str::from(value.as_str().unwrap_or_default());
        let (api_version, kind) = (text(&object["apiVersion"]), text(&object["kind"]));
        let name = (text(&object["metadata"]["namespace"]), text(&object["metadata"]["name"]));
        let mut held = self.held.lock();
        let version = held.version + 1;
        let shelf = held.shelf(&api_version, &kind, !name.0.is_empty());
        let old = shelf.objects.get(&name).and_then(|old| old.parse_as::<Value>().ok());
        stamp(&mut object, old.as_ref(), version);
        let Ok(stored) = Object::from_value(CONTEXT, &object).map(Arc::new) else { return object };
        let is_deletion = stored.meta.deletion_timestamp.is_some() && stored.meta.finalizers.is_empty();
        if is_deletion {
            shelf.objects.remove(&name);
        } else {
            shelf.objects.insert(name, stored.clone());
        }
        held.version = version;
        held.history.push_back(Written { version, object: stored.clone(), is_deletion });
        if held.history.len() > HISTORY {
            held.history.pop_front();
        }
        let dependents = if is_deletion { held.bury(&stored) } else { Vec::new() };
        drop(held);
        self.changed.send_replace(());
        dependents.iter().for_each(|dependent| self.delete(dependent));
        object
    }

    /// Applies a JSON merge patch, if the object exists.
    pub fn patch(&self, object: &Ref, patch: Value) -> Option<Value> {
        let _alone = self.writing.lock();
        let mut whole: Value = self.get(object)?.parse_as().ok()?;
        json_patch::merge(&mut whole, &patch);
        Some(self.apply(whole))
    }

    /// Deletes the object and what it owns, or only marks it while it has finalizers.
    pub fn delete(&self, object: &Ref) {
        if self.get(object).is_some_and(|found| found.meta.deletion_timestamp.is_none()) {
            self.patch(object, json!({"metadata": {"deletionTimestamp": text::timestamp(Utc::now())}}));
        }
    }

    /// The reference's context is ignored.
    pub fn get(&self, object: &Ref) -> Option<Arc<Object>> {
        self.held.lock().kinds.get(&object.ty)?.objects.get(&(object.namespace.clone(), object.name.clone())).cloned()
    }

    pub fn list(&self, query: &Query) -> Vec<Arc<Object>> {
        self.list_with_version(query).0
    }

    /// Wakes after any change to an object or a log.
    pub fn changes(&self) -> watch::Receiver<()> {
        self.changed.subscribe()
    }

    /// Adds lines to a container's log, each behind a timestamp as the kubelet writes it.
    pub fn append_log_at(&self, pod: &Ref, container: &str, at: Time, lines: impl AsRef<[u8]>) {
        let stamp = at.to_rfc3339_opts(chrono::SecondsFormat::Nanos, true);
        self.edit_log(pod, container, |log| {
            for line in lines.as_ref().split_inclusive(|&byte| byte == b'\n') {
                log.bytes.extend([stamp.as_bytes(), b" ", line.strip_suffix(b"\n").unwrap_or(line), b"\n"].concat());
            }
        });
    }

    /// Ends the streams that follow this log, as the container's exit would.
    pub fn finish_log(&self, pod: &Ref, container: &str) {
        self.edit_log(pod, container, |log| log.finished = true);
    }

    fn edit_log(&self, pod: &Ref, container: &str, edit: impl FnOnce(&mut Log)) {
        edit(self.held.lock().logs.entry(LogKey::of(pod, container)).or_default());
        self.changed.send_replace(());
    }

    /// The log from this byte on, and whether it is finished.
    pub(super) fn log_from(&self, pod: &Ref, container: &str, offset: usize) -> Option<(Vec<u8>, bool)> {
        let held = self.held.lock();
        let log = held.logs.get(&LogKey::of(pod, container))?;
        Some((log.bytes.get(offset..)?.to_vec(), log.finished))
    }

    pub(super) fn served(&self) -> Vec<Served> {
        self.held.lock().kinds.values().map(|shelf| shelf.served.clone()).collect()
    }

    pub(super) fn list_with_version(&self, query: &Query) -> (Vec<Arc<Object>>, u64) {
        let held = self.held.lock();
        let Some(shelf) = held.kinds.get(&query.ty) else { return (Vec::new(), held.version) };
        let namespace = if shelf.served.namespaced { query.namespace.as_str() } else { "" };
        let from_namespace = shelf.objects.range((Str::from(namespace), Str::default())..);
        let within = from_namespace.take_while(|((each, _), _)| namespace.is_empty() || each == namespace);
        (within.map(|(_, object)| object).filter(|object| query.matches(object)).cloned().collect(), held.version)
    }

    /// `None` if some of them are forgotten.
    pub(super) fn written_after(&self, version: u64) -> Option<Vec<Written>> {
        let held = self.held.lock();
        let first = held.history.len().checked_sub(usize::try_from(held.version.checked_sub(version)?).ok()?)?;
        Some(held.history.range(first..).cloned().collect())
    }
}

impl Held {
    fn shelf(&mut self, api_version: &str, kind: &str, namespaced: bool) -> &mut Shelf {
        self.kinds.entry(Type::from_api_version(api_version, kind)).or_insert_with_key(|ty| {
            let version = api_version.rsplit('/').next().unwrap_or_default();
            Shelf { served: Served::regular(ty.clone(), version, namespaced), objects: BTreeMap::new() }
        })
    }

    /// Forgets a deleted object's logs, and returns what it owned.
    fn bury(&mut self, deleted: &Object) -> Vec<Ref> {
        let key = &deleted.key;
        self.logs.retain(|log, _| key.ty.kind != "Pod" || log.namespace != key.namespace || log.pod != key.name);
        let all = self.kinds.values().flat_map(|shelf| shelf.objects.values());
        all.filter(|object| object.meta.is_owned_by(&deleted.meta.uid)).map(|object| object.key.clone()).collect()
    }
}

impl LogKey {
    fn of(pod: &Ref, container: &str) -> Self {
        Self { namespace: pod.namespace.clone(), pod: pod.name.clone(), container: container.into() }
    }
}

fn stamp(object: &mut Value, old: Option<&Value>, version: u64) {
    let spec_changed = old.is_some_and(|old| old["spec"] != object["spec"]);
    let meta = &mut object["metadata"];
    let fresh = [
        ("uid", json!(format!("00000000-0000-4000-8000-{version:012x}"))),
        ("creationTimestamp", json!(text::timestamp(Utc::now()))),
        ("generation", json!(1)),
    ];
    for (key, value) in fresh {
        if meta[key].is_null() {
            meta[key] = old.map_or(value, |old| old["metadata"][key].clone());
        }
    }
    if spec_changed {
        meta["generation"] = json!(meta["generation"].as_i64().unwrap_or(0) + 1);
    }
    meta["resourceVersion"] = json!(version.to_string());
}
