//! The default syntax, in which `{{ key }}` stands for a row's text and anything else stays as written.

use std::ops::Range;

use super::{
    Params, budget,
    error::{Error, ErrorKind, Result},
};

/// Where each tag is, braces included.
pub struct Tags(Vec<Range<usize>>);

/// Argo CD leaves a text alone unless some line holds a whole tag.
pub fn has_tag(source: &str) -> bool {
    source.split('\n').any(|line| line.split_once("{{").is_some_and(|(_, rest)| rest.contains("}}")))
}

impl Tags {
    pub fn find(source: &str) -> Result<Self> {
        let (mut tags, mut end) = (Vec::new(), 0);
        while let Some(start) = source[end..].find("{{").map(|at| end + at) {
            let unclosed = || Error::new(ErrorKind::Parse, "invalid template: {{ is never closed").at(source, start);
            end = start + source[start..].find("}}").ok_or_else(unclosed)? + 2;
            tags.push(start..end);
        }
        Ok(Self(tags))
    }

    pub fn substitute(&self, source: &str, row: &Params) -> Result<String> {
        let (mut out, mut copied) = (String::with_capacity(source.len() + 16), 0);
        for tag in &self.0 {
            let key = source[tag.start + 2..tag.end - 2].trim();
            if let Some(text) = row.get(key).and_then(|param| param.as_str()).filter(|_| !key.is_empty()) {
                out.extend([&source[copied..tag.start], text]);
                copied = tag.end;
                budget::check_text(out.len())?;
            }
        }
        Ok(out + &source[copied..])
    }
}
