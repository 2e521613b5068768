//! Whose fault it is when an Operator does not resolve.
//!
//! One solve covers every Operator and every BundleDeployment, so one bad object fails them all. The message names a
//! package or an image, never the object that asked for it.

use std::sync::LazyLock;

use itertools::Itertools;
use regex::Regex;

use super::{
    conditions::{gist, quoted, when},
    links,
    running::Running,
};
use crate::{
    api::{
        Condition, Live, condition,
        olm::{BundleDeployment, Operator, OperatorSpec, image_version, is_exact_version},
    },
    model::{Action, Finding, Link, Ref, State, Time},
    systems::shared::written_at,
    world::World,
};

/// What makes the solve fail, and who asked for it if that could be found.
struct Cause {
    code: &'static str,
    summary: String,
    next: &'static str,
    culprit: Option<Ref>,
}

pub fn failure(operator: &Live<Operator>, world: &World) -> Option<Finding> {
    let resolved = condition(&operator.status.conditions, "Resolved")?;
    if resolved.message.contains("spec is invalid") {
        let summary = format!("its version, {}, is invalid", operator.spec.version);
        let finding = Finding::new("invalid-version", State::Failed, summary).evidence(quoted(resolved));
        return Some(
            finding.next("Set a version that is exact semver, with no number beyond 64 bits.").link(upgrade(operator)),
        );
    }
    let resolved = when(&operator.status.conditions, "Resolved", State::Failed)?;
    let Cause { code, summary, next, culprit } = cause(operator, resolved, world);
    let finding = match culprit.filter(|culprit| culprit != operator.key()) {
        Some(other) => Finding::new("blocked-by-another", State::Attention, format!("blocked by {other}: {summary}"))
            .evidence("One solve covers all Operators, so one bad object fails them all.")
            .next(format!("Mend or delete {other}. This one then recovers by itself."))
            .link(Link::open(other)),
        None => Finding::new(code, State::Failed, summary).next(next).link(upgrade(operator)),
    };
    let found = links::deployment_of(operator, world).ok().flatten();
    let running = found.map_or(Running::Nothing, |found| Running::of(&found, world));
    Some(finding.evidence(quoted(resolved)).evidence(running.evidence()))
}

/// An Operator that says `Resolved` while another does not has merely not been reconciled since.
pub fn threat(operator: &Live<Operator>, world: &World) -> Option<Finding> {
    when(&operator.status.conditions, "Resolved", State::Ok)?;
    let all = world.list::<Operator>("").ok()?;
    let (other, failed) =
        all.iter().find_map(|other| Some((other, when(&other.status.conditions, "Resolved", State::Failed)?)))?;
    let Cause { summary, culprit, .. } = cause(other, failed, world);
    let culprit = culprit.unwrap_or_else(|| other.key().clone());
    let finding = Finding::caution(
        "will-fail-to-resolve",
        format!("its next reconcile is likely to fail because of {culprit}: {summary}"),
    );
    Some(finding.next(format!("Mend or delete {culprit}.")).link(Link::open(culprit)))
}

fn upgrade(operator: &Live<Operator>) -> Link {
    Link::act("Set its version", operator.key().clone(), Action::UPGRADE)
}

fn cause(operator: &Live<Operator>, failed: &Condition, world: &World) -> Cause {
    let message = gist(failed);
    // The Operator itself comes first, so that it is blamed whenever it fits.
    let suspects: Vec<_> = std::iter::once(operator.clone()).chain(world.list("").unwrap_or_default()).collect();
    let known = if message.contains("not found in solution") {
        forbidden_upgrades(&suspects, world)
    } else {
        missing_package(&message, &suspects).or_else(|| stray_image(&message, world))
    };
    known.unwrap_or_else(|| Cause {
        code: "cannot-resolve",
        summary: format!("cannot resolve: {message}"),
        next: "The cause may lie in any Operator. Look for one whose version or channel was changed.",
        culprit: None,
    })
}

