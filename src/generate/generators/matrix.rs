//! The matrix generator: its second child is rendered with each row of the first, and run again.

use std::sync::Arc;

use itertools::Itertools;
use serde_json::Value;

use super::{Call, Inputs, MOST_ROWS, Output, Parameters, Stop, Walk, too_many};
use crate::{
    api::argo::{
        Version,
        generators::{Entry, GeneratorKind, Shape},
    },
    generate::{Cause, Problem, maps, render::Form},
    template::{Param, Params, Scope},
};

impl Walk<'_> {
    pub(super) fn matrix(&mut self, call: Call, path: &str) -> Result<Output, Stop> {
        let Some((first, second)) = call.entry.children(call.spec).collect_tuple() else {
            let count = call.entry.children(call.spec).count();
            return Err(Cause::Fails(format!("a matrix needs exactly two generators, and this has {count}")).into());
        };
        let form = entry_form(second, "generators[1]", self.inputs);
        let is_literal = form.is_literal();
        let outer_rows = self.child(first, first, path, 0).inspect_err(|_| {
            // Its rows are worth showing all the same, and what it reads can load meanwhile.
            if is_literal {
                drop(self.child(second, second, path, 1));
            }
        })?;

        let (mut rows, mut constant, mut is_loading) = (Vec::new(), None, false);
        for (at, mut outer) in outer_rows.into_iter().enumerate() {
            let inner_rows = match &constant {
                // An empty row leaves the child as it is written.
                _ if outer.params.is_empty() => self.child(second, second, path, 1),
                Some(rows) => Ok(Vec::clone(rows)),
                None => {
                    let json = render(&form, &mut outer).map_err(|problem| problem.in_row(at))?;
                    let rows = self.child(Entry { json: &json, ..second }, second, path, 1);
                    constant = rows.as_ref().ok().filter(|_| is_literal).cloned();
                    rows
                }
            };
            match inner_rows {
                Ok(inner_rows) if rows.len() + inner_rows.len() > MOST_ROWS => return Err(too_many().into()),
                Ok(inner_rows) => {
                    for inner in &inner_rows {
                        rows.push(
                            combine(&outer, inner, self.inputs.is_go())
                                .map_err(|cause| Problem::from(cause).in_row(rows.len()))?,
                        );
                    }
                }
                // Going on asks for what the other rows need, so that it all loads together.
                Err(Stop::Below) if !is_literal && self.is_loading_below(path) => is_loading = true,
                Err(stop) => {
                    let below = self.nodes.iter_mut().filter(|node| !is_literal && node.path.starts_with(path));
                    let problems = below.filter_map(|node| node.problem.as_mut());
                    problems.filter(|problem| problem.rows.is_empty()).for_each(|problem| problem.rows.push(at));
                    return Err(stop);
                }
            }
        }
        if is_loading { Err(Stop::Below) } else { Ok(Output { rows, ..Output::default() }) }
    }

    fn is_loading_below(&self, path: &str) -> bool {
        let below = self.nodes.iter().filter(|node| node.path.starts_with(path));
        below.filter_map(|node| node.problem.as_ref()).any(|problem| problem.cause.is_loading())
    }
}

/// A template can change the row that it is rendered with.
fn render(form: &Form, row: &mut Parameters) -> Result<Value, Problem> {
    let params = row.params.clone();
    let mut scope = Scope::new(&params);
    let json = form.render(&mut scope)?;
    if let Some(changed) = scope.changed() {
        row.params = Arc::new(changed);
    }
    Ok(json)
}

fn combine(outer: &Parameters, inner: &Parameters, is_go: bool) -> Result<Parameters, Cause> {
    let params = if is_go {
        let mut params = maps::unshared(&inner.params);
        maps::merge(&mut params, &outer.params)?;
        params
    } else {
        combine_flat(&outer.params, &inner.params)?
    };
    Ok(Parameters { params: Arc::new(params), clusters: [&outer.clusters[..], &inner.clusters].concat() })
}

fn combine_flat(outer: &Params, inner: &Params) -> Result<Params, Cause> {
    let mut params = Params::new();
    for (key, param) in outer.iter().chain(inner) {
        let text = if let Param::Text(_) = param { param.clone() } else { param.to_string().into() };
        if let Some(first) = params.insert(key.clone(), text.clone()).filter(|first| *first != text) {
            return Err(Cause::Fails(format!("both generators give {key}, one as \"{first}\" and one as \"{text}\"")));
        }
    }
    Ok(params)
}

/// Every string of the entry is a template, but `values` follow rules of their own.
fn entry_form(entry: Entry, field: &str, inputs: &Inputs) -> Form {
    let generators = entry.generators().collect_vec();
    let is_kept = |key: &str| key == "selector" || generators.iter().any(|(kind, _)| kind.key() == key);
    let fields = entry.json.as_object().into_iter().flatten().filter(|(key, _)| is_kept(key));
    inputs.parser.map(fields, field, |key, value, field| match generators.iter().find(|(kind, _)| kind.key() == key) {
        Some((kind, Value::Object(spec))) => inputs.parser.map(spec, field, |key, item, field| match (key, item) {
            ("generators", Value::Array(_)) if kind.has_children() => {
                let children = entry.children(value).enumerate();
                Form::List(children.map(|(at, child)| entry_form(child, &format!("{field}[{at}]"), inputs)).collect())
            }
            ("values", Value::Object(_)) if *kind != GeneratorKind::List => values_form(item, field, inputs),
            _ => inputs.parser.form(item, &Shape::Free, field),
        }),
        _ => inputs.parser.form(value, &Shape::Free, field),
    })
}

fn values_form(values: &Value, field: &str, inputs: &Inputs) -> Form {
    match inputs.controller.version {
        version if version < Version(3, 4, 0) => inputs.parser.form(values, &Shape::Free, field),
        version if version < Version(3, 4, 4) => Form::Fixed(values.clone()),
        _ => inputs.parser.tentative(values, field),
    }
}
