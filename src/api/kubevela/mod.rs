//! KubeVela's objects, from 1.4 to 1.10.

mod application;
mod policy;
mod tracker;
mod workflow;

pub use application::*;
pub use policy::*;
pub use tracker::*;
pub use workflow::*;

const GROUP: &str = "core.oam.dev";

pub const APP_NAME: &str = "app.oam.dev/name";
pub const APP_NAMESPACE: &str = "app.oam.dev/namespace";
pub const APP_UID: &str = "app.oam.dev/uid";
pub const COMPONENT: &str = "app.oam.dev/component";
pub const PAUSE: &str = "controller.core.oam.dev/pause";

pub const PUBLISH_VERSION: &str = "app.oam.dev/publishVersion";
pub const REQUIRED_CONTROLLER: &str = "app.oam.dev/controller-version-require";
/// Names the oldest controller that has seen the app.
pub const FIRST_CONTROLLER: &str = "oam.dev/kubevela-version";
pub const SHARED_BY: &str = "app.oam.dev/shared-by";
pub const USERNAME: &str = "app.oam.dev/username";

pub const ORPHAN_FINALIZER: &str = "app.oam.dev/orphan-resource";

/// Whether a `cluster` field names the cluster that holds the Application.
pub fn is_local(cluster: &str) -> bool {
    matches!(cluster, "" | "local")
}
