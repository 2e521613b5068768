//! How the command line names an object.

use itertools::Itertools;

use super::Failure;
use crate::{
    api::Query,
    systems::{Kind, kinds},
    text,
};

#[derive(Clone, Debug, clap::Args)]
pub struct Target {
    /// KIND/NAME, KIND NAME or KIND NAMESPACE/NAME
    #[arg(value_name = "TARGET", num_args = 1..=2, required = true)]
    pub words: Vec<String>,
}

impl Target {
    /// The kind as it was written, and what follows it.
    pub fn split(&self) -> (&str, Option<&str>) {
        match &self.words[..] {
            [kind, name, ..] => (kind, Some(name)),
            [word] => word.split_once('/').map_or((word, None), |(kind, name)| (kind, Some(name))),
            [] => ("", None),
        }
    }

    pub fn kind(&self) -> Result<&'static Kind, Failure> {
        let (word, _) = self.split();
        Kind::named(word).ok_or_else(|| {
            let nearest = text::nearest(word, kinds().flat_map(Kind::words)).unwrap_or_default();
            let all = kinds().map(|kind| kind.name).join(", ");
            Failure::usage(format!(
                "`{word}` is not a kind (did you mean `{nearest}`?): write KIND/NAME, with one of {all}"
            ))
        })
    }

    /// Its kind, and the query that finds it.
    pub fn query(&self) -> Result<(&'static Kind, Query), Failure> {
        let kind = self.kind()?;
        let name = self.split().1.unwrap_or_default();
        match name.split_once('/').unwrap_or(("", name)) {
            (_, "") => Err(Failure::usage(format!("name the {0}: {0}/NAME", kind.name))),
            (namespace, name) => Ok((kind, Query::new(kind.ty.clone(), namespace).named(name))),
        }
    }
}
