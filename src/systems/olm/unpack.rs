//! Why a source is not unpacked. A Bundle unpacks its source, and so does a `v1alpha2` BundleDeployment.

use std::sync::Arc;

use chrono::TimeDelta;

use super::{conditions, links};
use crate::{
    api::{
        Condition, Live, Object, condition,
        core::{Pod, PodPhase},
        olm::{Bundle, RukpakStatus, SHIPPED_PROVISIONERS, Source, SourceType},
    },
    model::{Finding, Link, LogSource, Read, State, Str, Unread},
    systems::shared::{
        pods::{self, Ailment},
        reconciler,
    },
    text,
    world::{Shared, World},
};

/// The first pod is made as the unpack starts. One that is younger by this much has replaced a failed one.
const REPLACED_AFTER: TimeDelta = TimeDelta::seconds(3);

/// A failed pod is replaced at once, so its error shows for under a second in each round.
struct LastFailure {
    of: (Str, i64),
    condition: Condition,
}

fn attempt(object: &Object) -> (Str, i64) {
    (object.meta.uid.clone(), object.meta.generation)
}

fn last_failure(object: &Object, world: &World) -> Option<Arc<LastFailure>> {
    world.kept::<LastFailure>(&object.key).filter(|failure| failure.of == attempt(object))
}

/// Keeps the latest failure until the unpack succeeds.
pub fn remember(object: &Arc<Object>, world: &World) -> Read<Option<Shared>> {
    // Both kinds have this status, and nothing else is read.
    let status = &object.decode::<Bundle>()?.status;
    let failure = match condition(&status.conditions, "Unpacked")
        .map(|unpacked| (unpacked, conditions::meaning(unpacked)))
    {
        Some((failed, State::Failed)) => Some(Arc::new(LastFailure { of: attempt(object), condition: failed.clone() })),
        Some((_, State::Progressing)) => last_failure(object, world),
        _ => None,
    };
    Ok(failure.map(|failure| failure as Shared))
}

/// Whether a provisioner has seen the present spec.
pub fn unseen(object: &Object, class: &str, status: &RukpakStatus, world: &World) -> Option<Finding> {
    let lag = reconciler::lag(object, status.observed_generation, world)?;
    if status.observed_generation.is_some() || SHIPPED_PROVISIONERS.contains(&class) {
        return Some(lag.evidence(format!("Its provisioner class is {class}.")));
    }
    let state = if lag.state.is_problem() { State::Attention } else { State::Progressing };
    let closest = text::nearest(class, SHIPPED_PROVISIONERS).unwrap_or_default();
    let finding = Finding::new("no-provisioner", state, format!("no provisioner has taken the class {class}"));
    Some(
        finding.next(format!(
            "RukPak ships no such class; the closest is {closest}. Correct it, or start its provisioner."
        )),
    )
}

pub fn finding(object: &Object, source: &Source, status: &RukpakStatus, world: &World) -> Option<Finding> {
    let unpacked = condition(&status.conditions, "Unpacked")?;
    match conditions::meaning(unpacked) {
        State::Ok => None,
        State::Progressing => Some(under_way(object, source, unpacked, world)),
        _ => Some(failed(source, unpacked)),
    }
}

pub fn failed(source: &Source, condition: &Condition) -> Finding {
    let cause = conditions::gist(condition);
    let mentions = |words: &[&str]| words.iter().any(|word| cause.contains(word));
    let (code, next) = if mentions(&["x509", "certificate"]) {
        ("certificate-not-trusted", "Give the server a certificate that the provisioner trusts.")
    } else if mentions(&["\"401", "\"403", "authentication", "authorization", "unauthorized"]) {
        ("source-refuses-login", "Check the source's Secret, in RukPak's own namespace.")
    } else if mentions(&["not found", "Not Found", "couldn't find"]) {
        ("source-not-found", "Publish what is missing and refresh, or correct the source.")
    } else {
        ("cannot-unpack", "Mend the source. RukPak keeps trying, and a refresh tries at once.")
    };
    // A download's message starts with the address, which the summary has already.
    let cause = cause.strip_prefix(&format!("GET {source}: ")).unwrap_or(&cause);
    Finding::new(code, State::Failed, format!("cannot unpack {}: {cause}", source.short()))
        .evidence(format!("The source is {source}."))
        .evidence(conditions::quoted(condition))
        .next(next)
}

