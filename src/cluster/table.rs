//! The server's own table of a kind, which it sends many times faster than the objects.

use std::sync::Arc;

use http::{HeaderValue, header};
use serde::Deserialize;
use serde_json::Value;

use super::{
    Cluster, Fault, Freshness, PATIENCE, Query,
    json_stream::{JsonStream, Part},
    read::collection_request,
};
use crate::{
    api::{Meta, Object},
    model::{Labels, Ref, Str, Time},
};

const AS_TABLE: HeaderValue = HeaderValue::from_static("application/json;as=Table;v=v1;g=meta.k8s.io");

/// One line of the table. Labels and the creation time are known only where the namespace had to be asked for.
#[derive(Debug)]
pub struct BriefObject {
    pub key: Ref,
    pub labels: Labels,
    pub created: Option<Time>,
    titles: Arc<[Title]>,
    cells: Vec<Value>,
}

#[derive(Debug, Deserialize)]
struct Title {
    name: Str,
}

#[derive(Deserialize)]
struct Line {
    cells: Vec<Value>,
    object: Option<Head>,
}

#[derive(Deserialize)]
struct Head {
    metadata: Meta,
}

impl BriefObject {
    pub fn cell(&self, title: &str) -> Option<&str> {
        self.cells.get(self.titles.iter().position(|each| each.name == title)?)?.as_str()
    }
}

impl Cluster {
    /// Hands over each line as it arrives. Some may come twice.
    pub async fn table(&self, query: &Query, each: impl FnMut(BriefObject)) -> Result<(), Fault> {
        let mut likely = None;
        // The server counts the rest only of an unfiltered list.
        if query.namespace.is_empty() && !query.is_filtered() {
            let mut namespace = None;
            let note = |object: Arc<Object>| namespace = Some(object.key.namespace.clone());
            let first = self.list_each(query, Freshness::FirstPage(1), note).await?;
            likely = namespace.zip(first.remaining_item_count.map(|rest| rest + 1));
        }
        self.table_likely_in(query, likely, each).await
    }

    /// Most fleets live in one namespace, whose table is much the quickest. `likely` is one to try first, and how
    /// many lines would show that it holds them all.
    pub(super) async fn table_likely_in(
        &self,
        query: &Query,
        likely: Option<(Str, usize)>,
        mut each: impl FnMut(BriefObject),
    ) -> Result<(), Fault> {
        if let Some((namespace, total)) = likely.filter(|(namespace, _)| *namespace != query.namespace)
            && self.read_table(&Query { namespace, ..query.clone() }, &mut each).await? == total
        {
            return Ok(());
        }
        self.read_table(query, each).await.map(drop)
    }

    /// Returns how many lines there were.
    async fn read_table(&self, query: &Query, mut each: impl FnMut(BriefObject)) -> Result<usize, Fault> {
        let served = self.discover(&query.ty).await?;
        // Only the metadata tells a line's namespace, and it makes the table four times slower.
        let namespace = served.locate("", &query.namespace, "").namespace;
        let include = if served.namespaced && namespace.is_empty() { "Metadata" } else { "None" };
        let mut request = collection_request(&served, query, &[("resourceVersion", "0"), ("includeObject", include)])?;
        request.headers_mut().insert(header::ACCEPT, AS_TABLE);
        let (mut titles, mut count): (Arc<[Title]>, _) = (Arc::default(), 0);
        let take = |part: Part| {
            match part {
                Part::Field { key: "columnDefinitions", value } => {
                    titles = serde_json::from_str(value).map_err(Fault::garbled)?
                }
                Part::Field { .. } => {}
                Part::Item(json) => {
                    let Line { cells, object } = serde_json::from_str(&json).map_err(Fault::garbled)?;
                    let meta = object
                        .map_or_else(|| Meta { namespace: namespace.clone(), ..Meta::default() }, |head| head.metadata);
                    let name = cells.first().and_then(Value::as_str).unwrap_or_default();
                    let key = self.refer(&query.ty, &meta.namespace, name);
                    each(BriefObject {
                        key,
                        labels: meta.labels,
                        created: meta.creation_timestamp,
                        titles: titles.clone(),
                        cells,
                    });
                    count += 1;
                }
            }
            Ok(())
        };
        JsonStream::new(self, self.send(request, PATIENCE).await?, PATIENCE).read_list("rows", take).await?;
        Ok(count)
    }
}
