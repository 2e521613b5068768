//! What a prune or a cascade deletes, and what it spares. Only the live objects show that.

use std::{collections::HashSet, sync::Arc};

use super::{App, operation, option_value};
use crate::{
    api::{
        Object, Typed,
        argo::{
            Application, HOOK_ANNOTATION, ResourceId, ResourceStatus, SYNC_OPTIONS_ANNOTATION, SyncState, Version,
            annotation_words, cascades,
        },
    },
    model::{Block, Consent, Deletion, Entry, Plan, Read, Ref, Tone},
    systems::shared::danger_of_deleting,
    text,
    world::{World, argo::destination},
};

#[derive(Default)]
pub struct Doomed {
    pub going: Vec<(ResourceId, Deletion)>,
    /// Those that go only once someone approves.
    pub confirming: Vec<ResourceId>,
    spared: Vec<(ResourceId, &'static str)>,
    /// Why some of `going` could not be checked, and so may be spared after all.
    unchecked: Vec<String>,
}

enum Fate {
    Goes,
    GoesIfApproved,
    Spared(&'static str),
}

impl Doomed {
    /// What an operation with these options prunes among the `scope`, or with none among all resources.
    pub fn by_prune(app: &App, scope: &[ResourceId], options: &[String], world: &World) -> Self {
        let scope: HashSet<_> = scope.iter().collect();
        let candidates = app.status.resources.iter().filter(|each| each.awaits_pruning());
        let candidates = candidates.filter(|each| scope.is_empty() || scope.contains(&each.id));
        let default = app_default(app, options, "Prune", world);
        Self::judge(app, candidates, world, |live| match own_option(live, "Prune").or(default) {
            _ if annotation_words(&live.meta, HOOK_ANNOTATION).eq(["Skip"]) => Fate::Spared("marked as a Skip hook"),
            Some("false") if own_option(live, "Prune").is_none() => {
                Fate::Spared("Prune=false in the app's sync options")
            }
            Some("false") => Fate::Spared("Prune=false on the object"),
            Some("confirm") => Fate::GoesIfApproved,
            _ => Fate::Goes,
        })
    }

    pub fn by_cascade(app: &App, world: &World) -> Self {
        let default = app_default(app, &app.spec.sync_policy.sync_options, "Delete", world);
        Self::judge(app, app.status.resources.iter(), world, |live| match own_option(live, "Delete").or(default) {
            _ if live.meta.uid == app.meta().uid => Fate::Spared("the app itself, which goes last"),
            _ if is_crd(&live.key) => Fate::Spared("a cascade never deletes a CRD"),
            _ if annotation_words(&live.meta, "helm.sh/resource-policy").any(|policy| policy == "keep") => {
                Fate::Spared("helm.sh/resource-policy: keep")
            }
            Some("false") => Fate::Spared("Delete=false"),
            Some("confirm") => Fate::GoesIfApproved,
            _ => Fate::Goes,
        })
    }

    fn judge<'a>(
        app: &App,
        candidates: impl Iterator<Item = &'a ResourceStatus>,
        world: &World,
        fate: impl Fn(&Object) -> Fate,
    ) -> Self {
        let mut doomed = Self::default();
        let mut cluster = None;
        for ResourceStatus { id, status, .. } in candidates {
            let cluster: &Read<World> = cluster.get_or_insert_with(|| destination(app, world));
            let object = cluster.as_ref().unwrap_or(world).refer(id.ty(), &id.namespace, &id.name);
            let live = cluster.clone().and_then(|cluster| cluster.object(&object));
            match &live {
                Ok(Some(live)) => match fate(live) {
                    Fate::Goes => {}
                    Fate::GoesIfApproved => doomed.confirming.push(id.clone()),
                    Fate::Spared(why) => {
                        doomed.spared.push((id.clone(), why));
                        continue;
                    }
                },
                // Files may leave out what the app lists as Synced.
                Ok(None) if world.is_snapshot() && *status == SyncState::Synced => {}
                Ok(None) => continue,
                Err(unread) => doomed.unchecked.push(unread.to_string()),
            }
            let danger = danger(&object, live.ok().flatten().as_ref());
            doomed.going.push((id.clone(), Deletion { object, danger }));
        }
        doomed
    }

