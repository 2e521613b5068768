//! A log on the whole screen, from which a hook's other attempts are a key away.

use std::sync::Arc;

use ratatui::layout::Rect;

use super::is_printed_by;
use crate::{
    api::Object,
    layout::lay_out,
    model::{LogOrigin, LogSource, Read, Ref, Text, Tone, Unread, View},
    systems::{Kind, Tab},
    tui::{
        canvas::{Canvas, Cut, Hint, hint},
        keymap::Command,
        logs::LogViewer,
        page::LivePage,
        services::Services,
    },
    world::World,
};

/// The page behind a log is never drawn, so any width will do.
const UNSEEN_WIDTH: u16 = 200;

pub struct FullLog {
    pub title: String,
    pub viewer: Option<LogViewer>,
    /// The page that lists this log. Its variants are the attempts.
    attempts: Option<LivePage>,
    /// The entry to show, in whichever attempt has it.
    entry: Option<String>,
    /// The attempt that the viewer shows.
    shown: Option<usize>,
}

/// Where a page lists a log.
#[derive(Clone)]
pub struct Listing {
    pub target: Ref,
    pub tab: Tab,
    pub variant: usize,
    pub entry: Option<String>,
}

/// The log that shows what is wrong with an object: the one wanted, its first finding's, or else its last hook's.
pub fn find_log(
    object: &Arc<Object>,
    wanted: Option<LogSource>,
    world: &World,
) -> Read<Option<(LogSource, Option<Listing>)>> {
    let Some(kind) = Kind::of(&object.key.ty) else { return Ok(None) };
    let tab = kind.tabs.iter().find(|tab| is_printed_by(tab, "hooks"));
    let page = tab.map(|tab| (tab.show)(object, &View::default(), world)).transpose();
    let is_gone = |log: &LogSource| log.streams.iter().all(|stream| matches!(stream.origin, LogOrigin::Gone(_)));
    let cause = match wanted {
        Some(wanted) if !is_gone(&wanted) => Some(wanted),
        // The page may have offered it before its pod was read.
        wanted => {
            let mut logs = (kind.diagnose)(object, world)?.into_iter().filter_map(|finding| finding.log);
            logs.find(|log| wanted.as_ref().is_none_or(|wanted| wanted.title == log.title)).or(wanted)
        }
    };
    let page = match page {
        Err(unread) if unread == Unread::Loading || cause.is_none() => return Err(unread),
        page => page.ok().flatten().unwrap_or_default(),
    };
    let entries = lay_out(&page, UNSEEN_WIDTH.into()).items;
    let mut logged = entries.iter().filter_map(|entry| Some((&entry.id, entry.log.as_ref()?)));
    let listed = match &cause {
        Some(cause) => logged.find(|(_, log)| *log == cause),
        None => logged.clone().find(|(id, _)| **id == page.selected).or_else(|| logged.next_back()),
    };
    let listed = listed.zip(tab).map(|((id, log), &tab)| {
        (log.clone(), Some(Listing { target: object.key.clone(), tab, variant: page.variant, entry: id.clone() }))
    });
    Ok(listed.or(cause.map(|log| (log, None))))
}

impl FullLog {
    pub fn new(title: String, source: LogSource, listing: Option<Listing>, services: &Services) -> Self {
        let mut log =
            Self { title, viewer: Some(LogViewer::open(source, services)), attempts: None, entry: None, shown: None };

        if let Some(Listing { target, tab, variant, entry }) = listing {
            log.attempts.insert(LivePage::of_tab(&target, tab)).view.variant = Some(variant);
            log.entry = entry;
        }
        log
    }

    /// False if there is no attempt that way.
    pub fn step_attempt(&mut self, by: isize) -> bool {
        self.attempts.as_mut().is_some_and(|page| page.step_variant(by))
    }

    pub fn hints(&self) -> Vec<Hint> {
        let has_others = self.viewer.as_ref().is_some_and(|viewer| viewer.source().streams.len() > 1);
        let commands = itertools::chain![
            [Command::Save, Command::Search, Command::Back],
            has_others.then_some(Command::Container),
            [Command::Wrap, Command::Follow, Command::Timestamps, Command::Copy, Command::PreviousRun],
        ];
        self.attempts.iter().flat_map(LivePage::variant_hints).chain(commands.map(hint)).collect()
    }

    pub fn attempt(&self) -> Text {
        self.attempts.as_ref().map(LivePage::variants).unwrap_or_default()
    }

    /// Follows the attempt that was asked for: the same hook if it ran then, or else the one that the page selects.
    pub fn update(&mut self, services: &Services) {
        let Some(page) = &mut self.attempts else { return };
        page.update(services, UNSEEN_WIDTH);
        if page.pager.line_count() == 0 {
            return;
        }
        page.pager.select(|entry| entry.id == self.entry && entry.log.is_some());
        let is_other_attempt =
            self.shown.replace(page.pager.page().variant).is_some_and(|shown| shown != page.pager.page().variant);
        match page.pager.entry().and_then(|entry| entry.log.clone()) {
            Some(source) => LogViewer::show(&mut self.viewer, source, services),
            None if is_other_attempt => self.viewer = None,
            None => {}
        }
    }

    pub fn draw(&mut self, canvas: &mut Canvas, mut area: Rect) {
        match &mut self.viewer {
            Some(viewer) => viewer.draw(canvas, area),
            None => {
                canvas.rule(area.cut_top(1), Text::default(), Text::default());
                canvas.write(area.padded(), "No hook left a log in this attempt.", Tone::Dim);
            }
        }
    }
}
