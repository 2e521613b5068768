//! What `--plan -o json` prints.

use serde::Serialize;
use serde_json::Value;

use crate::{
    fleet::write::{Item, Preview},
    model::{Consent, Ref, Request, Str},
    text,
};

#[derive(Default, Serialize)]
pub struct PlanJson<'a> {
    #[serde(flatten)]
    target: Option<&'a Ref>,
    title: String,
    allowed: bool,
    refusals: Vec<String>,
    /// The refusals that `--ignore-unknown` overrides.
    unknowns: Vec<String>,
    warnings: Vec<String>,
    effects: Vec<String>,
    /// What `--confirm` must be.
    confirm: Option<Str>,
    deletes: Vec<DeletionJson<'a>>,
    requests: Vec<RequestJson>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    plans: Vec<PlanJson<'a>>,
}

#[derive(Clone, Serialize)]
struct DeletionJson<'a> {
    #[serde(flatten)]
    object: &'a Ref,
    danger: Option<&'a str>,
}

#[derive(Clone, Serialize)]
struct RequestJson {
    method: &'static str,
    path: String,
    body: Value,
}

/// For several targets, the sum of their plans, each of which is under `plans`.
pub fn of(preview: &Preview, is_allowed: impl Fn(&Item) -> bool) -> PlanJson<'_> {
    let mut plans: Vec<_> = preview.items.iter().map(|item| one(item, is_allowed(item))).collect();
    let mut whole = match plans.len() {
        1 => plans.remove(0),
        _ => sum(plans),
    };
    whole.title = preview.title();
    whole.refusals.extend(preview.unrunnable.clone());
    whole.confirm = typed(&preview.consent());
    whole
}

fn typed(consent: &Consent) -> Option<Str> {
    match consent {
        Consent::TypeName(name) => Some(name.clone()),
        _ => None,
    }
}

fn one(item: &Item, allowed: bool) -> PlanJson<'_> {
    let refusals = if allowed { Vec::new() } else { item.obstacles() };
    let base = PlanJson { target: Some(&item.target), allowed, refusals, ..PlanJson::default() };
    let Ok(plan) = &item.plan else { return base };
    let requests = plan.requests.iter().chain(plan.then.iter().flat_map(|then| &then.requests));
    PlanJson {
        title: plan.title.clone(),
        unknowns: plan.unknowns.clone(),
        warnings: plan.warnings.clone(),
        effects: plan.effects.clone(),
        confirm: typed(&plan.consent),
        deletes: plan
            .deletes
            .iter()
            .map(|each| DeletionJson { object: &each.object, danger: each.danger.as_deref() })
            .collect(),
        requests: requests.filter(|_| plan.refusals.is_empty()).map(masked).collect(),
        ..base
    }
}

fn masked(request: &Request) -> RequestJson {
    let mut body = request.body.clone();
    text::mask_value(&mut body);
    RequestJson { method: request.method.into(), path: request.location.path(), body }
}

fn sum(plans: Vec<PlanJson>) -> PlanJson {
    let mut whole = PlanJson { allowed: plans.iter().all(|plan| plan.allowed), ..PlanJson::default() };
    for plan in &plans {
        let named = |sentence: &String| format!("{}: {sentence}", plan.target.map_or("", |target| &target.name));
        whole.refusals.extend(plan.refusals.iter().map(named));
        whole.unknowns.extend(plan.unknowns.iter().map(named));
        if plan.allowed {
            whole.warnings.extend(plan.warnings.iter().map(named));
            whole.deletes.extend(plan.deletes.iter().cloned());
            whole.requests.extend(plan.requests.iter().cloned());
        }
    }
    PlanJson { plans, ..whole }
}
