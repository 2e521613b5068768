//! Draws the viewer: a rule that says what is shown and how, then the rows.

use std::ops::Range;

use ratatui::{
    layout::Rect,
    widgets::{Paragraph, Widget},
};

use super::{LogViewer, reader::Progress, viewport::Layout};
use crate::{
    model::{LogOrigin, State, Text, Tone},
    text,
    tui::canvas::{Canvas, Cut},
};

impl LogViewer {
    pub fn draw(&mut self, canvas: &mut Canvas, mut area: Rect) {
        let (lines, progress) = {
            let log = self.reader.log();
            (log.lines.clone(), log.progress.clone())
        };
        let rule = area.cut_top(1);
        self.size = area.padded().as_size();
        self.collect(&lines);
        let (rows, next) = Layout::new(&lines, &self.look, self.size).visible(&self.viewport, canvas.theme);
        canvas.rule(rule, Tone::Strong.on(self.title()), self.status(&progress, lines.numbers(), next));
        if lines.numbers().is_empty() {
            canvas.paragraph(&mut area, &explanation(&progress));
        } else {
            Paragraph::new(rows).render(area.padded(), canvas.buffer);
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
        busy.or_else(|| self.notice.clone()).unwrap_or_else(|| self.facts(progress, held, next))
    }

    fn facts(&self, progress: &Progress, held: Range<usize>, next: usize) -> Text {
        let origin = self.origin();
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
            matches!(origin, LogOrigin::Live { previous: true, .. }).then(|| Tone::Warning.on("previous run")),
            state,
            (!held.is_empty()).then(|| Tone::Dim.on(place)),
            (held.start > 0).then(|| Tone::Warning.on(format!("first {} dropped", text::count(held.start)))),
            (self.viewport.pan > 0).then(|| Tone::Dim.on(format!("column {}", self.viewport.pan + 1))),
        ];
        Text::join(facts.into_iter().flatten(), " · ")
    }
}

/// Why there are no lines.
fn explanation(progress: &Progress) -> Text {
    match progress {
        Progress::Opening => Tone::Dim.on("Opening the log…"),
        Progress::Reading => Tone::Dim.on("The container has written nothing yet."),
        Progress::Ended => Tone::Dim.on("The container wrote nothing."),
        Progress::Gone(why) => why.into(),
        Progress::Failed(cause) => State::Unknown.mark(format!("The log cannot be read: {cause}")),
    }
}
