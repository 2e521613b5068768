//! What a command needs of a list: its rows once, or where a name is.

use std::sync::Arc;

use futures::future::try_join_all;
use itertools::Itertools;

use super::{
    Fleet, ListStatus,
    list::{List, brief_row},
};
use crate::{
    api::Query,
    cluster::{Cluster, Fault, Following},
    model::{Read, Ref, Row, Unread},
    systems::Kind,
};

impl Fleet {
    /// The matching rows of one context, once each has all that explains it.
    pub async fn rows(&self, context: &str, kind: &'static Kind, query: &Query) -> Read<Vec<Arc<Row>>> {
        let is_own = query.is_filtered();
        let list = match is_own {
            true => List::start(self, kind, self.cluster(context)?, query.clone(), Following::Plainly),
            false => self.list(context, kind, Following::Plainly)?,
        };
        let rows = match list.whole_rows().await {
            _ if list.status() == ListStatus::NotInstalled => {
                Err(Unread::NotInstalled(format!("{} is not installed in {context}", kind.ty)))
            }
            rows => rows,
        };
        if is_own {
            list.end(self);
        }
        rows
    }

    /// The matching rows, with only what the server's own table holds.
    pub async fn brief_rows(&self, context: &str, kind: &'static Kind, query: &Query) -> Read<Vec<Arc<Row>>> {
        let cluster = self.cluster(context)?;
        // The in-process server makes no tables, and is quick without them.
        if cluster.context().server.is_empty() {
            return self.rows(context, kind, query).await;
        }
        let read = |query: Query| {
            let cluster = cluster.clone();
            async move {
                let mut rows = Vec::new();
                cluster.table(&query, |line| rows.push(Arc::new(brief_row(kind, line)))).await?;
                Ok(rows)
            }
        };
        let rows = self.in_view(&cluster, query, read).await?;
        Ok(rows
            .into_iter()
            .sorted_by(|one, other| one.key.cmp(&other.key))
            .dedup_by(|one, other| one.key == other.key)
            .collect())
    }

    /// The matching objects of one context.
    pub async fn find(&self, context: &str, query: &Query) -> Read<Vec<Ref>> {
        let cluster = self.cluster(context)?;
        let read = |query: Query| {
            let cluster = cluster.clone();
            async move { Ok(cluster.list(&query).await?.iter().map(|object| object.key.clone()).collect()) }
        };
        Ok(self.in_view(&cluster, query, read).await?.into_iter().unique().collect())
    }

    /// Reads in the query's namespace; else in those of `-n`; else in all, or failing that in the context's own.
    async fn in_view<T, F>(&self, cluster: &Cluster, query: &Query, read: impl Fn(Query) -> F) -> Read<Vec<T>>
    where
        F: Future<Output = Result<Vec<T>, Fault>>,
    {
        let within = |namespace: &str| read(Query { namespace: namespace.into(), ..query.clone() });
        if !query.namespace.is_empty() {
            return Ok(within(&query.namespace).await?);
        }
        if !self.0.namespaces.is_empty() {
            return Ok(try_join_all(self.0.namespaces.iter().map(|each| within(each)))
                .await?
                .into_iter()
                .flatten()
                .collect());
        }
        match within("").await {
            Err(fault) if fault.is_forbidden() => Ok(within(&cluster.context().namespace).await?),
            all => Ok(all?),
        }
    }
}
