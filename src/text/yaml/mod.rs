//! YAML as Kubernetes tools read and write it: the dialect of Go's `sigs.k8s.io/yaml`, as JSON values.
//!
//! Scalars follow YAML 1.1 (`yes`, `010`, `1_000`), keys become text, `<<` merges, and the last of equal keys wins.

pub(crate) mod number;
mod order;
mod reader;
mod scalar;
#[cfg(test)]
mod tests;
mod writer;

use serde_json::Value;

use self::reader::Documents;
pub use self::writer::write_into;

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

/// One document, ending in a newline.
pub fn write(value: &Value) -> String {
    let mut text = String::new();
    write_into(&mut text, value);
    text
}
