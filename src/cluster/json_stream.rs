//! Takes JSON values out of a response as it arrives, so that a list of any length needs room for one item.

use std::time::Duration;

use http_body_util::BodyExt;
use kube::client::Body;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use tokio::time::timeout;

use super::{Cluster, Fault};

/// etcd stores 1.5 MiB an object by default.
const LARGEST_VALUE: usize = 64 << 20;
const READ_AHEAD: usize = 96 << 10;

pub(super) struct JsonStream<'a> {
    cluster: &'a Cluster,
    body: Body,
    patience: Duration,
    buffer: Vec<u8>,
    taken: usize,
}

/// A piece of a list's JSON.
pub(super) enum Part<'a> {
    Item(Box<str>),
    Field { key: &'a str, value: &'a str },
}

impl<'a> JsonStream<'a> {
    pub fn new(cluster: &'a Cluster, body: Body, patience: Duration) -> Self {
        Self { cluster, body, patience, buffer: Vec::new(), taken: 0 }
    }

    /// Reads one JSON object, handing over the items of its array `items` singly and its other fields whole.
    pub async fn read_list(
        &mut self,
        items: &str,
        mut each: impl FnMut(Part) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        self.expect(b'{').await?;
        while self.has_more_before(b'}').await? {
            let key: String = self.value().await?;
            self.expect(b':').await?;
            if key == items && self.peek().await? == Some(b'[') {
                self.taken += 1;
                while self.has_more_before(b']').await? {
                    each(Part::Item(self.value::<Box<RawValue>>().await?.into()))?;
                }
            } else {
                each(Part::Field { key: &key, value: self.value::<Box<RawValue>>().await?.get() })?;
            }
        }
        // Reading to the end frees the connection for the next request.
        self.peek().await.map(drop)
    }

    /// The next byte that is not white space, or `None` at the end.
    pub async fn peek(&mut self) -> Result<Option<u8>, Fault> {
        loop {
            let rest = self.buffer[self.taken..].trim_ascii_start();
            self.taken = self.buffer.len() - rest.len();
            if let Some(&byte) = rest.first() {
                return Ok(Some(byte));
            }
            if !self.fill().await? {
                return Ok(None);
            }
        }
    }

    pub async fn value<T: DeserializeOwned>(&mut self) -> Result<T, Fault> {
        self.peek().await?;
        loop {
            let rest = &self.buffer[self.taken..];
            let mut values = serde_json::Deserializer::from_slice(rest).into_iter();
            match values.next() {
                Some(Ok(value)) => {
                    self.taken += values.byte_offset();
                    return Ok(value);
                }
                _ if rest.len() > LARGEST_VALUE => return Err(Fault::garbled("an object is larger than 64 MiB")),
                // A number cut before its next digit reads as invalid, not as unfinished.
                Some(Err(error)) if !error.is_eof() && rest.last().is_none_or(|last| !b"+-.eE".contains(last)) => {
                    return Err(Fault::garbled(error));
                }
                _ => {}
            }
            self.grow(rest.len()).await?;
        }
    }

    /// Waits for enough to make another try worthwhile: several objects, or the line break that ends a watch event.
    async fn grow(&mut self, tried: usize) -> Result<(), Fault> {
        loop {
            let had = self.buffer.len() - self.taken;
            if !self.fill().await? {
                return if had > tried { Ok(()) } else { Err(Fault::garbled("it was cut off")) };
            }
            if self.buffer.len() >= READ_AHEAD.max(2 * tried) || memchr::memchr(b'\n', &self.buffer[had..]).is_some() {
                return Ok(());
            }
        }
    }

    async fn expect(&mut self, wanted: u8) -> Result<(), Fault> {
        match self.peek().await? {
            Some(byte) if byte == wanted => self.taken += 1,
            Some(_) => return Err(Fault::garbled("it is not a Kubernetes list")),
            None => return Err(Fault::garbled("it was cut off")),
        }
        Ok(())
    }

    /// Steps over a comma, or over the closing bracket.
    async fn has_more_before(&mut self, close: u8) -> Result<bool, Fault> {
        let next = self.peek().await?.ok_or_else(|| Fault::garbled("it was cut off"))?;
        self.taken += usize::from(next == close || next == b',');
        Ok(next != close)
    }

    /// Drops what was taken and appends the next chunk. False at the end of the body.
    async fn fill(&mut self) -> Result<bool, Fault> {
        self.buffer.drain(..std::mem::take(&mut self.taken));
        // A fast server never makes this task wait, and others need their turn.
        tokio::task::consume_budget().await;
        let frame = timeout(self.patience, self.body.frame()).await.map_err(|_| self.cluster.silent(self.patience))?;
        let Some(frame) = frame.transpose().map_err(|error| self.cluster.broken(&error))? else { return Ok(false) };
        self.buffer.extend_from_slice(frame.data_ref().map_or(&[], |data| data));
        Ok(true)
    }
}

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use bytes::Bytes;
    use http_body::Frame;
    use http_body_util::StreamBody;
    use serde_json::{Value, json};

    use super::*;
    use crate::cluster::{Clusters, PATIENCE, get_request};

    async fn items_of(text: &str, random: &mut fastrand::Rng) -> Result<Vec<Value>, Fault> {
        let chunks: Vec<_> = text.as_bytes().chunks(random.usize(1..40)).map(Bytes::copy_from_slice).collect();
        let server = tower::service_fn(move |_| {
            let frames = chunks.clone().into_iter().map(|chunk| Ok::<_, Infallible>(Frame::data(chunk)));
            async { Ok::<_, Infallible>(http::Response::new(StreamBody::new(futures::stream::iter(frames)))) }
        });
        let cluster = Clusters::in_process("test", kube::Client::new(server, ""), None).get("test").unwrap();
        let body = cluster.send(get_request("/", &[])?, PATIENCE).await?;
        let mut items = Vec::new();
        let collect = |part: Part| {
            if let Part::Item(item) = part {
                items.push(serde_json::from_str(&item).unwrap());
            }
            Ok(())
        };
        JsonStream::new(&cluster, body, PATIENCE).read_list("items", collect).await?;
        Ok(items)
    }

    #[tokio::test]
    async fn any_chunking_gives_the_same_items_and_any_cut_is_an_error() {
        let mut random = fastrand::Rng::with_seed(3);
        for round in 0..300 {
            let item = |n| json!({"n": [n, -1.5e-30, true, null], "text": "é]}\\\"🙂".repeat(n), "items": []});
            let items: Vec<_> = (0..random.usize(..6)).map(item).collect();
            let list = json!({"apiVersion": "v1", "items": items, "metadata": {"resourceVersion": "7"}});
            let text = if round % 2 == 0 { format!("{list}") } else { format!("{list:#}") };
            assert_eq!(items_of(&text, &mut random).await, Ok(items));
            let cut = &text[..text.floor_char_boundary(random.usize(..text.len()))];
            assert!(items_of(cut, &mut random).await.is_err(), "{cut}");
        }
    }
}
