//! What a set says about a forge or a plugin.

use serde::Deserialize;
use serde_json::{Map, Value};

use super::Outcome;
use crate::generate::{Cause, decode};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    ScmProvider,
    PullRequest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
pub enum Provider {
    GitHub,
    GitLab,
    Gitea,
    #[strum(to_string = "Bitbucket Server")]
    BitbucketServer,
    #[strum(to_string = "Bitbucket Cloud")]
    BitbucketCloud,
    #[strum(to_string = "Azure DevOps")]
    Azure,
    CodeCommit,
}

impl Provider {
    /// Each provider's key in a generator. Of several, the controller takes the first.
    fn keys(kind: Kind) -> impl Iterator<Item = (&'static str, Self)> {
        let common = [
            ("github", Self::GitHub),
            ("gitlab", Self::GitLab),
            ("gitea", Self::Gitea),
            ("bitbucketServer", Self::BitbucketServer),
        ];
        let own: &[_] = match kind {
            Kind::PullRequest => &[("bitbucket", Self::BitbucketCloud), ("azuredevops", Self::Azure)],
            Kind::ScmProvider => &[
                ("azureDevOps", Self::Azure),
                ("bitbucket", Self::BitbucketCloud),
                ("awsCodeCommit", Self::CodeCommit),
            ],
        };
        common.into_iter().chain(own.iter().copied())
    }

    /// The provider that the generator names, and its settings.
    pub fn named_in(spec: &Value, kind: Kind) -> Outcome<(Self, Source)> {
        let named = Self::keys(kind).find(|(key, _)| spec[key].is_object());
        let (key, provider) = named.ok_or_else(|| Cause::fails("the generator names no provider"))?;
        Ok((provider, decode(&spec[key])?))
    }
}

/// What `scmProvider` and `pullRequest` say beside their provider.
#[derive(Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Generator {
    pub filters: Vec<Filter>,
    pub clone_protocol: String,
    pub continue_on_repo_not_found_error: bool,
}

#[derive(Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Filter {
    pub repository_match: Option<String>,
    pub label_match: Option<String>,
    pub branch_match: Option<String>,
    pub paths_exist: Option<Vec<String>>,
    pub paths_do_not_exist: Option<Vec<String>>,
    pub target_branch_match: Option<String>,
    pub title_match: Option<String>,
}

/// The settings of any provider. They share most names, and each reads only its own.
#[derive(Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Source {
    pub api: String,
    #[serde(alias = "organization", alias = "group")]
    pub owner: String,
    #[serde(alias = "teamProject")]
    pub project: String,
    pub repo: String,

    pub all_branches: bool,
    pub exclude_archived_repos: bool,
    pub include_archived_repos: bool,
    pub include_subgroups: bool,
    pub include_shared_projects: Option<bool>,
    pub topic: String,
    pub labels: Vec<String>,
    pub pull_request_state: String,
    pub tag_filters: Vec<Tag>,

    #[serde(alias = "accessTokenRef", alias = "appPasswordRef")]
    pub token_ref: Option<SecretRef>,
    pub user: String,
    pub basic_auth: Option<Login>,
    pub bearer_token: Option<Login>,
    pub app_secret_name: String,
    pub region: String,
    pub role: String,
    pub insecure: bool,
    pub ca_ref: Option<ConfigMapRef>,
}

#[derive(Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default)]
pub struct Tag {
    pub key: String,
    pub value: String,
}

#[derive(Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Login {
    pub username: String,
    #[serde(alias = "passwordRef")]
    pub token_ref: Option<SecretRef>,
}

#[derive(Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SecretRef {
    pub secret_name: String,
    pub key: String,
}

#[derive(Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ConfigMapRef {
    pub config_map_name: String,
    pub key: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Plugin {
    pub config_map_ref: PluginRef,
    pub input: PluginInput,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PluginRef {
    pub name: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PluginInput {
    pub parameters: Option<Map<String, Value>>,
}
