//! Draws the visible part of a page.

use ratatui::layout::Rect;
use unicode_width::UnicodeWidthStr;

use super::{Pager, plain};
use crate::{
    layout::Line,
    model::{State, Tone},
    tui::{
        canvas::{Canvas, Click, Cut},
        theme::Part,
    },
};

impl Pager {
    /// As many of the first lines as fit, only to be read.
    pub fn draw_start(&self, canvas: &mut Canvas, mut area: Rect) {
        if self.line_count() > area.height.into() {
            canvas.write(area.cut_bottom(1).padded(), "…", Tone::Dim);
        }
        for (line, place) in self.content.laid.lines.iter().zip(area.padded().rows()) {
            canvas.put(place, &line.spans);
        }
    }

    /// Without `focused`, the selection is not shown.
    pub fn draw(&mut self, canvas: &mut Canvas, mut area: Rect, focused: bool) {
        self.height = area.height.into();
        if self.line_count() > 0 && std::mem::take(&mut self.reveal) {
            self.show_selection();
        }
        self.top = self.top.min(self.last_top());
        self.draw_scroll_bar(canvas, area.cut_right(1));
        for ((at, line), mut place) in self.content.laid.lines.iter().enumerate().skip(self.top).zip(area.rows()) {
            let (whole, margin) = (place, place.cut_left(self.left_margin()));
            canvas.put(place, &line.spans);
            if let Some((entry, lines)) = line.item.and_then(|item| self.items().get(item).zip(self.spans.get(item))) {
                let (is_first, is_selected) = (at == lines.start, focused && line.item == self.selected);
                let mark = match (self.is_checklist, self.is_marked(entry)) {
                    _ if !is_first => "",
                    (true, true) => " [x]",
                    (true, false) => " [ ]",
                    (false, true) => "•",
                    (false, false) => "",
                };
                canvas.write(margin, mark, Tone::Plain);
                if self.is_marked(entry) {
                    canvas.paint(whole, Part::Marked);
                }
                let symbol = Rect { width: whole.width.min(self.left_margin() + 2), ..whole };
                // A whole finding in the selection's colours would drown the page.
                match (is_selected, is_first) {
                    (true, true) => canvas.select(whole, State::marking(&line.spans).map(|state| (symbol, state))),
                    (true, false) => _ = canvas.write(margin, "│", Tone::Accent),
                    (false, _) => {}
                }
                canvas.on_click(whole, Click::Line(at));
            }
            self.draw_matches(canvas, place, line);
        }
    }

    fn draw_matches(&self, canvas: &mut Canvas, place: Rect, line: &Line) {
        let Some(search) = &self.search else { return };
        let words = plain(line);
        for found in search.find_iter(&words) {
            let mut rest = place;
            rest.cut_left(words[..found.start()].width() as u16);
            canvas.paint(rest.cut_left(found.as_str().width() as u16), Part::Match);
        }
    }

    fn draw_scroll_bar(&self, canvas: &mut Canvas, mut track: Rect) {
        if self.last_top() > 0 {
            let thumb = (self.height * self.height / self.line_count()).max(1);
            track.cut_top((self.height.saturating_sub(thumb) * self.top / self.last_top()) as u16);
            track.cut_top(thumb as u16).rows().for_each(|cell| _ = canvas.write(cell, "┃", Tone::Dim));
        }
    }
}
