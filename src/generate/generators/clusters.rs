//! The clusters generator.

use std::{borrow::Cow, collections::BTreeMap, sync::Arc};

use serde_json::Value;

use super::{Inputs, Output, Parameters, selector, texts};
use crate::{
    api::argo::{IN_CLUSTER, IN_CLUSTER_NAME, generators::ClustersGenerator},
    generate::{Problem, clusters::Cluster},
    template::{self, Param, Params},
    text,
};

pub(super) fn generate(spec: &ClustersGenerator, inputs: &Inputs) -> Result<Output, Problem> {
    selector::check_for_labels(&spec.selector).map_err(|cause| cause.at("selector"))?;
    let mut output = Output::default();
    let (clusters, mut chosen) = (inputs.clusters()?, BTreeMap::new());
    for cluster in clusters {
        if let Some(reason) = selector::rejection(&spec.selector, "label", |key| cluster.secret.meta.labels.get(key)) {
            output.leave_out(format!("cluster {}", cluster.name), reason);
        } else if chosen.insert(&cluster.name, cluster).is_some() {
            output
                .warnings
                .push(format!("Several Secrets name the cluster {}; the controller takes any one.", cluster.name));
        }
    }
    for cluster in chosen.into_values() {
        let params = inputs.with_rendered_values(parameters(cluster, inputs), &spec.values)?;
        output.rows.push(Parameters { params: Arc::new(params), clusters: vec![cluster.name.clone()] });
    }
    if !clusters.iter().any(|cluster| cluster.server == IN_CLUSTER) {
        if spec.selector.0.is_empty() {
            let local = inputs.with_rendered_values(identity(IN_CLUSTER_NAME, IN_CLUSTER, "", inputs), &spec.values)?;
            let place = if inputs.controller.since(3, 4) { output.rows.len() } else { 0 };
            output.rows.insert(place, local.into());
        } else {
            output.leave_out(format!("cluster {IN_CLUSTER_NAME}"), "has no Secret, so any selector leaves it out");
        }
    }
    if spec.flat_list && inputs.controller.since(2, 14) {
        if output.rows.len() > 1 {
            output.warnings.push("The controller lists the clusters in no fixed order; here they are sorted.".into());
        }
        // An empty list is Go's nil slice.
        let items: Arc<[Param]> = output.rows.drain(..).map(|row| Param::Map(row.params)).collect();
        let list = if items.is_empty() { Param::Texts(None) } else { Param::List(items) };
        output.rows.push(Params::from([("clusters".into(), list)]).into());
    }
    Ok(output)
}

fn identity(name: &str, server: &str, project: &str, inputs: &Inputs) -> Params {
    let mut row = texts([("name", name), ("nameNormalized", &template::normalize(name)), ("server", server)]);
    if inputs.controller.since(2, 14) {
        row.insert("project".into(), project.into());
    }
    row
}

fn parameters(cluster: &Cluster, inputs: &Inputs) -> Params {
    let mut row = identity(&cluster.name, &cluster.server, &cluster.project, inputs);
    let meta = &cluster.secret.meta;
    let labels: Params = meta.labels.iter().map(|(key, value)| (key.into(), value.into())).collect();
    let annotations =
        meta.annotations.iter().map(|(key, value)| (key.as_str().into(), (&*without_secrets(value)).into()));
    let groups = [("labels", labels), ("annotations", annotations.collect())];
    if inputs.is_go() {
        let present = groups.into_iter().filter(|(_, entries)| !entries.is_empty());
        let metadata: Params =
            present.map(|(group, entries)| (group.into(), Param::TextMap(Arc::new(entries)))).collect();
        row.insert("metadata".into(), metadata.into());
    } else {
        for (group, entries) in groups {
            row.extend(entries.into_iter().map(|(key, value)| (format!("metadata.{group}.{key}").into(), value)));
        }
    }
    row
}

/// Tools such as `kubectl apply` keep a copy of the whole Secret in an annotation. Masking it here, before it is a
/// parameter, keeps it out of whatever a template makes of it.
fn without_secrets(annotation: &str) -> Cow<'_, str> {
    match serde_json::from_str::<Value>(annotation) {
        Ok(mut copy) if copy["kind"] == "Secret" => {
            text::mask_value(&mut copy);
            copy.to_string().into()
        }
        _ => annotation.into(),
    }
}
