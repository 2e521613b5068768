//! The Rollout of Argo Rollouts, as far as it tells where it stands.

use serde::{Deserialize, de::IgnoredAny};

use crate::model::{Str, Type};

pub const ROLLOUT: Type = Type::known("argoproj.io", "Rollout");

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Rollout {
    spec: Spec,
    pub status: Status,
}

impl Rollout {
    /// The number of the canary step under way, and how many there are.
    pub fn step(&self) -> Option<(usize, usize)> {
        let all = self.spec.strategy.canary.as_ref()?.steps.len();
        self.status.current_step_index.filter(|&index| index < all).map(|index| (index + 1, all))
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Spec {
    strategy: Strategy,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Strategy {
    canary: Option<Canary>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Canary {
    steps: Vec<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    pub phase: Str,
    pub message: String,
    current_step_index: Option<usize>,
    pub pause_conditions: Vec<Pause>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Pause {
    pub reason: Str,
}
