//! What the controller does to a spec before it writes or compares it.

use serde_json::{Map, Value};

use crate::generate::Controller;

/// Kustomize options that do not keep their block from counting as empty.
const MINOR_KUSTOMIZE_OPTIONS: [&str; 5] = [
    "forceCommonLabels",
    "forceCommonAnnotations",
    "commonAnnotationsEnvsubst",
    "labelWithoutSelector",
    "labelIncludeTemplates",
];

/// Removes empty blocks from an Application that conforms. The controller does so for `source`, but not for `sources`.
pub fn normalize(app: &mut Value, controller: &Controller) {
    let Some(spec) = object(app, "spec") else { return };
    if !controller.since(3, 5)
        && let Some(automated) = spec.get_mut("syncPolicy").and_then(|policy| object(policy, "automated"))
    {
        // Older controllers do not write `prune: false`.
        automated.retain(|key, value| key == "enabled" || *value != false);
    }
    drop_if(spec, "syncPolicy", Map::is_empty);
    if !spec.contains_key("sources")
        && let Some(Value::Object(source)) = spec.get_mut("source")
    {
        drop_if(source, "directory", Map::is_empty);
        drop_if(source, "helm", Map::is_empty);
        drop_if(source, "kustomize", |block| block.keys().all(|key| MINOR_KUSTOMIZE_OPTIONS.contains(&key.as_str())));
    }
}

/// Under RollingSync the set's controller starts the syncs itself.
pub fn stop_auto_sync(app: &mut Value, controller: &Controller) {
    let Some(policy) = object(&mut app["spec"], "syncPolicy") else { return };
    if !controller.since(3, 3) {
        policy.remove("automated");
    } else if let Some(automated) = policy.get_mut("automated") {
        automated["enabled"] = false.into();
    }
}

fn object<'a>(parent: &'a mut Value, key: &str) -> Option<&'a mut Map<String, Value>> {
    parent.get_mut(key)?.as_object_mut()
}

fn drop_if(parent: &mut Map<String, Value>, key: &str, is_empty: impl Fn(&Map<String, Value>) -> bool) {
    if parent.get(key).and_then(Value::as_object).is_some_and(is_empty) {
        parent.remove(key);
    }
}
