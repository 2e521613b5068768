//! A frame: the header, the screen in front, the footer, and any dialog.

use itertools::Itertools;
use ratatui::{buffer::Buffer, layout::Rect};

use super::Dashboard;
use crate::{
    layout::wrap,
    model::{Cell, Row, Shown, State, Text, Tone},
    systems::{self, Kind},
    text,
    tui::{
        canvas::{Canvas, Click, Cut, Drawn, Hint, hint, hint_as, width_of},
        dialog::Dialog,
        keymap::Command,
        list::{Field, cell_text},
        screen::Screen,
        theme::Part,
    },
};

impl Dashboard {
    pub fn draw(&mut self, buffer: &mut Buffer) {
        let (mut area, theme) = (buffer.area, self.themes.current());
        let canvas = &mut Canvas { buffer, theme, keymap: &self.keymap, now: self.now(), drawn: Drawn::default() };
        let notice =
            self.notice.as_ref().map(|(notice, _)| wrap(notice, area.padded().width.into())).unwrap_or_default();
        let footer = area.cut_bottom(if self.prompt.is_some() { 1 } else { notice.len().clamp(1, 3) as u16 });
        let above_footer = area;
        self.draw_header(canvas, area.cut_top(1));
        if self.stack.is_empty() {
            self.draw_kinds(canvas, area.cut_top(1));
        } else {
            self.glance.close();
            self.draw_trail(canvas, area.cut_top(1));
        }
        match self.stack.last_mut() {
            None => {
                // A list that is still loading may only look short.
                let can_read = self.lists.is_final() && !self.lists.standing().is_stale();
                self.glance.draw(canvas, &mut area, self.lists.current(), can_read, &self.services);
                self.lists.draw(canvas, area);
            }
            Some(Screen::Details(details)) => details.draw(canvas, area, &self.services),
            Some(Screen::Log(log)) => log.draw(canvas, area),
        }
        canvas.paint(footer, Part::Bar);
        match &self.prompt {
            Some(prompt) => prompt.draw(canvas, above_footer, footer.padded()),
            None if notice.is_empty() && self.dialog.is_none() => self.draw_hints(canvas, footer.padded()),
            None => {}
        }
        match &mut self.dialog {
            Some(Dialog::Write(write)) => write.draw(canvas, &self.services),
            Some(Dialog::Menu(menu)) => menu.draw(canvas, &self.services),
            Some(Dialog::Question(question)) => question.draw(canvas, &self.services),
            Some(Dialog::Themes(picker)) => {
                picker.draw(canvas, &self.themes);
                canvas.hints(footer.padded(), &[hint_as(Command::Open, "keep"), hint_as(Command::Back, "cancel")]);
            }
            None => {}
        }
        for (line, place) in notice.iter().zip(footer.padded().rows()).filter(|_| self.prompt.is_none()) {
            canvas.put(place, line);
        }
        theme.finish(canvas.buffer);
        self.drawn = std::mem::take(&mut canvas.drawn);
        self.services.fleet.look_at(self.stack.is_empty().then(|| self.lists.current().names_on_screen()));
    }

    /// Which contexts, how fresh, and how much trouble. It is on every screen.
    fn draw_header(&self, canvas: &mut Canvas, line: Rect) {
        let (fleet, watched) = (&self.services.fleet, self.services.fleet.watched());
        canvas.paint(line, Part::Bar);
        let counts = self.lists.tally().text(State::Progressing);
        let counts = if self.lists.is_final() || counts.is_empty() { counts } else { counts + Tone::Dim.on(" so far") };
        let room = canvas.put_right(line.padded(), &counts);
        canvas.on_click(
            Rect { x: room.right(), width: line.right() - room.right().min(line.right()), ..line },
            Click::Command(Command::Problems),
        );
        let mut room = canvas.write(room, "syncdeck", Tone::Heading);
        if self.recording.is_some() {
            room = canvas.write(room, "  ● recording", Tone::Bad);
        }
        for context in &watched {
            let standing = self.lists.standing().in_context(context);
            let freshness = match standing.headline(canvas, watched.len() == 1) {
                _ if fleet.is_snapshot() && !standing.is_loading() => {
                    Tone::Dim.on(format!("as of {}", text::timestamp(canvas.now)))
                }
                headline => headline,
            };
            let lock = if self.is_writable(context) || fleet.is_snapshot() { "" } else { " read-only" };
            let name = text::clip(context, (usize::from(line.width) / (2 * watched.len() + 1)).max(8));
            room = canvas.put(room, &(Tone::Strong.on(format!("  {name}")) + Tone::Dim.on(lock) + " " + freshness).0);
        }
        let kinds = systems::kinds().filter(|kind| self.lists.current().kind.is_none_or(|own| own.ty == kind.ty));
        let namespaces = text::some_of(kinds.flat_map(|kind| fleet.namespaces(kind)).unique(), 3);
        if !namespaces.is_empty() {
            canvas.write(room, &format!("  only in {namespaces}"), Tone::Dim);
        }
    }

    fn is_writable(&self, context: &str) -> bool {
        self.services.fleet.cluster(context).is_ok_and(|cluster| cluster.read_only().is_none())
    }

    /// The kinds may scroll, and the problems stay in sight.
    fn draw_kinds(&self, canvas: &mut Canvas, mut line: Rect) {
        let (tabs, active) = self.lists.tabs();
        let Some((problems, kinds)) = tabs.split_last() else { return };
        let place = line.cut_right(width_of(&problems.0.0) + 2);
        canvas.tabs(line, kinds, Some(active).filter(|&active| active < kinds.len()));
        canvas.tabs(place, std::slice::from_ref(problems), active.checked_sub(kinds.len()));
    }

