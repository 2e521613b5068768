//! Writes one value under one `printf` verb, such as `%-8.3s`.

use super::{
    float, is_printable,
    quote::{can_backquote, quote},
    runes,
};
use crate::template::{
    functions::time::{MONTHS, WEEKDAYS},
    value::{Dict, IntType, List, Value},
};

#[derive(Clone, Copy, Default)]
pub struct Verb {
    pub letter: char,
    pub plus: bool,
    pub minus: bool,
    pub sharp: bool,
    pub space: bool,
    pub zero: bool,
    pub width: usize,
    pub precision: Option<usize>,
}

impl Verb {
    pub fn new(letter: char) -> Self {
        Self { letter, ..Self::default() }
    }

    /// `%#v`.
    fn is_go_syntax(self) -> bool {
        self.sharp && self.letter == 'v'
    }

    pub fn write(self, out: &mut Vec<u8>, value: &Value) {
        let fits = match value {
            Value::Missing | Value::Nil => matches!(self.letter, 'v' | 'T').then(|| self.pad(out, b"<nil>")),
            _ if self.letter == 'T' => self.text_as(out, 's', value.type_name().as_bytes()),
            Value::Bool(truth) => matches!(self.letter, 'v' | 't').then(|| self.pad(out, truth.to_string().as_bytes())),
            Value::Int(number, IntType::Month) if self.uses_names() => self.name(out, &MONTHS, number - 1),
            Value::Int(number, IntType::Weekday) if self.uses_names() => self.name(out, &WEEKDAYS, *number),
            Value::Int(number, IntType::Uint8 | IntType::Uint64) if self.is_go_syntax() => {
                Self { letter: 'x', ..self }.int(out, *number)
            }
            Value::Int(number, _) => self.int(out, *number),
            Value::Float(number) => self.float(out, *number),
            Value::Text(text) => self.text(out, text),
            Value::List(list) => return self.list(out, list),
            Value::Dict(dict) => return self.dict(out, dict),
            Value::Time(time) => self.text(out, time.to_string().as_bytes()),
            Value::Version { version, .. } => self.text(out, version.to_string().as_bytes()),
            Value::Raw(json) => return self.raw(out, json),
        };
        if fits.is_none() {
            self.misfit(out, value);
        }
    }

    /// Go answers a verb that does not suit the value with `%!d(string=x)`.
    fn misfit(self, out: &mut Vec<u8>, value: &Value) {
        out.extend(format!("%!{}({}", self.letter, value.type_name()).bytes());
        match value {
            Value::Missing | Value::Nil => {}
            // The flags still apply, but not as they would to a `%v` that was asked for.
            Value::Int(number, _) => drop(Self { letter: 'd', ..self }.int(after(out, b'='), *number)),
            Value::Float(number) => drop(Self { letter: 'g', ..self }.float(after(out, b'='), *number)),
            _ => Self { letter: 'v', sharp: false, ..self }.write(after(out, b'='), value),
        }
        out.push(b')');
    }

    pub fn uses_names(self) -> bool {
        matches!(self.letter, 'v' | 's' | 'q' | 'x' | 'X') && !self.is_go_syntax()
    }

    fn name(self, out: &mut Vec<u8>, names: &[&str], at: i64) -> Option<()> {
        self.text(out, names.get(usize::try_from(at).ok()?)?.as_bytes())
    }

    fn pad(self, out: &mut Vec<u8>, text: &[u8]) {
        let missing = if self.width == 0 { 0 } else { self.width.saturating_sub(runes(text).count()) };
        let (before, after) = if self.minus { (0, missing) } else { (missing, 0) };
        out.extend(std::iter::repeat_n(if self.zero { b'0' } else { b' ' }, before));
        out.extend_from_slice(text);
        out.extend(std::iter::repeat_n(b' ', after));
    }

    fn pad_with_spaces(self, out: &mut Vec<u8>, text: &str) {
        Self { zero: false, ..self }.pad(out, text.as_bytes());
    }

