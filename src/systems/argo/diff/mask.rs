//! Keeps secrets out of a diff.
//!
//! The controller has already turned each value of a Secret into a run of `+`, longer where it differs. Those runs are
//! kept, since they show what changed. Anything else in their place is masked here.

use serde_json::Value;

use crate::text;

pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

pub fn manifest(state: &mut Value, is_secret: bool) {
    let Some(fields) = state.as_object_mut() else { return };
    let keys = if is_secret { &["data", "stringData"][..] } else { &[] };
    let data: Vec<_> = keys.iter().filter_map(|key| fields.remove_entry(*key)).collect();
    let applied = annotations(state).and_then(|annotations| annotations.remove(LAST_APPLIED));
    text::mask_value(state);
    for (key, mut values) in data {
        hide(&mut values);
        state[key] = values;
    }
    if let Some((annotations, applied)) = annotations(state).zip(applied) {
        annotations.insert(LAST_APPLIED.into(), last_applied(applied, is_secret));
    }
}

fn annotations(state: &mut Value) -> Option<&mut serde_json::Map<String, Value>> {
    state.pointer_mut("/metadata/annotations")?.as_object_mut()
}

fn hide(value: &mut Value) {
    match value {
        Value::Object(values) => values.values_mut().for_each(hide),
        Value::String(run) if run.bytes().all(|byte| byte == b'+') => {}
        Value::Null => {}
        _ => *value = text::MASK.into(),
    }
}

/// The text stays as it is unless there is something in it to mask.
fn last_applied(mut applied: Value, is_secret: bool) -> Value {
    let Some(parsed @ Value::Object(_)) = applied.as_str().and_then(|json| serde_json::from_str(json).ok()) else {
        hide(&mut applied);
        return applied;
    };
    let mut masked = parsed.clone();
    manifest(&mut masked, is_secret);
    if masked == parsed { applied } else { masked.to_string().into() }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_value_that_the_controller_did_not_mask_is_masked_with_its_copy() {
        let applied = json!({"stringData": {"key": "hunter2"}}).to_string();
        let mut secret = json!({
            "kind": "Secret",
            "data": {"run": "++++++++", "clear": "hunter2"},
            "metadata": {"annotations": {LAST_APPLIED: applied, "source": "https://ci:hunter2@example.com"}},
        });
        manifest(&mut secret, true);
        assert_eq!(secret["data"], json!({"run": "++++++++", "clear": text::MASK}));
        assert!(!secret.to_string().contains("hunter2"));
    }
}
