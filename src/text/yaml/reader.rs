//! Builds JSON values from a parser's events.

use std::{borrow::Cow, collections::HashMap};

use serde_json::{Map, Number, Value};
use serde_saphyr::granit_parser::{Event, Marker, Options, Parser, ScalarStyle, ScanError, StrInput, Tag};

use super::{
    Error,
    scalar::{self, Meaning},
};
use crate::text::go;

const ITEMS: &str = "items";
const MAX_DEPTH: usize = 128;
/// Anchors and aliases may copy this much, plus [`COPIES_PER_BYTE`] times the text's length.
const FREE_COPIES: usize = 32 << 20;
const COPIES_PER_BYTE: usize = 4;
/// What a node counts for in those limits, beside its text.
const NODE_WEIGHT: usize = 32;

pub struct Documents<'a> {
    parser: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Anchored>,
    /// Where the latest event began.
    at: Marker,
    copies_left: usize,
    /// The weight of everything built so far, and the deepest level reached since the innermost node began.
    weight: usize,
    deepest: usize,
}

struct Anchored {
    value: Value,
    weight: usize,
    height: usize,
}

impl Iterator for Documents<'_> {
    type Item = Result<Value, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(self.root()?.and_then(|event| self.node(event, 0)))
    }
}

impl<'a> Documents<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut options = Options::default();
        options.emit_comments = false;
        options.block_scalar_eof_without_line_feed = true;
        Self {
            parser: Parser::new_from_str_with_options(text.trim_start_matches('\u{feff}'), options),
            anchors: HashMap::new(),
            at: Marker::default(),
            copies_left: FREE_COPIES + COPIES_PER_BYTE * text.len(),
            weight: 0,
            deepest: 0,
        }
    }

    /// The next document as JSON text. The `items` of a Kubernetes list are never a tree all at once.
    pub fn next_as_json(&mut self) -> Option<Result<String, Error>> {
        Some(self.root()?.and_then(|event| {
            if !matches!(event, Event::MappingStart(..)) {
                return Ok(self.node(event, 0)?.to_string());
            }
            let mut json = String::new();
            let entries = self.mapping(1, Some(&mut json))?;
            if json.is_empty() || entries.contains_key(ITEMS) {
                return Ok(Value::from(entries).to_string());
            }
            json.insert_str(0, &format!("{{\"{ITEMS}\":"));
            json.extend(entries.into_iter().map(|(key, value)| format!(",{}:{value}", Value::from(key))));
            Ok(json + "}")
        }))
    }

    /// The first event of the next document.
    fn root(&mut self) -> Option<Result<Event<'a>, Error>> {
        loop {
            match self.parser.next_event()? {
                Ok((Event::DocumentStart(..), _)) => {
                    self.anchors.clear();
                    return Some(self.event());
                }
                Ok(_) => {}
                Err(error) => return Some(Err(error.into())),
            }
        }
    }

    fn event(&mut self) -> Result<Event<'a>, Error> {
        let (event, span) = self.parser.next_event().ok_or_else(|| self.invalid("the text ends too early"))??;
        self.at = span.start;
        Ok(event)
    }

    fn node(&mut self, event: Event<'a>, depth: usize) -> Result<Value, Error> {
        let anchor = event.anchor_id();
        let (weight_before, deepest_outside) = (self.weight, std::mem::take(&mut self.deepest));
        self.grow(NODE_WEIGHT, depth)?;
        let value = match event {
            Event::Scalar(text, style, _, tag) => self.scalar(text, style, tag.as_deref())?,
            Event::SequenceStart(..) => self.sequence(depth + 1)?,
            Event::MappingStart(..) => self.mapping(depth + 1, None)?.into(),
            Event::Alias(anchor) => self.alias(anchor, depth)?,
            _ => return Err(self.invalid("a value is missing")),
        };
        if let Some(anchor) = anchor {
            let (weight, height) = (self.weight - weight_before, self.deepest - depth);
            self.pay_for_copy(weight)?;
            self.anchors.insert(anchor, Anchored { value: value.clone(), weight, height });
        }
        self.deepest = self.deepest.max(deepest_outside);
        Ok(value)
    }

    fn sequence(&mut self, depth: usize) -> Result<Value, Error> {
        let mut items = Vec::new();
        loop {
            match self.event()? {
                Event::SequenceEnd => return Ok(items.into()),
                event => items.push(self.node(event, depth)?),
            }
        }
    }

    fn sequence_as_json(&mut self, depth: usize) -> Result<String, Error> {
        let mut json = String::from("[");
        loop {
            match self.event()? {
                Event::SequenceEnd => return Ok(json + "]"),
                event => {
                    json.extend((json.len() > 1).then_some(','));
                    json += &self.node(event, depth)?.to_string();
                }
            }
        }
    }

    /// With `items`, a list under [`ITEMS`] goes there, as JSON.
    fn mapping(&mut self, depth: usize, mut items: Option<&mut String>) -> Result<Map<String, Value>, Error> {
        let mut entries = Map::new();
        loop {
            let key = match self.event()? {
                Event::MappingEnd => return Ok(entries),
                Event::Scalar(text, ScalarStyle::Plain, ..) if text == "<<" => None,
                event => Some(self.key(event, depth)?),
            };
            let event = self.event()?;
            if let (Some(items), Some(ITEMS), Event::SequenceStart(..), None) =
                (&mut items, key.as_deref(), &event, event.anchor_id())
            {
                **items = self.sequence_as_json(depth + 1)?;
                entries.remove(ITEMS);
                continue;
            }
            let value = self.node(event, depth)?;
            match key {
                Some(key) => drop(entries.insert(key, value)),
                None => self.merge(value, &mut entries)?,
            }
        }
    }

    fn key(&mut self, event: Event<'a>, depth: usize) -> Result<String, Error> {
        let float = match &event {
            Event::Scalar(text, ScalarStyle::Plain, _, None) => match scalar::resolve(text) {
                Meaning::Float(float) => Some(float),
                _ => None,
            },
            _ => None,
        };
        match (self.node(event, depth)?, float) {
            (_, Some(float)) => Ok(go::shortest_float(float as f32)),
            (Value::String(text), _) => Ok(text),
            (scalar @ (Value::Bool(_) | Value::Number(_)), _) => Ok(scalar.to_string()),
            _ => Err(self.invalid("a key must be text, a number or a boolean")),
        }
    }

    /// Merged keys replace those that came before, and of several maps the first wins.
    fn merge(&self, source: Value, into: &mut Map<String, Value>) -> Result<(), Error> {
        let sources = if let Value::Array(sources) = source { sources } else { vec![source] };
        for source in sources.into_iter().rev() {
            let Value::Object(entries) = source else { return Err(self.invalid("<< takes a map or a list of maps")) };
            into.extend(entries);
        }
        Ok(())
    }

    fn alias(&mut self, anchor: usize, depth: usize) -> Result<Value, Error> {
        let anchored = self.anchors.get(&anchor).ok_or_else(|| self.invalid("an anchor's value contains itself"))?;
        let (weight, height) = (anchored.weight, anchored.height);
        self.pay_for_copy(weight)?;
        self.grow(weight, depth + height)?;
        Ok(self.anchors[&anchor].value.clone())
    }

    fn scalar(&mut self, text: Cow<str>, style: ScalarStyle, tag: Option<&Tag>) -> Result<Value, Error> {
        self.weight += text.len();
        let meaning = match tag.map(|tag| tag.suffix_in_namespace("tag:yaml.org,2002:").unwrap_or_default()) {
            None if style == ScalarStyle::Plain => scalar::resolve(&text),
            None => Meaning::Text,
            Some(tag) if tag == "binary" => return self.binary(&text),
            Some(tag) => self.tagged(&tag, &text)?,
        };
        let number = |number: Option<Number>| {
            number.map(Value::Number).ok_or_else(|| self.invalid(format!("JSON has no number {text}")))
        };
        match meaning {
            Meaning::Null => Ok(Value::Null),
            Meaning::Bool(truth) => Ok(truth.into()),
            Meaning::Int(int) => number(Number::from_i128(int)),
            Meaning::Float(float) => number(go::json_number(float)),
            Meaning::Text => Ok(text.into()),
        }
    }

    fn tagged(&self, tag: &str, text: &str) -> Result<Meaning, Error> {
        match (tag, scalar::resolve(text)) {
            ("null", found @ Meaning::Null)
            | ("bool", found @ Meaning::Bool(_))
            | ("int" | "float", found @ Meaning::Int(_))
            | ("float", found @ Meaning::Float(_)) => Ok(found),
            ("null" | "bool" | "int" | "float", _) => Err(self.invalid(format!("the value is not a !!{tag}"))),
            _ => Ok(Meaning::Text),
        }
    }

    fn binary(&self, text: &str) -> Result<Value, Error> {
        let bytes = data_encoding::BASE64_MIME_PERMISSIVE.decode(text.as_bytes());
        Ok(String::from_utf8_lossy(&bytes.map_err(|_| self.invalid("the !!binary value is not base64"))?).into())
    }

    fn grow(&mut self, weight: usize, depth: usize) -> Result<(), Error> {
        self.weight += weight;
        self.deepest = self.deepest.max(depth);
        if depth > MAX_DEPTH {
            return Err(self.beyond_limit(format!("nested more than {MAX_DEPTH} levels deep")));
        }
        Ok(())
    }

    fn pay_for_copy(&mut self, weight: usize) -> Result<(), Error> {
        let left = self.copies_left.checked_sub(weight);
        self.copies_left = left.ok_or_else(|| self.beyond_limit("aliases expand to too much data"))?;
        Ok(())
    }

    fn invalid(&self, message: impl Into<String>) -> Error {
        Error::at(&self.at, message.into())
    }

    fn beyond_limit(&self, message: impl Into<String>) -> Error {
        Error { beyond_limit: true, ..self.invalid(message) }
    }
}

impl Error {
    fn at(marker: &Marker, message: String) -> Self {
        Self { message, line: marker.line(), column: marker.col() + 1, beyond_limit: false }
    }
}

impl From<ScanError> for Error {
    fn from(error: ScanError) -> Self {
        let beyond_limit = matches!(error.kind(), serde_saphyr::granit_parser::ErrorKind::RecursionLimitExceeded);
        Self { beyond_limit, ..Self::at(error.marker(), error.info()) }
    }
}
