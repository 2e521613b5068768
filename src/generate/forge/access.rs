//! Where a generator's requests go, with which credential, and whether the user must be asked first.
//!
//! A set's author chooses the URL. So a credential goes only to its provider's public host or to one that the user
//! allowed, and the user's own token only to the host that it is for.

use url::Url;

use super::{
    Outcome,
    http::{Credential, Endpoint, Trust},
    providers::{self, aws, github_app::App},
    spec::{ConfigMapRef, Kind, Provider, SecretRef, Source},
};
use crate::{
    api::{
        Live, Typed,
        argo::SECRET_TYPE_LABEL,
        core::{ConfigMap, Secret},
    },
    generate::{Cause, generators::Inputs},
    model::Unread,
    text,
    world::World,
};

/// Has no `Debug`, so that no credential can reach a message.
#[derive(PartialEq, Eq, Hash)]
pub struct Access {
    pub endpoint: Endpoint,
    /// To be exchanged for a token.
    pub app: Option<App>,
    /// Says so if the forge will not see the controller's credential, since it may then show other rows.
    pub warning: Option<String>,
}

pub(super) fn resolve(kind: Kind, provider: Provider, source: &Source, inputs: &Inputs) -> Outcome<Access> {
    let app = (!source.app_secret_name.is_empty())
        .then(|| github_app(&source.app_secret_name, &source.api, inputs))
        .transpose()?;
    let chosen_by_user = match (provider, kind) {
        (Provider::CodeCommit, _) => return aws::access(source),
        (Provider::BitbucketCloud, Kind::ScmProvider) => variable("BITBUCKET_API_BASE_URL"),
        _ => None,
    };
    let api = chosen_by_user.as_ref().or(app.as_ref().map(|app| &app.api)).unwrap_or(&source.api);
    let base = providers::base_url(provider, api)?;
    let trust = trust(source, inputs)?;
    let token = if app.is_some() { Token::default() } else { token(provider, source, &base, inputs)? };
    if provider == Provider::Azure && kind == Kind::ScmProvider && token.text.is_empty() {
        return Err(Cause::fails("no access token is given for Azure DevOps"));
    }
    let endpoint = Endpoint::new(base, credential(provider, kind, source, token.text), trust)?;
    let is_public = providers::base_url(provider, "").is_ok_and(|public| public.origin() == endpoint.base.origin());
    let is_known = (is_public || token.is_own || chosen_by_user.is_some()) && endpoint.trust == Trust::System;
    let is_anonymous = endpoint.credential == Credential::None && app.is_none() && endpoint.base.username().is_empty();
    if !is_known && (!is_anonymous || endpoint.trust == Trust::Anyone) {
        let what = if is_anonymous { "requests".to_owned() } else { format!("the {provider} credential") };
        require_consent(&endpoint, &what, &inputs.installation.world)?;
    }
    Ok(Access { endpoint, app, warning: token.warning })
}

pub fn is_allowed(url: &Url, world: &World) -> bool {
    let names = [url.host_str().unwrap_or_default().to_owned(), address(url)];
    world.options().allowed_hosts.iter().any(|allowed| names.iter().any(|name| name.eq_ignore_ascii_case(allowed)))
}

pub fn require_consent(endpoint: &Endpoint, what: &str, world: &World) -> Outcome<()> {
    if is_allowed(&endpoint.base, world) {
        return Ok(());
    }
    let risk = match endpoint.trust {
        _ if endpoint.base.scheme() == "http" => " The connection is not encrypted.",
        Trust::Anyone => " Its certificate is not checked.",
        Trust::Only(_) => " Its certificate is checked against the set's own authority.",
        Trust::System => "",
    };
    let host = address(&endpoint.base);
    Err(Cause::NeedsConsent { question: format!("Send {what} to {host}?{risk}"), host })
}

fn address(url: &Url) -> String {
    format!("{}:{}", url.host_str().unwrap_or_default(), url.port_or_known_default().unwrap_or_default())
}

pub fn parse_url(text: &str) -> Outcome<Url> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| Cause::fails(format!("{:?} is not an HTTP URL", text::mask_urls(text))))
}

pub fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// An object without which the controller fails.
pub(super) fn existing<T: Typed>(namespace: &str, name: &str, inputs: &Inputs) -> Outcome<Live<T>> {
    let found = if name.is_empty() { None } else { inputs.installation.world.get(namespace, name)? };
    found.ok_or_else(|| Cause::Fails(format!("the {} {namespace}/{name} does not exist", T::TYPE.kind)))
}

fn trust(source: &Source, inputs: &Inputs) -> Outcome<Trust> {
    let namespace = &inputs.set.key.namespace;
    let authority = |ConfigMapRef { config_map_name: name, key }: &ConfigMapRef| {
        let pem = existing::<ConfigMap>(namespace, name, inputs)?.data.get(key).cloned();
        pem.ok_or_else(|| Cause::fails(format!("the ConfigMap {namespace}/{name} has no key {key:?}")))
    };
    let authority = source.ca_ref.as_ref().map(authority).transpose()?;
    Ok(if source.insecure { Trust::Anyone } else { authority.map_or(Trust::System, Trust::Only) })
}

#[derive(Default)]
struct Token {
    /// Empty for none.
    text: String,
    is_own: bool,
    warning: Option<String>,
}

