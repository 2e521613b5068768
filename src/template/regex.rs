//! Translates Go's regular expressions for the regex crate, which would take `\w` to include any script, and `{`,
//! `[[`, `&&` and `\<` for syntax where Go takes them for text.

use std::str::Chars;

use ::regex::{Regex, RegexBuilder};

use super::error::{Error, Result};

const MAX_REPEAT: u32 = 1000;
const MAX_COMPILED_BYTES: usize = 2 << 20;

pub fn compile(pattern: &str) -> Result<Regex> {
    let invalid = |cause: &str| Error::failed(format!("the regular expression {pattern:?} is invalid: {cause}"));
    let translated = Translation { rest: pattern.chars(), out: String::new() }.run().map_err(invalid)?;
    RegexBuilder::new(&translated).size_limit(MAX_COMPILED_BYTES).build().map_err(|error| match error {
        ::regex::Error::Syntax(report) if !report.contains("duplicate") && !report.contains("nested") => {
            invalid(report.rsplit("error: ").next().unwrap_or_default())
        }
        _ => Error::unsupported(format!("the regular expression {pattern:?} is too large, or repeats a group's name")),
    })
}

struct Translation<'a> {
    rest: Chars<'a>,
    out: String,
}

type Step<T = ()> = std::result::Result<T, &'static str>;

/// What a backslash introduces.
enum Escaped {
    Letter(char),
    Class(String),
}

impl<'a> Translation<'a> {
    fn take(&mut self, prefix: &str) -> bool {
        self.rest.as_str().strip_prefix(prefix).map(|rest| self.rest = rest.chars()).is_some()
    }

