//! What a hook's annotations say: its phases, its wave and when it is deleted.

use itertools::Itertools;

use crate::{
    api::{Meta, argo::SyncPhase},
    text,
};

const HOOK: &str = "argocd.argoproj.io/hook";
const POLICY: &str = "argocd.argoproj.io/hook-delete-policy";
const HELM_HOOK: &str = "helm.sh/hook";
const HELM_POLICY: &str = "helm.sh/hook-delete-policy";
const WAVES: [&str; 2] = ["argocd.argoproj.io/sync-wave", "helm.sh/hook-weight"];

const PHASES: [&str; 7] = ["PreSync", "Sync", "PostSync", "SyncFail", "Skip", "PreDelete", "PostDelete"];
const POLICIES: [&str; 3] = ["BeforeHookCreation", "HookSucceeded", "HookFailed"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString, serde::Serialize)]
pub enum Policy {
    BeforeHookCreation,
    HookSucceeded,
    HookFailed,
}

#[derive(Clone, Copy)]
pub struct HookSpec<'a>(pub &'a Meta);

impl<'a> HookSpec<'a> {
    pub fn is_hook(self) -> bool {
        self.phases().iter().any(|phase| *phase != SyncPhase::Skip)
    }

    /// Helm's words count only where Argo CD's own name no phase.
    pub fn phases(self) -> Vec<SyncPhase> {
        let own: Vec<_> = self.words(HOOK).filter(|word| PHASES.contains(word)).map(SyncPhase::from).collect();
        if own.is_empty() { self.words(HELM_HOOK).filter_map(helm_phase).unique().collect() } else { own }
    }

    pub fn wave(self) -> i64 {
        WAVES.iter().find_map(|key| self.0.annotation(key)?.parse().ok()).unwrap_or(0)
    }

    pub fn policies(self) -> Vec<Policy> {
        let own = self.words(POLICY).filter_map(|word| word.parse().ok());
        let stated: Vec<_> = own.chain(self.words(HELM_POLICY).filter_map(helm_policy)).unique().collect();
        if stated.is_empty() { vec![Policy::BeforeHookCreation] } else { stated }
    }

    pub fn has(self, policy: Policy) -> bool {
        self.policies().contains(&policy)
    }

    /// A clause for each word that Argo CD ignores without saying so.
    pub fn misspellings(self) -> Vec<String> {
        let unknown = |key, what: &'static str, valid: &'static [&'static str]| {
            self.words(key).filter(move |word| !valid.contains(word)).map(move |word| {
                let nearest = text::nearest(word, valid.iter().copied()).unwrap_or_default();
                format!("Argo CD ignores the unknown {what} {word}; the nearest valid one is {nearest}")
            })
        };
        unknown(HOOK, "hook type", &PHASES).chain(unknown(POLICY, "delete policy", &POLICIES)).collect()
    }

    fn words(self, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        self.0.annotation(key).unwrap_or_default().split(',').map(str::trim).filter(|word| !word.is_empty())
    }
}

fn helm_phase(word: &str) -> Option<SyncPhase> {
    match word {
        "pre-install" | "pre-upgrade" => Some(SyncPhase::PreSync),
        "post-install" | "post-upgrade" => Some(SyncPhase::PostSync),
        "pre-delete" => Some(SyncPhase::PreDelete),
        "post-delete" => Some(SyncPhase::PostDelete),
        _ => None,
    }
}

fn helm_policy(word: &str) -> Option<Policy> {
    match word {
        "before-hook-creation" => Some(Policy::BeforeHookCreation),
        "hook-succeeded" => Some(Policy::HookSucceeded),
        "hook-failed" => Some(Policy::HookFailed),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn meta(annotations: &[(&str, &str)]) -> Meta {
        Meta {
            annotations: annotations.iter().map(|&(key, value)| (key.into(), value.into())).collect(),
            ..Meta::default()
        }
    }

    #[test]
    fn helm_annotations_stand_in_for_argo_cds_own() {
        let helm =
            meta(&[(HELM_HOOK, "pre-install, pre-upgrade,test"), (WAVES[1], "-5"), (HELM_POLICY, "hook-failed")]);
        let spec = HookSpec(&helm);
        assert_eq!(
            (spec.phases(), spec.wave(), spec.policies()),
            (vec![SyncPhase::PreSync], -5, vec![Policy::HookFailed])
        );
        let both = meta(&[(HELM_HOOK, "pre-install"), (HOOK, "PostSync"), (WAVES[0], "2"), (WAVES[1], "-5")]);
        assert_eq!((HookSpec(&both).phases(), HookSpec(&both).wave()), (vec![SyncPhase::PostSync], 2));
        assert!(!HookSpec(&meta(&[(HOOK, "Skip")])).is_hook());
        assert!(!HookSpec(&meta(&[(HELM_HOOK, "crd-install")])).is_hook());
    }

    #[test]
    fn a_misspelt_word_is_ignored_and_named_with_its_nearest() {
        let typos = meta(&[(HOOK, "PreSync,Postsync"), (POLICY, "HookFailure")]);
        assert_eq!(HookSpec(&typos).policies(), [Policy::BeforeHookCreation]);
        assert_eq!(
            HookSpec(&typos).misspellings(),
            [
                "Argo CD ignores the unknown hook type Postsync; the nearest valid one is PostSync",
                "Argo CD ignores the unknown delete policy HookFailure; the nearest valid one is HookFailed"
            ]
        );
    }
}
