//! Where a bundle's content comes from.
//!
//! Every field has a default, so the empty objects that the controller adds do not make two sources differ.

use std::fmt;

use itertools::Itertools;
use serde::Deserialize;

use crate::{api::words, model::Str, text};

words! { pub enum SourceType { Image = "image", Git = "git", ConfigMaps = "configMaps", Http = "http", Upload = "upload" } }

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Source {
    #[serde(rename = "type")]
    pub kind: SourceType,
    pub image: ImageSource,
    pub git: GitSource,
    pub config_maps: Vec<ConfigMapSource>,
    pub http: HttpSource,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ImageSource {
    #[serde(rename = "ref")]
    pub reference: String,
    pub pull_secret: Str,
    #[serde(rename = "insecureSkipTLSVerify")]
    insecure_skip_tls_verify: bool,
    pub certificate_data: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct GitSource {
    pub repository: String,
    pub directory: Str,
    #[serde(rename = "ref")]
    pub reference: GitRef,
    auth: Auth,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct GitRef {
    pub branch: Str,
    pub tag: Str,
    pub commit: Str,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ConfigMapSource {
    pub config_map: ByName,
    pub path: Str,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct HttpSource {
    pub url: String,
    auth: Auth,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Auth {
    secret: ByName,
    insecure_skip_verify: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct ByName {
    pub name: Str,
}

impl Source {
    fn auth(&self) -> &Auth {
        if self.kind == SourceType::Git { &self.git.auth } else { &self.http.auth }
    }

    /// The name of the Secret that logs in to a Git or HTTP server.
    pub fn secret(&self) -> &str {
        &self.auth().secret.name
    }

    /// The field that turns off the check of the server's certificate, if it is set.
    pub fn insecure_by(&self) -> Option<&'static str> {
        let of_image = self.image.insecure_skip_tls_verify.then_some("insecureSkipTLSVerify");
        of_image.or(self.auth().insecure_skip_verify.then_some("insecureSkipVerify"))
    }

    /// Enough to recognise it by, in a sentence.
    pub fn short(&self) -> String {
        match self.kind {
            SourceType::Image => self.image.reference.rsplit('/').next().unwrap_or_default().to_owned(),
            _ => self.version(),
        }
    }

    /// The few characters that tell one version of it from another: a tag, a short digest, a file's name.
    pub fn version(&self) -> String {
        match self.kind {
            SourceType::Image => image_version(&self.image.reference),
            SourceType::Git => self.git.reference.to_string(),
            SourceType::Http => {
                let url = text::mask_urls(&self.http.url);
                url.split('?').next().and_then(|path| path.rsplit('/').next()).unwrap_or_default().to_owned()
            }
            _ => self.to_string(),
        }
    }
}

/// An image's tag, or else the start of its digest, or else its name.
pub fn image_version(image: &str) -> String {
    let (named, digest) = image.split_once('@').unwrap_or((image, ""));
    let name = named.rsplit('/').next().unwrap_or_default();
    match name.split_once(':') {
        Some((_, tag)) => tag.to_owned(),
        None if digest.is_empty() => name.to_owned(),
        None => digest.chars().take("sha256:".len() + 12).collect(),
    }
}

/// Never shows a password.
impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.kind {
            SourceType::Image => f.write_str(&self.image.reference),
            SourceType::Git => write!(f, "{} of {}", self.git.reference, text::mask_urls(&self.git.repository)),
            SourceType::Http => f.write_str(&text::mask_urls(&self.http.url)),
            SourceType::ConfigMaps => {
                write!(f, "ConfigMap {}", self.config_maps.iter().map(|each| &each.config_map.name).format(", "))
            }
            SourceType::Upload => f.write_str("an upload"),
            other => write!(f, "a source of type {other}"),
        }
    }
}

impl fmt::Display for GitRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self { commit, .. } if !commit.is_empty() => write!(f, "commit {}", text::short_revision(commit)),
            Self { tag, .. } if !tag.is_empty() => write!(f, "tag {tag}"),
            Self { branch, .. } => write!(f, "branch {branch}"),
        }
    }
}
