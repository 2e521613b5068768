//! The pages about one generator, one row or one change.

use itertools::Itertools;

use super::{
    Focus, Preview,
    changes::{action, diff_lines},
    overview::{requeue, row_count},
    parameters::{Columns, flat},
};
use crate::{
    generate::{Change, Node},
    model::{Block, Entry, Page, State, Tone},
    text,
};

impl<'a> Preview<'a> {
    pub(super) fn details(self, focus: &Focus) -> Page {
        let mut page = Page::default();
        match focus {
            Focus::Rows => self.row_table(&mut page, None),
            Focus::Changes => self.change_table(&mut page, None),
            Focus::LeftOut => self.left_out(&mut page, None),
            Focus::Row(row) => self.row(&mut page, *row),
            Focus::Node(path) => self
                .evaluation
                .nodes
                .iter()
                .filter(|node| node.path == *path)
                .for_each(|node| self.node(&mut page, node)),
            Focus::Change(name) => match self.change_to(name) {
                Some(Change { row: Some(row), .. }) => self.row(&mut page, *row),
                Some(change) => self.change(&mut page, change),
                None => {}
            },
        }
        if page.blocks.is_empty() {
            page.paragraph(self.verdict());
            page.paragraph(Tone::Dim.on(format!("There is nothing to show under \"{focus}\" now.")));
        }
        page
    }

    fn node(self, page: &mut Page, node: &Node) {
        page.heading(&node.path);
        let own = node.settings.iter().map(|(key, value)| Entry::field(key, value));
        page.fields(
            [Entry::field("rows", row_count(node)), Entry::field("requeue", requeue(node))].into_iter().chain(own),
        );
        page.findings(
            node.problem.iter().filter(|problem| !problem.cause.is_loading()).map(|problem| self.finding(problem)),
        );
        node.warnings.iter().for_each(|warning| page.paragraph(State::Attention.mark(warning)));
        node.notes.iter().for_each(|note| page.paragraph(Tone::Dim.on(note)));
        if !node.left_out.is_empty() {
            page.heading("Left out");
            page.table(
                &[],
                node.left_out
                    .iter()
                    .map(|each| Entry::new([Tone::Strong.on(&each.subject), each.reason.as_str().into()])),
            );
        }
        if !node.rows.is_empty() {
            let flats = node.rows.iter().map(flat).collect_vec();
            let columns = Columns::of(&flats);
            let entry = |(at, flat)| {
                Entry::new(std::iter::once(Tone::Dim.on(format!("{at}"))).chain(columns.cells(flat))).id(at)
            };
            page.heading(if node.complete { "Parameters" } else { "Parameters, of the runs that gave theirs" });
            columns.table(page, &["ROW"], (1..).zip(&flats).map(entry).collect());
        }
    }

    fn row(self, page: &mut Page, at: usize) {
        let Some(row) = self.evaluation.rows.get(at) else { return };
        let of_template = self.evaluation.problems.iter().filter(|problem| !problem.is_of_generator);
        let problems = of_template.chain(self.changes.iter().flat_map(|changes| &changes.problems));
        page.findings(
            problems.filter(|problem| problem.rows.contains(&at)).map(|problem| self.finding(problem).link(None)),
        );
        if let Some(change) =
            row.app.as_ref().and_then(|app| self.change_to(&app.name)).filter(|change| change.row == Some(at))
        {
            self.change(page, change);
        }
        page.heading(format!("Parameters of row {}", at + 1));
        page.table(&[], flat(&row.parameters).iter().map(|(key, value)| Entry::field(key, value)));
        if let Some(app) = &row.app {
            page.heading("Application");
            page.blocks.push(Block::Yaml(text::yaml::write(&app.manifest())));
        }
    }

    fn change(self, page: &mut Page, change: &Change) {
        page.paragraph(action(change) + Tone::Strong.on(format!(" {}  ", change.name)) + self.describe(change));
        let live = change.live.iter().map(|live| &live.key);
        page.table(
            &[],
            live.map(|key| Entry::field("Live app", Tone::Accent.on(key.name.as_str())).object(key.clone())),
        );
        if !change.differences().is_empty() {
            page.heading("Live (-) against generated (+)");
            page.blocks.push(Block::Verbatim(change.differences().iter().flat_map(diff_lines).collect()));
        }
    }

    fn change_to(self, name: &str) -> Option<&'a Change> {
        self.changes.as_ref().ok()?.list.iter().find(|change| change.name == name)
    }
}
