//! What every command works with.

use std::{io::IsTerminal, pin::pin, sync::Arc, time::Duration};

use futures::future::{join_all, try_join_all};
use itertools::Itertools;
use serde::Serialize;

use super::{Failure, Outcome, Output, Target, arguments::Globals, output};
use crate::{
    api::{Object, Query, Selector},
    cluster::{Access, Cluster},
    fleet::{Fleet, Launch, Origin},
    model::{Page, Read, Ref, Unread},
    settings::Settings,
    systems::{Kind, shared},
    text,
    world::{Options, World},
};

pub struct Session {
    pub fleet: Fleet,
    pub settings: Settings,
    pub output: Output,
}

impl Session {
    pub(super) async fn open(globals: &Globals) -> Result<Self, Failure> {
        let settings = Settings::load().map_err(Failure::usage)?;
        let origin = match &globals.from {
            _ if globals.demo => Origin::Demo,
            paths if paths.is_empty() => Origin::Kubeconfig(globals.contexts.clone()),
            paths => Origin::Files(paths.clone(), globals.at),
        };
        let access = Access {
            kubeconfig: globals.kubeconfig.clone(),
            impersonate: globals.impersonate.clone(),
            read_only: globals.readonly,
            read_only_contexts: settings.readonly_contexts.clone(),
        };
        let options = Options {
            argocd_namespace: globals.argocd_namespace.clone().or_else(|| settings.argocd_namespace.clone()),
            argocd_url: settings.argocd_url.clone(),
            argocd_redis: globals.argocd_redis.clone(),
            destinations: settings.destinations.clone(),
            allowed_hosts: settings.allowed_hosts.iter().chain(&globals.allowed_hosts).cloned().collect(),
            known_commits: None,
            local_repos: globals.repos.iter().cloned().collect(),
        };
        let fleet = Fleet::open(Launch { origin, access, namespaces: globals.namespaces.clone(), options })
            .map_err(Failure::usage)?;
        for context in fleet.watched() {
            log_in(&fleet.cluster(&context)?).await;
        }
        Ok(Self { fleet, settings, output: globals.output })
    }

    /// The one object that the target names.
    pub async fn resolve(&self, target: &Target) -> Result<Ref, Failure> {
        let (kind, query) = target.query()?;
        let contexts = self.fleet.watched();
        let reads = join_all(contexts.iter().map(|context| self.fleet.find(context, &query))).await;
        // With several contexts, one that lacks the system cannot hold the object, but one that is down can.
        let may_lack = contexts.len() > 1 || self.fleet.is_snapshot();
        let reads = reads.into_iter().filter(|read| !(may_lack && matches!(read, Err(Unread::NotInstalled(_)))));
        let found: Vec<Ref> = reads.flatten_ok().try_collect()?;
        let name = query.name().unwrap_or_default();
        let place = |each: &Ref| match contexts.len() {
            1 => format!("{}/{name}", each.namespace),
            _ => format!("{}/{name} in {}", each.namespace, each.context),
        };
        match &found[..] {
            [one] => Ok(one.clone()),
            [] => {
                Err(Failure::usage(format!("there is no {0} named {name}; `syncdeck get {0}` lists them", kind.name)))
            }
            many => Err(Failure::usage(format!(
                "{name} is not one {}: choose among {}",
                kind.name,
                text::some_of(many.iter().map(place), 10)
            ))),
        }
    }

    /// The objects with these labels, in every context in view.
    pub async fn labelled(&self, kind: &'static Kind, labels: &Selector) -> Read<Vec<Ref>> {
        let (contexts, query) = (self.fleet.watched(), Query::new(kind.ty.clone(), "").labels(labels.clone()));
        let lists = try_join_all(contexts.iter().map(|context| self.fleet.brief_rows(context, kind, &query))).await?;
        Ok(lists.iter().flatten().map(|row| row.key.clone()).sorted().collect())
    }

    /// The apps that manage an object, in every context in view.
    pub async fn owners(&self, kind: &str, name: &str) -> Read<Vec<Ref>> {
        let contexts = self.fleet.watched();
        let search = |context| {
            let (kind, name) = (kind.to_owned(), name.to_owned());
            self.fleet.ask(context, move |world| shared::owners(&kind, &name, world))
        };
        Ok(try_join_all(contexts.iter().map(|context| search(context))).await?.concat())
    }

    /// What a function makes of an object, freshly read.
    pub async fn judge<T: Send + 'static>(
        &self,
        key: &Ref,
        judge: impl Fn(&Arc<Object>, &World) -> Read<T> + Send + Sync + 'static,
    ) -> Read<T> {
        let own = key.clone();
        self.fleet.ask(&key.context, move |world| judge(&world.existing(&own)?, world)).await
    }

    pub fn print_page(&self, page: &Page) -> Outcome {
        output::print_page(page)
    }

    /// As YAML under `-o yaml`, and otherwise as JSON.
    pub fn print_data(&self, data: &impl Serialize) -> Outcome {
        output::print_data(data, self.output)
    }

    /// A remark on standard error, where it does not disturb JSON.
    pub fn warn(&self, remark: &str) {
        output::warn_line(&text::safe(remark));
    }
}

/// Gives a credential plugin its one chance to prompt. A failure is told by the first request.
async fn log_in(cluster: &Cluster) {
    const WORTH_SAYING: Duration = Duration::from_secs(3);
    if !std::io::stdin().is_terminal() {
        return;
    }
    let mut login = pin!(cluster.log_in_at_terminal());
    if tokio::time::timeout(WORTH_SAYING, &mut login).await.is_err() {
        output::warn_line(&text::safe(&format!("Waiting for the credential plugin of {}…", cluster.context().name)));
        let _told_later = login.await;
    }
}
