//! The generators that ask a service over HTTP.

use super::{Call, Inputs, Output, decode};
use crate::{
    api::argo::generators::{GeneratorKind, Values},
    generate::{
        Cause, Problem,
        forge::{self, Asker, Failure, Kind, Rules},
    },
    text,
};

pub(super) fn generate(call: Call, inputs: &Inputs) -> Result<Output, Problem> {
    let Inputs { set, controller, installation, .. } = inputs;
    let kind = match call.kind {
        GeneratorKind::ScmProvider => Kind::ScmProvider,
        GeneratorKind::PullRequest => Kind::PullRequest,
        _ => Kind::Plugin,
    };
    let rules = Rules {
        scm_enabled: controller.scm_enabled,
        allowed_apis: &controller.allowed_scm_apis,
        strict_token_refs: controller.strict_token_refs,
    };
    let asker =
        Asker { name: &set.key.name, namespace: &set.key.namespace, go_template: inputs.is_go(), installation, rules };
    let found = forge::generate(kind, call.spec, &asker).map_err(Cause::from)?;
    let has_values = kind != Kind::PullRequest || controller.since(3, 0);
    let values: Values = decode::<Option<Values>>(&call.spec["values"])?.filter(|_| has_values).unwrap_or_default();
    let mut output = Output { warnings: found.warnings, ..Output::default() };
    output.notes.push(format!("Fetched at {}.", text::timestamp(found.fetched)));
    found.left_out.into_iter().for_each(|each| output.leave_out(each.name, each.reason));
    for row in found.rows {
        output.rows.push(inputs.with_rendered_values(row, &values)?.into());
    }
    Ok(output)
}

impl From<Failure> for Cause {
    fn from(failure: Failure) -> Self {
        match failure {
            Failure::Controller(message) => Self::Fails(message),
            Failure::Unknown(unread) => Self::Unknown(unread),
            Failure::NeedsConsent { host, question } => Self::NeedsConsent { host, question },
        }
    }
}
