//! Kubernetes label selectors, in their text and object forms.

use std::{collections::BTreeMap, fmt, str::FromStr, sync::LazyLock};

use itertools::Itertools;
use regex::Regex;
use serde::Deserialize;

use super::words;
use crate::model::{Labels, Str};

/// Requirements that must all hold. With none, it matches everything.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(from = "ObjectForm")]
pub struct Selector(pub Vec<Requirement>);

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default)]
pub struct Requirement {
    pub key: Str,
    pub operator: Operator,
    pub values: Vec<Str>,
}

words! { pub enum Operator { In, NotIn, Exists, DoesNotExist } }

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ObjectForm {
    match_labels: BTreeMap<Str, Str>,
    match_expressions: Vec<Requirement>,
}

impl From<ObjectForm> for Selector {
    fn from(form: ObjectForm) -> Self {
        let mut selector = Self::equal(form.match_labels);
        selector.0.extend(form.match_expressions);
        selector
    }
}

impl Selector {
    pub fn equal<K: Into<Str>, V: Into<Str>>(labels: impl IntoIterator<Item = (K, V)>) -> Self {
        let equals =
            |(key, value): (K, V)| Requirement { key: key.into(), operator: Operator::In, values: vec![value.into()] };
        Self(labels.into_iter().map(equals).collect())
    }

    pub fn matches(&self, labels: &Labels) -> bool {
        self.0.iter().all(|requirement| requirement.accepts(labels.get(&requirement.key)))
    }
}

impl Requirement {
    /// Whether this value of the label, or its absence, will do. An unknown operator accepts nothing.
    pub fn accepts(&self, value: Option<&str>) -> bool {
        let listed = value.is_some_and(|value| self.values.iter().any(|each| each == value));
        match self.operator {
            Operator::In => listed,
            Operator::NotIn => !listed,
            Operator::Exists => value.is_some(),
            Operator::DoesNotExist => value.is_none(),
            Operator::Absent | Operator::Other(_) => false,
        }
    }
}

impl FromStr for Requirement {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        static FORM: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?-u)^\s*(?:!\s*([\w./-]+)|([\w./-]+)(?:\s*(==?|!=)\s*([\w.-]*)|\s+(in|notin)\s*\(([\w.,\s-]*)\))?)\s*$")
                .expect("the pattern is valid")
        });
        let found = FORM.captures(text).ok_or_else(|| {
            format!("`{}` is not a label requirement: write key=value, key!=value, key in (a,b), key notin (a,b), key or !key", text.trim())
        })?;
        let either = |first, second| found.get(first).or(found.get(second)).map(|part| part.as_str());
        let operator = match either(3, 5) {
            Some("!=" | "notin") => Operator::NotIn,
            Some(_) => Operator::In,
            None if found.get(1).is_some() => Operator::DoesNotExist,
            None => Operator::Exists,
        };
        let values =
            either(4, 6).into_iter().flat_map(|list| list.split(',')).map(|value| value.trim().into()).collect();
        Ok(Self { key: either(1, 2).unwrap_or_default().into(), operator, values })
    }
}

impl FromStr for Selector {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let mut in_list = false;
        let parts = text.split(|c| {
            in_list = c == '(' || (in_list && c != ')');
            c == ',' && !in_list
        });
        parts.map(str::parse).try_collect().map(Self)
    }
}

impl fmt::Display for Requirement {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let key = &self.key;
        match (&self.operator, &self.values[..]) {
            (Operator::In, [value]) => write!(f, "{key}={value}"),
            (Operator::NotIn, [value]) => write!(f, "{key}!={value}"),
            (Operator::Exists, _) => write!(f, "{key}"),
            (Operator::DoesNotExist, _) => write!(f, "!{key}"),
            (operator, values) => write!(f, "{key} {} ({})", operator.as_str().to_lowercase(), values.iter().join(",")),
        }
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.0.iter().format(","))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_form_matches_as_in_kubernetes() {
        let labels: Labels = [("env", "prod"), ("team", "shop")].into_iter().collect();
        for (text, expected) in [
            ("env==prod,team", true),
            ("env in (dev, prod),!tier", true),
            ("tier!=web", true),
            ("env notin (prod,dev)", false),
            ("tier", false),
            ("", true),
        ] {
            assert_eq!(text.parse::<Selector>().unwrap().matches(&labels), expected, "{text}");
        }
    }

    #[test]
    fn whatever_parses_prints_as_itself() {
        let pieces = ["env", "a", "=", "!=", "!", " in ", " notin ", "(", ")", ",", " ", "é"];
        let mut random = fastrand::Rng::with_seed(2);
        let texts =
            std::iter::repeat_with(|| (0..random.usize(1..8)).map(|_| pieces[random.usize(..pieces.len())]).join(""));
        let parsed: Vec<Selector> = texts.take(5000).filter_map(|text| text.parse().ok()).collect();
        assert!(parsed.len() > 100);
        for selector in parsed {
            assert_eq!(selector.to_string().parse(), Ok(selector));
        }
    }
}
