//! Lists, then watches, for ever.
//!
//! The server is asked to end each watch after a few seconds, and the next resumes where it ended. That proves this
//! very connection alive at the cost of one tiny request; a probe on another connection would not.

use std::{
    collections::HashSet,
    sync::Arc,
    time::{Duration, Instant},
};

use http::{HeaderValue, header};
use itertools::Itertools;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::value::RawValue;
use tokio::time::{sleep, timeout};

use super::{
    BriefObject, Cluster, Fault, Freshness, Query, fault::Status, json_stream::JsonStream, read::collection_request,
};
use crate::{api::Object, model::Str};

const WATCH_SECONDS: u64 = 10;
/// Longer than this without a byte, and a watch is dead.
pub(super) const SILENCE: Duration = Duration::from_secs(WATCH_SECONDS + 3);
/// A watch that ends sooner with nothing to say is a broken proxy, not a quiet cluster.
const SHORTEST_WATCH: Duration = Duration::from_secs(1);
const FIRST_RETRY: Duration = Duration::from_millis(250);
const LONGEST_RETRY: Duration = Duration::from_secs(8);
/// For what only an administrator changes: rights and CRDs.
const LONGEST_RETRY_IF_REFUSED: Duration = Duration::from_secs(20);
/// A screenful.
const FIRST_PAGE: usize = 50;

#[derive(Clone, Debug)]
pub enum Change {
    Applied(Arc<Object>),
    Deleted(Arc<Object>),
}

impl Change {
    pub fn object(&self) -> &Arc<Object> {
        let (Self::Applied(object) | Self::Deleted(object)) = self;
        object
    }
}

#[derive(Debug)]
pub enum Progress {
    /// A list begins. What it does not bring again by `Listed` is gone.
    Listing,
    /// A line of the server's table, ahead of its object.
    Brief(BriefObject),
    /// Every object has come, whole or brief.
    Counted,
    Changed(Change),
    Listed,
    /// The watch is heard to work, and nothing was missed.
    Current,
    Broken(Fault),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Following {
    Plainly,
    /// Begin with a screenful of objects and the server's table, for someone who is looking.
    WithPreview,
}

#[derive(Deserialize)]
struct WatchEvent {
    #[serde(rename = "type")]
    kind: Str,
    object: Box<RawValue>,
}

struct Follower<'a, Sink> {
    cluster: &'a Cluster,
    query: &'a Query,
    following: Following,
    sink: Sink,
    /// The newest resource version seen.
    version: Str,
    must_list: bool,
    failures: u32,
}

impl Cluster {
    /// Never returns: drop it to stop. It retries every fault, backing off.
    pub async fn follow(&self, query: &Query, following: Following, sink: impl FnMut(Progress) + Send) {
        let mut follower =
            Follower { cluster: self, query, following, sink, version: Str::default(), must_list: true, failures: 0 };
        loop {
            let round = if follower.must_list { follower.list().await } else { follower.watch().await };
            if let Err(fault) = round {
                sleep(follower.recover(fault)).await;
            }
        }
    }
}

