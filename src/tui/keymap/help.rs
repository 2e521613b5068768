//! The keymap as a page of help.

use itertools::Itertools;

use super::{Bound, Command, Keymap, commands::SECTIONS};
use crate::{
    model::{Entry, Page, State, Text, Title, Tone},
    settings::Settings,
};

const DIGITS: &str = "The keys 1 to 9 go to that kind, that tab, or that line of a menu.";
const LEGEND: [(State, &str); 5] = [
    (State::Failed, "failed"),
    (State::Attention, "needs a person"),
    (State::Unknown, "unknown"),
    (State::Progressing, "progressing"),
    (State::Ok, "ok"),
];

impl Keymap {
    pub fn help(&self, settings: &Settings) -> Page {
        let line = |bound, usage: String, help: &str| {
            let (keys, usage) = (self.keys(bound).join(" "), format!(":{usage}"));
            // A narrow screen has no column of names, and for some commands the name is the only way.
            let [keys, usage] = if keys.is_empty() { [usage, String::new()] } else { [keys, usage] };
            Entry::new([Tone::Accent.on(keys), Tone::Dim.on(usage), help.into()])
        };
        let heading = |title: &str| [Entry::default(), Entry::new([Tone::Heading.on(title)])];
        let mut entries = Vec::new();
        for (section, commands) in SECTIONS {
            entries.extend(heading(section));
            entries.extend(commands.iter().map(|&each| line(Bound::Command(each), usage(each), each.about().help)));
        }
        for (place, step) in settings.commands.iter().enumerate() {
            entries.extend((place == 0).then(|| heading("Your commands")).into_iter().flatten());
            entries.push(line(Bound::StepOut(place), step.name.clone(), "Run it on what is selected"));
        }
        let mut page = Page::default();
        page.paragraph(Text::join(LEGEND.map(|(state, meaning)| state.mark(meaning)), "   "));
        page.paragraph(Tone::Dim.on(DIGITS));
        page.table_under([Title::new(""), Title::optional(""), Title::new("")], entries);
        page
    }
}

fn usage(command: Command) -> String {
    [command.name()].into_iter().chain(command.argument()).join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    const INTRODUCTION: &str = "\
# Keys

<!-- Made from src/tui/keymap/commands.rs by: UPDATE_DOCS=1 cargo test --lib keymap -->

`?` shows this list in the dashboard, and `:` runs a command by its name. To change a command's keys, name it under
`[keys]` in the [settings](settings.md). A key that you bind loses its default meaning there; `ctrl-c` always leaves.

```toml
[keys]
sync = [\"S\", \"ctrl-s\"]
sort = \"o\"
prune = []
```
";

    fn reference() -> String {
        let keymap = Keymap::default();
        let row = |&command: &Command| {
            let keys = keymap.keys(Bound::Command(command)).map(|key| format!("`{key}`")).join(" ");
            format!("| {keys} | `{}` | {} |\n", usage(command), command.about().help)
        };
        let tables = SECTIONS.iter().map(|(section, commands)| {
            format!(
                "\n## {section}\n\n| Keys | Command | What it does |\n|---|---|---|\n{}",
                commands.iter().map(row).join("")
            )
        });
        format!("{INTRODUCTION}\n{DIGITS}\n{}", tables.collect::<String>())
    }

    #[test]
    fn the_key_reference_is_current() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/keys.md");
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(path, reference()).unwrap();
        }
        assert_eq!(std::fs::read_to_string(path).unwrap(), reference(), "run again with UPDATE_DOCS=1");
    }
}
