//! Text with a meaning attached; a theme turns meanings into colours.

use serde::Serialize;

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

    /// `text` behind this state's symbol, in its tone.
    pub fn mark(self, text: impl std::fmt::Display) -> Text {
        self.tone().on(format!("{} {text}", self.symbol()))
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
