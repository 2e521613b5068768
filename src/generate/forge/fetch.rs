//! Runs an `scmProvider` or `pullRequest` generator against its forge.

use std::time::Duration;

use parking_lot::Mutex;
use regex::Regex;
use serde_json::Value;

use super::{
    Asker, Failure, Kind, LeftOut, Outcome, Output,
    access::{self, Access},
    http::Client,
    providers::{self, Azure, BitbucketCloud, BitbucketServer, CodeCommit, GitHub, GitLab, Gitea},
    pulls, repositories,
    spec::{self, Generator, Provider, Source},
};
use crate::{
    cluster::Cluster,
    model::Read,
    template::{self, Params},
    text,
    world::Probe,
};

pub fn generate(kind: Kind, spec: &Value, asker: &Asker) -> Outcome<Output> {
    if !asker.rules.scm_enabled {
        return Err(Failure::fails("the controller has SCM providers disabled"));
    }
    let (provider, source) = Provider::named_in(spec, kind)?;
    let allowed = asker.rules.allowed_apis;
    if !source.api.is_empty() && !allowed.is_empty() && !allowed.contains(&source.api) {
        let refusal = format!("the controller does not allow the provider {}, only {}", source.api, allowed.join(", "));
        return Err(Failure::fails(text::mask_urls(&refusal)));
    }
    let access = access::resolve(kind, provider, &source, asker)?;
    let question =
        Fetch { kind, provider, source, generator: spec::decode(spec)?, access, go_template: asker.go_template };
    asker.installation.world.probe(question)?.as_ref().clone()
}

#[derive(PartialEq, Eq, Hash)]
struct Fetch {
    kind: Kind,
    provider: Provider,
    source: Source,
    generator: Generator,
    access: Access,
    go_template: bool,
}

impl Probe for Fetch {
    type Answer = Outcome<Output>;

    fn leaves_cluster(&self) -> bool {
        true
    }

    fn lifetime(&self) -> Duration {
        spec::lifetime(self.generator.requeue_after_seconds)
    }

    async fn run(&self, _: &Cluster) -> Read<Self::Answer> {
        super::answer(self.output().await)
    }
}

impl Fetch {
    async fn output(&self) -> Outcome<Output> {
        let Access { endpoint, app, warning } = &self.access;
        let mut client = Client::new(endpoint)?;
        if let Some(app) = app {
            app.log_in(&mut client, &self.source.owner).await?;
        }
        if self.provider == Provider::CodeCommit && !self.source.role.is_empty() {
            providers::aws::assume_role(&mut client, &self.source.role).await?;
        }
        let (warnings, left_out) = (Mutex::new(warning.iter().cloned().collect()), Mutex::default());
        let visit = Visit { client, source: &self.source, generator: &self.generator, warnings, left_out };
        let rows = self.rows(&visit).await?;
        let (mut warnings, mut left_out) = (visit.warnings.into_inner(), visit.left_out.into_inner());
        // They were noted in the order in which replies came.
        warnings.sort();
        left_out.sort();
        Ok(Output { rows, left_out, warnings, fetched: chrono::Utc::now() })
    }

    async fn rows(&self, visit: &Visit<'_>) -> Outcome<Vec<Params>> {
        let with_labels = self.go_template;
        match (self.kind, self.provider) {
            (Kind::PullRequest, Provider::GitHub) => pulls::rows(GitHub(visit), visit, with_labels).await,
            (Kind::PullRequest, Provider::GitLab) => pulls::rows(GitLab(visit), visit, with_labels).await,
            (Kind::PullRequest, Provider::Gitea) => pulls::rows(Gitea(visit), visit, with_labels).await,
            (Kind::PullRequest, Provider::BitbucketServer) => {
                pulls::rows(BitbucketServer(visit), visit, with_labels).await
            }
            (Kind::PullRequest, Provider::BitbucketCloud) => {
                pulls::rows(BitbucketCloud(visit), visit, with_labels).await
            }
            (Kind::PullRequest, Provider::Azure) => pulls::rows(Azure(visit), visit, with_labels).await,
            (_, Provider::GitHub) => repositories::rows(GitHub(visit), visit).await,
            (_, Provider::GitLab) => repositories::rows(GitLab(visit), visit).await,
            (_, Provider::Gitea) => repositories::rows(Gitea(visit), visit).await,
            (_, Provider::BitbucketServer) => repositories::rows(BitbucketServer(visit), visit).await,
            (_, Provider::BitbucketCloud) => repositories::rows(BitbucketCloud(visit), visit).await,
            (_, Provider::Azure) => repositories::rows(Azure(visit), visit).await,
            (_, Provider::CodeCommit) => repositories::rows(CodeCommit(visit), visit).await,
        }
    }
}

/// One run against a forge, and what it has to report beside its rows.
pub struct Visit<'a> {
    pub client: Client,
    pub source: &'a Source,
    pub generator: &'a Generator,
    warnings: Mutex<Vec<String>>,
    left_out: Mutex<Vec<LeftOut>>,
}

impl Visit<'_> {
    pub fn warn(&self, warning: String) {
        self.warnings.lock().push(warning);
    }

    pub fn warn_of_more(&self, read: usize, what: &str) {
        self.warn(format!("the controller reads only the first {read} {what}; there are more, which it never sees"));
    }

    pub fn leave_out(&self, name: &str, reason: impl Into<String>) {
        self.left_out.lock().push(LeftOut { name: name.to_owned(), reason: reason.into() });
    }

    /// The controller passes over such a repository in silence.
    pub fn skip(&self, repository: &str, lack: &str) {
        self.warn(format!("{repository} gives no row, since {lack}"));
        self.leave_out(repository, lack);
    }

    /// One of the two, as `cloneProtocol` says.
    pub fn by_protocol<T>(&self, ssh: T, https: T) -> Outcome<T> {
        match self.generator.clone_protocol.as_str() {
            "" | "ssh" => Ok(ssh),
            "https" => Ok(https),
            other => Err(Failure::fails(format!("unknown cloneProtocol {other:?}"))),
        }
    }
}

/// One of a filter's regular expressions, which may be absent.
pub struct Pattern<'a> {
    field: &'static str,
    compiled: Option<(&'a str, Regex)>,
}

impl<'a> Pattern<'a> {
    pub fn new(field: &'static str, source: &'a Option<String>) -> Outcome<Self> {
        let compiled = source.as_deref().map(|source| template::regex::compile(source).map(|regex| (source, regex)));
        Ok(Self { field, compiled: compiled.transpose()? })
    }

    /// The objection, if none of the texts matches.
    pub fn rejects(&self, texts: &[impl AsRef<str>]) -> Option<String> {
        let (source, regex) = self.compiled.as_ref()?;
        (!texts.iter().any(|text| regex.is_match(text.as_ref())))
            .then(|| format!("{} {source} does not match", self.field))
    }
}

/// The first characters of a commit's hash.
pub fn shortened(sha: &str, length: usize) -> &str {
    &sha[..sha.floor_char_boundary(length)]
}
