//! Turns a row of parameters into the Application that the controller would write.

mod form;
mod normalize;
mod patch;

pub(super) use form::{Form, Parser, Slot};
pub(super) use normalize::normalize;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Cause, Problem, changes,
    generators::{Batch, Inputs},
    maps::SharedMaps,
};
use crate::{
    api::argo::{
        Destination, RESOURCES_FINALIZER,
        generators::{APPLICATION, TEMPLATE},
    },
    model::{Labels, Str},
    template::{Params, Scope},
    text,
};

/// A generated Application. It is kept as text, which takes a tenth of the memory of a tree.
#[derive(Debug)]
pub struct App {
    pub name: Str,
    pub(super) project: Str,
    pub(super) destination: Destination,
    /// Why the API server would refuse it.
    pub(super) refusal: Option<String>,
    /// Conforms to [`APPLICATION`], so equal Applications have equal text.
    pub(super) json: Box<str>,
}

impl App {
    pub(super) fn new(app: &Value) -> Self {
        let text = |value: &Value| value.as_str().unwrap_or_default().into();
        Self {
            name: text(&app["metadata"]["name"]),
            project: text(&app["spec"]["project"]),
            destination: Destination::deserialize(&app["spec"]["destination"]).unwrap_or_default(),
            refusal: changes::refusal(&app["metadata"]),
            json: serde_json::to_string(app).unwrap_or_default().into(),
        }
    }

    pub(super) fn value(&self) -> Value {
        serde_json::from_str(&self.json).unwrap_or_default()
    }

    /// The whole object, fit to be shown.
    pub fn manifest(&self) -> Value {
        let mut app = self.value();
        app["apiVersion"] = "argoproj.io/v1alpha1".into();
        app["kind"] = "Application".into();
        text::mask_value(&mut app);
        app
    }
}

/// The template of one top-level generator, ready for its rows.
pub(super) struct Renderer<'a> {
    inputs: &'a Inputs<'a>,
    template: Value,
    form: Form,
    /// The generator's own template alone, to tell which of the two an error is in.
    own_form: Form,
    patch: Option<Slot>,
    maps: SharedMaps,
}

impl<'a> Renderer<'a> {
    /// The set's template fills in what the generator's leaves empty.
    pub fn new(batch: &Batch, inputs: &'a Inputs<'a>) -> Result<Self, Problem> {
        let Inputs { set, parser, .. } = inputs;
        let mut template = batch.template.clone();
        TEMPLATE.conform(&mut template).map_err(|mismatch| Cause::fails(mismatch).at(&batch.template_field))?;
        let own_form = parser.form(&template, &TEMPLATE, &batch.template_field);
        TEMPLATE.fill(&mut template, &set.template);
        let form = parser.form(&template, &TEMPLATE, "spec.template");
        let patch = set.spec.template_patch.as_ref().map(|text| parser.slot(text, "spec.templatePatch"));
        Ok(Self { inputs, template, form, own_form, patch, maps: SharedMaps::default() })
    }

    /// Leaves out all but the name and the labels, unless a patch could change those.
    pub fn identity_only(mut self) -> Self {
        if self.patch.is_none() {
            let metadata = &self.template["metadata"];
            self.template = json!({"metadata": {"name": metadata["name"], "labels": metadata["labels"]}});
            self.form = self.inputs.parser.form(&self.template, &TEMPLATE, "spec.template");
        }
        self
    }

    pub fn identity(&mut self, row: &Params) -> Result<(Str, Labels), Problem> {
        let metadata = &self.render(row)?["metadata"];
        let labels = Labels::deserialize(&metadata["labels"]).unwrap_or_default();
        Ok((metadata["name"].as_str().unwrap_or_default().into(), labels))
    }

    pub fn app(&mut self, row: &Params) -> Result<App, Problem> {
        let (Inputs { set, controller, .. }, mut app) = (self.inputs, self.render(row)?);
        app["metadata"]["namespace"] = set.key.namespace.as_str().into();
        if controller.progressive_syncs && set.spec.asks_for_rolling_sync() {
            normalize::stop_auto_sync(&mut app, controller);
        }
        normalize(&mut app, controller);
        Ok(App::new(&app))
    }

    fn render(&mut self, row: &Params) -> Result<Value, Problem> {
        let mut maps = std::mem::take(&mut self.maps);
        let rendered = maps.render(row, |scope| self.render_in(scope, row.is_empty()));
        self.maps = maps;
        rendered.map_err(|problem| {
            let own = self.own_form.render(&mut Scope::new(row)).err();
            own.filter(|own| own.cause == problem.cause).unwrap_or(problem)
        })
    }

    /// An empty row leaves the template as it is, without even the default finalizer.
    fn render_in(&self, scope: &mut Scope, is_empty: bool) -> Result<Value, Problem> {
        let mut app = if is_empty { self.template.clone() } else { self.form.render(scope)? };
        APPLICATION.conform(&mut app).map_err(|mismatch| Cause::fails(mismatch).at("spec.template"))?;
        let preserves = self.inputs.set.spec.sync_policy.preserve_resources_on_deletion;
        if !is_empty && !preserves && app["metadata"].get("finalizers").is_none() {
            app["metadata"]["finalizers"] = json!([RESOURCES_FINALIZER]);
        }
        if let Some(patch) = &self.patch {
            patch::apply(&mut app, &patch.render(scope)?).map_err(|cause| cause.at("spec.templatePatch"))?;
        }
        Ok(app)
    }
}
