//! The user's own commands, run on the selected object.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::document::{Entry, Error, Word};

const FIELDS: [&str; 4] = ["context", "namespace", "kind", "name"];
const SHELLS: [&str; 6] = ["sh", "bash", "dash", "zsh", "ksh", "fish"];

static PLACEHOLDER: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\{([A-Za-z]+)\}").expect("the pattern is valid"));

#[derive(Clone, Debug)]
pub struct StepOut {
    pub name: String,
    pub key: Option<Word>,
    /// The program, then its arguments.
    run: Vec<String>,
}

impl StepOut {
    pub(super) fn read(table: &Entry) -> Result<Self, Error> {
        let (mut name, mut key, mut run) = (None, None, Vec::new());
        for entry in table.table()? {
            match entry.key.text.as_str() {
                "name" => name = Some(entry.text()?),
                "key" => key = Some(entry.word()?),
                "run" => run = entry.words()?,
                _ => return Err(entry.key.unknown("field of a command", ["name", "key", "run"])),
            }
        }
        let (Some(name), Some((program, arguments))) = (name, run.split_first()) else {
            return Err(table.key.error(r#"a command needs a `name` and `run = ["PROGRAM", "ARGUMENT", …]`"#));
        };
        check(program, arguments)?;
        Ok(Self { name, key, run: run.into_iter().map(|word| word.text).collect() })
    }

    /// The program and its arguments for one object. Fails where a name from the cluster would be read as an option.
    pub fn arguments(&self, context: &str, namespace: &str, kind: &str, name: &str) -> Result<Vec<String>, String> {
        let values = [context, namespace, kind, name];
        let value = |found: &Captures| {
            FIELDS.iter().zip(values).find(|(field, _)| **field == &found[1]).map_or("", |pair| pair.1)
        };
        let fill = |written: &String| match PLACEHOLDER.replace_all(written, value) {
            filled if filled.starts_with('-') && !written.starts_with('-') => {
                Err(format!("{} was not run: it would take `{filled}` for an option", self.name))
            }
            filled => Ok(filled.into_owned()),
        };
        self.run.iter().map(fill).collect()
    }
}

fn check(program: &Word, arguments: &[Word]) -> Result<(), Error> {
    if PLACEHOLDER.is_match(&program.text) {
        return Err(program.error(r#"`run` is a list that starts with a fixed program: ["stern", "{name}"]"#));
    }
    for argument in arguments {
        if let Some(found) = PLACEHOLDER.captures_iter(&argument.text).find(|found| !FIELDS.contains(&&found[1])) {
            let mut misspelt = argument.clone();
            misspelt.text = found[1].to_owned();
            return Err(misspelt.unknown("placeholder", FIELDS));
        }
    }
    let is_shell = program.text.rsplit('/').next().is_some_and(|name| SHELLS.contains(&name));
    match arguments.iter().find(|argument| !argument.text.starts_with('-')) {
        Some(script) if is_shell && PLACEHOLDER.is_match(&script.text) => Err(script
            .error(r#"a shell would run cluster text as code; pass it after the script: ["sh", "-c", "echo \"$1\"", "sh", "{name}"]"#)),
        _ => Ok(()),
    }
}
