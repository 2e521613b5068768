//! A resource that Argo CD or the API server would not apply.

use super::{Case, message};
use crate::{
    api::argo::ResourceId,
    model::{Finding, State},
    systems::argo::app::hooks::Step,
};

pub fn finding(case: &Case, step: &Step) -> Finding {
    let (subject, said) = (step.subject(), &step.message);
    let refused = || format!("{subject} was refused: {}", message::cause(said));
    let has = |words| said.contains(words);
    let (code, summary, next) = if has("is missing, it might have been deleted") {
        let summary = format!("{subject} was deleted while the sync waited for it");
        (if step.is_hook { "hook-missing" } else { "resource-missing" }, summary, "Sync again.".to_owned())
    } else if has("Kubernetes API could not find")
        || has("no matches for kind")
        || has("could not find the requested resource")
    {
        let summary =
            format!("{subject} has an unknown kind: the destination does not serve {} in that version", step.id.ty());
        ("unknown-kind", summary, for_unknown_kind(case, &step.id))
    } else if has("is not permitted in project") {
        (
            "project-refuses",
            refused(),
            format!("Allow it in the project {}, or remove it from the source.", case.app.spec.project()),
        )
    } else if has("namespaces \"") && has("\" not found") {
        (
            "namespace-missing",
            refused(),
            "Create the namespace, or sync with the option CreateNamespace=true.".to_owned(),
        )
    } else if has("field is immutable") || has("updates to statefulset spec") {
        let next = "Revert the field, or sync this resource with force, which deletes it and creates it again.";
        ("immutable-field", refused(), next.to_owned())
    } else if has("admission webhook") || has("failed calling webhook") {
        ("webhook-refuses", refused(), "Satisfy the webhook or mend it, then sync.".to_owned())
    } else {
        ("apply-refused", refused(), "Fix the manifest in Git, then sync.".to_owned())
    };
    Finding::new(code, State::Failed, summary)
        .evidence(message::quoted("Result", said))
        .next(next)
        .link(case.sync_again())
}

fn for_unknown_kind(case: &Case, id: &ResourceId) -> String {
    const SKIP: &str = "give the resource the sync option SkipDryRunOnMissingResource=true";
    let defines_it = |crd: &ResourceId| {
        crd.kind == "CustomResourceDefinition" && crd.name.split_once('.').is_some_and(|(_, group)| group == id.group)
    };
    match case.app.status.resources.iter().find(|each| defines_it(&each.id)) {
        Some(crd) => format!("This app brings {}, but the dry run comes first: {SKIP}.", crd.id),
        None => format!("Install its CRD. If an earlier wave or a hook does that, {SKIP}."),
    }
}
