//! Answers the part of the Kubernetes API that syncdeck uses.

use std::{collections::HashMap, convert::Infallible, sync::Arc, time::Duration};

use bytes::Bytes;
use futures::{Stream, StreamExt, stream, stream::BoxStream};
use http::{Method, Request, StatusCode};
use http_body::Frame;
use http_body_util::StreamBody;
use itertools::Itertools;
use kube::client::Body;
use percent_encoding::percent_decode_str;
use serde_json::{Value, json};

use super::{CONTEXT, Store};
use crate::{
    api::{Object, Query, Served},
    model::Ref,
};

const USER: &str = "oncall";

type Response = http::Response<StreamBody<BoxStream<'static, Result<Frame<Bytes>, Infallible>>>>;
type Parameters = HashMap<String, String>;
type Answer = Result<Response, (StatusCode, String)>;

impl Store {
    pub fn client(&self) -> kube::Client {
        for served in Served::built_in() {
            self.serve(&served.api_version(), &served.ty.kind, served.namespaced);
        }
        let store = self.clone();
        let service = tower::service_fn(move |request: Request<Body>| {
            let store = store.clone();
            async move {
                let (head, body) = request.into_parts();
                let body = serde_json::from_slice(&body.collect_bytes().await?).unwrap_or_default();
                Ok::<_, kube::Error>(store.answer(&head.method, &head.uri, body).unwrap_or_else(refuse))
            }
        });
        kube::Client::new(service, "default")
    }

    fn answer(&self, method: &Method, uri: &http::Uri, body: Value) -> Answer {
        let parameters: Parameters =
            url::form_urlencoded::parse(uri.query().unwrap_or("").as_bytes()).into_owned().collect();
        let segments: Vec<_> =
            uri.path().split('/').skip(1).map(|each| percent_decode_str(each).decode_utf8_lossy()).collect();
        let segments: Vec<&str> = segments.iter().map(AsRef::as_ref).collect();
        let (group, rest) = match &segments[..] {
            [.., "selfsubjectaccessreviews"] => return reply(json!({"status": {"allowed": true}})),
            [.., "selfsubjectreviews"] => return reply(json!({"status": {"userInfo": {"username": USER}}})),
            ["api", rest @ ..] => ("", rest),
            ["apis", group, rest @ ..] => (*group, rest),
            _ => return Err(not_found("the path")),
        };
        let kinds: Vec<Served> = self.served().into_iter().filter(|served| served.ty.group == group).collect();
        let (namespace, plural, rest) = match rest {
            [] => {
                return reply(
                    json!({"versions": kinds.iter().map(|served| json!({"version": served.version})).unique().collect_vec()}),
                );
            }
            [version] => {
                let describe = |served: &Served| json!({"name": served.plural, "kind": served.ty.kind, "namespaced": served.namespaced});
                return reply(
                    json!({"resources": kinds.iter().filter(|served| served.version == version).map(describe).collect_vec()}),
                );
            }
            [_, "namespaces", namespace, plural, rest @ ..] => (*namespace, plural, rest),
            [_, plural, rest @ ..] => ("", plural, rest),
        };
        let served = kinds.into_iter().find(|served| served.plural == plural).ok_or_else(|| not_found(plural))?;
        let named = |name: &str| Ref {
            context: CONTEXT.into(),
            ty: served.ty.clone(),
            namespace: namespace.into(),
            name: name.into(),
        };
        match (method, rest) {
            (&Method::GET, []) => {
                self.collection(selected(Query::new(served.ty, namespace), &parameters)?, &parameters)
            }
            (&Method::GET, [name, "log"]) => self.log(named(name), &parameters),
            (&Method::POST, []) => reply(self.create(&served, namespace, body)),
            (_, [name] | [name, "status"]) => {
                self.single(method, &named(name), body, parameters.contains_key("dryRun"))
            }
            _ => Err(not_found("the path")),
        }
    }

    fn create(&self, served: &Served, namespace: &str, mut object: Value) -> Value {
        let identity =
            json!({"apiVersion": served.api_version(), "kind": served.ty.kind, "metadata": {"namespace": namespace}});
        json_patch::merge(&mut object, &identity);
        self.apply(object)
    }

    fn single(&self, method: &Method, key: &Ref, body: Value, dry_run: bool) -> Answer {
        let _alone = self.writing.lock();
        let object = self.get(key).ok_or_else(|| not_found(key))?;
        let differs = |wanted: &Value, actual: &str| wanted.as_str().is_some_and(|wanted| wanted != actual);
        if differs(&body["metadata"]["resourceVersion"], &object.meta.resource_version)
            || differs(&body["preconditions"]["uid"], &object.meta.uid)
        {
            return Err((StatusCode::CONFLICT, format!("{key} has been modified")));
        }
        match *method {
            Method::PATCH if dry_run => {
                let mut whole = object.parse_as().unwrap_or_default();
                json_patch::merge(&mut whole, &body);
                return reply(whole);
            }
            Method::PATCH => return reply(self.patch(key, body).ok_or_else(|| not_found(key))?),
            Method::DELETE if !dry_run => self.delete(key),
            _ => {}
        }
        reply(object.json())
    }

