use serde_json::Value;
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);
/// Every document that is not empty.
pub fn read_all(text: &str) -> Result<Vec<Value>, Error> {
    let options = serde_saphyr::options! { budget: None };
    serde_saphyr::from_multiple_with_options(text, options).map_err(|error| Error(error.to_string()))
}
/// The first document, or null.
pub fn read(text: &str) -> Result<Value, Error> { Ok(read_all(text)?.into_iter().next().unwrap_or_default()) }
pub fn write(value: &Value) -> String { serde_saphyr::to_string(value).unwrap_or_default() }