    /// The way here, and beside it how the object in front stands.
    fn draw_trail(&self, canvas: &mut Canvas, line: Rect) {
        let aside = match self.stack.last() {
            Some(Screen::Log(log)) => log.attempt(),
            _ => self
                .subject()
                .and_then(|target| self.lists.row(target))
                .map(|row| row_in_brief(row, canvas))
                .unwrap_or_default(),
        };
        let context = self.subject().filter(|target| self.services.fleet.watched() != [target.context.clone()]);
        let context = Tone::Accent.on(context.map(|target| format!("  in {}", target.context)).unwrap_or_default());
        let mut steps = [self.lists.current().title()]
            .into_iter()
            .chain(self.stack.iter().map(Screen::title))
            .dedup()
            .collect_vec();
        let here = Tone::Strong.on(steps.pop().unwrap_or_default()) + context;
        let fits = width_of(&here.0) + width_of(&aside.0) + 4 <= line.width;
        let room = if fits { canvas.put_right(line.padded(), &aside) } else { line.padded() };
        let way = |skipped: usize| {
            Tone::Dim.on(steps[skipped..].iter().map(|step| format!("{step} › ")).join("")) + here.clone()
        };
        let trail = (0..steps.len()).map(way).find(|trail| width_of(&trail.0) <= room.width).unwrap_or(here);
        let rest = canvas.put(room, &trail.0);
        canvas.on_click(Rect { width: room.width - rest.width, ..room }, Click::Command(Command::Back));
    }

    fn draw_hints(&self, canvas: &mut Canvas, mut line: Rect) {
        let help = [hint(Command::Help)];
        if Command::Help.applies_in(self.scope()) {
            canvas.hints(line.cut_right(width_of(&canvas.hint_text(&help[0]).0)), &help);
            line.cut_right(2);
        }
        match self.background.last() {
            Some(write) => _ = canvas.put(line, &write.progress().0),
            None => canvas.hints(line, &self.hints()),
        }
    }

    fn hints(&self) -> Vec<Hint> {
        let is_writable = self.selection().is_some_and(|target| self.is_writable(&target.context));
        match self.stack.last() {
            Some(Screen::Details(details)) => details.hints(is_writable),
            Some(Screen::Log(log)) => log.hints(),
            None => self.list_hints(is_writable),
        }
    }

    /// The most useful first, since a narrow footer holds only six or so.
    fn list_hints(&self, is_writable: bool) -> Vec<Hint> {
        let list = self.lists.current();
        let finding = [hint_as(Command::Search, "filter"), hint(Command::OnlyProblems)];
        let rest = [Command::Palette, Command::Mark, Command::Sort, Command::Group, Command::Quit].map(hint);
        let Some(kind) = list.selected().and_then(|row| Kind::of(&row.key.ty)) else {
            return match list.line_count() {
                0 if list.filter_text().is_empty() => {
                    [Command::Context, Command::Palette, Command::Quit].map(hint).into()
                }
                0 => [hint(Command::Back)].into_iter().chain(finding).collect(),
                _ => {
                    itertools::chain![[hint_as(Command::Open, "fold"), hint(Command::Actions)], finding, rest].collect()
                }
            };
        };
        // Marks win over the cursor, even those that a filter hides.
        let labelled = |command: Command| match (command, list.mark_count()) {
            (Command::Sync, marked @ 1..) => {
                (command, Tone::Warning.on(format!("sync {} marked", text::count(marked))))
            }
            _ => hint(command),
        };
        let fitting = |hints: &[(Command, bool)]| {
            hints.iter().filter(|(_, fits)| *fits).map(|&(command, _)| labelled(command)).collect_vec()
        };
        let first = fitting(&[
            (Command::Logs, true),
            (Command::Sync, is_writable && kind.syncs),
            (Command::Actions, is_writable),
        ]);
        let second = fitting(&[
            (Command::Refresh, is_writable),
            (Command::Diff, kind.diff_of_many.is_some()),
            (Command::Yaml, true),
        ]);
        let tab = systems::tabs(&kind.ty).get(1).map(|tab| hint_as(Command::NextTab, tab.name.to_lowercase()));
        itertools::chain![[hint(Command::Open)], tab, first, finding, second, rest].collect()
    }
}

/// The columns that its list always shows.
fn row_in_brief(row: &Row, canvas: &mut Canvas) -> Text {
    let columns = Kind::of(&row.key.ty)
        .map_or(&[][..], |kind| kind.columns)
        .iter()
        .filter(|column| column.shown == Shown::Always);
    let cells = columns.map(|column| (column, cell_text(Field::Own(column), row, canvas)));
    let cells = cells.filter(|(_, cell)| !cell.is_empty()).map(|(column, cell)| {
        // A status explains itself, and a number, a truth or a name does not.
        let words = cell.to_string();
        let is_status = matches!(
            row.cell(column.id),
            Cell::Marked(..) | Cell::Toned(_, Tone::Good | Tone::Busy | Tone::Warning | Tone::Bad | Tone::Unknown)
        ) && !words.contains(|c: char| c.is_ascii_digit())
            && !matches!(words.as_str(), "True" | "False");
        if is_status { cell } else { Tone::Dim.on(format!("{} ", column.title.to_lowercase())) + cell }
    });
    Text::join(cells, "  ")
}
