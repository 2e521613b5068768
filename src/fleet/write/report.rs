//! How far a run has come, and what became of each target.

use std::sync::Arc;

use itertools::Itertools;

use super::{Item, Preview};
use crate::{
    model::{Action, Entry, Page, Plan, Ref, State, Text, Tone},
    text,
};

#[derive(Clone, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    Waiting,
    Running(String),
    Done(String),
    /// A guard said no, and nothing was sent.
    Refused(String),
    /// The target no longer matches its preview, and this new plan was not sent.
    Changed(String, Box<Plan>),
    Failed(String),
    /// It may or may not have happened.
    Unknown(String),
    Cancelled,
}

impl Outcome {
    pub fn word(&self) -> &'static str {
        self.into()
    }

    pub fn detail(&self) -> &str {
        match self {
            Self::Waiting => "",
            Self::Cancelled => "nothing was sent",
            Self::Running(text) | Self::Done(text) | Self::Refused(text) => text,
            Self::Changed(text, _) | Self::Failed(text) | Self::Unknown(text) => text,
        }
    }

    pub fn state(&self) -> State {
        match self {
            Self::Waiting | Self::Running(_) => State::Progressing,
            Self::Done(_) => State::Ok,
            Self::Refused(_) | Self::Changed(..) | Self::Cancelled => State::Attention,
            Self::Failed(_) => State::Failed,
            Self::Unknown(_) => State::Unknown,
        }
    }

    pub(super) fn cells(&self) -> [Text; 2] {
        [self.state().mark(self.word()), self.detail().into()]
    }
}

#[derive(Clone, Debug)]
pub struct Report {
    title: String,
    action: Action,
    results: Vec<Arc<(Ref, Outcome)>>,
    unfinished: usize,
}

impl Report {
    pub(super) fn new(preview: &Preview) -> Self {
        let results: Vec<_> =
            preview.targets().into_iter().map(|target| Arc::new((target, Outcome::Waiting))).collect();
        Self { title: preview.title(), action: preview.action.clone(), unfinished: results.len(), results }
    }

    pub(super) fn set(&mut self, index: usize, outcome: Outcome) {
        self.unfinished -= usize::from(outcome.state() != State::Progressing);
        Arc::make_mut(&mut self.results[index]).1 = outcome;
    }

    /// In the order of the preview.
    pub fn results(&self) -> impl Iterator<Item = (&Ref, &Outcome)> {
        self.results.iter().map(|result| (&result.0, &result.1))
    }

    pub fn is_finished(&self) -> bool {
        self.unfinished == 0
    }

    pub fn is_success(&self) -> bool {
        self.state() == State::Ok
    }

    fn state(&self) -> State {
        self.results().map(|(_, outcome)| outcome.state()).min().unwrap_or(State::Ok)
    }

    /// One line, with the title.
    pub fn summary(&self) -> Text {
        self.state().mark(format!("{}: {}", self.title, self.progress()))
    }

    pub fn progress(&self) -> String {
        match self.results().exactly_one() {
            Ok((_, Outcome::Waiting)) => "sending".to_owned(),
            Ok((_, outcome @ (Outcome::Running(_) | Outcome::Done(_)))) => outcome.detail().to_owned(),
            Ok((_, outcome)) => format!("{}: {}", outcome.word(), outcome.detail()),
            Err(results) => {
                let mut counts = results.map(|(_, outcome)| outcome.word()).counts();
                let done = text::count(counts.remove("done").unwrap_or(0));
                let others =
                    counts.into_iter().sorted().map(|(word, count)| format!(", {} {word}", text::count(count)));
                format!("{done} of {} done{}", text::count(self.results.len()), others.format(""))
            }
        }
    }

    /// The worst first.
    pub fn page(&self) -> Page {
        let entry = |(target, outcome): (&Ref, &Outcome)| {
            Entry::new([Tone::Strong.on(target.name.as_str())].into_iter().chain(outcome.cells()))
        };
        let mut page = Page::default();
        page.table(&[], self.results().sorted_by_key(|(_, outcome)| outcome.state()).map(entry));
        page
    }

    /// A new preview of the targets that changed after theirs was confirmed.
    pub fn ask_again(&self) -> Option<Preview> {
        let changed = self.results().filter_map(|(target, outcome)| match outcome {
            Outcome::Changed(change, plan) => {
                Some((change, Item { target: target.clone(), plan: Ok((**plan).clone()) }))
            }
            _ => None,
        });
        let (changes, items): (Vec<_>, Vec<_>) = changed.unzip();
        let action = items.first()?.plan.as_ref().map_or(&self.action, |plan| &plan.action).clone();
        let mut preview = Preview::new(&action, items);
        preview.change = Some(changes.into_iter().unique().join(", or "));
        preview.unrefreshed = Some(Default::default());
        Some(preview)
    }
}