    /// Skips the end mark too.
    fn take_until(&mut self, end: &str) -> Option<&'a str> {
        let (taken, rest) = self.rest.as_str().split_once(end)?;
        self.rest = rest.chars();
        Some(taken)
    }

    fn literal(&mut self, letter: char) {
        self.out += &format!(r"\x{{{:x}}}", u32::from(letter));
    }

    fn run(mut self) -> Step<String> {
        let mut follows_repeat = false;
        while let Some(letter) = self.rest.next() {
            let repeats = self.repetition(letter)?;
            match letter {
                _ if repeats && follows_repeat => return Err("invalid nested repetition operator"),
                _ if repeats => {}
                '\\' => self.escape()?,
                '[' => self.class()?,
                '(' if self.take("?") => self.group()?,
                '{' | '}' | ']' => self.literal(letter),
                _ => self.out.push(letter),
            }
            follows_repeat = repeats;
        }
        Ok(self.out)
    }

    /// Copies a repetition, if this letter starts one.
    fn repetition(&mut self, letter: char) -> Step<bool> {
        match letter {
            '*' | '+' | '?' => self.out.push(letter),
            '{' => {
                let ahead = self.rest.as_str();
                let after = ahead.trim_start_matches(|each: char| each.is_ascii_digit() || each == ',');
                let bounds = &ahead[..ahead.len() - after.len()];
                let (least, most) = bounds.split_once(',').unwrap_or((bounds, ""));
                let is_count = |count: &str| {
                    count == "0" || count.starts_with(|first| matches!(first, '1'..='9')) && !count.contains(',')
                };
                if !after.starts_with('}') || !is_count(least) || !(most.is_empty() || is_count(most)) {
                    return Ok(false);
                }
                if [least, most]
                    .iter()
                    .any(|count| !count.is_empty() && !count.parse().is_ok_and(|count: u32| count <= MAX_REPEAT))
                {
                    return Err("invalid repeat count");
                }
                self.out += &format!("{{{bounds}}}");
                self.rest = after[1..].chars();
            }
            _ => return Ok(false),
        }
        if self.take("?") {
            self.out.push('?');
        }
        Ok(true)
    }

    fn group(&mut self) -> Step {
        let ahead = self.rest.as_str();
        let is_named = ahead.starts_with("P<") || ahead.starts_with('<');
        if !is_named && !ahead.trim_start_matches(['i', 'm', 's', 'U', '-']).starts_with([':', ')']) {
            return Err("invalid or unsupported Perl syntax");
        }
        self.out += "(?";
        Ok(())
    }

    fn escape(&mut self) -> Step {
        if self.take("Q") {
            let quoted =
                self.take_until(r"\E").unwrap_or_else(|| std::mem::replace(&mut self.rest, "".chars()).as_str());
            quoted.chars().for_each(|letter| self.literal(letter));
        } else if let Some(anchor) = ["b", "B", "A", "z"].into_iter().find(|anchor| self.take(anchor)) {
            self.out += &format!(r"(?-u:\{anchor})");
        } else {
            match self.escaped()? {
                Escaped::Letter(letter) => self.literal(letter),
                Escaped::Class(class) => self.out += &class,
            }
        }
        Ok(())
    }

    fn escaped(&mut self) -> Step<Escaped> {
        const INVALID: &str = "invalid escape sequence";
        let letter = self.rest.next().ok_or("trailing backslash")?;
        let ascii =
            |members: &str| Ok(Escaped::Class(format!("[{}{members}]", if letter.is_uppercase() { "^" } else { "" })));
        let code = match letter {
            'd' | 'D' => return ascii("0-9"),
            'w' | 'W' => return ascii("0-9A-Za-z_"),
            's' | 'S' => return ascii(r"\t\n\f\r "),
            'p' | 'P' => return self.property(letter == 'P').ok_or("invalid character class range"),
            'x' if self.take("{") => self.take_until("}").and_then(|digits| u32::from_str_radix(digits, 16).ok()),
            'x' => self.digits(0, 16, 2..=2),
            '0' => self.digits(0, 8, 0..=2),
            '1'..='7' => self.digits(u32::from(letter) - u32::from('0'), 8, 1..=2),
            _ if letter.is_ascii() && !letter.is_ascii_alphanumeric() => Some(letter.into()),
            _ => "a tnvfr".find(letter).map(|at| 7 + at as u32),
        };
        code.and_then(char::from_u32).map(Escaped::Letter).ok_or(INVALID)
    }

    fn digits(&mut self, start: u32, radix: u32, count: std::ops::RangeInclusive<usize>) -> Option<u32> {
        let digits: Vec<u32> = self.rest.clone().take(*count.end()).map_while(|digit| digit.to_digit(radix)).collect();
        self.rest = self.rest.as_str()[digits.len()..].chars();
        count.contains(&digits.len()).then(|| digits.iter().fold(start, |code, digit| code * radix + digit))
    }

    fn property(&mut self, is_negated: bool) -> Option<Escaped> {
        let name = if self.take("{") { self.take_until("}")?.to_owned() } else { self.rest.next()?.to_string() };
        let letter = if is_negated == name.starts_with('^') { 'p' } else { 'P' };
        Some(Escaped::Class(format!(r"\{letter}{{{}}}", name.trim_start_matches('^'))))
    }

    fn class(&mut self) -> Step {
        let opening = if self.take("^") { "[^" } else { "[" };
        self.out += opening;
        // A `]` that comes first is a member.
        self.member()?;
        while !self.take("]") {
            self.member()?;
        }
        self.out.push(']');
        Ok(())
    }

    fn member(&mut self) -> Step {
        if self.rest.as_str().strip_prefix("[:").is_some_and(|rest| rest.contains(":]")) && self.take("[:") {
            const NAMES: &str = "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit";
            let is_known = |name: &&str| NAMES.split(' ').any(|known| known == name.strip_prefix('^').unwrap_or(name));
            let name = self.take_until(":]").filter(is_known).ok_or("invalid character class range")?;
            self.out += &format!("[:{name}:]");
            return Ok(());
        }
        match self.class_letter()? {
            Escaped::Class(class) => self.out += &class,
            Escaped::Letter(low) => {
                self.literal(low);
                if !self.rest.as_str().starts_with("-]") && self.take("-") {
                    let Escaped::Letter(high) = self.class_letter()? else {
                        return Err("invalid character class range");
                    };
                    self.out.push('-');
                    self.literal(high);
                }
            }
        }
        Ok(())
    }

    fn class_letter(&mut self) -> Step<Escaped> {
        match self.rest.next().ok_or("missing closing ]")? {
            '\\' => self.escaped(),
            letter => Ok(Escaped::Letter(letter)),
        }
    }
}
