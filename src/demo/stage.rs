//! What every pretend controller works with: the store, a clock, and a few ways to write.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

use chrono::TimeDelta;
use serde_json::{Value, json};

use crate::{
    api::{Object, Query},
    model::{Ref, Str, Time, Type},
    offline::{CONTEXT, Store},
    text,
};

const EVENT_LIFE: TimeDelta = TimeDelta::hours(1);
const RESYNC: TimeDelta = TimeDelta::minutes(2);

pub struct Stage {
    pub store: Store,
    pub now: Time,
    /// When the demo was started. Anything earlier is its past.
    pub opening: Time,
}

impl Stage {
    pub fn stamp(&self) -> String {
        text::timestamp(self.now)
    }

    /// An empty namespace means all.
    pub fn list(&self, ty: Type, namespace: &str) -> Vec<Arc<Object>> {
        self.store.list(&Query::new(ty, namespace))
    }

    pub fn owned_by(&self, owner: &Object, ty: Type) -> Vec<Arc<Object>> {
        let mut objects = self.list(ty, &owner.meta.namespace);
        objects.retain(|object| object.meta.is_owned_by(&owner.meta.uid));
        objects
    }

    /// Creates the object, or merges it into the one that exists. Returns kubectl's word for what happened.
    pub fn apply(&self, mut manifest: Value) -> &'static str {
        match self.store.get(&key_of(&manifest)) {
            Some(live) if self.patch(&live, manifest.clone()) => "configured",
            Some(_) => "unchanged",
            None => {
                manifest["metadata"]["creationTimestamp"] = self.stamp().into();
                self.store.apply(manifest);
                "created"
            }
        }
    }

    /// Writes a merge patch, unless it would change nothing.
    pub fn patch(&self, object: &Object, patch: Value) -> bool {
        !covers(&body(object), &patch) && self.store.patch(&object.key, patch).is_some()
    }

    pub fn note(&self, about: &Object, reason: &str, message: impl AsRef<str>) {
        self.event(about, "Normal", reason, message.as_ref());
    }

    pub fn warn(&self, about: &Object, reason: &str, message: impl AsRef<str>) {
        self.event(about, "Warning", reason, message.as_ref());
    }

    fn event(&self, about: &Object, kind: &str, reason: &str, message: &str) {
        if self.now < self.opening - EVENT_LIFE {
            return;
        }
        let (meta, now) = (&about.meta, self.stamp());
        let name = format!("{}.{:x}", meta.name, digest((&meta.uid, self.now, message)));
        self.apply(json!({
            "apiVersion": "v1", "kind": "Event", "metadata": {"name": name, "namespace": meta.namespace.as_str()},
            "involvedObject": identity(about, json!({"namespace": meta.namespace})),
            "type": kind, "reason": reason, "message": message, "count": 1, "firstTimestamp": now, "lastTimestamp": now,
        }));
    }
}

/// Lets a controller pass over what has not changed, but for a periodic look.
#[derive(Default)]
pub struct Resync(HashMap<Str, (u64, Time)>);

impl Resync {
    pub fn is_due(&mut self, now: Time, object: &Object, related: &[Arc<Object>]) -> bool {
        let versions: Vec<_> = related.iter().map(|each| &each.meta.resource_version).collect();
        let seen = digest((&object.meta.resource_version, versions));
        let is_due = self.0.get(&object.meta.uid).is_none_or(|&(last, at)| last != seen || now - at >= RESYNC);
        if is_due {
            self.0.insert(object.meta.uid.clone(), (seen, now));
        }
        is_due
    }
}

pub fn body(object: &Object) -> Arc<Value> {
    object.decode().unwrap_or_default()
}

/// The text of a field, or nothing.
pub fn word(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The items of a list, or none.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn key(ty: Type, namespace: &str, name: &str) -> Ref {
    Ref { context: CONTEXT.into(), ty, namespace: namespace.into(), name: name.into() }
}

pub fn key_of(manifest: &Value) -> Ref {
    let (ty, meta) =
        (Type::from_api_version(word(&manifest["apiVersion"]), word(&manifest["kind"])), &manifest["metadata"]);
    key(ty, word(&meta["namespace"]), word(&meta["name"]))
}

/// The `ownerReferences` of an object that this one controls.
pub fn owners(owner: &Object) -> Value {
    json!([identity(owner, json!({"controller": true}))])
}

fn identity(object: &Object, more: Value) -> Value {
    let (api_version, meta) = (&body(object)["apiVersion"], &object.meta);
    merged(json!({"apiVersion": api_version, "kind": object.key.ty.kind, "name": meta.name, "uid": meta.uid}), &more)
}

pub fn merged(mut value: Value, patch: &Value) -> Value {
    json_patch::merge(&mut value, patch);
    value
}

/// Whether merging `part` into `whole` would change nothing.
pub fn covers(whole: &Value, part: &Value) -> bool {
    match part {
        Value::Object(fields) => whole.is_object() && fields.iter().all(|(key, value)| covers(&whole[key], value)),
        _ => whole == part,
    }
}

/// Replaces each `{{.key}}` for which there is a parameter.
pub fn fill(template: &Value, parameters: &serde_json::Map<String, Value>) -> Value {
    let replace = |text: String, (key, value): (&String, &Value)| text.replace(&format!("{{{{.{key}}}}}"), word(value));
    serde_json::from_str(&parameters.iter().fold(template.to_string(), replace)).unwrap_or_default()
}

pub fn digest(of: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    of.hash(&mut hasher);
    hasher.finish()
}
