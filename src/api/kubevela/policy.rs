//! The `garbage-collect` policy, whose meaning changed between releases.

use std::{fmt, str::FromStr};

use itertools::Itertools;
use serde::Deserialize;
use serde_json::Value;

use super::{COMPONENT, GROUP};
use crate::{
    api::{Typed, words},
    model::{Labels, Read, Str, Type, Unread},
};

/// An entry of `spec.policies`, or a Policy object.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Policy {
    pub name: Str,
    #[serde(rename = "type")]
    pub kind: Str,
    properties: Value,
}

impl Typed for Policy {
    const TYPE: Type = Type::known(GROUP, "Policy");
}

impl Policy {
    pub fn collects_garbage(&self) -> bool {
        self.kind == "garbage-collect"
    }
}

/// A KubeVela release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release(u32, u32, u32);

impl Release {
    /// Selectors gain `resourceTypes` and `resourceNames`.
    const SIX_LISTS: Self = Self(1, 5, 0);
    /// A selector's lists must all match, where one used to be enough.
    pub const LISTS_INTERSECT: Self = Self(1, 5, 2);
    /// Several policies are merged, and rules gain `propagation`.
    pub const PROPAGATION: Self = Self(1, 9, 0);
    /// `propagation: orphan` keeps the object itself, not just its children. Nothing has changed since.
    pub const ORPHAN_KEEPS: Self = Self(1, 10, 2);

    /// Up to 1.4 an object under `never` is in no tracker at all.
    pub fn tracks_never(self) -> bool {
        self >= Self::SIX_LISTS
    }
}

impl FromStr for Release {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let numbers = text.trim_start_matches('v').split(['.', '-', '+']).map_while(|part| part.parse().ok());
        numbers.take(3).collect_tuple().map(|(major, minor, patch)| Self(major, minor, patch)).ok_or(())
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0, self.1, self.2)
    }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct GarbagePolicy {
    pub keep_legacy_resource: bool,
    pub continue_on_failure: bool,
    order: Str,
    pub rules: Vec<Rule>,
}

impl GarbagePolicy {
    /// An app's inline policies as one, the way that release reads them.
    pub fn merged(policies: &[Policy], release: Release) -> Read<Self> {
        let read = if release < Release::PROPAGATION { 1 } else { usize::MAX };
        let mut merged = Self::default();
        for policy in policies.iter().filter(|policy| policy.collects_garbage()).take(read) {
            let one = Option::<Self>::deserialize(&policy.properties)
                .map_err(|error| Unread::Failed(format!("policy {} does not decode: {error}", policy.name)))?
                .unwrap_or_default();
            merged.keep_legacy_resource |= one.keep_legacy_resource;
            merged.continue_on_failure |= one.continue_on_failure;
            if merged.order.is_empty() {
                merged.order = one.order;
            }
            let named = |(rule, number)| Rule { name: format!("{} rule {number}", policy.name), ..rule };
            merged.rules.extend(one.rules.into_iter().zip(1..).map(named));
        }
        Ok(merged)
    }

    pub fn orders_by_dependency(&self) -> bool {
        self.order == "dependency"
    }
}

words! { pub enum Strategy { OnAppUpdate = "onAppUpdate", OnAppDelete = "onAppDelete", Never = "never" } }
words! { pub enum Propagation { Orphan = "orphan", Cascading = "cascading" } }

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Rule {
    /// Its policy and position: `retention rule 2`.
    #[serde(skip)]
    pub name: String,
    pub selector: RuleSelector,
    pub strategy: Strategy,
    pub propagation: Propagation,
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.name, self.selector)
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct RuleSelector {
    pub component_names: Vec<Str>,
    component_types: Vec<Str>,
    oam_types: Vec<Str>,
    trait_types: Vec<Str>,
    resource_types: Vec<Str>,
    resource_names: Vec<Str>,
}

impl RuleSelector {
    fn lists(&self) -> [(&'static str, &[Str]); 6] {
        [
            ("componentNames", &self.component_names),
            ("componentTypes", &self.component_types),
            ("oamTypes", &self.oam_types),
            ("traitTypes", &self.trait_types),
            ("resourceTypes", &self.resource_types),
            ("resourceNames", &self.resource_names),
        ]
    }

    /// An empty selector matches nothing, and neither does an empty value.
    pub fn matches(&self, kind: &str, name: &str, labels: &Labels, release: Release) -> bool {
        let label = |key| labels.get(key).unwrap_or_default();
        let values = [
            label(COMPONENT),
            label("workload.oam.dev/type"),
            label("app.oam.dev/resourceType"),
            label("trait.oam.dev/type"),
            kind,
            name,
        ];
        let known = if release < Release::SIX_LISTS { 4 } else { 6 };
        let mut verdicts = (self.lists().into_iter().zip(values).take(known))
            .filter(|((_, list), _)| !list.is_empty())
            .map(|((_, list), value)| !value.is_empty() && list.iter().any(|each| each == value));
        if release < Release::LISTS_INTERSECT {
            verdicts.any(|hit| hit)
        } else {
            verdicts.all_equal_value().is_ok_and(|hit| hit)
        }
    }
}

impl fmt::Display for RuleSelector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let used = self.lists().into_iter().filter(|(_, list)| !list.is_empty());
        match used.map(|(key, list)| format!("{key}: {}", list.join(", "))).join("; ").as_str() {
            "" => f.write_str("empty selector"),
            lists => f.write_str(lists),
        }
    }
}
