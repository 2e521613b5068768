//! What keys do in the dialog of a write.

use crossterm::event::KeyCode;

use super::{BLANK_UPGRADE, Focus, Stage, Write};
use crate::{
    fleet::write::{Preview, Verdict},
    model::{Action, Consent, Str},
    tui::{
        dialog::{
            Press, Reply,
            choices::{Choice, choices_of},
        },
        input::Input,
        keymap::Command,
        motion::Motion,
        page::{LivePage, Pager},
        services::Services,
    },
};

impl Write {
    pub fn pager(&mut self) -> &mut Pager {
        match &mut self.focus {
            Focus::Ticks(.., list) => &mut list.pager,
            _ => &mut self.body.pager,
        }
    }

    /// Only a checklist takes clicks.
    pub fn click(&mut self, line: usize) {
        if let Focus::Ticks(.., list) = &mut self.focus {
            list.pager.click(line);
            list.pager.mark(|_| true);
        }
    }

    /// A name that stands for consent must be typed.
    pub fn paste(&mut self, text: &str) {
        if let Focus::Field(_, input) = &mut self.focus {
            input.paste(text);
        }
    }

    pub fn press(&mut self, press: Press, services: &Services) -> Reply {
        let is_text = press.key.is_some_and(|key| matches!(key.code, KeyCode::Char(_) | KeyCode::Home | KeyCode::End));
        let command = press.command.filter(|_| !(is_text && matches!(self.focus, Focus::Name(_) | Focus::Field(..))));
        match (&mut self.focus, command, command.and_then(Motion::of)) {
            (Focus::Ticks(.., list), _, Some(motion)) => list.pager.go(motion),
            (_, _, Some(motion)) => self.body.pager.scroll(motion),
            (Focus::Choices, Some(command), _) => return self.choose(command, press, services),
            (Focus::Name(_), Some(Command::Back), _) => return Reply::Close,
            (Focus::Field(..), Some(Command::Back), _) if self.action == BLANK_UPGRADE => return Reply::Close,
            (Focus::Name(_), Some(Command::Open), _) => return self.enter(press, services),
            (Focus::Name(_) | Focus::Field(..), Some(Command::NextTab | Command::PreviousTab), _)
            | (_, Some(Command::Back | Command::Quit), _) => {
                self.focus = Focus::Choices;
            }
            (_, Some(Command::Open), _) => self.accept_field(services),
            (Focus::Ticks(.., list), Some(Command::Mark), _) => list.pager.mark(|_| true),
            (Focus::Ticks(.., list), Some(Command::MarkAll), _) => list.pager.mark_all(|_| true),
            (Focus::Name(input) | Focus::Field(_, input), ..) => press.key.into_iter().for_each(|key| input.press(key)),
            (Focus::Choices | Focus::Ticks(..), ..) => {}
        }
        Reply::Stay
    }

    /// Whether the plan on screen is the present one, and nothing stands in its way but consent.
    pub(super) fn can_start(&self) -> bool {
        let passes = |preview: &Preview| {
            preview.verdict() == Verdict::Allowed || (preview.verdict() == Verdict::Unknown && self.overridden)
        };
        matches!(self.stage, Stage::Ready) && self.preview.as_ref().is_some_and(passes)
    }

    pub(super) fn can_override(&self) -> bool {
        matches!(self.stage, Stage::Ready)
            && self.preview.as_ref().is_some_and(|preview| preview.verdict() == Verdict::Unknown)
    }

    pub(super) fn can_pace(&self) -> bool {
        self.is_bulk() && matches!(self.action, Action::Sync(_)) && self.has_choices()
    }

    /// Until the first plan is there, keys typed ahead are taken as choices.
    pub(super) fn has_choices(&self) -> bool {
        !matches!(self.stage, Stage::Running(..) | Stage::Finished(_))
            && self.preview.as_ref().is_none_or(Preview::has_choices)
    }

    pub(super) fn name_to_type(&self) -> Option<Str> {
        match self.preview.as_ref()?.consent() {
            Consent::TypeName(name) => Some(name),
            Consent::Implied | Consent::Confirm => None,
        }
    }

