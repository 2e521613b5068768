//! A diagnosis: what is wrong, how we know, and what to do next.

use serde::Serialize;

use super::{Link, LogSource, State};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    /// What works as meant: a manual gate, a closed window.
    Info,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Finding {
    /// Stable and kebab-case, for scripts.
    pub code: &'static str,
    pub severity: Severity,
    /// The cause in one sentence. The first finding's summary is the row's why.
    pub summary: String,
    pub evidence: Vec<String>,
    /// The next step, in words.
    pub next: String,
    /// What this finding makes of its object.
    #[serde(skip)]
    pub state: State,
    /// The next step, as what Enter does.
    #[serde(skip)]
    pub link: Option<Link>,
    /// The log that shows the cause.
    #[serde(skip)]
    pub log: Option<LogSource>,
}

impl Finding {
    /// The severity follows the state: failed is an error, attention and unknown are warnings.
    pub fn new(code: &'static str, state: State, summary: impl Into<String>) -> Self {
        let severity = match state {
            State::Failed => Severity::Error,
            State::Attention | State::Unknown => Severity::Warning,
            State::Progressing | State::Ok => Severity::Info,
        };
        Self {
            code,
            severity,
            summary: summary.into(),
            evidence: Vec::new(),
            next: String::new(),
            state,
            link: None,
            log: None,
        }
    }

    /// A risk that leaves its object's state alone: for now it runs as it should.
    pub fn caution(code: &'static str, summary: impl Into<String>) -> Self {
        Self::new(code, State::Ok, summary).severity(Severity::Warning)
    }

    pub fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    /// Adds a line of evidence, unless it is empty.
    pub fn evidence(mut self, line: impl Into<String>) -> Self {
        self.evidence.extend(Some(line.into()).filter(|line| !line.is_empty()));
        self
    }

    pub fn next(self, step: impl Into<String>) -> Self {
        Self { next: step.into(), ..self }
    }

    pub fn link(self, link: impl Into<Option<Link>>) -> Self {
        Self { link: link.into(), ..self }
    }

    pub fn log(self, log: impl Into<Option<LogSource>>) -> Self {
        Self { log: log.into(), ..self }
    }
}

/// The state of an object with these findings: the worst of them, and `ok` with none.
pub fn state_of(findings: &[Finding]) -> State {
    findings.iter().map(|finding| finding.state).min().unwrap_or(State::Ok)
}
