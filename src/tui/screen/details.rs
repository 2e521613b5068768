//! An object's tabs, or a single page such as the help.

use ratatui::layout::Rect;

use super::Listing;
use crate::{
    model::{Entry, Link, LogSource, Ref, Tone, View},
    systems::{self, Kind, Tab},
    tui::{
        canvas::{Canvas, Click, Cut, Hint, hint, hint_as},
        editor::Editor,
        keymap::Command,
        logs::LogViewer,
        page::{LivePage, Pager},
        services::Services,
    },
};

/// From this width the editor goes beside its preview, not above it.
const SIDE_BY_SIDE: u16 = 120;

pub struct Details {
    pub title: String,
    pub target: Option<Ref>,
    /// The entry that led here, whose log and offers also hold for this object.
    pub origin: Entry,
    tabs: Vec<Tab>,
    pages: Vec<LivePage>,
    active: usize,
    pub pane: Option<LogViewer>,
    /// Belongs to the tab in which it was opened.
    editor: Option<(usize, Editor)>,
    pub is_editing: bool,
}

impl Details {
    pub fn of(target: Ref) -> Self {
        let tabs = systems::tabs(&target.ty);
        let pages = tabs.iter().map(|&tab| LivePage::of_tab(&target, tab)).collect();
        let title = if Kind::of(&target.ty).is_some() { target.name.to_string() } else { target.to_string() };
        Self { target: Some(target), tabs, ..Self::with_pages(title, pages) }
    }

    pub fn single(title: impl Into<String>, page: LivePage) -> Self {
        Self::with_pages(title.into(), vec![page])
    }

    fn with_pages(title: String, pages: Vec<LivePage>) -> Self {
        Self {
            title,
            target: None,
            origin: Entry::default(),
            tabs: Vec::new(),
            pages,
            active: 0,
            pane: None,
            editor: None,
            is_editing: false,
        }
    }

    pub fn page(&self) -> &LivePage {
        &self.pages[self.active]
    }

    pub fn page_mut(&mut self) -> &mut LivePage {
        &mut self.pages[self.active]
    }

    pub fn pager(&self) -> &Pager {
        &self.page().pager
    }

    pub fn tab(&self) -> Option<Tab> {
        self.tabs.get(self.active).copied()
    }

    pub fn show_tab(&mut self, place: usize) {
        if place < self.pages.len() {
            (self.active, self.pane, self.is_editing) = (place, None, false);
        }
    }

    pub fn show_named(&mut self, name: &str) {
        self.show_tab(self.tabs.iter().position(|tab| tab.name == name).unwrap_or(self.active));
    }

    pub fn step_tab(&mut self, by: isize) {
        self.show_tab((self.active + self.pages.len()).wrapping_add_signed(by) % self.pages.len());
    }

    pub fn pause(&mut self) {
        self.pages.iter_mut().for_each(LivePage::pause);
        self.pane = None;
    }

    pub fn editor(&mut self) -> Option<&mut Editor> {
        self.editor.as_mut().filter(|(tab, _)| *tab == self.active).map(|(_, editor)| editor)
    }

    /// Opens the editor, or goes back into it; false if the page has nothing to edit.
    pub fn edit(&mut self) -> bool {
        if let (None, Some(text), Some(target)) = (&self.editor, &self.pager().page().editable, &self.target) {
            self.editor = Some((self.active, Editor::new(text, &target.name)));
        }
        self.is_editing = self.editor().is_some();
        self.is_editing
    }

    /// Changes the draft, and if `change` says that it did, has the page made again.
    pub fn redraft(&mut self, change: impl FnOnce(&mut Editor) -> bool) {
        if let Some(draft) = self.editor().and_then(|editor| change(editor).then(|| editor.text())) {
            self.page_mut().view.draft = Some(draft);
        }
    }

    /// Undoes the latest of a search, marks and a draft; false if there is none, and the screen should close.
    pub fn back(&mut self) -> bool {
        if std::mem::take(&mut self.is_editing) || self.page_mut().pager.clear() {
            return true;
        }
        let had_editor = self.editor.take_if(|(tab, _)| *tab == self.active).is_some();
        if had_editor {
            self.page_mut().view.draft = None;
        }
        had_editor
    }

    /// The same tab, at a part of it.
    pub fn focused(&self, focus: Option<String>) -> View {
        View { focus, ..self.page().view.clone() }
    }

