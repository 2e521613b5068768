//! Regular expressions.

use std::{borrow::Cow, cell::RefCell, collections::HashMap, rc::Rc, sync::LazyLock};

use ::regex::{Captures, Regex};

use super::{encoding::or_else, functions, strings::paid};
use crate::template::{
    budget::{Budget, check_text},
    error::Result,
    regex,
    value::{TEXT_LIST, Value},
};

const MAX_CACHED: usize = 64;
/// What compiling a pattern counts for.
const COMPILE_STEPS: usize = 2_000;

functions! { fn find;
    "regexMatch"(budget: &Budget, pattern: &str, text: &str) => {
        or_else(compiled(pattern, budget).map(|regex| regex.is_match(text)), false)?
    };
    "mustRegexMatch"(budget: &Budget, pattern: &str, text: &str) => compiled(pattern, budget)?.is_match(text);
    "regexFind" | "mustRegexFind"(budget: &Budget, pattern: &str, text: &str) => {
        compiled(pattern, budget)?.find(text).map_or("", |found| found.as_str())
    };
    "regexFindAll" | "mustRegexFindAll"(budget: &Budget, pattern: &str, text: &str, most: i64) => {
        let regex = compiled(pattern, budget)?;
        texts(paid(regex.find_iter(text).take(limit(most)).map(|found| found.as_str()).collect(), budget)?)
    };
    "regexReplaceAll" | "mustRegexReplaceAll"(budget: &Budget, pattern: &str, text: &str, replacement: &str) => {
        replace(&*compiled(pattern, budget)?, text, &braced(replacement))?
    };
    "regexReplaceAllLiteral" | "mustRegexReplaceAllLiteral"(
        budget: &Budget, pattern: &str, text: &str, replacement: &str
    ) => {
        replace(&*compiled(pattern, budget)?, text, &replacement.replace('$', "$$"))?
    };
    "regexSplit" | "mustRegexSplit"(budget: &Budget, pattern: &str, text: &str, most: i64) => {
        let parts = split(&*compiled(pattern, budget)?, text, limit(most));
        match most {
            0 => Value::nil_list(TEXT_LIST),
            _ if text.is_empty() && !pattern.is_empty() => Value::list(TEXT_LIST, [""]),
            _ => Value::list(TEXT_LIST, paid(parts, budget)?),
        }
    };
    "regexQuoteMeta"(text: &str) => {
        let backslash = |letter| r"\.+*?()|[]{}^$".contains(letter).then_some('\\');
        text.chars().flat_map(|letter| backslash(letter).into_iter().chain([letter])).collect::<String>()
    };
}

/// Every row asks for the same few patterns.
fn compiled(pattern: &str, budget: &Budget) -> Result<Rc<Regex>> {
    thread_local!(static CACHE: RefCell<HashMap<String, Rc<Regex>>> = RefCell::default());
    CACHE.with_borrow_mut(|cache| {
        if let Some(known) = cache.get(pattern) {
            return Ok(known.clone());
        }
        if cache.len() >= MAX_CACHED {
            cache.clear();
        }
        budget.steps(COMPILE_STEPS)?;
        let regex = Rc::new(regex::compile(pattern)?);
        cache.insert(pattern.to_owned(), regex.clone());
        Ok(regex)
    })
}

fn limit(most: i64) -> usize {
    most.try_into().unwrap_or(usize::MAX)
}

fn texts(found: Vec<&str>) -> Value {
    if found.is_empty() { Value::nil_list(TEXT_LIST) } else { Value::list(TEXT_LIST, found) }
}

/// In Go a group's name runs on over any letter, so `$1é` names no group and gives nothing.
fn braced(replacement: &str) -> Cow<'_, str> {
    static REFERENCE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\$(?:\$|([\pL\p{Nd}_]+))").expect("the pattern is valid"));
    if replacement.is_ascii() {
        return replacement.into();
    }
    REFERENCE.replace_all(replacement, |found: &Captures| {
        found.get(1).map_or_else(|| "$$".to_owned(), |name| format!("${{{}}}", name.as_str()))
    })
}

fn replace(regex: &Regex, text: &str, replacement: &str) -> Result<String> {
    let (mut out, mut copied, references) = (String::new(), 0, replacement.matches('$').count());
    for groups in regex.captures_iter(text) {
        let found = groups.get_match();
        check_text(out.len() + references * found.len())?;
        out.push_str(&text[copied..found.start()]);
        groups.expand(replacement, &mut out);
        copied = found.end();
    }
    Ok(out + &text[copied..])
}

/// An empty match at either end makes no part of its own.
fn split<'a>(regex: &Regex, text: &'a str, most: usize) -> Vec<&'a str> {
    let (mut parts, mut start, mut last_cut) = (Vec::new(), 0, 0);
    for found in regex.find_iter(text).take(most) {
        if parts.len() + 1 >= most {
            break;
        }
        parts.extend((found.end() > 0).then(|| &text[start..found.start()]));
        (start, last_cut) = (found.end(), found.start());
    }
    parts.extend((last_cut != text.len()).then(|| &text[start..]));
    parts
}
