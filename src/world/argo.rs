//! Finds an Argo CD installation's settings, controllers and destinations.

use super::{Query, World};
use crate::{
    api::{
        Live, Selector, Typed,
        argo::{Application, Destination, IN_CLUSTER, IN_CLUSTER_NAME, SECRET_TYPE_LABEL, SETTINGS, Version},
        core::{ConfigMap, DEPLOYMENT, STATEFUL_SET, Secret, Workload},
    },
    model::{Read, Str, Type, Unread},
};

/// One installation, known by its control-plane namespace. Nothing is read until it is asked for.
#[derive(Clone)]
pub struct Installation<'a> {
    pub world: World<'a>,
    pub namespace: Str,
}

impl<'a> Installation<'a> {
    pub fn of_app(app: &Live<Application>, world: &World<'a>) -> Read<Self> {
        Self::reported_or_near(&app.status.controller_namespace, &app.meta().namespace, world)
    }

    /// For an app in `namespace` whose status names its controller's, unless that is empty.
    pub fn reported_or_near(reported: &str, namespace: &str, world: &World<'a>) -> Read<Self> {
        if reported.is_empty() || world.options().argocd_namespace.is_some() {
            return Self::near(namespace, world);
        }
        Ok(Self { world: world.clone(), namespace: reported.into() })
    }

    /// The installation that serves objects in this namespace: the one named by flag, else the one that is
    /// there, else the only one in the cluster. With none to be seen, the namespace itself is assumed.
    pub fn near(namespace: &str, world: &World<'a>) -> Read<Self> {
        let found = |namespace: &str| Ok(Self { world: world.clone(), namespace: namespace.into() });
        if let Some(named) = &world.options().argocd_namespace {
            return found(named);
        }
        match world.select::<ConfigMap>(Query::new(ConfigMap::TYPE, "").named(SETTINGS)) {
            Err(Unread::Loading) => Err(Unread::Loading),
            Ok(settings) if settings.len() == 1 => found(&settings[0].meta().namespace),
            _ => found(namespace),
        }
    }

    /// A key of `argocd-cm`.
    pub fn setting(&self, key: &str) -> Read<Option<String>> {
        self.value(SETTINGS, key)
    }

    /// A key of `argocd-cmd-params-cm`.
    pub fn parameter(&self, key: &str) -> Read<Option<String>> {
        self.value("argocd-cmd-params-cm", key)
    }

    fn value(&self, map: &str, key: &str) -> Read<Option<String>> {
        Ok(self.world.get::<ConfigMap>(&self.namespace, map)?.and_then(|map| map.data.get(key).cloned()))
    }

    pub fn app_controller(&self) -> Read<Option<Live<Workload>>> {
        self.component("application-controller")
    }

    pub fn set_controller(&self) -> Read<Option<Live<Workload>>> {
        self.component("applicationset-controller")
    }

    /// Helm prefixes these names with its release, and either controller can be a Deployment.
    fn component(&self, suffix: &str) -> Read<Option<Live<Workload>>> {
        let [sets, deployments] =
            [STATEFUL_SET, DEPLOYMENT].map(|ty: Type| self.world.objects(Query::new(ty, &self.namespace)));
        let (sets, deployments) = (sets?, deployments?);
        sets.iter()
            .chain(deployments.iter())
            .find(|each| each.meta.name.ends_with(suffix))
            .map(|found| found.typed())
            .transpose()
    }

    /// From a controller's image tag; `None` if there is no controller to be found, or its tag is no version.
    pub fn version(&self) -> Read<Option<Version>> {
        let controllers = [self.app_controller()?, self.set_controller()?];
        Ok(controllers
            .iter()
            .flatten()
            .find_map(|each| Version::of_image(&each.spec.template.spec.containers.first()?.image)))
    }

    /// The Secrets that describe clusters. They hold credentials, which are never used or shown.
    pub fn cluster_secrets(&self) -> Read<Vec<Live<Secret>>> {
        self.world
            .select(Query::new(Secret::TYPE, &self.namespace).labels(Selector::equal([(SECRET_TYPE_LABEL, "cluster")])))
    }

    /// The cluster that a destination names. With no context for it this fails; it never settles for another.
    pub fn reach(&self, destination: &Destination) -> Read<World<'a>> {
        let options = self.world.options();
        let mapped = |key: &str| {
            options
                .destinations
                .iter()
                .find(|(each, _)| same_server(each, key))
                .map(|(_, context)| self.world.at(context))
        };
        let named = if destination.server.is_empty() { &destination.name } else { &destination.server };
        if let Some(world) = mapped(named) {
            return Ok(world);
        }
        let server = if destination.server.is_empty() { self.server_named(named)? } else { Some(named.to_string()) };
        let reached = server.and_then(|server| {
            mapped(&server).or_else(|| {
                let contexts = self.world.contexts().iter().filter(|context| same_server(&context.server, &server));
                match contexts.min_by_key(|context| context.name != self.world.context()) {
                    _ if same_server(&server, IN_CLUSTER) => Some(self.world.clone()),
                    context => Some(self.world.at(&context?.name)),
                }
            })
        });
        reached.ok_or_else(|| {
            let likely = self.world.contexts().iter().find(|context| context.name == *named);
            let hint = likely.map(|context| format!(" (perhaps to the context {})", context.name)).unwrap_or_default();
            Unread::Failed(format!(
                "no kubeconfig context is known to reach {named}: map it under [destinations] in the settings{hint}"
            ))
        })
    }

    fn server_named(&self, name: &str) -> Read<Option<String>> {
        let secrets = match self.cluster_secrets() {
            Err(Unread::Forbidden(_)) => Vec::new(),
            read => read?,
        };
        let mut servers = secrets
            .iter()
            .filter(|secret| secret.text("name").as_deref() == Some(name))
            .map(|secret| secret.text("server"));
        Ok(match (servers.next(), servers.next()) {
            (Some(server), None) => server,
            (None, _) if name == IN_CLUSTER_NAME => Some(IN_CLUSTER.to_owned()),
            _ => None,
        })
    }
}

/// The cluster that an app deploys to.
pub fn destination<'a>(app: &Live<Application>, world: &World<'a>) -> Read<World<'a>> {
    Installation::of_app(app, world)?.reach(&app.spec.destination)
}

fn same_server(one: &str, other: &str) -> bool {
    one.trim_end_matches('/') == other.trim_end_matches('/')
}
