//! A server's answer, read so that an error or a malformed body can never pass for an empty list.

use reqwest::{StatusCode, header::HeaderMap};
use serde_json::Value;
use url::Url;

use crate::{
    generate::{Cause, forge::Outcome},
    text,
};

const MAX_MESSAGE_WIDTH: usize = 200;

pub struct Reply {
    pub url: Url,
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: String,
}

/// A JSON value from a forge, read by JSON pointers.
pub struct Item(pub Value);

/// A URL for a message: without its query or password.
pub fn shown(url: &Url) -> String {
    url.origin().ascii_serialization() + url.path()
}

impl Reply {
    pub fn asked(&self) -> String {
        shown(&self.url)
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    pub fn number_in(&self, header: &str) -> Option<u64> {
        self.header(header)?.parse().ok()
    }

    /// Azure DevOps answers a bad token with 203 and a sign-in page.
    pub fn ok(self) -> Outcome<Self> {
        if self.status.is_success() && self.status != StatusCode::NON_AUTHORITATIVE_INFORMATION {
            return Ok(self);
        }
        let detail = match self.complaint() {
            _ if self.status.is_redirection() => {
                ": a redirect to another host, or in a loop, is not followed".to_owned()
            }
            complaint if complaint.is_empty() => complaint,
            complaint => format!(": {}", text::clip(&complaint, MAX_MESSAGE_WIDTH)),
        };
        Err(Cause::unknown(format!("{}: {}{detail}", self.asked(), self.status)))
    }

    /// `None` for a 404.
    pub fn found(self) -> Outcome<Option<Self>> {
        (self.status != StatusCode::NOT_FOUND).then(|| self.ok()).transpose()
    }

    /// `None` for an error whose JSON has one of these words under this key.
    pub fn unless(self, key: &str, words: &[&str]) -> Outcome<Option<Self>> {
        let says = |json: Value| json[key].as_str().is_some_and(|said| words.iter().any(|word| said.contains(word)));
        (self.status.is_success() || !serde_json::from_str(&self.body).is_ok_and(says)).then(|| self.ok()).transpose()
    }

    fn complaint(&self) -> String {
        let json: Value = serde_json::from_str(&self.body).unwrap_or_default();
        let places = ["/message", "/Message", "/error", "/error/message", "/errors/0/message", "/__type"];
        let said = places.iter().find_map(|place| json.pointer(place)?.as_str()).or_else(|| self.element("Message"));
        let is_plain = json.is_null() && !self.body.trim_start().starts_with('<');
        said.unwrap_or(if is_plain { &self.body } else { "" }).split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// The text of the first XML element of this name.
    pub fn element(&self, name: &str) -> Option<&str> {
        Some(self.body.split_once(&format!("<{name}>"))?.1.split_once(&format!("</{name}>"))?.0.trim())
    }

    pub fn malformed(&self, how: impl std::fmt::Display) -> Cause {
        Cause::unknown(format!("{}: the reply is malformed: {how}", self.asked()))
    }

    pub fn json(&self) -> Outcome<Item> {
        serde_json::from_str(&self.body).map(Item).map_err(|error| self.malformed(error))
    }

    pub fn item(self) -> Outcome<Item> {
        self.ok()?.json()
    }
}

impl Item {
    /// Empty if absent, as in Go.
    pub fn text(&self, pointer: &str) -> String {
        self.0.pointer(pointer).and_then(Value::as_str).unwrap_or_default().to_owned()
    }

    pub fn required(&self, pointer: &str) -> Outcome<String> {
        self.0.pointer(pointer).and_then(Value::as_str).map(str::to_owned).ok_or_else(|| lacks("text", pointer))
    }

    pub fn number(&self, pointer: &str) -> Outcome<i64> {
        self.0.pointer(pointer).and_then(Value::as_i64).ok_or_else(|| lacks("number", pointer))
    }

    pub fn is(&self, pointer: &str) -> bool {
        self.0.pointer(pointer) == Some(&Value::Bool(true))
    }

    /// The text at `inner` of each entry of a list that may be absent.
    pub fn texts(&self, list: &str, inner: &str) -> Vec<String> {
        let entries = self.0.pointer(list).and_then(Value::as_array).into_iter().flatten();
        entries.filter_map(|entry| Some(entry.pointer(inner)?.as_str()?.to_owned())).collect()
    }

    /// Takes out a list that must be there.
    pub fn take_list(&mut self, pointer: &str) -> Outcome<Vec<Self>> {
        match self.0.pointer_mut(pointer).map(Value::take) {
            Some(Value::Array(items)) => Ok(items.into_iter().map(Self).collect()),
            _ => Err(lacks("list", pointer)),
        }
    }
}

fn lacks(what: &str, pointer: &str) -> Cause {
    Cause::unknown(format!(
        "the forge's reply is malformed: it has no {what} at {}",
        if pointer.is_empty() { "its top" } else { pointer }
    ))
}
