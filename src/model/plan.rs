//! An intended write: its effects in words, its guards, and the exact requests.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::{Action, Block, Offer, Ref, Str};

#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub target: Ref,
    pub uid: Str,
    pub action: Action,
    /// "Sync checkout to 9f2c1ab".
    pub title: String,
    /// What will happen, a sentence each.
    pub effects: Vec<String>,
    pub warnings: Vec<String>,
    /// Guards that say no.
    pub refusals: Vec<String>,
    /// Guards that could not be evaluated. They refuse too, unless the user overrides them.
    pub unknowns: Vec<String>,
    pub deletes: Vec<Deletion>,
    /// More to show below the effects, such as what is protected.
    pub details: Vec<Block>,
    /// A better way, which the dialog leads with.
    pub instead: Option<Offer>,
    pub consent: Consent,
    /// What the preview rests on, free of status noise. If it or `deletes` differs on confirming, the user is asked again.
    pub basis: Value,
    /// Sent in order.
    pub requests: Vec<Request>,
}

/// What the user must do before the requests go out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Consent {
    /// The key itself is enough: an Argo CD refresh, and nothing else.
    Implied,
    #[default]
    Confirm,
    TypeName(Str),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Deletion {
    pub object: Ref,
    /// Why this one stands out: "its data may be lost".
    pub danger: Option<String>,
}

impl Plan {
    pub fn new(target: Ref, uid: &str, action: &Action, title: impl Into<String>) -> Self {
        Self {
            target,
            uid: uid.into(),
            action: action.clone(),
            title: title.into(),
            effects: Vec::new(),
            warnings: Vec::new(),
            refusals: Vec::new(),
            unknowns: Vec::new(),
            deletes: Vec::new(),
            details: Vec::new(),
            instead: None,
            consent: Consent::Confirm,
            basis: Value::Null,
            requests: Vec::new(),
        }
    }

    pub fn is_allowed(&self) -> bool {
        self.refusals.is_empty() && self.unknowns.is_empty()
    }

    pub fn refused(mut self, why: impl Into<String>) -> Self {
        self.refusals.push(why.into());
        self
    }
}

/// Where the API server keeps an object, or with no name a collection.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Location {
    pub context: Str,
    pub group: Str,
    pub version: Str,
    pub plural: Str,
    pub namespace: Str,
    pub name: Str,
    pub subresource: Option<&'static str>,
}

impl Location {
    pub fn status(self) -> Self {
        Self { subresource: Some("status"), ..self }
    }

    pub fn path(&self) -> String {
        const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b':');
        let root = if self.group.is_empty() { "api" } else { "apis" };
        let scope = if self.namespace.is_empty() { "" } else { "namespaces" };
        [root, &self.group, &self.version, scope, &self.namespace, &self.plural, &self.name, self.subresource.unwrap_or("")]
            .into_iter()
            .filter(|segment| !segment.is_empty())
            .map(|segment| match segment {
                // The server would resolve these as steps in the path; it refuses a name that holds a percent sign.
                "." | ".." => format!("/{}", segment.replace('.', "%252E")),
                _ => format!("/{}", utf8_percent_encode(&segment.replace('/', "%2F"), RESERVED)),
            })
            .collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Method {
    /// A JSON merge patch.
    Patch,
    Post,
    Delete,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Request {
    pub method: Method,
    pub location: Location,
    pub body: Value,
}

impl Request {
    pub fn patch(location: Location, body: Value) -> Self {
        Self { method: Method::Patch, location, body }
    }

    pub fn post(location: Location, body: Value) -> Self {
        Self { method: Method::Post, location, body }
    }

    /// Deletes the object only if it is still the one with this uid.
    pub fn delete(location: Location, uid: &str) -> Self {
        let body = serde_json::json!({"propagationPolicy": "Background", "preconditions": {"uid": uid}});
        Self { method: Method::Delete, location, body }
    }
}
