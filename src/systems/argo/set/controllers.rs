//! What Argo CD's own workloads and settings say. Each answer is `None` where they cannot be read or do not tell.

use super::rollout::Set;
use crate::{
    api::{Live, argo::Version, core::Workload},
    generate::{self, Controller},
    model::{Read, Ref},
    world::{World, argo::Installation},
};

pub const PROGRESSIVE_KEY: &str = "applicationsetcontroller.enable.progressive.syncs";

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
        let policy = Controller::read(self.0.as_ref()?).ok()?.policy(&generate::Set::of(&set.object).ok()?.spec);
        (!policy.updates()).then(|| policy.into())
    }

    /// Whether progressive syncs are configured on. A pod keeps the value that it started with.
    pub fn has_progressive_syncs(&self) -> Option<bool> {
        let controller = Controller::read(self.0.as_ref()?).ok()?;
        controller.assumptions.is_empty().then_some(controller.progressive_syncs)
    }
}

fn down(controller: Read<Option<Live<Workload>>>) -> Option<Down> {
    let controller = controller.ok()?.filter(|controller| controller.status.ready_replicas == 0)?;
    let state = if controller.spec.replicas == Some(0) { "is scaled to 0" } else { "has no ready pod" };
    Some(Down { workload: controller.key().clone(), why: format!("{} {state}", controller.key()) })
}
