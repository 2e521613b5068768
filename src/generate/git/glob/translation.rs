//! A pattern's wildcards, classes and braces as a regular expression.

use std::{fmt::Write, iter::Peekable, vec::IntoIter};

use super::{Dialect, Magic};

/// A class with no member.
pub const NOTHING: &str = "[a&&b]";

/// `None` for a malformed pattern.
pub(super) fn translate(units: Vec<char>, dialect: Dialect, magic: Magic) -> Option<String> {
    Translation { rest: units.into_iter().peekable(), dialect, magic, regex: String::new() }.run()
}

pub fn escaped(unit: char, dialect: Dialect) -> String {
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
                    starts_segment = self.stars(any, starts_segment);
                    continue;
                }
                '?' => self.regex += any,
                '[' => self.class()?,
                '{' if has_braces => {
                    open_braces += 1;
                    self.regex += "(?:";
                }
                // The controller never tries an empty last alternative.
                ',' if open_braces > 0 && self.rest.peek() == Some(&'}') => {}
                ',' if open_braces > 0 => self.regex += "|",
                '}' if open_braces > 0 => {
                    open_braces -= 1;
                    self.regex += ")";
                }
                '}' if has_braces => return None,
                '\\' => self.regex += &escaped(self.rest.next()?, self.dialect),
                _ => self.regex += &escaped(unit, self.dialect),
            }
            starts_segment = is_plain || unit == '/';
        }
        (open_braces == 0).then_some(self.regex)
    }

    /// Translates a run of stars whose first is taken. Returns whether it took a slash with it.
    fn stars(&mut self, any: &str, starts_segment: bool) -> bool {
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
