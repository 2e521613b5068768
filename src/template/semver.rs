//! Versions and constraints in the dialect of Go's Masterminds/semver 3.4, which allows `v1.2`, `||` and
//! `1 - 2` where the semver crate does not.

use std::{cmp::Ordering, fmt, sync::LazyLock};

use ::regex::Regex;

const SUFFIXES: &str = r"(?:-[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*)?(?:\+[0-9A-Za-z-]+(?:\.[0-9A-Za-z-]+)*)?";

/// Build metadata plays no part in comparisons.
#[derive(Clone, Debug)]
pub struct Version {
    pub(super) numbers: [u64; 3],
    pub(super) prerelease: String,
    pub(super) metadata: String,
    pub(super) original: String,
}

impl Version {
    pub fn parse(text: &str) -> Option<Self> {
        let unprefixed = text.strip_prefix('v').unwrap_or(text);
        let (rest, metadata) = split_suffix(unprefixed, '+')?;
        let (core, prerelease) = split_suffix(rest, '-')?;
        let mut numbers = [0; 3];
        for (at, number) in core.split('.').enumerate() {
            *numbers.get_mut(at)? = number.parse().ok()?;
        }
        let has_leading_zero =
            |part: &str| part.len() > 1 && part.starts_with('0') && part.bytes().all(|byte| byte.is_ascii_digit());
        (!prerelease.split('.').any(has_leading_zero)).then(|| Self {
            numbers,
            prerelease: prerelease.into(),
            metadata: metadata.into(),
            original: text.into(),
        })
    }

    /// Raises the major (0), minor (1) or patch (2) number. A prerelease's next patch is its release.
    pub(super) fn raised(&self, place: usize) -> Self {
        let mut numbers = self.numbers;
        numbers[place] = numbers[place].wrapping_add((place < 2 || self.prerelease.is_empty()).into());
        numbers[place + 1..].fill(0);
        let raised = Self { numbers, prerelease: String::new(), metadata: String::new(), original: String::new() };
        Self { original: format!("{}{raised}", if self.original.starts_with('v') { "v" } else { "" }), ..raised }
    }
}

/// What comes before and after the mark; `None` if that is not dot-separated identifiers.
fn split_suffix(text: &str, mark: char) -> Option<(&str, &str)> {
    let is_identifier =
        |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    text.split_once(mark).map_or(Some((text, "")), |parts| parts.1.split('.').all(is_identifier).then_some(parts))
}

impl Ord for Version {
    fn cmp(&self, other: &Self) -> Ordering {
        // `Ok` sorts before `Err`, as numbers do before words.
        fn parts(prerelease: &str) -> impl Iterator<Item = Result<u64, &str>> {
            prerelease.split('.').map(|part| part.parse().map_err(|_| part))
        }
        let release = |version: &Self| (version.numbers, version.prerelease.is_empty());
        release(self).cmp(&release(other)).then_with(|| parts(&self.prerelease).cmp(parts(&other.prerelease)))
    }
}

impl PartialOrd for Version {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Version {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Version {}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [major, minor, patch] = self.numbers;
        write!(f, "{major}.{minor}.{patch}")?;
        let suffixes = [('-', &self.prerelease), ('+', &self.metadata)];
        suffixes.iter().filter(|(_, text)| !text.is_empty()).try_for_each(|(mark, text)| write!(f, "{mark}{text}"))
    }
}

/// Alternatives separated by `||`, each a list of bounds that must all hold.
#[derive(Clone, Debug)]
pub struct Constraint(Vec<Vec<Bound>>);

#[derive(Clone, Debug)]
struct Bound {
    operator: String,
    version: Version,
    /// How many numbers were given, before a wildcard or the end.
    given: usize,
}

struct Grammar {
    range: Regex,
    bound: Regex,
    bounds: Regex,
}

static GRAMMAR: LazyLock<Grammar> = LazyLock::new(|| {
    let version = format!(r"v?[0-9xX*]+(?:\.[0-9xX*]+){{0,2}}{SUFFIXES}");
    let bound = format!(r"(!=|>=|=>|<=|=<|~>|[=><~^]?)\s*({version})");
    let regex = |pattern: &str| Regex::new(&format!("(?-u){pattern}")).expect("the pattern is valid");
    Grammar {
        range: regex(&format!(r"\s*({version})\s+-\s+({version})\s*")),
        bounds: regex(&format!(r"^\s*{bound}\s*(?:(?:\s+|,\s*){bound}\s*)*$")),
        bound: regex(&bound),
    }
});

impl Constraint {
    pub fn parse(text: &str) -> Option<Self> {
        let alternative = |text: &str| {
            let bounds = GRAMMAR.bound.captures_iter(text).map(|found| Bound::parse(&found[1], &found[2]));
            GRAMMAR.bounds.is_match(text).then(|| bounds.collect())?
        };
        GRAMMAR.range.replace_all(text, ">= $1, <= $2 ").split("||").map(alternative).collect::<Option<_>>().map(Self)
    }

    /// A prerelease passes only an alternative that names one.
    pub fn allows(&self, version: &Version) -> bool {
        self.0.iter().any(|bounds| {
            (version.prerelease.is_empty() || bounds.iter().any(|bound| !bound.version.prerelease.is_empty()))
                && bounds.iter().all(|bound| bound.allows(version))
        })
    }
}

impl Bound {
    fn parse(operator: &str, text: &str) -> Option<Self> {
        let (core, suffixes) = text.split_at(text.find(['-', '+']).unwrap_or(text.len()));
        let mut numbers: Vec<&str> =
            core.trim_start_matches('v').split('.').take_while(|number| !matches!(*number, "x" | "X" | "*")).collect();
        let given = numbers.len();
        numbers.resize(3, "0");
        Some(Self { operator: operator.into(), version: Version::parse(&(numbers.join(".") + suffixes))?, given })
    }

    fn allows(&self, version: &Version) -> bool {
        let (order, is_partial) = (version.cmp(&self.version), self.given < 3);
        let leading = |count: usize| version.numbers[..count].cmp(&self.version.numbers[..count]);
        let kept = if self.given == 1 { 1 } else { 2 };
        let is_any = self.version.numbers == [0; 3] && matches!(self.given, 0 | 3);
        let is_near = order.is_ge() && (is_any || leading(kept).is_eq());
        match self.operator.as_str() {
            "<" => order.is_lt(),
            ">=" | "=>" => order.is_ge(),
            ">" if matches!(self.given, 1 | 2) => leading(self.given).is_gt(),
            ">" => order.is_gt(),
            "<=" | "=<" if is_partial => leading(kept).is_le(),
            "<=" | "=<" => order.is_le(),
            "!=" if matches!(self.given, 1 | 2) => {
                leading(self.given).is_ne() || self.given == 2 && version.prerelease != self.version.prerelease
            }
            "!=" => order.is_ne(),
            "^" => order.is_ge() && leading(self.fixed_by_caret()).is_eq(),
            "~" | "~>" => is_near,
            _ if is_partial => is_near,
            _ => order.is_eq(),
        }
    }

    /// Everything up to the first number that is not zero.
    fn fixed_by_caret(&self) -> usize {
        (1..3).find(|count| self.version.numbers[count - 1] > 0 || self.given == *count).unwrap_or(3)
    }
}
