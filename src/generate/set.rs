//! An ApplicationSet, ready to be evaluated.

use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use super::{
    Controller,
    git::{Dialect, Glob},
};
use crate::{
    api::{
        Object,
        argo::generators::{Entry, SetSpec, TEMPLATE},
    },
    model::{Read, Ref, Unread},
    template::{self, Syntax},
};

#[derive(Debug)]
pub struct Set {
    pub key: Ref,
    pub spec: SetSpec,
    /// The set's template, conformed.
    pub(super) template: Value,
    /// For a draft, the spec from which it was edited.
    saved: Option<Value>,
}

impl Set {
    /// Fails, naming the field, on a spec that the API server would refuse.
    pub fn of(object: &Object) -> Read<Self> {
        Self::decode(object, saved_spec(object)?)
    }

    /// The set with another spec.
    pub(super) fn draft(object: &Object, spec: Value) -> Read<Self> {
        Ok(Self { saved: Some(saved_spec(object)?), ..Self::decode(object, spec)? })
    }

    fn decode(object: &Object, spec: Value) -> Read<Self> {
        if let Some(absent) = ["generators", "template"].into_iter().find(|key| spec[key].is_null()) {
            return Err(Unread::Failed(format!("spec.{absent} is missing")));
        }
        let spec = SetSpec::decode(spec).map_err(Unread::Failed)?;
        let mut template = spec.template.clone();
        TEMPLATE.conform(&mut template).map_err(|mismatch| Unread::Failed(format!("spec.template: {mismatch}")))?;
        Ok(Self { key: object.key.clone(), spec, template, saved: None })
    }

    pub(super) fn syntax(&self) -> Result<Syntax, template::Error> {
        Syntax::of(self.spec.go_template, &self.spec.go_template_options)
    }

    /// Whether this is a draft, and the text is new in it.
    pub(super) fn is_being_typed(&self, text: &str) -> bool {
        self.saved.as_ref().is_some_and(|saved| !text.is_empty() && !holds_text(saved, text))
    }

    /// What the controller passes over without a word.
    pub(super) fn oversights(&self) -> impl Iterator<Item = String> {
        let entries = self.spec.generators.iter().enumerate();
        let idle = entries.filter(|(_, json)| Entry { json, depth: 0 }.generators().next().is_none());
        let unknown = TEMPLATE.unknown_fields(&self.spec.template, "spec.template");
        (idle.map(|(at, _)| {
            format!("spec.generators[{at}] holds no generator that Argo CD knows, so it gives no rows.")
        }))
        .chain(unknown.into_iter().map(|field| format!("{field} is no field of Argo CD 3.5, so it is dropped.")))
    }

    /// Whether the controller looks at sets in this one's namespace.
    pub(super) fn is_served_by(&self, controller: &Controller) -> bool {
        let namespace = self.key.namespace.as_str();
        let admits = |pattern: &String| match pattern.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
            Some(expression) => template::regex::compile(expression).is_ok_and(|regex| regex.is_match(namespace)),
            None => Glob::new(pattern, Dialect::DoubleStar).is_ok_and(|glob| glob.matches(namespace)),
        };
        namespace == controller.namespace
            || controller.other_namespaces.as_ref().is_none_or(|all| all.iter().any(admits))
    }
}

fn holds_text(value: &Value, wanted: &str) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| holds_text(item, wanted)),
        Value::Object(fields) => fields.values().any(|field| holds_text(field, wanted)),
        scalar => scalar == wanted,
    }
}

/// The `spec` as the server holds it.
pub fn saved_spec(object: &Object) -> Read<Value> {
    serde_json::from_str(spec_text(object)?).map_err(Unread::failed)
}

/// The set's status changes all the time; this changes only when someone edits it.
pub(super) fn spec_text(object: &Object) -> Read<&str> {
    #[derive(Deserialize)]
    struct WithSpec<'a> {
        #[serde(borrow)]
        spec: Option<&'a RawValue>,
    }

    Ok(object.parse_as::<WithSpec>()?.spec.map_or("{}", RawValue::get))
}
