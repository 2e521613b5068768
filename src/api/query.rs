//! Which objects to read.

use serde_json::Value;

use super::{Object, Selector};
use crate::model::{Ref, Str, Type};

const NAME: &str = "metadata.name";

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[allow(unpredictable_function_pointer_comparisons, reason = "two addresses for one function would only cost a watch")]
pub struct Query {
    pub ty: Type,
    /// Empty for all namespaces. A cluster-scoped kind ignores it.
    pub namespace: Str,
    pub labels: Selector,
    /// Dotted paths and the values that they must have.
    pub fields: Vec<(Str, Str)>,
    /// Shortens each object's JSON as it arrives, to what the reader needs. One that it cannot shorten stays whole.
    pub abridge: Option<fn(&str) -> Option<String>>,
}

impl Query {
    pub fn new(ty: Type, namespace: &str) -> Self {
        Self { ty, namespace: namespace.into(), ..Self::default() }
    }

    pub fn one(object: &Ref) -> Self {
        Self::new(object.ty.clone(), &object.namespace).named(&object.name)
    }

    pub fn labels(self, labels: Selector) -> Self {
        Self { labels, ..self }
    }

    pub fn abridged_by(self, abridge: fn(&str) -> Option<String>) -> Self {
        Self { abridge: Some(abridge), ..self }
    }

    pub fn named(self, name: &str) -> Self {
        self.field(NAME, name)
    }

    pub fn field(mut self, path: &str, value: &str) -> Self {
        self.fields.push((path.into(), value.into()));
        self
    }

    /// The name, if that is all that it asks for.
    pub fn name(&self) -> Option<&str> {
        match &self.fields[..] {
            [(path, name)] if path == NAME && self.labels.0.is_empty() => Some(name),
            _ => None,
        }
    }

    pub fn is_filtered(&self) -> bool {
        !self.labels.0.is_empty() || !self.fields.is_empty()
    }

    /// As the server would decide, for an object of the right type.
    pub fn matches(&self, object: &Object) -> bool {
        let meta = &object.meta;
        let has = |(path, wanted): &(Str, Str)| match path.as_str() {
            NAME => meta.name == wanted,
            _ => object
                .parse_as::<Value>()
                .is_ok_and(|whole| path.split('.').fold(&whole, |at, key| &at[key]) == wanted.as_str()),
        };
        (self.namespace.is_empty() || meta.namespace.is_empty() || meta.namespace == self.namespace)
            && self.labels.matches(&meta.labels)
            && self.fields.iter().all(has)
    }
}
