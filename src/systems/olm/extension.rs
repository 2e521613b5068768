//! A ClusterExtension: its row, its findings and its Overview.

use std::sync::Arc;

use super::{
    catalog, chain,
    conditions::{self, gist, meaning, quoted, when},
    links,
    operator::or_newest,
};
use crate::{
    api::{
        Condition, Live, Object, condition,
        olm::{BUNDLE_VERSION, Catalog, Extension, ObjectSet},
    },
    model::{Action, Block, Entry, Finding, Link, Page, Read, State, Summary, View, state_of},
    systems::shared::{
        reconciler::{self, Cells},
        unread_note,
    },
    world::World,
};

pub fn summarize(object: &Arc<Object>, world: &World) -> Read<Summary> {
    let extension: Live<Extension> = object.typed()?;
    let package = extension.package();
    let cells = Cells::default()
        .text("version", or_newest(&package.version))
        .text("running", extension.installed().map_or("", |bundle| &bundle.version))
        .text("package", &package.package_name)
        .text("channel", package.channels());
    Ok(reconciler::summary(&diagnose(object, world)?, conditions::last_change(&extension.status.conditions), cells))
}

pub fn diagnose(object: &Arc<Object>, world: &World) -> Read<Vec<Finding>> {
    let extension: Live<Extension> = object.typed()?;
    let conditions = &extension.status.conditions;
    let mut findings = Vec::from_iter(
        chain::deletion(object, world).or_else(|| reconciler::lag(object, conditions::observed(conditions), world)),
    );
    if let Some(blocker) = blocker(&extension, world) {
        let is_unresolved = blocker.code == "cannot-resolve";
        findings.push(blocker);
        if is_unresolved {
            findings.extend(
                catalogs(&extension, world).unwrap_or_default().iter().filter_map(|each| catalog::outage(each, world)),
            );
        }
    }
    findings.extend(deprecation(conditions));
    Ok(findings)
}

/// `Installed` says only that some version is, so `Progressing` is asked first.
fn blocker(extension: &Live<Extension>, world: &World) -> Option<Finding> {
    let conditions = &extension.status.conditions;
    let unsettled = |kind: &&str| condition(conditions, kind).filter(|found| meaning(found) != State::Ok);
    let cause = ["Progressing", "Resolved", "Unpacked", "Installed", "Available"].iter().find_map(unsettled)?;
    let (wanted, said) = (or_newest(&extension.package().version), gist(cause));
    let is_unresolved = cause.kind == "Resolved"
        || ["no bundles found", "catalog", "resol", "error upgrading from"].iter().any(|words| said.contains(words));
    let finding = match meaning(cause) {
        _ if cause.kind == "Available" => {
            return Some(
                Finding::new("objects-unhealthy", State::Attention, format!("installed, but not available: {said}"))
                    .evidence(quoted(cause)),
            );
        }
        State::Progressing => rolling_out(extension, wanted, world),
        state if is_unresolved => Finding::new("cannot-resolve", state, format!("cannot resolve {wanted}: {said}"))
            .next("Choose a version that the catalog has and that may follow the installed one.")
            .link(Link::act("Set its version", extension.key().clone(), Action::UPGRADE)),
        State::Attention => {
            Finding::new("keeps-retrying", State::Attention, format!("keeps retrying {wanted}: {said}"))
                .next("Remove the cause; it then goes on by itself.")
        }
        state => Finding::new("cannot-install", state, format!("cannot install {wanted}: {said}"))
            .next("Remove the cause, then refresh: it is not retried."),
    };
    let running = extension.installed().map(|bundle| format!("; {} still runs", bundle.version)).unwrap_or_default();
    Some(Finding { summary: finding.summary + &running, ..finding }.evidence(quoted(cause)))
}

