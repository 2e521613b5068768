//! Follows one namespace of a list, or the whole cluster.

use std::{sync::Arc, time::Duration};

use chrono::Utc;
use tokio::sync::Notify;

use super::{List, brief_row};
use crate::{
    api::{Object, Query},
    cluster::{Change, Fault, Following, Progress},
    fleet::{
        Fleet,
        table::{Scope, Stage},
        watches::name_of,
    },
    model::Str,
};

/// How long to wait before asking again for rights that were refused.
const RETRY_REFUSED: Duration = Duration::from_secs(15);

impl List {
    pub(super) async fn follow(self: Arc<Self>, fleet: Fleet, scope: usize, following: Following) {
        let mut asked = self.table.lock().scopes[scope].namespace.clone();
        let is_cluster_scoped =
            async || self.cluster.discover(&self.kind.ty).await.is_ok_and(|served| !served.namespaced);
        if !asked.is_empty() && is_cluster_scoped().await {
            asked = Str::default();
            if scope > 0 {
                return self.edit(&fleet, scope, |scope| *scope = Scope { stage: Stage::Listed, ..Scope::default() });
            }
        }
        loop {
            let mut refusal = self.follow_until_refused(&fleet, scope, asked.clone(), following).await;
            // A user who may not list across namespaces gets the context's own.
            if asked.is_empty() && !is_cluster_scoped().await {
                refusal =
                    self.follow_until_refused(&fleet, scope, self.cluster.context().namespace.clone(), following).await;
            }
            self.edit(&fleet, scope, |scope| scope.fault = Some(refusal));
            tokio::time::sleep(RETRY_REFUSED).await;
        }
    }

    /// Returns only if the first list is forbidden. Rights lost later make the rows stale instead.
    async fn follow_until_refused(&self, fleet: &Fleet, scope: usize, namespace: Str, following: Following) -> Fault {
        self.table.lock().scopes[scope].namespace.clone_from(&namespace);
        let query = Query { namespace, ..self.query.clone() };
        let (mut refusal, refused) = (None, Notify::new());
        let take = |progress| match progress {
            Progress::Broken(fault)
                if fault.is_forbidden() && self.table.lock().scopes[scope].stage < Stage::Listed =>
            {
                refusal = Some(fault);
                refused.notify_one();
            }
            progress => self.take(fleet, scope, progress),
        };
        tokio::select! {
            () = self.cluster.follow(&query, following, take) => {}
            () = refused.notified() => {}
        }
        refusal.unwrap_or_else(|| Fault::Unreachable("the watch ended".to_owned()))
    }

    fn take(&self, fleet: &Fleet, scope: usize, progress: Progress) {
        // Which rows a list brought is counted from these, so no change may wait across one.
        if matches!(progress, Progress::Listing | Progress::Listed | Progress::Broken(Fault::NotInstalled(_))) {
            self.take_backlog(fleet);
        }
        let reach = |stage: Stage| move |scope: &mut Scope| scope.stage = scope.stage.max(stage);
        match progress {
            Progress::Listing => self.edit(fleet, scope, |scope| {
                scope.listing += 1;
                scope.fault.take_if(|fault| matches!(fault, Fault::NotInstalled(_)));
                reach(Stage::Listing)(scope);
            }),
            Progress::Brief(line) => {
                if self.table.lock().get(&name_of(&line.key)).is_none() {
                    self.set(fleet, brief_row(self.kind, line), Some(scope));
                }
            }
            Progress::Counted => self.edit(fleet, scope, reach(Stage::Counted)),
            Progress::Changed(change) => self.change(fleet, scope, &change),
            Progress::Listed => {
                self.drop_unseen(fleet, scope);
                self.edit(fleet, scope, |scope| {
                    (scope.stage, scope.fault, scope.last_heard) = (Stage::Listed, None, Utc::now())
                });
            }
            Progress::Current => self.edit(fleet, scope, |scope| (scope.fault, scope.last_heard) = (None, Utc::now())),
            Progress::Broken(fault @ Fault::NotInstalled(_)) => {
                self.edit(fleet, scope, |scope| {
                    (scope.stage, scope.fault, scope.listing) = (Stage::Discovering, Some(fault), scope.listing + 1)
                });
                self.drop_unseen(fleet, scope);
            }
            Progress::Broken(fault) => self.edit(fleet, scope, |scope| {
                // A link that is down says nothing against "not installed".
                if !matches!(scope.fault, Some(Fault::NotInstalled(_))) || fault.is_forbidden() {
                    scope.fault = Some(fault);
                }
            }),
        }
    }

    fn change(&self, fleet: &Fleet, scope: usize, change: &Change) {
        if self.is_shown {
            fleet.show_taps(change);
        }
        self.take_or_defer(fleet, scope, change);
        if !self.query.is_filtered() {
            fleet.0.mirrors.reflect(change);
        }
    }

    /// What was deleted while nobody watched is known only by its name.
    fn drop_unseen(&self, fleet: &Fleet, scope: usize) {
        let unseen = self.table.lock().unseen(scope);
        for key in unseen.iter().map(|row| &row.key) {
            let json = serde_json::json!({"metadata": {"namespace": key.namespace, "name": key.name}});
            if let Ok(object) = Object::parse(&key.context, &key.ty, json.to_string()) {
                self.change(fleet, scope, &Change::Deleted(object.into()));
            }
        }
    }

    fn edit(&self, fleet: &Fleet, scope: usize, edit: impl FnOnce(&mut Scope)) {
        let mut table = self.table.lock();
        let before = table.status();
        edit(&mut table.scopes[scope]);
        if table.status() != before {
            drop(table);
            self.status_changed.raise();
            fleet.0.feeds.nudge();
        }
    }
}
