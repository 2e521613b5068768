//! The filter language: terms separated by spaces, all of which must hold. `docs/dashboard.md` describes it.

use chrono::TimeDelta;

use super::field::Field;
use crate::{
    api::Selector,
    model::{Cell, Column, Row, Shown, Time},
};

#[derive(Debug, Default)]
pub struct Filter {
    terms: Vec<Term>,
    /// Where bare text is looked for.
    searched: Vec<Field>,
}

#[derive(Debug)]
struct Term {
    test: Test,
    negated: bool,
}

#[derive(Debug)]
enum Test {
    Text(String),
    /// `field=a,b`
    Is(Field, Vec<String>),
    /// `field~a,b`
    Has(Field, Vec<String>),
    /// `field>1h`
    Older(Field, TimeDelta),
    /// `field<1h`
    Newer(Field, TimeDelta),
    Labels(Selector),
}

impl Filter {
    pub fn parse(text: &str, columns: &'static [Column]) -> Result<Self, String> {
        let (terms, selector) = format!(" {text} ")
            .split_once(" -l ")
            .map_or((text.to_owned(), String::new()), |(terms, selector)| (terms.to_owned(), selector.to_owned()));
        let mut terms = words(&terms).iter().map(|word| Term::parse(word, columns)).collect::<Result<Vec<_>, _>>()?;
        terms.push(Term { test: Test::Labels(selector.parse()?), negated: false });
        terms.retain(|term| !term.test.is_blank());
        let always = columns.iter().filter(|column| column.shown == Shown::Always).map(Field::Own);
        Ok(Self { terms, searched: [Field::Name, Field::Namespace, Field::Why].into_iter().chain(always).collect() })
    }

    pub fn accepts(&self, row: &Row, now: Time) -> bool {
        self.terms.iter().all(|term| self.passes(&term.test, row, now) != term.negated)
    }

    /// Whether the clock alone can change what it accepts.
    pub fn is_timed(&self) -> bool {
        self.terms.iter().any(|term| matches!(term.test, Test::Older(..) | Test::Newer(..)))
    }

    fn passes(&self, test: &Test, row: &Row, now: Time) -> bool {
        let age = |field: &Field| match field.cell(row, now) {
            Cell::Time(time) => Some(now - time),
            _ => None,
        };
        match test {
            Test::Text(part) => self.searched.iter().any(|field| contains(&field.value(row, now), part)),
            // A cell joins several values, such as images, with commas.
            Test::Is(field, wanted) => {
                field.value(row, now).split(',').any(|value| wanted.iter().any(|each| each.eq_ignore_ascii_case(value)))
            }
            Test::Has(field, parts) => parts.iter().any(|part| contains(&field.value(row, now), part)),
            Test::Older(field, span) => age(field).is_some_and(|age| age > *span),
            Test::Newer(field, span) => age(field).is_some_and(|age| age < *span),
            Test::Labels(selector) => selector.matches(&row.labels),
        }
    }
}

impl Test {
    /// A term that is still being typed, such as a lone `!`, hides nothing.
    fn is_blank(&self) -> bool {
        matches!(self, Self::Text(text) if text.is_empty())
    }
}

impl Term {
    fn parse(word: &str, columns: &'static [Column]) -> Result<Self, String> {
        let (negated, word) = word.strip_prefix('!').map_or((false, word), |rest| (true, rest));
        let Some((name, rest)) = word.find(['=', '!', '~', '<', '>']).map(|at| word.split_at(at)) else {
            let test = if word.contains('(') { Test::Labels(word.parse()?) } else { Test::Text(word.into()) };
            return Ok(Self { test, negated });
        };
        let Some(field) = Field::named(name, columns) else {
            return Ok(Self { test: Test::Labels(word.parse()?), negated });
        };
        let (negated, rest) = rest.strip_prefix('!').map_or((negated, rest), |rest| (!negated, rest));
        let values = |list: &str| list.split(',').map(str::to_owned).collect();
        let test = match rest.split_at_checked(1) {
            Some(("=", list)) => Test::Is(field, values(list.trim_start_matches('='))),
            Some(("~", list)) => Test::Has(field, values(list)),
            Some((">", span)) => Test::Older(field, duration(span)?),
            Some(("<", span)) => Test::Newer(field, duration(span)?),
            _ => return Err(format!("write {name}=value, {name}!=value or {name}~part")),
        };
        Ok(Self { test, negated })
    }
}

