//! What the user can change about an action before confirming it.

use itertools::Itertools;

use crate::{
    model::{Action, Choices, Chosen, Entry, Page, Text, Tone},
    text,
    tui::{canvas::Hint, keymap::Command},
};

/// One field of an action.
pub enum Choice<'a> {
    Flag(&'a mut bool),
    Words(&'a mut String),
    /// `None` leaves the field as it is.
    Setting(&'a mut Option<String>),
    Revisions(&'a mut Vec<String>),
    Resources(&'a mut Vec<Chosen>),
    Options(&'a mut Option<Vec<String>>),
}

/// Without `single`, only the choices that mean the same for every target.
pub fn choices_of(action: &mut Action, single: bool) -> Vec<(Command, Choice<'_>)> {
    use Choice::{Flag, Options, Resources, Revisions, Setting, Words};
    let mut choices = match action {
        Action::Sync(sync) => vec![
            (Command::WithPrune, Flag(&mut sync.prune)),
            (Command::DryRun, Flag(&mut sync.dry_run)),
            (Command::Force, Flag(&mut sync.force)),
            (Command::ApplyOnly, Flag(&mut sync.apply_only)),
            (Command::TerminateFirst, Flag(&mut sync.terminate_first)),
            (Command::Resources, Resources(&mut sync.resources)),
            (Command::Revision, Revisions(&mut sync.revisions)),
            (Command::Options, Options(&mut sync.options)),
            (Command::Reason, Words(&mut sync.reason)),
        ],
        Action::Prune { resources } => vec![(Command::Resources, Resources(resources))],
        Action::Rollback { prune, dry_run, .. } => {
            vec![(Command::WithPrune, Flag(prune)), (Command::DryRun, Flag(dry_run))]
        }
        Action::Delete { cascade } => vec![(Command::Cascade, Flag(cascade))],
        Action::Upgrade { version, channel } => {
            vec![(Command::Version, Setting(version)), (Command::Channel, Setting(channel))]
        }
        _ => Vec::new(),
    };
    choices.retain(|(_, choice)| single || !matches!(choice, Resources(_) | Revisions(_) | Options(_)));
    choices
}

/// A choice as the dialog shows it: dim while it is at its default.
pub fn labelled(command: Command, value: Option<String>) -> Hint {
    let label = command.about().hint;
    (
        command,
        value.map_or(Tone::Dim.on(format!("{label}…")), |value| {
            Tone::Warning.on(format!("{label}: {}", text::clip(&value, 24)))
        }),
    )
}

impl Choice<'_> {
    pub fn hint(&self, command: Command) -> Hint {
        let label = command.about().hint;
        let value = match self {
            Self::Flag(true) => return (command, Tone::Warning.on(format!("[x] {label}"))),
            Self::Flag(false) => return (command, Tone::Dim.on(format!("[ ] {label}"))),
            Self::Resources(chosen) => (!chosen.is_empty()).then(|| chosen.len().to_string()),
            Self::Options(options) => options.as_ref().map(|options| options.len().to_string()),
            Self::Setting(Some(value)) if value.is_empty() => Some("unpinned".into()),
            _ => Some(self.text()).filter(|text| !text.is_empty()),
        };
        labelled(command, value)
    }

    /// As it is typed.
    pub fn text(&self) -> String {
        match self {
            Self::Words(text) => text.to_string(),
            Self::Setting(value) => value.as_deref().unwrap_or_default().into(),
            Self::Revisions(revisions) => revisions.join(","),
            _ => String::new(),
        }
    }

    pub fn set_text(self, typed: &str) {
        match self {
            Self::Words(text) => *text = typed.into(),
            Self::Setting(value) => *value = Some(typed.into()),
            Self::Revisions(revisions) if typed.is_empty() => revisions.clear(),
            Self::Revisions(revisions) => *revisions = typed.split(',').map(|each| each.trim().into()).collect(),
            _ => {}
        }
    }

    /// For a choice that is made by ticking: the list, and the ids of what is ticked now.
    pub fn ticks(&self, offered: &Choices) -> Option<(Page, Vec<String>)> {
        let lines: Vec<(Vec<Text>, bool)> = match self {
            Self::Resources(chosen) => {
                let cells = |resource: &Chosen, state: &Text| {
                    let namespace = Tone::Dim.on(resource.namespace.as_deref().unwrap_or_default());
                    vec![format!("{}/{}", resource.kind, resource.name).into(), namespace, state.clone()]
                };
                offered
                    .resources
                    .iter()
                    .map(|(resource, state)| (cells(resource, state), chosen.contains(resource)))
                    .collect()
            }
            Self::Options(_) => offered.options.iter().map(|(option, on)| (vec![option.into()], *on)).collect(),
            _ => return None,
        };
        let ticked = lines.iter().positions(|(_, on)| *on).map(|place| place.to_string()).collect();
        let mut page = Page::default();
        page.table(&[], lines.into_iter().enumerate().map(|(place, (cells, _))| Entry::new(cells).id(place)));
        Some((page, ticked))
    }

    /// Takes the ticks, one for each line of that list.
    pub fn set_ticks(self, offered: &Choices, ticks: impl Iterator<Item = bool>) {
        fn ticked<T: Clone, U>(lines: &[(T, U)], ticks: impl Iterator<Item = bool>) -> Vec<T> {
            lines.iter().zip(ticks).filter(|(_, on)| *on).map(|((value, _), _)| value.clone()).collect()
        }
        match self {
            Self::Resources(chosen) => *chosen = ticked(&offered.resources, ticks),
            Self::Options(options) => *options = Some(ticked(&offered.options, ticks)),
            _ => {}
        }
    }
}
