//! The Overview tab: what is wrong, the steps at a glance, and how the set is configured.

use std::sync::Arc;

use super::{board, headline};
use crate::{
    api::{Object, argo::set::SET_REFRESH_ANNOTATION},
    model::{Entry, Link, Page, Read, Unread, View},
    systems::{
        argo::{
            app,
            set::{
                controllers::Controllers,
                findings::{self, Diagnosis},
                rollout::{Machine, Order, Rollout, Set},
                row::generator_kinds,
            },
        },
        shared::Depth,
    },
    text,
    world::World,
};

pub fn show(object: &Arc<Object>, _: &View, world: &World) -> Read<Page> {
    let set: Set = object.typed()?;
    let mut page = Page::default();
    let mut machine = None;
    match Rollout::read(object, Depth::Full, world) {
        Ok(rollout) => {
            let diagnosis = Diagnosis::of(&rollout, world);
            if diagnosis.lead().is_none() {
                page.paragraph(headline(&diagnosis, world));
            }
            // The root cause comes first, and the steps before the rest, so that both fit a small screen.
            let mut findings = diagnosis.into_findings().into_iter();
            page.findings(findings.next().map(|mut first| {
                first.evidence.truncate(1);
                first
            }));
            page.blocks.push(board::steps_table(&rollout, world));
            page.findings(findings);
            machine = Some(rollout.machine).filter(|_| rollout.order == Order::Steps);
        }
        Err(Unread::Loading) => return Err(Unread::Loading),
        Err(unread) => page.findings(findings::without_apps(&set, &unread, world)),
    }
    page.heading("Set");
    page.fields(fields(&set, machine, world));
    Ok(page)
}

fn fields(set: &Set, machine: Option<Machine>, world: &World) -> Vec<Entry> {
    let strategy = &set.spec.strategy;
    let order = match strategy.steps().len() {
        0 => "all apps at once".to_owned(),
        steps => format!("RollingSync in {}", text::plural(steps, "step")),
    };
    let version = Controllers::of(set, world).version().map(|version| format!("Argo CD {version}"));
    let trigger = machine.map(|machine| match machine {
        Machine::ByRevision => "a new revision starts a rollout; drift and spec changes do not",
        Machine::ByDrift => "any OutOfSync app starts a rollout",
    });
    let controller: Vec<&str> = version.as_deref().into_iter().chain(trigger).collect();
    let manager = app::tracking::parent(&set.object, world).ok().flatten();
    let mut fields = vec![
        Entry::field("Generators", generator_kinds(set))
            .id("generators")
            .link(Link::tab(set.key().clone(), "Generators")),
        Entry::field("Strategy", order),
        Entry::field("Deletion", if strategy.deletes_in_reverse() { "last step first" } else { "" }),
        Entry::field("Policy", set.spec.sync_policy.applications_sync.as_str()),
        Entry::field("Controller", controller.join(": ")),
        Entry::field("Refresh", set.meta().annotation(SET_REFRESH_ANNOTATION).map_or("", |_| "pending")),
    ];
    fields.extend(manager.map(|manager| Entry::field("Managed by", manager.name()).object(manager.key().clone())));
    fields
}
