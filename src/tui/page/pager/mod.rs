//! The place in a page: its scroll, selection, marks and search.

mod draw;

use std::{collections::HashSet, ops::Range, sync::Arc};

use itertools::Itertools;
use regex::Regex;

use super::Content;
use crate::{
    layout::Line,
    model::{Entry, Page, Text, Tone},
    tui::{input::search_pattern, motion::Motion},
};

#[derive(Default)]
pub struct Pager {
    content: Arc<Content>,
    /// The lines of each item.
    spans: Vec<Range<usize>>,
    top: usize,
    height: usize,
    selected: Option<usize>,
    /// Whether the user has moved. Until then the page may still choose what is selected.
    touched: bool,
    /// Scroll to the selection once the height is known.
    reveal: bool,
    marks: HashSet<String>,
    /// Whether marking is what the page is for, so that every entry has a box.
    is_checklist: bool,
    search: Option<Regex>,
    found: Option<usize>,
}

fn plain(line: &Line) -> String {
    line.spans.iter().map(|span| span.text.as_str()).collect()
}

impl Pager {
    /// The cells beside the text: a mark or a box at the left, a gap and the scroll bar at the right.
    pub fn margins(&self) -> u16 {
        self.left_margin() + 2
    }

    fn left_margin(&self) -> u16 {
        if self.is_checklist { 5 } else { 1 }
    }

    /// Shows a new version, keeping the selection on its entry.
    pub fn set(&mut self, content: Arc<Content>) {
        let (was, line) =
            (self.entry().and_then(|entry| entry.id.clone()), self.selected_lines().map(|lines| lines.start));
        self.content = content;
        self.spans = vec![0..0; self.items().len()];
        for (item, lines) in &self.content.laid.lines.iter().enumerate().chunk_by(|(_, line)| line.item) {
            if let Some((span, (first, last))) =
                item.and_then(|item| self.spans.get_mut(item)).zip(lines.map(|(at, _)| at).minmax().into_option())
            {
                *span = first..last + 1;
            }
        }
        let find = |id: &Option<String>| self.items().iter().position(|entry| id.is_some() && entry.id == *id);
        let (kept, proposed) = (find(&was), find(&self.content.page.selected));
        let nearest = self.selected.filter(|_| self.touched).unwrap_or(0).min(self.items().len().saturating_sub(1));
        self.selected = (if self.touched { kept } else { proposed }).or((!self.items().is_empty()).then_some(nearest));
        self.reveal |= !self.touched && proposed.is_some() && proposed != kept;
        if let Some((old, new)) = line.zip(self.selected_lines()).filter(|_| self.top > 0 && kept == self.selected) {
            self.top = (self.top + new.start).saturating_sub(old);
        }
    }

    /// Lets the next version of the page choose the selection again.
    pub fn start_over(&mut self) {
        (self.touched, self.reveal) = (false, true);
    }

    pub fn select(&mut self, wanted: impl Fn(&Entry) -> bool) {
        if let Some(item) = self.items().iter().position(wanted) {
            (self.selected, self.touched, self.reveal) = (Some(item), true, true);
        }
    }

    pub fn page(&self) -> &Page {
        &self.content.page
    }

    pub fn items(&self) -> &[Entry] {
        &self.content.laid.items
    }

    pub fn line_count(&self) -> usize {
        self.content.laid.lines.len()
    }

    pub fn entry(&self) -> Option<&Entry> {
        self.items().get(self.selected?)
    }

    fn selected_lines(&self) -> Option<Range<usize>> {
        self.spans.get(self.selected?).cloned()
    }

    pub fn plain_text(&self) -> String {
        self.content.laid.lines.iter().map(|line| plain(line).trim_end().to_owned() + "\n").collect()
    }

    fn last_top(&self) -> usize {
        self.line_count().saturating_sub(self.height)
    }

    pub fn lines_below(&self) -> usize {
        self.last_top().saturating_sub(self.top)
    }

    fn in_view(&self, item: usize) -> bool {
        self.spans.get(item).is_some_and(|lines| lines.end > self.top && lines.start < self.top + self.height)
    }

    pub fn go(&mut self, motion: Motion) {
        self.touched = true;
        match motion {
            Motion::Lines(lines) => (0..lines.abs()).for_each(|_| self.step(lines.signum())),
            _ => self.scroll(motion),
        }
    }

    /// To the next entry if that is near, and otherwise through the text on the way to it.
    fn step(&mut self, direction: isize) {
        let Some(current) = self.selected else { return self.scroll(Motion::Lines(direction)) };
        let is_ahead = |item: usize| match self.spans.get(item) {
            Some(lines) if direction > 0 => lines.start >= self.top,
            Some(lines) => lines.end <= self.top + self.height,
            None => false,
        };
        let next = if !self.in_view(current) && is_ahead(current) {
            Some(current)
        } else {
            current.checked_add_signed(direction)
        };
        let reach = self.top.saturating_sub(2)..self.top + self.height + 2;
        match next.filter(|&next| {
            self.spans.get(next).is_some_and(|lines| lines.end > reach.start && lines.start < reach.end)
        }) {
            Some(next) => {
                self.selected = Some(next);
                self.show_selection();
            }
            None => self.scroll(Motion::Lines(direction)),
        }
    }

