//! The annotations, labels and finalizers that Argo CD reads and writes.

use crate::{api::Meta, model::Time};

pub const REFRESH_ANNOTATION: &str = "argocd.argoproj.io/refresh";
pub const HYDRATE_ANNOTATION: &str = "argocd.argoproj.io/hydrate";
pub const SYNC_OPTIONS_ANNOTATION: &str = "argocd.argoproj.io/sync-options";
pub const SYNC_WAVE_ANNOTATION: &str = "argocd.argoproj.io/sync-wave";
pub const HOOK_ANNOTATION: &str = "argocd.argoproj.io/hook";
pub const HOOK_POLICY_ANNOTATION: &str = "argocd.argoproj.io/hook-delete-policy";
pub const DELETION_APPROVED_ANNOTATION: &str = "argocd.argoproj.io/deletion-approved";
pub const SKIP_RECONCILE_ANNOTATION: &str = "argocd.argoproj.io/skip-reconcile";
/// Marks an object as an app's: `APP:GROUP/KIND:NAMESPACE/NAME`.
pub const TRACKING_ANNOTATION: &str = "argocd.argoproj.io/tracking-id";
/// The usual labels that do the same, with the app's name alone.
pub const TRACKING_LABELS: [&str; 2] = ["argocd.argoproj.io/instance", "app.kubernetes.io/instance"];

/// Keeps a hook until its result is recorded.
pub const HOOK_FINALIZER: &str = "argocd.argoproj.io/hook-finalizer";
/// Makes a deletion cascade.
pub const RESOURCES_FINALIZER: &str = "resources-finalizer.argocd.argoproj.io";
/// Keeps an app until its PreDelete hooks have run. With `/cleanup` after it, until they are removed.
pub const PRE_DELETE_FINALIZER: &str = "pre-delete-finalizer.argocd.argoproj.io";
/// The same for its PostDelete hooks.
pub const POST_DELETE_FINALIZER: &str = "post-delete-finalizer.argocd.argoproj.io";

pub fn is_resources_finalizer(finalizer: &str) -> bool {
    matches!(finalizer.strip_prefix(RESOURCES_FINALIZER), Some("" | "/foreground" | "/background"))
}

pub fn is_delete_hook_finalizer(finalizer: &str) -> bool {
    [PRE_DELETE_FINALIZER, POST_DELETE_FINALIZER].iter().any(|ours| finalizer.starts_with(ours))
}

/// Whether deleting the app deletes its resources.
pub fn cascades(app: &Meta) -> bool {
    app.finalizers.iter().any(|finalizer| is_resources_finalizer(finalizer))
}

/// Whether the controller is told to leave the app alone. It takes any of Go's spellings of true.
pub fn skips_reconcile(app: &Meta) -> bool {
    matches!(app.annotation(SKIP_RECONCILE_ANNOTATION), Some("1" | "t" | "T" | "true" | "True" | "TRUE"))
}

/// Whether the deletions of a sync or a cascade that began at this time are approved.
pub fn approves_deletions(app: &Meta, since: Time) -> bool {
    let approved = app.annotation(DELETION_APPROVED_ANNOTATION).and_then(|time| time.parse::<Time>().ok());
    approved.is_some_and(|approved| approved >= since)
}

/// The words of an annotation that holds a list.
pub fn annotation_words<'a>(object: &'a Meta, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    object.annotation(key).unwrap_or_default().split(',').map(str::trim).filter(|word| !word.is_empty())
}
