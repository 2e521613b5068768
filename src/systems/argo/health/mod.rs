use crate::api::{Object, argo::HealthStatus};
/// Argo CD's built-in verdict on a live object; `None` for a kind that has no built-in check.
pub fn assess(_: &Object) -> Option<HealthStatus> { None }
