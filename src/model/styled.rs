//! Text with a meaning attached; a theme turns meanings into colours.

use serde::Serialize;
use strum::IntoEnumIterator;

/// Where an object stands. Sorts worst first.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, strum::IntoStaticStr, strum::EnumIter,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum State {
    /// Something failed and will not mend itself.
    Failed,
    /// A person must act or decide.
    Attention,
    #[default]
    Unknown,
    /// Moving by itself.
    Progressing,
    /// At rest as desired.
    Ok,
}

impl State {
    pub fn is_problem(self) -> bool {
        self <= Self::Unknown
    }

    /// The mark that carries the state where colour does not.
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Failed => "✗",
            Self::Attention => "!",
            Self::Unknown => "?",
            Self::Progressing => "◐",
            Self::Ok => "✓",
        }
    }

    pub fn tone(self) -> Tone {
        match self {
            Self::Failed => Tone::Bad,
            Self::Attention => Tone::Warning,
            Self::Unknown => Tone::Unknown,
            Self::Progressing => Tone::Busy,
            Self::Ok => Tone::Good,
        }
    }

    /// `text` behind this state's symbol, in its tone. Of what is well only the symbol is coloured, so that the rest stands out.
    pub fn mark(self, text: impl std::fmt::Display) -> Text {
        match self {
            Self::Ok => self.tone().on(format!("{} ", self.symbol())) + text.to_string(),
            _ => self.tone().on(format!("{} {text}", self.symbol())),
        }
    }

    /// The state whose mark opens these spans.
    pub fn marking(spans: &[Span]) -> Option<Self> {
        let first = spans.iter().find(|span| !span.text.is_empty())?;
        let opens = |state: &Self| first.text.strip_prefix(state.symbol()).is_some_and(|rest| rest.starts_with(' '));
        Self::iter().find(|state| first.tone == state.tone() && opens(state))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Tone {
    #[default]
    Plain,
    Dim,
    Strong,
    Heading,
    /// Links, keys and YAML field names.
    Accent,
    /// YAML numbers and booleans.
    Literal,
    Good,
    Busy,
    Warning,
    Bad,
    Unknown,
    Added,
    Removed,
    /// The changed words within an added or removed line.
    AddedWord,
    RemovedWord,
}

impl Tone {
    pub fn on(self, text: impl Into<String>) -> Text {
        Text(vec![Span { text: text.into(), tone: self }])
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    pub text: String,
    pub tone: Tone,
}

/// Spans in a row, joined with `+`. It may hold anything a cluster sent: `layout` makes it safe to draw.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text(pub Vec<Span>);

impl Text {
    pub fn is_empty(&self) -> bool {
        self.0.iter().all(|span| span.text.is_empty())
    }

    pub fn bullet(item: impl Into<Self>) -> Self {
        Tone::Dim.on("· ") + item
    }

    /// What to do next, behind an arrow.
    pub fn next_step(step: &str) -> Self {
        Tone::Accent.on(format!("→ {step}"))
    }

    /// For a status in a column: dim if it is a good one.
    pub fn calm(self) -> Self {
        if self.0.first().is_some_and(|span| span.tone == Tone::Good) { Tone::Dim.on(self.to_string()) } else { self }
    }

    /// Those parts that are not empty, with the separator between them.
    pub fn join(parts: impl IntoIterator<Item = Self>, separator: &str) -> Self {
        let parts = parts.into_iter().filter(|part| !part.is_empty());
        parts.reduce(|all, next| all + Tone::Dim.on(separator) + next).unwrap_or_default()
    }
}

impl<S: Into<String>> From<S> for Text {
    fn from(text: S) -> Self {
        Tone::Plain.on(text)
    }
}

impl<T: Into<Text>> std::ops::Add<T> for Text {
    type Output = Self;

    fn add(mut self, more: T) -> Self {
        self.0.extend(more.into().0);
        self
    }
}

impl std::fmt::Display for Text {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.iter().try_for_each(|span| f.write_str(&span.text))
    }
}