    /// Puts all of it in the plan. What is dangerous needs the app's name typed.
    pub fn tell(self, plan: &mut Plan, app: &App) {
        if let Some(cause) = self.unchecked.first() {
            let (count, limit) = (text::plural(self.unchecked.len(), "live object"), "so the list is an upper bound");
            plan.unknowns.push(format!("Could not check {count} for protection, {limit}: {cause}."));
        }
        for (_, deletion) in self.going {
            add_deletion(plan, app, deletion);
        }
        if !self.spared.is_empty() {
            let entries = self.spared.iter().map(|(id, why)| Entry::new([id.to_string().into(), Tone::Dim.on(*why)]));
            plan.details.push(Block::Heading(Tone::Heading.on(format!("Protected ({})", self.spared.len()))));
            plan.details.push(Block::Table { header: Vec::new(), entries: entries.collect() });
        }
    }

    pub fn warn_of_approval(&self, plan: &mut Plan, option: &str) {
        if !self.confirming.is_empty() {
            plan.warnings.push(format!(
                "It will wait for `approve`: {option} is set on {}.",
                text::some_of(&self.confirming, 3)
            ));
        }
    }

    pub fn spared_count(&self) -> usize {
        self.spared.len()
    }
}

pub fn add_deletion(plan: &mut Plan, app: &App, deletion: Deletion) {
    if let Some(danger) = &deletion.danger {
        plan.warnings.push(format!("{}: {danger}.", deletion.object));
        plan.consent = Consent::TypeName(app.name().into());
    }
    plan.deletes.push(deletion);
}

/// Why deleting this takes more with it than its name suggests.
pub fn danger(object: &Ref, live: Option<&Arc<Object>>) -> Option<String> {
    match live {
        _ if object.ty != Application::TYPE => danger_of_deleting(&object.ty).map(String::from),
        Some(child) => cascade_of(child),
        None => Some("its resources go with it if it has the resources finalizer".into()),
    }
}

fn cascade_of(child: &Arc<Object>) -> Option<String> {
    if !cascades(&child.meta) {
        return None;
    }
    let listed = child.decode::<Application>().ok().filter(|child| !child.status.resources.is_empty());
    let listed =
        listed.map(|child| format!(" ({})", text::some_of(child.status.resources.iter().map(|each| &each.id), 3)));
    Some(format!("its finalizer deletes all of its resources too{}", listed.unwrap_or_default()))
}

fn is_crd(object: &Ref) -> bool {
    object.ty.group == "apiextensions.k8s.io" && object.ty.kind == "CustomResourceDefinition"
}

/// `Prune=` or `Delete=` for objects that have none of their own. Controllers before 3.4 ignore it.
fn app_default<'a>(app: &App, options: &'a [String], key: &str, world: &World) -> Option<&'a str> {
    option_value(options.iter().map(String::as_str), key)
        .filter(|_| operation::version(app, world).is_none_or(|version| version >= Version(3, 4, 0)))
}

/// Notes that protection by the app's own options cannot be relied on if the controller's version is not known.
pub fn check_app_default(plan: &mut Plan, app: &App, options: &[String], key: &str, world: &World) {
    if option_value(options.iter().map(String::as_str), key) == Some("false")
        && operation::version(app, world).is_none()
    {
        plan.unknowns.push(format!(
            "Could not tell Argo CD's version: before 3.4, {key}=false in the app's sync options protects nothing."
        ));
    }
}

fn own_option<'a>(live: &'a Object, key: &str) -> Option<&'a str> {
    option_value(annotation_words(&live.meta, SYNC_OPTIONS_ANNOTATION), key)
}
