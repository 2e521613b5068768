//! Any object, kept as the JSON that the server sent and decoded on demand.

use std::{any::Any, collections::BTreeMap, ops::Deref, sync::Arc};

use parking_lot::Mutex;
use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeOwned, IgnoredAny, MapAccess, Visitor},
};
use serde_json::Value;

use super::words;
use crate::model::{Labels, Read, Ref, Str, Time, Type, Unread};

/// A type that stands for one kind of object.
pub trait Typed: DeserializeOwned + Send + Sync + 'static {
    const TYPE: Type;
}

#[derive(Debug)]
pub struct Object {
    pub key: Ref,
    pub meta: Meta,
    json: Box<str>,
    decoded: Mutex<Vec<Arc<dyn Any + Send + Sync>>>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Meta {
    pub name: Str,
    pub namespace: Str,
    pub uid: Str,
    pub resource_version: Str,
    pub generation: i64,
    pub creation_timestamp: Option<Time>,
    pub deletion_timestamp: Option<Time>,
    pub labels: Labels,
    pub annotations: BTreeMap<Str, String>,
    pub finalizers: Vec<String>,
    pub owner_references: Vec<Owner>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Owner {
    pub api_version: Str,
    pub kind: Str,
    pub name: Str,
    pub uid: Str,
    pub controller: bool,
}

words! { pub enum Truth { True, False, Unknown } }

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Condition {
    #[serde(rename = "type")]
    pub kind: Str,
    pub status: Truth,
    pub reason: Str,
    pub message: String,
    pub last_transition_time: Option<Time>,
    pub observed_generation: Option<i64>,
}

/// The condition of this type.
pub fn condition<'a>(conditions: &'a [Condition], kind: &str) -> Option<&'a Condition> {
    conditions.iter().find(|condition| condition.kind == kind)
}

impl Meta {
    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.annotations.get(key).map(String::as_str)
    }

    pub fn controller(&self) -> Option<&Owner> {
        self.owner_references.iter().find(|owner| owner.controller)
    }

    pub fn is_owned_by(&self, uid: &str) -> bool {
        self.owner_references.iter().any(|owner| owner.uid == uid)
    }
}

impl Object {
    /// The type is passed in because the items of a built-in list do not state theirs. Only the metadata is checked.
    pub fn parse(context: &str, ty: &Type, json: impl Into<Box<str>>) -> serde_json::Result<Self> {
        let json = json.into();
        let mut meta = None;
        let stopped = serde_json::Deserializer::from_str(&json).deserialize_map(UpToMetadata(&mut meta));
        let meta = meta.ok_or_else(|| stopped.err().unwrap_or_else(|| de::Error::missing_field("metadata")))?;
        let key =
            Ref { context: context.into(), ty: ty.clone(), namespace: meta.namespace.clone(), name: meta.name.clone() };
        Ok(Self { key, meta, json, decoded: Mutex::default() })
    }

    /// For an object that states its own `apiVersion` and `kind`.
    pub fn from_value(context: &str, value: &Value) -> serde_json::Result<Self> {
        let field = |key: &str| value[key].as_str().unwrap_or_default();
        Self::parse(context, &Type::from_api_version(field("apiVersion"), field("kind")), value.to_string())
    }

    pub fn json(&self) -> &str {
        &self.json
    }

    /// Decodes as `T`, once: later calls share the result.
    pub fn decode<T: DeserializeOwned + Send + Sync + 'static>(&self) -> Read<Arc<T>> {
        if let Some(known) = self.decoded.lock().iter().find_map(|each| each.clone().downcast().ok()) {
            return Ok(known);
        }
        let fresh: Arc<T> = Arc::new(self.parse_as()?);
        self.decoded.lock().push(fresh.clone());
        Ok(fresh)
    }

    /// Decodes without keeping the result, so `T` may borrow.
    pub fn parse_as<'a, T: Deserialize<'a>>(&'a self) -> Read<T> {
        serde_json::from_str(&self.json)
            .map_err(|error| Unread::Failed(format!("{} does not decode: {error}", self.key)))
    }

    pub fn typed<T: DeserializeOwned + Send + Sync + 'static>(self: &Arc<Self>) -> Read<Live<T>> {
        Ok(Live { body: self.decode()?, object: self.clone() })
    }
}

/// Stops at the metadata, which comes first and is a tenth of an object. The parser then complains of the rest.
struct UpToMetadata<'a>(&'a mut Option<Meta>);

impl<'de> Visitor<'de> for UpToMetadata<'_> {
    type Value = ();

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<Fields: MapAccess<'de>>(self, mut fields: Fields) -> Result<(), Fields::Error> {
        while let Some(key) = fields.next_key::<Str>()? {
            if key == "metadata" {
                *self.0 = Some(fields.next_value()?);
                break;
            }
            fields.next_value::<IgnoredAny>()?;
        }
        Ok(())
    }
}

/// An object together with its decoded form, to which it dereferences.
#[derive(Debug)]
pub struct Live<T> {
    pub object: Arc<Object>,
    body: Arc<T>,
}

impl<T> Live<T> {
    pub fn key(&self) -> &Ref {
        &self.object.key
    }

    pub fn meta(&self) -> &Meta {
        &self.object.meta
    }

    pub fn name(&self) -> &str {
        &self.object.meta.name
    }
}

impl<T> Clone for Live<T> {
    fn clone(&self) -> Self {
        Self { object: self.object.clone(), body: self.body.clone() }
    }
}

impl<T> Deref for Live<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.body
    }
}
