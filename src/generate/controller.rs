//! The ApplicationSet controller's version and settings, as far as they change its results.

use std::time::Duration;

use super::APP_PROJECT;
use crate::{
    api::{
        Typed,
        argo::{
            Version,
            generators::{Policy, PreservedFields, SetSpec},
        },
        core::{ConfigMap, Container},
    },
    model::{Read, Str, Unread},
    world::{Query, argo::Installation},
};

/// The version whose behaviour is assumed when the controller's cannot be read.
const NEWEST: Version = Version(3, 5, 1);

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
        let policy = settings.text("policy", "POLICY", "policy");
        let requeue_after = settings.text("", "REQUEUE_AFTER", "requeue.after");
        Ok(Self {
            namespace: installation.namespace.clone(),
            version,
            assumptions,
            policy: policy.and_then(|word| word.parse().ok()).unwrap_or_default(),
            // Only a policy from the environment turns overrides off; a flag is read too late for that.
            policy_override: (settings.switch(
                "enable-policy-override",
                "ENABLE_POLICY_OVERRIDE",
                "enable.policy.override",
            ))
            .unwrap_or(settings.text("", "POLICY", "policy").is_none()),
            preserved: PreservedFields {
                annotations: settings.list("preserved-annotations", "global.preserved.annotations"),
                labels: settings.list("preserved-labels", "global.preserved.labels"),
            },
            new_file_globbing: settings.enabled("enable.new.git.file.globbing") == Some(true),
            hidden_directories: settings.parameter("reposerver.include.hidden.directories") == Some("true"),
            progressive_syncs: settings.enabled("enable.progressive.syncs") == Some(true),
            dry_run: settings.switch("dry-run", "DRY_RUN", "dryrun") == Some(true),
            other_namespaces: is_read.then(|| settings.list("applicationset-namespaces", "namespaces")),
            requeue_after: (requeue_after.and_then(|text| humantime::parse_duration(text).ok()))
                .unwrap_or(Duration::from_secs(180)),
            scm_enabled: settings.enabled("enable.scm.providers") != Some(false),
            allowed_scm_apis: settings.list("allowed-scm-providers", "allowed.scm.providers"),
            strict_token_refs: settings.switch(
                "token-ref-strict-mode",
                "TOKENREF_STRICT_MODE",
                "enable.tokenref.strict.mode",
            ) == Some(true),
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
    let signs = [Query::new(ConfigMap::TYPE, namespace).named("argocd-cm"), Query::new(APP_PROJECT, namespace)];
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

/// A flag beats a variable written into the pod, which beats the ConfigMap that the stock manifests feed it from.
struct Settings<'a> {
    container: Option<&'a Container>,
    parameters: Option<&'a ConfigMap>,
}

impl<'a> Settings<'a> {
    fn text(&self, flag: &str, variable: &str, key: &str) -> Option<&'a str> {
        let variable = format!("ARGOCD_APPLICATIONSET_CONTROLLER_{variable}");
        let written = || self.container?.env.iter().rfind(|each| each.name == variable)?.value.as_deref();
        (self.flag(flag).or_else(written).or_else(|| self.parameter(&format!("applicationsetcontroller.{key}"))))
            .filter(|text| !text.is_empty())
    }

    /// `--name=VALUE` or `--name VALUE`; a bare `--name` is true.
    fn flag(&self, name: &str) -> Option<&'a str> {
        let container = self.container.filter(|_| !name.is_empty())?;
        let mut words = container.command.iter().chain(&container.args).map(String::as_str);
        let rest = words.find_map(|word| {
            word.strip_prefix("--")?.strip_prefix(name).filter(|rest| rest.is_empty() || rest.starts_with('='))
        })?;
        Some(rest.strip_prefix('=').or(words.next().filter(|next| !next.starts_with('-'))).unwrap_or("true"))
    }

    fn parameter(&self, key: &str) -> Option<&'a str> {
        self.parameters?.data.get(key).map(String::as_str)
    }

    fn switch(&self, flag: &str, variable: &str, key: &str) -> Option<bool> {
        self.text(flag, variable, key)?.to_lowercase().parse().ok()
    }

    /// A switch whose flag and variable are spelled as its key is.
    fn enabled(&self, key: &str) -> Option<bool> {
        self.switch(&key.replace('.', "-"), &variable_of(key), key)
    }

    fn list(&self, flag: &str, key: &str) -> Vec<String> {
        let items = self.text(flag, &variable_of(key), key).into_iter().flat_map(|text| text.split(','));
        items.map(|item| item.trim().to_owned()).collect()
    }
}

fn variable_of(key: &str) -> String {
    key.replace('.', "_").to_uppercase()
}