fn duration(text: &str) -> Result<TimeDelta, String> {
    let span = humantime::parse_duration(text).ok().and_then(|span| TimeDelta::from_std(span).ok());
    span.ok_or_else(|| format!("`{text}` is not an age such as 30m, 2h or 7d"))
}

/// Splits at spaces, but keeps a quoted phrase and a whole `key in (a, b)` together.
fn words(text: &str) -> Vec<String> {
    let (mut quoted, mut listing) = (false, false);
    let pieces = text.split(|c: char| {
        quoted ^= c == '"';
        listing = c == '(' || (listing && c != ')');
        c.is_whitespace() && !quoted && !listing
    });
    let mut words: Vec<String> = Vec::new();
    for piece in pieces.filter(|piece| !piece.is_empty()) {
        let ends_selector = piece.starts_with('(') && matches!(words.last().map(String::as_str), Some("in" | "notin"));
        let mut joined = words.split_off(if ends_selector { words.len().saturating_sub(2) } else { words.len() });
        joined.push(piece.replace('"', ""));
        words.push(joined.join(" "));
    }
    words
}

fn contains(text: &str, part: &str) -> bool {
    let (text, part) = (text.as_bytes(), part.as_bytes());
    let Some(last) = part.last().map(u8::to_ascii_lowercase) else { return true };
    // Names tend to differ at their ends, so the last byte rules out nearly every place.
    let is_it =
        |window: &[u8]| window[part.len() - 1].to_ascii_lowercase() == last && window.eq_ignore_ascii_case(part);
    text.windows(part.len()).any(is_it)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        model::State,
        tui::list::samples::{COLUMNS, NOW, row},
    };

    #[test]
    fn each_form_picks_its_rows() {
        let rows = [
            row("cart-prod", State::Ok, "shop", 1),
            row("cart-dev", State::Failed, "shop", 90),
            row("wiki", State::Ok, "", 600),
        ];
        for (text, expected) in [
            ("CART", "cart-prod cart-dev"),
            ("!cart", "wiki"),
            ("cart !dev", "cart-prod"),
            ("! -l", "cart-prod cart-dev wiki"),
            ("state=failed,unknown project=SHOP", "cart-dev"),
            ("project!=shop", "wiki"),
            ("project=", "wiki"),
            ("name~pro,wi", "cart-prod wiki"),
            ("age>1h age<2h", "cart-dev"),
            ("\"is failed\"", "cart-dev"),
            ("team=shop", "cart-prod cart-dev"),
            ("prod team in (shop, ops)", "cart-prod"),
            ("-l team notin (shop),team", "wiki"),
        ] {
            let filter = Filter::parse(text, COLUMNS).unwrap();
            let names: Vec<_> =
                rows.iter().filter(|row| filter.accepts(row, NOW)).map(|row| row.key.name.as_str()).collect();
            assert_eq!(names.join(" "), expected, "{text}");
        }
    }

    #[test]
    fn any_text_parses_or_says_why_not() {
        let pieces =
            ["age", "name", "team", " ", "!", "=", "~", "<", ">", "\"", "(", ")", " in ", ",", "-l", "9y", "界"];
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..5000 {
            let text: String = (0..random.usize(..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            match Filter::parse(&text, COLUMNS) {
                Ok(filter) => _ = filter.accepts(&row("cart", State::Ok, "shop", 1), NOW),
                Err(why) => assert!(!why.is_empty(), "{text}"),
            }
        }
        assert_eq!(Filter::parse("age>soon", COLUMNS).unwrap_err(), "`soon` is not an age such as 30m, 2h or 7d");
    }
}
