//! Splits a template into text and the tokens of its actions. Comments and trimmed space go no further.

use super::{Literal, literal};
use crate::template::error::{Error, ErrorKind, Result};

const SPACE: [char; 4] = [' ', '\t', '\r', '\n'];

#[derive(Clone, PartialEq)]
pub enum Token<'a> {
    Text(&'a str),
    Open,
    Close,
    /// A keyword or a function's name.
    Word(&'a str),
    Field(&'a str),
    Variable(&'a str),
    Literal(Literal),
    Dot,
    /// One of `( ) | , = :=`.
    Sign(&'a str),
    End,
}

pub struct Lexeme<'a> {
    pub token: Token<'a>,
    pub at: usize,
    pub written: &'a str,
    pub follows_space: bool,
}

pub fn scan(source: &str) -> Result<Vec<Lexeme<'_>>> {
    let mut lexer = Lexer { source, rest: source, found: Vec::new() };
    match lexer.template() {
        Ok(()) => Ok(lexer.found),
        Err(error) => Err(error.at(source, lexer.offset())),
    }
}

struct Lexer<'a> {
    source: &'a str,
    rest: &'a str,
    found: Vec<Lexeme<'a>>,
}

pub fn malformed(message: impl ToString) -> Error {
    Error::new(ErrorKind::Parse, message)
}

impl<'a> Lexer<'a> {
    fn offset(&self) -> usize {
        self.source.len() - self.rest.len()
    }

    fn emit(&mut self, token: Token<'a>, length: usize) {
        let (at, (written, rest)) = (self.offset(), self.rest.split_at(length));
        self.found.push(Lexeme { token, at, written, follows_space: self.source[..at].ends_with(SPACE) });
        self.rest = rest;
    }

    fn template(&mut self) -> Result<()> {
        while let Some((text, inside)) = self.rest.split_once("{{") {
            let trims = inside.strip_prefix('-').is_some_and(|rest| rest.starts_with(SPACE));
            self.emit(Token::Text(if trims { text.trim_end_matches(SPACE) } else { text }), text.len());
            let opening = if trims { "{{- ".len() } else { "{{".len() };
            match self.rest[opening..].strip_prefix("/*") {
                Some(comment) => self.comment(comment)?,
                None => {
                    self.emit(Token::Open, opening);
                    self.action()?;
                }
            }
        }
        self.emit(Token::Text(self.rest), self.rest.len());
        self.emit(Token::End, 0);
        Ok(())
    }

    fn comment(&mut self, comment: &'a str) -> Result<()> {
        let (_, after) = comment.split_once("*/").ok_or_else(|| malformed("unclosed comment"))?;
        self.rest = after_close(after).ok_or_else(|| malformed("comment ends before closing delimiter"))?;
        Ok(())
    }

    fn action(&mut self) -> Result<()> {
        loop {
            if let Some(after) = after_close(self.rest) {
                self.emit(Token::Close, "}}".len());
                self.rest = after;
                return Ok(());
            }
            match self.rest.strip_prefix(SPACE) {
                Some(rest) => self.rest = rest,
                None => {
                    let (token, length) = token(self.rest)?;
                    self.emit(token, length);
                }
            }
        }
    }
}

/// What follows the `}}` or ` -}}` that the text starts with.
fn after_close(text: &str) -> Option<&str> {
    let trimming = || Some(text.strip_prefix(SPACE)?.strip_prefix("-}}")?.trim_start_matches(SPACE));
    text.strip_prefix("}}").or_else(trimming)
}

fn token(text: &str) -> Result<(Token<'_>, usize)> {
    let constant = |(literal, length)| (Token::Literal(literal), length);
    match text.as_bytes() {
        [] => Err(malformed("unclosed action")),
        [b':', b'=', ..] => Ok((Token::Sign(":="), 2)),
        [b'(' | b')' | b'|' | b',' | b'=', ..] => Ok((Token::Sign(&text[..1]), 1)),
        [b'"' | b'`' | b'\'', ..] => literal::quoted(text).map(constant),
        [b'0'..=b'9' | b'+' | b'-', ..] | [b'.', b'0'..=b'9', ..] => literal::number(text).map(constant),
        [b'$', ..] => name(&text[1..]).map(|name| (Token::Variable(&text[..=name.len()]), name.len() + 1)),
        [b'.', ..] => {
            name(&text[1..]).map(|name| (if name.is_empty() { Token::Dot } else { Token::Field(name) }, name.len() + 1))
        }
        _ => match name(text)? {
            "" => Err(unexpected(text)),
            "nil" => Ok(constant((Literal::Nil, 3))),
            word @ ("true" | "false") => Ok(constant((Literal::Bool(word == "true"), word.len()))),
            word => Ok((Token::Word(word), word.len())),
        },
    }
}

/// The name that the text starts with, which may be empty. `.my-key` is the usual way to fail here.
fn name(text: &str) -> Result<&str> {
    let rest = text.trim_start_matches(|letter: char| letter == '_' || letter.is_alphanumeric());
    if rest.is_empty()
        || rest.starts_with(SPACE)
        || rest.starts_with(['.', ',', '|', ':', '(', ')'])
        || rest.starts_with("}}")
    {
        Ok(&text[..text.len() - rest.len()])
    } else {
        Err(unexpected(rest))
    }
}

fn unexpected(text: &str) -> Error {
    malformed(format!("bad character {:?}", text.chars().next().unwrap_or_default()))
}
