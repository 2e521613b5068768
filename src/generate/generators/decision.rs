//! The clusterDecisionResource generator: the clusters that another controller's resource lists in its status.

use std::{collections::HashMap, sync::Arc};

use serde::Deserialize;
use serde_json::Value;

use super::{Inputs, Output, Parameters, selector, texts};
use crate::{
    api::{
        Object,
        argo::{IN_CLUSTER, IN_CLUSTER_NAME, generators::DecisionGenerator},
        core::ConfigMap,
    },
    generate::{Cause, Problem},
    model::Unread,
    template::Param,
    world::{Objects, Query},
};

pub(super) fn generate(spec: &DecisionGenerator, inputs: &Inputs) -> Result<Output, Problem> {
    let (world, namespace) = (&inputs.installation.world, &inputs.installation.namespace);
    let clusters = inputs.clusters();
    let missing = || Cause::Fails(format!("ConfigMap {:?} does not exist in {namespace}", spec.config_map_ref));
    let map =
        if spec.config_map_ref.is_empty() { None } else { world.get::<ConfigMap>(namespace, &spec.config_map_ref)? };
    let map = map.ok_or_else(|| missing().at("configMapRef"))?;
    let setting = |key: &str| map.data.get(key).map(String::as_str).filter(|text| !text.is_empty());
    let resources = resources(spec, setting("apiVersion"), setting("kind"), inputs)?;

    let mut output = Output::default();
    let Some(match_key) = setting("matchKey") else {
        output.warnings.push(format!("ConfigMap {} has no matchKey, so no decision names a cluster.", map.name()));
        return Ok(output);
    };
    let clusters = clusters?;
    let mut servers: HashMap<&str, &str> =
        clusters.iter().rev().map(|each| (&*each.name, each.server.trim_end_matches('/'))).collect();
    if !servers.values().any(|server| *server == IN_CLUSTER) {
        servers.entry(IN_CLUSTER_NAME).or_insert(IN_CLUSTER);
    }
    for resource in resources.iter() {
        for decision in decisions(resource, setting("statusListKey").unwrap_or("clusters"))? {
            let name = decision.get(match_key).filter(|name| !name.is_null()).map(printed).unwrap_or_default();
            match servers.get(name.as_str()) {
                _ if name.is_empty() => {
                    output.leave_out(format!("a decision of {}", resource.key), format!("lacks {match_key}"))
                }
                None => output.leave_out(format!("cluster {name}"), "is decided on, but not registered with Argo CD"),
                Some(server) => {
                    let mut row = texts([("name", &name), ("server", server)]);
                    row.extend(decision.iter().map(|(key, value)| (key.as_str().into(), printed(value).into())));
                    let params = Arc::new(inputs.with_values(row, &spec.values));
                    output.rows.push(Parameters { params, clusters: vec![name.into()] });
                }
            }
        }
    }
    Ok(output)
}

fn resources(
    spec: &DecisionGenerator,
    api_version: Option<&str>,
    plural: Option<&str>,
    inputs: &Inputs,
) -> Result<Objects, Problem> {
    let group =
        api_version.and_then(|text| text.split_once('/')).map(|(group, _)| group).filter(|group| !group.is_empty());
    let (Some(group), Some(plural)) = (group, plural) else {
        return Err(
            Cause::fails("the ConfigMap needs a kind, and an apiVersion of the form group/version").at("configMapRef")
        );
    };
    let ty = match inputs.installation.world.kind_of_plural(group, plural) {
        Err(Unread::NotInstalled(absent)) => return Err(Cause::Fails(absent).at("configMapRef")),
        read => read?,
    };
    let query = Query::new(ty, &inputs.installation.namespace);
    let query = match (spec.name.as_str(), spec.label_selector.0.is_empty()) {
        ("", false) => {
            selector::check_for_labels(&spec.label_selector).map_err(|cause| cause.at("labelSelector"))?;
            query.labels(spec.label_selector.clone())
        }
        (name, true) if !name.is_empty() => query.named(name),
        _ => return Err(Cause::fails("it needs a name or a labelSelector, and not both").into()),
    };
    match inputs.installation.world.objects(query)? {
        found if found.is_empty() => Err(Cause::Fails(format!("no {plural}.{group} matches")).into()),
        found => Ok(found),
    }
}

fn decisions(resource: &Object, list_key: &str) -> Result<Vec<serde_json::Map<String, Value>>, Cause> {
    let resource_json: Value = resource.parse_as()?;
    match &resource_json["status"] {
        Value::Null => Ok(Vec::new()),
        Value::Object(status) if status.is_empty() => Ok(Vec::new()),
        status => Vec::deserialize(&status[list_key]).map_err(|_| {
            Cause::Fails(format!(
                "status.{list_key} of {} is not a list of maps, on which the controller panics",
                resource.key
            ))
        }),
    }
}

/// Go's `%v`. Whole numbers in a Kubernetes object are integers, unlike those of any other generator.
fn printed(value: &Value) -> String {
    fn param(value: &Value) -> Param {
        match value {
            Value::Number(number) => number.as_i64().map_or_else(|| value.into(), Param::Int),
            Value::Array(items) => Param::List(items.iter().map(param).collect()),
            Value::Object(fields) => {
                Param::Map(Arc::new(fields.iter().map(|(key, each)| (key.as_str().into(), param(each))).collect()))
            }
            _ => value.into(),
        }
    }
    param(value).to_string()
}
