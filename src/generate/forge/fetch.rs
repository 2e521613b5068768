//! Runs an `scmProvider` or `pullRequest` generator against its forge.

use std::time::Duration;

use serde_json::Value;

use super::{
    Fetched, Outcome,
    access::{self, Access},
    http::Client,
    providers::{self, Azure, BitbucketCloud, BitbucketServer, CodeCommit, GitHub, GitLab, Gitea},
    pulls::{self, PullRequests},
    repositories::{self, Repositories},
    spec::{Generator, Kind, Provider, Source},
    visit::Visit,
};
use crate::{
    cluster::Cluster,
    generate::{Cause, decode, generators::Inputs},
    model::Read,
    template::Params,
    text,
    world::Probe,
};

/// `spec` is what stands under the generator's key.
pub(in crate::generate) fn list(kind: Kind, spec: &Value, lifetime: Duration, inputs: &Inputs) -> Outcome<Fetched> {
    if !inputs.controller.scm_enabled {
        return Err(Cause::fails("the controller has SCM providers disabled"));
    }
    let (provider, source) = Provider::named_in(spec, kind)?;
    let allowed = &inputs.controller.allowed_scm_apis;
    if !source.api.is_empty() && !allowed.is_empty() && !allowed.contains(&source.api) {
        let refusal = format!("the controller does not allow the provider {}, only {}", source.api, allowed.join(", "));
        return Err(Cause::fails(text::mask_urls(&refusal)));
    }
    let (access, generator) = (access::resolve(kind, provider, &source, inputs)?, decode(spec)?);
    let question = Question { kind, provider, source, generator, access, is_go: inputs.is_go(), lifetime };
    inputs.installation.world.probe(question)?.as_ref().clone()
}

#[derive(PartialEq, Eq, Hash)]
struct Question {
    kind: Kind,
    provider: Provider,
    source: Source,
    generator: Generator,
    access: Access,
    is_go: bool,
    lifetime: Duration,
}

impl Probe for Question {
    type Answer = Outcome<Fetched>;

    fn leaves_cluster(&self) -> bool {
        true
    }

    fn lifetime(&self) -> Duration {
        self.lifetime
    }

    async fn run(&self, _: &Cluster) -> Read<Self::Answer> {
        super::answer(self.fetch().await)
    }
}

impl Question {
    async fn fetch(&self) -> Outcome<Fetched> {
        let visit = &Visit::new(self.log_in().await?, &self.source, &self.generator);
        self.access.warning.iter().for_each(|warning| visit.warn(warning.clone()));
        let rows = match self.provider {
            Provider::GitHub => self.rows(GitHub { visit }, visit).await,
            Provider::GitLab => self.rows(GitLab { visit }, visit).await,
            Provider::Gitea => self.rows(Gitea { visit }, visit).await,
            Provider::BitbucketServer => self.rows(BitbucketServer { visit }, visit).await,
            Provider::BitbucketCloud => self.rows(BitbucketCloud { visit }, visit).await,
            Provider::Azure => self.rows(Azure { visit }, visit).await,
            Provider::CodeCommit => repositories::rows(CodeCommit { visit }, visit).await,
        };
        Ok(visit.report(rows?))
    }

    async fn log_in(&self) -> Outcome<Client> {
        let mut client = Client::new(&self.access.endpoint)?;
        if let Some(app) = &self.access.app {
            app.log_in(&mut client, &self.source.owner).await?;
        }
        if self.provider == Provider::CodeCommit && !self.source.role.is_empty() {
            providers::aws::assume_role(&mut client, &self.source.role).await?;
        }
        Ok(client)
    }

    async fn rows(&self, forge: impl Repositories + PullRequests, visit: &Visit<'_>) -> Outcome<Vec<Params>> {
        match self.kind {
            Kind::ScmProvider => repositories::rows(forge, visit).await,
            Kind::PullRequest => pulls::rows(forge, visit, self.is_go).await,
        }
    }
}