fn rolling_out(extension: &Live<Extension>, wanted: &str, world: &World) -> Finding {
    let sets = links::object_sets(extension, world).unwrap_or_default();
    let waits = sets.first().and_then(|set| Some((set, unfinished(set)?)));
    match waits {
        Some((set, cause)) => {
            // A probe fails for as long as its object is starting.
            let state = if cause.kind == "Available" { State::Progressing } else { meaning(cause) };
            Finding::new("rolling-out", state, format!("rolling out {}: {}", set.name(), gist(cause)))
                .evidence("No other version is resolved until this rollout ends.")
                .link(Link::open(set.key().clone()))
        }
        None => Finding::new("rolling-out", State::Progressing, format!("rolling out {wanted}")),
    }
}

/// The condition that says most about why a rollout has not ended.
fn unfinished(set: &ObjectSet) -> Option<&Condition> {
    let conditions = &set.status.conditions;
    let progressing = condition(conditions, "Progressing").filter(|found| meaning(found) != State::Ok)?;
    Some(
        when(conditions, "Available", State::Failed)
            .filter(|_| meaning(progressing) == State::Progressing)
            .unwrap_or(progressing),
    )
}

/// `Deprecated` sums up the other three.
fn deprecation(conditions: &[Condition]) -> Option<Finding> {
    let kinds = [
        ("PackageDeprecated", "its package"),
        ("ChannelDeprecated", "its channel"),
        ("BundleDeprecated", "its version"),
        ("Deprecated", "it"),
    ];
    let (found, what) =
        kinds.into_iter().find_map(|(kind, what)| Some((when(conditions, kind, State::Attention)?, what)))?;
    Some(
        Finding::new("deprecated", State::Attention, format!("{what} is deprecated: {}", gist(found)))
            .next("Move to what its publisher supports."),
    )
}

/// The catalogs that it may resolve from.
fn catalogs(extension: &Live<Extension>, world: &World) -> Read<Vec<Live<Catalog>>> {
    let mut catalogs = world.list::<Catalog>("")?;
    catalogs.retain(|each| extension.package().selector.matches(&each.meta().labels));
    Ok(catalogs)
}

pub fn overview(object: &Arc<Object>, _: &View, world: &World) -> Read<Page> {
    let extension: Live<Extension> = object.typed()?;
    let (package, findings) = (extension.package(), diagnose(object, world)?);
    let own = chain::step(
        0,
        &object.key,
        state_of(&findings),
        chain::stated(&extension.status.conditions, &["Installed", "Progressing"]),
    );
    let mut page = Page::default();
    page.findings(findings);
    page.heading("Versions");
    let running =
        extension.installed().map_or("nothing".to_owned(), |bundle| format!("{} ({})", bundle.version, bundle.name));
    page.fields([Entry::field("Wanted", or_newest(&package.version)), Entry::field("Running", running)]);
    let (catalogs, sets) = (catalogs(&extension, world), links::object_sets(&extension, world));
    let above = catalogs.iter().flatten().map(|each| catalog::step(each, world));
    chain::draw(&mut page, above.chain([own]).chain(sets.iter().flatten().map(set_step)).collect());
    for (what, unread) in [("the catalogs", catalogs.err()), ("its object sets", sets.err())] {
        page.blocks.extend(unread.map(|unread| Block::Paragraph(unread_note(what, &unread))));
    }
    page.heading("Extension");
    page.fields([
        Entry::field("Package", package.package_name.as_str()),
        Entry::field("Channels", package.channels()),
        Entry::field("Catalogs", package.selector.to_string()),
        Entry::field("Upgrade constraints", package.upgrade_constraint_policy.as_str()),
        Entry::field("Installs into", extension.spec.namespace.as_str()),
    ]);
    Ok(page)
}

fn set_step(set: &Live<ObjectSet>) -> chain::Step {
    let progressing = condition(&set.status.conditions, "Progressing");
    let says = unfinished(set).map(gist).or(progressing.map(|found| found.reason.to_string())).unwrap_or_default();
    let version = set.meta().annotation(BUNDLE_VERSION).unwrap_or_default();
    chain::step(1, set.key(), progressing.map_or(State::Unknown, meaning), format!("{version} {says}"))
}
