//! The set or parent app that keeps an Application as it was declared, and so undoes changes to it.

use serde::Deserialize;

use super::App;
use crate::{
    api::argo::{
        generators::{IgnoreRule, Policy, SetSpec},
        set::set_of,
    },
    systems::argo::{APPLICATION_SET, app::tracking},
    world::World,
};

#[derive(Deserialize)]
struct Set {
    spec: SetSpec,
}

/// Who will revert a change to auto-sync. A parent reverts only the fields that Git sets.
pub fn reverts_auto_sync(app: &App, only_adds_a_field: bool, world: &World) -> Option<String> {
    let Some(name) = set_of(app.meta()) else {
        let condition = if only_adds_a_field { "only if Git sets automated.enabled" } else { "if Git says otherwise" };
        return about_parent(app, world, |when| format!("reverts this {when} {condition}"));
    };
    let set = world.existing(&world.refer(APPLICATION_SET, &app.meta().namespace, name));
    let set = match set.and_then(|set| set.decode::<Set>()) {
        Ok(set) => set,
        Err(unread) => return Some(format!("Its set {name} may revert this, and could not be read: {unread}.")),
    };
    if set.spec.ignore_application_differences.iter().any(|rule| ignores_auto_sync(rule, app)) {
        return None;
    }
    Some(match set.spec.sync_policy.applications_sync {
        Some(Policy::CreateOnly | Policy::CreateDelete) => {
            format!("Its set {name} reverts this unless the controller honours the set's applicationsSync policy.")
        }
        _ => format!(
            "Its set {name} will revert this: change the template, or list the field in ignoreApplicationDifferences."
        ),
    })
}

fn ignores_auto_sync(rule: &IgnoreRule, app: &App) -> bool {
    const PATHS: [&str; 4] =
        ["/spec", "/spec/syncPolicy", "/spec/syncPolicy/automated", "/spec/syncPolicy/automated/enabled"];
    let jq = rule.jq_path_expressions.iter().map(|path| path.trim().replace('.', "/"));
    (rule.name.is_empty() || rule.name == app.name())
        && rule.json_pointers.iter().cloned().chain(jq).any(|path| PATHS.contains(&path.as_str()))
}

/// Who will create the app again once it is deleted.
pub fn brings_back(app: &App, world: &World) -> Option<String> {
    match set_of(app.meta()) {
        Some(set) => Some(format!("Its set {set} will create it again at once, for as long as a generator lists it.")),
        None => about_parent(app, world, |when| format!("will create it again {when}")),
    }
}

/// A sentence on what the parent does, given when it next applies Git.
fn about_parent(app: &App, world: &World, deed: impl FnOnce(&str) -> String) -> Option<String> {
    Some(match tracking::parent(&app.object, world).transpose()? {
        Ok(parent) => format!("Its parent app {} {}.", parent.name(), deed(next_applied(&parent))),
        Err(unread) => format!("A parent app may undo this, and could not be read: {unread}."),
    })
}

/// When an app restores a resource that has drifted from Git.
pub fn next_applied(app: &App) -> &'static str {
    match app.spec.sync_policy.auto_sync() {
        Some(automated) if automated.self_heal => "at once (self-heal)",
        _ => "at its next sync",
    }
}
