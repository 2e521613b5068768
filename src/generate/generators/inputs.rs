//! What every generator may read, and the `values` that most of them add to a row.

use std::cell::OnceCell;

use crate::{
    api::argo::generators::Values,
    generate::{
        Controller, Problem, Set,
        clusters::{Cluster, registered},
        pace::TypingPause,
        render::Parser,
    },
    model::Read,
    template::{Param, Params, Scope},
    world::argo::Installation,
};

pub(in crate::generate) struct Inputs<'a> {
    pub set: &'a Set,
    pub installation: &'a Installation<'a>,
    pub controller: &'a Controller,
    pub parser: Parser,
    clusters: OnceCell<Read<Vec<Cluster>>>,
}

impl<'a> Inputs<'a> {
    pub fn new(set: &'a Set, installation: &'a Installation<'a>, controller: &'a Controller) -> Self {
        Self { set, installation, controller, parser: Parser::new(set.syntax()), clusters: OnceCell::new() }
    }

    pub fn is_go(&self) -> bool {
        self.set.spec.go_template
    }

    pub(super) fn clusters(&self) -> Read<&[Cluster]> {
        self.clusters.get_or_init(|| registered(self.installation)).as_deref().map_err(Clone::clone)
    }

    /// Is loading for a moment if a draft changed these texts, so that no server is asked letter by letter.
    pub(super) fn wait_for_typing<'t>(&self, texts: impl IntoIterator<Item = &'t str>) -> Read<()> {
        let typed: Vec<_> = texts.into_iter().filter(|text| self.set.is_being_typed(text)).map(str::to_owned).collect();
        if typed.is_empty() { Ok(()) } else { self.installation.world.probe(TypingPause(typed)).map(drop) }
    }

    /// Renders each of `values` with the row as it stands, then adds them to it.
    pub(super) fn with_rendered_values(&self, row: Params, values: &Values) -> Result<Params, Problem> {
        let mut scope = Scope::new(&row);
        let rendered = values
            .iter()
            .map(|(key, text)| Ok((key.clone(), self.parser.slot(text, &format!("values.{key}")).render(&mut scope)?)));
        let rendered = rendered.collect::<Result<Values, Problem>>()?;
        let changed = scope.changed();
        drop(scope);
        Ok(self.with_values(changed.unwrap_or(row), &rendered))
    }

    pub(super) fn with_values(&self, mut row: Params, values: &Values) -> Params {
        let values = values.iter().map(|(key, text)| (key.as_str(), text.as_str()));
        if !self.is_go() {
            row.extend(values.map(|(key, text)| (format!("values.{key}").into(), text.into())));
        } else if values.len() > 0 {
            row.insert("values".into(), Param::text_map(values));
        }
        row
    }
}
