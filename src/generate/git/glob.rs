//! The three dialects in which a git generator's paths are written, each translated to a regular expression.

use std::{fmt::Write, iter::Peekable, vec::IntoIter};

use regex::bytes::{Regex, RegexBuilder};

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

const NOTHING: &str = "[a&&b]";

impl Glob {
    pub fn new(written: &str, dialect: Dialect) -> Result<Self, Cause> {
        let (magic, pattern) = match dialect {
            Dialect::Directories => (Magic::default(), written.to_owned()),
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
        let translation =
            Translation { rest: units.clone().into_iter().peekable(), dialect, magic, regex: String::new() };
        let source = match translation.run() {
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

fn escaped(unit: char, dialect: Dialect) -> String {
    match u32::from(unit) {
        byte if dialect == Dialect::Pathspec => format!("\\x{byte:02x}"),
        code => format!("\\x{{{code:x}}}"),
    }
}

struct Translation {
    rest: Peekable<IntoIter<char>>,
    dialect: Dialect,
    magic: Magic,
    regex: String,
}

impl Translation {
    /// `None` for a malformed pattern.
    fn run(mut self) -> Option<String> {
        let any = if self.dialect == Dialect::Pathspec && !self.magic.glob { "." } else { "[^/]" };
        let has_braces = self.dialect == Dialect::DoubleStar;
        let (mut open_braces, mut starts_segment) = (0, true);
        // Git takes the plain text off the front of a pattern, so the first wildcard starts what is left.
        let mut is_plain = self.dialect == Dialect::Pathspec;
        while let Some(unit) = self.rest.next() {
            is_plain &= !matches!(unit, '*' | '?' | '[' | '\\');
            match unit {
                '*' => {
                    starts_segment = self.stars(any, starts_segment, open_braces > 0);
                    continue;
                }
                '?' => self.regex += any,
                '[' => self.class()?,
                '{' if has_braces => (open_braces, self.regex) = (open_braces + 1, self.regex + "(?:"),
                ',' if open_braces > 0 => self.regex += "|",
                '}' if open_braces > 0 => (open_braces, self.regex) = (open_braces - 1, self.regex + ")"),
                '}' if has_braces => return None,
                '\\' => self.regex += &escaped(self.rest.next()?, self.dialect),
                _ => self.regex += &escaped(unit, self.dialect),
            }
            starts_segment = is_plain || unit == '/' || (open_braces > 0 && matches!(unit, '{' | ','));
        }
        (open_braces == 0).then_some(self.regex)
    }

    /// Translates a run of stars whose first is taken. Returns whether it took a slash with it.
    fn stars(&mut self, any: &str, starts_segment: bool, in_braces: bool) -> bool {
        let more = std::iter::from_fn(|| self.rest.next_if_eq(&'*')).count();
        let spans =
            starts_segment && if self.dialect == Dialect::DoubleStar { more == 1 } else { self.magic.glob && more > 0 };
        let slash = escaped('/', self.dialect);
        match self.rest.peek() {
            Some('/') if spans => {
                self.rest.next();
                self.regex += "(?:.*/)?";
                return true;
            }
            // Here `a/**` matches `a` too.
            None if spans && self.dialect == Dialect::DoubleStar && self.regex.ends_with(&slash) => {
                self.regex.truncate(self.regex.len() - slash.len());
                self.regex += "(?:/.*)?";
            }
            None if spans => self.regex += ".*",
            Some(',' | '}') if spans && in_braces => self.regex += ".*",
            _ => self.regex += &format!("{any}*"),
        }
        false
    }

    /// Translates `[…]`, whose bracket is taken.
    fn class(&mut self) -> Option<()> {
        let dialect = self.dialect;
        let is_negated =
            self.rest.next_if(|unit| *unit == '^' || (*unit == '!' && dialect != Dialect::Directories)).is_some();
        let (mut members, mut is_first) = (String::from(NOTHING), true);
        loop {
            match self.rest.next()? {
                ']' if !is_first => break,
                ']' if dialect != Dialect::Pathspec => return None,
                '[' if dialect == Dialect::Pathspec && self.rest.peek() == Some(&':') => {
                    let name: String = self.rest.by_ref().take_while(|unit| *unit != ']').collect();
                    let name = name.strip_prefix(':')?.strip_suffix(':')?;
                    write!(members, "[:{}:]", name.chars().all(|unit| unit.is_ascii_lowercase()).then_some(name)?)
                        .ok()?;
                }
                unit => {
                    let low = self.member(unit)?;
                    let is_range = self.rest.peek() == Some(&'-')
                        && (dialect == Dialect::Directories || self.rest.clone().nth(1) != Some(']'));
                    let high = if is_range { self.rest.nth(1).and_then(|unit| self.member(unit))? } else { low };
                    // Git tries a range's first character by itself, even if the range is backwards.
                    let high = if dialect == Dialect::Directories { high } else { high.max(low) };
                    if low <= high {
                        write!(members, "{}-{}", escaped(low, dialect), escaped(high, dialect)).ok()?;
                    }
                }
            }
            is_first = false;
        }
        let class = format!("[{}{members}]", if is_negated { "^" } else { "" });
        let stays_in_segment = dialect == Dialect::DoubleStar || self.magic.glob;
        self.regex += &if stays_in_segment { format!("[{class}&&[^/]]") } else { class };
        Some(())
    }

    fn member(&mut self, unit: char) -> Option<char> {
        match unit {
            '\\' => self.rest.next(),
            '-' | ']' if self.dialect == Dialect::Directories => None,
            _ => Some(unit),
        }
    }
}
