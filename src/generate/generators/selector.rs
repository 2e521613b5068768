//! Selectors on clusters and on rows: whether one is valid, and why it rejects something.

use std::sync::Arc;

use itertools::Itertools;

use super::{Inputs, Output};
use crate::{
    api::{
        Operator, Selector,
        argo::generators::{Entry, names},
    },
    generate::Cause,
    template::{self, Param, Params},
};

/// Kubernetes' own rules, under which values must be valid label values too.
pub(super) fn check_for_labels(selector: &Selector) -> Result<(), Cause> {
    check(selector)?;
    selector.0.iter().flat_map(|requirement| &requirement.values).try_for_each(|value| {
        names::label_value(value).map_err(|rule| Cause::Fails(format!("{value:?} is not a label value: {rule}")))
    })
}

fn check(selector: &Selector) -> Result<(), Cause> {
    selector.0.iter().try_for_each(|requirement| {
        let (key, operator) = (&requirement.key, &requirement.operator);
        names::key(key).map_err(|rule| Cause::Fails(format!("{key:?} is not a selector key: {rule}")))?;
        let message = match (operator, requirement.values.is_empty()) {
            (Operator::In | Operator::NotIn, false) | (Operator::Exists | Operator::DoesNotExist, true) => {
                return Ok(());
            }
            (Operator::In | Operator::NotIn, true) => format!("{operator} on {key} needs values"),
            (Operator::Exists | Operator::DoesNotExist, false) => format!("{operator} on {key} takes no values"),
            _ => {
                format!("the operator on {key} must be In, NotIn, Exists or DoesNotExist, not {:?}", operator.as_str())
            }
        };
        Err(Cause::Fails(message))
    })
}

/// Why the selector rejects something whose labels or parameters (the `noun`) are these; `None` if it does not.
pub(super) fn rejection<'a>(
    selector: &Selector,
    noun: &str,
    value_of: impl Fn(&str) -> Option<&'a str>,
) -> Option<String> {
    let unmet = selector.0.iter().filter(|requirement| !requirement.accepts(value_of(&requirement.key)));
    let mut reasons = unmet.map(|requirement| match value_of(&requirement.key) {
        None => format!("lacks {noun} {}, and the selector needs {requirement}", requirement.key),
        Some(value) => format!("has {}={value}, and the selector needs {requirement}", requirement.key),
    });
    Some(reasons.join("; ")).filter(|reasons| !reasons.is_empty())
}

/// The `selector` beside a generator, which filters its rows.
pub(super) enum PostSelector {
    None,
    /// Up to 2.14, one under an inner matrix or merge counts only with `applyNestedSelectors`.
    Dropped,
    Applies {
        selector: Selector,
        opens_text_maps: bool,
    },
}

impl PostSelector {
    pub fn of(entry: Entry, inputs: &Inputs) -> Result<Self, Cause> {
        let Some(selector) = entry.selector().map_err(Cause::fails)? else { return Ok(Self::None) };
        if entry.depth == Entry::DEEPEST && !inputs.controller.since(3, 0) && !inputs.set.spec.apply_nested_selectors {
            return Ok(Self::Dropped);
        }
        check(&selector)?;
        Ok(Self::Applies { selector, opens_text_maps: inputs.controller.since(3, 4) })
    }

    pub fn filter(&self, mut output: Output) -> Output {
        match self {
            Self::None => {}
            Self::Dropped => {
                output.warnings.push("Its selector is dropped, since applyNestedSelectors is not true.".into())
            }
            Self::Applies { selector, opens_text_maps } => {
                for row in std::mem::take(&mut output.rows) {
                    let flat = if *opens_text_maps {
                        template::flatten(&opened(&row.params))
                    } else {
                        template::flatten(&row.params)
                    };
                    match rejection(selector, "parameter", |key| flat.get(key)?.as_str()) {
                        Some(reason) => output.leave_out(row.label(), reason),
                        None => output.rows.push(row),
                    }
                }
            }
        }
        output
    }
}

/// The row with its string maps as plain ones, which flatten.
fn opened(row: &Params) -> Params {
    let open = |param: &Param| match param {
        Param::TextMap(entries) => Param::Map(entries.clone()),
        Param::Map(entries) => Param::Map(Arc::new(opened(entries))),
        other => other.clone(),
    };
    row.iter().map(|(key, param)| (key.clone(), open(param))).collect()
}
