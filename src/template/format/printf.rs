//! Reads a `printf` format. Like Go, it answers a mistake with a marker in the text rather than an error.

use super::{plain, runes, verb::Verb};
use crate::template::{
    budget,
    error::{Error, Result},
    value::Value,
};

/// Go gives up on a larger width or precision.
const MAX_NUMBER: usize = 1_000_000;
/// Rust's own formatting takes no more decimals than this.
const MAX_PRECISION: usize = 60_000;

pub fn printf(format: &[u8], arguments: &[Value]) -> Result<Vec<u8>> {
    let mut printer =
        Printer { rest: format, arguments, next: 0, is_reordered: false, has_bad_index: false, out: Vec::new() };
    while let Some(at) = memchr::memchr(b'%', printer.rest) {
        printer.out.extend_from_slice(&printer.rest[..at]);
        printer.rest = &printer.rest[at + 1..];
        printer.directive()?;
        budget::check_text(printer.out.len())?;
    }
    Ok(printer.finish())
}

struct Printer<'a> {
    rest: &'a [u8],
    arguments: &'a [Value],
    next: usize,
    is_reordered: bool,
    has_bad_index: bool,
    out: Vec<u8>,
}

impl Printer<'_> {
    fn take(&mut self, byte: u8) -> bool {
        self.rest.strip_prefix(&[byte]).map(|rest| self.rest = rest).is_some()
    }

    fn directive(&mut self) -> Result<()> {
        self.has_bad_index = false;
        let mut verb = self.flags();
        self.sizes(&mut verb);
        let Some(rune) = runes(&self.rest[..self.rest.len().min(4)]).next() else {
            self.out.extend(b"%!(NOVERB)");
            return Ok(());
        };
        self.rest = &self.rest[rune.map_or(1, char::len_utf8)..];
        verb.letter = rune.unwrap_or(char::REPLACEMENT_CHARACTER);
        match self.arguments.get(self.next) {
            _ if verb.letter == '%' => self.out.push(b'%'),
            _ if self.has_bad_index => self.out.extend(format!("%!{}(BADINDEX)", verb.letter).bytes()),
            None => self.out.extend(format!("%!{}(MISSING)", verb.letter).bytes()),
            Some(value) => {
                budget::check_text(leaves(verb, value)?.saturating_mul(verb.width + verb.precision.unwrap_or(0)))?;
                verb.write(&mut self.out, value);
                self.next += 1;
            }
        }
        Ok(())
    }

    fn flags(&mut self) -> Verb {
        let (flags, rest) = self.rest.split_at(self.rest.iter().take_while(|byte| b"+-# 0".contains(byte)).count());
        self.rest = rest;
        let [plus, minus, sharp, space, zero] = b"+-# 0".map(|flag| flags.contains(&flag));
        Verb { plus, minus, sharp, space, zero, ..Verb::default() }
    }

    /// The width and precision. An `[n]` may come before a `*` or before the verb, but not before digits.
    fn sizes(&mut self, verb: &mut Verb) {
        let mut indexed = self.index();
        if self.take(b'*') {
            let width = self.star().unwrap_or_else(|| self.mark("%!(BADWIDTH)", 0));
            (verb.width, verb.minus, indexed) = (width.unsigned_abs() as usize, verb.minus || width < 0, false);
        } else if let Some(width) = self.number() {
            verb.width = width;
            self.has_bad_index |= indexed;
        }
        if self.rest.len() > 1 && self.take(b'.') {
            self.has_bad_index |= indexed;
            indexed = self.index();
            if self.take(b'*') {
                verb.precision =
                    self.star().and_then(|size| size.try_into().ok()).or_else(|| self.mark("%!(BADPREC)", None));
                indexed = false;
            } else {
                verb.precision = self.number().or(Some(0));
            }
        }
        if !indexed {
            self.index();
        }
    }

    fn mark<T>(&mut self, marker: &str, fallback: T) -> T {
        self.out.extend(marker.bytes());
        fallback
    }

    fn number(&mut self) -> Option<usize> {
        let (digits, rest) = self.rest.split_at(self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count());
        let number = decimal(digits);
        self.rest = if number.is_none() && !digits.is_empty() { &[] } else { rest };
        number
    }

    fn star(&mut self) -> Option<i64> {
        let argument = self.arguments.get(self.next)?;
        self.next += 1;
        match argument {
            Value::Int(size, _) if size.unsigned_abs() as usize <= MAX_NUMBER => Some(*size),
            _ => None,
        }
    }

    /// Whether there was a well-formed `[n]`.
    fn index(&mut self) -> bool {
        if !self.take(b'[') {
            return false;
        }
        self.is_reordered = true;
        let end = memchr::memchr(b']', self.rest).filter(|_| self.rest.len() > 1);
        let number = end.and_then(|end| decimal(&self.rest[..end]));
        self.rest = &self.rest[end.map_or(0, |end| end + 1)..];
        match number.filter(|number| (1..=self.arguments.len()).contains(number)) {
            Some(number) => self.next = number - 1,
            None => self.has_bad_index = true,
        }
        number.is_some()
    }

    fn finish(mut self) -> Vec<u8> {
        self.out.extend_from_slice(self.rest);
        let extra = if self.is_reordered { &[] } else { &self.arguments[self.next..] };
        for (at, value) in extra.iter().enumerate() {
            self.out.extend(if at == 0 { "%!(EXTRA " } else { ", " }.bytes());
            if !value.is_null() {
                self.out.extend([value.type_name(), "="].concat().bytes());
            }
            plain(&mut self.out, value);
        }
        self.out.extend(extra.first().map(|_| b')'));
        self.out
    }
}

fn decimal(digits: &[u8]) -> Option<usize> {
    let add = |number: usize, digit: &u8| {
        (digit.is_ascii_digit() && number <= MAX_NUMBER).then(|| number * 10 + usize::from(digit - b'0'))
    };
    digits.iter().try_fold(0, add).filter(|_| !digits.is_empty())
}

/// How many values the verb would pad. Fails where Go prints an address, a struct's insides or a float's bits.
fn leaves(verb: Verb, value: &Value) -> Result<usize> {
    let unsupported = || Err(Error::unsupported(format!("this use of %{} on a {}", verb.letter, value.type_name())));
    match value {
        _ if verb.letter == 'T' => Ok(1),
        Value::List(_) | Value::Dict(_) if matches!(verb.letter, 'p' | 'w') => unsupported(),
        Value::List(list) => list.items.iter().map(|item| leaves(verb, item)).sum(),
        Value::Dict(dict) => dict.entries().values().map(|each| Ok(leaves(verb, each)? + 1)).sum(),
        Value::Float(_) if matches!(verb.letter, 'b' | 'x' | 'X') || verb.precision > Some(MAX_PRECISION) => {
            unsupported()
        }
        Value::Time(_) | Value::Version { .. } if !verb.uses_names() => unsupported(),
        Value::Raw(_) if verb.plus || verb.sharp || verb.width > 0 => unsupported(),
        _ => Ok(1),
    }
}
