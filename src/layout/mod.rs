//! Turns a page into lines of a given width that are safe to draw. The dashboard and the command line share it.

mod table;
mod wrap;
mod yaml;

use wrap::{blank, fit, hang};
pub use wrap::{width_of, wrap};

use crate::model::{Block, Entry, Finding, Page, Severity, Span, State, Text, Tone};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Laid {
    pub lines: Vec<Line>,
    /// What can be selected, in order.
    pub items: Vec<Entry>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Line {
    pub spans: Vec<Span>,
    /// The index of the item that this line belongs to.
    pub item: Option<usize>,
}

/// With a width of `usize::MAX`, nothing wraps.
pub fn lay_out(page: &Page, width: usize) -> Laid {
    let (mut laid, width) = (Laid::default(), width.max(1));
    let mut previous: Option<&Block> = None;
    for block in &page.blocks {
        let stands_apart = |block: &Block| matches!(block, Block::Finding(_));
        let has_header =
            matches!(block, Block::Table { header, .. } if header.iter().any(|title| !title.text.is_empty()));
        let needs_gap = |previous: &Block| match previous {
            Block::Heading(_) => matches!(block, Block::Heading(_)),
            _ => matches!(block, Block::Heading(_)) || has_header || stands_apart(block) || stands_apart(previous),
        };
        if previous.is_some_and(needs_gap) && laid.lines.last().is_some_and(|line| width_of(&line.spans) > 0) {
            laid.lines.push(Line::default());
        }
        laid.block(block, width);
        previous = Some(block);
    }
    laid
}

impl Laid {
    fn block(&mut self, block: &Block, width: usize) {
        match block {
            Block::Heading(text) | Block::Paragraph(text) => self.push(wrap(text, width), None),
            Block::Table { header, entries } => table::lay_out(self, header, entries, width),
            Block::Finding(finding) => self.finding(finding, width),
            Block::Yaml(source) => yaml::highlight(source).for_each(|line| self.push(wrap::chop(&line, width), None)),
            Block::Verbatim(lines) => lines.iter().for_each(|line| self.push(wrap::chop(line, width), None)),
            Block::SideBySide(pairs) => pairs.iter().for_each(|(left, right)| self.side_by_side(left, right, width)),
        }
    }

    fn finding(&mut self, finding: &Finding, width: usize) {
        let item = Some(self.items.len());
        let id = format!("finding/{}/{}", finding.code, self.items.len());
        self.items.push(
            Entry::new([finding.summary.as_str().into()]).id(id).link(finding.link.clone()).log(finding.log.clone()),
        );
        let (symbol, tone) = match (finding.state, finding.severity) {
            (State::Ok, Severity::Info) => ("·", Tone::Dim),
            (State::Ok, _) => (State::Attention.symbol(), Tone::Warning),
            (state, _) => (state.symbol(), state.tone()),
        };
        self.push(hang(tone.on(format!("{symbol} ")).0, &Tone::Strong.on(&finding.summary), width), item);
        for evidence in finding.evidence.iter().flat_map(|evidence| evidence.lines()) {
            // What is wrapped goes further in, so that it does not pass for the next piece.
            let lines = wrap(&evidence.into(), width.saturating_sub(4)).into_iter().enumerate();
            self.push(lines.map(|(index, line)| [blank(if index == 0 { 2 } else { 4 }), line].concat()), item);
        }
        if !finding.next.is_empty() {
            self.push(hang(blank(2), &Text::next_step(&finding.next), width), item);
        }
    }

    fn side_by_side(&mut self, left: &Text, right: &Text, width: usize) {
        const WIDEST_HALF: usize = 160;
        let half = (width.saturating_sub(3) / 2).clamp(1, WIDEST_HALF);
        let pairs = itertools::Itertools::zip_longest(wrap::chop(left, half).into_iter(), wrap::chop(right, half));
        let join = |(left, right): (Vec<Span>, Vec<Span>)| [fit(left, half), Tone::Dim.on(" │ ").0, right].concat();
        self.push(pairs.map(|pair| join(pair.or_default())), None);
    }

    fn push(&mut self, lines: impl IntoIterator<Item = Vec<Span>>, item: Option<usize>) {
        self.lines.extend(lines.into_iter().map(|spans| Line { spans, item }));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{model::Title, text};

    fn plain(laid: &Laid) -> Vec<String> {
        laid.lines.iter().map(|line| Text(line.spans.clone()).to_string().trim_end().to_owned()).collect()
    }

    #[test]
    fn columns_align_and_the_last_one_wraps_under_itself() {
        let mut page = Page::default();
        page.table(
            &["NAME", "WHY"],
            [Entry::new(["checkout".into(), "hook db-migrate exited 1 after twelve seconds".into()]).id("a")],
        );
        let laid = lay_out(&page, 40);
        assert_eq!(
            plain(&laid),
            ["NAME      WHY", "checkout  hook db-migrate exited 1 after", "          twelve seconds"]
        );
        assert_eq!(laid.lines.iter().map(|line| line.item).collect::<Vec<_>>(), [None, Some(0), Some(0)]);
    }

    #[test]
    fn a_narrow_table_loses_its_empty_and_optional_columns_and_a_piped_one_keeps_them() {
        let mut page = Page::default();
        let header = [Title::new("APP"), Title::new("AGE"), Title::optional("SYNC"), Title::optional("REVISION")];
        let cells = ["cart", "", "Synced", "9a077ff", "its hook exited 1"];
        page.table_under(header.into_iter().chain([Title::new("WHY")]), [Entry::new(cells.map(Text::from))]);
        assert_eq!(plain(&lay_out(&page, usize::MAX))[0], "APP   AGE  SYNC    REVISION  WHY");
        assert_eq!(plain(&lay_out(&page, 35)), ["APP   SYNC    WHY", "cart  Synced  its hook exited 1"]);
    }

    #[test]
    fn a_last_cell_with_no_room_goes_below_and_a_symbol_keeps_its_margin() {
        let mut page = Page::default();
        page.paragraph(State::Failed.mark("the hook failed and will not be retried"));
        page.table(
            &["RESOURCE", "NOTES"],
            [Entry::new(["├ Pod/cart-8t9p8cdgs-dpmh6".into(), "is in a crash loop (exit 2)".into()])],
        );
        let lines = plain(&lay_out(&page, 30));
        assert_eq!(lines[..2], ["✗ the hook failed and will not", "  be retried"]);
        assert_eq!(lines[3..], ["RESOURCE", "├ Pod/cart-8t9p8cdgs-dpmh6", "│ ↳ is in a crash loop (exit", "    2)"]);
    }

    #[test]
    fn any_text_in_any_block_is_safe_and_fits() {
        let pieces = [
            "word ",
            "界",
            "🙂",
            "\u{1b}[2J",
            "\n",
            "\t",
            "\u{202e}",
            "https://a:hunter2@b/",
            "xxxxxxxxxxxxxxxxxxxxxxx",
            ": ",
            "- ",
        ];
        let mut random = fastrand::Rng::with_seed(4);
        for _ in 0..300 {
            let width = random.usize(12..100);
            let mut any = || (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect::<String>();
            let mut page = Page::from(vec![
                Block::Paragraph(any().into()),
                Block::Yaml(any()),
                Block::Verbatim(vec![any().into()]),
                Block::SideBySide(vec![(any().into(), any().into())]),
                Block::Finding(Finding::new("code", State::Failed, any()).evidence(any()).next(any()).into()),
            ]);
            page.table(&["A", "B", "C"], [Entry::new([any().into(), any().into(), any().into()])]);
            for line in plain(&lay_out(&page, width)) {
                assert!(!line.contains(text::is_control) && !line.contains("hunter2"), "{line:?}");
                assert!(width_of(&Text::from(&line).0) <= width, "{line:?} in {width}");
            }
        }
    }
}
