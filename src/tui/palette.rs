//! The line after `:`, and what it could become.

use itertools::Itertools;
use ratatui::{
    layout::Rect,
    widgets::{Clear, Widget},
};
use strum::IntoEnumIterator;

use super::{
    canvas::{Canvas, Cut},
    input::Input,
    keymap::{Bound, Command, Scope},
    motion::Motion,
    theme::Part,
};
use crate::{
    model::{Text, Tone},
    settings::Settings,
    systems::{self, Kind},
    text,
};

const MOST_SHOWN: usize = 8;

pub struct Palette {
    pub input: Input,
    suggestions: Vec<Suggestion>,
    chosen: usize,
}

pub struct Suggestion {
    line: String,
    about: String,
    bound: Option<Bound>,
}

/// What the first word of a line names.
#[derive(Clone, Copy)]
pub enum Word {
    Bound(Bound),
    Kind(&'static Kind),
}

impl Word {
    pub fn parse(word: &str, settings: &Settings) -> Result<Self, String> {
        let command = if word == "ctx" { Some(Command::Context) } else { word.parse().ok() };
        let own = settings.commands.iter().position(|step| step.name == word).map(Bound::StepOut);
        own.or(command.map(Bound::Command)).map(Self::Bound).or_else(|| Kind::named(word).map(Self::Kind)).ok_or_else(
            || {
                let words = Command::iter().map(Command::name).chain(systems::kinds().flat_map(Kind::words));
                format!(
                    "There is no command or kind `{word}`; did you mean `{}`?",
                    text::nearest(word, words).unwrap_or_default()
                )
            },
        )
    }
}

/// The kinds and commands that a first word could be.
fn first_words(typed: &str, scope: Scope, settings: &Settings) -> Vec<Suggestion> {
    let kinds = systems::kinds().map(|kind| {
        let word = kind.words().find(|word| word.starts_with(typed)).unwrap_or(kind.name);
        Suggestion { line: word.into(), about: format!("List {}", kind.title), bound: None }
    });
    let own = settings.commands.iter().enumerate().map(|(place, step)| Suggestion {
        line: step.name.clone(),
        about: "Run it on what is selected".into(),
        bound: Some(Bound::StepOut(place)),
    });
    let commands = Command::iter().filter(|command| command.applies_in(scope) && Motion::of(*command).is_none());
    let commands = commands.map(|command| Suggestion {
        line: format!("{}{}", command.name(), if command.argument().is_some() { " " } else { "" }),
        about: command.about().help.into(),
        bound: Some(Bound::Command(command)),
    });
    let rank = |line: &str| line.find(typed).map(|at| (line.trim() != typed, at > 0));
    kinds
        .chain(own)
        .chain(commands)
        .filter(|each| rank(&each.line).is_some())
        .sorted_by_key(|each| rank(&each.line))
        .collect()
}

impl Palette {
    pub fn new(text: &str) -> Self {
        Self { input: Input::new(text), suggestions: Vec::new(), chosen: 0 }
    }

    /// Completes the last word. `arguments` gives a command's possible ones, each with a description.
    pub fn suggest(&mut self, scope: Scope, settings: &Settings, arguments: impl Fn(Command) -> Vec<(String, String)>) {
        let line = self.input.text().trim_start();
        self.chosen = 0;
        let Some((before, last)) = line.rsplit_once(' ') else {
            self.suggestions = first_words(line, scope, settings);
            return;
        };
        let mut words = before.split_whitespace();
        let possible = match words.next().map(|word| Word::parse(word, settings)) {
            Some(Ok(Word::Bound(Bound::Command(command)))) => arguments(command),
            _ => Vec::new(),
        };
        let fitting =
            possible.into_iter().filter(|(word, _)| word.contains(last) && words.clone().all(|given| given != word));
        let fitting = fitting.sorted_by_key(|(word, _)| (word != last, !word.starts_with(last)));
        // After a complete argument, Enter should not add another.
        let as_typed = (last.is_empty() && words.clone().next().is_some()).then(Default::default);
        let lines = as_typed.into_iter().chain(fitting);
        self.suggestions =
            lines.map(|(word, about)| Suggestion { line: format!("{before} {word}"), about, bound: None }).collect();
    }

    pub fn go(&mut self, motion: Motion) {
        self.chosen = motion.from(self.chosen, MOST_SHOWN, self.suggestions.len().saturating_sub(1));
    }

    /// The chosen suggestion, or with none what was typed.
    pub fn line(&self) -> &str {
        self.suggestions.get(self.chosen).map_or(self.input.text(), |suggestion| &suggestion.line)
    }

    /// Draws the suggestions over the bottom of `above`.
    pub fn draw(&self, canvas: &mut Canvas, mut above: Rect, line: Rect) {
        self.input.draw(canvas, line, ":");
        if self.suggestions.is_empty() {
            return;
        }
        let mut area = above.cut_bottom(self.suggestions.len().min(MOST_SHOWN) as u16 + 1);
        Clear.render(area, canvas.buffer);
        canvas.rule(area.cut_top(1), Text::default(), Tone::Dim.on("tab completes"));
        let widest = self.suggestions.iter().map(|each| each.line.len()).max().unwrap_or(0).min(40) as u16;
        let shown = self.suggestions.iter().enumerate().skip((self.chosen + 1).saturating_sub(area.height.into()));
        for ((place, suggestion), whole) in shown.zip(area.rows()) {
            let key = suggestion.bound.and_then(|bound| canvas.keymap.keys(bound).next());
            let mut room =
                canvas.put_right(whole.padded(), &Tone::Accent.on(key.map(|key| key.to_string()).unwrap_or_default()));
            room.cut_left(1);
            canvas.write(room.cut_left(widest + 2), &suggestion.line, Tone::Plain);
            canvas.write(room, &suggestion.about, Tone::Dim);
            if place == self.chosen {
                canvas.paint(whole, Part::Selected);
            }
        }
    }
}
