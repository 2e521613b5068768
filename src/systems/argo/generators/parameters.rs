//! Rows of parameters as a table.

use std::collections::BTreeMap;

use itertools::Itertools;
use serde_json::Value;

use super::{Focus, MOST_ENTRIES, Preview};
use crate::{
    generate::Parameters,
    model::{Entry, Page, State, Text, Tone},
    text,
};

/// The parameters beyond these share the last column.
const MOST_COLUMNS: usize = 5;
const WIDEST_CELL: usize = 36;

/// A row by dotted keys, with credentials masked.
pub(super) type Flat = BTreeMap<String, String>;

pub(super) fn flat(row: &Parameters) -> Flat {
    fn add(flat: &mut Flat, key: String, value: Value) {
        match value {
            Value::Object(fields) if !fields.is_empty() => {
                fields.into_iter().for_each(|(inner, value)| add(flat, format!("{key}.{inner}"), value));
            }
            Value::String(text) => drop(flat.insert(key, text)),
            other => drop(flat.insert(key, other.to_string())),
        }
    }

    let mut flat = Flat::new();
    if let Value::Object(fields) = row.masked() {
        fields.into_iter().for_each(|(key, value)| add(&mut flat, key, value));
    }
    flat
}

/// Which parameters get a column: those that differ between rows, the plainest first.
pub(super) struct Columns {
    own: Vec<String>,
    shared: Vec<String>,
    constant: Vec<(String, String)>,
}

impl Columns {
    pub fn of(rows: &[Flat]) -> Self {
        let keys = rows.iter().flat_map(Flat::keys).unique().cloned();
        let keys = keys.sorted_by_cached_key(|key| {
            (key.ends_with("Normalized"), key.matches('.').count(), key != "name", key.clone())
        });
        let (constant, mut own): (Vec<_>, Vec<_>) =
            keys.partition(|key| rows.len() > 1 && rows.iter().map(|row| row.get(key)).all_equal());
        let shared = own.split_off(own.len().min(MOST_COLUMNS));
        Self { own, shared, constant: constant.into_iter().map(|key| (key.clone(), rows[0][&key].clone())).collect() }
    }

    pub fn cells<'a>(&'a self, row: &'a Flat) -> impl Iterator<Item = Text> + 'a {
        let own = self
            .own
            .iter()
            .map(|key| row.get(key).map_or_else(|| Tone::Dim.on("–"), |value| text::clip(value, WIDEST_CELL).into()));
        let shared = self.shared.iter().filter_map(|key| Some(pair(key, row.get(key)?))).join(" ");
        own.chain((!self.shared.is_empty()).then(|| Tone::Dim.on(shared)))
    }

    /// `lead` names the cells that each entry has before its parameters.
    pub fn table(&self, page: &mut Page, lead: &[&str], entries: Vec<Entry>) {
        let more = (!self.shared.is_empty()).then_some("…");
        page.table(&lead.iter().copied().chain(self.own.iter().map(String::as_str)).chain(more).collect_vec(), entries);
        if !self.constant.is_empty() {
            let pairs = self.constant.iter().map(|(key, value)| pair(key, value)).join(" ");
            page.paragraph(Tone::Dim.on(format!("In every row shown: {pairs}")));
        }
    }
}

fn pair(key: &str, value: &str) -> String {
    format!("{key}={}", text::clip(value, 2 * WIDEST_CELL))
}

impl Preview<'_> {
    /// The set's rows, each beside the app that it becomes.
    pub(super) fn row_table(self, page: &mut Page, all: Option<&Focus>) {
        let rows = &self.evaluation.rows;
        if rows.is_empty() {
            return;
        }
        let most = if all.is_some() && !self.printed { MOST_ENTRIES } else { usize::MAX };
        let flats = rows.iter().take(most).map(|row| flat(&row.parameters)).collect_vec();
        let mut columns = Columns::of(&flats);
        // Opening a row shows the rest.
        let hidden = if self.printed { 0 } else { std::mem::take(&mut columns.shared).len() };
        let entries = rows.iter().zip(&flats).enumerate().map(|(at, (row, flat))| {
            let name = row
                .app
                .as_ref()
                .map_or_else(|| State::Unknown.mark("not rendered"), |app| Tone::Strong.on(app.name.as_str()));
            self.opening(
                &Focus::Row(at),
                [Tone::Dim.on((at + 1).to_string()), name].into_iter().chain(columns.cells(flat)),
            )
        });
        page.heading(if self.evaluation.has_all_rows() {
            "Parameters"
        } else {
            "Parameters, of those generators that gave theirs"
        });
        columns.table(page, &["ROW", "APP"], self.capped(entries, rows.len(), all));
        if hidden > 0 {
            page.paragraph(Tone::Dim.on(format!("Open a row for its other {}.", text::plural(hidden, "parameter"))));
        }
    }
}
