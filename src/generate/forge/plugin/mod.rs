//! The `plugin` generator: one POST to a service that a ConfigMap describes.

mod tunnel;

use std::{sync::Arc, time::Duration};

use reqwest::Method;
use serde_json::{Value, json};

use self::tunnel::Destination;
use super::{
    Asker, Failure, Outcome, Output, access,
    http::{Client, Credential, Endpoint, Reply, Trust},
    spec,
};
use crate::{
    cluster::Cluster,
    model::Read,
    template::{self, Param, Params},
    world::Probe,
};

pub fn generate(spec: &Value, asker: &Asker) -> Outcome<Output> {
    let endpoint = endpoint(spec["configMapRef"]["name"].as_str().unwrap_or_default(), asker)?;
    let pod = tunnel::destination(&endpoint.base, asker.installation)?;
    if pod.is_none() {
        access::require_consent(&endpoint, "the plugin's token", &asker.installation.world)?;
    }
    let input = &spec["input"]["parameters"];
    let sent =
        if input.as_object().is_none_or(|given| given.is_empty()) { json!({}) } else { json!({"parameters": input}) };
    let body = json!({"applicationSetName": asker.name, "input": sent}).to_string();
    let question = Execute { endpoint, pod, body, lifetime: spec::lifetime(spec["requeueAfterSeconds"].as_i64()) };
    let mut output = asker.installation.world.probe(question)?.as_ref().clone()?;
    let generator = echoed(input);
    for row in &mut output.rows {
        if !asker.go_template {
            *row = template::flatten(row);
        }
        row.insert("generator".into(), generator.clone());
    }
    Ok(output)
}

/// The `generator` key of each row, whose leaves the controller never decodes.
fn echoed(input: &Value) -> Param {
    let raw = input
        .as_object()
        .into_iter()
        .flatten()
        .map(|(key, value)| (key.as_str().into(), Param::Raw(value.to_string().into())));
    let parameters = Param::NamedMap("v1alpha1.PluginParameters", Arc::new(raw.collect()));
    let input = Param::NamedMap(
        "map[string]v1alpha1.PluginParameters",
        Params::from([("parameters".into(), parameters)]).into(),
    );
    Params::from([("input".into(), input)]).into()
}

fn endpoint(name: &str, asker: &Asker) -> Outcome<Endpoint> {
    let settings = access::config_map(&asker.installation.namespace, name, asker)?;
    let required = |key: &str| {
        let value = settings.data.get(key).filter(|value| !value.is_empty());
        value.ok_or_else(|| Failure::fails(format!("the ConfigMap {name} has no {key}")))
    };
    let (base, reference) = (access::parse_url(required("baseUrl")?)?, required("token")?);
    let credential =
        Some(token(reference, asker)?).filter(|token| !token.is_empty()).map_or(Credential::None, Credential::bearer);
    let endpoint = Endpoint::new(base, credential, Trust::System)?;
    match settings.data.get("requestTimeout").map(|seconds| seconds.parse::<i64>()) {
        Some(Err(_)) => {
            Err(Failure::fails(format!("requestTimeout in the ConfigMap {name} is not a whole number of seconds")))
        }
        Some(Ok(seconds @ 1..)) => {
            Ok(Endpoint { timeout: Duration::from_secs(seconds.unsigned_abs().min(3600)), ..endpoint })
        }
        _ => Ok(endpoint),
    }
}

/// `$key` or `$secret:key`. If the Secret lacks the key, the controller sends `$key` itself.
fn token(reference: &str, asker: &Asker) -> Outcome<String> {
    let literal = || Failure::fails("the plugin's token must refer to a Secret, as $key or $name:key");
    let reference = reference.strip_prefix('$').ok_or_else(literal)?;
    let (name, key) = reference.split_once(':').unwrap_or(("argocd-secret", reference));
    let secret = access::secret(&asker.installation.namespace, name, asker)?;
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
    type Answer = Outcome<Output>;

    /// Even in the cluster, a plugin may go on to ask anything.
    fn leaves_cluster(&self) -> bool {
        true
    }

    fn lifetime(&self) -> Duration {
        self.lifetime
    }

    async fn run(&self, cluster: &Cluster) -> Read<Self::Answer> {
        super::answer(self.output(cluster).await)
    }
}

impl Execute {
    async fn output(&self, cluster: &Cluster) -> Outcome<Output> {
        let tunnel =
            futures::future::OptionFuture::from(self.pod.as_ref().map(|pod| pod.open(cluster))).await.transpose()?;
        let builder =
            tunnel.iter().fold(reqwest::Client::builder(), |builder, tunnel| builder.unix_socket(tunnel.socket()));
        let client = Client::with(&self.endpoint, builder)?;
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
        Ok(Output { rows, left_out: Vec::new(), warnings, fetched: chrono::Utc::now() })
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
