//! A BundleDeployment, in either API version: its row, its findings and its Overview.

use std::sync::Arc;

use super::{
    bundle, chain,
    conditions::{self, gist, quoted, when},
    links::Bundles,
    running::Running,
    source, unpack,
};
use crate::{
    api::{
        Condition, Live, Object, condition,
        olm::{BundleDeployment, Source},
    },
    model::{Action, Column, Entry, Finding, Link, Page, Read, Shown, State, Summary, Time, Unread, View},
    systems::shared::reconciler::{self, Cells},
    text,
    world::World,
};

type Deployment = Live<BundleDeployment>;

pub const COLUMNS: &[Column] = &[
    Column::new("running", "RUNNING", 14, Shown::Always),
    Column::new("wanted", "WANTED", 14, Shown::Always),
    Column::new("source", "SOURCE", 10, Shown::IfWide),
    Column::new("provisioner", "PROVISIONER", 23, Shown::IfWide),
    Column::new("bundle", "ACTIVE BUNDLE", 24, Shown::OnRequest),
];

pub fn summarize(object: &Arc<Object>, world: &World) -> Read<Summary> {
    let deployment: Deployment = object.typed()?;
    let source = deployment.spec.source();
    let cells = Cells::default()
        .text("running", Running::of(&deployment, world).version())
        .text("wanted", source.version())
        .text("source", &source.kind)
        .text("provisioner", &deployment.spec.provisioner_class_name)
        .text("bundle", &deployment.status.active_bundle);
    Ok(reconciler::summary(&findings(&deployment, world), since(&deployment, world), cells))
}

/// When its present state began. An upgrade that is stuck changes no condition, but it does make a Bundle.
pub fn since(deployment: &Deployment, world: &World) -> Option<Time> {
    let bundles = (!is_at_rest(deployment)).then(|| Bundles::of(deployment, world).ok()).flatten();
    let attempted = bundles.and_then(|bundles| bundles.wanted()?.meta().creation_timestamp);
    conditions::last_change(&deployment.status.conditions).max(attempted)
}

pub fn diagnose(object: &Arc<Object>, world: &World) -> Read<Vec<Finding>> {
    Ok(findings(&object.typed()?, world))
}

pub fn overview(object: &Arc<Object>, _: &View, world: &World) -> Read<Page> {
    let deployment: Deployment = object.typed()?;
    let mut page = Page::default();
    page.findings(findings(&deployment, world));
    chain::of_deployment(&mut page, &deployment, None, world);
    source::section(&mut page, deployment.spec.source(), &deployment.status);
    page.heading("BundleDeployment");
    page.fields([
        Entry::field("Provisioner", deployment.spec.provisioner_class_name.as_str()),
        Entry::field("Installs into", deployment.spec.install_namespace.as_str()),
    ]);
    Ok(page)
}

/// Whether its own status proves that the present spec is installed. `Installed` alone does not.
pub fn is_at_rest(deployment: &Deployment) -> bool {
    let status = &deployment.status;
    let content = if deployment.spec.template.is_some() { "HasValidBundle" } else { "Unpacked" };
    status.observed_generation >= Some(deployment.meta().generation)
        && [content, "Installed"].iter().all(|kind| when(&status.conditions, kind, State::Ok).is_some())
}

pub fn findings(deployment: &Deployment, world: &World) -> Vec<Finding> {
    let (spec, status) = (&deployment.spec, &deployment.status);
    let blocker = chain::deletion(&deployment.object, world)
        .or_else(|| unpack::unseen(&deployment.object, &spec.provisioner_class_name, status, world))
        .or_else(|| (!is_at_rest(deployment)).then(|| with_what_runs(blocker(deployment, world), deployment, world)));
    let unhealthy = when(&status.conditions, "Healthy", State::Failed).filter(|_| blocker.is_none()).map(|healthy| {
        Finding::new("objects-unhealthy", State::Attention, format!("installed, but unhealthy: {}", gist(healthy)))
            .evidence(quoted(healthy))
    });
    [blocker, unhealthy, unloadable(deployment), source::insecurity(spec.source())].into_iter().flatten().collect()
}

