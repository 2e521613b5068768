//! Rows for the list's tests.

use std::sync::Arc;

use chrono::TimeDelta;

use crate::model::{Cell, Column, Facts, Fill, Ref, Row, Shown, State, Summary, Time};

pub const NOW: Time = Time::UNIX_EPOCH;
pub const COLUMNS: &[Column] = &[Column::new("project", "PROJECT", 12, Shown::IfWide)];

#[derive(Debug)]
struct Project(&'static str);

impl Facts for Project {
    fn cell(&self, _: &str) -> Cell<'_> {
        Cell::Text(self.0.into())
    }
}

pub fn row(name: &str, state: State, project: &'static str, minutes_old: i64) -> Arc<Row> {
    let why = format!("it is {}", <&str>::from(state)).into();
    Arc::new(Row {
        key: Ref { name: name.into(), ..Ref::default() },
        created: Some(NOW - TimeDelta::minutes(minutes_old)),
        labels: [("team", project)].into_iter().collect(),
        owner: None,
        fill: Fill::Whole,
        summary: Summary { state, why, facts: Some(Box::new(Project(project))), ..Summary::default() },
    })
}
