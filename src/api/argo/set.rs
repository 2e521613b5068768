//! An ApplicationSet's strategy and status, from 2.8 to 3.5. Its generators and template are in `generators`.

use std::{
    collections::{BTreeMap, HashMap},
    fmt,
    sync::{Arc, OnceLock},
};

use itertools::Itertools;
use serde::{Deserialize, Serialize, de::IgnoredAny};

use crate::{
    api::{Condition, Meta, Operator, Requirement, Truth, Typed, condition, words},
    model::{Labels, Str, Time, Type},
};

pub const SET_REFRESH_ANNOTATION: &str = "argocd.argoproj.io/application-set-refresh";
pub const ROLLING_SYNC: &str = "RollingSync";

/// The name of the set that controls this app.
pub fn set_of(app: &Meta) -> Option<&Str> {
    app.controller().filter(|owner| owner.kind == ApplicationSet::TYPE.kind).map(|owner| &owner.name)
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct ApplicationSet {
    pub spec: SetSpec,
    pub status: SetStatus,
}

impl Typed for ApplicationSet {
    const TYPE: Type = Type::known("argoproj.io", "ApplicationSet");
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SetSpec {
    /// Each is keyed by its kind.
    pub generators: Vec<BTreeMap<Str, IgnoredAny>>,
    pub strategy: Strategy,
    pub sync_policy: SetPolicy,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SetPolicy {
    pub applications_sync: Str,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Strategy {
    #[serde(rename = "type")]
    pub kind: Str,
    pub rolling_sync: RollingSync,
    pub deletion_order: Str,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct RollingSync {
    pub steps: Vec<StepRule>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct StepRule {
    pub match_expressions: Vec<Requirement>,
    pub max_update: Option<MaxUpdate>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum MaxUpdate {
    Count(i64),
    Text(Str),
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SetStatus {
    pub conditions: Vec<Condition>,
    #[serde(rename = "applicationStatus")]
    pub entries: Vec<Arc<AppEntry>>,
    /// Exists from 3.2.
    pub resources_count: Option<u64>,
    /// Exists from 3.4, and says no more than the conditions.
    pub health: Option<IgnoredAny>,
    /// Built on first use: each of thousands of apps may look itself up.
    #[serde(skip)]
    positions: OnceLock<HashMap<Str, usize>>,
}

words! {
    /// There is no word for failure: a running or failed sync sits in either `Pending` or `Progressing`.
    pub enum Turn { Waiting, Pending, Progressing, Healthy }
}

/// What the controller has noted of one app's turn in the rollout.
#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AppEntry {
    pub application: Str,
    pub status: Turn,
    pub message: String,
    pub last_transition_time: Option<Time>,
    /// From `"1"`. For an app in no step it is `"-1"`, or before 2.13 `"1"`.
    pub step: Str,
    /// Exists from 2.12.
    pub target_revisions: Vec<Str>,
}

impl Strategy {
    /// The steps that the controller is asked to follow; none unless the type is spelt exactly.
    pub fn steps(&self) -> &[StepRule] {
        if self.kind == ROLLING_SYNC { &self.rolling_sync.steps } else { &[] }
    }

    pub fn deletes_in_reverse(&self) -> bool {
        !self.steps().is_empty() && self.deletion_order.eq_ignore_ascii_case("Reverse")
    }
}

impl StepRule {
    /// Not a label selector: any operator but `In` and `NotIn` matches only where the label is absent.
    pub fn matches(&self, labels: &Labels) -> bool {
        self.match_expressions.iter().all(|expression| {
            let value = labels.get(&expression.key);
            if is_supported(expression) { expression.accepts(value) } else { value.is_none() }
        })
    }

    pub fn unsupported(&self) -> impl Iterator<Item = &Requirement> {
        self.match_expressions.iter().filter(|expression| !is_supported(expression))
    }

    /// Whether the controller starts none of the step's apps.
    pub fn is_gate(&self) -> bool {
        self.max_update.as_ref().is_some_and(|max| max.limit(0) == 0)
    }
}

fn is_supported(expression: &Requirement) -> bool {
    matches!(expression.operator, Operator::In | Operator::NotIn)
}

impl fmt::Display for StepRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.match_expressions.is_empty() {
            return f.write_str("all the rest");
        }
        let spelt = self.match_expressions.iter().format_with(", ", |Requirement { key, operator, values }, show| {
            show(&format_args!("{key} {operator} ({})", values.iter().format(",")))
        });
        write!(f, "{spelt}")
    }
}

impl MaxUpdate {
    /// How many of `total` apps may be in flight at once.
    pub fn limit(&self, total: usize) -> usize {
        match self {
            Self::Count(count) => usize::try_from(*count).unwrap_or(0),
            Self::Text(text) if text == "0%" => 0,
            Self::Text(_) => {
                (self.percent().and_then(|it| usize::try_from(it).ok()).unwrap_or(0).saturating_mul(total) / 100).max(1)
            }
        }
    }

    /// A string that is no percentage, such as `"3"`, which the controller takes for 1.
    pub fn is_misread(&self) -> bool {
        matches!(self, Self::Text(_)) && self.percent().is_none()
    }

    fn percent(&self) -> Option<i64> {
        match self {
            Self::Count(_) => None,
            Self::Text(text) => text.strip_suffix('%')?.parse().ok(),
        }
    }
}

impl fmt::Display for MaxUpdate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Count(count) => write!(f, "{count}"),
            Self::Text(text) if self.is_misread() => write!(f, "\"{text}\""),
            Self::Text(text) => f.write_str(text),
        }
    }
}

impl SetStatus {
    pub fn entry(&self, app: &str) -> Option<&Arc<AppEntry>> {
        let index = || self.entries.iter().map(|entry| entry.application.clone()).zip(0..).collect();
        self.entries.get(*self.positions.get_or_init(index).get(app)?)
    }

    /// `ParametersGenerated=False` alone is no error: 2.8 sets it for a moment on every pass of a rollout.
    pub fn error(&self) -> Option<&Condition> {
        condition(&self.conditions, "ErrorOccurred").filter(|error| error.status == Truth::True)
    }
}

impl Turn {
    /// Whether the app counts against its step's `maxUpdate`.
    pub fn takes_slot(&self) -> bool {
        matches!(self, Self::Pending | Self::Progressing)
    }
}

impl AppEntry {
    /// The step's number, or `None` for no step.
    pub fn step_number(&self) -> Option<usize> {
        self.step.parse().ok().filter(|&number| number > 0)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn max_update_resolves_as_in_the_controller() {
        for (written, total, limit) in [
            (json!(3), 5, 3),
            (json!(0), 5, 0),
            (json!(-1), 5, 0),
            (json!("25%"), 7, 1),
            (json!("50%"), 5, 2),
            (json!("10%"), 2, 1),
            (json!("0%"), 5, 0),
            (json!("00%"), 5, 1),
            (json!("-50%"), 5, 1),
            (json!("3"), 5, 1),
            (json!("0"), 5, 1),
            (json!(""), 5, 1),
        ] {
            assert_eq!(MaxUpdate::deserialize(&written).unwrap().limit(total), limit, "{written} of {total}");
        }
    }

    #[test]
    fn steps_are_not_label_selectors() {
        let matches = |operator: &str, label: Option<&str>| {
            let step: Value = json!({"matchExpressions": [{"key": "env", "operator": operator, "values": ["dev"]}]});
            StepRule::deserialize(step).unwrap().matches(&label.map(|value| ("env", value)).into_iter().collect())
        };
        let labels = [Some("dev"), Some("prod"), None];
        assert_eq!(labels.map(|label| matches("In", label)), [true, false, false]);
        assert_eq!(labels.map(|label| matches("NotIn", label)), [false, true, true]);
        assert_eq!(labels.map(|label| matches("Exists", label)), [false, false, true]);
        assert_eq!(labels.map(|label| matches("in", label)), [false, false, true]);
    }
}
