//! JSON with Go's escapes and numbers, of strings that may not be UTF-8, which serde_json cannot write.

use super::runes;
use crate::{
    template::{
        budget,
        error::{Error, Result},
        value::Value,
    },
    text::go,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Compact,
    Indented,
    /// Compact, leaving `<`, `>` and `&` alone.
    Raw,
}

pub fn encode(value: &Value, style: Style) -> Result<String> {
    let mut encoder = Encoder { out: String::new(), style };
    encoder.value(value, 0)?;
    Ok(encoder.out)
}

struct Encoder {
    out: String,
    style: Style,
}

impl Encoder {
    fn value(&mut self, value: &Value, depth: usize) -> Result<()> {
        match value {
            Value::Missing | Value::Nil => self.out.push_str("null"),
            Value::Bool(truth) => self.out.push_str(&truth.to_string()),
            Value::Int(number, _) => self.out.push_str(&number.to_string()),
            Value::Float(number) => self.out.push_str(&float(*number)?),
            Value::Text(text) => self.text(text),
            Value::Time(time) => self.text(time.format("2006-01-02T15:04:05.999999999Z07:00").as_bytes()),
            Value::Version { version, .. } => self.text(version.to_string().as_bytes()),
            Value::Raw(json) => self.value(&decode(json.as_bytes())?, depth)?,
            Value::List(list) if list.is_nil => self.out.push_str("null"),
            Value::Dict(dict) if dict.is_nil() => self.out.push_str("null"),
            Value::List(list) => self.members(['[', ']'], list.items.iter().map(|item| (None, item)), depth)?,
            Value::Dict(dict) => {
                self.members(['{', '}'], dict.entries().iter().map(|(key, each)| (Some(&**key), each)), depth)?
            }
        }
        budget::check_text(self.out.len())
    }

    fn members<'a>(
        &mut self,
        [open, close]: [char; 2],
        members: impl Iterator<Item = (Option<&'a [u8]>, &'a Value)>,
        depth: usize,
    ) -> Result<()> {
        self.out.push(open);
        let start = self.out.len();
        for (key, member) in members {
            self.out.extend((self.out.len() > start).then_some(','));
            self.new_line(depth + 1);
            if let Some(key) = key {
                self.text(key);
                self.out.push_str(if self.style == Style::Indented { ": " } else { ":" });
            }
            self.value(member, depth + 1)?;
        }
        if self.out.len() > start {
            self.new_line(depth);
        }
        self.out.push(close);
        Ok(())
    }

    fn new_line(&mut self, depth: usize) {
        if self.style == Style::Indented {
            self.out.push('\n');
            self.out.extend(std::iter::repeat_n("  ", depth));
        }
    }

    fn text(&mut self, text: &[u8]) {
        self.out.push('"');
        for rune in runes(text) {
            match rune {
                Err(_) => self.out.push_str("\\ufffd"),
                Ok(letter @ ('"' | '\\')) => self.out.extend(['\\', letter]),
                Ok(letter @ ('\x08'..='\n' | '\x0c' | '\r')) => {
                    self.out.extend(['\\', b"btn fr"[letter as usize - 8].into()])
                }
                Ok(letter @ ('<' | '>' | '&')) if self.style == Style::Raw => self.out.push(letter),
                Ok(letter @ (..' ' | '<' | '>' | '&' | '\u{2028}' | '\u{2029}')) => {
                    self.out += &format!("\\u{:04x}", u32::from(letter))
                }
                Ok(letter) => self.out.push(letter),
            }
        }
        self.out.push('"');
    }
}

fn float(number: f64) -> Result<String> {
    if !number.is_finite() {
        return Err(Error::failed(format!("JSON has no number {number}")));
    }
    Ok(match go::split_exponent(&go::scientific(number)) {
        (_, -6..21) => go::positional(number),
        (digits, exponent) => format!("{digits}e{exponent:+}"),
    })
}

pub fn decode(text: &[u8]) -> Result<Value> {
    match serde_json::from_str(&super::lossy(text.to_vec())) {
        Ok(json) => Ok(from_json(&json)),
        // Go nests far deeper, and mends half a surrogate pair.
        Err(error)
            if ["recursion limit", "surrogate", "hex escape"].iter().any(|cause| error.to_string().contains(cause)) =>
        {
            Err(Error::unsupported(error))
        }
        Err(error) => Err(Error::failed(error)),
    }
}

pub fn from_json(json: &serde_json::Value) -> Value {
    Value::from(&crate::template::Param::from(json))
}
