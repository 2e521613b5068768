//! Routes keys and pastes to whatever is in front.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, MouseButton, MouseEventKind};

use super::Dashboard;
use crate::tui::{
    dialog::{Dialog, Press, Reply, Write},
    keymap::{Bound, Command, Key, Scope},
    motion::Motion,
    screen::Screen,
};

impl Dashboard {
    /// Takes input that arrived together; false if none of it mattered.
    pub fn handle(&mut self, mut events: Vec<Event>) -> bool {
        events.retain(|event| match event {
            Event::Key(key) => key.kind != KeyEventKind::Release,
            Event::Mouse(mouse) => matches!(
                mouse.kind,
                MouseEventKind::Down(MouseButton::Left)
                    | MouseEventKind::Drag(MouseButton::Left)
                    | MouseEventKind::ScrollUp
                    | MouseEventKind::ScrollDown
            ),
            Event::Paste(_) | Event::Resize(..) => true,
            Event::FocusGained | Event::FocusLost => false,
        });
        let count = events.len();
        for event in events {
            let is_typing = matches!(event, Event::Key(key) if !matches!(key.code, KeyCode::Up | KeyCode::Down));
            if !(is_typing && self.prompt.is_some()) {
                let now = self.now();
                self.lists.current_mut().finish_sifting(now);
            }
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
            (Scope::Dialog, bound) => {
                let command = if let Some(Bound::Command(command)) = bound { Some(command) } else { None };
                self.answer(Press { key: Some(event), command, alone })
            }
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

    pub(super) fn answer(&mut self, press: Press) {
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
            (_, Some(motion)) => {
                picker.go(&mut self.themes, motion);
                return Reply::Stay;
            }
            _ => return Reply::Stay,
        }
        Reply::Close
    }
}
