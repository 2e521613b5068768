//! Writes block YAML with Go's quoting, key order and line folding, since templates hash and embed the text.

use std::fmt::Write;

use serde_json::{Map, Number, Value};

use super::{order, scalar};
use crate::text::go;

/// Text is folded at the first space past this column.
const WIDTH: usize = 80;
const INDENT: usize = 2;
/// A longer key goes after `? `, on a line of its own.
const MAX_SIMPLE_KEY: usize = 128;

/// One document, ending in a newline.
pub fn write(value: &Value) -> String {
    let mut writer = Writer { out: String::new(), line_start: 0 };
    match value {
        Value::String(text) => writer.text(text, Some(INDENT)),
        other => writer.node(other, 0),
    }
    writer.start_line(0);
    writer.out
}

struct Writer {
    out: String,
    line_start: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Plain,
    Single,
    Double,
    Literal,
}

impl Writer {
    /// Continues the current line; further lines are indented this far.
    fn node(&mut self, value: &Value, indent: usize) {
        match value {
            Value::Null => self.out.push_str("null"),
            Value::Bool(truth) => self.out.push_str(if *truth { "true" } else { "false" }),
            Value::Number(number) => self.number(number),
            Value::String(text) => self.text(text, Some(indent)),
            Value::Array(items) if items.is_empty() => self.out.push_str("[]"),
            Value::Object(entries) if entries.is_empty() => self.out.push_str("{}"),
            Value::Array(items) => self.sequence(items, indent),
            Value::Object(entries) => self.mapping(entries, indent),
        }
    }

    fn sequence(&mut self, items: &[Value], indent: usize) {
        for (at, item) in items.iter().enumerate() {
            if at > 0 {
                self.start_line(indent);
            }
            self.out.push_str("- ");
            self.node(item, indent + INDENT);
        }
    }

    fn mapping(&mut self, entries: &Map<String, Value>, indent: usize) {
        for (at, (key, value)) in order::sorted(entries).into_iter().enumerate() {
            if at > 0 {
                self.start_line(indent);
            }
            if key.len() > MAX_SIMPLE_KEY || key.contains(is_break) {
                self.out.push_str("? ");
                self.text(key, Some(indent + INDENT));
                self.start_line(indent);
                self.out.push_str(": ");
                self.node(value, indent + INDENT);
            } else {
                self.text(key, None);
                self.out.push(':');
                self.after_key(value, indent);
            }
        }
    }

    fn after_key(&mut self, value: &Value, indent: usize) {
        let indent = if value.is_array() { indent } else { indent + INDENT };
        match value {
            Value::Array(items) if !items.is_empty() => self.start_line(indent),
            Value::Object(entries) if !entries.is_empty() => self.start_line(indent),
            _ => self.out.push(' '),
        }
        self.node(value, indent);
    }

    fn number(&mut self, number: &Number) {
        let number = number.as_f64().filter(|_| number.is_f64()).and_then(go::json_number).unwrap_or(number.clone());
        match number.as_f64().filter(|_| number.is_f64()) {
            Some(float) => self.out.push_str(&go::shortest_float(float)),
            None => self.out.push_str(&number.to_string()),
        }
    }

    /// Without an indent, the text stays on one line.
    fn text(&mut self, text: &str, indent: Option<usize>) {
        match style_of(text) {
            Style::Plain => self.folded(text, indent),
            Style::Single => {
                self.out.push('\'');
                self.folded(&text.replace('\'', "''"), indent);
                self.out.push('\'');
            }
            Style::Double => self.double_quoted(text, indent),
            Style::Literal => self.literal(text, indent.unwrap_or(INDENT)),
        }
    }

