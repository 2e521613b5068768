//! Go's number, character and string constants. Each function also returns how many bytes it read.

use super::{Literal, lexer::malformed};
use crate::{
    template::error::{Error, Result},
    text::go::parse_int,
};

pub fn number(text: &str) -> Result<(Literal, usize)> {
    let is_hex = text.trim_start_matches(['+', '-']).get(..2).is_some_and(|prefix| prefix.eq_ignore_ascii_case("0x"));
    let exponent = if is_hex { ['p', 'P'] } else { ['e', 'E'] };
    let continues = |at: usize, letter: char| match letter {
        '+' | '-' => at == 0 || text[..at].ends_with(exponent),
        _ => letter.is_alphanumeric() || letter == '.' || letter == '_',
    };
    let length = text.char_indices().find(|(at, letter)| !continues(*at, *letter)).map_or(text.len(), |(at, _)| at);
    let written = &text[..length];
    let float = |text: &str| text.replace('_', "").parse().ok().filter(|float: &f64| float.is_finite());
    let literal = match parse_int(written) {
        Some(int) => Some(Literal::Int(int)),
        None if written.strip_suffix('i').and_then(float).is_some() => {
            return Err(Error::unsupported(format!("complex numbers such as {written} are not implemented")));
        }
        None if is_hex => hex_float(written).map(Literal::Float),
        None => float(written).filter(|_| written.contains(['.', 'e', 'E'])).map(Literal::Float),
    };
    Ok((literal.ok_or_else(|| malformed(format!("illegal number syntax: {written:?}")))?, length))
}

/// `0x1.8p3`.
fn hex_float(written: &str) -> Option<f64> {
    let (mantissa, exponent) = written.split_once(['p', 'P'])?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let exponent = i32::from(exponent.parse::<i16>().ok()?) - 4 * i32::from(u8::try_from(fraction.len()).ok()?);
    Some(parse_int(&[whole, fraction].concat())? as f64 * 2_f64.powi(exponent)).filter(|float| float.is_finite())
}

pub fn quoted(text: &str) -> Result<(Literal, usize)> {
    if let Some(raw) = text.strip_prefix('`') {
        let (raw, _) = raw.split_once('`').ok_or_else(|| malformed("unterminated raw quoted string"))?;
        return Ok((Literal::Text(raw.replace('\r', "").as_bytes().into()), raw.len() + 2));
    }
    let quote = if text.starts_with('"') { '"' } else { '\'' };
    let (mut rest, mut bytes) = (text[1..].chars(), Vec::new());
    loop {
        match rest.next() {
            None | Some('\n') => return Err(malformed("unterminated quoted string")),
            Some('\\') => {
                unescape(&mut rest, quote, &mut bytes).ok_or_else(|| malformed("invalid escape in a quoted string"))?
            }
            Some(letter) if letter == quote => break,
            Some(letter) => bytes.extend(letter.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    let literal = if quote == '"' { Literal::Text(bytes.into()) } else { character(&bytes)? };
    Ok((literal, text.len() - rest.as_str().len()))
}

fn character(bytes: &[u8]) -> Result<Literal> {
    let letters: Vec<char> = String::from_utf8_lossy(bytes).chars().collect();
    match (bytes, &letters[..]) {
        ([byte], _) => Ok(Literal::Int((*byte).into())),
        (_, [letter]) => Ok(Literal::Int(u32::from(*letter).into())),
        _ => Err(malformed("malformed character constant")),
    }
}

fn unescape(rest: &mut std::str::Chars, quote: char, bytes: &mut Vec<u8>) -> Option<()> {
    let first = rest.next()?;
    let mut digits = |start: u32, count: usize, radix: u32| {
        (0..count).try_fold(start, |code, _| Some(code.wrapping_mul(radix) + rest.next()?.to_digit(radix)?))
    };
    match first {
        'x' => bytes.push(digits(0, 2, 16)?.try_into().ok()?),
        '0'..='7' => bytes.push(digits(first.to_digit(8)?, 2, 8)?.try_into().ok()?),
        'u' | 'U' => {
            let letter = char::from_u32(digits(0, if first == 'u' { 4 } else { 8 }, 16)?)?;
            bytes.extend(letter.encode_utf8(&mut [0; 4]).bytes());
        }
        _ if first == quote || first == '\\' => bytes.push(first as u8),
        _ => bytes.push(b"\x07\x08\x0c\n\r\t\x0b"["abfnrtv".find(first)?]),
    }
    Some(())
}
