//! Rows from objects, and from lines of the server's table.

use crate::{
    api::Object,
    cluster::BriefObject,
    model::{Cell, Facts, Fill, Read, Row, Str, Summary, Unread},
    systems::Kind,
};

/// An object that its system cannot judge becomes a row that says why.
pub(super) fn row_of(object: &Object, summary: Read<Summary>, is_waiting: bool) -> Row {
    let summary = summary.unwrap_or_else(|unread| {
        let cause = if unread == Unread::Loading { "" } else { "cannot be read" };
        Summary { why: unread.to_string().into(), cause: cause.into(), ..Summary::default() }
    });
    Row {
        key: object.key.clone(),
        created: object.meta.creation_timestamp,
        labels: object.meta.labels.clone(),
        owner: object.meta.controller().map(|owner| owner.name.clone()),
        fill: if is_waiting { Fill::Partial } else { Fill::Whole },
        summary,
    }
}

pub(in crate::fleet) fn brief_row(kind: &Kind, line: BriefObject) -> Row {
    let cells = kind.columns.iter().filter_map(|column| Some((column.id, line.cell(column.server_title?)?.into())));
    let summary = Summary { facts: Some(Box::new(BriefFacts(cells.collect()))), ..Summary::default() };
    Row { key: line.key, created: line.created, labels: line.labels, owner: None, fill: Fill::Brief, summary }
}

#[derive(Debug)]
struct BriefFacts(Box<[(&'static str, Str)]>);

impl Facts for BriefFacts {
    fn cell(&self, column: &str) -> Cell<'_> {
        self.0.iter().find(|(id, _)| *id == column).map_or(Cell::Empty, |(_, value)| Cell::Text(value.as_str().into()))
    }
}
