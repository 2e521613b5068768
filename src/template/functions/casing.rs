//! Upper, lower, title, camel, snake and kebab case, with Sprig's word breaks, which are not heck's.

use std::sync::LazyLock;

use regex::Regex;

use super::functions;
use crate::template::format;

functions! { fn find;
    "upper"(text: &[u8]) => format::lossy(text.to_vec()).chars().map(upper).collect::<String>();
    "lower"(text: &[u8]) => format::lossy(text.to_vec()).chars().map(lower).collect::<String>();
    "title"(text: &str) => at_word_starts(text, separates_titles, title);
    "untitle"(text: &str) => at_word_starts(text, char::is_whitespace, lower);
    "swapcase"(text: &str) => {
        text.chars().map(|letter| if letter.is_lowercase() { upper(letter) } else { lower(letter) }).collect::<String>()
    };
    "camelcase"(text: &str) => pascal_case(text);
    "snakecase"(text: &str) => connected(text, '_');
    "kebabcase"(text: &str) => connected(text, '-');
}

/// Go maps one character to one, so `ß` has no capital.
fn upper(letter: char) -> char {
    let mut capitals = letter.to_uppercase();
    capitals.next().filter(|_| capitals.next().is_none()).unwrap_or(letter)
}

pub fn lower(letter: char) -> char {
    letter.to_lowercase().next().unwrap_or(letter)
}

/// Differs from the capital for the Latin digraphs and for Georgian.
fn title(letter: char) -> char {
    match letter {
        'Ǆ'..='ǆ' => 'ǅ',
        'Ǉ'..='ǉ' => 'ǈ',
        'Ǌ'..='ǌ' => 'ǋ',
        'Ǳ'..='ǳ' => 'ǲ',
        '\u{10d0}'..='\u{10ff}' => letter,
        _ => upper(letter),
    }
}

fn separates_titles(letter: char) -> bool {
    if letter.is_ascii() { !letter.is_ascii_alphanumeric() && letter != '_' } else { letter.is_whitespace() }
}

fn at_word_starts(text: &str, separates: fn(char) -> bool, change: fn(char) -> char) -> String {
    let before = std::iter::once(' ').chain(text.chars());
    text.chars().zip(before).map(|(letter, before)| if separates(before) { change(letter) } else { letter }).collect()
}

fn is_connector(letter: char) -> bool {
    letter == '-' || letter == '_' || letter.is_whitespace()
}

/// The last connector before a word goes, and a word's leading run of capitals keeps only its first.
fn pascal_case(text: &str) -> String {
    let words = text.trim_start_matches(is_connector);
    let mut out = text[..text.len() - words.len()].to_owned();
    if words.is_empty() {
        // Sprig's library doubles the last of nothing but connectors.
        out.extend(text.chars().last());
    }
    let (mut previous, mut in_capitals) = (None, false);
    for letter in words.chars() {
        if !is_connector(letter) && previous.is_none_or(is_connector) {
            out.truncate(out.len() - previous.map_or(0, char::len_utf8));
            out.push(upper(letter));
            in_capitals = letter.is_uppercase();
        } else {
            in_capitals &= letter.is_uppercase();
            out.push(if in_capitals { lower(letter) } else { letter });
        }
        previous = Some(letter);
    }
    out
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Connector,
    Punctuation,
    Capital,
    Letter,
    Number,
    Other,
}

fn is_punctuation(letter: char) -> bool {
    static PUNCTUATION: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\pP").expect("the pattern is valid"));
    match letter.is_ascii() {
        true => letter.is_ascii_punctuation() && !"$+<=>^`|~".contains(letter),
        false => PUNCTUATION.is_match(letter.encode_utf8(&mut [0; 4])),
    }
}

fn class(letter: char) -> Class {
    match letter {
        _ if is_connector(letter) => Class::Connector,
        _ if is_punctuation(letter) => Class::Punctuation,
        _ if letter.is_uppercase() => Class::Capital,
        _ if letter.is_numeric() => Class::Number,
        '\u{3400}'..='\u{4d85}' | '\u{4e00}'..='\u{9fcc}' | '\u{20000}'..='\u{2b81d}' => Class::Other,
        _ if letter.is_alphabetic() => Class::Letter,
        _ => Class::Other,
    }
}

/// Runs of one class. A capital starts the word of the letters after it: `HTTPServer` is `HTTP` and `Server`.
fn words(mut text: &str) -> Vec<(Class, &str)> {
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let run = |text: &str, wanted: Class| match wanted {
            Class::Punctuation => text.len() - text.trim_start_matches(is_punctuation).len(),
            _ => text.len() - text.trim_start_matches(|letter| class(letter) == wanted).len(),
        };
        let mut length = run(text, class(first));
        match run(&text[length..], Class::Letter) {
            letters @ 1.. if class(first) == Class::Capital && length == first.len_utf8() => length += letters,
            1.. if class(first) == Class::Capital => length = text.floor_char_boundary(length - 1),
            _ => {}
        }
        words.push((class(first), &text[..length]));
        text = &text[length..];
    }
    words
}

/// A number joins the letters after it if there are some (`http_2xx`), and else the word before it (`http2_server`).
fn connected(text: &str, connector: char) -> String {
    use Class::{Capital, Connector, Letter, Number, Punctuation};
    let words = words(text);
    let (mut out, mut in_numbered_word) = (String::new(), false);
    for (at, (class, word)) in words.iter().enumerate() {
        let before = at.checked_sub(1).map_or(Connector, |at| words[at].0);
        let leads_letters = words.get(at + 1).is_some_and(|(next, _)| *next == Letter);
        let starts_word = match (before, class) {
            (Connector | Punctuation, _) | (_, Connector | Punctuation) => false,
            (_, Letter | Number) if in_numbered_word => false,
            (_, Number) => leads_letters,
            _ => true,
        };
        in_numbered_word =
            *class == Number && (leads_letters || in_numbered_word) || *class == Letter && in_numbered_word;
        out.extend(starts_word.then_some(connector));
        out.extend(word.chars().map(|letter| match class {
            Connector => connector,
            Capital => lower(letter),
            _ => letter,
        }));
    }
    out
}
