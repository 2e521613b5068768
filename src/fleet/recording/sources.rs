//! What goes into a recording: the listed kinds, whatever was read to explain them, and the recorder's journals.

use std::{
    collections::{HashMap, HashSet},
    sync::{
        Arc,
        mpsc::{SyncSender, TrySendError},
    },
    time::Duration,
};

use futures::future::join_all;
use tokio::{sync::oneshot, task::block_in_place, time::sleep};

use super::writer::Order;
use crate::{
    api::{Object, Query, Typed, argo::Application, core::Event},
    cluster::{Change, Cluster, Following, Progress},
    fleet::{Fleet, ListStatus},
    model::{Ref, Str, Type},
    systems::{Kind, argo::app::hooks::Journal, kinds},
};

const TICK: Duration = Duration::from_secs(1);
const PROJECT: Type = Type::known("argoproj.io", "AppProject");

/// Runs until it is stopped, or the writer has failed.
pub async fn gather(fleet: Fleet, cluster: Cluster, orders: SyncSender<Order>, mut stopped: oneshot::Receiver<()>) {
    let lists = join_all(kinds().map(|kind| follow_kind(&fleet, &cluster, kind, &orders)));
    let mut related = HashMap::new();
    let ticks = async {
        loop {
            let is_last = tokio::time::timeout(TICK, &mut stopped).await.is_ok();
            send_related(&fleet, &cluster, &mut related, &orders);
            let journals = fleet.all_kept().into_iter().filter(|(app, _)| app.context == cluster.context().name);
            let journals = journals.filter_map(|(app, kept)| Some((app, kept.downcast::<Journal>().ok()?))).collect();
            if !send(&orders, Order::Tick(journals)) || is_last {
                return;
            }
        }
    };
    tokio::select! {
        _ = lists => {}
        () = ticks => {}
    }
}

/// Beside a kind's own objects: their Events and, for apps, their projects.
fn queries(ty: &Type, namespace: &str) -> Vec<Query> {
    let events = Query::new(Event::TYPE, namespace).field("involvedObject.kind", &ty.kind);
    let projects = (*ty == Application::TYPE).then(|| Query::new(PROJECT, namespace));
    [Query::new(ty.clone(), namespace), events].into_iter().chain(projects).collect()
}

async fn follow_kind(fleet: &Fleet, cluster: &Cluster, kind: &'static Kind, orders: &SyncSender<Order>) {
    // The list finds out whether the kind is there, and which namespaces the user may see.
    while !fleet.status(kind).iter().any(|(_, status)| matches!(status, ListStatus::Live | ListStatus::Stale { .. })) {
        sleep(TICK / 4).await;
    }
    let namespaces =
        Some(fleet.namespaces(kind)).filter(|limits| !limits.is_empty()).unwrap_or_else(|| vec![Str::default()]);
    let queries: Vec<_> = namespaces.iter().flat_map(|namespace| queries(&kind.ty, namespace)).collect();
    join_all(queries.iter().map(|query| follow(cluster, query, orders))).await;
}

async fn follow(cluster: &Cluster, query: &Query, orders: &SyncSender<Order>) {
    let (mut known, mut unseen) = (HashSet::<Ref>::new(), HashSet::new());
    let take = |progress| match progress {
        Progress::Listing => unseen.extend(known.drain()),
        Progress::Changed(Change::Applied(object)) => {
            unseen.remove(&object.key);
            known.insert(object.key.clone());
            send(orders, Order::Put(object));
        }
        Progress::Changed(Change::Deleted(object)) => {
            known.remove(&object.key);
            send(orders, Order::Delete(object.key.clone()));
        }
        Progress::Listed => unseen.drain().for_each(|key| _ = send(orders, Order::Delete(key))),
        _ => {}
    };
    cluster.follow(query, Following::Plainly, take).await;
}

/// An object that is no longer needed leaves the recording too, as nothing would keep it true.
fn send_related(fleet: &Fleet, cluster: &Cluster, written: &mut HashMap<Ref, Arc<Object>>, orders: &SyncSender<Order>) {
    let followed: Vec<_> = kinds().flat_map(|kind| queries(&kind.ty, "")).collect();
    let is_followed = |object: &Object| followed.iter().any(|query| query.ty == object.key.ty && query.matches(object));
    let mut before = std::mem::take(written);
    for object in fleet.related().into_iter().filter(|object| object.key.context == cluster.context().name) {
        let known = before.remove(&object.key);
        if known.as_ref().is_none_or(|known| known.meta.resource_version != object.meta.resource_version) {
            if is_followed(&object) {
                continue;
            }
            send(orders, Order::Put(object.clone()));
        }
        written.insert(object.key.clone(), object);
    }
    before.into_keys().for_each(|key| _ = send(orders, Order::Delete(key)));
}

/// Waits for a slow disk rather than pile objects up in memory. False once the writer has ended.
fn send(orders: &SyncSender<Order>, order: Order) -> bool {
    match orders.try_send(order) {
        Err(TrySendError::Full(order)) => block_in_place(|| orders.send(order)).is_ok(),
        sent => sent.is_ok(),
    }
}
