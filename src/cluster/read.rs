//! Reads objects once.

use std::sync::Arc;

use itertools::Itertools;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{
    Cluster, Fault, HttpRequest, PATIENCE, Query, Served, get_request,
    json_stream::{JsonStream, Part},
};
use crate::{
    api::Object,
    model::{Ref, Str, Type},
};

/// How recent a list must be.
#[derive(Clone, Copy, Debug)]
pub(super) enum Freshness<'a> {
    /// From etcd: what a write's guards need.
    Latest,
    /// The first so many, from etcd.
    FirstPage(usize),
    /// From the server's watch cache, which is several times faster and at most moments behind.
    Cached,
    /// From that cache, and not older than this resource version.
    Since(&'a str),
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct ListMeta {
    pub resource_version: Str,
    #[serde(rename = "continue")]
    pub next_page: String,
    pub remaining_item_count: Option<usize>,
}

impl Cluster {
    pub async fn get(&self, object: &Ref) -> Result<Option<Arc<Object>>, Fault> {
        let served = self.discover(&object.ty).await?;
        if object.name.is_empty() || (served.namespaced && object.namespace.is_empty()) {
            return Ok(None);
        }
        let _turn = self.0.reads.acquire().await;
        let path = served.locate(&object.context, &object.namespace, &object.name).path();
        match self.call::<Box<RawValue>>(get_request(&path, &[])?).await {
            Ok(json) => Ok(Some(self.object(&object.ty, json.into())?)),
            Err(Fault::Api { code: 404, .. }) => Ok(None),
            Err(fault) => Err(fault),
        }
    }

    pub async fn list(&self, query: &Query) -> Result<Vec<Arc<Object>>, Fault> {
        let served = self.discover(&query.ty).await?;
        match query.name() {
            // A role may grant `get` on one object without `list`.
            Some(name) if !served.namespaced || !query.namespace.is_empty() => {
                Ok(self.get(&self.refer(&query.ty, &query.namespace, name)).await?.into_iter().collect())
            }
            // etcd would read every object of the kind to find a name in all namespaces.
            Some(_) => self.list_as_of(query, Freshness::Cached).await,
            None => self.list_as_of(query, Freshness::Latest).await,
        }
    }

    /// Sorted by namespace and name.
    async fn list_as_of(&self, query: &Query, freshness: Freshness<'_>) -> Result<Vec<Arc<Object>>, Fault> {
        let mut objects = Vec::new();
        self.list_each(query, freshness, |object| objects.push(object)).await?;
        objects.sort_by(|one, other| one.key.cmp(&other.key));
        Ok(objects)
    }

    /// Hands over each object from the server's cache as it arrives, holding none.
    pub async fn scan(&self, query: &Query, each: impl FnMut(Arc<Object>)) -> Result<(), Fault> {
        self.list_each(query, Freshness::Cached, each).await.map(drop)
    }

    pub(super) async fn list_each(
        &self,
        query: &Query,
        freshness: Freshness<'_>,
        mut each: impl FnMut(Arc<Object>),
    ) -> Result<ListMeta, Fault> {
        let served = self.discover(&query.ty).await?;
        let _turn = self.0.reads.acquire().await;
        let request = match freshness {
            Freshness::Latest => collection_request(&served, query, &[]),
            Freshness::FirstPage(limit) => collection_request(&served, query, &[("limit", &limit.to_string())]),
            Freshness::Cached => collection_request(&served, query, &[("resourceVersion", "0")]),
            Freshness::Since(version) => collection_request(
                &served,
                query,
                &[("resourceVersion", version), ("resourceVersionMatch", "NotOlderThan")],
            ),
        };
        let mut meta = None;
        let take = |part: Part| {
            match part {
                Part::Item(json) => each(self.listed(query, json)?),
                Part::Field { key: "metadata", value } => {
                    meta = Some(serde_json::from_str(value).map_err(Fault::garbled)?)
                }
                Part::Field { .. } => {}
            }
            Ok(())
        };
        JsonStream::new(self, self.send(request?, PATIENCE).await?, PATIENCE).read_list("items", take).await?;
        meta.ok_or_else(|| Fault::garbled("it is not a Kubernetes list"))
    }

    pub(super) fn listed(&self, query: &Query, json: Box<str>) -> Result<Arc<Object>, Fault> {
        self.object(&query.ty, query.abridge.and_then(|abridge| abridge(&json)).map_or(json, Box::from))
    }

    fn object(&self, ty: &Type, json: Box<str>) -> Result<Arc<Object>, Fault> {
        Object::parse(&self.context().name, ty, json).map(Arc::new).map_err(Fault::garbled)
    }
}

pub(super) fn collection_request(
    served: &Served,
    query: &Query,
    parameters: &[(&str, &str)],
) -> Result<HttpRequest, Fault> {
    let escape = |value: &str| value.replace('\\', r"\\").replace(',', r"\,").replace('=', r"\=");
    let fields = query.fields.iter().map(|(path, value)| format!("{path}={}", escape(value))).join(",");
    let labels = query.labels.to_string();
    let selectors = [("labelSelector", labels.as_str()), ("fieldSelector", fields.as_str())];
    get_request(&served.locate("", &query.namespace, "").path(), &[parameters, &selectors].concat())
}
