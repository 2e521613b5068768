//! What an object loses before it is written. A file travels further than a screen, so this goes further too.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::{
    api::Object,
    text::{self, MASK},
};

const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
/// Keys of `argocd-cm` that can hold client secrets.
const LOGIN_SETTINGS: [&str; 4] = ["dex.config", "oidc.config", "repositories", "repository.credentials"];
/// A sync's local manifests are held as text, and could be Secrets.
const OPAQUE: [&str; 2] = ["/operation/sync/manifests", "/status/operationState/operation/sync/manifests"];

/// The object with its type stated, and without its secrets or its bookkeeping.
pub fn redacted(object: &Object) -> Option<Value> {
    let mut value: Value = object.parse_as().ok()?;
    let (fields, ty) = (value.as_object_mut()?, &object.key.ty);
    // The items of a built-in list state neither.
    fields.insert("kind".to_owned(), ty.kind.as_str().into());
    fields.entry("apiVersion").or_insert_with(|| ty.api_version("v1").into());
    let mut remove =
        |from: &str, key: &str| value.pointer_mut(from).and_then(Value::as_object_mut).map(|fields| fields.remove(key));
    remove("/metadata", "managedFields");
    remove("/metadata/annotations", LAST_APPLIED);
    for pointer in OPAQUE.map(String::from).into_iter().chain(LOGIN_SETTINGS.map(|key| format!("/data/{key}"))) {
        match value.pointer_mut(&pointer) {
            Some(Value::Array(items)) => items.fill(MASK.into()),
            Some(other) => *other = MASK.into(),
            None => {}
        }
    }
    mask(&mut value);
    Some(value)
}

pub fn mask(value: &mut Value) {
    mask_named_secrets(value);
    text::mask_value(value);
}

/// Environment variables and Helm parameters whose names say that they are secret.
fn mask_named_secrets(value: &mut Value) {
    static SECRET_NAME: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)passw|passphrase|secret|token|credential|(api|access|private)[._-]?key")
            .expect("the pattern is valid")
    });
    match value {
        Value::Array(items) => items.iter_mut().for_each(mask_named_secrets),
        Value::Object(fields) => {
            let is_secret = fields.contains_key("value")
                && fields.get("name").and_then(Value::as_str).is_some_and(|name| SECRET_NAME.is_match(name));
            if is_secret {
                fields.insert("value".to_owned(), MASK.into());
            }
            fields.values_mut().for_each(mask_named_secrets);
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn no_secret_is_written_wherever_it_sits() {
        let env = json!([{"name": "DB_PASSWORD", "value": "hunter2"}, {"name": "LEVEL", "value": "debug"}]);
        let objects = [
            json!({"kind": "Secret", "data": {"config": "hunter2"}}),
            json!({"kind": "ConfigMap", "data": {"dex.config": "clientSecret: hunter2", "timeout.reconciliation": "debug"}}),
            json!({"kind": "Pod", "spec": {"containers": [{"env": env, "args": ["https://ci:hunter2@example.com"]}]}}),
            json!({"kind": "Application", "operation": {"sync": {"manifests": ["{\"data\": \"hunter2\"}"]}}}),
            json!({"kind": "ResourceTracker", "spec": {"compression": {"data": "hunter2"}}}),
        ];
        for mut object in objects {
            object["metadata"] = json!({"name": "one", "annotations": {LAST_APPLIED: object.to_string()}});
            let written = redacted(&Object::from_value("", &object).unwrap()).unwrap().to_string();
            assert!(!written.contains("hunter2"), "{written}");
            assert_eq!(written.contains("debug"), object.to_string().contains("debug"), "{written}");
        }
    }
}
