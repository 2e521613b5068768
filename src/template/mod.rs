//! Argo CD's two template languages: Go's `text/template` with Sprig, and flat `{{key}}` substitution.
//!
//! A [`Template`] is parsed once and rendered against many rows. The answer is Go's, or an [`Error`] that says
//! whether Go would fail too: nothing is ever approximated. No crate gives Go's answers for Sprig, `printf` or
//! changing a map in place, and `gotmpl`'s parser accepts templates that Go rejects.

mod budget;
mod error;
mod exec;
mod flat;
mod format;
mod functions;
mod param;
pub mod regex;
pub mod semver;
mod syntax;
#[cfg(test)]
mod tests;
mod value;

use std::{cell::OnceCell, rc::Rc, sync::Arc};

use self::{
    budget::Budget,
    value::{Dict, Value},
};
pub use self::{
    error::{Error, ErrorKind, Position},
    functions::argo::{normalize, slug},
    param::{Param, Params, decode, flatten},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Syntax {
    Flat,
    Go(MissingKey),
}

/// What `.key` gives when the map lacks it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MissingKey {
    NoValue,
    Zero,
    Error,
}

impl Syntax {
    /// From a set's `goTemplate` and `goTemplateOptions`.
    pub fn of(go_template: bool, options: &[String]) -> Result<Self, Error> {
        if !go_template {
            return Ok(Self::Flat);
        }
        options.iter().try_fold(Self::Go(MissingKey::NoValue), |_, option| match option.as_str() {
            "missingkey=default" | "missingkey=invalid" => Ok(Self::Go(MissingKey::NoValue)),
            "missingkey=zero" => Ok(Self::Go(MissingKey::Zero)),
            "missingkey=error" => Ok(Self::Go(MissingKey::Error)),
            _ => Err(Error::new(ErrorKind::Parse, format!("unrecognized option in goTemplateOptions: {option:?}"))),
        })
    }
}

pub struct Template {
    source: Box<str>,
    body: Body,
}

enum Body {
    Literal,
    Flat(flat::Tags),
    Go(syntax::Tree, MissingKey),
}

impl Template {
    pub fn parse(source: &str, syntax: Syntax) -> Result<Self, Error> {
        let body = match syntax {
            Syntax::Flat if flat::has_tag(source) => Body::Flat(flat::Tags::find(source)?),
            Syntax::Go(missing_key) if source.contains("{{") => Body::Go(syntax::parse(source)?, missing_key),
            _ => Body::Literal,
        };
        Ok(Self { source: source.into(), body })
    }

    pub fn render(&self, scope: &mut Scope) -> Result<String, Error> {
        match &self.body {
            Body::Literal => Ok(self.source.to_string()),
            Body::Flat(tags) => tags.substitute(&self.source, scope.row),
            Body::Go(tree, missing_key) => {
                let dot = scope.dot.get_or_init(|| Value::from(scope.row));
                exec::render(tree, &self.source, dot, *missing_key, &scope.budget)
            }
        }
    }
}

/// One row while its fields are rendered. They share one budget, and each sees what `set` and `merge` did before.
pub struct Scope<'a> {
    row: &'a Params,
    dot: OnceCell<Value>,
    budget: Budget,
}

impl<'a> Scope<'a> {
    pub fn new(row: &'a Params) -> Self {
        Self { row, dot: OnceCell::new(), budget: Budget::default() }
    }

    /// The row as `set`, `unset` and `merge` left it, if they changed it.
    pub fn changed(&self) -> Option<Params> {
        let dot = self.dot.get().filter(|_| !self.budget.changed_maps().is_empty())?;
        settled(dot).filter(|row| row != self.row)
    }

    /// Each nested map of the row that they changed, as it was and as it is. Other rows may share it.
    pub fn changed_maps(&self) -> Vec<(Arc<Params>, Params)> {
        let change = |dict: &Rc<Dict>| Some((dict.source.clone()?, settled(&dict.clone().into())?));
        self.budget.changed_maps().iter().filter_map(change).collect()
    }
}

/// `None` for a map that has come to hold itself.
fn settled(map: &Value) -> Option<Params> {
    match Budget::default().walk(map).map(|()| map.into()) {
        Ok(Param::Map(entries) | Param::TextMap(entries)) => Some(Arc::unwrap_or_clone(entries)),
        _ => None,
    }
}
