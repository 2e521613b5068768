//! AWS CodeCommit. Its rows have no commit hash.

use std::collections::BTreeMap;

use futures::future::try_join_all;
use reqwest::Method;
use serde_json::{Value, json};

use crate::generate::{
    Cause,
    forge::{
        Outcome,
        http::{Client, Item, MAX_PAGES, Reply},
        repositories::{Branch, Repositories, Repository},
        visit::Visit,
    },
};

const CODECOMMIT: &str = "CodeCommit_20150413";
const NO_FOLDER: [&str; 3] =
    ["RepositoryDoesNotExistException", "CommitDoesNotExistException", "FolderDoesNotExistException"];

pub struct CodeCommit<'a> {
    pub visit: &'a Visit<'a>,
}

async fn call(client: &Client, target: &str, input: &Value) -> Outcome<Reply> {
    let request = client.request(Method::POST, client.base().clone()).header("x-amz-target", target);
    client.send(request.header("content-type", "application/x-amz-json-1.1").body(input.to_string())).await
}

/// Every entry of the list under `key`, following the continuation token of this name.
async fn call_for_all(client: &Client, target: &str, mut input: Value, key: &str, token: &str) -> Outcome<Vec<Item>> {
    let mut items = Vec::new();
    for _ in 0..MAX_PAGES {
        let mut page = call(client, target, &input).await?.item()?;
        items.extend(page.take_list(&format!("/{key}"))?);
        match page.text(&format!("/{token}")) {
            next if next.is_empty() => return Ok(items),
            next => input[token] = next.into(),
        }
    }
    Err(Cause::unknown(format!("{target} gives more than {MAX_PAGES} pages")))
}

impl CodeCommit<'_> {
    async fn names(&self) -> Outcome<Vec<String>> {
        if !self.visit.source.tag_filters.is_empty() {
            return self.tagged_names().await;
        }
        let target = format!("{CODECOMMIT}.ListRepositories");
        let items = call_for_all(&self.visit.client, &target, json!({}), "repositories", "nextToken").await?;
        items.iter().map(|item| item.required("/repositoryName")).collect()
    }

    /// The values of one key are alternatives.
    async fn tagged_names(&self) -> Outcome<Vec<String>> {
        let mut tags = BTreeMap::<&str, Vec<&str>>::new();
        for tag in &self.visit.source.tag_filters {
            tags.entry(&tag.key).or_default().extend(Some(tag.value.as_str()).filter(|value| !value.is_empty()));
        }
        let filter = |(key, values): (_, Vec<_>)| {
            if values.is_empty() { json!({"Key": key}) } else { json!({"Key": key, "Values": values}) }
        };
        let filters = Vec::from_iter(tags.into_iter().map(filter));
        let input = json!({"ResourceTypeFilters": ["codecommit:repository"], "TagFilters": filters});
        let (tagging, target) =
            (super::sibling(&self.visit.client, "tagging")?, "ResourceGroupsTaggingAPI_20170126.GetResources");
        let items = call_for_all(&tagging, target, input, "ResourceTagMappingList", "PaginationToken").await?;
        Ok(items.iter().filter_map(|item| Some(item.text("/ResourceARN").splitn(6, ':').nth(5)?.to_owned())).collect())
    }

    async fn repository(&self, name: &str) -> Outcome<Option<Repository>> {
        let reply =
            call(&self.visit.client, &format!("{CODECOMMIT}.GetRepository"), &json!({"repositoryName": name})).await?;
        let item = Item(reply.item()?.0["repositoryMetadata"].clone());
        let (name, default_branch) = (item.required("/repositoryName")?, item.text("/defaultBranch"));
        if default_branch.is_empty() {
            self.visit.skip(&name, "has no default branch");
            return Ok(None);
        }
        let url = match self.visit.generator.clone_protocol.as_str() {
            "https-fips" => fips_url(&item.text("/cloneUrlHttp"))?,
            _ => item.text(self.visit.by_protocol("/cloneUrlSsh", "/cloneUrlHttp")?),
        };
        let (organization, id) = (item.text("/accountId"), item.text("/repositoryId").into());
        Ok(Some(Repository { organization, name, id, url, default_branch, labels: Vec::new() }))
    }
}

fn fips_url(url: &str) -> Outcome<String> {
    let rest = url.strip_prefix("https://git-codecommit.").or(url.strip_prefix("https://git-codecommit-fips."));
    rest.map(|rest| format!("https://git-codecommit-fips.{rest}"))
        .ok_or_else(|| Cause::fails(format!("{url} has no FIPS form")))
}

impl Repositories for CodeCommit<'_> {
    async fn list(&self) -> Outcome<Vec<Repository>> {
        let names = self.names().await?;
        Ok(try_join_all(names.iter().map(|name| self.repository(name))).await?.into_iter().flatten().collect())
    }

    async fn default_branch(&self, repository: &Repository) -> Outcome<Option<Branch>> {
        Ok(Some(Branch { name: repository.default_branch.clone(), sha: String::new() }))
    }

    async fn branches(&self, repository: &Repository) -> Outcome<Vec<Branch>> {
        let (target, input) = (format!("{CODECOMMIT}.ListBranches"), json!({"repositoryName": repository.name}));
        let names = call_for_all(&self.visit.client, &target, input, "branches", "nextToken").await?;
        names.iter().map(|name| Ok(Branch { name: name.required("")?, sha: String::new() })).collect()
    }

    async fn has_path(&self, repository: &Repository, branch: &Branch, path: &str) -> Outcome<bool> {
        let segments: Vec<&str> = path.split('/').filter(|segment| !matches!(*segment, "" | ".")).collect();
        let Some((name, folder)) = segments.split_last() else { return Ok(true) };
        let folder = format!("/{}", folder.join("/"));
        let input = json!({"repositoryName": repository.name, "commitSpecifier": branch.name, "folderPath": folder});
        let reply = call(&self.visit.client, &format!("{CODECOMMIT}.GetFolder"), &input).await?;
        let Some(folder) = reply.unless("__type", &NO_FOLDER)?.map(|reply| reply.json()).transpose()? else {
            return Ok(false);
        };
        let lists = ["/files", "/subFolders", "/subModules", "/symbolicLinks"];
        Ok(lists.iter().flat_map(|list| folder.texts(list, "/relativePath")).any(|entry| entry == *name))
    }
}
