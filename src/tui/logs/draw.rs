//! Draws the viewer: a rule that says what is shown and how, then the rows.

use std::ops::Range;

use ratatui::{
    buffer::Buffer,
    layout::Rect,
    text::Line,
    widgets::{Paragraph, Widget, Wrap},
};
use unicode_width::UnicodeWidthStr;

use super::{LogViewer, reader::Progress, viewport::Layout};
use crate::{
    model::{LogOrigin, Text, Tone},
    text,
    tui::theme::Theme,
};

/// The rule's own marks, and the least that is left of a title beside a long notice.
const RULE_WIDTH: usize = 6;
const LEAST_TITLE_WIDTH: usize = 12;

impl LogViewer {
    pub fn draw(&mut self, area: Rect, buffer: &mut Buffer, theme: &Theme) {
        let (lines, progress) = {
            let log = self.reader.log();
            (log.lines.clone(), log.progress.clone())
        };
        self.size = Rect { height: area.height.saturating_sub(1), ..area }.as_size();
        self.collect(&lines);
        let (rows, next) = Layout::new(&lines, &self.look, self.size).visible(&self.viewport, theme);
        let status = self.status(&progress, lines.numbers(), next);
        let room = usize::from(area.width).saturating_sub(status.to_string().width() + RULE_WIDTH);
        let title = Tone::Strong.on(text::clip(&self.title(), room.max(LEAST_TITLE_WIDTH)));
        let body = theme.rule(&(title + status), area, buffer);
        if lines.numbers().is_empty() {
            Paragraph::new(explanation(&progress, theme)).wrap(Wrap { trim: false }).render(body, buffer);
        } else {
            Paragraph::new(rows).render(body, buffer);
        }
    }

    pub(super) fn title(&self) -> String {
        let title = &self.source.title;
        match self.source.streams.get(self.stream) {
            Some(stream) if self.source.streams.len() > 1 => format!("{title} › {}", stream.label),
            _ => title.clone(),
        }
    }

    fn status(&self, progress: &Progress, held: Range<usize>, next: usize) -> Text {
        let busy = match (&self.saving, &self.searching) {
            (Some(_), _) => Some(Tone::Busy.on("saving…")),
            (_, Some(_)) => Some(Tone::Busy.on("searching…")),
            _ => None,
        };
        let parts = match busy.or_else(|| self.notice.clone()) {
            Some(notice) => vec![notice],
            None => self.facts(progress, held, next),
        };
        parts.into_iter().fold(Text::default(), |status, part| status + Tone::Dim.on(" · ") + part)
    }

    fn facts(&self, progress: &Progress, held: Range<usize>, next: usize) -> Vec<Text> {
        let (origin, streams) = (self.origin(), self.source.streams.len());
        let state = match progress {
            Progress::Reading if self.viewport.top.is_none() => Some(Tone::Busy.on("following")),
            Progress::Reading => Some(Tone::Warning.on("paused")),
            Progress::Ended => Some(Tone::Dim.on(if matches!(origin, LogOrigin::Kept(_)) { "kept" } else { "ended" })),
            Progress::Failed(cause) if !held.is_empty() => Some(Tone::Bad.on(format!("cut off: {cause}"))),
            _ => None,
        };
        let place = match held.end {
            end if next < end => format!("line {} of {}", text::count(next), text::count(end)),
            end => text::plural(end, "line"),
        };
        let facts = [
            (streams > 1).then(|| Tone::Dim.on(format!("{}/{streams}", self.stream + 1))),
            matches!(origin, LogOrigin::Live { previous: true, .. }).then(|| Tone::Warning.on("previous run")),
            state,
            (!held.is_empty()).then(|| Tone::Dim.on(place)),
            (held.start > 0).then(|| Tone::Warning.on(format!("first {} dropped", text::count(held.start)))),
            (self.viewport.pan > 0).then(|| Tone::Dim.on(format!("column {}", self.viewport.pan + 1))),
        ];
        facts.into_iter().flatten().collect()
    }
}

/// Why there are no lines.
fn explanation(progress: &Progress, theme: &Theme) -> Vec<Line<'static>> {
    let (tone, why) = match progress {
        Progress::Opening => (Tone::Dim, "Opening the log…".to_owned()),
        Progress::Reading => (Tone::Dim, "The container has written nothing yet.".to_owned()),
        Progress::Ended => (Tone::Dim, "The container wrote nothing.".to_owned()),
        Progress::Gone(why) => (Tone::Plain, why.clone()),
        Progress::Failed(cause) => (Tone::Warning, format!("The log cannot be read: {cause}")),
    };
    why.lines().map(|line| theme.line(&tone.on(line))).collect()
}