    /// Only a lone space between words can become a line break.
    fn folded(&mut self, text: &str, indent: Option<usize>) {
        let Some(indent) = indent.filter(|_| self.out.len() - self.line_start + text.len() > WIDTH) else {
            return self.out.push_str(text);
        };
        let mut previous = None;
        for word in text.split(' ') {
            match previous.replace(word) {
                Some(before) if !before.is_empty() && !word.is_empty() && self.is_past_width() => {
                    self.start_line(indent)
                }
                Some(_) => self.out.push(' '),
                None => {}
            }
            self.out.push_str(word);
        }
    }

    fn double_quoted(&mut self, text: &str, indent: Option<usize>) {
        self.out.push('"');
        for (at, letter) in text.char_indices() {
            let starts_gap = letter == ' ' && at > 0 && at + 1 < text.len() && !text[..at].ends_with(' ');
            match indent.filter(|_| starts_gap && self.is_past_width()) {
                Some(indent) => {
                    self.start_line(indent);
                    self.out.extend(text[at + 1..].starts_with(' ').then_some('\\'));
                }
                None => self.escaped(letter),
            }
        }
        self.out.push('"');
    }

    fn escaped(&mut self, letter: char) {
        let short = "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\\u{85}\u{2028}\u{2029}".chars().zip("0abtnvfre\"\\NLP".chars());
        let code = u32::from(letter);
        let _ = match short.into_iter().find(|(each, _)| *each == letter) {
            Some((_, short)) => write!(self.out, "\\{short}"),
            None if is_printable(letter) => self.out.write_char(letter),
            None if code <= 0xff => write!(self.out, "\\x{code:02X}"),
            None if code <= 0xffff => write!(self.out, "\\u{code:04X}"),
            None => write!(self.out, "\\U{code:08X}"),
        };
    }

    fn literal(&mut self, text: &str, indent: usize) {
        self.out.push_str(if text.starts_with([' ', '\n']) { "|2" } else { "|" });
        match text.strip_suffix('\n') {
            None => self.out.push('-'),
            Some(rest) if rest.is_empty() || rest.ends_with('\n') => self.out.push('+'),
            Some(_) => {}
        }
        for line in text.split('\n') {
            self.break_line(if line.is_empty() { 0 } else { indent });
            self.out.push_str(line);
        }
    }

    fn is_past_width(&self) -> bool {
        self.out[self.line_start..].chars().nth(WIDTH).is_some()
    }

    /// A literal block may already have ended its line.
    fn start_line(&mut self, indent: usize) {
        if self.line_start == self.out.len() { self.pad(indent) } else { self.break_line(indent) }
    }

    fn break_line(&mut self, indent: usize) {
        self.out.push('\n');
        self.line_start = self.out.len();
        self.pad(indent);
    }

    fn pad(&mut self, width: usize) {
        self.out.extend(std::iter::repeat_n(' ', width));
    }
}

fn style_of(text: &str) -> Style {
    let is_one_word = text.bytes().all(|byte| byte.is_ascii_graphic());
    if !is_one_word && !text.chars().all(is_printable) {
        Style::Double
    } else if !is_one_word && text.contains('\n') {
        if text.ends_with(' ') || text.contains(" \n") { Style::Double } else { Style::Literal }
    } else if scalar::is_ambiguous(text) {
        Style::Double
    } else if starts_like_syntax(text)
        || text.ends_with([':', ' '])
        || !is_one_word && (text.contains(": ") || text.contains(" #"))
    {
        Style::Single
    } else {
        Style::Plain
    }
}

fn starts_like_syntax(text: &str) -> bool {
    match text.as_bytes() {
        [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..] | [b'-' | b'?'] | [b'-' | b'?', b' ', ..] => true,
        [first, ..] => b" #,[]{}&*!|>'\"%@`".contains(first),
        [] => false,
    }
}

fn is_break(letter: char) -> bool {
    matches!(letter, '\n' | '\r' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Unlike Go, this escapes the two Unicode line separators, which other readers would not take for breaks.
fn is_printable(letter: char) -> bool {
    matches!(letter, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}')
        && !matches!(letter, '\u{feff}' | '\u{2028}' | '\u{2029}')
}
