//! An intended write: its effects in words, its guards, and the exact requests.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::Value;

use super::{Action, Block, Chosen, Offer, Read, Ref, Str, Text, Time};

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
    /// Indexes of requests that are held back until the refreshes that earlier ones asked for are done.
    pub pauses: Vec<usize>,
    pub preparation: Preparation,
    /// Text that only this plan's first request stores, by which it is looked up if the reply is lost.
    pub mark: Option<String>,
    /// The Event to post about the target afterwards.
    pub audit: Option<Audit>,
    /// A second write that the same consent covers.
    pub then: Option<FollowUp>,
    /// The operation that the target is busy with.
    pub busy: Option<Busy>,
    pub choices: Choices,
}

/// Whether the target should be refreshed before the preview is trusted.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Preparation {
    #[default]
    None,
    Refresh,
    /// A refresh has effects of its own here; the text asks whether to go ahead with it.
    AskToRefresh(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Audit {
    /// `OperationStarted`, `ResourceUpdated`, `ResourceDeleted`.
    pub reason: &'static str,
    /// What follows the user's name: "initiated sync to main".
    pub deed: String,
    pub annotations: Vec<(&'static str, String)>,
}

/// Planned afresh once the target's operation has ended, and sent only if it still rests on this basis.
#[derive(Clone, Debug, PartialEq)]
pub struct FollowUp {
    pub action: Action,
    pub basis: Value,
    /// As they would be now, for display.
    pub requests: Vec<Request>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Busy {
    /// `None` while the operation is queued.
    pub since: Option<Time>,
    /// Whether a controller started it to do what this plan would.
    pub is_equivalent: bool,
}

/// What a dialog can offer to change in the action.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Choices {
    /// The resources that can be picked, each with its state.
    pub resources: Vec<(Chosen, Text)>,
    /// Sync options, and whether each is in effect.
    pub options: Vec<(String, bool)>,
    /// The revision that each source tracks.
    pub revisions: Vec<String>,
}

/// What the user must do before the requests go out. Sorts strictest last.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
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
            pauses: Vec::new(),
            preparation: Preparation::None,
            mark: None,
            audit: None,
            then: None,
            busy: None,
            choices: Choices::default(),
        }
    }

    pub fn is_allowed(&self) -> bool {
        self.refusals.is_empty() && self.unknowns.is_empty()
    }

    pub fn refused(mut self, why: impl Into<String>) -> Self {
        self.refusals.push(why.into());
        self
    }

    pub fn audited(self, reason: &'static str, deed: impl Into<String>) -> Self {
        Self { audit: Some(Audit { reason, deed: deed.into(), annotations: Vec::new() }), ..self }
    }

    /// The value of something that a guard needs. If it cannot be read, the guard is noted as unknown.
    pub fn checked<T>(&mut self, guard: &str, read: Read<T>) -> Option<T> {
        read.map_err(|unread| self.unknowns.push(format!("Could not check {guard}: {unread}."))).ok()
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
        [
            root,
            &self.group,
            &self.version,
            scope,
            &self.namespace,
            &self.plural,
            &self.name,
            self.subresource.unwrap_or(""),
        ]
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
