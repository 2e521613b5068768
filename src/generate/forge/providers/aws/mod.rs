//! Signing for AWS. The controller uses its pod's identity, which we cannot have, so the user's stands in.

mod codecommit;

use std::{path::PathBuf, sync::LazyLock, time::SystemTime};

use aws_sigv4::{
    http_request::{SignableBody, SignableRequest, SigningSettings, sign},
    sign::v4::SigningParams,
};
use ini::Ini;
use reqwest::{
    Method, Request,
    header::{ACCEPT, HeaderName, HeaderValue},
};
use url::form_urlencoded;

pub use self::codecommit::CodeCommit;
use crate::generate::{
    Cause,
    forge::{
        Outcome,
        access::{Access, parse_url, variable},
        http::{Client, Credential, Endpoint, Trust},
        spec::Source,
    },
};

/// Keys, and the service and region that they sign for. Has no `Debug`, so that they cannot reach a message.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Identity {
    keys: Keys,
    service: &'static str,
    region: String,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Keys {
    id: String,
    secret: String,
    session: Option<String>,
}

pub fn access(source: &Source) -> Outcome<Access> {
    let own_region = || variable("AWS_REGION").or_else(|| variable("AWS_DEFAULT_REGION"));
    let region = Some(source.region.clone()).filter(|region| !region.is_empty()).or_else(own_region);
    let region = region
        .ok_or_else(|| Cause::unknown("the set leaves the region to the controller's pod; name it in AWS_REGION"))?;
    // It becomes part of a host's name.
    if !region.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
        return Err(Cause::fails(format!("{region:?} is not an AWS region")));
    }
    let keys = keys_in(variable).or_else(profile_keys);
    let keys = keys.ok_or_else(|| {
        Cause::unknown("CodeCommit needs your AWS keys: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
    })?;
    let warning =
        format!("your AWS identity was used in {region}; it may see other repositories than the controller's does");
    let endpoint = Identity { keys, service: "codecommit", region }.endpoint()?;
    Ok(Access { endpoint, app: None, warning: Some(warning) })
}

fn keys_in(setting: impl Fn(&str) -> Option<String>) -> Option<Keys> {
    Some(Keys {
        id: setting("AWS_ACCESS_KEY_ID")?,
        secret: setting("AWS_SECRET_ACCESS_KEY")?,
        session: setting("AWS_SESSION_TOKEN"),
    })
}

/// From the shared credentials file, which is read once.
fn profile_keys() -> Option<Keys> {
    static FILE: LazyLock<Option<Ini>> = LazyLock::new(|| {
        let usual = || Some(etcetera::home_dir().ok()?.join(".aws/credentials"));
        Ini::load_from_file_noescape(variable("AWS_SHARED_CREDENTIALS_FILE").map(PathBuf::from).or_else(usual)?).ok()
    });
    let profile = FILE.as_ref()?.section(variable("AWS_PROFILE").or(Some("default".to_owned())))?;
    keys_in(|name| profile.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.to_owned()))
}

impl Identity {
    /// AWS itself, unless the user's `AWS_ENDPOINT_URL` says otherwise.
    fn endpoint(self) -> Outcome<Endpoint> {
        let domain = if self.region.starts_with("cn-") { "amazonaws.com.cn" } else { "amazonaws.com" };
        let url = variable("AWS_ENDPOINT_URL")
            .unwrap_or_else(|| format!("https://{}.{}.{domain}", self.service, self.region));
        Endpoint::new(parse_url(&url)?, Credential::Aws(self), Trust::System)
    }

    pub fn secrets(&self) -> Vec<String> {
        [&self.keys.id, &self.keys.secret].into_iter().chain(&self.keys.session).cloned().collect()
    }

    pub fn sign(&self, request: &mut Request) -> Outcome<()> {
        let Keys { id, secret, session } = self.keys.clone();
        let identity = aws_credential_types::Credentials::new(id, secret, session, None, "syncdeck").into();
        let parameters = SigningParams::builder().identity(&identity).region(&self.region).name(self.service);
        let parameters =
            parameters.time(SystemTime::now()).settings(SigningSettings::default()).build().map_err(Cause::unknown)?;
        let headers = request.headers().iter().filter_map(|(name, value)| Some((name.as_str(), value.to_str().ok()?)));
        let body = SignableBody::Bytes(request.body().and_then(|body| body.as_bytes()).unwrap_or_default());
        let signable = SignableRequest::new(request.method().as_str(), request.url().as_str(), headers, body)
            .map_err(Cause::unknown)?;
        let (additions, _) = sign(signable, &parameters.into()).map_err(Cause::unknown)?.into_parts();
        for (name, value) in additions.headers() {
            request
                .headers_mut()
                .insert(HeaderName::try_from(name).map_err(Cause::unknown)?, value.parse().map_err(Cause::unknown)?);
        }
        Ok(())
    }
}

fn identity(client: &Client) -> Outcome<&Identity> {
    match &client.credential {
        Credential::Aws(identity) => Ok(identity),
        _ => Err(Cause::unknown("there are no AWS keys to sign with")),
    }
}

/// A client for another service, with the same keys.
fn sibling(client: &Client, service: &'static str) -> Outcome<Client> {
    Client::new(&Identity { service, ..identity(client)?.clone() }.endpoint()?)
}

pub async fn assume_role(client: &mut Client, role: &str) -> Outcome<()> {
    let sts = sibling(client, "sts")?;
    let fields = [
        ("Action", "AssumeRole"),
        ("Version", "2011-06-15"),
        ("RoleArn", role),
        ("RoleSessionName", "syncdeck"),
        ("DurationSeconds", "900"),
    ];
    let form = form_urlencoded::Serializer::new(String::new()).extend_pairs(fields).finish();
    let request =
        sts.request(Method::POST, sts.base().clone()).header("content-type", "application/x-www-form-urlencoded");
    // STS would answer in JSON if the usual header asked it to.
    let request = request.headers([(ACCEPT, HeaderValue::from_static("text/xml"))].into_iter().collect());
    let reply = sts.send(request.body(form)).await?.ok()?;
    let part =
        |name| reply.element(name).map(str::to_owned).ok_or_else(|| reply.malformed(format!("it has no {name}")));
    let keys =
        Keys { id: part("AccessKeyId")?, secret: part("SecretAccessKey")?, session: Some(part("SessionToken")?) };
    client.credential = Credential::Aws(Identity { keys, ..identity(client)?.clone() });
    Ok(())
}