impl<Sink: FnMut(Progress) + Send> Follower<'_, Sink> {
    async fn list(&mut self) -> Result<(), Fault> {
        self.cluster.discover(&self.query.ty).await?;
        (self.sink)(Progress::Listing);
        // Taken, so that if the server has never reached this version (a restored etcd) the next try asks for none.
        let newest = std::mem::take(&mut self.version);
        self.version = match self.following {
            Following::WithPreview => self.list_with_preview().await?,
            Following::Plainly => {
                let freshness = if newest.is_empty() { Freshness::Cached } else { Freshness::Since(&newest) };
                let each = |object| (self.sink)(Progress::Changed(Change::Applied(object)));
                self.cluster.list_each(self.query, freshness, each).await?.resource_version
            }
        };
        (self.following, self.must_list) = (Following::Plainly, false);
        (self.sink)(Progress::Listed);
        Ok(())
    }

    async fn list_with_preview(&mut self) -> Result<Str, Fault> {
        let (cluster, query, sink) = (self.cluster, self.query, Mutex::new(&mut self.sink));
        let tell = |progress| sink.lock()(progress);
        let mut namespaces = HashSet::new();
        let take = |object: Arc<Object>| {
            namespaces.insert(object.key.namespace.clone());
            tell(Progress::Changed(Change::Applied(object)));
        };
        let first = cluster.list_each(query, Freshness::FirstPage(FIRST_PAGE), take).await?;
        if first.next_page.is_empty() {
            return Ok(first.resource_version);
        }
        let total = first.remaining_item_count.map(|rest| rest + FIRST_PAGE);
        let likely = namespaces.into_iter().exactly_one().ok().zip(total);
        let table = async {
            cluster.table_likely_in(query, likely, |line| tell(Progress::Brief(line))).await?;
            tell(Progress::Counted);
            Ok::<(), Fault>(())
        };
        // The table is a courtesy: without it the objects still come. It goes first, or they would slow it.
        let _ = timeout(SILENCE, table).await;
        tell(Progress::Listing);
        let whole =
            cluster.list_each(query, Freshness::Cached, |object| tell(Progress::Changed(Change::Applied(object))));
        Ok(whole.await?.resource_version)
    }

    async fn watch(&mut self) -> Result<(), Fault> {
        let served = self.cluster.discover(&self.query.ty).await?;
        let seconds = WATCH_SECONDS.to_string();
        let parameters = [
            ("watch", "true"),
            ("allowWatchBookmarks", "true"),
            ("timeoutSeconds", &seconds),
            ("resourceVersion", &self.version),
        ];
        let mut request = collection_request(&served, self.query, &parameters)?;
        // Some servers compress a watch as several gzip members, which the client cannot decode.
        request.headers_mut().insert(header::ACCEPT_ENCODING, HeaderValue::from_static("identity"));
        let mut events = JsonStream::new(self.cluster, self.cluster.send(request, SILENCE).await?, SILENCE);
        let opened = Instant::now();
        match timeout(SHORTEST_WATCH, events.peek()).await {
            Ok(Ok(None)) => return Err(Fault::Unreachable("the server keeps closing the watch".to_owned())),
            Ok(first) => drop(first?),
            Err(_still_open) => self.is_current(),
        }
        while events.peek().await?.is_some() {
            self.take(events.value().await?)?;
        }
        sleep(FIRST_RETRY.saturating_sub(opened.elapsed())).await;
        Ok(())
    }

    fn take(&mut self, event: WatchEvent) -> Result<(), Fault> {
        if event.kind == "ERROR" {
            let Status { code, message } = serde_json::from_str(event.object.get()).map_err(Fault::garbled)?;
            return Err(Fault::Api { code, message, retry_after: None });
        }
        let object = self.cluster.listed(self.query, event.object.into())?;
        self.version.clone_from(&object.meta.resource_version);
        match event.kind.as_str() {
            "ADDED" | "MODIFIED" => (self.sink)(Progress::Changed(Change::Applied(object))),
            "DELETED" => (self.sink)(Progress::Changed(Change::Deleted(object))),
            _ => {}
        }
        self.is_current();
        Ok(())
    }

    fn is_current(&mut self) {
        self.failures = 0;
        (self.sink)(Progress::Current);
    }

    /// Reports the fault, and returns how long to wait.
    fn recover(&mut self, fault: Fault) -> Duration {
        let mut longest = LONGEST_RETRY;
        let mut asked = None;
        match &fault {
            // 410: the version is too old to resume from. 504: the server has never reached it.
            Fault::Api { code: 410 | 504, .. } => self.must_list = true,
            Fault::Api { code: 404, .. } => {
                self.cluster.rediscover(&self.query.ty);
                self.must_list = true;
            }
            Fault::Api { code: 403, .. } => longest = LONGEST_RETRY_IF_REFUSED,
            Fault::Api { retry_after, .. } => asked = *retry_after,
            Fault::NotInstalled(_) => {
                (self.must_list, longest) = (true, LONGEST_RETRY_IF_REFUSED);
                self.failures = self.failures.max(5);
            }
            _ => {}
        }
        (self.sink)(Progress::Broken(fault));
        let backoff = FIRST_RETRY.saturating_mul(1 << self.failures.min(10)).min(longest);
        self.failures += 1;
        backoff.mul_f64(0.75 + fastrand::f64() / 4.0).max(asked.unwrap_or_default().min(Duration::from_secs(300)))
    }
}
