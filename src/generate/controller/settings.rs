//! Where the controller's settings are written. A flag beats a variable written into the pod, which beats the
//! ConfigMap from which the stock manifests feed that variable.

use crate::api::core::{ConfigMap, Container};

/// The three names of one setting.
#[derive(Clone, Copy)]
pub(super) struct Setting {
    flag: Option<&'static str>,
    /// After `ARGOCD_APPLICATIONSET_CONTROLLER_`.
    variable: &'static str,
    /// In `argocd-cmd-params-cm`, after `applicationsetcontroller.`.
    key: &'static str,
}

const fn setting(flag: &'static str, variable: &'static str, key: &'static str) -> Setting {
    Setting { flag: Some(flag), variable, key }
}

pub(super) const POLICY: Setting = setting("policy", "POLICY", "policy");
pub(super) const POLICY_IN_ENVIRONMENT: Setting = Setting { flag: None, ..POLICY };
pub(super) const POLICY_OVERRIDE: Setting =
    setting("enable-policy-override", "ENABLE_POLICY_OVERRIDE", "enable.policy.override");
pub(super) const PRESERVED_ANNOTATIONS: Setting =
    setting("preserved-annotations", "GLOBAL_PRESERVED_ANNOTATIONS", "global.preserved.annotations");
pub(super) const PRESERVED_LABELS: Setting =
    setting("preserved-labels", "GLOBAL_PRESERVED_LABELS", "global.preserved.labels");
pub(super) const NEW_FILE_GLOBBING: Setting =
    setting("enable-new-git-file-globbing", "ENABLE_NEW_GIT_FILE_GLOBBING", "enable.new.git.file.globbing");
pub(super) const PROGRESSIVE_SYNCS: Setting =
    setting("enable-progressive-syncs", "ENABLE_PROGRESSIVE_SYNCS", "enable.progressive.syncs");
pub(super) const DRY_RUN: Setting = setting("dry-run", "DRY_RUN", "dryrun");
pub(super) const NAMESPACES: Setting = setting("applicationset-namespaces", "NAMESPACES", "namespaces");
pub(super) const REQUEUE_AFTER: Setting = Setting { flag: None, variable: "REQUEUE_AFTER", key: "requeue.after" };
pub(super) const SCM_PROVIDERS: Setting =
    setting("enable-scm-providers", "ENABLE_SCM_PROVIDERS", "enable.scm.providers");
pub(super) const ALLOWED_SCM_PROVIDERS: Setting =
    setting("allowed-scm-providers", "ALLOWED_SCM_PROVIDERS", "allowed.scm.providers");
pub(super) const STRICT_TOKEN_REFS: Setting =
    setting("token-ref-strict-mode", "TOKENREF_STRICT_MODE", "enable.tokenref.strict.mode");

pub(super) struct Settings<'a> {
    pub container: Option<&'a Container>,
    pub parameters: Option<&'a ConfigMap>,
}

impl<'a> Settings<'a> {
    /// Of a repeated flag, the last counts.
    pub fn text(&self, setting: Setting) -> Option<&'a str> {
        self.flags(setting).pop().or_else(|| self.in_environment(setting)).filter(|text| !text.is_empty())
    }

    /// A flag takes more spellings than a variable does.
    pub fn switch(&self, setting: Setting) -> Option<bool> {
        match self.flags(setting).pop() {
            Some(flag) => Some(!matches!(flag, "0" | "f" | "F" | "false" | "False" | "FALSE")),
            None => self.in_environment(setting)?.to_lowercase().parse().ok(),
        }
    }

    /// Repeated flags add up.
    pub fn list(&self, setting: Setting) -> Vec<String> {
        let mut texts = self.flags(setting);
        if texts.is_empty() {
            texts.extend(self.in_environment(setting));
        }
        let items = texts.into_iter().filter(|text| !text.is_empty()).flat_map(|text| text.split(','));
        items.map(|item| item.trim().to_owned()).collect()
    }

    /// Any key of the ConfigMap.
    pub fn parameter(&self, key: &str) -> Option<&'a str> {
        self.parameters?.data.get(key).map(String::as_str)
    }

    /// The value of each `--name=VALUE` or `--name VALUE`, and an empty one for a bare `--name`.
    fn flags(&self, setting: Setting) -> Vec<&'a str> {
        let (Some(container), Some(name)) = (self.container, setting.flag) else { return Vec::new() };
        let mut words = container.command.iter().chain(&container.args).peekable();
        let mut values = Vec::new();
        while let Some(word) = words.next() {
            match word.strip_prefix("--").and_then(|flag| flag.strip_prefix(name)) {
                Some("") => values.push(words.next_if(|next| !next.starts_with('-')).map_or("", String::as_str)),
                Some(rest) => values.extend(rest.strip_prefix('=')),
                None => {}
            }
        }
        values
    }

    fn in_environment(&self, Setting { variable, key, .. }: Setting) -> Option<&'a str> {
        let variable = format!("ARGOCD_APPLICATIONSET_CONTROLLER_{variable}");
        let written = || self.container?.env.iter().rfind(|each| each.name == variable)?.value.as_deref();
        written().or_else(|| self.parameter(&format!("applicationsetcontroller.{key}")))
    }
}
