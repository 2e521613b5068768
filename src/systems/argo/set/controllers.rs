//! What Argo CD's own workloads and settings say. Each answer is `None` where they cannot be read or do not tell.

use super::rollout::Set;
use crate::{
    api::{
        Live,
        argo::{Health, Version},
        core::{Container, Workload},
    },
    model::{Read, Ref},
    systems::argo::health,
    world::{World, argo::Installation},
};

pub const PROGRESSIVE_KEY: &str = "applicationsetcontroller.enable.progressive.syncs";
const PROGRESSIVE_FLAG: &str = "--enable-progressive-syncs";
const PROGRESSIVE_VARIABLE: &str = "ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_PROGRESSIVE_SYNCS";

/// A controller with no pod to run it.
pub struct Down {
    pub workload: Ref,
    pub why: String,
}

pub struct Controllers<'a>(Option<Installation<'a>>);

impl<'a> Controllers<'a> {
    pub fn of(set: &Set, world: &World<'a>) -> Self {
        Self(Installation::near(&set.meta().namespace, world).ok())
    }

    pub fn version(&self) -> Option<Version> {
        self.0.as_ref()?.version().ok()?
    }

    pub fn sets_down(&self) -> Option<Down> {
        down(self.0.as_ref()?.set_controller())
    }

    pub fn apps_down(&self) -> Option<Down> {
        down(self.0.as_ref()?.app_controller())
    }

    /// The policy in force for the set, if it withholds updates.
    pub fn withholding_policy(&self, set: &Set) -> Option<&'static str> {
        ["create-only", "create-delete"].into_iter().find(|it| set.spec.sync_policy.applications_sync == *it)
    }

    /// Whether progressive syncs are configured on. A pod keeps the value that it started with.
    pub fn has_progressive_syncs(&self) -> Option<bool> {
        let installation = self.0.as_ref()?;
        let controller = installation.set_controller().ok()??;
        let container = controller.spec.template.spec.containers.first()?;
        let value = match flag(container).or_else(|| variable(container)) {
            Some(value) => value.to_owned(),
            None => installation.parameter(PROGRESSIVE_KEY).ok()?.unwrap_or_default(),
        };
        Some(value.eq_ignore_ascii_case("true"))
    }
}

fn flag(container: &Container) -> Option<&str> {
    let rest = container.command.iter().chain(&container.args).find_map(|each| each.strip_prefix(PROGRESSIVE_FLAG))?;
    Some(rest.strip_prefix('=').unwrap_or("true"))
}

fn variable(container: &Container) -> Option<&str> {
    container.env.iter().find(|variable| variable.name == PROGRESSIVE_VARIABLE)?.value.as_deref()
}

fn down(controller: Read<Option<Live<Workload>>>) -> Option<Down> {
    #[derive(Default, serde::Deserialize)]
    #[serde(default, rename_all = "camelCase")]
    struct Replicas {
        ready_replicas: u32,
    }
    #[derive(Default, serde::Deserialize)]
    #[serde(default)]
    struct Counted {
        status: Replicas,
    }

    let controller = controller.ok()??.object;
    (controller.decode::<Counted>().ok()?.status.ready_replicas == 0).then(|| {
        // With no pod ready, only a workload that wants none is Healthy.
        let wants_none = health::assess(&controller).is_some_and(|health| health.status == Health::Healthy);
        let state = if wants_none { "is scaled to 0" } else { "has no ready pod" };
        Down { workload: controller.key.clone(), why: format!("{} {state}", controller.key) }
    })
}
