//! The keymap as a page of help.

use itertools::Itertools;

use super::{Bound, Command, Keymap, commands::SECTIONS};
use crate::{
    model::{Entry, Page, Tone},
    settings::Settings,
};

const DIGITS: &str = "The keys 1 to 9 go to that kind in a list, to that tab in details, and to that line in a menu.";

impl Keymap {
    pub fn help(&self, settings: &Settings) -> Page {
        let line = |bound, name: String, help: &str| {
            let keys = self.keys(bound).join(" ");
            Entry::new([
                Tone::Accent.on(format!("{keys:15}")),
                Tone::Dim.on(format!("{:19}", format!(":{name}"))),
                help.into(),
            ])
        };
        let mut page = Page::note(DIGITS);
        for (section, commands) in SECTIONS {
            page.heading(*section);
            page.table(
                &[],
                commands.iter().map(|&command| line(Bound::Command(command), usage(command), command.about().help)),
            );
        }
        if !settings.commands.is_empty() {
            page.heading("Your commands");
            let steps = settings.commands.iter().enumerate();
            page.table(
                &[],
                steps.map(|(place, step)| line(Bound::StepOut(place), step.name.clone(), "Run it on what is selected")),
            );
        }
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