    /// The selected entry's log and, if this page is one of logs, its place here.
    pub fn selected_log(&self) -> (Option<LogSource>, Option<Listing>) {
        let (page, entry) =
            (self.pager().page(), self.pager().entry().filter(|entry| entry.log.is_some()).unwrap_or(&self.origin));
        let listing = |(target, tab)| Listing { target, tab, variant: page.variant, entry: entry.id.clone() };
        (entry.log.clone(), self.target.clone().zip(self.tab()).filter(|_| page.log_pane).map(listing))
    }

    pub fn hints(&self, writable: bool) -> Vec<Hint> {
        if self.is_editing {
            let rest = [Command::SaveDraft, Command::Undo, Command::OwnEditor, Command::PageDown].map(hint);
            return [hint_as(Command::Back, "to the preview")].into_iter().chain(rest).collect();
        }
        let (page, entry) = (self.pager().page(), self.pager().entry());
        let kind = self.target.as_ref().and_then(|target| Kind::of(&target.ty));
        let open = match entry.and_then(|entry| entry.link.as_ref()) {
            Some(Link::Act(offer)) => Some(hint_as(Command::Open, format!("{}…", offer.action.verb()))),
            Some(Link::AllowHost { .. }) => Some(hint_as(Command::Open, "allow…")),
            Some(Link::Tab { .. }) => Some(hint(Command::Open)),
            Some(Link::Log(log)) if entry.and_then(|entry| entry.log.as_ref()) != Some(log) => {
                Some(hint(Command::Open))
            }
            Some(Link::Log(_)) | None => None,
        };
        let commands = [
            (Command::Logs, entry.is_some_and(|entry| entry.log.is_some()) || self.origin.log.is_some()),
            (Command::Edit, page.editable.is_some()),
            (Command::Sync, writable && kind.is_some_and(|kind| kind.syncs)),
            (Command::Actions, kind.is_some() || !self.origin.offers.is_empty()),
            (Command::Back, self.editor.is_none()),
            (Command::Search, true),
            (Command::Mark, entry.is_some_and(|entry| entry.object.is_some())),
            (Command::NextTab, self.pages.len() > 1),
            (Command::Copy, true),
        ];
        let commands = commands.into_iter().filter(|&(_, fits)| fits).map(|(command, _)| hint(command));
        let discard = self.editor.as_ref().map(|_| hint_as(Command::Back, "discard the draft"));
        discard.into_iter().chain(self.page().variant_hints()).chain(open).chain(commands).collect()
    }

    pub fn draw(&mut self, canvas: &mut Canvas, mut area: Rect, services: &Services) {
        if self.tabs.len() > 1 {
            self.draw_tabs(canvas, area.cut_top(1));
        }
        let is_editing = self.is_editing;
        if let Some(editor) = self.editor() {
            let is_wide = area.width >= SIDE_BY_SIDE;
            let place = if is_wide { area.cut_left(area.width * 2 / 5) } else { area.cut_top(area.height / 2) };
            editor.draw(canvas, place, is_editing);
        }
        self.page_mut().update(services, area.width);
        if !self.page().is_loading() {
            let active = self.active;
            self.pages.iter_mut().enumerate().filter(|(place, _)| *place != active).for_each(|(_, page)| page.pause());
        }
        let is_behind = self.page().is_loading() && self.pager().line_count() > 0;
        canvas.rule(
            area.cut_top(1),
            self.page().variants(),
            if is_behind { Tone::Busy.on("loading…") } else { self.pager().status() },
        );
        self.page().warning().inspect(|warning| canvas.paragraph(&mut area, warning));
        self.draw_pane(canvas, &mut area, services);
        self.page_mut().pager.draw(canvas, area, !is_editing);
    }

    fn draw_tabs(&self, canvas: &mut Canvas, line: Rect) {
        let label =
            |(place, tab): (usize, &Tab)| (Tone::Accent.on(format!("{}:", place + 1)) + tab.name, Click::Tab(place));
        canvas.tabs(line, &self.tabs.iter().enumerate().map(label).collect::<Vec<_>>(), Some(self.active));
    }

    /// The selected entry's log gets what the page leaves, and at least two fifths.
    fn draw_pane(&mut self, canvas: &mut Canvas, area: &mut Rect, services: &Services) {
        let pager = self.pager();
        let Some(log) =
            pager.entry().and_then(|entry| entry.log.clone()).filter(|_| pager.page().log_pane && area.height >= 6)
        else {
            self.pane = None;
            return;
        };
        let spare = usize::from(area.height).saturating_sub(pager.line_count() + 1) as u16;
        let place = area.cut_bottom(spare.max(area.height * 2 / 5));
        LogViewer::show(&mut self.pane, log, services);
        if let Some(pane) = &mut self.pane {
            pane.draw(canvas, place);
        }
        canvas.on_click(place, Click::LogPane);
    }
}
