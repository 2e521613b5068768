//! The set or parent app that keeps an Application as it was declared, and so undoes changes to it.

use serde::Deserialize;

use super::App;
use crate::{
    model::{Read, Str},
    systems::argo::{APPLICATION_SET, app::tracking},
    world::World,
};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Set {
    spec: SetSpec,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SetSpec {
    sync_policy: Policy,
    ignore_application_differences: Vec<Ignored>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Policy {
    applications_sync: Str,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Ignored {
    name: Str,
    json_pointers: Vec<String>,
    jq_path_expressions: Vec<String>,
}

fn set_of(app: &App, world: &World) -> Option<(Str, Read<std::sync::Arc<Set>>)> {
    let owner = app.meta().controller().filter(|owner| owner.kind == APPLICATION_SET.kind)?;
    let set = world.existing(&world.refer(APPLICATION_SET, &app.meta().namespace, &owner.name));
    Some((owner.name.clone(), set.and_then(|set| set.decode())))
}

/// Who will revert a change to auto-sync. A parent reverts only the fields that Git sets.
pub fn reverts_auto_sync(app: &App, only_adds_a_field: bool, world: &World) -> Option<String> {
    let Some((name, set)) = set_of(app, world) else {
        let (parent, when) = parent(app, world)?;
        return Some(match only_adds_a_field {
            true => format!("Its parent app {parent} reverts this {when} only if Git sets automated.enabled."),
            false => format!("Its parent app {parent} reverts this {when} if Git says otherwise."),
        });
    };
    let set = match set {
        Ok(set) => set,
        Err(unread) => return Some(format!("Its set {name} may revert this, and could not be read: {unread}.")),
    };
    let mut ignored =
        set.spec.ignore_application_differences.iter().filter(|rule| rule.name.is_empty() || rule.name == app.name());
    if ignored.any(Ignored::covers_auto_sync) {
        return None;
    }
    Some(match set.spec.sync_policy.applications_sync.as_str() {
        policy @ ("create-only" | "create-delete") => {
            format!("Its set {name} reverts this unless the controller honours the set's {policy} policy.")
        }
        _ => format!(
            "Its set {name} will revert this: change the template, or list the field in ignoreApplicationDifferences."
        ),
    })
}

/// Who will create the app again once it is deleted.
pub fn brings_back(app: &App, world: &World) -> Option<String> {
    match set_of(app, world) {
        Some((set, _)) => {
            Some(format!("Its set {set} will create it again at once, for as long as a generator lists it."))
        }
        None => {
            parent(app, world).map(|(parent, when)| format!("Its parent app {parent} will create it again {when}."))
        }
    }
}

/// The parent's name, and when it next applies Git.
fn parent(app: &App, world: &World) -> Option<(Str, &'static str)> {
    let parent = tracking::parent(&app.object, world).ok()??;
    Some((parent.name().into(), next_applied(&parent)))
}

/// When an app restores a resource that has drifted from Git.
pub fn next_applied(app: &App) -> &'static str {
    match app.spec.sync_policy.auto_sync() {
        Some(automated) if automated.self_heal => "at once (self-heal)",
        _ => "at its next sync",
    }
}

impl Ignored {
    fn covers_auto_sync(&self) -> bool {
        const PATHS: [&str; 4] =
            ["/spec", "/spec/syncPolicy", "/spec/syncPolicy/automated", "/spec/syncPolicy/automated/enabled"];
        let jq = self.jq_path_expressions.iter().map(|path| path.trim().replace('.', "/"));
        self.json_pointers.iter().cloned().chain(jq).any(|path| PATHS.contains(&path.as_str()))
    }
}
