//! Routes keys, pastes and the mouse to whatever is in front.

use crossterm::event::{Event, KeyEvent, KeyEventKind, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::Dashboard;
use crate::tui::{
    canvas::Click,
    dialog::{Dialog, Press, Reply, Write},
    keymap::{Bound, Command, Key, Scope},
    logs::LogCommand,
    motion::Motion,
    screen::Screen,
};

const WHEEL_LINES: isize = 3;

impl Dashboard {
    /// Takes input that arrived together; false if none of it mattered.
    pub fn handle(&mut self, mut events: Vec<Event>) -> bool {
        events.retain(|event| match event {
            Event::Key(key) => key.kind != KeyEventKind::Release,
            Event::Mouse(mouse) => matches!(
                mouse.kind,
                MouseEventKind::Down(MouseButton::Left) | MouseEventKind::ScrollUp | MouseEventKind::ScrollDown
            ),
            Event::Paste(_) | Event::Resize(..) => true,
            Event::FocusGained | Event::FocusLost => false,
        });
        let count = events.len();
        for event in events {
            match event {
                Event::Key(key) => self.press(key, count == 1),
                Event::Paste(text) => self.paste(&text),
                Event::Mouse(mouse) => self.point(mouse),
                _ => {}
            }
        }
        self.apply_search();
        count > 0
    }

    fn press(&mut self, event: KeyEvent, alone: bool) {
        let (key, scope) = (Key::from(event), self.scope());
        self.notice = None;
        if key == Key::INTERRUPT {
            return self.quit();
        }
        if self.prompt.is_some() {
            return self.type_in_prompt(event);
        }
        match (scope, self.keymap.lookup(key, scope)) {
            (Scope::Dialog, Some(Bound::Command(command))) => {
                self.answer(Press { key: Some(event), command: Some(command), alone })
            }
            (Scope::Dialog, _) => self.answer(Press { key: Some(event), command: None, alone }),
            (_, Some(bound)) => self.run_bound(bound, ""),
            (Scope::Editor, None) => {
                self.details().into_iter().for_each(|details| details.redraft(|editor| editor.input(event)))
            }
            (_, None) => key.place().into_iter().for_each(|place| self.show_tab(place)),
        }
    }

    /// Pasted text is only ever text: it is no command, and no consent.
    fn paste(&mut self, text: &str) {
        match (&mut self.dialog, self.stack.last_mut()) {
            _ if self.prompt.is_some() => self.paste_in_prompt(text),
            (Some(Dialog::Write(write)), _) => write.paste(text),
            (None, Some(Screen::Details(details))) if details.is_editing => details.redraft(|editor| {
                editor.paste(text);
                true
            }),
            _ => {}
        }
    }

    fn answer(&mut self, press: Press) {
        let reply = match (&mut self.dialog, press.command) {
            (Some(Dialog::Write(write)), _) => write.press(press, &self.services),
            (Some(Dialog::Menu(menu)), _) => menu.press(press),
            (Some(Dialog::Question(question)), _) => question.press(press, &self.services),
            (Some(Dialog::Themes(_)), Some(command)) => self.pick_theme(command),
            _ => Reply::Stay,
        };
        if let Some(Dialog::Write(write)) = self.dialog.take_if(|_| !matches!(reply, Reply::Stay)) {
            self.background.extend(Some(*write).filter(Write::is_running));
        }
        if let Reply::Act(offer) = reply {
            self.act(offer);
        }
    }

    fn pick_theme(&mut self, command: Command) -> Reply {
        let Some(Dialog::Themes(picker)) = &self.dialog else { return Reply::Stay };
        match (command, Motion::of(command)) {
            (Command::Open, _) => {
                if let Err(error) = self.settings.save_theme(&self.themes.current().name) {
                    self.complain(error);
                }
            }
            (Command::Back | Command::Quit, _) => picker.cancel(&mut self.themes),
            (_, Some(Motion::Lines(lines))) => {
                picker.step(&mut self.themes, lines);
                return Reply::Stay;
            }
            _ => return Reply::Stay,
        }
        Reply::Close
    }

    fn point(&mut self, mouse: MouseEvent) {
        let target = self.drawn.target_at(Position::new(mouse.column, mouse.row));
        match (mouse.kind, target) {
            (MouseEventKind::ScrollUp, _) => self.wheel(-WHEEL_LINES, target),
            (MouseEventKind::ScrollDown, _) => self.wheel(WHEEL_LINES, target),
            _ if self.prompt.is_some() => {}
            (_, Some(Click::Command(command))) => self.click_command(command),
            (_, Some(Click::Tab(place))) => self.show_tab(place),
            (_, Some(Click::Line(line))) => self.click_line(line),
            (_, Some(Click::LogPane) | None) => {}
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
            (Some(Dialog::Write(write)), _) => {
                write.pager().click(line);
                false
            }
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
            (None, Some(Screen::Log(log))) => {
                log.viewer.iter_mut().for_each(|viewer| viewer.run(LogCommand::Scroll(lines)))
            }
            (None, Some(Screen::Details(details))) => match &mut details.pane {
                Some(pane) if target == Some(Click::LogPane) => pane.run(LogCommand::Scroll(lines)),
                _ if details.is_editing => details.editor().into_iter().for_each(|editor| editor.scroll(lines)),
                _ => details.page_mut().pager.scroll(motion),
            },
        }
    }
}
