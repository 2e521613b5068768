//! The Garbage tab: what an update and a deletion do to each object, and what decides.

use std::sync::Arc;

use itertools::Itertools;
use serde_json::{Value, json};

use crate::{
    api::{
        Object,
        kubevela::{Release, Strategy, is_local},
    },
    model::{Entry, Page, Read, State, Text, Tone, Unread, View},
    systems::kubevela::{
        App, Depth,
        controller::Version,
        garbage::{Held, Item, Ledger, Outcome, Presence, deletion_order},
    },
    text,
    world::World,
};

pub fn show(object: &Arc<Object>, _: &View, world: &World) -> Read<Page> {
    let ledger = Ledger::read(&object.typed()?, Depth::Full, world)?;
    let mut page = Page::default();
    for damage in ledger.trackers.damage() {
        page.paragraph(
            State::Unknown.mark(format!("{damage}. No fate can be known, and objects may be missing below.")),
        );
    }
    if ledger.trackers.0.is_empty() {
        page.paragraph(
            Tone::Dim.on("The app has no ResourceTracker, so neither an update nor a deletion removes anything."),
        );
    } else {
        let doomed = text::some_of(ledger.doomed().map(Item::resource), 6);
        if !doomed.is_empty() {
            page.paragraph(State::Attention.mark(format!("The present update deletes {doomed}.")));
        }
        page.table(
            &["RESOURCE", "IF DROPPED", "APP DELETED", "DECIDED BY"],
            ledger.items.iter().map(|item| entry(&ledger, item)),
        );
    }
    policy(&mut page, &ledger);
    if !ledger.trackers.0.is_empty() {
        page.heading("Trackers");
        page.table(&[], ledger.trackers.0.iter().map(tracker_entry));
    }
    Ok(page)
}

fn entry(ledger: &Ledger, item: &Item) -> Entry {
    let word = |outcome: Outcome| {
        let tone = match outcome {
            Outcome::Deleted => Tone::Warning,
            Outcome::Kept => Tone::Good,
            Outcome::Unknown => Tone::Unknown,
        };
        tone.on(outcome.to_string())
    };
    let situation = situation(ledger, item).map(|words| Tone::Accent.on(format!(" · {words}"))).unwrap_or_default();
    let cells = [
        item.resource().to_string().into(),
        word(ledger.on_update(item).outcome),
        word(ledger.on_delete(item).outcome),
        Text::from(decider(ledger, item)) + situation,
    ];
    let entry = Entry::new(cells);
    if item.live().is_some() {
        entry.object(item.key.clone())
    } else {
        entry.id(format!("{:?}", item.resource().identity()))
    }
}

/// The rule or the fact that settles the object's fates, in a few words.
fn decider(ledger: &Ledger, item: &Item) -> String {
    let (recorded, rule) = (ledger.recorded_strategy(item), ledger.rule(item));
    let placement = match (rule, ledger.disagreement(item)) {
        (Some(rule), Some(asked)) => format!("its tracker: {recorded}, though {} says {asked}", rule.name),
        (None, Some(_)) => format!("the root tracker: {recorded}, from a rule since removed"),
        (Some(rule), None) if rule.strategy == recorded => format!("{}: {recorded}", rule.name),
        (Some(rule), None) if matches!(rule.strategy, Strategy::Never | Strategy::OnAppDelete) => {
            format!("its tracker: {recorded}, until it is dispatched under {}", rule.name)
        }
        _ if recorded != Strategy::OnAppUpdate => format!("the root tracker: {recorded}"),
        _ if ledger.policy.keep_legacy_resource => "keepLegacyResource".to_owned(),
        _ => "no rule".to_owned(),
    };
    let on_delete = ledger.on_delete(item);
    match (on_delete.because.as_str(), &ledger.damage) {
        (_, Some(_)) => "a tracker that cannot be read".to_owned(),
        ("", _) => placement,
        _ if item.entry.skip_gc => placement,
        (exception, _) => exception.to_owned(),
    }
}

fn situation(ledger: &Ledger, item: &Item) -> Option<&'static str> {
    match &item.presence {
        _ if item.entry.deleted => Some("removed by a step"),
        Presence::Gone => Some("does not exist now"),
        Presence::Live(live) if live.meta.deletion_timestamp.is_some() => Some("being deleted"),
        _ => (ledger.damage.is_none() && ledger.is_dropped(item)).then_some("dropped"),
    }
}

