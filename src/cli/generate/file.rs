//! Reads the sets of `generate -f`.

use std::{borrow::Cow, fs::File, io::Read, path::Path, sync::Arc};

use itertools::Itertools;
use serde_json::Value;

use super::USUAL_NAMESPACE;
use crate::{
    api::Object,
    cli::{Failure, Session},
    fleet::Reader,
    generate::Set,
    model::Str,
    systems::argo::APPLICATION_SET,
    text::{self, yaml},
    world::argo::Installation,
};

const MOST_BYTES: u64 = 16 << 20;

/// Every ApplicationSet in the file, as an object of the one context in view. Other objects are passed over.
pub(super) async fn sets(path: &Path, session: &Session, reader: &Reader) -> Result<Vec<Arc<Object>>, Failure> {
    let bad = |why: String| Failure::usage(format!("{}: {why}", path.display()));
    let documents = yaml::read_all(&text_of(path).map_err(bad)?).map_err(|error| bad(error.to_string()))?;
    let [context] = &session.fleet.watched()[..] else {
        return Err(Failure::usage("a file is evaluated against one cluster: give --context once"));
    };
    let (found, others): (Vec<_>, Vec<_>) =
        documents.into_iter().flat_map(items).partition(|object| object["kind"] == APPLICATION_SET.kind.as_str());
    if found.is_empty() {
        let kinds = text::some_of(others.iter().filter_map(|object| object.get("kind")).unique(), 5);
        let instead = if kinds.is_empty() { kinds } else { format!(", only {kinds}") };
        return Err(bad(format!("it holds no ApplicationSet{instead}")));
    }
    let mut sets = Vec::new();
    for mut set in found {
        let name = set["metadata"]["name"]
            .as_str()
            .ok_or_else(|| bad("an ApplicationSet has no metadata.name".into()))?
            .to_owned();
        if set["metadata"]["namespace"].is_null() {
            set["metadata"]["namespace"] = default_namespace(context, session, reader).await?.as_str().into();
        }
        let invalid = |why: String| bad(format!("ApplicationSet {name}: {why}"));
        let object =
            Object::parse(context, &APPLICATION_SET, set.to_string()).map_err(|error| invalid(error.to_string()))?;
        Set::of(&object).map_err(|unread| invalid(unread.to_string()))?;
        sets.push(Arc::new(object));
    }
    Ok(sets)
}

fn text_of(path: &Path) -> Result<String, String> {
    let source: Box<dyn Read> = if path == "-" {
        Box::new(std::io::stdin())
    } else {
        Box::new(File::open(path).map_err(|error| error.to_string())?)
    };
    let mut bytes = Vec::new();
    if source.take(MOST_BYTES + 1).read_to_end(&mut bytes).map_err(|error| error.to_string())? as u64 > MOST_BYTES {
        return Err(format!("it is larger than {} MiB", MOST_BYTES >> 20));
    }
    text::decode(&bytes).map(Cow::into_owned).ok_or_else(|| "it is neither UTF-8 nor UTF-16".to_owned())
}

/// The items of a list, or else the document itself.
fn items(mut document: Value) -> Vec<Value> {
    match document.get_mut("items").map(Value::take) {
        Some(Value::Array(items)) => items,
        _ => vec![document],
    }
}

/// The one named with `-n`, or else Argo CD's own.
async fn default_namespace(context: &str, session: &Session, reader: &Reader) -> Result<Str, Failure> {
    if let [named] = session.fleet.named_namespaces() {
        return Ok(named.clone());
    }
    Ok(reader.ask(context, |world| Ok(Installation::near(USUAL_NAMESPACE, world)?.namespace)).await?)
}
