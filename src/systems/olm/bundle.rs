//! A Bundle: its row, its findings and its Overview.

use std::sync::Arc;

use super::{
    chain, conditions,
    links::{self, Bundles, Maker},
    source, unpack,
};
use crate::{
    api::{
        Live, Object, condition,
        olm::{Bundle, BundlePhase, Source},
    },
    model::{Action, Column, Entry, Finding, Link, Page, Read, Shown, State, Summary, Tone, View},
    systems::shared::reconciler::{self, Cells},
    world::World,
};

pub const COLUMNS: &[Column] = &[
    Column::new("source", "SOURCE", 10, Shown::Always),
    Column::new("phase", "PHASE", 9, Shown::Always),
    Column::new("resolved", "RESOLVED", 19, Shown::IfWide),
    Column::new("provisioner", "PROVISIONER", 23, Shown::IfWide),
];

pub fn summarize(object: &Arc<Object>, world: &World) -> Read<Summary> {
    let bundle: Live<Bundle> = object.typed()?;
    let status = &bundle.status;
    let cells = Cells::default()
        .text("source", &bundle.spec.source.kind)
        .toned("phase", &status.phase, phase_tone(&status.phase))
        .text("resolved", status.resolved_source.as_ref().map(Source::version).unwrap_or_default())
        .text("provisioner", &bundle.spec.provisioner_class_name);
    Ok(reconciler::summary(&findings(&bundle, world), None, cells))
}

fn phase_tone(phase: &BundlePhase) -> Tone {
    match phase {
        BundlePhase::Unpacked => Tone::Good,
        BundlePhase::Pending | BundlePhase::Unpacking => Tone::Busy,
        BundlePhase::Failing => Tone::Bad,
        BundlePhase::Absent | BundlePhase::Other(_) => Tone::Unknown,
    }
}

/// What keeps its content from being ready.
pub fn fault(bundle: &Live<Bundle>, world: &World) -> Option<Finding> {
    let (spec, status) = (&bundle.spec, &bundle.status);
    unpack::finding(&bundle.object, &spec.source, status, world)
        .or_else(|| unpack::unseen(&bundle.object, &spec.provisioner_class_name, status, world))
        .or_else(|| {
            (status.phase != BundlePhase::Unpacked)
                .then(|| Finding::new("unpacking", State::Progressing, "not unpacked yet"))
        })
}

fn findings(bundle: &Live<Bundle>, world: &World) -> Vec<Finding> {
    [chain::deletion(&bundle.object, world), fault(bundle, world), source::insecurity(&bundle.spec.source)]
        .into_iter()
        .flatten()
        .collect()
}

pub fn diagnose(object: &Arc<Object>, world: &World) -> Read<Vec<Finding>> {
    let bundle: Live<Bundle> = object.typed()?;
    let mut findings = findings(&bundle, world);
    // That nobody wants it is said only when that could be read.
    if let Ok(Some(reason)) = why_unwanted(&bundle, world) {
        let finding = Finding::new("bundle-not-wanted", State::Ok, reason)
            .next("Prune deletes it, and nothing that is installed.");
        findings.push(finding.link(Link::act("Prune", object.key.clone(), Action::PRUNE)));
    }
    Ok(findings)
}

/// Why the Bundle could be pruned, if it could.
pub fn why_unwanted(bundle: &Live<Bundle>, world: &World) -> Read<Option<String>> {
    Ok(match links::maker_of(bundle, world)? {
        Maker::Person => None,
        Maker::Gone => Some("the BundleDeployment that it was made for does not exist".to_owned()),
        Maker::Deployment(deployment) => {
            (Bundles::of(&deployment, world)?.superseded().any(|each| each.name() == bundle.name()))
                .then(|| format!("superseded: {} neither runs nor wants it", deployment.key()))
        }
    })
}

pub fn overview(object: &Arc<Object>, _: &View, world: &World) -> Read<Page> {
    let bundle: Live<Bundle> = object.typed()?;
    let mut page = Page::default();
    page.findings(diagnose(object, world)?);
    chain::of_bundle(&mut page, &bundle, world);
    page.heading("Bundle");
    let unpacked = condition(&bundle.status.conditions, "Unpacked");
    page.fields([
        Entry::field("Phase", phase_tone(&bundle.status.phase).on(bundle.status.phase.as_str())),
        Entry::field(
            "Unpacked",
            unpacked.map(|each| format!("{}: {}", each.status, conditions::gist(each))).unwrap_or_default(),
        ),
        Entry::field("Provisioner", bundle.spec.provisioner_class_name.as_str()),
    ]);
    source::section(&mut page, &bundle.spec.source, &bundle.status);
    Ok(page)
}
