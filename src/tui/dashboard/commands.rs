//! What each command does.

use itertools::Itertools;

use super::{Dashboard, Effect};
use crate::{
    model::{Action, Offer, Str, Tone},
    systems::shared::{EVENTS, YAML},
    text,
    tui::{
        dialog::{Dialog, Menu, Write},
        keymap::{Bound, Command},
        list::{Field, List},
        motion::Motion,
        page::LivePage,
        screen::{Details, Screen},
        theme::Picker,
    },
};

const HARD_REFRESH: Action = Action::Refresh { hard: true, apps: false };

/// What the menu offers for several rows. The plan says which of them each does not fit.
const BULK_ACTIONS: [(&str, Action); 7] = [
    ("Refresh", Action::REFRESH),
    ("Hard refresh", HARD_REFRESH),
    ("Prune", Action::PRUNE),
    ("Terminate", Action::Terminate),
    ("Approve", Action::Approve),
    ("Suspend", Action::Suspend),
    ("Resume", Action::Resume),
];

impl Dashboard {
    pub(super) fn run_bound(&mut self, bound: Bound, argument: &str) {
        match bound {
            Bound::Command(command) if command.applies_in(self.scope()) => self.run(command, argument),
            Bound::Command(command) => self.complain(format!("`{}` does nothing on this screen.", command.name())),
            Bound::StepOut(place) => self.run_own_command(place),
        }
    }

    pub(super) fn run(&mut self, command: Command, argument: &str) {
        // What was being looked up would otherwise open over wherever the user has gone since.
        self.errand = None;
        self.is_leaving &= command == Command::Quit;
        // What is done to a row ties the cursor to it. Narrowing a list that is still loading leaves it at the top.
        let narrows = matches!(command, Command::Search | Command::OnlyProblems | Command::Palette | Command::Problems);
        self.lists.current_mut().attend(!narrows);
        match command {
            Command::Filter if self.settings.filters.is_empty() => {
                self.say("No filter is saved yet; :save-filter NAME saves one.")
            }
            _ if command.argument().is_some() && argument.is_empty() => {
                self.open_palette(&format!("{} ", command.name()))
            }
            Command::Quit => self.quit(),
            Command::Palette => self.open_palette(""),
            Command::Search => self.open_search(),
            Command::Help => self.open_once("Keys", LivePage::fixed(self.keymap.help(&self.settings))),
            Command::Journal => self.open_journal(),
            Command::Owner => self.open_owners(argument),
            Command::Problems => {
                self.stack.clear();
                self.lists.show(None);
            }
            Command::Context => self.watch(argument),
            Command::Theme => self.dialog = Some(Dialog::Themes(Picker::open(&self.themes))),
            Command::Bell => self.flip_bell(),
            Command::Mouse => self.flip_mouse(),
            Command::Record => self.flip_recording(),
            Command::Copy => self.copy(),
            Command::K9s => self.open_k9s(),
            Command::Web => self.open_web(),
            Command::Logs => self.open_log(),
            Command::Yaml => self.open_tab_of_selection(YAML.name),
            Command::Events => self.open_tab_of_selection(EVENTS.name),
            Command::Diff => self.open_diff(),
            Command::Refresh => self.ask_for(Action::REFRESH),
            Command::HardRefresh => self.ask_for(HARD_REFRESH),
            Command::Sync => self.ask_for(Action::sync()),
            Command::Prune => self.ask_for(Action::PRUNE),
            Command::Actions => self.open_menu(),
            _ => match self.stack.last() {
                None => self.run_in_list(command, argument),
                Some(Screen::Details(_)) => self.run_in_details(command),
                Some(Screen::Log(_)) => self.run_in_log(command),
            },
        }
    }

    fn run_in_list(&mut self, command: Command, argument: &str) {
        let (now, list) = (self.now(), self.lists.current_mut());
        match command {
            Command::Open | Command::NextTab => match list.selected() {
                Some(row) => {
                    let mut details = Details::of(row.key.clone());
                    details.show_tab(usize::from(command == Command::NextTab));
                    self.push(details);
                }
                None => list.flip_group(),
            },
            Command::Back => {
                if !list.widen(now) && list.kind.is_none() {
                    self.lists.show_tab(0);
                }
            }
            Command::Earlier => self.lists.step(-1),
            Command::Later => self.lists.step(1),
            Command::OnlyProblems => list.flip_only_problems(now),
            Command::Mark => list.mark(),
            Command::MarkAll => list.mark_all(),
            Command::Sort => self.with_field(argument, List::sort_by),
            Command::Group => self.with_field(argument, |list, field| list.group_by(field, now)),
            Command::Column => argument.split_whitespace().for_each(|id| self.with_field(id, List::flip_column)),
            Command::Filter => match self.settings.filters.get(argument).cloned() {
                Some(filter) => self.set_filter(&filter),
                None => self.complain(format!("No filter is saved as `{argument}`.")),
            },
            Command::SaveFilter => self.save_filter(argument),
            _ => Motion::of(command).into_iter().for_each(|motion| list.go(motion)),
        }
    }