    /// Moves the text. The selection stays in view where there is anything to select.
    pub fn scroll(&mut self, motion: Motion) {
        let before = self.top;
        (self.top, self.touched) = (motion.from(self.top, self.height, self.last_top()), true);
        let mut visible = (0..self.spans.len()).filter(|&item| self.in_view(item));
        let is_lost = !self.selected.is_some_and(|item| self.in_view(item));
        let chosen = match motion {
            Motion::To(0) => visible.next(),
            Motion::To(usize::MAX) => visible.next_back(),
            Motion::Pages(pages) if before == self.top && pages > 0 => visible.next_back(),
            Motion::Pages(_) if before == self.top => visible.next(),
            _ if is_lost && self.top < before => visible.next_back(),
            _ if is_lost => visible.next(),
            _ => None,
        };
        self.selected = chosen.or(self.selected);
    }

    fn show_selection(&mut self) {
        if let Some(lines) = self.selected_lines() {
            self.top = self.top.max(lines.end.saturating_sub(self.height)).min(lines.start);
        }
    }

    /// Selects the entry on this line; true if it already was.
    pub fn click(&mut self, line: usize) -> bool {
        let Some(item) = self.content.laid.lines.get(line).and_then(|line| line.item) else { return false };
        self.touched = true;
        self.selected.replace(item) == Some(item)
    }

    pub fn is_marked(&self, entry: &Entry) -> bool {
        entry.id.as_ref().is_some_and(|id| self.marks.contains(id))
    }

    pub fn marked(&self) -> Vec<&Entry> {
        self.items().iter().filter(|entry| self.is_marked(entry)).collect()
    }

    /// Makes the page a checklist, with the entries of these ids ticked.
    pub fn tick(&mut self, ids: impl IntoIterator<Item = String>) {
        (self.marks, self.is_checklist) = (ids.into_iter().collect(), true);
    }

    /// Marks or unmarks the selected entry, if it is one that can be.
    pub fn mark(&mut self, markable: impl Fn(&Entry) -> bool) {
        if let Some(id) = self.entry().filter(|entry| markable(entry)).and_then(|entry| entry.id.clone())
            && !self.marks.remove(&id)
        {
            self.marks.insert(id);
        }
        self.go(Motion::Lines(1));
    }

    pub fn mark_all(&mut self, markable: impl Fn(&Entry) -> bool) {
        let all = self.items().iter().filter(|entry| markable(entry)).filter_map(|entry| entry.id.clone()).collect();
        self.marks = if self.marks == all { HashSet::new() } else { all };
    }

    /// Ends the search, or else drops the marks; false if there was neither.
    pub fn clear(&mut self) -> bool {
        self.search.take().is_some() || !std::mem::take(&mut self.marks).is_empty()
    }

    /// Goes to the first match from the top of the screen.
    pub fn search(&mut self, wanted: &str) {
        self.search = search_pattern(wanted);
        self.found = None;
        self.next_match(true);
    }

    pub fn next_match(&mut self, forward: bool) {
        let Some(search) = &self.search else { return };
        let (lines, from) =
            (&self.content.laid.lines, self.found.map_or(self.top, |found| found + usize::from(forward)));
        let mut around = (from.min(lines.len())..lines.len()).chain(0..from.min(lines.len()));
        let matches = |&at: &usize| search.is_match(&plain(&lines[at]));
        self.found = if forward { around.find(matches) } else { around.rfind(matches) };
        if let Some(found) = self.found {
            (self.selected, self.touched) = (lines[found].item.or(self.selected), true);
            if !(self.top..self.top + self.height).contains(&found) {
                self.top = found.saturating_sub(self.height / 3);
            }
        }
    }

    /// For a rule: what is searched for and marked.
    pub fn status(&self) -> Text {
        match (&self.search, self.found, self.marked().len()) {
            (Some(_), None, _) => Tone::Warning.on("no match"),
            (Some(_), Some(line), _) => Tone::Accent.on(format!("match on line {}", line + 1)),
            (None, _, 0) => Text::default(),
            (None, _, marked) => Tone::Strong.on(format!("{marked} marked")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Block;

    #[test]
    fn moving_line_by_line_passes_every_entry_and_reaches_both_ends() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..200 {
            let block = |place: usize| match (random.bool(), "line\n".repeat(random.usize(1..12))) {
                (true, lines) => Block::Paragraph(lines.into()),
                (false, lines) => {
                    Block::Table { header: Vec::new(), entries: vec![Entry::new([lines.into()]).id(place)] }
                }
            };
            let page = Page::from((0..8).map(block).collect_vec());
            let mut pager = Pager { height: random.usize(1..20), ..Pager::default() };
            pager.set(Arc::new(Content::new(&page, 40)));
            for (direction, end) in [(1, pager.last_top()), (-1, 0)] {
                let mut passed = HashSet::<usize>::from_iter(pager.selected);
                for _ in 0..pager.line_count() + pager.items().len() {
                    pager.go(Motion::Lines(direction));
                    passed.extend(pager.selected);
                }
                assert_eq!((pager.top, passed.len()), (end, pager.items().len()));
            }
        }
    }
}
