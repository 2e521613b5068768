//! A resource's health, and whose word it is.

use std::sync::Arc;

use itertools::Itertools;

use super::{
    grow::Node,
    survey::{Survey, shelf_of},
};
use crate::{
    api::{
        Live, Object,
        argo::{
            Health, HealthStatus, ResourceId, SETTINGS, SyncState,
            rollout::{ROLLOUT, Rollout},
        },
        core::ConfigMap,
    },
    model::Unread,
    systems::argo::health,
    world::argo::Installation,
};

pub enum Verdict {
    /// The controller's own.
    Reported(HealthStatus),
    /// Argo CD's built-in check, run by us on the live object.
    Computed(HealthStatus),
    /// A kind that has no health, such as ConfigMap.
    None,
    /// Argo CD may have a Lua check for it, which we cannot run.
    NotEvaluated,
    Loading,
    NotRead,
}

impl Verdict {
    pub fn health(&self) -> Option<&HealthStatus> {
        match self {
            Self::Reported(health) | Self::Computed(health) => Some(health),
            _ => None,
        }
    }

    pub fn word(&self) -> &str {
        match self {
            Self::Reported(health) | Self::Computed(health) => health.status.as_str(),
            Self::None => "",
            Self::NotEvaluated => "not evaluated",
            Self::Loading => "loading",
            Self::NotRead => "not read",
        }
    }
}

pub struct Judge<'a> {
    survey: &'a Survey<'a>,
    settings: Option<Live<ConfigMap>>,
}

impl<'a> Judge<'a> {
    pub fn new(survey: &'a Survey<'a>) -> Self {
        let home = Installation::of_app(&survey.app, &survey.world).ok();
        Self { survey, settings: home.and_then(|home| home.world.get(&home.namespace, SETTINGS).ok()?) }
    }

    pub fn verdict(&self, node: &Node) -> Verdict {
        let computed = node.live.filter(|_| !self.is_customised(&node.id)).and_then(|live| health::assess(live));
        let stored = node.managed.and_then(|managed| managed.health.as_ref());
        let is_gone = node.live.is_none() && self.survey.is_read(&node.id) && !self.is_left_out(node);
        // The cache lags by some seconds. Where the controller runs the same check as we do, ours is its next word.
        let cached = node.cached.filter(|cached| match node.live {
            Some(live) => {
                cached.uid == live.meta.uid
                    && (computed.is_none() || cached.resource_version == live.meta.resource_version)
            }
            None => !is_gone,
        });
        match (stored.or(cached.and_then(|cached| cached.health.as_ref())), computed) {
            // Ours has the more telling reason.
            (Some(reported), Some(ours)) if reported.status == ours.status => Verdict::Reported(ours),
            (Some(reported), _) => Verdict::Reported(reported.clone()),
            (None, Some(ours)) => Verdict::Computed(ours),
            _ if is_gone => Verdict::Computed(HealthStatus { status: Health::Missing, ..HealthStatus::default() }),
            _ if cached.is_some() => Verdict::None,
            _ if node.live.is_none() => self.unread(&node.id),
            _ if has_no_health(&node.id) && !self.is_customised(&node.id) => Verdict::None,
            _ => Verdict::NotEvaluated,
        }
    }

    /// Files need not hold a resource that the app says is Synced.
    fn is_left_out(&self, node: &Node) -> bool {
        self.survey.world.is_snapshot() && node.managed.is_some_and(|managed| managed.status == SyncState::Synced)
    }

    fn unread(&self, id: &ResourceId) -> Verdict {
        match (&self.survey.destination, self.survey.shelves.get(&shelf_of(id))) {
            (Err(Unread::Loading), _) | (_, Some(Err(Unread::Loading))) => Verdict::Loading,
            _ => Verdict::NotRead,
        }
    }

    /// Whether `argocd-cm` replaces the built-in check for the kind.
    fn is_customised(&self, id: &ResourceId) -> bool {
        let joined =
            |by: &str| if id.group.is_empty() { id.kind.to_string() } else { format!("{}{by}{}", id.group, id.kind) };
        self.settings.as_ref().is_some_and(|settings| {
            let older_form = settings.data.get("resource.customizations").filter(|all| all.contains("health.lua"));
            settings.data.contains_key(&format!("resource.customizations.health.{}", joined("_")))
                || older_form
                    .is_some_and(|all| all.lines().any(|line| line.trim().strip_suffix(':') == Some(&joined("/"))))
        })
    }
}

/// Of these groups Argo CD judges only the kinds that it has built-in checks for.
fn has_no_health(id: &ResourceId) -> bool {
    matches!(id.group.as_str(), "" | "apps" | "rbac.authorization.k8s.io" | "discovery.k8s.io" | "networking.k8s.io")
}

/// What an Argo Rollouts `Rollout` says of itself: `Paused, step 2 of 5, CanaryPauseStep`.
pub fn rollout_status(live: &Arc<Object>) -> Option<String> {
    let rollout = (live.key.ty == ROLLOUT).then(|| live.decode::<Rollout>().ok())??;
    let status = &rollout.status;
    let step = rollout.step().map(|(number, all)| format!("step {number} of {all}"));
    let reasons = status.pause_conditions.iter().map(|pause| pause.reason.as_str());
    let parts =
        [status.phase.as_str()].into_iter().chain(step.as_deref()).chain(reasons).chain([status.message.as_str()]);
    Some(parts.filter(|part| !part.is_empty()).unique().join(", "))
}
