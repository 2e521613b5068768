//! Boils a cached comparison down to the resources that differ.

use std::{fmt::Write, sync::Arc};

use itertools::Itertools;
use serde_json::Value;

use super::mask::{self, LAST_APPLIED};
use crate::{
    api::argo::{ResourceId, TRACKING_ANNOTATION, TRACKING_LABELS},
    model::{Read, Unread},
    text,
    world::redis::{Compared, Digest},
};

pub const NOT_IN_GIT: &str = "no longer in Git";

pub struct Changes(pub Vec<Arc<Change>>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Effect {
    Create,
    Update,
    Prune,
}

pub struct Change {
    pub id: ResourceId,
    pub effect: Effect,
    /// Live and desired, as YAML.
    pub whole: [String; 2],
    /// The same, less the records that the server keeps of who applied what.
    pub tidy: [String; 2],
    /// Equal for two apps if they change the same fields of a resource of this name in the same way.
    pub signature: String,
}

impl Digest for Changes {
    fn of(comparison: Vec<Compared>) -> Read<Self> {
        let is_absent = |state: &str| matches!(state, "" | "null");
        let changes = comparison.into_iter().filter(|each| !each.hook).filter_map(|each| {
            let effect = match (is_absent(&each.normalized_live_state), is_absent(&each.target_state)) {
                (true, false) => Effect::Create,
                (false, true) => Effect::Prune,
                (false, false) if each.modified => Effect::Update,
                _ => return None,
            };
            Some(Change::new(each, effect).map(Arc::new))
        });
        let mut changes: Vec<_> = changes.try_collect()?;
        changes.sort_by(|one, other| order(&one.id).cmp(&order(&other.id)));
        Ok(Self(changes))
    }
}

fn order(id: &ResourceId) -> [&str; 4] {
    [&id.group, &id.kind, &id.namespace, &id.name]
}

impl Change {
    /// The normalised and predicted states are compared; the raw ones differ in every default and ignored field.
    fn new(compared: Compared, effect: Effect) -> Read<Self> {
        let Compared { id, normalized_live_state: live, predicted_live_state: desired, .. } = compared;
        let parse = |state: &str, exists: bool| match exists {
            true => serde_json::from_str(state)
                .map_err(|_| Unread::Failed(format!("the cached state of {id} does not decode"))),
            false => Ok(Value::Null),
        };
        let mut states = [parse(&live, effect != Effect::Create)?, parse(&desired, effect != Effect::Prune)?];
        for state in &mut states {
            mask::manifest(state, id.group.is_empty() && id.kind == "Secret");
        }
        let whole = states.each_ref().map(yaml);
        remove(&mut states, "/metadata", &["managedFields"]);
        remove(&mut states, "/metadata/annotations", &[LAST_APPLIED]);
        let tidy = states.each_ref().map(yaml);
        remove(&mut states, "/metadata", &["namespace", "uid", "resourceVersion", "generation"]);
        remove(&mut states, "/metadata/annotations", &[TRACKING_ANNOTATION]);
        remove(&mut states, "/metadata/labels", &TRACKING_LABELS);
        let mut signature = format!("{effect:?} {} {id}\n", id.group);
        if effect != Effect::Prune {
            differences(&mut signature, "", &states[0], &states[1]);
        }
        Ok(Self { id, effect, whole, tidy, signature })
    }
}

fn yaml(state: &Value) -> String {
    if state.is_null() { String::new() } else { text::yaml::write(state) }
}

fn remove(states: &mut [Value], parent: &str, keys: &[&str]) {
    for fields in states.iter_mut().filter_map(|state| state.pointer_mut(parent)?.as_object_mut()) {
        fields.retain(|key, _| !keys.contains(&key.as_str()));
    }
}

/// Appends each differing field's path and values. What two lists share at either end is left out, so that one item
/// added to lists of different lengths reads the same.
fn differences(out: &mut String, path: &str, old: &Value, new: &Value) {
    match (old, new) {
        _ if old == new => {}
        (Value::Object(before), Value::Object(after)) => {
            for key in before.keys().chain(after.keys()).sorted().dedup() {
                differences(out, &format!("{path}/{key:?}"), &old[key], &new[key]);
            }
        }
        (Value::Array(before), Value::Array(after)) if before.len() == after.len() => {
            for (index, (old, new)) in before.iter().zip(after).enumerate() {
                differences(out, &format!("{path}/{}", old.get("name").unwrap_or(&index.into())), old, new);
            }
        }
        (Value::Array(before), Value::Array(after)) => {
            let head = before.iter().zip(after).take_while(|(old, new)| old == new).count();
            let (before, after) = (&before[head..], &after[head..]);
            let tail = before.iter().rev().zip(after.iter().rev()).take_while(|(old, new)| old == new).count();
            let [before, after] = [before, after].map(|items| items[..items.len() - tail].iter().join(","));
            let _ = writeln!(out, "{path} [{before}] [{after}]");
        }
        _ => {
            let _ = writeln!(out, "{path} {old} {new}");
        }
    }
}

/// `1 to create, 2 to update`. What is no longer in Git goes only with a prune, and only if nothing protects it.
pub fn tally(changes: &[Arc<Change>]) -> String {
    let told = [(Effect::Create, "to create"), (Effect::Update, "to update"), (Effect::Prune, NOT_IN_GIT)];
    let counted = told.map(|(effect, words)| (changes.iter().filter(|change| change.effect == effect).count(), words));
    counted
        .iter()
        .filter(|(count, _)| *count > 0)
        .map(|(count, words)| format!("{} {words}", text::count(*count)))
        .join(", ")
}

pub fn out_of_date() -> Unread {
    Unread::failed(
        "the comparison in Redis is not the one that the app's status describes, so it may be of another revision",
    )
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn signature(old: Value, new: Value) -> String {
        let mut out = String::new();
        differences(&mut out, "", &old, &new);
        out
    }

    #[test]
    fn a_signature_holds_what_changed_and_where_and_nothing_else() {
        let pod = |name: &str, image: &str, replicas: u8| json!({"replicas": replicas, "containers": [{"name": name, "image": image}]});
        let bump = signature(pod("web", "a:1", 1), pod("web", "a:2", 1));
        assert_eq!(bump, signature(pod("web", "a:1", 9), pod("web", "a:2", 9)));
        assert_ne!(bump, signature(pod("proxy", "a:1", 1), pod("proxy", "a:2", 1)));
        assert_ne!(bump, signature(pod("web", "a:0", 1), pod("web", "a:2", 1)));
        assert_eq!(signature(json!([1, 2]), json!([1, 7, 2])), signature(json!([3]), json!([3, 7])));
        assert_ne!(signature(json!([1, 1]), json!([1])), signature(json!([1]), json!([1, 1])));
    }
}