    fn collection(&self, query: Query, parameters: &Parameters) -> Answer {
        let number = |key: &str| parameters.get(key).and_then(|value| value.parse().ok()).unwrap_or(0);
        if parameters.contains_key("watch") {
            let end = tokio::time::sleep(Duration::from_secs(number("timeoutSeconds")));
            return reply_with(self.watch(query, number("resourceVersion")).take_until(end));
        }
        let (objects, version) = self.list_with_version(&query);
        let item = |(index, object): (usize, Arc<Object>)| [if index == 0 { "" } else { "," }, object.json()].concat();
        let head = format!(r#"{{"metadata":{{"resourceVersion":"{version}"}},"items":["#);
        reply_with(stream::iter(
            [head].into_iter().chain(objects.into_iter().enumerate().map(item)).chain(["]}".to_owned()]),
        ))
    }

    fn watch(&self, query: Query, version: u64) -> impl Stream<Item = String> + use<> {
        stream::unfold(
            (self.clone(), self.changes(), query, version),
            |(store, mut changes, query, mut version)| async move {
                let mut events = String::new();
                while events.is_empty() {
                    changes.mark_unchanged();
                    let Some(written) = store.written_after(version) else {
                        events = format!(
                            "{}\n",
                            json!({"type": "ERROR", "object": {"code": 410, "message": "too old resource version"}})
                        );
                        break;
                    };
                    version = written.last().map_or(version, |last| last.version);
                    for each in
                        written.iter().filter(|each| each.object.key.ty == query.ty && query.matches(&each.object))
                    {
                        let kind = if each.is_deletion { "DELETED" } else { "MODIFIED" };
                        events += &format!("{{\"type\":\"{kind}\",\"object\":{}}}\n", each.object.json());
                    }
                    if events.is_empty() {
                        changes.changed().await.ok()?;
                    }
                }
                Some((events, (store, changes, query, version)))
            },
        )
    }

    fn log(&self, pod: Ref, parameters: &Parameters) -> Answer {
        let container = parameters.get("container").cloned().unwrap_or_default();
        let missing = || (StatusCode::NOT_FOUND, format!("no log of {pod} was saved with these objects"));
        let (so_far, _) = self.log_from(&pod, &container, 0).ok_or_else(missing)?;
        if !parameters.contains_key("follow") {
            return reply_with(stream::iter([so_far]));
        }
        let state = (self.clone(), self.changes(), pod, container, 0);
        reply_with(stream::unfold(state, |(store, mut changes, pod, container, sent)| async move {
            loop {
                changes.mark_unchanged();
                match store.log_from(&pod, &container, sent)? {
                    (more, _) if !more.is_empty() => {
                        return Some((more.clone(), (store, changes, pod, container, sent + more.len())));
                    }
                    (_, true) => return None,
                    _ => changes.changed().await.ok()?,
                }
            }
        }))
    }
}

fn selected(query: Query, parameters: &Parameters) -> Result<Query, (StatusCode, String)> {
    let selector = |key: &str| parameters.get(key).map_or("", String::as_str);
    let query = query.labels(selector("labelSelector").parse().map_err(|cause| (StatusCode::BAD_REQUEST, cause))?);
    let fields = selector("fieldSelector").split(',').filter_map(|field| field.split_once('='));
    Ok(fields.fold(query, |query, (path, value)| query.field(path, value)))
}

fn not_found(what: impl std::fmt::Display) -> (StatusCode, String) {
    (StatusCode::NOT_FOUND, format!("{what} was not found"))
}

fn reply(body: impl ToString) -> Answer {
    reply_with(stream::iter([body.to_string()]))
}

fn reply_with(chunks: impl Stream<Item = impl Into<Bytes>> + Send + 'static) -> Answer {
    Ok(respond(chunks))
}

fn respond(chunks: impl Stream<Item = impl Into<Bytes>> + Send + 'static) -> Response {
    Response::new(StreamBody::new(chunks.map(|chunk| Ok(Frame::data(chunk.into()))).boxed()))
}

fn refuse((status, message): (StatusCode, String)) -> Response {
    let mut response = respond(stream::iter([json!({"code": status.as_u16(), "message": message}).to_string()]));
    *response.status_mut() = status;
    response
}
