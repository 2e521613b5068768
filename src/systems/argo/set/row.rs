//! A set's line in the list.

use std::sync::Arc;

use itertools::Itertools;

use super::{
    findings::{self, Diagnosis},
    rollout::{Order, Rollout, Set},
};
use crate::{
    api::{Object, argo::set::SET_REFRESH_ANNOTATION},
    model::{Cell, Column, Facts, Read, Shown, Str, Summary, Tone},
    systems::shared::{Depth, summary_of},
    text,
    world::World,
};

pub const COLUMNS: &[Column] = &[
    Column::new("step", "STEP", 5, Shown::Always),
    Column::new("progress", "PROGRESS", 11, Shown::Always),
    Column::new("strategy", "STRATEGY", 11, Shown::IfWide),
    Column::new("generators", "GENERATORS", 14, Shown::IfWide),
];

#[derive(Debug)]
struct SetFacts {
    /// The step under way, and how many there are.
    step: Option<(usize, usize)>,
    /// Finished apps, and all of them; `None` while they are unread.
    tally: Option<(usize, usize)>,
    is_rolling: bool,
    generators: Str,
}

pub fn summarize(object: &Arc<Object>, world: &World) -> Read<Summary> {
    let set: Set = object.typed()?;
    let mut facts = SetFacts {
        step: None,
        tally: None,
        is_rolling: !set.spec.strategy.steps().is_empty(),
        generators: generator_kinds(&set).into(),
    };
    let (findings, since) = match Rollout::read(object, Depth::Row, world) {
        Ok(rollout) => {
            facts.step = rollout.current.map(|current| (current, rollout.steps.len()));
            facts.tally = Some(rollout.tally());
            facts.is_rolling = rollout.order == Order::Steps;
            let diagnosis = Diagnosis::of(&rollout, world);
            let since = diagnosis.since;
            (diagnosis.into_findings(), since)
        }
        Err(unread) => (findings::without_apps(&set, &unread, world), None),
    };
    let mut summary = Summary { since, facts: Some(Box::new(facts)), ..summary_of(&findings) };
    let leads_with_refresh = findings.first().is_some_and(|first| first.code == findings::REFRESH_PENDING);
    if set.meta().annotation(SET_REFRESH_ANNOTATION).is_some() && !leads_with_refresh {
        summary.why = format!("(refresh pending) {}", summary.why).into();
    }
    Ok(summary)
}

/// `list,git`.
pub fn generator_kinds(set: &Set) -> String {
    set.spec
        .generators
        .iter()
        .flat_map(|generator| generator.keys())
        .filter(|key| *key != "selector")
        .unique()
        .join(",")
}

impl Facts for SetFacts {
    fn cell(&self, column: &str) -> Cell<'_> {
        match (column, self.step, self.tally) {
            ("step", Some((current, all)), _) => Cell::Text(format!("{current}/{all}").into()),
            ("progress", _, Some((finished, all))) => {
                let tone = if finished == all { Tone::Good } else { Tone::Busy };
                Cell::Toned(format!("{}/{}", text::count(finished), text::count(all)).into(), tone)
            }
            ("strategy", ..) => Cell::Text(if self.is_rolling { "RollingSync" } else { "AllAtOnce" }.into()),
            ("generators", ..) => Cell::Text(self.generators.as_str().into()),
            _ => Cell::Empty,
        }
    }
}
