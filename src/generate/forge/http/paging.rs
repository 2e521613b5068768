//! Reads a list as far as the controller does, which is not always to its end.

use reqwest::Method;
use url::Url;

use super::{Client, Item, Reply};
use crate::generate::{Cause, forge::Outcome};

pub const MAX_PAGES: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum Paging {
    /// An array, with the next page's number in a `Link` header or in `X-Next-Page`.
    Headers,
    /// `values`, with `nextPageStart` unless `isLastPage`.
    Offset,
    /// `values`, with the next page's URL in `next`.
    NextUrl,
}

pub struct Listing {
    pub items: Vec<Item>,
    /// A page was left unread.
    pub has_more: bool,
}

impl Client {
    /// Every page.
    pub async fn list(&self, segments: &[&str], query: &[(&str, &str)], paging: Paging) -> Outcome<Vec<Item>> {
        let first = self.get(segments, query).await?;
        Ok(self.read_on(first, paging, |_| true).await?.items)
    }

    /// Like [`Self::list`], but `None` if the first page is not found.
    pub async fn list_if_found(
        &self,
        segments: &[&str],
        query: &[(&str, &str)],
        paging: Paging,
    ) -> Outcome<Option<Vec<Item>>> {
        let Some(first) = self.get(segments, query).await?.found()? else { return Ok(None) };
        Ok(Some(self.read_on(first, paging, |_| true).await?.items))
    }

    /// From a list's first page. `goes_on` says whether the controller would ask for the page after one.
    pub async fn read_on(&self, mut reply: Reply, paging: Paging, goes_on: fn(&Reply) -> bool) -> Outcome<Listing> {
        let first = reply.url.clone();
        let (mut items, mut visited) = (Vec::new(), vec![first.clone()]);
        loop {
            reply = reply.ok()?;
            let mut page = reply.json()?;
            items.extend(page.take_list(if paging == Paging::Headers { "" } else { "/values" })?);
            match paging.next(&first, &reply, &page)? {
                Some(next) if goes_on(&reply) => {
                    if visited.len() >= MAX_PAGES || visited.contains(&next) {
                        return Err(Cause::unknown(format!(
                            "{}: the pages repeat, or exceed {MAX_PAGES}",
                            reply.asked()
                        )));
                    }
                    visited.push(next.clone());
                    reply = self.send(self.request(Method::GET, next)).await?;
                }
                next => return Ok(Listing { items, has_more: next.is_some() }),
            }
        }
    }
}

impl Paging {
    fn next(self, first: &Url, reply: &Reply, page: &Item) -> Outcome<Option<Url>> {
        let with = |key: &str, value: &dyn ToString| {
            let mut url = first.clone();
            url.query_pairs_mut()
                .clear()
                .extend_pairs(first.query_pairs().filter(|(each, _)| each != key))
                .append_pair(key, &value.to_string());
            url
        };
        Ok(match self {
            Self::Headers => {
                reply.number_in("x-next-page").or_else(|| linked_page(reply)).map(|number| with("page", &number))
            }
            Self::Offset if page.is("/isLastPage") => None,
            Self::Offset => Some(with("start", &page.number("/nextPageStart")?)),
            Self::NextUrl => match page.text("/next").as_str() {
                "" => None,
                next => Some(Url::parse(next).map_err(|error| reply.malformed(error))?),
            },
        })
    }
}

/// Only the number is taken from the link, so it cannot lead elsewhere.
fn linked_page(reply: &Reply) -> Option<u64> {
    let link = reply.header("link")?.split('<').find(|link| link.contains(r#"rel="next""#))?;
    let (_, query) = link.split_once('>')?.0.split_once('?')?;
    query.split('&').find_map(|pair| pair.strip_prefix("page=")?.parse().ok())
}
