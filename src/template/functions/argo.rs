//! The functions that Argo CD adds to Sprig.

use serde_json::Value as Json;

use super::{
    call::{Whole, wrong_type},
    casing::lower,
    functions,
};
use crate::{
    template::{
        error::{Error, Result},
        format::{self, json},
        value::{ANY_MAP, IntType, Value},
    },
    text::yaml,
};

const MAX_NAME: usize = 253;

functions! { fn find;
    "normalize"(text: &[u8]) => normalize(&format::lossy(text.to_vec()));
    "slugify"(arguments: Vec<Whole>) => slugify(&arguments.iter().map(|each| each.0).collect::<Vec<_>>())?;
    "toYaml"(value: Whole) => {
        let mut text = yaml::write(&read_yaml(&json::encode(&value, json::Style::Compact)?)?);
        text.pop();
        text
    };
    "fromYaml"(text: &str) => match read_yaml(text)? {
        Json::Null => Value::dict(ANY_MAP, []),
        map @ Json::Object(_) => json::from_json(&map),
        _ => return Err(Error::failed("the YAML is not a map")),
    };
    "fromYamlArray"(text: &str) => match read_yaml(text)? {
        Json::Null => Vec::<Value>::new().into(),
        list @ Json::Array(_) => json::from_json(&list),
        _ => return Err(Error::failed("the YAML is not a list")),
    };
}

fn read_yaml(text: &str) -> Result<Json> {
    yaml::read(text).map_err(|error| if error.beyond_limit { Error::limit(error) } else { Error::failed(error) })
}

/// A name that Kubernetes accepts: each other character becomes a dash.
pub fn normalize(text: &str) -> String {
    let allowed = |letter: char| if matches!(letter, 'a'..='z' | '0'..='9' | '.') { letter } else { '-' };
    text.chars().take(MAX_NAME).map(lower).map(allowed).collect::<String>().trim_matches(['-', '.']).to_owned()
}

/// `slugify [LIMIT [AT_A_DASH]] TEXT`.
fn slugify(arguments: &[&Value]) -> Result<String> {
    let (text, options) = match arguments.split_last() {
        None => return Ok(String::new()),
        Some((Value::Text(text), options)) => (normalize(&format::lossy(text.to_vec())), options),
        Some((other, _)) => return Err(wrong_type("string", other)),
    };
    match options {
        [] => Ok(slug(&text, 50)),
        [Value::Int(limit, IntType::Int)] | [Value::Int(limit, IntType::Int), Value::Bool(true), ..] => {
            Ok(slug(&text, if *limit > 0 { *limit as usize } else { usize::MAX }))
        }
        [Value::Int(limit @ 0.., IntType::Int), Value::Bool(false), ..] => {
            Ok(slug(&text[..text.len().min(*limit as usize)], usize::MAX))
        }
        _ => Err(Error::failed("the options must be an int that is not negative, and a bool")),
    }
}

/// Lower-case ASCII words joined by dashes, cut at the last dash within the limit.
pub fn slug(text: &str, limit: usize) -> String {
    let spelled = text.replace('&', "and").replace('@', "at").replace(['"', '\'', '’'], "");
    // The controller's table ends with the Basic Multilingual Plane, and drops what lies beyond.
    let ascii: String = spelled
        .chars()
        .filter(|letter| letter.len_utf16() == 1)
        .map(|letter| deunicode::deunicode_char(letter).unwrap_or("-"))
        .collect();
    let ascii = ascii.to_ascii_lowercase();
    let words: Vec<&str> = ascii
        .split(|letter: char| !letter.is_ascii_alphanumeric() && letter != '_')
        .filter(|word| !word.is_empty())
        .collect();
    let joined = words.join("-");
    let whole = joined.trim_matches(['-', '_']);
    whole[..if whole.len() <= limit { whole.len() } else { whole[..=limit].rfind('-').unwrap_or(limit) }].to_owned()
}
