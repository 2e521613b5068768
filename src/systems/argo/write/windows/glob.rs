//! The patterns of sync windows: `*`, `?`, `[a-z]`, `[!abc]` and `{one,other}`, with no separators.

use std::str::Chars;

/// Deeper alternatives make a pattern bad, which bounds the recursion.
const MOST_NESTING: usize = 32;

/// Whether the pattern matches all of the text. A bad pattern matches nothing.
pub fn matches(pattern: &str, text: &str) -> bool {
    let mut matcher = Matcher { pattern: pattern.chars(), text: text.chars().collect() };
    let start = (0..=matcher.text.len()).map(|position| position == 0).collect();
    matcher.sequence(start, 0).is_some_and(|(reached, _)| reached.last() == Some(&true))
}

/// For each position in the text, whether the pattern so far can end there. Tracking all at once avoids backtracking.
type Reached = Vec<bool>;

struct Matcher<'a> {
    pattern: Chars<'a>,
    text: Vec<char>,
}

impl Matcher<'_> {
    /// Reads to the end of the pattern or of an alternative, and says whether another alternative follows.
    fn sequence(&mut self, mut reached: Reached, depth: usize) -> Option<(Reached, bool)> {
        while let Some(symbol) = self.pattern.next() {
            reached = match symbol {
                ',' | '}' if depth > 0 => return Some((reached, symbol == ',')),
                '{' => self.alternatives(&reached, depth + 1)?,
                '[' => self.class(&reached)?,
                '?' => self.step(&reached, |_| true),
                '*' => {
                    let first = reached.iter().position(|&is_reached| is_reached).unwrap_or(usize::MAX);
                    (0..reached.len()).map(|position| position >= first).collect()
                }
                '\\' => match self.pattern.next() {
                    Some(escaped) => self.step(&reached, |each| each == escaped),
                    None => reached,
                },
                literal => self.step(&reached, |each| each == literal),
            };
        }
        Some((reached, false))
    }

    fn alternatives(&mut self, before: &Reached, depth: usize) -> Option<Reached> {
        if depth > MOST_NESTING {
            return None;
        }
        let mut union = vec![false; before.len()];
        loop {
            let (reached, has_more) = self.sequence(before.clone(), depth)?;
            union.iter_mut().zip(reached).for_each(|(any, this)| *any |= this);
            if !has_more {
                return Some(union);
            }
        }
    }

    /// A class is one range or a list of characters, never both.
    fn class(&mut self, reached: &Reached) -> Option<Reached> {
        let rest = self.pattern.as_str();
        let is_negated = rest.starts_with('!');
        self.pattern = rest.strip_prefix('!').unwrap_or(rest).chars();
        let mut ahead = self.pattern.clone();
        if let (Some(low), Some('-')) = (ahead.next(), ahead.next()) {
            let high = ahead.next().filter(|&high| high >= low)?;
            ahead.next().filter(|&close| close == ']')?;
            self.pattern = ahead;
            return Some(self.step(reached, |each| (low..=high).contains(&each) != is_negated));
        }
        let mut listed = Vec::new();
        loop {
            match self.pattern.next()? {
                ']' if listed.is_empty() => return None,
                ']' => return Some(self.step(reached, |each| listed.contains(&each) != is_negated)),
                '\\' => listed.push(self.pattern.next()?),
                member => listed.push(member),
            }
        }
    }

    fn step(&self, reached: &Reached, accepts: impl Fn(char) -> bool) -> Reached {
        let moved = reached.iter().zip(&self.text).map(|(&is_reached, &each)| is_reached && accepts(each));
        std::iter::once(false).chain(moved).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_in_argo_cd() {
        for (pattern, text, expected) in [
            ("*", "", true),
            ("https://*", "https://eu.example.com/k8s", true),
            ("shop", "shop-eu", false),
            ("shop-??", "shop-éu", true),
            ("{cart,shop-{eu,us}}-prod", "shop-us-prod", true),
            ("{cart,shop}-prod", "search-prod", false),
            ("app[0-4]", "app3", true),
            ("app[!0-4]", "app3", false),
            ("app[xyz]", "appy", true),
            ("app[a-z0-9]", "app1", false),
            ("!shop", "cart", false),
            ("a,b}", "a,b}", true),
            (r"a\*", "ab", false),
            ("shop[", "shop[", false),
        ] {
            assert_eq!(matches(pattern, text), expected, "{pattern} on {text}");
        }
    }

    #[test]
    fn many_stars_and_deep_braces_end() {
        assert!(!matches(&"*a".repeat(500), &format!("{}b", "a".repeat(250))));
        assert!(!matches(&"{".repeat(100_000), ""));
    }
}
