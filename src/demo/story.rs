//! Reads the story, and does what its people did.

use std::{collections::BTreeMap, sync::LazyLock, time::Duration};

use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};

use super::{
    argo,
    git::Git,
    stage::{Stage, fill, key, word},
};
use crate::{
    api::{Typed, argo::Application},
    text::yaml,
};

static PARTS: LazyLock<BTreeMap<String, Value>> = LazyLock::new(|| built_in(include_str!("data/parts.yaml")));

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Moment {
    ago: String,
    commit: BTreeMap<String, Vec<Part>>,
    subjects: BTreeMap<String, String>,
    create: Vec<Part>,
    sync: Vec<String>,
}

#[derive(Deserialize)]
struct Part {
    #[serde(rename = "use")]
    name: String,
    /// Merged into the part's first object.
    patch: Option<Value>,
    #[serde(flatten)]
    parameters: Map<String, Value>,
}

/// Decodes one of the demo's own data files.
pub fn built_in<T: DeserializeOwned>(text: &str) -> T {
    serde_json::from_value(yaml::read(text).expect("the demo's data is YAML")).expect("the demo's data has its shape")
}

pub fn moments() -> Vec<Moment> {
    built_in(include_str!("data/story.yaml"))
}

impl Moment {
    pub fn ago(&self) -> Duration {
        humantime::parse_duration(&self.ago).expect("the story's times are durations")
    }

    pub fn play(&self, stage: &Stage, git: &mut Git) {
        for (repository, parts) in &self.commit {
            let subject = self.subjects.get(repository).map_or("Deploy with Argo CD", String::as_str);
            let description = format!("{subject} (oncall, {})", stage.now.date_naive());
            git.commit(repository, description, parts.iter().flat_map(Part::manifests).collect());
        }
        for manifest in self.create.iter().flat_map(Part::manifests) {
            stage.apply(with_encoded_data(manifest));
        }
        for app in self.sync.iter().filter_map(|name| stage.store.get(&key(Application::TYPE, argo::NAMESPACE, name))) {
            argo::request_sync(stage, &app, json!({"username": "oncall"}), false);
        }
    }
}

impl Part {
    fn manifests(&self) -> Vec<Value> {
        let mut manifests: Vec<Value> =
            serde_json::from_value(fill(&PARTS[&self.name], &self.parameters)).expect("a part is a list");
        if let (Some(first), Some(patch)) = (manifests.first_mut(), &self.patch) {
            json_patch::merge(first, patch);
        }
        manifests
    }
}

/// Does to a Secret's `stringData` what an API server does.
fn with_encoded_data(mut manifest: Value) -> Value {
    if let Some(Value::Object(plain)) = manifest.as_object_mut().and_then(|fields| fields.remove("stringData")) {
        manifest["data"] = plain
            .into_iter()
            .map(|(key, value)| (key, data_encoding::BASE64.encode(word(&value).as_bytes())))
            .collect();
    }
    manifest
}