    pub(super) fn is_the_name(&self, typed: &Input) -> bool {
        self.name_to_type().is_some_and(|name| name == typed.text())
    }

    fn ask_for_name(&mut self) {
        if self.can_start() && self.name_to_type().is_some() {
            self.focus = Focus::Name(Input::new(""));
        }
    }

    fn choose(&mut self, command: Command, press: Press, services: &Services) -> Reply {
        match (command, &self.stage) {
            (Command::Back | Command::Quit, _)
            | (Command::Open, Stage::Finished(_))
            | (Command::Decline, Stage::Ready) => return Reply::Close,
            (Command::Open, _) => return self.enter(press, services),
            (Command::Decline, Stage::Running(run, _)) => run.cancel(),
            (Command::Decline, Stage::Asking(_)) => {
                self.preview.clone().into_iter().for_each(|preview| self.planned(preview, services))
            }
            (Command::Confirm | Command::Override, _) if !self.gate.admits(press) => {}
            (Command::Confirm, Stage::Asking(_)) => self.refresh(services),
            (Command::Confirm, _) if self.can_start() && self.name_to_type().is_none() => self.start(services),
            (Command::Confirm | Command::NextTab | Command::PreviousTab, _) => self.ask_for_name(),
            (Command::Override, _) if self.can_override() => {
                self.overridden ^= true;
                self.ask_for_name();
            }
            (Command::AtOnce, _) if self.can_pace() => {
                self.focus =
                    Focus::Field(command, Input::new(&self.at_once.map(|most| most.to_string()).unwrap_or_default()));
            }
            _ if self.has_choices() => self.change(command, services),
            _ => {}
        }
        Reply::Stay
    }

    /// Confirms with a typed name, or else takes the better way that the plan offers.
    fn enter(&mut self, press: Press, services: &Services) -> Reply {
        match (&self.focus, self.preview.as_ref().and_then(Preview::instead)) {
            (Focus::Name(typed), _) if self.is_the_name(typed) && self.can_start() && self.gate.admits(press) => {
                self.start(services)
            }
            (Focus::Name(typed), _) if !typed.text().is_empty() => {}
            (_, Some(instead)) if !self.is_running() => return Reply::Act(instead.clone()),
            _ => {}
        }
        Reply::Stay
    }

    fn choice(&mut self, command: Command) -> Option<Choice<'_>> {
        let single = !self.is_bulk();
        choices_of(&mut self.action, single).into_iter().find(|(each, _)| *each == command).map(|(_, choice)| choice)
    }

    fn change(&mut self, command: Command, services: &Services) {
        let offered = self.preview.as_ref().and_then(Preview::choices).cloned().unwrap_or_default();
        match self.choice(command) {
            Some(Choice::Flag(flag)) => {
                *flag ^= true;
                self.revise(services);
            }
            Some(choice) => {
                self.focus = match choice.ticks(&offered) {
                    Some((page, ticked)) => {
                        let mut list = LivePage::fixed(page);
                        list.pager.tick(ticked);
                        Focus::Ticks(command, offered, list.into())
                    }
                    None => Focus::Field(command, Input::new(&choice.text())),
                }
            }
            None => {}
        }
    }

    fn accept_field(&mut self, services: &Services) {
        match std::mem::replace(&mut self.focus, Focus::Choices) {
            Focus::Field(Command::AtOnce, input) => {
                self.at_once = input.text().trim().parse().ok().filter(|&most| most > 0)
            }
            Focus::Field(command, input) => {
                self.choice(command).into_iter().for_each(|choice| choice.set_text(input.text().trim()))
            }
            // A list that was never drawn, or had nothing to offer, says nothing about what the user wants.
            Focus::Ticks(command, offered, list) if !list.pager.items().is_empty() => {
                let ticks = list.pager.items().iter().map(|entry| list.pager.is_marked(entry));
                if let Some(choice) = self.choice(command) {
                    choice.set_ticks(&offered, ticks);
                }
            }
            _ => {}
        }
        self.revise(services);
    }
}