/// The set's token. The user's own stands in if the set names none, or one that the user may not read.
fn token(provider: Provider, source: &Source, base: &Url, inputs: &Inputs) -> Outcome<Token> {
    let login = source.bearer_token.as_ref().or(source.basic_auth.as_ref());
    let reference = login.map_or(&source.token_ref, |login| &login.token_ref);
    let named = reference.as_ref().map_or(Ok(String::new()), |reference| referenced(reference, inputs));
    let why = match &named {
        Ok(text) if text.is_empty() => "the set gives no token".to_owned(),
        Err(Cause::Unknown(Unread::Forbidden(refusal))) => refusal.clone(),
        _ => return named.map(|text| Token { text, ..Token::default() }),
    };
    if let Some((name, text)) = own_token(provider, base) {
        let warning = format!("{why}, so your {name} was used; it may see other repositories than the controller does");
        return Ok(Token { text, is_own: true, warning: Some(warning) });
    }
    named?;
    match controller_variable(provider, inputs)? {
        Some(name) => {
            Err(Cause::unknown(format!("the controller uses its own {name}, and you have set no token for this host")))
        }
        None => Ok(Token::default()),
    }
}

fn referenced(SecretRef { secret_name: name, key }: &SecretRef, inputs: &Inputs) -> Outcome<String> {
    let namespace = &inputs.set.key.namespace;
    let secret = existing::<Secret>(namespace, name, inputs)?;
    if inputs.controller.strict_token_refs && secret.meta().labels.get(SECRET_TYPE_LABEL) != Some("scm-creds") {
        return Err(Cause::fails(format!(
            "the Secret {namespace}/{name} must have the label {SECRET_TYPE_LABEL}=scm-creds"
        )));
    }
    secret.text(key).ok_or_else(|| Cause::fails(format!("the Secret {namespace}/{name} has no key {key:?}")))
}

/// The variable and its value, by the conventions of each forge's own command line.
fn own_token(provider: Provider, base: &Url) -> Option<(&'static str, String)> {
    let candidates = match provider {
        Provider::GitHub => {
            let public = || Some("api.github.com".to_owned());
            vec![("GITHUB_TOKEN", public()), ("GH_TOKEN", public()), ("GH_ENTERPRISE_TOKEN", variable("GH_HOST"))]
        }
        Provider::GitLab => vec![("GITLAB_TOKEN", variable("GITLAB_HOST").or(Some("gitlab.com".to_owned())))],
        Provider::Gitea => vec![("GITEA_TOKEN", variable("GITEA_HOST"))],
        Provider::Azure => vec![("AZURE_DEVOPS_EXT_PAT", Some("dev.azure.com".to_owned()))],
        _ => Vec::new(),
    };
    candidates.into_iter().find_map(|(name, host)| {
        let host = host.map(|host| if host.contains("://") { host } else { format!("https://{host}") })?;
        (Url::parse(&host).ok()?.origin() == base.origin()).then(|| Some((name, variable(name)?)))?
    })
}

/// The token that the controller's Deployment gives it, without which we would see too few repositories.
fn controller_variable(provider: Provider, inputs: &Inputs) -> Outcome<Option<&'static str>> {
    let name = match provider {
        Provider::GitHub => "GITHUB_TOKEN",
        Provider::GitLab => "GITLAB_TOKEN",
        Provider::Gitea => "GITEA_TOKEN",
        _ => return Ok(None),
    };
    let controller = match inputs.installation.set_controller() {
        Err(Unread::Forbidden(_)) => None,
        read => read?,
    };
    let mut variables =
        controller.iter().flat_map(|workload| &workload.spec.template.spec.containers).flat_map(|each| &each.env);
    Ok(variables.any(|variable| variable.name == name).then_some(name))
}

fn credential(provider: Provider, kind: Kind, source: &Source, token: String) -> Credential {
    let basic = |user: &str, password| Credential::Basic { user: user.to_owned(), password };
    match (provider, &source.basic_auth) {
        _ if token.is_empty() => Credential::None,
        (Provider::GitLab, _) => Credential::Header { name: "private-token", scheme: "", token },
        (Provider::Gitea, _) => Credential::Header { name: "authorization", scheme: "token ", token },
        (Provider::Azure, _) => basic("", token),
        (Provider::BitbucketCloud, _) if kind == Kind::ScmProvider => basic(&source.user, token),
        (_, Some(login)) if source.bearer_token.is_none() => basic(&login.username, token),
        _ => Credential::bearer(token),
    }
}

fn github_app(name: &str, api: &str, inputs: &Inputs) -> Outcome<App> {
    let secret = existing::<Secret>(&inputs.installation.namespace, name, inputs)?;
    let text = |key| secret.text(key).unwrap_or_default();
    let number = |key| match text(key).as_str() {
        "" => Ok(0),
        digits => digits.parse().map_err(|_| Cause::fails(format!("{key} in the Secret {name} is not a number"))),
    };
    Ok(App {
        api: if api.is_empty() { text("githubAppEnterpriseBaseUrl") } else { api.to_owned() },
        id: number("githubAppID")?,
        installation: number("githubAppInstallationID")?,
        key: secret
            .text("githubAppPrivateKey")
            .ok_or_else(|| Cause::fails(format!("the Secret {name} holds no GitHub App")))?,
    })
}
