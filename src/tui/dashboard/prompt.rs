//! The line at the bottom while a filter, a search or a command is typed.

use crossterm::event::{KeyCode, KeyEvent};
use ratatui::layout::Rect;

use super::Dashboard;
use crate::{
    model::{Shown, Tone},
    tui::{
        canvas::{Canvas, Cut},
        input::Input,
        keymap::Command,
        list::Field,
        motion::Motion,
        palette::{Palette, Word},
        screen::Screen,
    },
};

pub enum Prompt {
    Search(Search),
    Palette(Palette),
}

pub struct Search {
    input: Input,
    /// The text last applied. Keys that arrive together are applied once.
    applied: String,
    /// Why that is no filter.
    mistake: Option<String>,
}

impl Prompt {
    fn input(&mut self) -> &mut Input {
        match self {
            Self::Search(Search { input, .. }) | Self::Palette(Palette { input, .. }) => input,
        }
    }

    pub fn draw(&self, canvas: &mut Canvas, mut above: Rect, line: Rect) {
        match self {
            Self::Search(search) => {
                search.input.draw(canvas, line, "/");
                if let Some(mistake) = &search.mistake {
                    canvas.rule(above.cut_bottom(1), Tone::Warning.on(mistake), "".into());
                }
            }
            Self::Palette(palette) => palette.draw(canvas, above, line),
        }
    }
}

impl Dashboard {
    pub(super) fn open_search(&mut self) {
        let applied = if self.stack.is_empty() { self.lists.current().filter_text().to_owned() } else { String::new() };
        self.prompt = Some(Prompt::Search(Search { input: Input::new(&applied), applied, mistake: None }));
    }

    pub(super) fn open_palette(&mut self, text: &str) {
        self.prompt = Some(Prompt::Palette(Palette::new(text)));
        self.suggest();
    }

    pub(super) fn paste_in_prompt(&mut self, text: &str) {
        self.prompt.iter_mut().for_each(|prompt| prompt.input().paste(text));
        self.suggest();
    }

    /// Here the keys are those of any line editor, whatever the keymap says.
    pub(super) fn type_in_prompt(&mut self, key: KeyEvent) {
        let motion = Motion::Lines(if matches!(key.code, KeyCode::Down) { 1 } else { -1 });
        match (&mut self.prompt, key.code) {
            (Some(Prompt::Palette(_)), KeyCode::Esc) => self.prompt = None,
            (Some(Prompt::Palette(palette)), KeyCode::Up | KeyCode::Down | KeyCode::BackTab) => palette.go(motion),
            (Some(Prompt::Palette(palette)), KeyCode::Tab) => {
                let line = palette.line().to_owned();
                self.open_palette(&line);
            }
            (Some(Prompt::Palette(palette)), KeyCode::Enter) => {
                let line = palette.line().to_owned();
                self.prompt = None;
                self.run_line(&line);
            }
            (Some(Prompt::Search(search)), KeyCode::Esc | KeyCode::Enter) => {
                if key.code == KeyCode::Esc {
                    search.input = Input::new("");
                }
                self.apply_search();
                self.prompt.take_if(|prompt| matches!(prompt, Prompt::Search(Search { mistake: None, .. })));
            }
            (Some(Prompt::Search(_)), KeyCode::Up | KeyCode::Down) if self.stack.is_empty() => {
                self.lists.current_mut().go(motion)
            }
            (Some(prompt), _) => {
                prompt.input().press(key);
                self.suggest();
            }
            (None, _) => {}
        }
    }

    pub(super) fn apply_search(&mut self) {
        let now = self.now();
        let Some(Prompt::Search(search)) = &mut self.prompt else { return };
        if search.applied == search.input.text() {
            return;
        }
        search.input.text().clone_into(&mut search.applied);
        match self.stack.last_mut() {
            None => search.mistake = self.lists.current_mut().set_filter(&search.applied, now).err(),
            Some(Screen::Details(details)) => details.page_mut().pager.search(&search.applied),
            Some(Screen::Log(log)) => log.viewer.iter_mut().for_each(|viewer| viewer.search(&search.applied)),
        }
    }

    fn suggest(&mut self) {
        if let Some(Prompt::Palette(mut palette)) = self.prompt.take_if(|prompt| matches!(prompt, Prompt::Palette(_))) {
            palette.suggest(self.scope(), &self.settings, |command| self.arguments_of(command));
            self.prompt = Some(Prompt::Palette(palette));
        }
    }

    fn arguments_of(&self, command: Command) -> Vec<(String, String)> {
        match command {
            Command::Sort | Command::Group | Command::Column => {
                let is_optional = |field: &Field| matches!(field, Field::Own(column) if column.shown != Shown::Always);
                let mut fields: Vec<_> = Field::all(self.lists.current().columns()).collect();
                fields.sort_by_key(|field| command != Command::Sort && !is_optional(field));
                fields.into_iter().map(|field| (field.id().into(), String::new())).collect()
            }
            Command::Filter => self.settings.filters.clone().into_iter().collect(),
            Command::Context => self
                .services
                .fleet
                .contexts()
                .iter()
                .map(|context| (context.name.to_string(), context.server.clone()))
                .collect(),
            _ => Vec::new(),
        }
    }

    fn run_line(&mut self, line: &str) {
        let (word, argument) = line.trim().split_once(' ').unwrap_or((line.trim(), ""));
        match Word::parse(word, &self.settings) {
            Ok(Word::Bound(bound)) => self.run_bound(bound, argument.trim()),
            Ok(Word::Kind(kind)) => {
                self.stack.clear();
                self.lists.show(Some(kind));
                self.set_filter(argument);
            }
            Err(why) => self.complain(why),
        }
    }
}