/// The innermost reason that the present spec is not installed.
fn blocker(deployment: &Deployment, world: &World) -> Finding {
    let (source, status) = (deployment.spec.source(), &deployment.status);
    let invalid =
        when(&status.conditions, "HasValidBundle", State::Failed).filter(|_| deployment.spec.template.is_some());
    let bundles = Bundles::of(deployment, world);
    if let Some(limit) = invalid.filter(|invalid| invalid.message.contains("maximum generated Bundle limit")) {
        return at_limit(deployment, limit, bundles.ok());
    }
    let in_bundle = bundles.as_ref().ok().and_then(Bundles::wanted).and_then(|wanted| {
        let fault = bundle::fault(wanted, world)?;
        Some(Finding { link: Some(Link::open(wanted.key().clone())), ..fault })
    });
    let fault = in_bundle
        .or_else(|| unpack::finding(&deployment.object, source, status, world))
        .or_else(|| invalid.map(|invalid| not_valid(source, invalid)))
        .or_else(|| when(&status.conditions, "Installed", State::Failed).map(|failed| not_installed(source, failed)));
    let unread = bundles.err().filter(|unread| *unread != Unread::Loading);
    fault
        .or_else(|| reconciler::unreadable("bundles-unreadable", "its Bundles", &unread?))
        .unwrap_or_else(|| Finding::new("installing", State::Progressing, format!("installing {}", source.version())))
}

fn at_limit(deployment: &Deployment, limit: &Condition, bundles: Option<Bundles>) -> Finding {
    let extras =
        bundles.map(|bundles| format!("Superseded: {}.", text::some_of(bundles.superseded().map(Live::name), 6)));
    Finding::new("bundle-limit-reached", State::Failed, "stopped at the limit of four Bundles, left by failed upgrades")
        .evidence(quoted(limit))
        .evidence(extras.unwrap_or_default())
        .next("Prune the superseded Bundles. Until then not even a correct source is installed.")
        .link(Link::act("Prune", deployment.key().clone(), Action::PRUNE))
}

fn not_valid(source: &Source, invalid: &Condition) -> Finding {
    if invalid.reason == "UnpackFailed" {
        return unpack::failed(source, invalid);
    }
    let summary = format!("cannot load {}: {}", source.short(), gist(invalid));
    Finding::new("cannot-load-bundle", State::Failed, summary)
        .evidence(quoted(invalid))
        .next("Check the bundle's layout and its provisioner's log.")
}

fn not_installed(source: &Source, failed: &Condition) -> Finding {
    let cause = gist(failed);
    let finding = match cause.find("no matches for kind").and_then(|at| cause.get(at..)) {
        Some(missing) => Finding::new("crd-is-missing", State::Failed, format!("cannot install: {missing}"))
            .next("Install the CRD of that kind."),
        None => Finding::new("cannot-install", State::Failed, format!("cannot install {}: {cause}", source.version()))
            .next("Remove the cause. RukPak keeps trying, and a refresh tries at once."),
    };
    finding.evidence(quoted(failed))
}

fn with_what_runs(mut finding: Finding, deployment: &Deployment, world: &World) -> Finding {
    let running = Running::of(deployment, world);
    match &running {
        Running::Known(source) if source.to_string() == deployment.spec.source().to_string() => return finding,
        Running::Known(source) => finding.summary += &format!("; {} still runs", source.version()),
        Running::Nothing | Running::Unknown => {}
    }
    finding.evidence(running.evidence())
}

/// In `v1alpha2`, `HasValidBundle` is only ever written False, so a later install proves it out of date.
fn unloadable(deployment: &Deployment) -> Option<Finding> {
    let conditions = &deployment.status.conditions;
    let invalid = when(conditions, "HasValidBundle", State::Failed).filter(|_| deployment.spec.template.is_none())?;
    let is_outdated = condition(conditions, "Installed")
        .is_some_and(|installed| installed.last_transition_time > invalid.last_transition_time);
    (!is_outdated).then(|| {
        Finding::new("cannot-load-bundle", State::Attention, format!("its content did not load: {}", gist(invalid)))
            .evidence("RukPak never clears this condition, so the fault may have passed.")
    })
}
