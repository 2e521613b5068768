//! The pane below a list. It has the selected row's why in full or, where the list leaves room, the row's first tab.

use std::time::{Duration, Instant};

use ratatui::layout::Rect;

use crate::{
    model::{Fill, Ref, Row, State, Text, Tone},
    systems::{self, Kind},
    tui::{
        canvas::{Canvas, Cut},
        list::List,
        page::LivePage,
        services::Services,
    },
};

/// A tab reads other objects, so a row that the cursor only passes does not open its own.
const REST: Duration = Duration::from_millis(150);
/// On a lower screen the list needs every line.
const LEAST_SCREEN: u16 = 13;
const LEAST_FOR_TAB: u16 = 6;
/// A list's rule, its titles, and a line below its rows.
const AROUND_ROWS: usize = 3;

#[derive(Default)]
pub struct Glance(Option<Opened>);

struct Opened {
    target: Ref,
    at: Instant,
    page: LivePage,
}

impl Glance {
    /// Stops reading, while it is out of sight.
    pub fn close(&mut self) {
        self.0 = None;
    }

    /// Takes its lines off the bottom of the list's area. Without `can_read`, it shows only what the row holds.
    pub fn draw(&mut self, canvas: &mut Canvas, area: &mut Rect, list: &List, can_read: bool, services: &Services) {
        if list.line_count() == 0 || area.height < LEAST_SCREEN {
            return self.close();
        }
        let spare = usize::from(area.height).saturating_sub(list.line_count() + AROUND_ROWS) as u16;
        let has_room = can_read && spare >= LEAST_FOR_TAB;
        let for_why = if area.width < 140 { 3 } else { 2 };
        let mut pane = area.cut_bottom(if has_room { spare.min(area.height * 2 / 3) } else { for_why });
        let row = list.selected();
        let name = row.as_ref().map(|row| Tone::Strong.on(row.key.name.as_str())).unwrap_or_default();
        let aside = [row.as_deref().map(place).unwrap_or_default(), list.position()];
        canvas.rule(pane.cut_top(1), name, Text::join(aside, " · "));

        if row.is_none() {
            canvas.paragraph(&mut pane, &Tone::Dim.on("A key on a heading acts on all of its rows."));
        }
        let Some(row) = row.filter(|row| row.fill != Fill::Brief) else { return self.close() };
        let (state, why) = (row.state(canvas.now), row.why(canvas.now));
        self.follow(Some(&row.key).filter(|_| has_room && state != State::Ok));
        if !self.draw_tab(canvas, pane, services) {
            canvas.paragraph(&mut pane, &state.mark(if why.is_empty() { state.into() } else { why.as_ref() }));
        }
    }

    fn follow(&mut self, target: Option<&Ref>) {
        if self.0.as_ref().map(|opened| &opened.target) != target {
            self.0 = target.and_then(|target| {
                let page = LivePage::of_tab(target, *systems::tabs(&target.ty).first()?);
                Some(Opened { target: target.clone(), at: Instant::now(), page })
            });
        }
    }

    /// False until there is a page to show.
    fn draw_tab(&mut self, canvas: &mut Canvas, pane: Rect, services: &Services) -> bool {
        let Some(Opened { at, page, .. }) = &mut self.0 else { return false };
        match REST.checked_sub(at.elapsed()) {
            Some(left) => canvas.redraw_in(left),
            None => page.update(services, pane.width),
        }
        let is_ready = page.warning().is_none();
        if is_ready {
            page.pager.draw_start(canvas, pane);
        }
        is_ready
    }
}

/// Its kind and namespace, for which a narrow list has no columns.
fn place(row: &Row) -> Text {
    let kind = Kind::of(&row.key.ty).map_or("", |kind| kind.name);
    Tone::Dim.on(if row.key.namespace.is_empty() { kind.into() } else { format!("{kind} in {}", row.key.namespace) })
}
