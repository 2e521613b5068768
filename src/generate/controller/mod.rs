//! The ApplicationSet controller's version and settings, as far as they change its results.

mod settings;

use std::time::Duration;

use self::settings::Settings;
use crate::{
    api::{
        Typed,
        argo::{
            SETTINGS, Version,
            generators::{Policy, PreservedFields, SetSpec},
            project::AppProject,
        },
        core::ConfigMap,
    },
    model::{Read, Str, Unread},
    text::go,
    world::{Query, argo::Installation},
};

/// The version whose behaviour is assumed when the controller's cannot be read.
const NEWEST: Version = Version(3, 5, 1);
const DEFAULT_REQUEUE: Duration = Duration::from_secs(180);

#[derive(Debug)]
pub struct Controller {
    pub namespace: Str,
    pub version: Version,
    /// What could not be read, and what stands in for it.
    pub assumptions: Vec<String>,
    policy: Policy,
    policy_override: bool,
    pub preserved: PreservedFields,
    pub(super) new_file_globbing: bool,
    pub(super) hidden_directories: bool,
    pub progressive_syncs: bool,
    pub(super) dry_run: bool,
    /// Patterns for the namespaces, beside its own, whose sets it serves. `None` if they cannot be read.
    pub(super) other_namespaces: Option<Vec<String>>,
    pub(super) requeue_after: Duration,
    pub(super) scm_enabled: bool,
    pub(super) allowed_scm_apis: Vec<String>,
    pub(super) strict_token_refs: bool,
}

impl Controller {
    /// Fails only while something is loading: what cannot be read becomes an assumption.
    pub fn read(installation: &Installation) -> Read<Self> {
        let workload = installation.set_controller();
        let parameters = installation.world.get::<ConfigMap>(&installation.namespace, "argocd-cmd-params-cm");
        let mut assumptions = Vec::new();
        let workload = or_assume(workload, "the controller has no flags of its own", &mut assumptions)?;
        let parameters = or_assume(parameters, "the controller has its default settings", &mut assumptions)?;
        let is_read = assumptions.is_empty();
        let container = workload.as_ref().and_then(|workload| workload.spec.template.spec.containers.first());
        let version = container.and_then(|container| Version::of_image(&container.image)).unwrap_or_else(|| {
            assumptions.push(format!("Assuming Argo CD {NEWEST}, since no image of the controller gives its version."));
            NEWEST
        });
        let settings = Settings { container, parameters: parameters.as_deref() };
        let policy = settings.text(settings::POLICY).map_or(Policy::Sync, |word| {
            word.parse().unwrap_or_else(|_| {
                assumptions.push(format!("Assuming the policy sync, since the controller's is given as {word:?}."));
                Policy::Sync
            })
        });
        let is_on = |setting| settings.switch(setting) == Some(true);
        let requeue_after = settings.text(settings::REQUEUE_AFTER).and_then(go::parse_duration);
        Ok(Self {
            namespace: installation.namespace.clone(),
            version,
            assumptions,
            policy,
            // Only a policy from the environment turns overrides off; a flag is read too late for that.
            policy_override: (settings.switch(settings::POLICY_OVERRIDE))
                .unwrap_or(settings.text(settings::POLICY_IN_ENVIRONMENT).is_none()),
            preserved: PreservedFields {
                annotations: settings.list(settings::PRESERVED_ANNOTATIONS),
                labels: settings.list(settings::PRESERVED_LABELS),
            },
            new_file_globbing: is_on(settings::NEW_FILE_GLOBBING),
            hidden_directories: settings.parameter("reposerver.include.hidden.directories") == Some("true"),
            progressive_syncs: is_on(settings::PROGRESSIVE_SYNCS),
            dry_run: is_on(settings::DRY_RUN),
            other_namespaces: is_read.then(|| settings.list(settings::NAMESPACES)),
            requeue_after: (requeue_after.filter(|span| span.num_seconds() > 0).and_then(|span| span.to_std().ok()))
                .unwrap_or(DEFAULT_REQUEUE),
            scm_enabled: settings.switch(settings::SCM_PROVIDERS) != Some(false),
            allowed_scm_apis: settings.list(settings::ALLOWED_SCM_PROVIDERS),
            strict_token_refs: is_on(settings::STRICT_TOKEN_REFS),
        })
    }

    /// Whether the controller is of this minor release or a later one.
    pub fn since(&self, major: u32, minor: u32) -> bool {
        self.version >= Version(major, minor, 0)
    }

    /// The policy in force for a set.
    pub fn policy(&self, spec: &SetSpec) -> Policy {
        spec.sync_policy.applications_sync.filter(|_| self.policy_override).unwrap_or(self.policy)
    }
}

/// Where Argo CD cannot be seen, the set's own namespace is taken for its. Finding no cluster or project there means
/// that there is none only if something shows that it is the right place.
pub(super) fn confirm_namespace(installation: &Installation) -> Read<()> {
    let Installation { world, namespace } = installation;
    if world.is_snapshot() || world.options().argocd_namespace.is_some() {
        return Ok(());
    }
    let signs = [Query::new(ConfigMap::TYPE, namespace).named(SETTINGS), Query::new(AppProject::TYPE, namespace)];
    let signs = signs.map(|query| world.objects(query).map(|found| !found.is_empty()));
    match signs {
        [Ok(true), _] | [_, Ok(true)] => Ok(()),
        [Err(Unread::Loading), _] | [_, Err(Unread::Loading)] => Err(Unread::Loading),
        _ => Err(Unread::Failed(format!(
            "Argo CD is not seen in {namespace}: name its namespace with --argocd-namespace"
        ))),
    }
}

fn or_assume<T>(read: Read<Option<T>>, assumption: &str, assumptions: &mut Vec<String>) -> Read<Option<T>> {
    match read {
        Err(unread) if unread != Unread::Loading => {
            assumptions.push(format!("Assuming that {assumption}, since {unread}."));
            Ok(None)
        }
        read => read,
    }
}
