//! Hides credentials.

use std::{borrow::Cow, sync::LazyLock};

use regex::Regex;
use serde_json::{Map, Value};

pub const MASK: &str = "••••";

/// How kubectl's and KubeVela's annotations that copy a whole object end.
const LAST_APPLIED: &str = "/last-applied-configuration";

/// Masks `user:password@` in any URL, and a lone `token@` in an HTTP one.
pub fn mask_urls(text: &str) -> Cow<'_, str> {
    static CREDENTIAL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"(://[^/\s:"@]*:|(?i-u:https?)://)[^/\s"]+@"#).expect("the pattern is valid"));
    if !text.contains('@') {
        return text.into();
    }
    CREDENTIAL.replace_all(text, |found: &regex::Captures| {
        let user_end = found[0].find("://").map_or(0, |at| at + 3);
        let kept = found[0][user_end..].find(':').map_or(user_end, |at| user_end + at + 1);
        format!("{}{MASK}@", &found[0][..kept])
    })
}

/// Masks passwords in URLs and the values of every Secret, however deep: trackers and specs embed whole manifests.
pub fn mask_value(value: &mut Value) {
    match value {
        Value::String(text) => {
            if let Cow::Owned(masked) = mask_urls(text) {
                *text = masked;
            }
        }
        Value::Array(items) => items.iter_mut().for_each(mask_value),
        Value::Object(fields) => {
            let is_secret = fields.get("kind").is_some_and(|kind| kind == "Secret");
            let is_context = is_workflow_context(fields);
            for (key, field) in fields {
                match (key.as_str(), field) {
                    ("data", data) if is_secret => mask_entries(data),
                    ("data", data) if is_context => mask_variables(data),
                    ("stringData", data) => mask_entries(data),
                    ("workflowContext", data) => mask_variables(data),
                    // KubeVela's compressed trackers and revisions, and the Secrets of its storage trait.
                    ("compression", packed) => packed.get_mut("data").into_iter().for_each(|data| *data = MASK.into()),
                    ("secret", Value::Array(secrets)) => secrets.iter_mut().for_each(|secret| {
                        secret.get_mut("data").into_iter().for_each(mask_entries);
                        mask_value(secret);
                    }),
                    (key, Value::String(applied)) if key.ends_with(LAST_APPLIED) => *applied = masked_json(applied),
                    (_, field) => mask_value(field),
                }
            }
        }
        _ => {}
    }
}

/// KubeVela keeps a workflow's variables, which may come from Secrets, in a ConfigMap.
fn is_workflow_context(object: &Map<String, Value>) -> bool {
    let name = object.get("metadata").and_then(|metadata| metadata["name"].as_str());
    name.is_some_and(|name| name.starts_with("workflow-") && name.ends_with("-context"))
}

fn mask_entries(data: &mut Value) {
    data.as_object_mut().into_iter().flatten().for_each(|(_, value)| *value = MASK.into());
}

/// `logConfig` only says where a workflow step's log is.
fn mask_variables(data: &mut Value) {
    let entries = data.as_object_mut().into_iter().flatten();
    entries.filter(|(key, _)| *key != "logConfig").for_each(|(_, value)| *value = MASK.into());
}

fn masked_json(text: &str) -> String {
    serde_json::from_str(text).map_or(MASK.to_owned(), |mut value| {
        mask_value(&mut value);
        value.to_string()
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn credentials_in_urls_are_masked_and_nothing_else() {
        assert_eq!(mask_urls("get https://ci:p@ss@git.example.com/a@v1"), "get https://ci:••••@git.example.com/a@v1");
        assert_eq!(mask_urls("https://token@git.example.com"), "https://••••@git.example.com");
        for plain in ["ssh://git@example.com/a", "git@example.com:a/b", "https://example.com:8443/a@sha256:1"] {
            assert_eq!(mask_urls(plain), plain);
        }
    }

    #[test]
    fn a_nested_secret_loses_its_values_and_their_copy() {
        let applied = json!({"kind": "Secret", "stringData": {"key": "hunter2"}}).to_string();
        let secret = json!({"kind": "Secret", "data": {"key": "aHVudGVyMg=="}, "metadata": {"annotations": {"kubectl.kubernetes.io/last-applied-configuration": applied}}});
        let mut tracker = json!({"resources": [{"raw": secret}]});
        mask_value(&mut tracker);
        assert_eq!(tracker["resources"][0]["raw"]["data"], json!({"key": MASK}));
        assert!(!tracker.to_string().contains("hunter2"));
    }

    #[test]
    fn only_a_workflows_context_keeps_its_log_config() {
        let masked = |kind: &str| {
            let data = json!({"logConfig": "a", "vars": "b"});
            let mut object = json!({"kind": kind, "metadata": {"name": "workflow-shop-context"}, "data": data});
            mask_value(&mut object);
            object["data"].take()
        };
        assert_eq!(masked("ConfigMap"), json!({"logConfig": "a", "vars": MASK}));
        assert_eq!(masked("Secret"), json!({"logConfig": MASK, "vars": MASK}));
    }
}
