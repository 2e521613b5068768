//! What people applied to the KubeVela and OLM objects, and when.

use std::collections::VecDeque;

use serde::Deserialize;
use serde_json::Value;

use super::{stage::Stage, story::built_in};

#[derive(Deserialize)]
#[serde(transparent)]
pub struct Edits(VecDeque<Edit>);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Edit {
    ago: String,
    apply: Vec<Value>,
}

impl Edits {
    pub fn read(text: &str) -> Self {
        built_in(text)
    }

    /// Makes at most one edit, so that the controllers see each.
    pub fn tick(&mut self, stage: &Stage) {
        let is_due =
            |edit: &mut Edit| humantime::parse_duration(&edit.ago).is_ok_and(|ago| stage.now >= stage.opening - ago);
        for manifest in self.0.pop_front_if(is_due).into_iter().flat_map(|edit| edit.apply) {
            stage.apply(manifest);
        }
    }
}
