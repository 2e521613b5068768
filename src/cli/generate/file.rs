//! Reads the sets of `generate -f`.

use std::{fs::File, io::Read, path::Path, sync::Arc};

use serde_json::Value;

use crate::{
    api::Object,
    cli::{Failure, Session},
    generate::Set,
    model::Str,
    systems::argo::APPLICATION_SET,
    text::yaml,
    world::argo::Installation,
};

const MOST_BYTES: u64 = 16 << 20;

/// Every ApplicationSet in the file, as an object of the one context in view. Other objects are passed over.
pub(super) async fn sets(path: &Path, session: &Session) -> Result<Vec<Arc<Object>>, Failure> {
    let bad = |why: String| Failure::usage(format!("{}: {why}", path.display()));
    let documents = yaml::read_all(&text_of(path).map_err(bad)?).map_err(|error| bad(error.to_string()))?;
    let [context] = &session.fleet.watched()[..] else {
        return Err(Failure::usage("a file is evaluated against one cluster: give --context once"));
    };
    let mut sets = Vec::new();
    for mut set in
        documents.into_iter().flat_map(items).filter(|object| object["kind"] == APPLICATION_SET.kind.as_str())
    {
        let name =
            set["metadata"]["name"].as_str().ok_or_else(|| bad("an ApplicationSet has no name".into()))?.to_owned();
        if set["metadata"]["namespace"].is_null() {
            set["metadata"]["namespace"] = default_namespace(context, session).await?.as_str().into();
        }
        let invalid = |why: String| bad(format!("ApplicationSet {name}: {why}"));
        let object =
            Object::parse(context, &APPLICATION_SET, set.to_string()).map_err(|error| invalid(error.to_string()))?;
        Set::of(&object).map_err(|unread| invalid(unread.to_string()))?;
        sets.push(Arc::new(object));
    }
    if sets.is_empty() { Err(bad("it holds no ApplicationSet".into())) } else { Ok(sets) }
}

fn text_of(path: &Path) -> Result<String, String> {
    let source: Box<dyn Read> = if path == "-" {
        Box::new(std::io::stdin())
    } else {
        Box::new(File::open(path).map_err(|error| error.to_string())?)
    };
    let mut text = String::new();
    match source.take(MOST_BYTES + 1).read_to_string(&mut text).map_err(|error| error.to_string())? {
        size if size as u64 > MOST_BYTES => Err(format!("it is larger than {} MiB", MOST_BYTES >> 20)),
        _ => Ok(text),
    }
}

/// The items of a list, or else the document itself.
fn items(mut document: Value) -> Vec<Value> {
    match document.get_mut("items").map(Value::take) {
        Some(Value::Array(items)) => items,
        _ => vec![document],
    }
}

/// The one named with `-n`, or else Argo CD's own.
async fn default_namespace(context: &str, session: &Session) -> Result<Str, Failure> {
    if let [named] = session.fleet.named_namespaces() {
        return Ok(named.clone());
    }
    Ok(session.fleet.ask(context, |world| Ok(Installation::near("argocd", world)?.namespace)).await?)
}
