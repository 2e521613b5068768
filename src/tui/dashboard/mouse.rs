//! What clicks and the wheel do.

use crossterm::event::{MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::Dashboard;
use crate::tui::{
    canvas::Click,
    dialog::{Dialog, Press},
    keymap::{Command, Scope},
    motion::Motion,
    screen::Screen,
};

const WHEEL_LINES: isize = 3;

impl Dashboard {
    pub(super) fn point(&mut self, mouse: MouseEvent) {
        let target = self.drawn.target_at(Position::new(mouse.column, mouse.row));
        match (mouse.kind, target) {
            (MouseEventKind::ScrollUp, _) => self.wheel(-WHEEL_LINES, target),
            (MouseEventKind::ScrollDown, _) => self.wheel(WHEEL_LINES, target),
            _ if self.prompt.is_some() => {}
            (MouseEventKind::Drag(_), _) => {
                self.say(format!("To select text, hold Shift or press {}.", self.keymap.spell(Command::Mouse)))
            }
            (_, Some(click)) => {
                self.notice = None;
                self.click(click);
            }
            (_, None) => {}
        }
    }

    fn click(&mut self, click: Click) {
        match click {
            Click::Command(command) => self.click_command(command),
            Click::Tab(place) => self.show_tab(place),
            Click::Line(line) => self.click_line(line),
            Click::LogPane => {}
        }
    }

    /// A click is never consent: it may only have been meant to focus the window.
    fn click_command(&mut self, command: Command) {
        match self.scope() {
            Scope::Dialog => self.answer(Press { key: None, command: Some(command), alone: false }),
            _ => self.run(command, ""),
        }
    }

    /// The first click selects, and the second opens.
    fn click_line(&mut self, line: usize) {
        let was_selected = match (&mut self.dialog, self.stack.last_mut()) {
            (Some(Dialog::Menu(menu)), _) => menu.body.pager.click(line),
            (Some(Dialog::Themes(picker)), _) => !picker.go(&mut self.themes, Motion::To(line)),
            (Some(Dialog::Write(write)), _) => return write.click(line),
            (None, Some(Screen::Details(details))) => details.page_mut().pager.click(line),
            (None, None) => self.lists.current_mut().click(line),
            _ => false,
        };
        if was_selected {
            self.click_command(Command::Open);
        }
    }

    fn wheel(&mut self, lines: isize, target: Option<Click>) {
        let motion = Motion::Lines(lines);
        match (&mut self.dialog, self.stack.last_mut()) {
            (Some(Dialog::Write(write)), _) => write.pager().scroll(motion),
            (Some(_), _) => self.click_command(if lines < 0 { Command::Up } else { Command::Down }),
            (None, None) => self.lists.current_mut().go(motion),
            (None, Some(Screen::Log(log))) => log.viewer.iter_mut().for_each(|viewer| viewer.go(motion)),
            (None, Some(Screen::Details(details))) => match &mut details.pane {
                Some(pane) if target == Some(Click::LogPane) => pane.go(motion),
                _ if details.is_editing => details.editor().into_iter().for_each(|editor| editor.scroll(lines)),
                _ => details.page_mut().pager.scroll(motion),
            },
        }
    }
}
