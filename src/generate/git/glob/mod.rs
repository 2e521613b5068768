//! The three dialects in which a git generator's paths are written, each translated to a regular expression.
//! globset is none of them: it differs on `[!a]`, braces, `**` and characters beyond ASCII.

#[cfg(test)]
mod tests;
mod translation;

use std::sync::LazyLock;

use regex::bytes::{Regex, RegexBuilder};

use self::translation::{NOTHING, escaped, translate};
use crate::generate::Cause;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// Go's `path.Match`.
    Directories,
    /// What `git ls-files` takes: the default for files.
    Pathspec,
    /// Files under the controller's new globbing.
    DoubleStar,
}

pub struct Glob {
    pub(super) dialect: Dialect,
    /// Without a pathspec's magic.
    pattern: String,
    regex: Regex,
    magic: Magic,
}

/// What `:(…)` in front of a pathspec asks for.
#[derive(Clone, Copy, Default)]
struct Magic {
    glob: bool,
    literal: bool,
    any_case: bool,
    exclude: bool,
}

impl Glob {
    pub fn new(written: &str, dialect: Dialect) -> Result<Self, Cause> {
        let (magic, pattern) = match dialect {
            Dialect::Directories => (Magic::default(), written.to_owned()),
            Dialect::DoubleStar if is_erratic(written) => {
                return Err(Cause::unknown(format!(
                    "what the controller finds for the pattern {written} is not known"
                )));
            }
            Dialect::DoubleStar => (Magic::default(), cleaned(written)?.trim_end_matches('/').to_owned()),
            Dialect::Pathspec => match Magic::split(written)? {
                (_, path) if path.starts_with('/') => return Err(outside(written)),
                (magic, path) => (magic, cleaned(path)?),
            },
        };
        // Git compares bytes, so there each byte stands for a character.
        let is_git = dialect == Dialect::Pathspec;
        let units: Vec<char> =
            if is_git { pattern.bytes().map(char::from).collect() } else { pattern.chars().collect() };
        let source = match translate(units.clone(), dialect, magic) {
            // A pathspec also names a file, or a directory with all that is in it, letter for letter.
            wild if is_git => {
                let below = if pattern.is_empty() || pattern.ends_with('/') { ".*" } else { "(?:/.*)?" };
                let exact: String = units.iter().map(|unit| escaped(*unit, dialect)).collect();
                format!("{exact}{below}|{}", wild.filter(|_| !magic.literal).as_deref().unwrap_or(NOTHING))
            }
            Some(wild) => wild,
            None => return Err(Cause::Fails(format!("the pattern {written} is malformed"))),
        };
        let regex =
            RegexBuilder::new(&format!("(?s)^(?:{source})$")).unicode(!is_git).case_insensitive(magic.any_case).build();
        let regex = regex.map_err(|_| Cause::unknown("the pattern is too complex"))?;
        Ok(Self { dialect, pattern, regex, magic })
    }

    pub fn matches(&self, path: &str) -> bool {
        self.regex.is_match(path.as_bytes()) != self.magic.exclude
    }

    /// Whether it ends in `/**` under the new globbing, which finds nothing unless it finds a directory.
    pub(super) fn needs_directory(&self) -> bool {
        self.dialect == Dialect::DoubleStar && self.pattern.ends_with("/**")
    }

    /// What every match starts with.
    pub(super) fn prefix(&self) -> &str {
        let plain = self.pattern.split(['*', '?', '[', '{', '\\']).next().unwrap_or_default();
        if self.magic.any_case || self.magic.exclude { "" } else { plain.trim_end_matches('/') }
    }

    /// Whether something inside this directory could match.
    pub(super) fn reaches_into(&self, directory: &str) -> bool {
        let mut segments = self.pattern.split('/');
        for name in directory.split('/') {
            match segments.next().map(|segment| (segment, Self::new(segment, self.dialect))) {
                None => return false,
                Some(("**", _)) if self.dialect == Dialect::DoubleStar => return true,
                Some((_, Ok(glob))) if !glob.matches(name) => return false,
                Some(_) => {}
            }
        }
        segments.next().is_some()
    }
}

impl Magic {
    fn split(written: &str) -> Result<(Self, &str), Cause> {
        let mut magic = Self::default();
        let Some(rest) = written.strip_prefix(':') else { return Ok((magic, written)) };
        let Some(long) = rest.strip_prefix('(') else {
            let path = rest.trim_start_matches(['/', '!', '^']);
            if path.starts_with(|sign| r##""#%&',-;<=>@_`~"##.contains(sign)) {
                return Err(Cause::Fails(format!("{written} starts with pathspec magic that git does not know")));
            }
            magic.exclude = rest[..rest.len() - path.len()].contains(['!', '^']);
            return Ok((magic, path.strip_prefix(':').unwrap_or(path)));
        };
        let (words, path) =
            long.split_once(')').ok_or_else(|| Cause::Fails(format!("{written} lacks a closing parenthesis")))?;
        for word in words.split(',') {
            match word {
                "glob" => magic.glob = true,
                "literal" => magic.literal = true,
                "icase" => magic.any_case = true,
                "exclude" => magic.exclude = true,
                "top" | "" => {}
                _ => return Err(Cause::unknown(format!("the pathspec magic {word} is not supported"))),
            }
        }
        Ok((magic, path))
    }
}

/// Whether the pattern is of a form in which the controller's library departs from its own syntax.
fn is_erratic(pattern: &str) -> bool {
    const FORMS: [&str; 6] = [
        r"\*\*\*",
        r"\*\*[{,}]|[{,}]\*\*|\*\{(?:[^}]*,)?\*|\*\}\*", // a `**` that meets a brace, or that braces put together
        r"\{\}|/[,}]|[{,]/",                             // no alternative, or one with a slash at an end
        r"\\[^*?\[\]{}]",                                // a needless escape
        r"\[[^\]]*[/{}]",                                // a slash or a brace in a class
        r"^[^{]*[^\\{]\}|^\}",                           // a brace that closes nothing
    ];
    static ERRATIC: LazyLock<Regex> = LazyLock::new(|| Regex::new(&FORMS.join("|")).expect("the pattern is valid"));
    ERRATIC.is_match(pattern.as_bytes())
}

/// Resolves `.`, `..` and doubled slashes, and keeps a final slash.
fn cleaned(path: &str) -> Result<String, Cause> {
    let mut kept = Vec::new();
    for segment in path.split('/') {
        match segment {
            "" | "." => {}
            ".." => drop(kept.pop().ok_or_else(|| outside(path))?),
            _ => kept.push(segment),
        }
    }
    let is_directory = !kept.is_empty() && matches!(path.rsplit('/').next(), Some("" | "." | ".."));
    Ok(kept.join("/") + if is_directory { "/" } else { "" })
}

fn outside(path: &str) -> Cause {
    Cause::Fails(format!("the pattern {path} is outside the repository"))
}