    fn sign(self, is_negative: bool) -> &'static str {
        match (is_negative, self.plus && self.letter != 'v', self.space) {
            (true, ..) => "-",
            (_, true, _) => "+",
            (.., true) => " ",
            _ => "",
        }
    }

    /// How many digits the `0` flag asks for.
    fn zero_width(self, sign: &str) -> usize {
        if self.zero && !self.minus { self.width.saturating_sub(sign.len()) } else { 0 }
    }

    fn int(self, out: &mut Vec<u8>, number: i64) -> Option<()> {
        let size = number.unsigned_abs();
        let (digits, prefix) = match self.letter {
            'v' | 'd' => (size.to_string(), ""),
            'b' => (format!("{size:b}"), "0b"),
            'o' | 'O' => (format!("{size:o}"), "0"),
            'x' => (format!("{size:x}"), "0x"),
            'X' => (format!("{size:X}"), "0X"),
            _ => return self.character(out, number),
        };
        if self.precision == Some(0) && number == 0 {
            self.pad_with_spaces(out, "");
            return Some(());
        }
        let sign = self.sign(number < 0);
        let digits = zero_padded(&digits, self.precision.unwrap_or(self.zero_width(sign)));
        let prefix = if self.sharp && !(prefix == "0" && digits.starts_with('0')) { prefix } else { "" };
        self.pad_with_spaces(out, &[sign, if self.letter == 'O' { "0o" } else { "" }, prefix, &digits].concat());
        Some(())
    }

    fn character(self, out: &mut Vec<u8>, number: i64) -> Option<()> {
        let valid = u32::try_from(number).ok().and_then(char::from_u32);
        let letter = valid.unwrap_or(char::REPLACEMENT_CHARACTER).to_string();
        match self.letter {
            'c' => self.pad(out, letter.as_bytes()),
            'q' => self.pad(out, quote(letter.as_bytes(), '\'', self.plus).as_bytes()),
            'U' => {
                let shown =
                    if self.sharp && valid.is_some_and(is_printable) { format!(" '{letter}'") } else { String::new() };
                let code = zero_padded(&format!("{number:04X}"), self.precision.unwrap_or(0));
                self.pad_with_spaces(out, &format!("U+{code}{shown}"));
            }
            _ => return None,
        }
        Some(())
    }

    fn float(self, out: &mut Vec<u8>, number: f64) -> Option<()> {
        if !"veEfFgG".contains(self.letter) {
            return None;
        }
        let sign = self.sign(number.is_sign_negative() && !number.is_nan());
        let digits = if number.is_nan() {
            "NaN".to_owned()
        } else if number.is_infinite() {
            if sign.is_empty() { "+Inf" } else { "Inf" }.to_owned()
        } else {
            let digits = float::digits(number.abs(), self.letter, self.precision, self.sharp && !self.is_go_syntax());
            zero_padded(&digits, self.zero_width(sign))
        };
        self.pad_with_spaces(out, &[sign, &digits].concat());
        Some(())
    }

    fn text(self, out: &mut Vec<u8>, text: &[u8]) -> Option<()> {
        match self.letter {
            'v' if self.sharp => Self { sharp: false, plus: false, ..self }.text_as(out, 'q', text),
            letter => self.text_as(out, letter, text),
        }
    }

    fn text_as(self, out: &mut Vec<u8>, letter: char, text: &[u8]) -> Option<()> {
        let length = |count| runes(text).take(count).map(|rune| rune.map_or(1, char::len_utf8)).sum();
        let cut = &text[..self.precision.map_or(text.len(), length)];
        match letter {
            'v' | 's' => self.pad(out, cut),
            'q' if self.sharp && can_backquote(cut) => self.pad(out, &[b"`", cut, b"`"].concat()),
            'q' => self.pad(out, quote(cut, '"', self.plus).as_bytes()),
            'x' => self.pad(out, self.hex(text).as_bytes()),
            'X' => self.pad(out, self.hex(text).to_ascii_uppercase().as_bytes()),
            _ => return None,
        }
        Some(())
    }

    fn hex(self, text: &[u8]) -> String {
        let pair = |(at, byte): (usize, &u8)| {
            let gap = if self.space && at > 0 { " " } else { "" };
            format!("{gap}{}{byte:02x}", if self.sharp && (self.space || at == 0) { "0x" } else { "" })
        };
        text.iter().take(self.precision.unwrap_or(usize::MAX)).enumerate().map(pair).collect()
    }

    fn list(self, out: &mut Vec<u8>, list: &List) {
        if self.is_go_syntax() && list.is_nil {
            return out.extend([list.type_name, "(nil)"].concat().bytes());
        }
        self.enclosed(out, list.type_name, "[", &list.items, |out, item| self.inner(out, item));
    }

    fn dict(self, out: &mut Vec<u8>, dict: &Dict) {
        self.enclosed(out, dict.type_name, "map[", dict.entries().iter(), |out, (key, value)| {
            self.write(out, &Value::Text(key.clone()));
            self.inner(after(out, b':'), value);
        });
    }

    fn enclosed<I: IntoIterator>(
        self,
        out: &mut Vec<u8>,
        type_name: &str,
        opening: &str,
        items: I,
        write: impl Fn(&mut Vec<u8>, I::Item),
    ) {
        let (opening, gap, closing) =
            if self.is_go_syntax() { ([type_name, "{"], ", ", b'}') } else { (["", opening], " ", b']') };
        out.extend(opening.concat().bytes());
        for (at, item) in items.into_iter().enumerate() {
            out.extend(gap.bytes().filter(|_| at > 0));
            write(out, item);
        }
        out.push(closing);
    }

    /// A null inside a list or map ignores the verb.
    fn inner(self, out: &mut Vec<u8>, value: &Value) {
        match value.is_null() {
            true if self.is_go_syntax() => out.extend(b"interface {}(nil)"),
            true => out.extend(b"<nil>"),
            false => self.write(out, value),
        }
    }

    /// A struct whose one field is a slice of bytes.
    fn raw(self, out: &mut Vec<u8>, json: &str) {
        out.push(b'{');
        if self.letter == 'v' || self.text(out, json.as_bytes()).is_none() {
            self.write(out, &Value::list("[]uint8", json.bytes().map(|byte| Value::Int(byte.into(), IntType::Uint8))));
        }
        out.push(b'}');
    }
}

fn after(out: &mut Vec<u8>, byte: u8) -> &mut Vec<u8> {
    out.push(byte);
    out
}

fn zero_padded(digits: &str, width: usize) -> String {
    "0".repeat(width.saturating_sub(digits.len())) + digits
}
