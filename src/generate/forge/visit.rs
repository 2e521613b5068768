//! One run against a forge, and what it has to report beside its rows.

use itertools::Itertools;
use parking_lot::Mutex;

use super::{
    Fetched, Outcome,
    http::Client,
    spec::{Generator, Source},
};
use crate::{
    generate::{Cause, LeftOut},
    template::Params,
};

pub struct Visit<'a> {
    pub client: Client,
    pub source: &'a Source,
    pub generator: &'a Generator,
    warnings: Mutex<Vec<String>>,
    left_out: Mutex<Vec<LeftOut>>,
}

impl<'a> Visit<'a> {
    pub fn new(client: Client, source: &'a Source, generator: &'a Generator) -> Self {
        Self { client, source, generator, warnings: Mutex::default(), left_out: Mutex::default() }
    }

    pub fn warn(&self, warning: String) {
        self.warnings.lock().push(warning);
    }

    pub fn warn_of_more(&self, read: usize, what: &str) {
        self.warn(format!("the controller reads only the first {read} {what}; there are more, which it never sees"));
    }

    pub fn leave_out(&self, subject: String, reason: impl Into<String>) {
        self.left_out.lock().push(LeftOut { subject, reason: reason.into() });
    }

    /// The controller passes over such a repository in silence. `lack` is a phrase such as "has no branches".
    pub fn skip(&self, repository: &str, lack: &str) {
        self.warn(format!("{repository} gives no row, since it {lack}"));
        self.leave_out(format!("repository {repository}"), lack);
    }

    /// One of the two, as `cloneProtocol` says.
    pub fn by_protocol<T>(&self, ssh: T, https: T) -> Outcome<T> {
        match self.generator.clone_protocol.as_str() {
            "" | "ssh" => Ok(ssh),
            "https" => Ok(https),
            other => Err(Cause::Fails(format!("unknown cloneProtocol {other:?}"))),
        }
    }

    /// The remarks are sorted, since they were noted in the order in which replies came.
    pub fn report(&self, rows: Vec<Params>) -> Fetched {
        Fetched {
            rows,
            left_out: self.left_out.lock().drain(..).sorted().collect(),
            warnings: self.warnings.lock().drain(..).sorted().collect(),
            at: chrono::Utc::now(),
        }
    }
}