fn policy(page: &mut Page, ledger: &Ledger) {
    let policy = &ledger.policy;
    let mut fields: Vec<_> = (policy.rules.iter())
        .map(|rule| {
            let effects =
                [rule.strategy.as_str(), rule.propagation.as_str()].into_iter().filter(|word| !word.is_empty());
            Entry::field(&rule.name, format!("{} for {}", effects.format(", "), rule.selector))
        })
        .collect();
    if !fields.is_empty() {
        fields.push(Entry::field("Matching", matching(ledger.version)));
    }
    if policy.keep_legacy_resource {
        fields.push(Entry::field("keepLegacyResource", "what an update drops stays until it is pruned"));
    }
    if policy.continue_on_failure {
        fields.push(Entry::field("continueOnFailure", "a failed run also deletes whatever it did not reach"));
    }
    if policy.orders_by_dependency() {
        fields.push(Entry::field("Order of deletion", order(&ledger.app)));
    }
    if !fields.is_empty() {
        page.heading("Policy");
        page.fields(fields);
    }
}

fn matching(version: Version) -> String {
    let (release, change) = (version.likely(), Release::LISTS_INTERSECT);
    match version.reaches(change) {
        Some(true) => "the first rule whose lists all match wins".to_owned(),
        Some(false) => format!("the first rule with any list that matches wins, as KubeVela {release} has it"),
        None if release < change => format!("any one list matches, as in KubeVela {release}; from {change} all must"),
        None => format!("all of a rule's lists must match, unless KubeVela is older than {change}"),
    }
}

fn order(app: &App) -> String {
    let waves = deletion_order(&app.spec.components);
    let in_cycle = app.spec.components.len().saturating_sub(waves.iter().map(Vec::len).sum());
    let cycle = (in_cycle > 0).then(|| format!("{} that a cycle holds for ever", text::plural(in_cycle, "component")));
    waves.iter().map(|wave| wave.join(", ")).chain(cycle).join(" → ")
}

fn tracker_entry(held: &Held) -> Entry {
    let size = held.tracker.managed().map_or("unreadable".to_owned(), |entries| text::plural(entries.len(), "object"));
    let marked = if held.is_marked() { ", being deleted" } else { "" };
    Entry::new([Tone::Dim.on(held.role.to_string()), held.tracker.name().into(), format!("{size}{marked}").into()])
        .object(held.tracker.key().clone())
}

pub fn json(object: &Arc<Object>, world: &World) -> Read<Value> {
    let app: App = object.typed()?;
    let ledger = match Ledger::read(&app, Depth::Full, world) {
        Ok(ledger) if ledger.damage.is_none() || !ledger.items.is_empty() => ledger,
        Ok(Ledger { damage, .. }) => return as_applied(&app, Unread::Failed(damage.unwrap_or_default())),
        Err(Unread::Loading) => return Err(Unread::Loading),
        Err(unread) => return as_applied(&app, unread),
    };
    let waves = if ledger.policy.orders_by_dependency() { deletion_order(&app.spec.components) } else { Vec::new() };
    let tracked = ledger.items.iter().map(|item| {
        let resource = item.resource();
        json!({
            "group": item.key.ty.group,
            "kind": resource.kind,
            "namespace": resource.namespace,
            "name": resource.name,
            "cluster": if is_local(&resource.cluster) { "local" } else { resource.cluster.as_str() },
            "component": item.entry.component,
            "onUpdate": ledger.on_update(item).outcome,
            "onDelete": ledger.on_delete(item).outcome,
            "rule": ledger.rule(item).map(|rule| format!("{rule}: {}", rule.strategy)),
            "decidedBy": decider(&ledger, item),
            "tracker": ledger.holder(item).map(|held| held.tracker.name()),
            "dropped": ledger.is_dropped(item),
            "exists": (!matches!(item.presence, Presence::Unverified(_))).then_some(!item.is_gone()),
            "deletionWave": waves.iter().position(|wave| wave.contains(&&*item.entry.component)).map(|index| index + 1),
        })
    });
    Ok(tracked.collect())
}

/// With no tracker to go by, the status still names some objects, though not their fates.
fn as_applied(app: &App, unread: Unread) -> Read<Value> {
    if app.status.applied_resources.is_empty() {
        return Err(unread);
    }
    let unknown = app.status.applied_resources.iter().map(|resource| {
        json!({
            "group": resource.ty().group,
            "kind": resource.kind,
            "namespace": resource.namespace,
            "name": resource.name,
            "onUpdate": Outcome::Unknown,
            "onDelete": Outcome::Unknown,
            "rule": null,
            "decidedBy": unread.to_string(),
        })
    });
    Ok(unknown.collect())
}
