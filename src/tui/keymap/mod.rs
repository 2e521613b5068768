//! Which key does what: the defaults of [`commands`], with the user's bindings over them.

mod commands;
mod help;
mod key;

pub use commands::{Command, Scope};
pub use key::Key;
use strum::IntoEnumIterator;

use crate::settings::{self, Settings, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    Command(Command),
    /// One of the user's own commands, by its place in the settings.
    StepOut(usize),
}

pub struct Keymap(Vec<(Key, Bound)>);

impl Default for Keymap {
    fn default() -> Self {
        let bindings = Command::iter().flat_map(|command| {
            let keys = command.about().keys.split_whitespace();
            keys.map(move |key| (key.parse().expect("default keys are valid"), Bound::Command(command)))
        });
        Self(bindings.collect())
    }
}

impl Keymap {
    /// A command that the user binds loses its default keys, and its new keys lose their default commands.
    pub fn new(settings: &Settings) -> Result<Self, settings::Error> {
        let mut defaults = Self::default().0;
        let mut own = Self(Vec::new());
        for binding in &settings.keys {
            let name = &binding.command;
            let command = name.text.parse().map_err(|_| name.unknown("command", Command::iter().map(Command::name)))?;
            defaults.retain(|&(_, bound)| bound != Bound::Command(command));
            binding.keys.iter().try_for_each(|key| own.bind(key, Bound::Command(command)))?;
        }
        for (place, step) in settings.commands.iter().enumerate() {
            step.key.iter().try_for_each(|key| own.bind(key, Bound::StepOut(place)))?;
        }
        defaults.retain(|&(key, bound)| !own.clashes(key, bound));
        own.0.extend(defaults);
        Ok(own)
    }

    fn bind(&mut self, spelling: &Word, bound: Bound) -> Result<(), settings::Error> {
        let key: Key = spelling.text.parse().map_err(|why: String| spelling.error(why))?;
        if self.clashes(key, bound) {
            return Err(spelling.error(format!("`{key}` is bound twice")));
        }
        self.0.push((key, bound));
        Ok(())
    }

    fn clashes(&self, key: Key, bound: Bound) -> bool {
        self.0.iter().any(|&(each, other)| each == key && other.like().meets(bound.like()))
    }

    pub fn lookup(&self, key: Key, scope: Scope) -> Option<Bound> {
        self.0.iter().find(|&&(each, bound)| each == key && bound.like().applies_in(scope)).map(|&(_, bound)| bound)
    }

    pub fn keys(&self, bound: Bound) -> impl Iterator<Item = Key> {
        self.0.iter().filter(move |&&(_, each)| each == bound).map(|&(key, _)| key)
    }

    /// How to ask for a command: by its first key, or else in the palette.
    pub fn spell(&self, command: Command) -> String {
        self.keys(Bound::Command(command)).next().map_or_else(|| format!(":{}", command.name()), |key| key.to_string())
    }
}

impl Bound {
    /// The command whose scopes it has.
    fn like(self) -> Command {
        match self {
            Self::Command(command) => command,
            Self::StepOut(_) => Command::K9s,
        }
    }
}

#[cfg(test)]
mod tests {
    use itertools::Itertools;

    use super::*;

    #[test]
    fn no_default_key_has_two_meanings_in_one_place() {
        for [(key, bound), (other_key, other)] in Keymap::default().0.into_iter().array_combinations() {
            assert!(key != other_key || !bound.like().meets(other.like()), "{key}: {bound:?} and {other:?}");
        }
    }
}
