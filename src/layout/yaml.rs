//! Highlights YAML as we write it: block style, one key to a line.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    model::{Text, Tone},
    text,
};

pub(super) fn highlight(source: &str) -> impl Iterator<Item = Text> {
    static LINE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"^( *(?:- )*)(?:("[^"]*"|'[^']*'|[^ "'][^ ]*):(?: |$))?"#).expect("the pattern is valid")
    });
    // The indent of the key whose block scalar we are in.
    let mut scalar_of: Option<usize> = None;
    source.lines().map(move |line| {
        let line = text::mask_urls(line);
        let indent = line.len() - line.trim_start_matches(' ').len();
        scalar_of = scalar_of.filter(|&key| indent > key || indent == line.len());
        let Some(found) = LINE.captures(&line).filter(|_| scalar_of.is_none()) else { return line.as_ref().into() };
        let (lead, value) = (&found[1], &line[found[0].len()..]);
        if value.starts_with(['|', '>']) {
            scalar_of = Some(if found.get(2).is_some() { lead.len() } else { indent });
        }
        let is_literal = matches!(value, "true" | "false" | "null") || value.parse::<f64>().is_ok_and(f64::is_finite);
        Tone::Dim.on(lead)
            + Tone::Accent.on(&found[0][lead.len()..])
            + if is_literal { Tone::Literal } else { Tone::Plain }.on(value)
    })
}
