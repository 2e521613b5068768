//! What a hook's annotations say: its phases, its wave and when it is deleted.

use itertools::Itertools;
use strum::VariantNames;

use crate::{
    api::{
        Meta,
        argo::{HOOK_ANNOTATION, HOOK_POLICY_ANNOTATION, SYNC_WAVE_ANNOTATION, SyncPhase, annotation_words},
    },
    text,
};

const HELM_HOOK: &str = "helm.sh/hook";
const HELM_POLICY: &str = "helm.sh/hook-delete-policy";
const WAVES: [&str; 2] = [SYNC_WAVE_ANNOTATION, "helm.sh/hook-weight"];

const PHASES: [&str; 7] = ["PreSync", "Sync", "PostSync", "SyncFail", "Skip", "PreDelete", "PostDelete"];

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString, strum::VariantNames, serde::Serialize,
)]
pub enum Policy {
    BeforeHookCreation,
    HookSucceeded,
    HookFailed,
}

#[derive(Clone, Copy)]
pub struct HookSpec<'a>(pub &'a Meta);

impl HookSpec<'_> {
    pub fn is_hook(self) -> bool {
        self.phases().iter().any(|phase| *phase != SyncPhase::Skip)
    }

    /// Helm's words count only where Argo CD's own name no phase.
    pub fn phases(self) -> Vec<SyncPhase> {
        let own: Vec<_> = annotation_words(self.0, HOOK_ANNOTATION)
            .filter(|word| PHASES.contains(word))
            .map(SyncPhase::from)
            .collect();
        if own.is_empty() { annotation_words(self.0, HELM_HOOK).filter_map(helm_phase).unique().collect() } else { own }
    }

    pub fn wave(self) -> i64 {
        WAVES.iter().find_map(|key| self.0.annotation(key)?.parse().ok()).unwrap_or(0)
    }

    pub fn policies(self) -> Vec<Policy> {
        let own = annotation_words(self.0, HOOK_POLICY_ANNOTATION).filter_map(|word| word.parse().ok());
        let stated: Vec<_> =
            own.chain(annotation_words(self.0, HELM_POLICY).filter_map(helm_policy)).unique().collect();
        if stated.is_empty() { vec![Policy::BeforeHookCreation] } else { stated }
    }

    pub fn has(self, policy: Policy) -> bool {
        self.policies().contains(&policy)
    }

    /// A clause for each word that Argo CD ignores without saying so.
    pub fn misspellings(self) -> Vec<String> {
        let unknown = |key, what: &'static str, valid: &'static [&'static str]| {
            annotation_words(self.0, key).filter(move |word| !valid.contains(word)).map(move |word| {
                let nearest = text::nearest(word, valid.iter().copied()).unwrap_or_default();
                format!("Argo CD ignores the unknown {what} {word}; the nearest valid one is {nearest}")
            })
        };
        unknown(HOOK_ANNOTATION, "hook type", &PHASES)
            .chain(unknown(HOOK_POLICY_ANNOTATION, "delete policy", Policy::VARIANTS))
            .collect()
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
        let both =
            meta(&[(HELM_HOOK, "pre-install"), (HOOK_ANNOTATION, "PostSync"), (WAVES[0], "2"), (WAVES[1], "-5")]);
        assert_eq!((HookSpec(&both).phases(), HookSpec(&both).wave()), (vec![SyncPhase::PostSync], 2));
        assert!(!HookSpec(&meta(&[(HOOK_ANNOTATION, "Skip")])).is_hook());
        assert!(!HookSpec(&meta(&[(HELM_HOOK, "crd-install")])).is_hook());
    }

    #[test]
    fn a_misspelt_word_is_ignored_and_named_with_its_nearest() {
        let typos = meta(&[(HOOK_ANNOTATION, "PreSync,Postsync"), (HOOK_POLICY_ANNOTATION, "HookFailure")]);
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