fn under_way(object: &Object, source: &Source, unpacked: &Condition, world: &World) -> Finding {
    let pod = if source.kind == SourceType::Image { links::unpack_pod(object, world) } else { Ok(None) };
    let found = pod.as_ref().ok().and_then(Option::as_ref);
    let remembered = last_failure(object, world).map(|last| {
        failed(source, &last.condition).evidence("That was the last try. Another is under way, and hides the error.")
    });
    let in_pod = found.and_then(|pod| pod_fault(pod, source));
    // A pod that has just failed is about to be deleted, and says less than its predecessor did.
    let fault = if found.is_some_and(has_failed) { remembered.or(in_pod) } else { in_pod.or(remembered) };
    let finding = fault.or_else(|| waiting(source, unpacked)).or_else(|| replaced(found?, source, unpacked));
    let finding = finding
        .unwrap_or_else(|| Finding::new("unpacking", State::Progressing, format!("unpacking {}", source.short())));
    match pod {
        Err(unread) if unread != Unread::Loading => {
            finding.evidence(format!("Could not read the unpack pod: {unread}"))
        }
        _ => finding,
    }
}

fn pod_fault(pod: &Live<Pod>, source: &Source) -> Option<Finding> {
    let trouble = pods::trouble(pod)?;
    let finding = match &trouble.ailment {
        Ailment::CannotPull { image } => cannot_pull(image),
        ailment => {
            let state = if *ailment == Ailment::Unschedulable { State::Attention } else { State::Failed };
            Finding::new("unpack-pod-fails", state, format!("the pod that unpacks {} {ailment}", source.short()))
                .next("See the pod's events.")
        }
    };
    Some(
        finding
            .evidence(format!("{} in {}: {}", pod.key(), pod.meta().namespace, trouble.message))
            .link(Link::open(pod.key().clone()))
            .log(log(pod)),
    )
}

fn cannot_pull(image: &str) -> Finding {
    Finding::new("cannot-pull-image", State::Failed, format!("cannot pull {image}"))
        .next("Publish the image, or check its name and pull secret.")
}

/// A pull error stays `Pending`, and only its message tells it from progress.
fn waiting(source: &Source, unpacked: &Condition) -> Option<Finding> {
    if unpacked.reason != "UnpackPending" {
        return None;
    }
    match source.kind {
        SourceType::Upload => Some(
            Finding::new("awaits-upload", State::Attention, "waits for its content to be uploaded")
                .next("Upload it with rukpakctl."),
        ),
        SourceType::Image if !unpacked.message.is_empty() => {
            Some(cannot_pull(&source.image.reference).evidence(conditions::quoted(unpacked)))
        }
        _ => None,
    }
}

/// For one who was not watching when the error showed.
fn replaced(pod: &Live<Pod>, source: &Source, unpacked: &Condition) -> Option<Finding> {
    (pod.meta().creation_timestamp? - unpacked.last_transition_time? > REPLACED_AFTER).then(|| {
        Finding::new(
            "unpack-restarted",
            State::Attention,
            format!("still unpacking {}, and not in its first pod", source.short()),
        )
        .evidence("RukPak replaces a failed pod at once, and shows its error for under a second.")
        .next("Leave the dashboard open: it keeps the error when it next shows.")
    })
}

fn has_failed(pod: &Live<Pod>) -> bool {
    pod.status.phase == PodPhase::Failed
}

/// Only a failed pod has a log to show: any other prints the bundle itself.
pub fn log(pod: &Live<Pod>) -> Option<LogSource> {
    has_failed(pod).then(|| pods::logs(pod))
}