    fn run_in_details(&mut self, command: Command) {
        let Some(details) = self.details() else { return };

        match command {
            Command::Open => self.open_entry(),
            Command::Back if !details.back() => _ = self.stack.pop(),
            Command::NextTab | Command::Right => details.step_tab(1),
            Command::PreviousTab | Command::Left => details.step_tab(-1),
            Command::Earlier | Command::Later => {
                _ = details.page_mut().step_variant(if command == Command::Later { 1 } else { -1 })
            }
            Command::NextMatch | Command::PreviousMatch => {
                details.page_mut().pager.next_match(command == Command::NextMatch)
            }
            Command::Mark => details.page_mut().pager.mark(|entry| entry.object.is_some()),
            Command::MarkAll => details.page_mut().pager.mark_all(|entry| entry.object.is_some()),
            Command::Edit if !details.edit() => self.say("There is nothing to edit on this tab."),
            Command::SaveDraft | Command::Undo | Command::Redo => details.redraft(|editor| editor.run(command)),
            Command::OwnEditor => self.hand_draft_over(),
            _ => Motion::of(command)
                .into_iter()
                .for_each(|motion| self.details().into_iter().for_each(|details| details.page_mut().pager.go(motion))),
        }
    }

    fn run_in_log(&mut self, command: Command) {
        let Some(Screen::Log(log)) = self.stack.last_mut() else { return };
        match command {
            Command::Back => _ = self.stack.pop(),
            Command::Earlier if !log.step_attempt(-1) => self.say("No earlier attempt was kept."),
            Command::Later if !log.step_attempt(1) => self.say("There is no later attempt."),
            _ => {
                if let Some(Screen::Log(log)) = self.stack.last_mut() {
                    log.viewer.iter_mut().for_each(|viewer| viewer.run(command));
                }
            }
        }
    }

    pub(super) fn show_tab(&mut self, place: usize) {
        match self.stack.last_mut() {
            None => self.lists.show_tab(place),
            Some(Screen::Details(details)) => details.show_tab(place),
            Some(Screen::Log(_)) => {}
        }
    }

    /// Leaving would cut off a write that has steps to go, so that takes a second request.
    pub(super) fn quit(&mut self) {
        let in_front = matches!(&self.dialog, Some(Dialog::Write(write)) if write.is_running());
        if (in_front || !self.background.is_empty()) && !std::mem::replace(&mut self.is_leaving, true) {
            return self.complain("A write is under way. Press the key again to leave all the same.");
        }
        self.effects.push(Effect::Quit);
    }

    fn with_field(&mut self, id: &str, change: impl FnOnce(&mut List, Field)) {
        match self.lists.current().field(id) {
            Ok(field) => change(self.lists.current_mut(), field),
            Err(why) => self.complain(why),
        }
    }

    pub(super) fn set_filter(&mut self, filter: &str) {
        let now = self.now();
        self.lists.current_mut().set_filter(filter, now).unwrap_or_else(|why| self.complain(why));
    }

    fn save_filter(&mut self, name: &str) {
        match self.lists.current().filter_text() {
            "" => self.complain("There is no filter to save."),
            filter => match self.settings.save_filter(name, filter) {
                Ok(()) => self.say(format!("Saved; :filter {name} applies it.")),
                Err(error) => self.complain(error),
            },
        }
    }

    fn watch(&mut self, names: &str) {
        let (fleet, names) = (&self.services.fleet, names.split_whitespace().unique().map(Str::from).collect_vec());
        let known = fleet.contexts().iter().map(|context| context.name.as_str());
        if let Some(unknown) = names.iter().find(|name| !known.clone().contains(&name.as_str())) {
            return self.complain(format!(
                "There is no context `{unknown}`; did you mean `{}`?",
                text::nearest(unknown, known).unwrap_or_default()
            ));
        }
        fleet.watch(&names);
        self.stack.clear();
        self.lists.drop_marks();
    }

    fn flip_bell(&mut self) {
        self.settings.bell ^= true;
        self.say(if self.settings.bell {
            "The bell rings when a marked row fails or finishes."
        } else {
            "The bell is off."
        });
    }

    fn flip_mouse(&mut self) {
        self.settings.mouse ^= true;
        self.effects.push(Effect::CaptureMouse);
        self.say(if self.settings.mouse { "The mouse scrolls and clicks." } else { "The mouse selects text." });
    }

    /// Plans an action for whatever is selected or marked.
    fn ask_for(&mut self, action: Action) {
        let offer = match self.details() {
            Some(details) => details.offer_for(action),
            None => Some(Offer { label: action.verb().into(), targets: self.lists.current().targets(), action }),
        };
        offer.into_iter().for_each(|offer| self.act(offer));
    }

    /// A refresh may need no consent, so it starts out of sight.
    pub(super) fn act(&mut self, offer: Offer) {
        if offer.targets.is_empty() {
            return self.say(Tone::Dim.on("Nothing is selected."));
        }
        let (is_quiet, write) = (offer.action.verb() == Action::REFRESH.verb(), Write::open(offer, &self.services));
        if is_quiet { self.background.push(write) } else { self.dialog = Some(Dialog::Write(write.into())) }
    }

    fn open_menu(&mut self) {
        let (title, offers, about) = match (self.stack.last(), self.lists.current().targets()) {
            (Some(Screen::Details(details)), _) => {
                (details.title.clone(), details.own_offers(), details.target.clone())
            }
            (_, targets) if targets.len() > 1 => {
                let offer =
                    |(label, action): (&str, Action)| Offer { label: label.into(), targets: targets.clone(), action };
                (
                    text::plural(targets.len(), "row"),
                    [("Sync", Action::sync())].into_iter().chain(BULK_ACTIONS).map(offer).collect(),
                    None,
                )
            }
            (_, mut targets) => match targets.pop() {
                Some(target) => (target.name.to_string(), Vec::new(), Some(target)),
                None => return self.say(Tone::Dim.on("Nothing is selected.")),
            },
        };
        self.dialog = Some(Dialog::Menu(Menu::new(title, offers, about, &self.services).into()));
    }
}
