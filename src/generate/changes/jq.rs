//! jq path expressions. The interpreter cannot be stopped, so only those run that are sure to end soon.

use std::sync::LazyLock;

use itertools::Itertools;
use jaq_core::{
    Compiler, Ctx, Filter, Vars,
    data::JustLut,
    load::{Arena, File, Loader},
};
use jaq_json::Val;
use regex::Regex;
use serde_json::Value;

use super::ignore::index;

/// Words that neither loop, grow their input nor reach outside.
const SAFE_WORDS: &str = "select and or not if then elif else end true false null empty try catch test startswith endswith \
    contains inside has length type keys any all objects arrays strings numbers booleans nulls values scalars iterables \
    ascii_downcase ascii_upcase ltrimstr rtrimstr tonumber first last getpath";
/// Each of these can multiply the work.
const MOST_BRANCHES: usize = 16;
const MOST_BYTES: usize = 1000;
const MOST_BRACKETS: usize = 50;

pub(super) struct PathExpression(Filter<JustLut<Val>>);

pub(super) enum Fault {
    Malformed,
    /// With a phrase that says why.
    Unsupported(String),
}

impl PathExpression {
    pub fn compile(text: &str) -> Result<Self, Fault> {
        if text.len() > MOST_BYTES || text.matches(['(', '[', '{', '-']).count() > MOST_BRACKETS {
            return Err(Fault::Unsupported("is too long".into()));
        }
        let (code, arena) = (format!("path({text})"), Arena::default());
        let loader = Loader::new(jaq_core::defs().chain(jaq_std::defs()).chain(jaq_json::defs()));
        let modules = loader.load(&arena, File { code: &code, path: () }).map_err(|_| Fault::Malformed)?;
        if let Some(hazard) = hazard(text) {
            return Err(Fault::Unsupported(format!("uses {hazard}, which is not supported")));
        }
        let functions = jaq_core::funs().chain(jaq_std::funs()).chain(jaq_json::funs());
        Compiler::default().with_funs(functions).compile(modules).map(Self).map_err(|_| Fault::Malformed)
    }

    /// The paths that it finds in the value, in the order of the document; none if it fails.
    pub fn paths(&self, value: &Value) -> Vec<Vec<String>> {
        let Ok(input) = jaq_json::read::parse_single(value.to_string().as_bytes()) else { return Vec::new() };
        let context = Ctx::<JustLut<Val>>::new(&self.0.lut, Vars::new([]));
        let outputs = self.0.id.run((context, input)).map(|path| serde_json::from_str(&path.ok()?.to_string()).ok());
        let paths: Vec<Vec<Value>> = outputs.collect::<Option<_>>().unwrap_or_default();
        let resolved = paths.iter().flat_map(|path| resolve(value, path)).sorted().dedup();
        resolved.map(|steps| steps.into_iter().map(|(_, step)| step).collect()).collect()
    }
}

/// The existing places that a path names, with each index from the start and beside its number, to sort by.
fn resolve(value: &Value, path: &[Value]) -> Vec<Vec<(usize, String)>> {
    let Some((step, rest)) = path.split_first() else { return vec![Vec::new()] };
    let children: Vec<(usize, String, &Value)> = match (value, step) {
        (Value::Object(fields), Value::String(key)) => {
            fields.get(key).map(|inner| (0, key.clone(), inner)).into_iter().collect()
        }
        (Value::Array(items), _) => places(step, items.len()).map(|at| (at, at.to_string(), &items[at])).collect(),
        _ => Vec::new(),
    };
    let below = |(at, step, inner): (usize, String, &Value)| {
        resolve(inner, rest).into_iter().map(move |steps| [vec![(at, step.clone())], steps].concat())
    };
    children.into_iter().flat_map(below).collect()
}

/// An index, or a slice as `{start, end}`.
fn places(step: &Value, length: usize) -> std::ops::Range<usize> {
    let bound = |key: &str, default: usize| match step[key].as_i64() {
        Some(number) => index(&number.to_string(), length).unwrap_or(if number < 0 { 0 } else { length }),
        None => default,
    };
    match step {
        Value::Object(_) => bound("start", 0)..bound("end", length),
        _ => index(&step.to_string(), length).map_or(0..0, |at| at..at + 1),
    }
}

/// The first thing in the expression that could make it run long.
fn hazard(text: &str) -> Option<String> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?s)"(?:[^"\\]|\\.)*"|\.\.|\.?[A-Za-z_][A-Za-z0-9_]*|[=!<>]=|."#).expect("the pattern is valid")
    });
    let tokens = TOKEN.find_iter(text).map(|token| token.as_str()).collect_vec();
    let is_hazard = |token: &&&str| match token.chars().next() {
        Some('"') => token.replace("\\\\", "").contains("\\("),
        Some('+' | '*' | '$' | '@' | '=' | '#' | '{') => **token != "==",
        Some(first) if first.is_ascii_alphabetic() || first == '_' => !SAFE_WORDS.split_whitespace().contains(**token),
        _ => false,
    };
    let branches: usize =
        tokens.iter().map(|token| if *token == ".." { MOST_BRANCHES / 2 } else { usize::from(*token == ",") }).sum();
    let too_many = (branches > MOST_BRANCHES).then(|| "too many alternatives".to_owned());
    tokens.iter().find(is_hazard).map(|token| format!("`{token}`")).or(too_many)
}
