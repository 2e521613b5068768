//! YAML as Kubernetes tools read and write it: the dialect of Go's `sigs.k8s.io/yaml`, as JSON values.
//!
//! Scalars follow YAML 1.1 (`yes`, `010`, `1_000`), keys become text, `<<` merges, and the last of equal keys wins.
//! serde-saphyr's own reader and writer differ from Go's in each of these, so only its parser is used.

mod order;
mod reader;
mod scalar;
#[cfg(test)]
mod tests;
mod writer;

use serde_json::Value;

use self::reader::Documents;
pub use self::writer::write;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
pub struct Error {
    pub message: String,
    pub line: usize,
    pub column: usize,
    /// The text may be valid, but it is nested or aliased beyond what we accept.
    pub beyond_limit: bool,
}

/// The first document, or null. What follows it is not looked at.
pub fn read(text: &str) -> Result<Value, Error> {
    Documents::new(text).next().unwrap_or(Ok(Value::Null))
}

/// Every document that is not empty.
pub fn read_all(text: &str) -> Result<Vec<Value>, Error> {
    Documents::new(text).filter(|document| !matches!(document, Ok(Value::Null))).collect()
}

/// Every document that is not empty, as JSON text. A large Kubernetes list takes a fraction of the memory this way.
pub fn as_json(text: &str) -> impl Iterator<Item = Result<String, Error>> {
    let mut documents = Documents::new(text);
    std::iter::from_fn(move || documents.next_as_json()).filter(|json| json.as_deref() != Ok("null"))
}
