//! The `plugin` generator: one POST to a service that a ConfigMap describes.

mod tunnel;

use std::{sync::Arc, time::Duration};

use reqwest::Method;
use serde_json::{Map, Value, json};

use self::tunnel::Destination;
use super::{
    Fetched, Outcome, access,
    http::{Client, Credential, Endpoint, Reply, Trust},
    spec::Plugin,
};
use crate::{
    api::core::{ConfigMap, Secret},
    cluster::Cluster,
    generate::{Cause, generators::Inputs},
    model::Read,
    template::{self, Param, Params},
    world::Probe,
};

const MAX_TIMEOUT_SECONDS: u64 = 3600;

pub(in crate::generate) fn execute(spec: &Plugin, lifetime: Duration, inputs: &Inputs) -> Outcome<Fetched> {
    let endpoint = endpoint(&spec.config_map_ref.name, inputs)?;
    let pod = tunnel::destination(&endpoint.base, inputs.installation)?;
    if pod.is_none() {
        access::require_consent(&endpoint, "the plugin's token", &inputs.installation.world)?;
    }
    let given = spec.input.parameters.clone().unwrap_or_default();
    let input = if given.is_empty() { json!({}) } else { json!({"parameters": given}) };
    let body = json!({"applicationSetName": inputs.set.key.name, "input": input}).to_string();
    let mut fetched = inputs.installation.world.probe(Execute { endpoint, pod, body, lifetime })?.as_ref().clone()?;
    let generator = echoed(&given);
    for row in &mut fetched.rows {
        if !inputs.is_go() {
            *row = template::flatten(row);
        }
        row.insert("generator".into(), generator.clone());
    }
    Ok(fetched)
}

/// The `generator` key of each row, whose leaves the controller never decodes.
fn echoed(given: &Map<String, Value>) -> Param {
    let raw = given.iter().map(|(key, value)| (key.as_str().into(), Param::Raw(value.to_string().into())));
    let parameters = Param::NamedMap("v1alpha1.PluginParameters", Arc::new(raw.collect()));
    let input = Param::NamedMap(
        "map[string]v1alpha1.PluginParameters",
        Params::from([("parameters".into(), parameters)]).into(),
    );
    Params::from([("input".into(), input)]).into()
}

fn endpoint(name: &str, inputs: &Inputs) -> Outcome<Endpoint> {
    let settings = access::existing::<ConfigMap>(&inputs.installation.namespace, name, inputs)?;
    let required = |key: &str| {
        let value = settings.data.get(key).filter(|value| !value.is_empty());
        value.ok_or_else(|| Cause::fails(format!("the ConfigMap {name} has no {key}")))
    };
    let (base, reference) = (access::parse_url(required("baseUrl")?)?, required("token")?);
    let credential =
        Some(token(reference, inputs)?).filter(|token| !token.is_empty()).map_or(Credential::None, Credential::bearer);
    let endpoint = Endpoint::new(base, credential, Trust::System)?;
    match settings.data.get("requestTimeout").map(|seconds| seconds.parse::<i64>()) {
        Some(Err(_)) => {
            Err(Cause::fails(format!("requestTimeout in the ConfigMap {name} is not a whole number of seconds")))
        }
        Some(Ok(seconds @ 1..)) => {
            Ok(Endpoint { timeout: Duration::from_secs(seconds.unsigned_abs().min(MAX_TIMEOUT_SECONDS)), ..endpoint })
        }
        _ => Ok(endpoint),
    }
}

/// `$key` or `$secret:key`. If the Secret lacks the key, the controller sends `$key` itself.
fn token(reference: &str, inputs: &Inputs) -> Outcome<String> {
    let literal = || Cause::fails("the plugin's token must refer to a Secret, as $key or $name:key");
    let reference = reference.strip_prefix('$').ok_or_else(literal)?;
    let (name, key) = reference.split_once(':').unwrap_or(("argocd-secret", reference));
    let secret = access::existing::<Secret>(&inputs.installation.namespace, name, inputs)?;
    Ok(secret.text(key).map_or_else(|| format!("${key}"), |token| token.trim().to_owned()))
}

#[derive(PartialEq, Eq, Hash)]
struct Execute {
    endpoint: Endpoint,
    pod: Option<Destination>,
    body: String,
    lifetime: Duration,
}

impl Probe for Execute {
    type Answer = Outcome<Fetched>;

    /// Even in the cluster, a plugin may go on to ask anything.
    fn leaves_cluster(&self) -> bool {
        true
    }

    fn lifetime(&self) -> Duration {
        self.lifetime
    }

    async fn run(&self, cluster: &Cluster) -> Read<Self::Answer> {
        super::answer(self.fetch(cluster).await)
    }
}

impl Execute {
    async fn fetch(&self, cluster: &Cluster) -> Outcome<Fetched> {
        let (client, _tunnel) = match &self.pod {
            Some(pod) => {
                let tunnel = pod.open(cluster).await?;
                (Client::through(&tunnel.socket(), &self.endpoint)?, Some(tunnel))
            }
            None => (Client::new(&self.endpoint)?, None),
        };
        let request = client.request(Method::POST, client.url(&["api", "v1", "getparams.execute"], &[])?);
        let reply =
            client.send(request.header("content-type", "application/json").body(self.body.clone())).await?.ok()?;
        let (rows, warnings) = match parameters(&reply)? {
            Some(rows) => (rows, Vec::new()),
            None => (
                Vec::new(),
                vec!["the plugin's reply has no output.parameters, which the controller takes for no rows".to_owned()],
            ),
        };
        Ok(Fetched { rows, left_out: Vec::new(), warnings, at: chrono::Utc::now() })
    }
}

fn parameters(reply: &Reply) -> Outcome<Option<Vec<Params>>> {
    let json = if reply.body.trim().is_empty() { Value::Null } else { reply.json()?.0 };
    // Go matches a struct's fields whatever their case.
    let listed = ["output", "parameters"].iter().try_fold(&json, |json, name| match json {
        Value::Object(fields) => {
            Ok(fields.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map_or(&Value::Null, |(_, value)| value))
        }
        Value::Null => Ok(json),
        _ => Err(reply.malformed(format!("{name} is not in an object"))),
    })?;
    let row = |item: &Value| match item {
        Value::Object(fields) => Ok(template::decode(fields)),
        Value::Null => Ok(Params::new()),
        _ => Err(reply.malformed("output.parameters holds something other than objects")),
    };
    match listed {
        Value::Null => Ok(None),
        Value::Array(items) => items.iter().map(row).collect::<Outcome<_>>().map(Some),
        _ => Err(reply.malformed("output.parameters is not a list")),
    }
}