fn missing_package(message: &str, suspects: &[Live<Operator>]) -> Option<Cause> {
    static FORM: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new("package '([^']*)'(?: at version '([^']*)')?(?: in channel '([^']*)')? not found")
            .expect("the pattern is valid")
    });
    let found = FORM.captures(message)?;
    let part = |index| found.get(index).map(|part| part.as_str());
    let asked_for_it = |suspect: &&Live<Operator>| {
        let spec = &suspect.spec;
        [(1, &spec.package_name), (2, &spec.version), (3, &spec.channel)]
            .iter()
            .all(|(index, value)| part(*index).is_none_or(|named| named == *value))
    };
    Some(Cause {
        code: "package-not-found",
        summary: format!("{} in any catalog", &found[0]),
        next: "Correct the package, version or channel, or add a catalog that has it.",
        culprit: suspects.iter().find(asked_for_it).map(|suspect| suspect.key().clone()),
    })
}

fn stray_image(message: &str, world: &World) -> Option<Cause> {
    let (image, _) = message.split_once("bundleImage \"")?.1.split_once('"')?;
    let deployments = world.list::<BundleDeployment>("").unwrap_or_default();
    Some(Cause {
        code: "image-in-no-catalog",
        summary: format!("the bundle image {image} is in no catalog"),
        next: "Add the image to a catalog, or delete the BundleDeployment that has it.",
        culprit: deployments
            .iter()
            .find(|each| each.spec.source().image.reference == image)
            .map(|each| each.key().clone()),
    })
}

/// Of several upgrades, any one could be the forbidden one.
fn forbidden_upgrades(suspects: &[Live<Operator>], world: &World) -> Option<Cause> {
    let first_failure = suspects.iter().filter_map(|suspect| failing_since(suspect)).min();
    let distinct = suspects.iter().unique_by(|suspect| suspect.name());
    let mut causes: Vec<_> = distinct.filter_map(|suspect| forbidden_upgrade(suspect, first_failure, world)).collect();
    if causes.len() < 2 {
        return causes.pop();
    }
    let summary = format!("either {}", causes.iter().map(|cause| &cause.summary).join(", or "));
    Some(Cause { summary, culprit: None, ..causes.pop()? })
}

/// Installed versions are not stored. An image's tag tells one if it reads as a version; failing that, times must.
fn forbidden_upgrade(suspect: &Live<Operator>, first_failure: Option<Time>, world: &World) -> Option<Cause> {
    let OperatorSpec { package_name: package, version: asked, .. } = &suspect.spec;
    if asked.is_empty() {
        return None;
    }
    let found = links::deployment_of(suspect, world).ok()??;
    let tag = image_version(&found.spec.source().image.reference);
    let summary = match version_in(&tag).filter(|_| is_exact_version(asked)) {
        Some(present) if is_tag_of(present, asked) => return None,
        Some(present) => format!("{package} {asked} does not directly replace {present}"),
        None if awaits_upgrade(suspect, &found, first_failure) => {
            format!("{package} {asked} probably does not directly replace the installed {tag}")
        }
        None => return None,
    };
    Some(Cause {
        code: "upgrade-not-allowed",
        summary,
        next: "Upgrade one version at a time. Going back is refused too, even after an upgrade that failed.",
        culprit: Some(suspect.key().clone()),
    })
}

fn version_in(tag: &str) -> Option<&str> {
    Some(tag.trim_start_matches('v')).filter(|tag| tag.starts_with(|c: char| c.is_ascii_digit()) && tag.contains('.'))
}

/// A tag cannot hold the `+` of build metadata.
fn is_tag_of(tagged: &str, version: &str) -> bool {
    version.split_once('+').map_or(tagged == version, |(release, _)| tagged.starts_with(release))
}

/// Whether it was edited and its BundleDeployment has not followed. An edit has an Operator reconciled at once and the
/// others only later, so where the times of writes are not known, it is the one that failed first.
fn awaits_upgrade(operator: &Live<Operator>, deployment: &Live<BundleDeployment>, first_failure: Option<Time>) -> bool {
    let Some(failed) = failing_since(operator).filter(|_| operator.meta().generation > 1) else { return false };
    match [&operator.object, &deployment.object].map(|object| written_at(object, "spec")) {
        [Some(edited), Some(followed)] => edited > followed,
        _ => Some(failed) == first_failure,
    }
}

fn failing_since(operator: &Operator) -> Option<Time> {
    when(&operator.status.conditions, "Resolved", State::Failed)?.last_transition_time
}
